"""What training and its evaluation found, in the words and figures that the Train step shows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from handwave_host.learn.evaluation import Evaluation
from handwave_host.learn.outcome import Training
from handwave_host.recordings.folder import Contents
from handwave_host.report import summary
from handwave_host.tables import kind_of
from handwave_host.take import BACKGROUND
from handwave_host.text import counted

MOST_SUSPECTS = 48


@dataclass
class Findings:
    """Filled in as far as the work got. `problem` says what stopped it."""

    contents: Contents
    training: Training | None = None
    evaluation: Evaluation | None = None
    problem: str = ""

    @property
    def advice(self) -> list[str]:
        latest = self.evaluation or self.training
        return latest.advice if latest else []

    def view(self) -> dict[str, Any]:
        counts = Counter(take.label for take in self.contents.takes.values())
        labels = sorted(counts.keys() - {"", BACKGROUND}, key=str.casefold)
        gestures = [self._gesture(label) | {"takes": counts[label]} for label in labels]
        return {"gestures": gestures} | (_figures(self.evaluation) if self.evaluation else {})

    def _gesture(self, label: str) -> dict[str, Any]:
        """Its `kind` is the table's. `said` is the kind that a person chose, if any."""
        found = self.evaluation
        suspects = {suspect.take.id for suspect in found.suspects} if found else set()
        own = [id for id, take in self.contents.takes.items() if take.label == label]
        row: dict[str, Any] = {
            "label": label,
            "said": self.contents.kinds.get(label, ""),
            "example": next((id for id in reversed(own) if id not in suspects), own[-1]),
        }
        if self.training and label in self.training.table.labels:
            row["kind"] = kind_of(self.training.table, label)
        if found and (score := found.gestures.get(label)):
            row["score"] = vars(score)
            row["accuracy"] = summary.percent(score.accuracy, 0)
            row["mistakes"] = summary.mistakes(found, label)
        return row


def _figures(found: Evaluation) -> dict[str, Any]:
    suspects = [
        {
            "id": suspect.take.id,
            "name": suspect.take.name,
            "label": suspect.take.label,
            "kind": suspect.kind,
            "detail": suspect.detail,
            "looks_like": suspect.looks_like,
        }
        for suspect in found.suspects[:MOST_SUSPECTS]
    ]
    background = found.background
    return {
        "accuracy": summary.percent(found.score.accuracy),
        "interval": summary.span(found.interval),
        "score": vars(found.score),
        "method": " ".join(summary.method(found)),
        "outcomes": summary.outcomes(found),
        "nearest": summary.percent(found.score.nearest / found.score.takes),
        "false_per_hour": background and summary.rate(background.per_hour),
        "false_triggers": background and summary.false_triggers(background),
        "strictness": summary.strictness(found),
        "suspects": suspects,
        "suspect_count": len(found.suspects),
        "proviso": " ".join(_provisos(found)),
    }


def _provisos(found: Evaluation) -> Iterator[str]:
    if found.inferred:
        yield f"This holds if the {counted(found.inferred, 'inferred label')} can be trusted."
    if found.unscored:
        yield f"It leaves out {counted(len(found.unscored), 'gesture')} with too few takes."
