"""Chooses the templates that stand for each gesture's takes."""

from array import array

import numpy as np

from handwave.kernels.search import FAR, INDEX_BITS
from handwave.kernels.vote import vote
from handwave.table import DTW
from handwave.teach import SHIFTS
from handwave.teach.fitting import mean_template
from handwave_host.learn.distance import FeatureArray, distances, pack, thinned, unpack
from handwave_host.learn.neighbours import local_tree, nearest
from handwave_host.learn.one_shot.tuning import tuned
from handwave_host.learn.one_shot.variation import matched, rescaled, sizes
from handwave_host.numeric import Index, Ints

_BLOCKS_PER_TEMPLATE = 3  # ALEC offers this many, for coverage to choose from
_MOST_TAKES = 400  # of one gesture; more no longer move its averages
_AVERAGED = 32  # takes, which give a gesture's mean as well as all would
_ROUNDS = 2  # of averaging; a third moves next to nothing
_ROOM_FOR_VARIANTS = 5  # templates a gesture, below which its takes' own styles need them all
_VARIANTS = 2
_TAKES_FOR_A_VOTE = 10  # of every gesture, so that five voters can all be of the right one
_KS = 1, 3, 5


def choose_one_shots(
    gestures: list[FeatureArray], budget: int, metric: int, keep_all: bool
) -> list[FeatureArray]:
    """`choose` and `_variants`, tuned. Where every take is to be kept, it is kept as it is."""
    has_room = not keep_all and budget >= _ROOM_FOR_VARIANTS * len(gestures)
    chosen = choose(gestures, budget - has_room * _VARIANTS * len(gestures), metric)
    each = (budget - sum(map(len, chosen))) // len(gestures)
    chosen = [
        np.vstack([some, _variants(takes)[:each]]) if each else some
        for some, takes in zip(chosen, gestures, strict=True)
    ]
    return chosen if keep_all else tuned(gestures, chosen, metric)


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
    stretched = np.divide(*matched(takes, centres[belongs])) if metric == DTW else takes
    members = belongs == np.arange(len(centres))[:, None]
    used = members.any(1)
    shares = members[used] / members[used].sum(1, keepdims=True)
    moved = centres.copy()
    moved[used] = rescaled(np.tensordot(shares, stretched, 1), shares @ sizes(takes))
    return moved


def _refine(takes: FeatureArray, centres: FeatureArray, metric: int) -> FeatureArray:
    for _ in range(_ROUNDS):
        centres = _average(takes, centres, distances(takes, centres, metric).argmin(1), metric)
    return centres


def _variants(takes: FeatureArray) -> FeatureArray:
    """The templates that a lesson on the board would add to these takes."""
    mean = mean_template([pack(take) for take in thinned(takes, _AVERAGED)], 0)
    # To shift the mean is to shift every take, and far quicker.
    return unpack([mean_template([mean], shift) for shift in SHIFTS if shift or len(takes) > 1])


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
    pairs = zip(gestures, chosen, strict=True)
    if any(not _TAKES_FOR_A_VOTE <= len(takes) <= len(some) for takes, some in pairs):
        return 1
    owners = np.repeat(np.arange(len(gestures)), [len(takes) for takes in gestures])
    voters, takes = bytearray(owners.tolist()), np.vstack(gestures)
    apart = distances(takes, takes, metric)
    np.fill_diagonal(apart, FAR)
    tops = np.sort(apart << INDEX_BITS | np.arange(len(takes)))[:, : max(_KS)].tolist()

    def right(k: int) -> int:
        winners = [vote(array("I", top), voters, k) & (1 << INDEX_BITS) - 1 for top in tops]
        return int((owners[winners] == owners).sum())

    return max(_KS, key=right)
