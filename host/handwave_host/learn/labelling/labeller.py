"""A labelling in progress, for the terminal, the studio or a script to drive.

For example:

    labeller = Labeller(takes, budget=20)
    while take := labeller.question():
        labeller.answer(take, input(f"What is {take.name}? "))
    labelled = labeller.labelled()
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from handwave.errors import HandwaveError
from handwave.table import MAX_GESTURES
from handwave_host.learn.alec import classic_alec
from handwave_host.learn.cutting import cut_streams
from handwave_host.learn.labelling.anytime import AnytimeAlec
from handwave_host.learn.labelling.pool import Pool
from handwave_host.plausibility import sift
from handwave_host.take import (
    ASKED,
    BACKGROUND,
    CLEARED,
    DEFERRED,
    GIVEN,
    INFERRED,
    Take,
    disagreements,
    distinct,
    new_label,
)
from handwave_host.text import counted

_WORTH_ASKING = 1 / 300  # of the takes: what a question must win when no budget is set
_MOST_TEXTBOOK_TAKES = 3000  # it compares every two

Ask = Callable[["Labeller", Take], bool]
"""Answers, skips or undoes once, given the question. Returns False to stop instead."""


class Labeller:
    """Asks about the most valuable take, and infers what the answers make sure.

    Labels on `takes` stay, but for inferred ones, which are inferred anew. At most `budget` answers
    are asked for; without one, questions end when they no longer pay. The same takes and decisions
    give the same results. Copies of a take are one take, and all get its label. Not safe to call
    from two threads at once.
    """

    def __init__(self, takes: Sequence[Take], budget: int | None = None) -> None:
        if not takes:
            raise HandwaveError("There are no takes to label. Record or import some first.")
        sound, self.warnings = sift(takes)
        """Sentences that name takes in wrong units, and copies whose labels disagree."""
        pieces, is_sound = [_as_found(take) for take in cut_streams(sound)], set(sound)
        self._odd = dict.fromkeys(_as_found(take) for take in takes if take not in is_sound)
        self.takes = [*pieces, *self._odd]
        """The takes before any answer, with streams cut into gestures. Methods take these."""
        self.budget = budget
        self.decisions: dict[Take, str | None] = {}
        """The answers, oldest first. A skipped take's is None."""
        if (count := len({take.label for take in self.takes})) > MAX_GESTURES:
            raise HandwaveError(
                f"The takes have {count:,} labels, which no table holds. "
                "Check that the label column names gestures, not takes."
            )
        self.warnings += disagreements(pieces)
        self._originals = {take.id: take for take in distinct(self.takes)}
        self._pool = pool = Pool(distinct(pieces))
        self._askable = np.ones(len(pool.takes), bool)
        self._given = {point: take.label for point, take in enumerate(pool.takes) if take.label}
        people = [take.user.strip().casefold() for take in pool.takes]
        self._alec = AnytimeAlec(pool.tree, pool.neighbours, self._given, people)

    def __repr__(self) -> str:
        takes, answers = counted(len(self.takes), "take"), counted(self.answered, "answer")
        return f"<Labeller of {takes}, with {answers}>"

    @property
    def answered(self) -> int:
        return sum(label is not None for label in self.decisions.values())

    @property
    def unusable(self) -> list[Take]:
        """Too short, or without motion. They are neither asked about nor inferred."""
        usable = {take.id for take in (*self._pool.takes, *self._odd)}
        return [take for take in self.takes if take.id not in usable]

    def question(self, insist: bool = False) -> Take | None:
        """The take to ask about now, or None when the questions are over.

        Without a budget they are over once they would add little, unless you `insist`.
        """
        if self._is_spent():
            return None
        must_pay = self.budget is None and not insist
        worth = _WORTH_ASKING * len(self._askable) if must_pay else -np.inf
        point = self._alec.question(self._askable, worth)
        return None if point is None else self._pool.takes[point]

    def consult(self, ask: Ask) -> None:
        """Put questions to `ask` until they are over or it stops."""
        while (take := self.question()) and ask(self, take):
            pass

    def answer(self, take: Take, label: str) -> None:
        """Label any take that came without a label, not only the one asked about."""
        self.decide([(take, label)])

    def skip(self, take: Take) -> None:
        """Ask about `take` no more. It may still be inferred, and uses none of the budget."""
        self.decide([(take, None)])

    def decide(self, decisions: Iterable[tuple[Take, str | None]]) -> None:
        """Many answers and skips at once, such as those of a journal."""
        known, checked = dict.fromkeys(self.gestures()), []
        for copy, label in decisions:
            if (take := self._originals.get(copy.id, copy)).label:
                raise HandwaveError(
                    f"{take.name} came labelled {take.label}. Change that in its file."
                )
            if label is not None:
                known[label := new_label(label, known)] = None
            checked.append((take, label))
        for take, label in checked:
            self.decisions.pop(take, None)
            self.decisions[take] = label
        self._update()

    def undo(self) -> Take | None:
        """Take back the last answer or skip, and return its take."""
        take = self.decisions.popitem()[0] if self.decisions else None
        self._update()
        return take

    def labels(self) -> dict[Take, tuple[str, str]]:
        """Each take's label and its source. Both are empty for a deferred take."""
        guesses = zip(self._pool.takes, self._guesses(), strict=True)
        known = {take.id: label for take, label in guesses if take.label_source != CLEARED}
        known |= {take.id: take.label for take in self._originals.values() if take.label}
        known |= {take.id: label for take, label in self.decisions.items() if label}

        def labelled(take: Take) -> tuple[str, str]:
            if take.label or not (label := known.get(take.id)):
                return take.label, take.label_source
            return label, ASKED if self.decisions.get(take) else INFERRED

        return {take: labelled(take) for take in self.takes}

    def open_takes(self) -> list[Take]:
        """Those that can be answered: one of each take that came without a label."""
        return [take for take in self._originals.values() if not take.label]

    def labelled(self) -> list[Take]:
        """Copies of the takes with their labels, to write or to train on."""
        labels = self.labels().items()
        return [replace(take, label=label, label_source=source) for take, (label, source) in labels]

    def counts(self) -> Counter[str]:
        """The number of takes from each source."""
        return Counter(source if label else DEFERRED for label, source in self.labels().values())

    def gestures(self) -> list[str]:
        """The labels so far but for background, in the order in which they came."""
        labels = [*(take.label for take in self.takes), *self.decisions.values()]
        return [label for label in dict.fromkeys(labels) if label and label != BACKGROUND]

    def look_alikes(self, take: Take, count: int = 6) -> list[Take]:
        """The takes that are most like `take`, the nearest first."""
        return self._pool.look_alikes(self._originals.get(take.id, take))[:count]

    def outvoted(self) -> list[Take]:
        """Takes whose label their look-alikes contradict. It stays, but is not handed on."""
        return [self._pool.takes[point] for point in self._alec.outvoted]

    def _guesses(self) -> list[str]:
        """Each point's label, or nothing.

        A repeating gesture's label is not handed on among one-shot takes. Such a take under it is a
        scrap of it, or the fidgeting between its bouts, and says nothing of its look-alikes.
        """
        guesses = list(zip(self._alec.labels(), self._pool.repeats.tolist(), strict=True))
        ongoing = Counter(label for label, repeats in guesses if repeats)
        brief = Counter(label for label, repeats in guesses if not repeats)
        repeating = {x for x in ongoing if 2 * ongoing[x] >= brief[x]} - {BACKGROUND}
        return ["" if label in repeating and not repeats else label for label, repeats in guesses]

    def _is_spent(self) -> bool:
        return self.budget is not None and self.answered >= self.budget

    def _update(self) -> None:
        points = self._pool.points
        decided = {points[take]: label for take, label in self.decisions.items() if take in points}
        self._askable[:] = True
        self._askable[list(decided)] = False
        self._alec.tell({point: label for point, label in decided.items() if label})


class TextbookLabeller(Labeller):
    """Textbook ALEC on the Euclidean distances of the same features. Drive it with `consult`.

    It infers only once that returns. A skip, and a given label that it meets, count as its
    questions, but not against the budget.
    """

    def __init__(self, takes: Sequence[Take], budget: int | None = None) -> None:
        super().__init__(takes, budget)
        if len(self._pool.takes) > _MOST_TEXTBOOK_TAKES:
            raise HandwaveError(
                f"Textbook ALEC labels at most {_MOST_TEXTBOOK_TAKES:,} takes, and these are "
                f"{len(self._pool.takes):,}. Leave out --textbook."
            )
        self._votes = [""] * len(self._pool.takes)

    def consult(self, ask: Ask) -> None:
        """The textbook form cannot stop or go back. So after an undo it starts again, on the
        answers so far, and after a stop it runs once more with a budget that ends there."""
        takes, heard = self._pool.takes, list[int]()

        def oracle(point: int) -> str:
            take = takes[point]
            if not take.label and take not in self.decisions:
                if self._is_spent() or not ask(self, take):
                    raise _Stopped
                if take not in self.decisions:
                    raise _Undone
            heard.append(point)
            return take.label or self.decisions[take] or ""

        points, budget = self._pool.features.reshape(len(takes), -1), len(takes)
        while budget:
            heard.clear()
            try:
                votes = classic_alec(points, oracle, budget=budget).labels
            except _Stopped:
                budget = len(heard)
            except _Undone:
                continue
            else:  # a label holds only for the kind of motion that it was heard of
                voted = list(zip(votes, self._pool.repeats.tolist(), strict=True))
                met = {voted[point] for point in heard}
                self._votes = [label if (label, kind) in met else "" for label, kind in voted]
                return

    def _guesses(self) -> list[str]:
        return self._votes


class _Stopped(Exception):
    pass


class _Undone(Exception):
    pass


def _as_found(take: Take) -> Take:
    """Without a label that was inferred, and with a source for any other."""
    if take.label and take.label_source != INFERRED:
        return replace(take, label_source=ASKED if take.label_source == ASKED else GIVEN)
    return replace(take, label="", label_source=CLEARED if take.label_source == CLEARED else "")
