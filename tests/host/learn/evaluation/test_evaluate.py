import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from handwave.errors import HandwaveError
from handwave_host.learn.evaluation import evaluate
from handwave_host.learn.evaluation.results import Background, Score
from handwave_host.report.page import as_html
from handwave_host.report.summary import as_text
from handwave_host.sim.gestures import Conditions, Ongoing, make_stream, make_takes

LABELS = "circle", "zigzag", "check"


@pytest.fixture(scope="module")
def takes():
    return make_takes(LABELS, 8, rate_hz=50)


def of(takes, label):
    return [take for take in takes if take.label == label]


def part(take, at, **changes):
    return replace(take, times_s=take.times_s[at], samples=take.samples[at], **changes)


def test_sound_takes_score_well_and_none_is_suspect(takes):
    found = evaluate(takes)
    assert (found.score.takes, found.suspects) == (24, [])
    assert found.score.accuracy > 0.9
    assert found.interval[0] < 0.9
    assert [size.templates for size in found.sizes[:3]] == [3, 6, 12]
    assert found.untaught_refused > 0.5
    figures = json.loads(json.dumps(found.as_dict(), allow_nan=False))
    assert (figures["held_out"], figures["false_per_hour"]) == ("takes", None)
    assert figures["confusion"]["circle"] == {"circle": figures["gestures"]["circle"]["right"]}


def test_a_person_who_means_the_opposite_is_not_learned_from(takes):
    swapped = {"circle": "zigzag", "zigzag": "circle"}
    ana = [replace(t, user="ana") for label in swapped for t in of(takes, label)[:4]]
    ben = [replace(t, user="ben", label=swapped[g]) for g in swapped for t in of(takes, g)[4:]]
    found = evaluate(ana + ben, quick=True)
    assert (found.split.level, found.score.right, found.sizes) == ("people", 0, [])


def test_copies_cannot_make_chance_look_like_skill():
    circles = make_takes(["circle"], 24, rate_hz=50)
    coin = [replace(t, label="ab"[n % 2]) for n, t in enumerate(circles)]
    copies = [replace(t, name=f"{t.name} again") for t in coin]
    found = evaluate(coin + copies, max_templates=100, quick=True)
    assert found.left_out == {"duplicate": 24}
    assert found.score.accuracy < 0.8
    assert any("“a” and “b”" in line and "look alike" in line for line in found.advice)


def test_the_headline_counts_a_gesture_that_the_board_would_not_find(takes):
    ana = [replace(take, user="ana") for take in make_takes(["flick", "swipe_left"], 4, 1, 50)]
    slow = make_takes(["flick", "swipe_left"], 4, 2, 50, conditions=Conditions(speed=0.12))
    found = evaluate(ana + [replace(take, user="ben") for take in slow], quick=True)
    assert found.score.right <= found.score.nearest - 6
    assert as_text(found).index("found, accepted and right") < as_text(found).index("nearest")


def test_each_strictness_shows_what_it_gains_and_costs():
    labels = ["circle", "small_circle", "letter_d", "arch", "letter_a", "check"]
    takes = make_takes(labels, 5, rate_hz=50, conditions=Conditions(variation=2.5))
    found = evaluate(takes, strictness="high")
    off, low, normal, high = found.strictness
    assert (off.score.refused, off.untaught_refused) == (0, 0)
    assert 0 < low.untaught_refused < normal.untaught_refused < high.untaught_refused
    assert low.score.refused < high.score.refused
    assert found.untaught_refused == high.untaught_refused
    assert list(found.as_dict()["strictness"]) == ["off", "low", "normal", "high"]


def test_poses_are_scored_beside_one_shots_that_are_done_in_them(takes):
    poses = make_takes(["flat", "face_down", "pointing_up"], 3, rate_hz=50)
    found = evaluate(takes + poses, pose=["flat", "face_down", "pointing_up"], quick=True)
    assert (found.score.takes, found.suspects) == (33, [])
    assert found.score.accuracy > 0.9
    assert "face_down" in as_html(found, "Poses")


def test_a_class_without_motion_is_one_line_of_advice_and_no_miss(takes):
    idle = [replace(make_stream([2.0], n).take, name=f"i{n}", label="idle") for n in range(5)]
    found = evaluate(takes + idle, quick=True)
    assert (found.left_out, found.unscored, found.score.takes) == ({"unusable": 5}, [], 24)
    assert found.suspects == []


def test_inferred_labels_count_with_a_proviso(takes):
    marked = [
        replace(t, label_source="inferred" if n % 4 else "asked") for n, t in enumerate(takes)
    ]
    found = evaluate(marked, quick=True)
    assert (found.score.takes, found.inferred) == (24, 18)
    assert "if the 18 inferred labels can be trusted" in as_text(found)


def held(samples, at):
    samples = samples.copy()
    samples[at] = samples[at][0]
    return samples


@pytest.mark.parametrize(
    ("kind", "spoil"),
    [
        ("mislabelled", lambda t: replace(t, label="zigzag")),
        ("clipped", lambda t: replace(t, samples=t.samples.clip(-55, 55))),
        ("cut short", lambda t: part(t, slice(len(t.samples) // 2))),
        ("cut short", lambda t: part(t, slice(len(t.samples) // 2, None))),
        ("dead sensor", lambda t: replace(t, samples=t.samples * 0)),
        ("dead sensor", lambda t: replace(t, samples=t.samples * np.float32([1, 1, 1, 0, 0, 0]))),
        ("dead sensor", lambda t: replace(t, samples=t.samples * np.float32([1, 0, 1, 1, 1, 1]))),
        ("dead sensor", lambda t: replace(t, samples=held(t.samples, slice(50, None)))),
        ("no motion", lambda t: part(t, slice(1))),
    ],
)
def test_a_spoilt_take_is_the_only_suspect(takes, kind, spoil):
    spoilt = spoil(takes[0])
    found = evaluate([spoilt, *takes[1:]], quick=True)
    assert [(suspect.take, suspect.kind) for suspect in found.suspects] == [(spoilt, kind)]


def test_rounded_trimmed_and_relabelled_copies_are_found(takes):
    copies = [
        replace(takes[0], name="rounded", samples=takes[0].samples.round(3)),
        *(replace(t, name=f"coarse {t.name}", samples=t.samples.round(2)) for t in takes[3:9]),
        part(takes[1], slice(5, -3), name="trimmed"),
        replace(takes[2], name="relabelled", label="check"),
    ]
    found = evaluate(takes + copies, quick=True)
    assert {s.take: s.kind for s in found.suspects} == dict.fromkeys(copies, "duplicate")
    assert found.score.takes == len(takes)


def test_a_fault_of_most_takes_is_advice_and_not_a_list(takes):
    found = evaluate([replace(t, samples=t.samples.clip(-55, 55)) for t in takes], quick=True)
    assert found.suspects == []
    assert found.advice[0].startswith("The sensor clipped in 24 takes")


def test_false_triggers_are_counted_on_held_out_background(takes):
    def person(name, seed, script):
        stream = make_stream(script, seed, rate_hz=50).take
        own = [*make_takes(LABELS, 3, seed, 50), replace(stream, label="background")]
        return [replace(take, name=f"{name} {take.name}", user=name) for take in own]

    both = person("ana", 1, [2, "circle", 2, "circle", 4]) + person("ben", 2, [12])
    found = evaluate(both, quick=True)
    seconds = sum(take.duration_s for take in of(both, "background"))
    assert found.background.triggers == {"circle": 2}
    assert found.background.per_hour == pytest.approx(2 * 3600 / seconds)
    assert any("sets off “circle”" in line for line in found.advice)


def test_a_stream_is_cut_and_held_out_whole():
    streams = [
        replace(
            make_stream([1, label] * 5 + [1], seed, 50).take, name=f"{label}{seed}", label=label
        )
        for label in LABELS[:2]
        for seed in (1, 2)
    ]
    found = evaluate(streams, quick=True)
    assert (found.split.level, found.score.takes) == ("recordings", 20)


def test_repeating_gestures_are_scored_beside_one_shots(takes):
    rhythms = make_takes([Ongoing("wave", 9), Ongoing("stir", 9)], 3, rate_hz=50)
    found = evaluate(of(takes, "circle") + rhythms, quick=True)
    assert found.repeating == ["stir", "wave"]
    assert [(s.takes, s.wrong) for s in found.gestures.values()] == [(8, 0), (3, 0), (3, 0)]
    assert found.score.accuracy > 0.8


def test_a_repeating_take_of_another_gesture_or_of_none_is_suspect():
    rhythms = make_takes([Ongoing("wave", 5), Ongoing("stir", 5)], 4, rate_hz=50)
    slip = replace(of(rhythms, "wave")[0], label="stir")
    lull = replace(make_takes(["tap"], 1, rate_hz=50)[0], label="wave")
    takes = [slip, lull, *of(rhythms, "wave")[1:], *of(rhythms, "stir")]
    found = evaluate(takes, repeating=["wave", "stir"], quick=True)
    kinds = {suspect.take: suspect.kind for suspect in found.suspects}
    assert (kinds[slip], kinds[lull]) == ("mislabelled", "no rhythm")


def test_one_take_of_each_gesture_is_refused(takes):
    with pytest.raises(HandwaveError, match="Record at least 3 of each"):
        evaluate([of(takes, label)[0] for label in LABELS])


def test_intervals_match_published_values():
    assert Score(10, 8, 2, 0, 8).interval() == pytest.approx((0.490, 0.943), abs=1e-3)
    assert Background(1, Counter()).most_per_hour == pytest.approx(3.69, abs=0.03)
    five = Counter(a=3, b=2)
    assert Background(2, five).most_per_hour == pytest.approx(11.67 / 2, abs=0.03)


def test_people_who_differ_widen_the_interval():
    whole = Score(200, 160, 40, 0, 160)
    alike = [Score(100, 80, 20, 0, 80)] * 2
    unlike = [Score(100, 100, 0, 0, 100), Score(100, 60, 40, 0, 60)]
    assert whole.interval(alike) == whole.interval()
    assert whole.interval(unlike)[0] < 0.5 < whole.interval()[0]
