from dataclasses import replace

import numpy as np
import pytest

from handwave_host.report.hand_path import grip_of, hand_path
from handwave_host.sim.gestures import Conditions, make_takes
from handwave_host.take import Take

EXACT = Conditions(variation=0, grip_deg=0)


def clockwise_area(path):
    x, y = path.T
    return float(np.sum(y * np.roll(x, -1) - x * np.roll(y, -1)) / 2)


@pytest.mark.parametrize(
    "knobs", [{}, {"gyro_offset_dps": 20}, {"gravity": False}, {"tremor_dps": 10}], ids=str
)
@pytest.mark.parametrize("rate_hz", [25, 100])
def test_shapes_come_out_as_they_were_drawn(knobs, rate_hz):
    conditions = replace(EXACT, **knobs)
    circle, swipe, vee = make_takes(["circle", "swipe_left", "letter_v"], 1, 0, rate_hz, conditions)
    assert hand_path(circle).shape == (len(circle.samples), 2)
    assert clockwise_area(hand_path(circle)) == pytest.approx(np.pi * 20**2, rel=0.15)
    assert hand_path(swipe)[-1] - hand_path(swipe)[0] == pytest.approx([-60, 0], abs=5)
    path = hand_path(vee)
    assert path[path[:, 1].argmin()] - path[0] == pytest.approx([18, -42], abs=6)


def test_the_way_the_sensor_is_mounted_does_not_matter():
    (take,) = make_takes(["check"], 1)
    mounting = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]], np.float32)
    turned = replace(take, samples=(take.samples.reshape(-1, 3) @ mounting).reshape(-1, 6))
    assert hand_path(turned) == pytest.approx(hand_path(take), abs=0.1)


def test_mirroring_swaps_left_and_right():
    (take,) = make_takes(["check"], 1)
    assert np.allclose(hand_path(take, mirrored=True), hand_path(take) * [-1, 1])


def test_a_shared_grip_serves_takes_that_say_little_alone():
    conditions = replace(EXACT, gyro_offset_dps=20)
    grip = grip_of(make_takes(["circle", "zigzag", "twist"], 3, conditions=conditions))
    twist, circle = make_takes(["twist", "circle"], 1, conditions=conditions, rest_s=0)
    assert np.degrees(np.arccos(grip.forward[0])) < 15
    assert np.ptp(hand_path(twist, grip=grip), axis=0).max() < 25
    path = hand_path(circle, grip=grip)
    assert path[-1] == pytest.approx(path[0], abs=3)


def test_there_is_no_path_without_a_gyroscope():
    takes = make_takes(["circle"], 1, conditions=Conditions(gyro=False))
    assert hand_path(takes[0], grip=grip_of(takes)) is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("times_s", [[0], [0, 0], [0, 10], [0, 0.01, 0.01, 0.02], range(50)])
@pytest.mark.parametrize("value", [0, 1, 2000])
def test_odd_takes_give_finite_paths(times_s, value):
    take = Take("odd", np.array(times_s, float), np.full((len(times_s), 6), value, np.float32))
    assert np.isfinite(hand_path(take)).all()
