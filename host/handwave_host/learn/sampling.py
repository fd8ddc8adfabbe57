"""A take as the board's sensor would have given it."""

import math

import numpy as np

from handwave.errors import HandwaveError
from handwave.kernels.stream import LAG
from handwave.oneshot.features import MIN_MOTION, MIN_SAMPLES, ONE_G
from handwave.table import MAX_SAMPLES, Table
from handwave_host.learn.twins.stream import motion_of
from handwave_host.numeric import Floats
from handwave_host.take import COUNTS, Take, remembered

_PAUSE = 14  # samples under an eighth of the peak, after which the board has ended a gesture
_TO_REST = 5  # samples
_CALM = 25  # samples, in which the board finds the gyroscope's offset
_STILL = 1 / 8  # of the peak: less motion is rest, as it is to the board's trimming
_STRAY = 1 / 4  # of the largest burst of motion: a smaller one beyond a pause is no part of it
_NOISE = 5 / 4 * MIN_MOTION  # less motion is rest, however slight the peak
_PULLED = ONE_G / 3  # more or less than gravity, which no hand at rest feels
_MAX_STRETCH = 50  # a take that is nearly all gaps would fill the memory with invented samples


def fifo_bytes(take: Take) -> bytearray:
    """Six big-endian counts a sample, at the table's rate. A missing gyroscope reads 0."""
    return as_fifo(_resample(take, Table.rate_hz))


def as_fifo(samples: Floats) -> bytearray:
    """`fifo_bytes` of samples in g and °/s that have the table's rate already."""
    return _encode(_in_counts(samples))


@remembered
def gesture_bytes(take: Take) -> bytearray:
    """`fifo_bytes` of a take that is one gesture, as the board would have cut it from a stream.

    It is sped up if the board could not hold it.
    """
    room = MAX_SAMPLES - 2 * _TO_REST - LAG - 1
    counts = _counts(take, min(Table.rate_hz, room / max(take.duration_s, 1)))
    if len(counts) < MIN_SAMPLES:
        return _encode(counts)
    motion = motion_of(_encode(counts), take.has_gyro)[LAG:]
    first, end = _without_strays(motion)
    return _encode(_from_rest_to_rest(counts[first : end + LAG], motion[first:end]))


def between_calms(take: Take) -> bytearray:
    """`fifo_bytes` of a take, as if the hand had rested before it and came to rest after it."""
    counts = _counts(take, Table.rate_hz)
    if len(counts) >= MIN_SAMPLES:
        counts = _from_rest_to_rest(counts, motion_of(_encode(counts), take.has_gyro)[LAG:])
    return _encode(np.pad(counts, ((_CALM, _CALM), (0, 0)), "edge"))


def _without_strays(motion: Floats) -> tuple[int, int]:
    """The bounds that leave out slight motion beyond a pause, such as raising the hand."""
    (moving,) = (motion >= motion.max() * _STILL).nonzero()
    (pauses,) = (moving[1:] - moving[:-1] > _PAUSE).nonzero()
    if not len(pauses):
        return 0, len(motion)
    amounts = np.add.reduceat(motion[moving], [0, *pauses + 1])
    first, last = np.flatnonzero(amounts >= amounts.max() * _STRAY)[[0, -1]]
    start = moving[pauses[first - 1]] + LAG if first else 0
    return start, moving[pauses[last] + 1] - LAG if last < len(pauses) else len(motion)


def _from_rest_to_rest(counts: Floats, motion: Floats) -> Floats:
    """Where a take was cut in mid-motion, as by a button, add a short way from rest or to it."""
    rest = np.zeros(6)
    rest[:3] = counts[:, :3].sum(0) / len(counts)
    gravity = ONE_G if math.hypot(*rest) > ONE_G / 2 else 0
    rest *= gravity / max(math.hypot(*rest), 1)
    pulled = [abs(math.hypot(*counts[end, :3]) - gravity) > _PULLED for end in (0, -1)]
    moving = max(motion.max() * _STILL, _NOISE)
    way = np.arange(_TO_REST)[:, None] / _TO_REST
    parts = [counts]
    if pulled[0] or motion[:LAG].max() > moving:
        parts.insert(0, rest + way * (counts[0] - rest))
    if pulled[1] or motion[-LAG:].max() > moving:
        parts += [rest + way[::-1] * (counts[-1] - rest), np.tile(rest, (LAG, 1))]
    return np.vstack(parts)


def _encode(counts: Floats) -> bytearray:
    return bytearray(np.rint(counts).clip(-32768.0, 32767.0).astype(">i2").tobytes())


def _counts(take: Take, rate_hz: float) -> Floats:
    return _in_counts(_resample(take, rate_hz))


def _in_counts(values: Floats) -> Floats:
    counts = np.zeros((len(values), 6))
    counts[:, : values.shape[1]] = values * COUNTS[: values.shape[1]]
    return counts


def _resample(take: Take, rate_hz: float) -> Floats:
    times = take.times_s - take.times_s[0]
    count = int(times[-1] * rate_hz + 1e-3) + 1
    if count > _MAX_STRETCH * len(times) + MAX_SAMPLES:
        raise HandwaveError(
            f"{take.origin or take.name}: {len(times)} samples span {times[-1]:.0f} s. Give time_s "
            "in seconds, and a new name in the take column after each long gap."
        )
    # Faster recordings are averaged, as the sensor's low-pass filter would have done.
    spread = max(1, round(len(times) / count))
    wanted = (np.arange(count * spread) - (spread - 1) / 2) / (rate_hz * spread)
    dense = np.array([np.interp(wanted, times, axis) for axis in take.samples.T])
    return np.asarray(sum(dense[:, at::spread] for at in range(spread)) / spread).T
