"""What a table refuses, what it is not taught, and what its events say."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from handwave import HandwaveError
from handwave.oneshot.limits import limit_for
from handwave.table import DTW, STRICTNESS, hwt
from handwave_host import classify, inspect_table, replay, train
from handwave_host.learn.distance import distances
from handwave_host.learn.one_shot.tuning import tuned
from handwave_host.sim.gestures import Conditions, Ongoing, make_stream, make_takes

TAUGHT = ["circle", "check", "flick", "letter_m"]
UNTAUGHT = ["letter_d", "letter_a", "letter_v", "triangle", "square", "letter_w", "arch", "cross"]


def takes_of(labels, each, seed=0, **conditions):
    return make_takes(labels, each, seed, rate_hz=50, conditions=Conditions(**conditions))


def labels(table, takes):
    return [event.label for event in classify(table, takes)]


def share_right(table, takes):
    return np.mean([label == t.label for label, t in zip(labels(table, takes), takes, strict=True)])


def rolled(take, degrees, axis=0):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    about = np.roll([[1, 0, 0], [0, cos, -sin], [0, sin, cos]], axis, (0, 1))
    return replace(take, samples=(take.samples.reshape(-1, 3) @ about).reshape(take.samples.shape))


def scaled(take, factor):
    rest = np.r_[take.samples[:, :3].mean(0), 0, 0, 0]
    return replace(take, samples=rest + (take.samples - rest) * factor)


@pytest.fixture(scope="module")
def takes():
    return takes_of(TAUGHT, 5)


@pytest.fixture(scope="module")
def table(takes):
    return train(takes).table


@pytest.fixture(scope="module")
def unseen():
    return takes_of(TAUGHT, 5, 1)


def test_more_takes_do_not_let_more_untaught_gestures_pass():
    untaught = takes_of(UNTAUGHT, 4, 1)
    passed = {3: 0, 5: 0, 12: 0}
    for each in passed:
        for seed in range(2, 6):
            table = train(takes_of(TAUGHT, each, seed, variation=1.5)).table
            passed[each] += np.mean([label is not None for label in labels(table, untaught)]) / 4
    assert max(passed[5], passed[12]) <= min(0.2, passed[3] + 0.04)


def test_takes_that_vary_much_widen_their_limit(table):
    loose = train(takes_of(TAUGHT, 5, variation=4)).table
    assert sum(loose.limits) > 1.1 * sum(table.limits)


@pytest.mark.parametrize("each", [3, 5, 30])
def test_look_alikes_are_named_however_many_takes_there_are(each):
    rings = [replace(take, label="ring") for take in takes_of(["circle"], each, 1)]
    assert train(takes_of(TAUGHT, each) + rings).look_alikes == [("circle", "ring")]


@pytest.mark.parametrize("gyro", [True, False])
def test_a_single_tap_is_no_double_tap(gyro):
    table = train(takes_of(["double_tap", "circle"], 5, gyro=gyro)).table
    assert labels(table, takes_of(["tap"], 20, 1, gyro=gyro)).count("double_tap") <= 1
    assert share_right(table, takes_of(["double_tap"], 20, 1, gyro=gyro)) >= 0.85


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("grips", [(0, 180), (0, 120, 240), (0, 90)], ids=str)
def test_more_grips_make_a_table_more_tolerant(grips, axis, table, unseen):
    shown = [rolled(t, grips[n % len(grips)], axis) for n, t in enumerate(takes_of(TAUGHT, 6))]
    tests = [rolled(take, degrees, axis) for degrees in range(0, 360, 45) for take in unseen[::3]]
    varied = train(shown).table
    assert varied.aligned
    assert share_right(varied, tests) >= (0.95 if max(grips) > 90 else share_right(table, tests))


def test_a_gesture_done_upside_down_is_doubted():
    table = train(takes_of(["push"], 5, gyro=False)).table
    [take] = takes_of(["push"], 1, 1, gyro=False)
    over = replace(take, samples=take.samples - 2 * take.samples.mean(0))
    assert [(e.label, e.reason) for e in classify(table, [take, over])] == [
        ("push", None),
        (None, "held differently"),
    ]


@pytest.mark.parametrize("each", [3, 4, 5])
def test_a_wrong_label_is_found_among_few_takes(each):
    takes = takes_of(TAUGHT, each)
    assert train(takes).set_aside == []
    takes[0] = replace(takes[0], label="check")
    assert train(takes).set_aside == [(takes[0], "circle")]
    assert "mislabelled: circle-" in " ".join(train(takes, max_templates=100).advice)


def idle(count, reach):
    """A hand that is meant to be still, and sways by `reach` of a fidget."""
    streams = [make_stream([Ongoing("restless", 2)], n, rate_hz=50).take for n in range(count)]
    return [replace(scaled(t, reach), name=f"i{n}", label="idle") for n, t in enumerate(streams)]


@pytest.mark.parametrize("reach", [0.001, 0.1])
def test_takes_without_motion_teach_no_gesture(takes, table, reach):
    training = train(takes + idle(8, reach))
    assert hwt.to_bytes(training.table) == hwt.to_bytes(table)
    assert len(training.unusable) == 8
    assert "“idle” is not in the table" in training.advice[0]


def test_a_class_with_nothing_in_common_can_be_named_as_background(takes):
    mixed = takes + [replace(take, label="not a spell") for take in idle(8, 1)]
    assert any("--background 'not a spell'" in line for line in train(mixed).advice)
    training = train(mixed, background=["Not a SPELL"])
    assert (sorted(training.takes), training.advice) == (sorted(TAUGHT), [])
    assert labels(training.table, idle(8, 1)) == [None] * 8


def test_options_outrank_the_kind_that_takes_have(takes):
    waves = make_takes([Ongoing("wave", 5)], 2, rate_hz=50)
    flats = [replace(take, kind="pose") for take in takes_of(["flat"], 2)]

    def kinds(takes, **options):
        return [g["kind"] for g in inspect_table(train(takes, **options).table)["gestures"]]

    once = [replace(take, kind="one-shot") for take in waves]
    assert kinds(waves + flats) == kinds(once + flats, repeating=["wave"]) == ["repeating", "pose"]
    assert kinds(once) == kinds(waves, one_shot=["wave"]) == ["one-shot"]
    with pytest.raises(HandwaveError, match="Both --repeating and --pose name “wave”"):
        train(waves, repeating=["wave"], pose=["Wave"])


def test_copies_of_takes_change_nothing(takes, table):
    copies = [replace(take, name=f"copy of {take.name}") for take in takes[:7]]
    assert hwt.to_bytes(train(takes + copies).table) == hwt.to_bytes(table)


def test_strictness_is_stored_and_orders_what_is_accepted(takes):
    tests = takes_of(TAUGHT + UNTAUGHT, 4, 1, variation=3)
    tables = [train(takes, strictness=name).table for name in STRICTNESS]
    refused = [labels(table, tests).count(None) for table in tables]
    assert 0 == refused[0] < refused[1] < refused[2] < refused[3]
    assert [inspect_table(table)["settings"]["strictness"] for table in tables] == [*STRICTNESS]
    off, low = ([vars(event) for _, event in replay(table, tests[::4])] for table in tables[:2])
    assert off == low


def test_an_override_of_the_strictness_is_not_saved(takes, table):
    other = train(takes).table
    other.choose_strictness("off")
    assert None not in labels(other, takes_of(UNTAUGHT, 1))
    assert hwt.to_bytes(other) == hwt.to_bytes(table)
    with pytest.raises(HandwaveError, match="off, low, normal or high"):
        other.choose_strictness("strict")


def test_with_strictness_off_background_refuses_no_marked_gesture(takes):
    rings = [
        replace(
            take,
            samples=take.samples + take.samples[:, [5]] * [0, 0, 0, 0.6, 0, 0],
            label="background",
        )
        for take in takes_of(["circle"], 6, 2)
    ]
    assert labels(train(takes + rings).table, rings).count(None) >= 4
    assert labels(train(takes + rings, strictness="off").table, rings) == ["circle"] * 6


@pytest.mark.parametrize("factor", [0.6, 1, 1.7])
def test_strength_says_how_hard_a_gesture_was_done(table, unseen, factor):
    events = [event for _, event in replay(table, [scaled(take, factor) for take in unseen])]
    strengths = [event.strength for event in events if event.label]
    assert np.median(strengths) == pytest.approx(100 * factor, rel=0.15)


def test_tuning_moves_templates_apart_only_where_gestures_are_confused(takes):
    first, _, _, other = (standing.takes for standing in train(takes).standings.values())
    gestures = [first, other]
    muddled = [
        np.rint(0.55 * a[:1] + 0.45 * b[:1]).astype(np.int16) for a, b in permutations(gestures)
    ]

    def lead(chosen):
        apart = distances(first, np.vstack(chosen))
        return np.median(apart[:, 1] / apart[:, 0])

    assert lead(tuned(gestures, muddled, DTW)) > 2 * lead(muddled)
    assert np.median(distances(tuned(gestures, gestures, DTW)[0], first).diagonal()) < 50


def test_training_tunes_its_templates_unless_every_take_is_to_be_kept():
    takes = takes_of(["circle"], 3) + [replace(t, label="ring") for t in takes_of(["circle"], 3, 1)]
    assert all(event.distance for event in classify(train(takes).table, takes))
    assert not any(event.distance for event in classify(train(takes, 6).table, takes))


@pytest.mark.parametrize("seed", range(4))
def test_taps_are_not_taken_for_twitches(seed):
    assert len(train(make_takes(["tap", "double_tap"], 3, seed, rate_hz=25)).takes) == 2


def test_a_shake_gets_a_far_wider_limit_than_its_roughness_alone_would_give(table):
    simple, usual, shake = (limit_for(table, roughness) for roughness in (128, 256, 512))
    assert 1.3 < usual / simple < 1.6 < 2.1 < shake / usual
