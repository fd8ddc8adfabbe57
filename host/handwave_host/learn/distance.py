"""The board's two distances, in bulk.

*Features* here are int16 arrays shaped (..., 17, 6): sixteen frames and then the traits.
"""

import math
from array import array
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from handwave.kernels.search import FAR
from handwave.table import DTW, FRAMES, WORDS
from handwave_host.numeric import Index, Ints
from handwave_host.take import spaced

Number = TypeVar("Number", bound=np.generic)
FeatureArray = NDArray[np.int16]
Singles = NDArray[np.float32]
Costs = TypeVar("Costs", Ints, Singles)

ZERO, HIGHEST = 16, 31  # of a feature
RADIUS = 2
_BAND = 2 * RADIUS + 1
COLUMNS = (np.arange(FRAMES)[:, None] + np.arange(_BAND) - RADIUS).clip(0, FRAMES - 1)
SHIFTS = np.arange(0, 30, 5, dtype=np.uint32)
_CHUNK = 2048  # pairs at a time, to stay in the processor's cache


def unpack(words: "array[int] | Sequence[array[int]]") -> FeatureArray:
    packed = np.array(words, np.uint32).reshape(-1, WORDS, 1)
    return (packed >> SHIFTS & 31).astype(np.int16)


def pack(features: FeatureArray) -> "array[int]":
    return array("I", (features.astype(np.uint32) << SHIFTS).sum(-1, np.uint32).tobytes())


def thinned(rows: NDArray[Number], most: int) -> NDArray[Number]:
    return rows[spaced(range(len(rows)), most)]


def sketches(features: FeatureArray) -> FeatureArray:
    """(n, 30): the rounded mean of every four frames, and the traits."""
    means = features[:, :FRAMES].reshape(-1, 4, 4, 6).sum(2, np.int16) + 2 >> 2
    return np.hstack([means.reshape(-1, 24), features[:, FRAMES]])


def squared(a: FeatureArray, b: FeatureArray) -> Ints:
    """The squared Euclidean distance from each of `a` to each of `b`."""
    products: Singles = _as_rows(_flat(a)) @ _as_columns(_flat(b))
    return products.astype(np.int32)


def _flat(features: FeatureArray) -> FeatureArray:
    return features.reshape(len(features), math.prod(features.shape[1:]))


def _as_rows(a: FeatureArray) -> Singles:
    """Rows whose products with `_as_columns(b)` are |a|² + |b|² - 2 a·b.

    Single precision is exact here: every sum is a whole number under 2^24.
    """
    x = a.astype(np.float32)
    norms = np.einsum("...i,...i", x, x)[..., None]
    return np.concatenate([-2 * x, norms, np.ones_like(norms)], -1)


def _as_columns(b: FeatureArray) -> Singles:
    y = b.astype(np.float32)
    norms = np.einsum("...i,...i", y, y)[..., None]
    return np.concatenate([y, np.ones_like(norms), norms], -1).swapaxes(-1, -2)


def warp_band(queries: FeatureArray, templates: FeatureArray) -> Ints:
    """(16, 5, pairs): DTW's least cost up to each frame of a template and five of its query."""
    return _pair_band(_by_frame(queries), _by_frame(templates))


def _by_frame(features: FeatureArray) -> FeatureArray:
    return np.ascontiguousarray(features[:, :FRAMES].transpose(1, 2, 0))


def _pair_band(queries: FeatureArray, templates: FeatureArray) -> Ints:
    apart = queries[COLUMNS] - templates[:, None]
    apart *= apart
    costs: Ints = apart.sum(2, np.int16).astype(np.int32)
    return _cheapest(costs)


def _cheapest(band: Costs) -> Costs:
    """Turn the band's costs, in place, into those of the cheapest path to each cell."""
    before = np.full(band.shape[1:], FAR, band.dtype)
    before[RADIUS] = 0
    for row in band:
        reach = before.copy()  # from the frames before on both sides, or on the template's alone
        np.minimum(before[:-1], before[1:], out=reach[:-1])
        row[0] += reach[0]
        for cell in range(1, _BAND):
            row[cell] += np.minimum(reach[cell], row[cell - 1])
        before = row
    return band


def to_some(features: FeatureArray, rows: Index, columns: Index) -> Ints:
    """The DTW distance from each of `rows` to the features that its row of `columns` names."""
    frames, coarse = _by_frame(features), sketches(features)
    found = np.empty(columns.shape, np.int32)
    step = max(1, _CHUNK // columns.shape[1])
    for at in range(0, len(rows), step):
        i, j = rows[at : at + step], columns[at : at + step]
        band = _pair_band(frames.take(i.repeat(j.shape[1]), 2), frames.take(j.ravel(), 2))
        near = np.square(coarse[i, None] - coarse[j]).sum(2)
        found[at : at + step] = near + band[-1, RADIUS].reshape(j.shape)
    return found


def distances(a: FeatureArray, b: FeatureArray, metric: int = DTW) -> Ints:
    """The distance from each of `a` to each of `b`, with none of the board's short cuts."""
    if metric != DTW:
        return squared(a, b)
    found = squared(sketches(a), sketches(b))
    queries = _as_rows(a[:, :FRAMES].swapaxes(0, 1))
    templates = _as_columns(b[:, :FRAMES].swapaxes(0, 1))[:, None]
    step = max(1, 4 * _CHUNK // max(1, len(b)))
    for at in range(0, len(a), step):
        band = queries[COLUMNS, at : at + step] @ templates
        found[at : at + step] += _cheapest(band)[-1, RADIUS].astype(np.int32)
    return found
