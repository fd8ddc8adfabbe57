"""Finds the period of a motion. Times are counts of the board's samples."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from handwave.repeating.tracker import HOP
from handwave.stream import RATE_HZ
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.numeric import Index
from handwave_host.take import Take, remembered

_SHORTEST = 8  # six strokes a second
_LONGEST = 280  # a slow stroke, and a rest after it
_SMOOTH = 5  # averaging this many hides tremor and friction, and leaves five strokes a second
_WEIGHTS = np.repeat([1, 0.5], 3)  # as on the board, the gyroscope counts half
_FEWEST = 20  # pairs of samples, to compare two stretches by
_DEEP = 0.6  # a dip must fall below this share of the mean difference at shorter lags
# The first dip is the period, unless a far deeper one follows: then the first was half a stroke.
_DEEPER, _NOISE = 2, 0.1


@remembered
def periods_of(take: Take, has_gyro: int) -> Index:
    """For each HOP samples of a take, how long ago the last second or so happened before.

    It is 0 where nothing did. Since only one stroke is set against the one before, the pace and
    the pauses may vary.
    """
    counts = np.frombuffer(fifo_bytes(take), ">i2").reshape(-1, 6) * _WEIGHTS
    lags = np.arange(1, min(len(counts) * 2 // 3, _LONGEST))
    if len(lags) <= _SHORTEST:
        return np.zeros(len(counts) // HOP + 1, np.intp)
    smooth = sliding_window_view(counts[:, : 6 if has_gyro else 3], _SMOOTH, axis=0).mean(2)
    ends = np.arange(HOP, len(counts) + HOP + 1, HOP).clip(max=len(smooth))[:, None]
    spans = np.minimum(ends - lags, np.maximum(RATE_HZ, lags * 3 // 5))
    bounds = np.stack([ends - lags - spans, ends - lags]).clip(0)
    sums = np.zeros(len(smooth))
    apart = np.empty(spans.shape)
    for at, lag in enumerate(lags.tolist()):
        change = smooth[lag:] - smooth[:-lag]
        np.einsum("ij,ij->i", change, change).cumsum(out=sums[1 : len(change) + 1])
        apart[:, at] = sums[bounds[1, :, at]] - sums[bounds[0, :, at]]
    apart /= np.where(spans >= np.maximum(lags / 2, _FEWEST), spans, np.nan)

    depth = apart * lags / (apart.cumsum(1) + 1)
    dips = (depth < np.roll(depth, 1, 1)) & (depth <= np.roll(depth, -1, 1))
    dips &= (lags >= _SHORTEST) & (lags < lags[-1]) & (depth < _DEEP)
    depth = np.where(dips, depth, np.inf)
    first = (depth <= _DEEPER * depth.min(1, keepdims=True) + _NOISE).argmax(1)
    return np.where(dips.any(1), lags[first], 0)
