import numpy as np
import pytest

from handwave.errors import HandwaveError
from handwave_host.sim.gestures import (
    BACKGROUNDS,
    GESTURES,
    REPEATING,
    Conditions,
    Ongoing,
    make_stream,
    make_takes,
)
from handwave_host.take import COUNTS


def during(take, start_s, end_s):
    return take.samples[(take.times_s >= start_s) & (take.times_s <= end_s)]


def test_a_take_depends_on_its_seed_alone():
    alone = make_takes(["zigzag"], 1, seed=3)[0].samples
    assert np.array_equal(alone, make_takes(["circle", "zigzag"], 2, seed=3)[2].samples)
    assert not np.array_equal(alone, make_takes(["zigzag"], 1, seed=4)[0].samples)


def test_every_machine_simulates_the_same_readings():
    sample = make_takes(["zigzag"], 1, seed=3)[0].samples[80]
    assert np.rint(sample * COUNTS).tolist() == [-1389, 31, 2092, -501, 2271, 2537]


def test_every_gesture_moves_as_a_hand_can_between_rests():
    for take in make_takes([*GESTURES, *REPEATING, "walking", "restless"], 2):
        accel, gyro = take.samples[:, :3], take.samples[:, 3:]
        assert 0.25 < np.ptp(accel, axis=0).max() < 12, take.name
        assert np.abs(gyro).max() < 1000, take.name
        assert np.ptp(np.vstack([accel[:30], accel[-30:]]), axis=0).max() < 0.1, take.name
        assert np.linalg.norm(accel[:30].mean(axis=0)) == pytest.approx(1, abs=0.15)


def test_gestures_can_be_told_apart():
    def outline(take):
        moving = take.samples[40:-40] / [1, 1, 1, 100, 100, 100]
        return moving[np.linspace(0, len(moving) - 1, 32).astype(int)].ravel()

    takes = make_takes(GESTURES, 4)
    points = np.array([outline(take) for take in takes])
    distances = np.linalg.norm(points[:, None] - points, axis=2) + 1e9 * np.eye(len(takes))
    right = [takes[i].label == takes[j].label for i, j in enumerate(distances.argmin(axis=1))]
    assert np.mean(right) > 0.85


def test_a_stream_is_still_outside_its_truth():
    stream = make_stream([1, "swipe_left", 0.5, "push_on_side", 2, *BACKGROUNDS, "check", 1])
    labels = ["swipe_left", "background", "push_on_side", *["background"] * 4, "check"]
    assert [span.label for span in stream.truth] == labels
    still = np.ones(len(stream.take.times_s), bool)
    for span in stream.truth:
        still &= (stream.take.times_s < span.start_s) | (stream.take.times_s > span.end_s)
        assert np.ptp(during(stream.take, span.start_s, span.end_s)[:, :3], axis=0).max() > 0.2
    assert np.abs(stream.take.samples[still, 3:]).max() < 8
    assert np.abs(np.diff(stream.take.samples[:, :3], axis=0)).max() < 1


@pytest.mark.parametrize("per_s", [0.3, 1, 5])
def test_the_count_is_the_number_of_strokes(per_s):
    stream = make_stream([Ongoing("wring", 20, per_s)], conditions=Conditions(gyro_offset_dps=0))
    roll = stream.take.samples[:, 3]
    sides = np.sign(roll[np.abs(roll) > 0.3 * np.abs(roll).max()])
    assert stream.truth[0].count == 20 * per_s
    assert (np.count_nonzero(np.diff(sides)) + 1) / 2 == pytest.approx(20 * per_s, abs=1)


def test_conditions_of_the_sensor():
    def rest(**knobs):
        return make_stream([120], rate_hz=25, conditions=Conditions(**knobs)).take.samples

    assert rest(gyro=False).shape == (3001, 3)
    assert np.abs(rest(gravity=False)[:, :3]).max() < 0.1
    assert rest(tremor_dps=10)[:, 3:].std(axis=0) == pytest.approx([10] * 3, rel=0.15)
    drifting = rest(gyro_offset_dps=20, gyro_drift_dps=5, tremor_dps=0)[:, 3:]
    assert np.abs(drifting.mean(axis=0)) == pytest.approx([20] * 3, abs=0.5)
    assert np.ptp(drifting, axis=0) == pytest.approx([10] * 3, abs=0.7)


def test_an_unknown_gesture_is_refused_with_the_known_ones():
    with pytest.raises(HandwaveError, match=r"'cirlce'.*circle"):
        make_takes(["cirlce"], 1)
