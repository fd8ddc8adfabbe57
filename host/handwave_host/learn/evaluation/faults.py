"""What can be wrong with a take's samples. Each check returns a few words, or nothing."""

import numpy as np

from handwave_host.numeric import Floats
from handwave_host.take import Take

AXES = ("ax", "ay", "az", "gx", "gy", "gz")

_FEWEST_SAMPLES = 10  # fewer can be equal by chance
_FROZEN_S = 0.25
_LEAST_RAIL = np.array([0.5] * 3 + [50.0] * 3)  # in g and °/s; below any range
_CLIPPED_SHARE, _CLIPPED_S = 0.1, 0.13  # less of a take at the rail hardly changes its shape
_EDGE_S = 0.06


def dead(take: Take) -> str:
    """A working sensor's noise never lets a reading stand still."""
    if len(take.samples) < _FEWEST_SAMPLES:
        return ""
    stuck = np.ptp(take.samples, axis=0) == 0
    if stuck[:3].all():
        return "the accelerometer never changes"
    if take.has_gyro and stuck[3:].all():
        return "the gyroscope never changes"
    if stuck.any():
        return f"axis {AXES[stuck.argmax()]} never changes"
    changes = np.flatnonzero(np.diff(take.samples, axis=0).any(1))
    edges = np.concatenate([[-1], changes, [len(take.samples) - 1]])
    longest = np.diff(edges).argmax()
    first, last = edges[longest] + 1, edges[longest + 1]
    start_s, end_s = take.times_s[[first, last]] - take.times_s[0]
    if last - first >= 4 and end_s - start_s >= max(_FROZEN_S, take.duration_s / 20):
        return f"the readings stand still from {start_s:.1f} s to {end_s:.1f} s"
    return ""


def clipped(take: Take) -> str:
    """An axis that stays at its largest reading has met the end of the sensor's range."""
    sizes = np.abs(take.samples)
    rails = sizes.max(0)
    at_rail = (sizes >= rails * 0.9995) & (rails >= _LEAST_RAIL[: len(rails)])
    at_rail &= np.ptp(take.samples, axis=0) > rails / 2  # not gravity on an axis at rest
    counts = at_rail.sum(0)
    axis = int(counts.argmax())
    # A logger that outruns its sensor repeats every sample, the largest too.
    repeats = len(sizes) / (1 + np.diff(take.samples, axis=0).any(1).sum())
    if counts[axis] < max(3 * repeats, min(_CLIPPED_SHARE * len(sizes), _CLIPPED_S * take.rate_hz)):
        return ""
    rail = f"{rails[axis]:.1f} g" if axis < 3 else f"{rails[axis]:.0f} °/s"
    return f"{counts[axis]} of {len(sizes)} samples of {AXES[axis]} are held at {rail}"


def edge_motion(take: Take) -> Floats:
    """The motion at the take's start and at its end, as shares of its peak."""
    width = max(1, round(_EDGE_S * take.rate_hz))
    if len(take.samples) < 2 * width + 2:
        return np.ones(2)
    if take.has_gyro:
        motion = np.linalg.norm(take.samples[:, 3:], axis=1)
    else:
        motion = np.linalg.norm(take.samples[width:] - take.samples[:-width], axis=1)
    motion = np.convolve(motion, np.ones(width), "valid")
    return np.asarray(motion[[0, -1]] / max(motion.max(), 1e-9), np.float64)
