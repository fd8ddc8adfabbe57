"""Chooses the templates that stand for each gesture's takes."""

from array import array

import numpy as np

from handwave.kernels.search import FAR, INDEX_BITS
from handwave.kernels.vote import vote
from handwave.table import DTW, FRAMES
from handwave_host.learn.distance import FeatureArray, Index, Ints, distances, thinned, warped
from handwave_host.learn.neighbours import local_tree, nearest

_BLOCKS_PER_TEMPLATE = 3  # ALEC offers this many, for coverage to choose from
_MOST_TAKES = 400  # of one gesture; more no longer move its averages
_SHIFT = 2  # frames
_ROUNDS = 2


def choose_one_shots(
    gestures: list[FeatureArray], budget: int, metric: int, keep_all: bool
) -> list[FeatureArray]:
    """`choose`, and then `_variants`, for which room is made unless every take is to be kept."""
    reserved = 0 if keep_all or budget < 5 * len(gestures) else 2 * len(gestures)
    chosen = choose(gestures, budget - reserved, metric)
    each = (budget - sum(map(len, chosen))) // len(gestures)
    return [
        np.vstack([some, _variants(takes, metric)[:each]]) if each else some
        for some, takes in zip(chosen, gestures, strict=True)
    ]


def choose(gestures: list[FeatureArray], budget: int, metric: int) -> list[FeatureArray]:
    """Templates for each gesture's takes: one at least, and `budget` in all at most.

    With room for every take, all are kept. Otherwise each template is the average of a block of
    alike takes, and goes to the gesture where it brings the takes nearest to a template.
    """
    if sum(map(len, gestures)) <= budget:
        return gestures
    gestures = [thinned(takes, _MOST_TAKES) for takes in gestures]
    blocks = _BLOCKS_PER_TEMPLATE * budget // len(gestures)
    offers = [_block_averages(takes, blocks, metric) for takes in gestures]
    apart = [distances(t, o, metric) for t, o in zip(gestures, offers, strict=True)]
    return [
        _refine(takes, offered[chosen], metric)
        for takes, offered, chosen in zip(gestures, offers, _cover(apart, budget), strict=True)
    ]


def _average(
    takes: FeatureArray, centres: FeatureArray, belongs: Index, metric: int
) -> FeatureArray:
    """Each centre moved to the mean of the takes that belong to it, stretched to match it."""
    matched = warped(takes, centres[belongs]) if metric == DTW else takes
    moved = centres.copy()
    for centre in np.unique(belongs):
        moved[centre] = _rescaled(matched[belongs == centre].mean(0), takes[belongs == centre])
    return moved


def _rescaled(blend: FeatureArray, takes: FeatureArray) -> FeatureArray:
    """Blending flattens the frames: give each sensor's half the size that it has in `takes`."""
    centred = (blend - 16.0).reshape(-1, 2, 3)
    wanted = np.abs(takes[:, :FRAMES] - 16).reshape(-1, 2, 3).mean((0, 2))
    scale = wanted / np.maximum(np.abs(centred[:FRAMES]).mean((0, 2)), wanted / 2 + 1e-9)
    centred[:FRAMES] *= scale[:, None]
    return np.rint(centred + 16).clip(0, 31).astype(np.int16).reshape(blend.shape)


def _refine(takes: FeatureArray, centres: FeatureArray, metric: int) -> FeatureArray:
    for _ in range(_ROUNDS):
        centres = _average(takes, centres, distances(takes, centres, metric).argmin(1), metric)
    return centres


def _variants(takes: FeatureArray, metric: int) -> FeatureArray:
    """The average take as if it had been caught a little late, a little early, and just right."""
    some = thinned(takes, 32)
    mean = _refine(some, some[[distances(some, some, metric).sum(1).argmin()]], metric)[0]
    variants = []
    for shift in _SHIFT, -_SHIFT:
        wanted = np.arange(FRAMES) + shift
        have = wanted.clip(0, FRAMES - 1)
        frames = (mean[have] - 16) * 0.6 ** np.abs(wanted - have)[:, None]
        frames[:, :3] -= frames[:, :3].mean(0)
        variants.append(_rescaled(np.vstack([frames + 16, mean[FRAMES:]]), takes))
    return np.array([*variants, mean] if len(takes) > 1 else variants)


def _block_averages(takes: FeatureArray, count: int, metric: int) -> FeatureArray:
    if len(takes) <= count:
        return takes
    tree = local_tree(takes, nearest(takes))
    blocks = tree.split(tree.whole(), count)
    belongs = np.repeat(np.arange(count), [len(block) for block in blocks])
    return _average(takes[np.concatenate(blocks)], takes[[b[0] for b in blocks]], belongs, metric)


def _cover(apart: list[Ints], budget: int) -> list[list[int]]:
    """For each gesture's (takes, offers) distances, the offers that a greedy cover picks."""
    chosen = [[int(matrix.sum(0).argmin())] for matrix in apart]

    def gains(gesture: int) -> Ints:
        matrix = apart[gesture]
        covered = matrix[:, chosen[gesture]].min(1, keepdims=True)
        return np.asarray((covered - matrix).clip(0).mean(0))

    open_gains = [gains(gesture) for gesture in range(len(apart))]
    for _ in range(budget - len(apart)):
        gesture = int(np.argmax([gain.max() for gain in open_gains]))
        if not open_gains[gesture].any():
            break
        chosen[gesture].append(int(open_gains[gesture].argmax()))
        open_gains[gesture] = gains(gesture)
    return chosen


def best_k(gestures: list[FeatureArray], chosen: list[FeatureArray], metric: int) -> int:
    """The k that names the takes best, each without itself; the smallest on a tie.

    An averaged template already is the vote of many takes, and so is best heard alone.
    """
    if any(not 10 <= len(takes) <= len(some) for takes, some in zip(gestures, chosen, strict=True)):
        return 1
    owners = np.repeat(np.arange(len(gestures)), [len(takes) for takes in gestures])
    voters, takes = bytearray(owners.tolist()), np.vstack(gestures)
    apart = distances(takes, takes, metric)
    np.fill_diagonal(apart, FAR)
    tops = np.sort(apart << INDEX_BITS | np.arange(len(takes)))[:, :5].tolist()

    def right(k: int) -> int:
        winners = [vote(array("I", top), voters, k) & (1 << INDEX_BITS) - 1 for top in tops]
        return int((owners[winners] == owners).sum())

    return max((1, 3, 5), key=right)
