"""Each take's nearest takes, and the master tree that they give, without a matrix of them all."""

from dataclasses import dataclass

import numpy as np

from handwave_host.learn.alec import MasterTree
from handwave_host.learn.distance import FeatureArray, sketches, squared, to_some
from handwave_host.numeric import Index, Ints

_SHORTLIST = 24  # DTW is run on this many, picked by the far cheaper Euclidean distance
_DENSITY_FROM = 7  # neighbours
_SKETCH_WEIGHT = 2  # in the shortlist's distance: a sketch forgives timing, as DTW does
_CELLS = 1 << 20  # distances held at a time
NOWHERE = 1 << 30
"""The distance to a neighbour that does not exist."""


@dataclass(frozen=True)
class Neighbours:
    """A row a take, nearest first. Where there are too few, the rest are NOWHERE away."""

    index: Index
    distance: Ints


def nearest(
    features: FeatureArray, rows: Index | None = None, rank: Index | None = None
) -> Neighbours:
    """The neighbours of `rows`, or of all. With `rank`, only takes of a lower one count."""
    everyone = np.arange(len(features))
    rows = everyone if rows is None else rows
    flat = np.hstack([features.reshape(len(features), -1), _SKETCH_WEIGHT * sketches(features)])
    count = min(_SHORTLIST, len(features))
    index, barred = np.empty((len(rows), count), np.intp), np.empty((len(rows), count), bool)
    step = max(1, _CELLS // len(features))
    for at in range(0, len(rows), step):
        some = rows[at : at + step]
        rough = squared(flat[some], flat)
        rough[np.arange(len(some)), some] = NOWHERE
        if rank is not None:
            rough[rank >= rank[some, None]] = NOWHERE
        index[at : at + step] = chosen = _least(rough, count)
        barred[at : at + step] = np.take_along_axis(rough, chosen, 1) == NOWHERE
    distance = np.where(barred, NOWHERE, to_some(features, rows, index))
    order = np.argsort(distance, axis=1, kind="stable")
    return Neighbours(np.take_along_axis(index, order, 1), np.take_along_axis(distance, order, 1))


def _least(values: Ints, count: int) -> Index:
    """The columns of each row's least values. Ties fall the same way on every processor."""
    most = np.partition(values, count - 1, axis=1)[:, count - 1 : count]
    rows, columns = np.divmod(np.flatnonzero(values <= most), values.shape[1])
    order = np.lexsort((values[rows, columns], rows))
    firsts = rows.searchsorted(np.arange(len(values)))
    return np.asarray(columns[order[firsts[:, None] + np.arange(count)]])


def local_tree(features: FeatureArray, neighbours: Neighbours) -> MasterTree:
    """ALEC's tree with density taken from the nearest few, so that small clusters stand out."""
    everyone = np.arange(len(features))
    few = max(1, min(_DENSITY_FROM, len(features) - 1))
    density = 1 / np.sqrt(neighbours.distance[:, :few].mean(1) + 1)
    rank = np.argsort(np.argsort(-density, kind="stable"))
    to_denser = np.where(rank[neighbours.index] < rank[:, None], neighbours.distance, NOWHERE)
    masters, apart = neighbours.index[everyone, to_denser.argmin(1)], to_denser.min(1)
    peaks = np.flatnonzero(apart == NOWHERE)  # denser than all their neighbours
    beyond = nearest(features, peaks, rank)
    masters[peaks], apart[peaks] = beyond.index[:, 0], beyond.distance[:, 0]
    masters[rank == 0] = everyone[rank == 0]
    return MasterTree(density, masters, np.sqrt(apart))
