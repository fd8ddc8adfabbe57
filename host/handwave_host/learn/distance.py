"""The board's two distances, in bulk.

*Features* here are int16 arrays shaped (..., 17, 6): sixteen frames and then the traits.
"""

from array import array
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from handwave.kernels.search import FAR
from handwave.table import DTW, FRAMES, WORDS
from handwave_host.take import spaced

Number = TypeVar("Number", bound=np.generic)
Ints = NDArray[np.int32]
Index = NDArray[np.intp]
FeatureArray = NDArray[np.int16]

RADIUS = 2
_BAND = 2 * RADIUS + 1
_COLUMNS = (np.arange(FRAMES)[:, None] + np.arange(_BAND) - RADIUS).clip(0, FRAMES - 1)
_SHIFTS = np.arange(0, 30, 5, dtype=np.uint32)
_CHUNK = 4096  # pairs at a time, to stay in the processor's cache


def unpack(words: "array[int] | Sequence[array[int]]") -> FeatureArray:
    packed = np.array(words, np.uint32).reshape(-1, WORDS, 1)
    return (packed >> _SHIFTS & 31).astype(np.int16)


def pack(features: FeatureArray) -> "array[int]":
    return array("I", (features.astype(np.uint32) << _SHIFTS).sum(-1, np.uint32).tobytes())


def thinned(rows: NDArray[Number], most: int) -> NDArray[Number]:
    return rows[spaced(range(len(rows)), most)]


def sketches(features: FeatureArray) -> FeatureArray:
    """(n, 30): the rounded mean of every four frames, and the traits."""
    means = features[:, :FRAMES].reshape(-1, 4, 4, 6).sum(2, np.int16) + 2 >> 2
    return np.hstack([means.reshape(-1, 24), features[:, FRAMES]])


def squared(a: FeatureArray, b: FeatureArray) -> Ints:
    """The squared Euclidean distance from each of `a` to each of `b`."""
    # Single precision is exact here: every sum is a whole number under 2^24.
    x, y = (v.reshape(len(v), -1).astype(np.float32) for v in (a, b))
    products = x @ (-2 * y.T)
    products += (x * x).sum(1)[:, None]
    products += (y * y).sum(1)
    return products.astype(np.int32)


def warp_band(queries: FeatureArray, templates: FeatureArray) -> Ints:
    """(16, 5, pairs): DTW's least cost up to each frame of a template and five of its query."""
    rows = np.ascontiguousarray(templates[:, :FRAMES].transpose(1, 2, 0))
    columns = np.ascontiguousarray(queries[:, :FRAMES].transpose(1, 2, 0))
    apart = columns[_COLUMNS] - rows[:, None]
    apart *= apart
    band: Ints = apart.sum(2, np.int16).astype(np.int32)
    before = np.full((_BAND, band.shape[2]), FAR, np.int32)
    before[RADIUS] = 0
    for row in band:
        reach = before.copy()  # from the frames before on both sides, or on the template's alone
        np.minimum(before[:-1], before[1:], out=reach[:-1])
        row[0] += reach[0]
        for cell in range(1, _BAND):
            row[cell] += np.minimum(reach[cell], row[cell - 1])
        before = row
    return band


def between(a: FeatureArray, b: FeatureArray, rows: Index, columns: Index) -> Ints:
    """The DTW distance from a[rows] to b[columns], place by place as the two broadcast."""
    rows, columns = np.broadcast_arrays(rows, columns)
    shape, rows, columns = rows.shape, rows.ravel(), columns.ravel()
    a_sketches, b_sketches = sketches(a), sketches(b)
    found = np.empty(len(rows), np.int32)
    for at in range(0, len(rows), _CHUNK):
        i, j = rows[at : at + _CHUNK], columns[at : at + _CHUNK]
        coarse = np.square(a_sketches[i] - b_sketches[j]).sum(1)
        found[at : at + _CHUNK] = coarse + warp_band(a[i], b[j])[-1, RADIUS]
    return found.reshape(shape)


def distances(a: FeatureArray, b: FeatureArray, metric: int = DTW) -> Ints:
    """The distance from each of `a` to each of `b`, with none of the board's short cuts."""
    if metric != DTW:
        return squared(a, b)
    return between(a, b, np.arange(len(a))[:, None], np.arange(len(b)))


def warped(features: FeatureArray, onto: FeatureArray) -> NDArray[np.float64]:
    """Each of `features`, stretched in time to match its counterpart in `onto`."""
    band = np.pad(warp_band(features, onto), ((1, 0), (1, 1), (0, 0)), constant_values=FAR)
    sums, counts = np.zeros(features.shape), np.zeros((len(features), WORDS, 1))
    sums[:, FRAMES], counts[:, FRAMES] = features[:, FRAMES], 1
    pair = np.arange(len(features))
    row, cell = np.full(len(pair), FRAMES - 1), np.full(len(pair), RADIUS)
    while len(pair):
        sums[pair, row] += features[pair, row + cell - RADIUS]
        counts[pair, row] += 1
        steps = band[row, cell + 1, pair], band[row, cell + 2, pair], band[row + 1, cell, pair]
        step = np.argmin(steps, axis=0)
        going = (row > 0) | (cell > RADIUS)
        row, cell = row - (step < 2), cell + np.array([0, 1, -1])[step]
        pair, row, cell = pair[going], row[going], cell[going]
    return sums / counts
