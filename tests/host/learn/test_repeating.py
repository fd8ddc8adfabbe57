"""Seeing that takes repeat, and learning from them."""

from dataclasses import replace

import numpy as np
import pytest

from handwave.errors import HandwaveError
from handwave.repeating.strokes import PACE_WORD, STROKE_WORD
from handwave.table import BACKGROUND, Table, hwt
from handwave_host.learn import classify, replay, train
from handwave_host.learn.distance import unpack
from handwave_host.learn.measuring import blank_table
from handwave_host.learn.repeating.periods import periods_of
from handwave_host.learn.repeating.strokes import learn_stroke
from handwave_host.learn.repeating.teaching import add_repeating, repeating_gestures
from handwave_host.learn.repeating.windows import is_repeating
from handwave_host.learn.sorting import sort_takes
from handwave_host.sim.gestures import GESTURES, Conditions, Ongoing, make_stream, make_takes
from handwave_host.take import REPEATING, Take, by_label

NO_GYRO = Conditions(gyro=False)


def taught(takes, background=(), budget=None):
    table = blank_table(takes)
    add_repeating(table, by_label(takes), background, budget)
    return table


def labels(table, takes):
    return [event.label for _, event in replay(table, takes) if event.label]


def stream(script, label="", **options):
    return replace(make_stream(script, **options).take, label=label)


@pytest.mark.parametrize(("rate_hz", "conditions"), [(100, Conditions()), (9, NO_GYRO)])
def test_only_repeating_takes_are_seen_as_such(rate_hz, conditions):
    script = [Ongoing("wave", 5), Ongoing("squat", 10), "zigzag", "spiral", "walking"]
    takes = make_takes(script, 3, rate_hz=rate_hz, conditions=conditions)
    assert list(sort_takes(takes).of_kind(REPEATING)) == ["squat", "wave"]


def test_slow_one_shots_and_streams_of_them_do_not_repeat():
    takes = make_takes(GESTURES, 1, conditions=Conditions(speed=0.4))
    takes += [stream([1.0, *[label, 0.9] * 6], label) for label in ("circle", "flick")]
    assert not [take.label for take in takes if is_repeating(take, Table())]


def test_a_rhythm_shows_through_friction():
    random = np.random.default_rng(0)
    for take in make_takes([Ongoing("stir", 5)], 3, conditions=NO_GYRO):
        scraping = random.normal(0, 0.7, take.samples.shape)
        scraping[np.r_[:50, -50:0]] = 0
        assert is_repeating(replace(take, samples=take.samples + scraping), blank_table([take]))


def test_four_seconds_of_strokes_repeat_only_if_they_fill_the_take():
    whole = stream([Ongoing("wave", 8)])
    cut = replace(whole, times_s=whole.times_s[200:600], samples=whole.samples[200:600])
    assert is_repeating(cut, Table())
    assert not is_repeating(stream([0.5, Ongoing("wave", 4), 0.5]), Table())


def test_short_takes_repeat_when_told_to():
    takes = make_takes([Ongoing("shake", 1.2)], 3)
    assert not repeating_gestures(takes, Table())
    assert set(labels(taught(takes), make_takes([Ongoing("shake", 5)], 1, seed=1))) == {"shake"}


def test_an_unknown_label_cannot_be_forced():
    with pytest.raises(HandwaveError, match=r"“shak”.*They have shake"):
        train(make_takes([Ongoing("shake", 1)], 1), repeating=["shak"])


def test_takes_of_rest_cannot_be_learned():
    with pytest.raises(HandwaveError, match="no motion"):
        taught([stream([3.0], "shake")])


def test_rest_and_handling_around_the_strokes_are_not_learned():
    wave, lull = Ongoing("wave", 4), Ongoing("fidgeting", 4)
    takes = [stream([lull, 3.0, wave, 4.0, wave, 3.0], "wave", seed=seed) for seed in range(3)]
    table = taught(takes)
    assert not labels(table, [stream([5.0, Ongoing("fidgeting", 20)], seed=5)])
    assert labels(table, [stream([1.0, wave], seed=5)])


def test_the_period_shows_through_uneven_pauses():
    stroke = Ongoing("squat", 2, per_s=0.5)
    take = stream(
        [part for pause in (0.3, 0.9, 0.5, 1.1, 0.2) for part in (stroke, pause)], "squat"
    )
    periods = periods_of(take, 1)
    assert np.median(periods[periods > 0]) == pytest.approx(135, abs=20)


def test_a_stroke_with_two_bumps_has_one_period():
    phase = 2 * np.pi * np.arange(500) / 80
    samples = np.outer(np.sin(2 * phase) + 0.5 * np.sin(phase), [0.3, 0, 0])
    periods = periods_of(Take("", np.arange(500) / 50, samples), 0)
    assert set(periods[6:].tolist()) == {80}


def test_a_take_that_only_changes_posture_does_not_spoil_the_stroke():
    takes = [*make_takes([Ongoing("squat", 8)], 2), stream(["flat", "raised", "flat"], "squat")]
    *_, (_, last) = replay(taught(takes), make_takes([Ongoing("squat", 20, 0.5)], 1, seed=1))
    assert (last.label, last.repetitions) == ("squat", 10)


def stroke_of(takes):
    return (unpack(learn_stroke(takes, takes[0].has_gyro))[0, STROKE_WORD:PACE_WORD] ^ 16) - 16


def swaying(y):
    """A stroke a second along x, and `y` beside it."""
    times_s = np.arange(len(y)) / 50
    return Take("", times_s, np.c_[0.3 * np.sin(2 * np.pi * times_s), y, np.ones(len(y))])


def test_what_differs_from_stroke_to_stroke_is_averaged_out():
    stray = np.random.default_rng(0).normal(0, 0.08, 300).repeat(5)
    assert np.abs(stroke_of([swaying(stray)])[:, 1]).mean() < 3  # of 16; one stroke alone has 3.7


def test_a_slow_turn_is_not_taken_for_a_part_of_the_stroke():
    turn = np.interp(np.arange(1500), [500, 800], [-3, 3])
    x, y = np.abs(stroke_of([swaying(turn)]))[:, :2].sum(0)
    assert y < x / 2


def test_the_stroke_is_learned_from_the_strokes_however_late_they_come():
    def stroke(lead_s):
        takes = [stream([lead_s, Ongoing("wave", 6)], seed=seed) for seed in range(3)]
        return np.abs(stroke_of(takes)).sum()

    assert stroke(20.0) == pytest.approx(stroke(0.5), rel=0.2)


def test_a_gesture_without_a_rhythm_is_learned_by_its_windows():
    def scraping(seed):
        samples = np.random.default_rng(seed).normal([0, 0, 1], [1.5, 0.1, 0.1], (60, 3))
        return Take(str(seed), np.arange(60) / 50, samples, "scrape")

    table = taught([scraping(seed) for seed in range(3)])
    assert not any(table.repeating.words[STROKE_WORD:PACE_WORD])
    samples = np.vstack([scraping(seed).samples for seed in range(3, 7)])
    assert labels(table, [Take("", np.arange(240) / 50, samples)])


def test_walking_can_itself_be_taught():
    table = taught([replace(t, label="walk") for t in make_takes([Ongoing("walking", 8)], 3)])
    assert all(labels(table, [take]) for take in make_takes([Ongoing("walking", 8)], 3, seed=1))


def test_background_stands_guard():
    takes = make_takes([Ongoing("wave", 6, per_s=1.8)], 3)
    slower = make_takes([Ongoing("wave", 10, per_s=1.2)], 4, seed=1)
    assert labels(taught(takes), slower)
    guarded = taught(takes, slower)
    assert guarded.labels == ["wave", BACKGROUND]
    assert not labels(guarded, slower)
    assert [event.label for event in classify(guarded, takes)] == ["wave"] * 3


def test_the_budget_holds_and_the_table_is_the_same_each_time():
    takes = make_takes([Ongoing("wave", 4), Ongoing("stir", 4)], 2)
    table = taught(takes, budget=5)
    assert len(table.repeating) <= 5
    assert np.unique(table.repeating.owners).tolist() == [0, 1]
    assert hwt.to_bytes(table) == hwt.to_bytes(taught(takes, budget=5))


def test_brief_takes_of_a_repeating_gesture_are_pointed_out():
    takes = make_takes(["flick", Ongoing("wave", 5)], 3)
    [advice] = train(takes, repeating=["flick", "wave"]).advice
    assert "--one-shot flick" in advice
