"""Seeing that takes repeat, and learning from them."""

from dataclasses import replace

import numpy as np
import pytest

from handwave.errors import HandwaveError
from handwave.table import BACKGROUND, Table
from handwave_host.learn import classify, replay
from handwave_host.learn.measuring import blank_table
from handwave_host.learn.repeating import add_repeating, repeating_gestures
from handwave_host.learn.windows import is_repeating
from handwave_host.sim.gestures import GESTURES, Conditions, Ongoing, make_stream, make_takes

NO_GYRO = Conditions(gyro=False)


def taught(takes, background=(), budget=None):
    table = blank_table(takes)
    forced = {take.label for take in takes}
    add_repeating(table, repeating_gestures(takes, table, forced), background, budget)
    return table


def labels(table, takes):
    return [event.label for _, event in replay(table, takes) if event.label]


def stream(script, label="", **options):
    return replace(make_stream(script, **options).take, label=label)


@pytest.mark.parametrize(("rate_hz", "conditions"), [(100, Conditions()), (9, NO_GYRO)])
def test_only_repeating_takes_are_seen_as_such(rate_hz, conditions):
    script = [Ongoing("wave", 5), Ongoing("squat", 10), "zigzag", "spiral", "walking"]
    takes = make_takes(script, 3, rate_hz=rate_hz, conditions=conditions)
    assert list(repeating_gestures(takes, blank_table(takes))) == ["squat", "wave"]


def test_slow_one_shots_and_streams_of_them_do_not_repeat():
    takes = make_takes(GESTURES, 1, conditions=Conditions(speed=0.4))
    takes += [stream([1.0, *[label, 0.9] * 6], label) for label in ("circle", "flick")]
    assert not [take.label for take in takes if is_repeating(take, Table())]


def test_short_takes_repeat_when_told_to():
    takes = make_takes([Ongoing("shake", 1.2)], 3)
    assert not repeating_gestures(takes, Table())
    assert set(labels(taught(takes), make_takes([Ongoing("shake", 5)], 1, seed=1))) == {"shake"}


def test_an_unknown_label_cannot_be_forced():
    with pytest.raises(HandwaveError, match=r"“shak”.*They have shake"):
        repeating_gestures(make_takes([Ongoing("shake", 1)], 1), Table(), ["shak"])


def test_takes_of_rest_cannot_be_learned():
    with pytest.raises(HandwaveError, match="no motion"):
        taught([stream([3.0], "shake")])


def test_rest_and_handling_around_the_strokes_are_not_learned():
    wave, lull = Ongoing("wave", 4), Ongoing("fidgeting", 4)
    takes = [stream([lull, 3.0, wave, 4.0, wave, 3.0], "wave", seed=seed) for seed in range(3)]
    table = taught(takes)
    assert not labels(table, [stream([5.0, Ongoing("fidgeting", 20)], seed=5)])
    assert labels(table, [stream([1.0, wave], seed=5)])


def test_limits_widen_where_takes_differ():
    def limit(conditions):
        return taught(make_takes([Ongoing("wave", 4)], 3, conditions=conditions)).limits[0]

    assert limit(Conditions(grip_deg=25, variation=2)) > limit(Conditions(grip_deg=1)) + 20


def test_background_stands_guard():
    takes = make_takes([Ongoing("squat", 6, per_s=0.7)], 3, conditions=NO_GYRO)
    walks = make_takes([Ongoing("walking", 20)], 4, conditions=NO_GYRO)
    assert labels(taught(takes), walks)
    guarded = taught(takes, walks)
    assert guarded.labels == ["squat", BACKGROUND]
    assert not labels(guarded, walks)
    assert [event.label for event in classify(guarded, takes)] == ["squat"] * 3


def test_the_budget_holds_and_the_table_is_the_same_each_time():
    takes = make_takes([Ongoing("wave", 4), Ongoing("stir", 4)], 2)
    table = taught(takes, budget=5)
    assert len(table.repeating) <= 5
    assert np.unique(table.repeating.owners).tolist() == [0, 1]
    assert table.data == taught(takes, budget=5).data
