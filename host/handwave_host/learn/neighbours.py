"""Each take's nearest takes, and the master tree that they give, without a matrix of them all."""

from dataclasses import dataclass

import numpy as np

from handwave_host.learn.alec import MasterTree
from handwave_host.learn.distance import FeatureArray, sketches, squared, to_some
from handwave_host.numeric import Flags, Index, Ints

_SHORTLIST = 24  # DTW is run on this many, picked by the far cheaper Euclidean distance
_DENSITY_FROM = 7
_VOTERS = 5
_FEWEST_TO_DOUBT = 3  # takes of a gesture: of two, either may be the wrong one
# `python -m benchmarks.suspects` shows how many wrong and right labels these two doubt.
_FAR_NEARER = 1.5
_SEEMS_OF_FEW, _PLAINLY_OF_FEW = 2, 3.5  # one of few takes that is only unusual is worth keeping
_AS_NEAR = 2.5
_ALIKE = 600  # half a usual limit: near enough, however close the rival's few takes happen to lie
_CELLS = 1 << 20  # distances held at a time
NOWHERE = 1 << 30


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
    flat = np.hstack([features.reshape(len(features), -1), 2 * sketches(features)])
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
    peaks = np.flatnonzero(apart == NOWHERE)
    beyond = nearest(features, peaks, rank)
    masters[peaks], apart[peaks] = beyond.index[:, 0], beyond.distance[:, 0]
    masters[rank == 0] = everyone[rank == 0]
    return MasterTree(density, masters, np.sqrt(apart))


def outvoted(features: FeatureArray, owners: Index) -> tuple[Index, Flags]:
    """For each take, the other gesture that it seems to be, or -1; and whether it plainly is.

    Its nearest takes must be of that gesture, as near as they are to each other, and far nearer
    than the takes of its own. Most of a gesture's takes are never doubted.
    """
    found, sizes = nearest(features), np.bincount(owners)
    voters = owners[found.index]
    # A gesture of many takes may hold two that are wrong in the same way.
    own = np.sort(np.where(voters == owners[:, None], found.distance, NOWHERE), axis=1)
    to_own = own[np.arange(len(own)), np.minimum(sizes[owners] // 10, min(2, own.shape[1] - 1))]
    usual = np.array([np.median(to_own[owners == owner]) for owner in range(len(sizes))])
    verdicts, plainly = np.full(len(features), -1), np.zeros(len(features), bool)
    for take in np.flatnonzero(sizes[owners] >= _FEWEST_TO_DOUBT):
        rival = (
            np.bincount(voters[take, :_VOTERS]).argmax()
            if sizes.min() > _VOTERS
            else voters[take, 0]
        )
        to_rival = found.distance[take, voters[take] == rival][:2]
        if rival != owners[take] and len(to_rival) == 2:
            apart = to_rival.mean()
            few = sizes[owners[take]] <= _VOTERS
            factor = _SEEMS_OF_FEW if few else _FAR_NEARER
            if factor * apart < to_own[take] and apart < max(_AS_NEAR * usual[rival], _ALIKE):
                verdicts[take] = rival
                plainly[take] = not few or _PLAINLY_OF_FEW * apart < to_own[take]
    doubted = np.bincount(owners, verdicts >= 0)
    minority = 2 * doubted[owners] < sizes[owners]
    return np.where(minority, verdicts, -1), plainly & minority
