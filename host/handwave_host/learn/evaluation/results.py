"""What an evaluation found, and the figures that follow from it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from handwave.table import hwt
from handwave_host.learn.evaluation.answers import Answer
from handwave_host.learn.evaluation.folds import GROUPS, Split
from handwave_host.learn.evaluation.suspects import Suspect
from handwave_host.learn.outcome import Training
from handwave_host.take import REPEATING, Take
from handwave_host.text import counted

_Z = 1.96  # every interval is of 95 %


@dataclass(frozen=True)
class Score:
    """Counts of held-out takes. Each is right, wrong or `refused`, which means that none of its
    events was accepted. `missed` counts those of the refused in which nothing was found at all,
    and `nearest` those that are nearest to their own gesture, given their ends."""

    takes: int
    right: int
    refused: int
    wrong: int
    nearest: int
    missed: int = 0

    @classmethod
    def of(cls, answers: Sequence[Answer]) -> "Score":
        right = sum(answer.label == answer.take.label for answer in answers)
        refused = sum(answer.label is None for answer in answers)
        nearest = sum(answer.nearest == answer.take.label for answer in answers)
        missed = sum(not answer.found for answer in answers)
        return cls(len(answers), right, refused, len(answers) - right - refused, nearest, missed)

    @property
    def accuracy(self) -> float:
        """The share that was found, accepted and right."""
        return self.right / self.takes

    def interval(self, parts: Sequence["Score"] = ()) -> tuple[float, float]:
        """Wilson's. Where `parts` differ by more than chance, their takes count for less."""
        share, count = self.accuracy, float(self.takes)
        if len(parts) > 1:
            squares = sum((part.right - share * part.takes) ** 2 for part in parts)
            if variance := squares * len(parts) / (len(parts) - 1) / count**2:
                count = min(count, share * (1 - share) / variance)
        middle = count * share + _Z**2 / 2
        half = _Z * math.sqrt(count * share * (1 - share) + _Z**2 / 4)
        return max(0, (middle - half) / (count + _Z**2)), min(1, (middle + half) / (count + _Z**2))


def _by_fold(answers: Sequence[Answer]) -> dict[int, Score]:
    folds = sorted({answer.fold for answer in answers})
    return {fold: Score.of([a for a in answers if a.fold == fold]) for fold in folds}


@dataclass(frozen=True)
class Background:
    """Held-out everyday motion, and how often it set off each gesture."""

    hours: float
    triggers: Counter[str]

    @property
    def per_hour(self) -> float:
        return self.triggers.total() / self.hours

    @property
    def most_per_hour(self) -> float:
        """The upper end of the Poisson interval, by Byar's approximation."""
        count = self.triggers.total() + 1
        return count * (1 - 1 / (9 * count) + _Z / (3 * math.sqrt(count))) ** 3 / self.hours


@dataclass(frozen=True)
class Size:
    """Tables of one size, tried on the same takes as those of the other sizes."""

    templates: int
    table_bytes: int
    score: Score


@dataclass(frozen=True)
class Setting:
    """What one strictness gains and costs."""

    name: str
    score: Score
    """Of a sample of the held-out takes, each given with its ends, as a button would mark them."""
    untaught_refused: float | None
    """Of takes of half the gestures, by a table that was taught only the other half."""
    background: Background | None


@dataclass
class Evaluation:
    training: Training
    """Of the table that all the takes give."""
    takes: list[Take]
    """The labelled takes, with streams cut into gestures."""
    kinds: dict[str, str]
    split: Split
    left_out: dict[str, int]
    """How many takes were not scored: unlabelled, duplicate, unusable and single."""
    answers: list[Answer] = field(default_factory=list)
    background: Background | None = None
    suspects: list[Suspect] = field(default_factory=list)
    strictness: list[Setting] = field(default_factory=list)
    sizes: list[Size] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        score = self.score
        return (
            f"<Evaluation of {counted(score.takes, 'held-out take')}: {score.right:,} right, "
            f"{score.wrong:,} wrong, {score.refused:,} refused>"
        )

    @property
    def repeating(self) -> list[str]:
        return sorted(label for label, kind in self.kinds.items() if kind == REPEATING)

    @property
    def inferred(self) -> int:
        """How many of the scored takes have a label that no person gave or checked."""
        return sum(answer.take.is_inferred for answer in self.answers)

    @cached_property
    def score(self) -> Score:
        return Score.of(self.answers)

    @cached_property
    def gestures(self) -> dict[str, Score]:
        """The score of each gesture that has one."""
        grouped: dict[str, list[Answer]] = {}
        for answer in self.answers:
            grouped.setdefault(answer.take.label, []).append(answer)
        return {label: Score.of(grouped[label]) for label in sorted(grouped, key=str.casefold)}

    @property
    def unscored(self) -> list[str]:
        """The gestures of which no take could be held out."""
        return sorted({*self.training.takes} - {*self.gestures})

    @cached_property
    def groups(self) -> list[tuple[Sequence[str], Score]]:
        """Where people or sessions were held out: each fold's, and their score."""
        grouped = [a for a in self.answers if self.split.levels[a.take.label] in GROUPS]
        return [(self.split.folds[n].groups, score) for n, score in _by_fold(grouped).items()]

    @property
    def interval(self) -> tuple[float, float]:
        return self.score.interval(list(_by_fold(self.answers).values()) if self.groups else ())

    @cached_property
    def confusion(self) -> dict[str, Counter[str]]:
        """For each gesture, the labels that its takes were accepted as."""
        found: dict[str, Counter[str]] = {label: Counter() for label in self.gestures}
        for answer in self.answers:
            if answer.label:
                found[answer.take.label][answer.label] += 1
        return found

    @property
    def untaught_refused(self) -> float | None:
        level = self.training.table.strictness
        return self.strictness[level].untaught_refused if self.strictness else None

    def as_dict(self) -> dict[str, Any]:
        """All the figures, as plain data for JSON. Shares run from 0 to 1."""

        def figures(score: Score) -> dict[str, Any]:
            return {"accuracy": score.accuracy, "interval": score.interval(), **asdict(score)}

        table, background = self.training.table, self.background
        return {
            **figures(self.score),
            "interval": self.interval,
            "held_out": self.split.level,
            "folds": len(self.split.folds),
            "groups": [{"names": names, **figures(score)} for names, score in self.groups],
            "left_out": self.left_out,
            "inferred": self.inferred,
            "unscored": self.unscored,
            "gestures": {
                label: {
                    **figures(score),
                    "held_out": self.split.levels[label],
                    "kind": self.kinds[label],
                    "repeating": label in self.repeating,
                }
                for label, score in self.gestures.items()
            },
            "confusion": self.confusion,
            "false_per_hour": background and background.per_hour,
            "background": background
            and {
                "hours": background.hours,
                "triggers": background.triggers,
                "most_per_hour": background.most_per_hour,
            },
            "untaught_refused": self.untaught_refused,
            "strictness": {
                setting.name: {
                    **figures(setting.score),
                    "untaught_refused": setting.untaught_refused,
                    "false_per_hour": setting.background and setting.background.per_hour,
                }
                for setting in self.strictness
            },
            "templates": table.template_count,
            "table_bytes": len(hwt.to_bytes(table)),
            "sizes": [
                {"templates": size.templates, "table_bytes": size.table_bytes} | figures(size.score)
                for size in self.sizes
            ],
            "suspects": [
                vars(suspect)
                | {"take": suspect.take.name, "label": suspect.take.label}
                | {"origin": suspect.take.origin}
                for suspect in self.suspects
            ],
            "advice": self.advice,
        }
