"""Takes joined by rest into one stretch of motion for the simulated sensor."""

from collections.abc import Sequence

import numpy as np

from handwave_host.numeric import Floats
from handwave_host.sim.onboard.sim_layout import MOTION_HZ
from handwave_host.take import COUNTS, Take

REST_S = 2.0

_SETTLE_S = 0.1  # between the rest and a take's first or last sample
_LEAST_GRAVITY_G = 0.5  # a take that reads less has had gravity removed
_TURN_G_PER_S = 0.4  # slow enough to pass for rest


def motion_of(takes: Sequence[Take], rest_s: float = REST_S) -> bytes:
    """The motion file that plays `takes` in order, and can be looped without a jump.

    Each take has half of `rest_s` on either side. Where the next one starts in another pose, the
    sensor then turns to it slowly.
    """
    played = [_resampled(take) for take in takes]
    parts = []
    for samples, following in zip(played, played[1:] + played[:1], strict=True):
        first, last, onward = _pose(samples, 0), _pose(samples, -1), _pose(following, 0)
        turn_s = float(np.linalg.norm(onward - last)) / _TURN_G_PER_S
        pieces = [
            _line(first, first, rest_s / 2),
            _line(first, samples[0], _SETTLE_S),
            samples,
            _line(samples[-1], last, _SETTLE_S),
            _line(last, last, rest_s / 2),
            _turn(last, onward, turn_s),
        ]
        counts = np.rint(np.concatenate(pieces) * COUNTS).clip(-32768, 32767)
        parts.append(counts.astype(">i2").tobytes())
    return b"".join(parts)


def _resampled(take: Take) -> Floats:
    times_s = take.times_s[0] + np.arange(int(take.duration_s * MOTION_HZ) + 1) / MOTION_HZ
    samples = np.zeros((len(times_s), 6))
    for axis, values in enumerate(take.samples.T):
        samples[:, axis] = np.interp(times_s, take.times_s, values)
    return samples


def _pose(samples: Floats, end: int) -> Floats:
    """What the sensor reads at rest beside one end of a take: 1 g, unless gravity was removed."""
    pose = np.zeros(6)
    accel = samples[:, :3]
    # Gravity cancels in the mean of a take that turns over, but each sample still has it.
    gravity_g = max(np.linalg.norm(accel.mean(axis=0)), np.linalg.norm(accel, axis=1).min())
    if gravity_g > _LEAST_GRAVITY_G:
        pose[:3] = samples[end, :3] / max(float(np.linalg.norm(samples[end, :3])), 1e-6)
    return pose


def _line(start: Floats, end: Floats, seconds: float) -> Floats:
    return np.linspace(start, end, round(seconds * MOTION_HZ))


def _turn(start: Floats, end: Floats, seconds: float) -> Floats:
    """A line between two poses, bent so that gravity keeps its strength."""
    line = _line(start, end, seconds)
    strength = np.linspace(np.linalg.norm(start), np.linalg.norm(end), len(line))
    bent: Floats = line * (strength / np.linalg.norm(line, axis=1).clip(0.1))[:, None]
    return bent
