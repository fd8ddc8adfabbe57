"""Where each gesture's takes lie among their own kind and the others.

No figure here drifts with the number of takes. The distance to the nearest take would: it shrinks
as takes are added. So the distance from a take to a gesture is the lower quartile of its distances
to that gesture's takes.
"""

from dataclasses import dataclass

import numpy as np

from handwave.kernels.describe import roughness
from handwave_host.learn.distance import FeatureArray, distances, pack, thinned
from handwave_host.numeric import Floats, Index, Ints

_COMPARED = 240  # takes in all, about: every two are compared
_FEWEST, _MOST = 4, 24  # of each gesture
_ROUGHNESS_FROM = 8  # takes; it varies little
NO_RIVAL = 1 << 20


@dataclass(frozen=True)
class Standing:
    """Some takes of a gesture, and how far each is from it and from the nearest other gesture."""

    takes: FeatureArray
    own: Floats
    """Empty for a gesture of one take."""
    rival: Floats
    rivals: Index
    roughness: int

    @property
    def spread(self) -> int:
        """The usual distance between its takes; 0 if it has only one."""
        return round(np.median(self.own)) if len(self.own) else 0


def standings(gestures: list[FeatureArray], metric: int) -> list[Standing]:
    each = int(np.clip(_COMPARED // len(gestures), _FEWEST, _MOST))
    samples = [thinned(takes, each) for takes in gestures]
    borders = np.cumsum([len(some) for some in samples])[:-1]
    apart = distances(np.vstack(samples), np.vstack(samples), metric)
    to_each = np.column_stack([_quartiles(block) for block in np.hsplit(apart, borders)])
    found = []
    rows = zip(samples, np.vsplit(apart, borders), np.vsplit(to_each, borders), strict=True)
    for owner, (takes, to_takes, to_gestures) in enumerate(rows):
        others = np.sort(np.hsplit(to_takes, borders)[owner])[:, 1:]  # the nearest is itself
        own = _quartiles(others) if others.size else np.empty(0)
        to_gestures[:, owner] = NO_RIVAL
        rough = np.mean([roughness(0, pack(take)) for take in takes[:_ROUGHNESS_FROM]])
        found.append(Standing(takes, own, to_gestures.min(1), to_gestures.argmin(1), round(rough)))
    return found


def _quartiles(rows: Ints) -> Floats:
    """Weibull's rule is the one that gives the same on average for few values as for many."""
    return np.asarray(np.quantile(rows, 0.25, axis=1, method="weibull"))
