"""ALEC made anytime: the most valuable question first, and sound labels whenever the person stops.

Textbook ALEC hands a label down the master tree alone, so one misplaced master misleads a whole
block. Here a point is linked to its nearest points as well, and a label spreads along all links:
a point's *belief* in a label is the chance that a random walk from it meets that answer before it
fades. Beliefs are the harmonic function of the links' Laplacian, whose inverse also tells how far
an answer at any point would spread.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from handwave_host.learn.alec import MasterTree
from handwave_host.learn.neighbours import NOWHERE, Neighbours
from handwave_host.numeric import Flags, Floats, Index

_MOST_BLOCKS = 600  # a larger pool is split into this many, so that the matrices stay small

# A point's *reach* is its mean distance to its nearest few. A link is strong where the distance is
# small beside the reach of both ends.
_REACH_FROM = 7  # neighbours
_LINKS = 16  # from each point to its nearest
_SHARPNESS = 6  # how fast a link weakens with distance
_WEAKEST_LINK = 0.005
_MASTER_LINK = 0.3
# These two are relative to the sum of a mean point's links.
_FADING = 0.004  # how strongly a walk is drawn to end at any point
_ANSWER = 10  # and at one that has a label
_NOVELTY = 0.6  # how much a question is preferred for being far from every answer

# A point is inferred if one label has this much belief, and this share of all its belief.
_LEAST_BELIEF = 0.4
_LEAST_SHARE = 0.7
_STRAY = 2.5  # times the reach of its neighbours away from the nearest
_UNLIKE = 1500  # no two takes of one gesture are this far apart, however few the others

# Among several people, a point that is not sure goes to a gesture that its person lacks.
_SATURATED = 1.5  # answers for each label, by when few gestures are still unnamed
_SOME_BELIEF = 0.15  # in all labels together
_MOST_FAVOUR = 30  # by which a label's belief is multiplied or divided
_BALANCING_ROUNDS = 6
_LEAST_BALANCED_SHARE = 0.6

# Checks. An answer's witnesses are its nearest points.
_WITNESSES = 3
_OUTVOTING = 2  # witnesses that must oppose a label as one, with none for it
_KIN = 0.05  # the chance of a walk from one answer to the other
_HELD = 0.3  # the belief from which a block depends on an answer
_RISK = 0.2  # that a doubtful answer is wrong


class AnytimeAlec:
    """Questions and labels for points with these `neighbours` and this master `tree`.

    All results follow from the `given` labels and the last `tell`, so any answer can be taken back.
    """

    def __init__(
        self,
        tree: MasterTree,
        neighbours: Neighbours,
        given: Mapping[int, str],
        people: Sequence[str] = (),
    ) -> None:
        self._people = np.unique(people, return_inverse=True)[1]
        self._order = tree.whole()
        blocks = tree.split(self._order, _MOST_BLOCKS)
        self._block = np.empty(len(self._order), np.intp)
        for number, block in enumerate(blocks):
            self._block[block] = number
        self._sizes = np.bincount(self._block)

        real = neighbours.distance < NOWHERE
        near = neighbours.distance[:, :_REACH_FROM]
        reach = 1 + near.sum(1, where=near < NOWHERE) / (near < NOWHERE).sum(1).clip(1)
        self._near = np.where(real, neighbours.index, np.arange(len(real))[:, None])
        usual = np.median(reach[self._near[:, :_REACH_FROM]], axis=1)
        self._stray = near[:, 0] > np.minimum(_STRAY * usual, _UNLIKE)
        links = self._links(tree, neighbours, reach)
        laplacian = np.diag(links.sum(1) + _FADING * self._sizes) - links
        # A *spread* says how far an answer in one block reaches another. This is before any.
        self._free_spread = np.linalg.inv(laplacian)

        self._given = dict(given)
        self._spread, self._pins = self._free_spread.copy(), np.zeros(len(blocks))
        self.tell({})

    def tell(self, answers: Mapping[int, str]) -> None:
        """Set all the answers so far."""
        known = {**answers, **self._given}
        self._names = sorted(set(known.values()))
        codes = {name: code for code, name in enumerate(self._names)}
        self._known = np.full(len(self._block), -1)
        self._known[list(known)] = [codes[name] for name in known.values()]

        points = np.flatnonzero(self._known >= 0)
        agreeing, opposing = self._witnessed(points)
        doubted = (opposing >= _OUTVOTING) & (agreeing == 0)
        self.outvoted: list[int] = points[doubted].tolist()
        """The points whose label their witnesses contradict. It does not spread."""
        self._trusted = points[~doubted]
        self._asked = np.setdiff1d(self._trusted, list(self._given))

        pulls = np.zeros((len(self._sizes), len(codes) + 2))  # there is always a runner-up
        np.add.at(pulls, (self._block[self._trusted], self._known[self._trusted]), _ANSWER)
        self._pin(pulls.sum(1))
        self._belief = self._spread @ pulls

    def labels(self) -> list[str]:
        """Each point's label: known, inferred, or empty where that would be a guess."""
        codes = np.where(self._known >= 0, self._known, self._inferred())
        names = [*self._names, ""]
        return [names[code] for code in codes]

    def question(self, askable: Flags, least_gain: float = -np.inf) -> int | None:
        """The most valuable `askable` point, or None if it would not win `least_gain` points."""
        askable = askable & (self._known < 0)
        candidates = self._order[askable[self._order]]
        if not len(candidates):
            return None
        second, first = np.sort(self._belief, axis=1)[:, -2:].T
        variance = self._spread.diagonal() + 1 / _ANSWER
        gain = self._spread @ self._sizes / variance * (1 - first + second)
        # `gain` counts the points that an answer would win. A block that is cut off from every
        # answer is likelier a new gesture than the edge of a known one, so it counts for more.
        value = (gain * variance**_NOVELTY).astype(np.float32)  # rounded, so that ties are ties
        best = candidates[value[self._block[candidates]].argmax()]
        if checks := self._checks(askable, max(least_gain, gain[self._block[best]])):
            return checks[0]
        return int(best) if gain[self._block[candidates]].max() >= least_gain else None

    def _checks(self, askable: Flags, least_gain: float) -> list[int]:
        """Witnesses of the doubtful answers that most points depend on, the most urgent first.

        An answer is doubtful if a witness opposes it, or if its label was also given elsewhere but
        never to its kin. That is a second style of the gesture, or a slip of the finger.
        """
        if not len(self._asked):
            return []
        own, others = self._block[self._asked], self._block[self._trusted]
        # How many points owe their label to each answer.
        hold = _ANSWER * self._spread[own]
        held = np.bincount(hold.argmax(0), self._sizes * (hold.max(0) > _HELD), len(own))

        variance = self._free_spread.diagonal()
        walk = self._free_spread[own][:, others] / np.maximum(variance[own, None], variance[others])
        same = self._known[self._asked, None] == self._known[self._trusted]
        same &= self._asked[:, None] != self._trusted
        alone = same.any(1) & ~(same & (walk >= _KIN)).any(1)
        agreeing, opposing = self._witnessed(self._asked)
        gain = _RISK * held * np.where(opposing > 0, 2, alone) * (agreeing == 0)

        urgent = np.argsort(-gain, kind="stable")[: np.sum(gain > max(least_gain, 0))]
        witnesses = self._near[self._asked[urgent], :_WITNESSES]
        return [int(point) for point in witnesses[askable[witnesses]]]

    def _witnessed(self, points: Index) -> tuple[Index, Index]:
        """How many witnesses agree with each of `points`, and the most that oppose it as one."""
        witnesses = self._near[points, :_WITNESSES]
        said = np.where(witnesses == points[:, None], -1, self._known[witnesses])
        agreeing = (said == self._known[points, None]).sum(1)
        opposed = (said >= 0) & (said != self._known[points, None])
        return agreeing, (opposed * (said[:, None] == said[..., None]).sum(2)).max(1)

    def _inferred(self) -> Index:
        most = self._belief.max(1)
        sure = most >= np.maximum(_LEAST_BELIEF, _LEAST_SHARE * self._belief.sum(1))
        codes = np.where(sure, self._belief.argmax(1), -1)[self._block]
        if self._people.any() and len(self._trusted) >= _SATURATED * len(self._names) > 0:
            codes = np.where(codes >= 0, codes, self._balanced())
        return np.where(self._stray, -1, codes)

    def _balanced(self) -> Index:
        """Each point's label, were each person to have done each gesture about as often.

        Takes of different people lie far apart, so beliefs reach another person's only faintly.
        But a person's takes that are not surely one gesture are likeliest one that they still lack.
        """
        belief = self._belief[self._block, : len(self._names)].clip(0)
        odds = (belief + _FADING) ** 2 * (belief[self._near[:, :_REACH_FROM]].mean(1) + _FADING)
        favour = np.ones((self._people.max() + 1, len(self._names)))
        due = np.bincount(self._people)[:, None] / len(self._names)
        for _ in range(_BALANCING_ROUNDS):
            shares = odds * favour[self._people]
            shares /= shares.sum(1, keepdims=True)
            held = np.zeros(favour.shape)
            np.add.at(held, self._people, shares)
            favour = (favour * due / (held + _FADING)).clip(1 / _MOST_FAVOUR, _MOST_FAVOUR)
        sure = (shares.max(1) >= _LEAST_BALANCED_SHARE) & (belief.sum(1) >= _SOME_BELIEF)
        return np.where(sure, shares.argmax(1), -1)

    def _pin(self, pins: Floats) -> None:
        """Make `_spread` the inverse of the Laplacian with `pins` added to its diagonal."""
        if (pins < self._pins).any():  # taking a pin out would multiply the rounding errors
            self._spread, self._pins = self._free_spread.copy(), np.zeros(len(pins))
        changed = np.flatnonzero(pins != self._pins)
        rows = self._spread[changed]
        inner = rows[:, changed] + np.diag(1 / (pins - self._pins)[changed])
        self._spread -= rows.T @ np.linalg.solve(inner, rows)  # Woodbury's identity
        self._pins = pins

    def _links(self, tree: MasterTree, neighbours: Neighbours, reach: Floats) -> Floats:
        """The strength between each two blocks. Distances count by how crowded both ends are."""
        others, apart = neighbours.index[:, :_LINKS], neighbours.distance[:, :_LINKS]
        ratio = (apart + 1) / np.sqrt(reach[:, None] * reach[others])
        strength = np.where(apart < NOWHERE, _WEAKEST_LINK + np.exp(_SHARPNESS * (1 - ratio)), 0)
        strength = np.column_stack([strength, np.full(len(reach), _MASTER_LINK)])
        others = np.column_stack([others, tree.masters])
        links = np.zeros((len(self._sizes),) * 2)
        np.add.at(links, (self._block[:, None], self._block[others]), strength)
        return np.asarray((links + links.T) / (2 * strength.sum(1).mean()))
