"""One-shot gestures amid other motion, on simulated hands."""

import copy
from array import array
from dataclasses import replace

import numpy as np
import pytest

from handwave.event import TOO_LONG
from handwave.oneshot.features import Features
from handwave.table import MAX_SAMPLES
from handwave_host import replay, train
from handwave_host.sim.gestures import Ongoing, make_stream, make_takes
from handwave_host.sim.motion import Conditions
from tests.firmware.scripts import labels_with_a_gap

GESTURES = ["circle", "zigzag", "check", "flick"]


@pytest.fixture(scope="module")
def table():
    return train(make_takes(GESTURES, 5)).table


def events(table, *script, **conditions):
    take = make_stream(script, seed=1, conditions=Conditions(**conditions)).take
    return [event for _, event in replay(table, [take])]


def named(found):
    return [event.label for event in found if event.label]


def joined(label, script, seeds):
    """Takes of a gesture that is made of others."""
    takes = [make_stream([0.6, *script, 0.6], seed=seed).take for seed in seeds]
    return [replace(take, name=f"{label}-{n}", label=label) for n, take in enumerate(takes)]


def delay_s(event):
    return (event.at_ms - event.start_ms - event.duration_ms) / 1000


def limited(table, label, limit):
    """`table`, in which only `label` can match, with this limit."""
    other = copy.copy(table)
    other.limits = array("H", [limit * (known == label) for known in table.labels])
    return other


def least_limit(table, label, *script, **conditions):
    """The least limit at which the script's last `label` is named, over its distance."""
    wanted = script.count(label)
    low, high, ratio = 50, 4000, np.inf
    while high > 1.04 * low:
        limit = round((low * high) ** 0.5)
        found = [e for e in events(limited(table, label, limit), *script, **conditions) if e.label]
        if len(found) >= wanted:
            high, ratio = limit, found[-1].limit / found[-1].distance
        else:
            low = limit
    return ratio


@pytest.fixture(scope="module", params=[0.0, 0.15], ids=["at once", "after a lull"])
def with_longer(request):
    """A table in which `check` is how a longer gesture begins, and that gesture's script."""
    script = ["check", request.param, "circle"]
    takes = make_takes(["check", "zigzag"], 5) + joined("longer", script, range(2, 7))
    return train(takes).table, script


def test_a_gesture_that_begins_a_longer_one_waits_for_it(with_longer):
    table, script = with_longer
    assert named(events(table, 1.0, *script, 1.0, "check", 1.0)) == ["longer", "check"]


@pytest.mark.parametrize("with_longer", [0.15], indirect=True)
def test_it_does_not_wait_unless_the_table_says_so(with_longer):
    table, script = copy.deepcopy(with_longer)
    table.profiles["check"].lull_samples = table.profiles["check"].longer_samples = 0
    assert named(events(table, 1.0, *script, 1.0))[0] == "check"


def test_other_gestures_do_not_wait(with_longer):
    table, _ = with_longer
    first, second = events(table, 1.0, "zigzag", "zigzag", 1.0)
    assert delay_s(first) < 0.5
    assert delay_s(second) < 0.15


def test_a_table_that_does_not_know_its_beginnings_waits_for_all(with_longer):
    table, script = copy.deepcopy(with_longer)
    for profile in table.profiles.values():
        profile.lull_samples = profile.longer_samples = MAX_SAMPLES
    found = events(table, 1.0, *script, 1.0, "zigzag", "check", 1.0)
    assert named(found) == ["longer", "zigzag", "check"]


def test_a_double_tap_is_not_two_taps():
    table = train(make_takes(["tap", "double_tap", "circle"], 5)).table
    script = [1.0, "double_tap", 1.0, "tap", 1.0, "double_tap", 1.0]
    assert named(events(table, *script)) == ["double_tap", "tap", "double_tap"]


def test_gestures_are_found_in_the_midst_of_walking(table):
    script = [part for label in GESTURES for part in (Ongoing("walking", 3), label)]
    assert named(events(table, 1.0, *script, Ongoing("walking", 3))) == GESTURES


def test_motion_that_no_gesture_explains_narrows_the_limit(table):
    other = Ongoing("shake", 1.5)
    alone = least_limit(table, "circle", 1.0, "circle", 1.0)
    assert alone < 1.1
    assert least_limit(table, "circle", 1.0, other, "circle", 1.0) > 1.3
    assert least_limit(table, "circle", 1.0, "circle", other, 1.0) > 1.3


def test_it_narrows_more_without_a_gyroscope_and_less_soon_after_a_gesture(table):
    script = [Ongoing("walking", 2), "zigzag", 1.0]
    usual = least_limit(table, "zigzag", 1.0, *script)
    alert = least_limit(table, "zigzag", 1.0, "zigzag", *script)
    blind = train(make_takes(GESTURES, 5, conditions=Conditions(gyro=False))).table
    assert alert < usual < least_limit(blind, "zigzag", 1.0, *script, gyro=False)


@pytest.mark.parametrize(("seconds", "reason"), [(2, "too far"), (12, TOO_LONG)])
def test_motion_that_matches_nothing_gives_one_refusal(table, seconds, reason):
    [event] = events(table, 1.0, Ongoing("shake", seconds), 1.5)
    assert (event.label, event.reason) == (None, reason)


def test_a_walk_gives_next_to_no_refusals(table):
    assert len(events(table, 1.0, Ongoing("walking", 60), 1.5)) <= 3


def test_a_close_match_comes_sooner_than_a_doubtful_one(table):
    [close] = events(table, 1.0, "zigzag", 1.0)
    [doubtful] = events(limited(table, "zigzag", close.distance * 6 // 5), 1.0, "zigzag", 1.0)
    assert doubtful.label == "zigzag"
    assert delay_s(close) + 0.1 < delay_s(doubtful)


def test_a_gesture_explains_its_own_motion_to_its_neighbours(table):
    """So the two pass at a limit at which either fails beside motion that is unknown."""
    script = 1.0, "zigzag", "zigzag", 1.0
    both = least_limit(table, "zigzag", *script)
    assert both < least_limit(table, "zigzag", 1.0, "zigzag", "triangle", 1.0)
    assert both < least_limit(table, "zigzag", 1.0, "triangle", "zigzag", 1.0)


def test_no_event_spans_lost_samples_after_a_repeating_gesture(mixed):
    made = make_stream([1.0, Ongoing("shake", 5), "circle", 1.5], seed=1)
    found = labels_with_a_gap(mixed, made.take, made.truth[1].start_s + 0.5)
    assert set(found) - {None} == {"shake"}


def test_the_searches_in_a_second_are_bounded(table, monkeypatch):
    clocks, measure = [], Features.measure

    def counted(self, stream, *others):
        clocks.append(stream.clock)
        return measure(self, stream, *others)

    monkeypatch.setattr(Features, "measure", counted)
    events(table, 1.0, Ongoing("shake", 20))
    assert 5 < len(clocks) / 20 < 13
    assert np.bincount(np.array(clocks) // 50).max() < 30


@pytest.fixture(scope="module")
def mixed():
    takes = make_takes([*GESTURES, Ongoing("shake", 4), Ongoing("wave", 5)], 4)
    return train(takes, repeating=["shake", "wave"]).table


@pytest.mark.parametrize(("repeating", "stroke_s"), [("shake", 0.45), ("wave", 0.8)])
def test_a_stroke_of_a_repeating_gesture_is_no_one_shot(repeating, stroke_s):
    """Not even if one is taught that is a stroke or two of it."""
    takes = make_takes(["circle", Ongoing(repeating, 5)], 4)
    takes += joined("stroke", [Ongoing(repeating, stroke_s)], range(4))
    table = train(takes, repeating=[repeating], one_shot=["stroke"]).table
    assert set(named(events(table, 1.0, Ongoing(repeating, 6), 1.5))) == {repeating}
    assert named(events(table, 1.0, Ongoing(repeating, stroke_s), 1.5)) == ["stroke"]


@pytest.mark.parametrize("label", GESTURES)
@pytest.mark.parametrize("repeating", ["shake", "wave"])
def test_a_one_shot_straight_after_a_repeating_gesture_is_found(mixed, repeating, label):
    found = events(mixed, 1.0, Ongoing(repeating, 5), label, 1.5)
    assert [event.label for event in found if not event.repeating] == [label]
    assert [event.label for event in found if event.stopped] == [repeating]
