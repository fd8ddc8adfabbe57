"""Takes that lie among those of another gesture, and so seem to have the wrong label."""

from typing import NamedTuple

import numpy as np

from handwave_host.learn.distance import FeatureArray
from handwave_host.learn.neighbours import NOWHERE, Neighbours, nearest
from handwave_host.numeric import Flags, Index, Ints

_VOTERS = 5  # a gesture with no more takes than this has *few*
_FEWEST_TO_DOUBT = 3  # takes of a gesture: of two, either may be the wrong one
_WITNESSES = 2  # the rival's takes that a doubted take must lie near
# Of so many takes, one more may be wrong in the same way, and vouch for the other. At most:
_TAKES_A_TWIN, _MOST_TWINS = 10, 2

# How much nearer the rival's takes must be than the take's own. `python -m benchmarks.suspects`
# shows how many wrong and right labels these doubt.
_FAR_NEARER = 1.5
_SEEMS_OF_FEW, _PLAINLY_OF_FEW = 2, 3.5  # one of few takes that is only unusual is worth keeping
_AS_NEAR = 2.5  # times the usual distance between the rival's takes
_ALIKE = 600  # half a usual limit: near enough, however close the rival's few takes happen to lie


class Doubts(NamedTuple):
    seems: Index
    """For each take, the other gesture that it seems to be, or -1."""
    is_plain: Flags
    """Whether it plainly is."""


def outvoted(features: FeatureArray, owners: Index) -> Doubts:
    """A take is doubted if its nearest takes are of another gesture, are about as near to it as to
    each other, and are far nearer than the takes of its own. `owners` numbers each take's gesture.
    """
    near, sizes = nearest(features), np.bincount(owners)
    voters = owners[near.index]
    to_own = _to_own_gesture(near, owners)
    usual = [np.median(to_own[owners == owner]) for owner in range(len(sizes))]
    votes = _VOTERS if sizes.min() > _VOTERS else 1  # else a small gesture could never win
    seems, is_plain = np.full(len(features), -1), np.zeros(len(features), bool)
    for take in np.flatnonzero(sizes[owners] >= _FEWEST_TO_DOUBT):
        rival = np.bincount(voters[take, :votes]).argmax()
        to_rival = near.distance[take, voters[take] == rival][:_WITNESSES]
        if rival == owners[take] or len(to_rival) < _WITNESSES:
            continue
        apart, is_of_few = to_rival.mean(), sizes[owners[take]] <= _VOTERS
        factor = _SEEMS_OF_FEW if is_of_few else _FAR_NEARER
        if factor * apart < to_own[take] and apart < max(_AS_NEAR * usual[rival], _ALIKE):
            seems[take] = rival
            is_plain[take] = not is_of_few or _PLAINLY_OF_FEW * apart < to_own[take]
    # Where half of a gesture's takes are doubted, the two gestures are merely alike.
    is_rare = 2 * np.bincount(owners, seems >= 0)[owners] < sizes[owners]
    return Doubts(np.where(is_rare, seems, -1), is_plain & is_rare)


def _to_own_gesture(near: Neighbours, owners: Index) -> Ints:
    """From each take to the nearest of its gesture, passing over those that may be wrong alike."""
    own = np.sort(np.where(owners[near.index] == owners[:, None], near.distance, NOWHERE), axis=1)
    twins = np.minimum(np.bincount(owners)[owners] // _TAKES_A_TWIN, _MOST_TWINS)
    return np.asarray(own[np.arange(len(own)), twins.clip(max=own.shape[1] - 1)])
