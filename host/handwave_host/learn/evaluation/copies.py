"""Finds takes that are the same recording twice, even if one was rounded or trimmed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from handwave_host.learn.neighbours import NOWHERE, Neighbours
from handwave_host.take import Take

_CANDIDATES = 2
_SAME = 0.5  # of the jitter; rounding changes less of it, and another performance far more
_ROUNDING_G = 0.01
_FEWEST_SAMPLES = 10
_MOST_SAMPLES = 2048  # compared of each take, since the search for the overlap is quadratic


def find_copies(takes: Sequence[Take], neighbours: Neighbours) -> dict[Take, Take]:
    """Each copy, and the earliest take that it is a copy of. `neighbours` are the takes'."""
    firsts = list(range(len(takes)))

    def first(place: int) -> int:
        while firsts[place] != place:
            place = firsts[place]
        return place

    for place, rank in np.argwhere(neighbours.distance[:, :_CANDIDATES] < NOWHERE).tolist():
        other = int(neighbours.index[place, rank])
        earlier, later = sorted((first(place), first(other)))
        if earlier != later and _same_samples(takes[place], takes[other]):
            firsts[later] = earlier
    return {take: takes[first(p)] for p, take in enumerate(takes) if first(p) != p}


def _same_samples(one: Take, other: Take) -> bool:
    """However alike two performances are, only copies share their sample-to-sample jitter."""
    a, b = (take.samples[:_MOST_SAMPLES, :3] for take in (one, other))
    fewest = max(_FEWEST_SAMPLES, min(len(a), len(b)) // 2)
    if min(len(a), len(b)) < fewest:
        return False
    matches = np.correlate(_jitter(a).ravel(), _jitter(b).ravel(), "full")[2::3]
    lag = int(matches.argmax()) - len(matches) + len(_jitter(a))
    a, b = a[max(lag, 0) :], b[max(-lag, 0) :]
    a, b = a[: len(b)], b[: len(a)]
    if len(a) < fewest or (apart := np.abs(a - b)).mean() >= _ROUNDING_G:
        return False
    same_jitter = np.linalg.norm(_jitter(a - b)) < _SAME * np.linalg.norm(_jitter(a))
    # Rounding drowns the jitter of a quiet sensor, but no hand is that exact throughout.
    return bool(same_jitter or apart.max() < _ROUNDING_G)


def _jitter(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.diff(samples, 3, axis=0)
