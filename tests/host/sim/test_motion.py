import numpy as np
import pytest
from numpy.random import RandomState

from handwave_host.sim import motion
from handwave_host.sim.motion import Conditions

EXACT = Conditions(grip_deg=0, tremor_dps=0, gyro_offset_dps=0)


def sensed(path):
    return motion.sense(path, 200, EXACT, RandomState(0), RandomState(0))[1]


def test_a_steady_swing_to_the_right_reads_its_rate_and_a_pull_to_the_elbow():
    path = np.zeros((400, 6))
    path[:, motion.RIGHT] = 360 * motion.STEP_S * np.arange(400)
    middle = sensed(path)[50:-50].mean(axis=0)
    assert middle[:3] == pytest.approx([-((2 * np.pi) ** 2) * 0.35 / 9.81, 0, 1], abs=0.12)
    assert middle[3:] == pytest.approx([0, 0, -360], abs=12)


def test_integrating_the_gyroscope_follows_gravity_through_a_slow_tumble():
    path = np.zeros((4000, 6))
    path[:, :3] = 40 * motion.wander(4000, 3, 0, 0.1, RandomState(1))
    samples = sensed(path).astype(float)
    up = samples[5, :3].copy()
    for sample in samples[5:-5]:
        up -= np.cross(np.radians(sample[3:]), up) * motion.STEP_S
        assert np.linalg.norm(up - sample[:3]) < 0.2
    assert np.ptp(samples[:, :3], axis=0).max() > 1


def test_wander_has_unit_rms():
    assert motion.wander(20_000, 2, 1, 3, RandomState(0)).std() == pytest.approx(1, abs=0.05)
