"""How a hand moves, and what an MPU6050 held in it reads.

A path has a row every `STEP_S` and six columns. The first three aim the forearm, in degrees, and
swing the sensor about the elbow; the others carry the whole arm, in metres. In the neutral grip
the sensor's x axis points ahead, y to the left and z up.

Randomness comes from `RandomState`, whose numbers numpy promises never to change, and readings are
rounded to the sensor's steps, which hides the last-bit differences between maths libraries.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from handwave_host.numeric import Floats
from handwave_host.take import COUNTS

RIGHT, UP, ROLL, AHEAD, ASIDE, LIFT = range(6)
STEP_S = 0.005

_X, _Y, _Z = range(3)
_G_M_S2 = 9.80665
_REACH_M = 0.35  # from the pivot, between wrist and elbow, to the sensor
_WRIST_M = 0.08
_NOISE = np.repeat([0.004, 0.05], 3)  # rms, in g and °/s, by the product specification
_ACCEL_OFFSET_G = np.array([0.05, 0.05, 0.08])
_STRAY = np.array([1.5, 1.5, 4, 0.008, 0.005, 0.005])  # rms departure from the intended path
_DRIFT_CYCLE_S = 120
_OVERLAP = 0.3  # a stroke starts while this share of the one before remains


@dataclass(frozen=True)
class Conditions:
    """The person and the sensor. The defaults are a steady hand and a typical chip."""

    speed: float = 1.0  # 0.4 is a slow gesture
    size: float = 1.0
    variation: float = 1.0  # scales every difference in speed, size and shape between gestures
    grip_deg: float = 7.0  # rms turn of the sensor in the hand, about each axis
    tremor_dps: float = 0.7  # rms on each axis; 10 is a trembling hand
    accel_offset: bool = True
    gyro_offset_dps: float = 2.0  # on each axis, with either sign; the chip's limit is 20
    gyro_drift_dps: float = 0.0  # how far the offset strays, over a cycle of two minutes
    gyro: bool = True
    gravity: bool = True


def steps(seconds: float) -> int:
    return round(seconds / STEP_S)


def ease(share: Floats) -> Floats:
    """From 0 to 1 with the least jerk, as a reaching hand moves."""
    t = np.clip(share, 0, 1)
    return t * t * t * (10 + t * (6 * t - 15))


def fade(n: int, seconds: float) -> Floats:
    """A column of n weights that rise from 0 to 1, and fall back, in `seconds` at each end."""
    times_s = np.arange(n)[:, None] * STEP_S
    return ease(times_s / seconds) * ease(times_s[::-1] / seconds)


def wander(n: int, columns: int, low_hz: float, high_hz: float, random: RandomState) -> Floats:
    """Smooth noise of unit rms, with its energy between two frequencies."""
    length = 1 << max(n, steps(4 / (high_hz - low_hz))).bit_length()
    low, high = (round(hz * length * STEP_S) for hz in (low_hz, high_hz))
    spectrum = np.zeros((high + 1, columns), complex)
    spectrum[low + 1 :] = np.exp(2j * np.pi * random.rand(high - low, columns))
    return np.fft.irfft(spectrum, length, axis=0)[:n] * (length / float(np.sqrt(2 * (high - low))))


def one_shot(
    strokes: Sequence[Floats], seconds: float, conditions: Conditions, random: RandomState
) -> Floats:
    """One performance of strokes, each a few evenly spaced rows of a path.

    Its pace, each stroke's share of the time and size, its slant and its bends all vary a little.
    It ends as it began but for the heading, which no sensor reading depends on.
    """
    variation = conditions.variation
    seconds *= np.exp(0.12 * variation * random.randn()) / conditions.speed
    clock = np.arange(1, steps(seconds) + 1) / steps(seconds)  # the share of the time gone by
    lengths = np.array([np.linalg.norm(np.diff(s, axis=0), axis=1).sum() for s in strokes])
    spans = np.sqrt(lengths) * np.exp(0.08 * variation * random.randn(len(strokes)))
    starts = (np.cumsum(spans) - spans) * (1 - _OVERLAP)
    path = np.zeros((len(clock), 6))
    for stroke, start, span in zip(strokes, starts, spans, strict=True):
        done = ease((clock * (starts[-1] + spans[-1]) - start) / span)
        moved = _resample(stroke - stroke[0], np.linspace(0, 1, len(stroke)), done)
        path += moved * np.exp(0.05 * variation * random.randn())

    path[:, :2] = path[:, :2] @ (np.eye(2) + 0.07 * variation * random.randn(2, 2))
    bends = np.sin(np.pi * np.outer(ease(clock), [1, 2, 3])) @ random.randn(3, 6)
    path += bends * _STRAY * 0.6 * variation * min(1, seconds) ** 2
    path[:, UP:] -= np.outer(ease(clock), path[-1, UP:])
    size: float = conditions.size * np.exp(0.1 * variation * random.randn())
    return path * size


def repeat(
    harmonics: Floats, count: int, seconds: float, conditions: Conditions, random: RandomState
) -> Floats:
    """`count` cycles, no two alike. `harmonics` weighs 1 - cos and sin of the phase, then of twice
    the phase: four rows of six."""
    n, per_s = steps(seconds), count / seconds
    pace, size = np.exp(0.06 * conditions.variation * wander(n, 2, 0, per_s / 2, random)).T
    phase = 2 * np.pi * count * np.cumsum(pace) / pace.sum()
    waves = [1 - np.cos(phase), np.sin(phase), 1 - np.cos(2 * phase), np.sin(2 * phase)]
    path: Floats = (np.transpose(waves) * size[:, None]) @ harmonics
    path *= conditions.size * np.exp(0.1 * conditions.variation * random.randn())
    stray = wander(n, 6, 0, min(per_s, 1), random) * _STRAY * conditions.variation
    path *= fade(n, 0.45 / per_s)
    path += stray * fade(n, 0.6)
    return path


def sense(
    path: Floats, rate_hz: float, conditions: Conditions, random: RandomState, chip: RandomState
) -> tuple[Floats, NDArray[np.float32]]:
    """The times and samples of a sensor carried along a path. `chip` draws its fixed errors."""
    n = len(path)
    tremor = np.zeros((n, 6))
    tremor[:, :3] = wander(n, 3, 6, 10, random) * conditions.tremor_dps / (2 * np.pi * 8)
    tremor[:, ASIDE:] = np.radians(tremor[:, :2]) * (_WRIST_M - _REACH_M)  # it is the wrist's
    exact = _readings(path + tremor, conditions.gravity)
    times_s = np.arange(int((n - 1) * STEP_S * rate_hz) + 1) / rate_hz
    samples = _resample(exact, np.arange(n, dtype=np.float64) * STEP_S, times_s)

    vectors = samples.reshape(-1, 2, 3)  # of acceleration and of rate
    for axis, angle in enumerate(np.radians(conditions.grip_deg) * random.randn(3)):
        vectors = _turn(vectors, axis, angle)
    samples = _with_errors(vectors, times_s, conditions, chip)
    samples += _NOISE * random.randn(*samples.shape)
    samples = np.clip(np.rint(samples * COUNTS), -32768, 32767) / COUNTS
    return times_s, samples[:, : 6 if conditions.gyro else 3].astype(np.float32)


def _with_errors(
    vectors: Floats, times_s: Floats, conditions: Conditions, chip: RandomState
) -> Floats:
    """Samples with one chip's errors of scale, of alignment and of offset."""
    gains = np.eye(3) * (1 + chip.uniform(-0.02, 0.02, (2, 1, 3)))
    gains += chip.uniform(-0.01, 0.01, (2, 3, 3))
    samples = np.hstack([vectors[:, 0] @ gains[0], vectors[:, 1] @ gains[1]])
    is_offset = conditions.accel_offset and conditions.gravity
    samples[:, :3] += _ACCEL_OFFSET_G * chip.uniform(-1, 1, 3) * is_offset
    samples[:, 3:] += conditions.gyro_offset_dps * chip.choice([-1, 1], 3)
    drift = np.sin(2 * np.pi * (times_s[:, None] / _DRIFT_CYCLE_S + chip.rand(3)))
    samples[:, 3:] += conditions.gyro_drift_dps * drift
    return samples


def _readings(path: Floats, gravity: bool) -> Floats:
    """Specific force in g and body rates in °/s, as a perfect sensor would give them."""
    yaw, pitch, roll = np.radians(path[:, :3] * [-1, -1, 1]).T
    arm = _turn(np.tile([_REACH_M, 0, 0], (len(path), 1)), _Y, pitch)
    position = _turn(arm + path[:, AHEAD:] * [1, -1, 1], _Z, yaw)
    force = _slope(_slope(position)) / _G_M_S2 + [0, 0, gravity]
    force = _turn(_turn(_turn(force, _Z, -yaw), _Y, -pitch), _X, -roll)

    turning = _slope(path[:, :3])
    rates = _turn(np.outer(turning[:, RIGHT], [0, 0, -1]), _Y, -pitch)
    rates[:, _Y] -= turning[:, UP]
    rates = _turn(rates, _X, -roll)
    rates[:, _X] += turning[:, ROLL]
    return np.hstack([force, rates])


def _turn(vectors: Floats, axis: int, angle: Floats | float) -> Floats:
    a, b = (axis + 1) % 3, (axis + 2) % 3
    cos, sin = np.cos(angle), np.sin(angle)
    turned = vectors.copy()
    turned[..., a] = cos * vectors[..., a] - sin * vectors[..., b]
    turned[..., b] = sin * vectors[..., a] + cos * vectors[..., b]
    return turned


def _slope(rows: Floats) -> Floats:
    return np.asarray(np.gradient(rows, STEP_S, axis=0))


def _resample(rows: Floats, known: Floats, wanted: Floats) -> Floats:
    return np.column_stack([np.interp(wanted, known, column) for column in rows.T])
