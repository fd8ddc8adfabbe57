"""The path that the hand drew in a take, for a person to look at.

The gyroscope tells where the device pointed at each moment, and that is the picture. Which of its
axes points ahead is worked out from the motion, best from all the takes of a recording:

    grip = grip_of(takes)
    paths = [hand_path(take, grip=grip) for take in takes]
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from handwave_host.numeric import Floats
from handwave_host.take import Take, spaced

LEAST_PATH_DEG = 15
"""A smaller path is the wobble of a push, a tap or a twist, and not worth drawing."""

_MOST_TAKES = 100  # more say nothing new about a grip
_LONGEST_S = 4.0  # of a take, in finding a grip: integration drifts over longer
_STILL_S, _STILL_DPS = 0.12, 2.0  # the hand is still while its rate varies less, for that long
_LARGEST_OFFSET_DPS = 30.0  # an MPU6050 is made to 20, and drifts
_LEAST_GRAVITY_G = 0.4  # across the pointing direction, to tell which way is up
_STEEP = 0.8  # a front this near the sensor's z axis takes y for up instead
_LEVER_TRUST = 0.3  # of the lever's direction, against the axis of least turning
_G_M_S2 = 9.81
_ARM_M = 0.3  # a longer lever is more likely a poor fit than a long arm


@dataclass(frozen=True, eq=False)
class Grip:
    """What the takes of one recording share."""

    forward: Floats  # a unit vector, in the sensor's axes
    gyro_offset_dps: Floats


def hand_path(take: Take, mirrored: bool = False, grip: Grip | None = None) -> Floats | None:
    """Degrees to the right and up, a row for each sample, as the person who drew it saw it.

    None without a gyroscope. A gesture that never turns the device, such as a push, or that only
    rolls it, draws next to nothing. `mirrored` mends a grip that was judged back to front.
    """
    if not take.has_gyro:
        return None
    grip = grip or grip_of([take])
    turns = _orientations(take.times_s, _rates(take, grip.gyro_offset_dps))
    pointing = turns @ grip.forward
    ahead = _unit(pointing.mean(axis=0), grip.forward)
    gravity = np.einsum("nij,nj->i", turns, take.samples[:, :3]) / len(turns)
    right = np.cross(ahead, gravity)
    if np.linalg.norm(right) < _LEAST_GRAVITY_G:  # it was removed, or the device points along it
        right = np.cross(ahead, turns[0, :, 1 if abs(grip.forward[2]) > _STEEP else 2])
    right = _unit(right, turns[0, :, 0])

    # Each point lies at its true angle from the middle, so the picture has no pole to tear it.
    angles = np.arccos(np.clip(pointing @ ahead, -1, 1))
    across = pointing @ np.column_stack([-right if mirrored else right, np.cross(right, ahead)])
    path: Floats = np.degrees(across / np.maximum(np.sinc(angles / np.pi), 1e-6)[:, None])
    return path


def grip_of(takes: Sequence[Take]) -> Grip:
    """How the device was held, judged from those takes that have a gyroscope.

    The front is the far end of the lever that the device swings on. That is a noisy fit, so it
    is drawn towards the axis of least turning, which alone could not tell front from back.
    """
    takes = spaced([take for take in takes if take.has_gyro], _MOST_TAKES)
    takes = [take for take in takes if take.rate_hz]
    offsets = [offset for take in takes if (offset := _offset(take)) is not None]
    offset_dps = np.median(offsets, axis=0) if offsets else np.zeros(3)

    turning, lever = np.zeros((3, 3)), np.zeros(3)
    for take in takes:
        early = take.times_s <= take.times_s[0] + _LONGEST_S
        rates = _rates(take, offset_dps)[early]
        lever_m = _lever_m(take.times_s[early], take.samples[early, :3].astype(float), rates)
        # A twist turns about the very axis that is sought, but swings no lever, so counts little.
        weight = min(float(np.linalg.norm(lever_m)), _ARM_M) ** 2
        turning += weight * rates.T @ rates
        lever += weight * np.sum(rates**2) * _unit(lever_m, lever_m)
    forward = np.linalg.solve(turning / (np.trace(turning) or 1) + _LEVER_TRUST * np.eye(3), lever)
    return Grip(_unit(forward.astype(float), np.eye(3)[0]), offset_dps)


def _offset(take: Take) -> Floats | None:
    """The gyroscope's reading where the hand is still but for tremor, if it ever is."""
    width = max(2, round(_STILL_S * take.rate_hz))
    if len(take.samples) < 2 * width:
        return None
    smooth = sliding_window_view(take.samples[:, 3:], width, axis=0).mean(axis=2, dtype=float)
    steady = sliding_window_view(smooth, width, axis=0).std(axis=2).max(axis=1) < _STILL_DPS
    levels = smooth[width // 2 :][: len(steady)]
    still = levels[steady & (np.abs(levels).max(axis=1) < _LARGEST_OFFSET_DPS)]
    return np.median(still, axis=0) if len(still) else None


def _rates(take: Take, usual_offset_dps: Floats) -> Floats:
    """Rates of turn in radians a second."""
    offset_dps = _offset(take)
    offset_dps = usual_offset_dps if offset_dps is None else offset_dps
    return np.radians(take.samples[:, 3:] - offset_dps)


def _lever_m(times_s: Floats, accel_g: Floats, rates: Floats) -> Floats:
    """The sensor's place from a fixed pivot that best explains the accelerometer, with gravity."""
    spin = _cross_matrices(rates)
    steps_s = np.diff(times_s, prepend=times_s[0])
    if not steps_s.any():
        return np.zeros(3)
    swing = np.gradient(spin, steps_s.mean(), axis=0) + spin @ spin
    gravity = _orientations(times_s, rates).transpose(0, 2, 1)
    terms = np.concatenate([swing, gravity], axis=2).reshape(-1, 6)
    damping = np.diag([1, 1, 1, 0, 0, 0]) * 0.01 * np.sum(swing**2)  # a twist leaves it open
    fit, *_ = np.linalg.lstsq(terms.T @ terms + damping, terms.T @ accel_g.ravel() * _G_M_S2)
    return np.asarray(fit[:3], np.float64)


def _orientations(times_s: Floats, rates: Floats) -> Floats:
    """For each sample, the matrix that turns the sensor's axes into those of the first sample."""
    steps = np.vstack([np.zeros(3), (rates[1:] + rates[:-1]) / 2 * np.diff(times_s)[:, None]])
    spin = _cross_matrices(steps)
    half_turns = np.linalg.norm(steps, axis=1)[:, None, None] / np.pi
    turns: Floats = np.eye(3) + np.sinc(half_turns) * spin
    turns += np.sinc(half_turns / 2) ** 2 / 2 * spin @ spin  # Rodrigues' formula
    reach = 1
    while reach < len(turns):  # a running product, by doubling
        turns[reach:] = turns[:-reach] @ turns[reach:]
        reach *= 2
    return turns


def _cross_matrices(vectors: Floats) -> Floats:
    return np.cross(np.eye(3), vectors[:, None])


def _unit(vector: Floats, otherwise: Floats) -> Floats:
    length = float(np.linalg.norm(vector))
    return vector / length if length > 1e-9 else otherwise
