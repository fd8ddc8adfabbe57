"""Finds the period of a motion. Times are counts of the board's samples."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from handwave.repeating.tracker import HOP
from handwave.stream import RATE_HZ
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.numeric import Floats, Index
from handwave_host.take import Take, remembered

_SHORTEST = 8  # six strokes a second
_LONGEST = 280  # a slow stroke, and a rest after it
_SMOOTH = 5  # averaging this many hides tremor and friction, and leaves five strokes a second
_WEIGHTS = np.repeat([1, 0.5], 3)  # as on the board, the gyroscope counts half
_FEWEST = 20  # pairs of samples, to compare two stretches by
_DEEP = 0.6  # a dip must fall below this share of the mean difference at shorter lags
# The first dip is the period, unless a far deeper one follows: then the first was half a stroke.
_DEEPER, _NOISE = 2, 0.1
_ROWS = 16  # hops at a time, so that the work grows no faster than the take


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
    totals = np.vstack([np.zeros(6), counts.cumsum(0)])[:, : 6 if has_gyro else 3]
    smooth = (totals[_SMOOTH:] - totals[:-_SMOOTH]) / _SMOOTH
    ends = np.arange(HOP, len(counts) + HOP + 1, HOP).clip(max=len(smooth))[:, None]
    spans = np.minimum(ends - lags, np.maximum(RATE_HZ, lags * 3 // 5))
    apart = _changes(smooth, lags, (ends - lags - spans).clip(0), (ends - lags).clip(0))
    apart /= np.where(spans >= np.maximum(lags / 2, _FEWEST), spans, np.nan)

    depth = apart * lags / (apart.cumsum(1) + 1)
    dips = (depth < np.roll(depth, 1, 1)) & (depth <= np.roll(depth, -1, 1))
    dips &= (lags >= _SHORTEST) & (lags < lags[-1]) & (depth < _DEEP)
    depth = np.where(dips, depth, np.inf)
    first = (depth <= _DEEPER * depth.min(1, keepdims=True) + _NOISE).argmax(1)
    return np.where(dips.any(1), lags[first], 0)


def _changes(smooth: Floats, lags: Index, firsts: Index, ends: Index) -> Floats:
    """For each row of bounds and each lag, the summed squares of how the samples from `firsts` to
    `ends` differ from those a lag later: the squares of both, less twice their products."""
    smooth = smooth - smooth.mean(0)
    squares = np.r_[0, np.square(smooth).sum(1).cumsum()]
    later = np.minimum([firsts + lags, ends + lags], len(smooth))
    found = squares[ends] - squares[firsts] + squares[later[1]] - squares[later[0]]
    padded = np.vstack([smooth, np.zeros((len(lags), smooth.shape[1]))])
    for row in range(0, len(found), _ROWS):
        rows = slice(row, row + _ROWS)
        first, end = firsts[rows].min(), ends[rows].max()
        products = smooth[first:end] @ padded[first + 1 : end + len(lags)].T
        # Row i, from column i on, has the products of sample i with those after it.
        band = sliding_window_view(products.ravel(), len(lags))[:: products.shape[1] + 1]
        sums = np.zeros((end - first + 1, len(lags)))
        band.cumsum(0, out=sums[1:])
        found[rows] -= 2 * (
            sums[ends[rows] - first, lags - 1] - sums[firsts[rows] - first, lags - 1]
        )
    return np.asarray(found)
