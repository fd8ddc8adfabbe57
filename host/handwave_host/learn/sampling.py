"""A take as the board's sensor would have given it."""

import numpy as np
from numpy.typing import NDArray

from handwave.errors import HandwaveError
from handwave.features import ONE_G
from handwave.table import MAX_SAMPLES, Table
from handwave_host.take import Take

COUNTS = np.array([ONE_G] * 3 + [16.4] * 3)
"""For each g and each °/s, at the table's ranges."""

_MAX_STRETCH = 50  # a take that is nearly all gaps would fill the memory with invented samples


def fifo_bytes(take: Take, rate_hz: float = Table.rate_hz) -> bytearray:
    """Six big-endian counts a sample, at the table's rate. A missing gyroscope reads 0."""
    values = _resample(take, rate_hz)
    counts = np.zeros((len(values), 6), ">i2")
    axes = values.shape[1]
    counts[:, :axes] = np.rint(values * COUNTS[:axes]).clip(-32768, 32767)
    return bytearray(counts.tobytes())


def gesture_bytes(take: Take) -> bytearray:
    """`fifo_bytes` of a take that is one gesture, sped up if the board could not hold it."""
    return fifo_bytes(take, min(Table.rate_hz, (MAX_SAMPLES - 1) / max(take.duration_s, 1)))


def _resample(take: Take, rate_hz: float) -> NDArray[np.float64]:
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
    return np.asarray(dense.reshape(len(dense), count, spread).sum(2).T / spread)
