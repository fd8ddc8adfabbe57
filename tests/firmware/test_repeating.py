"""Repeating gestures through the pipeline, and their kernels on the boards' processors."""

import copy
import functools
from array import array
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.cost.native import seconds
from emulator.rig import ARCHITECTURES, Rig
from handwave.kernels import rhythm as kernels
from handwave.kernels.stream import CLOCK_MASK, RING
from handwave.pipeline import Pipeline
from handwave.repeating.strokes import PACE_WORD, PERIOD_BITS, STROKE_WORD, Follower
from handwave.repeating.window import Window, WindowSearch, doubt
from handwave.stream import SAMPLE_BYTES, Stream
from handwave.table import WORDS, Table, Templates
from handwave_host.learn import classify, replay, train
from handwave_host.learn.distance import pack
from handwave_host.learn.repeating.teaching import add_repeating
from handwave_host.learn.sampling import COUNTS, fifo_bytes
from handwave_host.learn.search import HostSearch
from handwave_host.sim.gestures import REPEATING, Conditions, Ongoing, make_stream, make_takes
from handwave_host.sim.onboard.sim_layout import MOTION_HZ
from handwave_host.sim.playlist import motion_of
from handwave_host.take import Take
from tests.firmware.scripts import agreed_events, fed

RHYTHMS = "shake", "wave", "stir", "squat"


@functools.cache
def mixed():
    table = train(make_takes(["circle", "zigzag", "flick", "push", "lift"], 5)).table
    add_repeating(table, {label: make_takes([Ongoing(label, 7)], 3) for label in RHYTHMS})
    return table


def run(table, script, burst=1 << 20, clock=0, seed=1):
    """Each accepted event, with the time in seconds by which it had come."""
    samples = fifo_bytes(make_stream(script, seed).take)
    pipeline, events = Pipeline(table, HostSearch), []
    pipeline.stream.clock = clock
    for at in range(0, len(samples), burst * SAMPLE_BYTES):
        some = samples[at : at + burst * SAMPLE_BYTES]
        events += [((at + len(some)) / SAMPLE_BYTES / 50, event) for event in fed(pipeline, some)]
    while event := pipeline.finish():
        events.append((len(samples) / SAMPLE_BYTES / 50, event.copy()))
    return [(time_s, event) for time_s, event in events if event.label]


def gestures(events):
    return [event.label for _, event in events if event.stopped or not event.repeating]


@pytest.mark.parametrize("label", RHYTHMS)
def test_events_come_soon_then_each_second_and_the_last_says_so(label):
    times_s, events = zip(*run(mixed(), [1.0, Ongoing(label, 10), 4.0], burst=5), strict=True)
    assert {(event.label, event.repeating) for event in events} == {(label, True)}
    assert times_s[0] - 1 <= 2.5
    assert np.diff(times_s[:-1]) == pytest.approx(1)
    assert [event.stopped for event in events] == [False] * (len(events) - 1) + [True]
    assert 11 < times_s[-1] <= 13.5
    assert events[-1].start_ms == pytest.approx(1000, abs=600)
    assert events[-1].duration_ms == pytest.approx(10000, abs=700)


@pytest.mark.parametrize("per_s", [0.3, 0.7, 1.5, 3, 4, 5])
def test_strokes_are_counted_within_one_in_ten(per_s):
    table = Table()
    add_repeating(table, {"wave": make_takes([Ongoing("wave", 3 + 2 / per_s, per_s)], 3)})
    strokes = max(10, round(6 * per_s))
    events = run(table, [1.0, Ongoing("wave", strokes / per_s, per_s), 3.0])
    assert gestures(events) == ["wave"]
    assert events[-1][1].repetitions == pytest.approx(strokes, rel=0.1)


def counted(table, script, seed=1):
    return [event.repetitions for _, event in run(table, script, seed=seed) if event.stopped]


def squats(count, per_s=0.5):
    return Ongoing("squat", count / per_s, per_s)


@pytest.mark.parametrize("rest_s", [0.5, 1.0, 2.0, 3.0, 6.0])
def test_a_rest_after_each_stroke_does_not_change_the_sum(rest_s):
    assert sum(counted(mixed(), [1.0, *[squats(1), rest_s] * 10])) == 10


@pytest.mark.parametrize("label", RHYTHMS)
@pytest.mark.parametrize("paces", [(0.6, 0.6), (1.6, 1.6), (0.6, 1.6), (1.6, 0.6)])
def test_the_pace_may_drift(label, paces):
    take = make_stream(
        [1.0, Ongoing(label, 12 / REPEATING[label].per_s, REPEATING[label].per_s)], 1
    ).take
    pace = np.linspace(*paces, len(take.samples))
    mean = take.samples.mean(0)
    samples = mean + (take.samples - mean) * pace[:, None]
    events = replay(mixed(), [Take("", np.cumsum(1 / pace) / take.rate_hz, samples)])
    assert [event.repetitions for _, event in events if event.stopped] == [pytest.approx(12, abs=1)]


def test_a_pause_in_the_middle_of_a_stroke_changes_the_sum_by_one_at_most():
    take = make_stream([1.0, squats(8), 3.0], 1).take
    middle = round((1 + 4.5 * 2) * take.rate_hz)
    held = take.samples[middle] * [1, 1, 1, 0, 0, 0]
    samples = np.insert(take.samples, [middle] * 400, held, axis=0)
    events = replay(mixed(), [Take("", np.arange(len(samples)) / take.rate_hz, samples)])
    counts = [event.repetitions for _, event in events if event.stopped]
    assert (len(counts), sum(counts)) == (2, pytest.approx(8, abs=1))


def test_fast_strokes_after_a_pause_count_however_few():
    script = [1.0, Ongoing("wave", 5, 2), 3.0, Ongoing("wave", 1, 2), 3.0]
    assert counted(mixed(), script) == pytest.approx([10, 2], abs=1)
    assert not counted(mixed(), script[2:])


@pytest.mark.parametrize("label", ["stir", "squat"])
def test_other_motion_around_the_strokes_is_not_counted(label):
    per_s = REPEATING[label].per_s
    script = [Ongoing("restless", 6), Ongoing(label, 8 / per_s, per_s), Ongoing("walking", 6)]
    assert counted(mixed(), script) == [pytest.approx(8, abs=1)]


@pytest.mark.parametrize("seed", range(1, 5))
def test_a_jolt_shortly_before_the_strokes_is_not_one_of_them(seed):
    *_, (_, last) = run(mixed(), [1.0, "flick", 1.0, "flick", 1.5, squats(6), 3.0], seed)
    assert (last.repetitions, last.duration_ms) == (6, pytest.approx(12_000, abs=500))


def test_a_change_of_grip_before_the_strokes_is_not_one_of_them():
    takes = [make_takes([item], 1, seed=seed)[0] for seed, item in [(5, "flick"), (6, squats(6))]]
    samples = np.frombuffer(motion_of(takes), ">i2").reshape(-1, 6) / COUNTS
    events = replay(alone("squat"), [Take("", np.arange(len(samples)) / MOTION_HZ, samples)])
    [last] = [event for _, event in events if event.stopped]
    assert (last.repetitions, last.duration_ms) == (6, pytest.approx(12_500, abs=700))


def test_strokes_that_no_window_showed_are_counted_by_looking_back(monkeypatch):
    script = [1.0, Ongoing("wave", 6, 2), 2.0]
    describe = Window.describe
    monkeypatch.setattr(
        Window, "describe", lambda w, end, known: describe(w, end, known) and end > 200
    )
    assert counted(mixed(), script) == [pytest.approx(12, abs=1)]


@functools.cache
def taught(*labels):
    table = Table()
    add_repeating(table, {label: make_takes([Ongoing(label, 7)], 3) for label in labels})
    return table


def alone(label, change=list):
    """A table of one gesture, with `change` made to the words of its stroke."""
    table = copy.deepcopy(taught(label))
    words = table.repeating.words
    for at in range(0, len(words), WORDS):
        stroke = slice(at + STROKE_WORD, at + PACE_WORD)
        words[stroke] = array("I", change(words[stroke]))
    return table


def test_windows_that_barely_match_need_the_stroke_to_fit():
    for change, expected in (list, ["stir"]), (reversed, []):
        table = alone("stir", change)
        table.limits[0] = 100
        assert gestures(run(table, [1.0, Ongoing("stir", 6)])) == expected


def test_a_table_without_strokes_names_as_soon_and_learns_to_count():
    table = alone("wave", lambda stroke: [0] * len(stroke))
    table.limits[0] = 150
    events = run(table, [1.0, Ongoing("wave", 20 / 1.5, 1.5), 2.0], burst=5)
    assert events[0][0] <= 3
    assert events[-1][1].repetitions == pytest.approx(20, abs=1)


def test_a_gesture_claims_no_motion_after_its_last_stroke():
    last = [e for _, e in run(mixed(), [Ongoing("shake", 3), "circle", 2.0]) if e.stopped]
    assert [e.duration_ms for e in last] == [pytest.approx(3000, abs=300)]


def test_the_rest_after_the_last_stroke_adds_none():
    table = alone("stir")
    counts = [counted(table, [1.0, Ongoing("stir", 5, 1.4), 3.0], seed) for seed in range(1, 7)]
    assert counts == [[7]] * 6


def test_one_performance_outlasts_rests_of_nearly_a_stroke():
    assert counted(mixed(), [1.0, *[squats(1), 1.4] * 6]) == [6]


def test_brief_one_shot_gestures_that_wag_start_nothing():
    takes = make_takes(["zigzag", "letter_w", "letter_m", "letter_n"], 2)
    assert not [take.name for take, event in replay(alone("wave"), takes) if event.label]


@pytest.mark.parametrize(("size", "strength"), [(0.6, 60), (1, 100), (1.5, 150)])
def test_strength_follows_the_size_of_the_strokes(size, strength):
    table, steady = Table(), Conditions(variation=0.2)
    add_repeating(table, {"shake": make_takes([Ongoing("shake", 4)], 3, conditions=steady)})
    takes = make_takes([Ongoing("shake", 4)], 1, seed=1, conditions=replace(steady, size=size))
    assert classify(table, takes)[0].strength == pytest.approx(strength, rel=0.2)


def test_only_the_first_event_says_so():
    events = run(mixed(), [1.0, Ongoing("wave", 4), 3.0, Ongoing("wave", 4), 3.0])
    assert [e.first for _, e in events] == [True] + [e.stopped for _, e in events[:-1]]


def test_strictness_sets_how_far_the_grip_may_turn():
    table, found = Table(), []
    add_repeating(table, {"wave": make_takes([Ongoing("wave", 4)], 3)})
    takes = make_takes([Ongoing("wave", 4)], 12, seed=1, conditions=Conditions(grip_deg=30))
    for strictness in "high", "normal", "low":
        table.choose_strictness(strictness)
        found.append(len({take for take, event in replay(table, takes) if event.label}))
    assert found[0] < found[1] < found[2]


@pytest.mark.parametrize("label", ["stir", "squat", "hammer"])
def test_slow_and_faint_strokes_are_named_as_soon(label):
    table, motion = Table(), Ongoing(label, 10, 0.3)
    add_repeating(table, {label: make_takes([motion], 3)})
    for seed in 1, 2, 3:
        assert run(table, [1.0, motion], burst=5, seed=seed)[0][0] - 1 <= 3


@pytest.mark.parametrize("strokes", [3, 10])
def test_a_shake_is_a_shake_however_long(strokes):
    events = run(mixed(), [1.0, Ongoing("shake", strokes / 3.5, 3.5), 2.0])
    assert gestures(events) == ["shake"]


def test_both_kinds_follow_each_other():
    script = [1.0, "circle", 1.0, Ongoing("stir", 5), 1.0, "zigzag", 1.0, Ongoing("wave", 5)]
    script += [Ongoing("shake", 5), 1.0, "lift", 1.0, Ongoing("squat", 8)]
    events = run(mixed(), script)
    assert gestures(events) == ["circle", "stir", "zigzag", "wave", "shake", "lift", "squat"]

    def summary(events):
        return [(e.label, e.duration_ms, e.repetitions, e.distance) for _, e in events]

    assert summary(run(mixed(), script, burst=7)) == summary(events)
    assert summary(run(mixed(), script, clock=CLOCK_MASK - 255)) == summary(events)


def test_one_shots_stay_quiet_during_a_repeating_gesture_even_if_they_refuse_nothing():
    table = train(make_takes(["lift", "flick"], 3)).table
    table.limits = array("H", [0xFFFF] * 2)
    script = [1.0, Ongoing("shake", 1.2), 2.0, Ongoing("shake", 2), 0.3, Ongoing("shake", 2), 2.0]
    assert gestures(run(table, script))
    add_repeating(table, {"shake": make_takes([Ongoing("shake", 4)], 3)})
    assert gestures(run(table, script)) == ["shake", "shake"]


@pytest.mark.parametrize("motion", ["walking", "fidgeting", "hammer", "wring"])
def test_untaught_motion_is_refused(motion):
    assert not [e for _, e in run(mixed(), [Ongoing(motion, 20)]) if e.repeating]


def test_a_slow_gesture_ends_where_walking_takes_over():
    events = run(mixed(), [1.0, Ongoing("squat", 8), Ongoing("walking", 15)], burst=5)
    assert gestures(events) == ["squat"]
    assert events[-1][0] < 14


def test_rest_costs_next_to_nothing_and_motion_stays_in_its_budget():
    stream = make_stream([6.0, Ongoing("squat", 9), Ongoing("shake", 3)], 1)
    each_second = seconds(taught(*RHYTHMS), fifo_bytes(stream.take), "xtensawin")
    assert np.median(each_second[2:6]) < 45_000
    assert max(each_second[2:]) < 600_000


def test_classify_knows_both_kinds():
    takes = make_takes(["circle", Ongoing("stir", 12), Ongoing("wring", 12)], 1, seed=1)
    circle, stir, wring = classify(mixed(), takes)
    assert (circle.label, circle.repeating) == ("circle", False)
    assert (stir.label, stir.repeating) == ("stir", True)
    assert (wring.label, wring.repeating) == (None, True)
    assert wring.nearest in RHYTHMS


def test_the_search_is_exact():
    random = np.random.default_rng(0)
    features = random.integers(0, 32, (40, 17, 6))
    templates = Templates(40)
    templates.words = pack(features)
    search = WindowSearch(templates, 3)
    for query in random.integers(0, 32, (10, kernels.FEATURES)):
        search.find(array("B", query.tolist()))
        exact = np.square(features[:, :5].reshape(40, -1) - query).sum(1)
        assert list(search.top) == np.sort(exact << 11 | np.arange(40))[:3].tolist()


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_the_boards_agree_at_extreme_inputs(arch):
    slots = np.arange(RING // 8)[:, None].repeat(8, 1)
    rings = [slots & 4, slots & 16, slots % 41 > 20, slots % 20 == 9, slots % 20 != 9]
    rings += [np.random.default_rng(0).integers(0, 2, slots.shape), (slots + [0, 2] * 4) & 4]

    def results():
        found, search, stream = [], WindowSearch(mixed().repeating, 3), Stream(1)
        for ring in rings:
            stream.ring[:] = array("H", np.where(ring, 0xFFFF, 0).ravel().tolist())
            window, follower = Window(stream.ring, 1), Follower(stream)
            assert window.describe(0, 512)
            search.find(window.features)
            found.append((window.features[:], search.top[:], doubt(window.features)))
            for period, faint in (8, 1), (511, 30_000):
                pace = faint << PERIOD_BITS | period
                follower.load(array("I", [0x1EF7BDEF, 0x21084210] * 8 + [pace]), 0)
                follower.seek(4 * period // 11)
                while follower.step(255):
                    found.append((follower.length, follower.swung[:], follower.paths[:]))
        return found

    expected = results()
    with Rig(arch, high=True).swapped(kernels) as rig:
        assert results() == expected
    assert len(rig.instructions) == 9


def test_micropython_agrees_and_allocates_nothing(micropython, tmp_path):
    script = [1.0, Ongoing("squat", 8), 1.0, "circle", 1.0, Ongoing("shake", 4)]
    assert agreed_events(micropython, tmp_path, mixed(), make_stream(script, 1).take)
