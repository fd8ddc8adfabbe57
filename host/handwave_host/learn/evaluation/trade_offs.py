"""What another strictness or another size of table would gain and cost.

These trials use samples of the takes, so their cost does not grow with the recordings.
"""

import copy
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from handwave.table import MAX_TEMPLATES, OFF, STRICTNESS, Table, hwt
from handwave_host.learn.evaluation.answers import marked, triggers
from handwave_host.learn.evaluation.folds import Fold, without_background
from handwave_host.learn.evaluation.results import Background, Score, Setting, Size
from handwave_host.progress import track
from handwave_host.take import BACKGROUND, Take, by_label, spaced

Trainer = Callable[[Sequence[Take], int | None], Table]
"""From takes and the most templates to a table."""

_TEMPLATES_EACH = 1, 2, 4, 8, 16
_TRAINED_EACH = 24
_TRAINED_S = 600
_TESTED = 150
_NEW_SIZE = 1.4  # times the last size's templates: with fewer, the takes have run out


class Trial(NamedTuple):
    table: Table
    tests: list[Take]
    """Takes that the table has not seen."""

    def at(self, strictness: int) -> "Trial":
        table = copy.copy(self.table)
        table.choose_strictness(STRICTNESS[strictness])
        return Trial(table, self.tests)


def false_triggers(trials: Sequence[Trial]) -> Background | None:
    """What the background among the tests sets off, if there is any."""
    everyday = [(table, [t for t in tests if t.label == BACKGROUND]) for table, tests in trials]
    hours = sum(take.duration_s for _, takes in everyday for take in takes) / 3600
    if not hours:
        return None
    return Background(hours, sum((triggers(*trial) for trial in everyday), Counter()))


def settings(
    tried: list[Trial], untaught: list[Trial], background: Background | None
) -> Iterator[Setting]:
    """Each strictness, on a sample of the held-out takes and on all the background.

    `background` is the `false_triggers` of the tables as they are.
    """
    each = _TESTED // len(tried)
    samples = [Trial(table, spaced(without_background(tests), each)) for table, tests in tried]
    low = OFF + 1  # for unmarked motion, off is the same as low
    backgrounds = {max(low, tried[0].table.strictness): background}
    for level, name in enumerate(track(STRICTNESS, "Trying each strictness")):
        if (unmarked := max(low, level)) not in backgrounds:
            backgrounds[unmarked] = false_triggers([trial.at(unmarked) for trial in tried])
        others = _score_at(level, untaught)
        refused = others.refused / others.takes if others.takes else None
        yield Setting(name, _score_at(level, samples), refused, backgrounds[unmarked])


def _score_at(strictness: int, trials: list[Trial]) -> Score:
    return Score.of([answer for trial in trials for answer in marked(*trial.at(strictness))])


def _each(takes: Sequence[Take], most: int) -> list[Take]:
    return [
        take for own in by_label(without_background(takes)).values() for take in spaced(own, most)
    ]


def _samples(folds: list[Fold]) -> list[Fold]:
    """Folds without background, thinned: the fullest, and as many more as are needed and cheap."""
    thinned = [
        Fold(_each(fold.train, _TRAINED_EACH), spaced(sorted(test, key=lambda t: t.label), _TESTED))
        for fold in folds
        if (test := without_background(fold.test))
    ]
    thinned.sort(key=lambda fold: -len(fold.train) * len(fold.test) ** 2)
    trained = np.cumsum([sum(max(1, t.duration_s) for t in fold.train) for fold in thinned])
    tested = np.cumsum([len(fold.test) for fold in thinned])
    return thinned[: max(1, sum((trained <= _TRAINED_S) & (tested <= 1.5 * _TESTED)))]


def sizes(folds: list[Fold], trained: Trainer) -> list[Size]:
    folds = _samples(folds)
    gestures = len({take.label for fold in folds for take in fold.train})
    found: list[Size] = []
    for each in track(_TEMPLATES_EACH, "Trying table sizes"):
        budget = min(each * gestures, MAX_TEMPLATES)
        tables = [trained(fold.train, budget) for fold in folds]
        count, size = max((t.template_count, len(hwt.to_bytes(t))) for t in tables)
        if found and count < _NEW_SIZE * found[-1].templates:
            break
        answers = [a for t, f in zip(tables, folds, strict=True) for a in marked(t, f.test)]
        found.append(Size(count, size, Score.of(answers)))
    return found


def halves(takes: list[Take], trained: Trainer) -> list[Trial]:
    """A table of each half of the gestures, with takes of the half that it was not taught."""
    groups = list(by_label(_each(takes, _TRAINED_EACH)).values())
    even, odd = ([take for own in groups[first::2] for take in own] for first in (0, 1))
    pairs = [(even, odd), (odd, even)] if odd else []
    return [Trial(trained(taught, None), spaced(others, _TESTED // 2)) for taught, others in pairs]
