"""ALEC's master tree and blocks, and the textbook way to ask with them.

Wang, Min, Zhang and Wu, "Active learning through density clustering", Expert Systems with
Applications 85 (2017).
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from handwave.errors import HandwaveError
from handwave_host.numeric import Floats, Index

_TINY = 3  # points, of a block that is not split


@dataclass(frozen=True)
class MasterTree:
    """Each point's master is the nearest denser point, `delta` away. The densest is its own."""

    density: Floats
    masters: Index
    delta: Floats

    def whole(self) -> Index:
        """The block of all points. A block lists its points by falling priority."""
        return np.argsort(-self.density * self.delta, kind="stable")

    def roots_of(self, roots: Index) -> Index:
        """For each point, the first of `roots` that its chain of masters meets."""
        reached = self.masters.copy()
        reached[roots] = roots
        while ((further := reached[reached]) != reached).any():
            reached = further
        return reached

    def split(self, block: Index, parts: int = 2) -> list[Index]:
        """A block for each of the first points of `block`."""
        reached = self.roots_of(block[:parts])[block]
        return [block[reached == root] for root in block[:parts]]


@dataclass(frozen=True)
class AlecResult:
    labels: list[Any]
    """A label for each point."""
    asked: list[int]
    """The points that were asked, in order."""


def classic_alec(
    points: ArrayLike, ask: Callable[[int], Any], radius: float = 0.15, budget: int = 30
) -> AlecResult:
    """Label `points`, an (n, d) array, with at most `budget` calls of `ask(index)`.

    `radius` is the reach of a point's density, as a share of the largest distance.
    """
    points = np.asarray(points, float)
    if points.ndim != 2 or not np.isfinite(points).all() or radius <= 0 or budget < 1:
        raise HandwaveError(
            "ALEC needs an (n, d) array of finite points, and a radius and a budget above 0."
        )
    labels: list[Any] = [None] * len(points)
    answers: dict[int, Any] = {}
    tree = _textbook_tree(points, radius)
    blocks = [tree.whole()]
    while blocks:
        block = blocks.pop()
        members = block.tolist()
        first = members[: math.isqrt(len(members))]
        # A block is settled by a vote once it is tiny or the budget is spent.
        settled = len(members) <= _TINY and sum(p in answers for p in members) >= len(first)
        for point in first:
            settled = settled or len(answers) >= budget
            if not settled and point not in answers:
                answers[point] = ask(point)
        if not settled and len({answers[point] for point in first}) > 1:
            blocks += reversed(tree.split(block))
            continue
        voters = [p for p in (members if settled else first) if p in answers] or list(answers)
        votes = Counter(answers[point] for point in voters)
        for point in members:
            labels[point] = answers.get(point, max(sorted(votes), key=votes.__getitem__))
    return AlecResult(labels, list(answers))


def _textbook_tree(points: Floats, radius: float) -> MasterTree:
    """Rows of distances are made as needed, so memory grows only with the points."""

    def row(point: int) -> Floats:
        return np.asarray(np.sqrt(np.square(points - points[point]).sum(1)))

    everyone = range(len(points))
    largest = max((row(point).max() for point in everyone), default=0) or 1.0
    density = np.array([np.exp(-((row(p) / (radius * largest)) ** 2)).sum() for p in everyone])
    order = np.argsort(-density, kind="stable")
    masters, delta = np.arange(len(points)), np.full(len(points), largest)
    for place, point in enumerate(order[1:], 1):
        to_denser = row(point)[order[:place]]
        masters[point], delta[point] = order[to_denser.argmin()], to_denser.min()
    return MasterTree(density, masters, delta)
