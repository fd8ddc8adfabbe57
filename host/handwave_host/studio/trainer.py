"""Trains and evaluates in the background, whenever the labelled takes change."""

import logging
import threading
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from handwave.errors import HandwaveError
from handwave.table import Table
from handwave_host import progress
from handwave_host.learn import train
from handwave_host.learn.evaluation import Evaluation, evaluate
from handwave_host.report import summary
from handwave_host.studio.folder import Contents, Folder, digest
from handwave_host.studio.table_file import TableFile
from handwave_host.take import BACKGROUND

_LOOK_S = 0.1
_MOST_SUSPECTS = 48


class _Outdated(Exception):
    pass


def repeating_in(table: Table | None) -> set[str]:
    return {table.labels[o] for o in table.repeating.owners} - {BACKGROUND} if table else set()


class Trainer:
    """`findings` is for the page. It is replaced whole, and has a `version`."""

    def __init__(self, folder: Folder, file: TableFile) -> None:
        self._folder, self._file = folder, file
        self._stop = threading.Event()
        self._wanted: tuple[object, str] = None, ""
        self._done = self._trained = ""
        self.forced = frozenset(repeating_in(file.refresh()))
        self.findings: dict[str, Any] = {"version": ""}

    @property
    def stage(self) -> str:
        """`training`, then `testing` once the table is up to date, then empty."""
        job = self._job()
        if not self._folder.was_read or job not in (self._done, self._trained):
            return "training"
        return "" if job == self._done else "testing"

    def set_repeating(self, label: str, repeating: bool) -> None:
        """As `train --repeating`. The table remembers it from one run to the next."""
        self.forced = self.forced | {label} if repeating else self.forced - {label}

    def stop(self) -> None:
        self._stop.set()

    def run(self) -> None:
        while not self._stop.wait(_LOOK_S):
            if self._folder.was_read and (job := self._job()) != self._done:
                with suppress(_Outdated):
                    self._work(job, self._folder.contents)
                    self._done = job

    def _job(self) -> str:
        """Changes when the table would."""
        contents, forced = state = self._folder.contents, self.forced
        if state != self._wanted[0]:
            ids = [id for id, entry in contents.entries.items() if entry.take.label]
            self._wanted = state, digest(*map(str.encode, [*ids, *sorted(forced)]))
        return self._wanted[1]

    def _work(self, job: str, contents: Contents) -> None:
        def giving_way(items: Collection[Any], _: str) -> Iterator[Any]:
            for item in items:
                if self._stop.is_set() or self._job() != job:
                    raise _Outdated
                yield item

        progress.display.set(giving_way)
        takes = [take for take in contents.takes if take.label]
        counts = Counter(take.label for take in takes if take.label != BACKGROUND)
        forced = self.forced & counts.keys()
        rows = {
            label: {"label": label, "takes": counts[label], "forced": label in forced}
            for label in sorted(counts, key=str.casefold)
        }
        found: dict[str, Any] = {"version": job, "gestures": list(rows.values())}
        try:
            if counts:
                training = train(takes, repeating=forced)
                self._file.offer(training.table)
                self._trained, self._done = job, ""
                found["advice"] = training.advice
                for label in repeating_in(training.table):
                    rows[label]["repeating"] = True
                evaluation = evaluate(takes, repeating=forced, quick=True)
                found |= _figures(evaluation, contents)
                for label in evaluation.gestures:
                    rows[label] |= _gesture(evaluation, label)
        except HandwaveError as error:
            found["problem"] = self._folder.told(error)
        except _Outdated:
            raise
        except Exception as error:  # the next change of the takes must still be trained on
            logging.getLogger(__name__).exception("Training failed")
            found["problem"] = f"Training failed with {error!r}. The terminal has the details."
        self.findings = found


def _gesture(found: Evaluation, label: str) -> dict[str, Any]:
    score = found.gestures[label]
    return {
        "score": vars(score),
        "accuracy": summary.percent(score.accuracy, 0),
        "mistakes": summary.mistakes(found, label),
    }


def _figures(found: Evaluation, contents: Contents) -> dict[str, Any]:
    suspects = [
        {
            "id": entry.id if (entry := contents.takes.get(suspect.take)) else None,
            "name": (entry.take if entry else suspect.take).name,
            "label": suspect.take.label,
            "kind": suspect.kind,
            "detail": suspect.detail,
            "looks_like": suspect.looks_like,
        }
        for suspect in found.suspects[:_MOST_SUSPECTS]
    ]
    background = found.background
    return {
        "accuracy": summary.percent(found.score.accuracy),
        "interval": summary.span(found.interval),
        "score": vars(found.score),
        "method": " ".join([*summary.unrefused(found), *summary.method(found)]),
        "false_per_hour": background and summary.rate(background.per_hour),
        "false_triggers": background and summary.false_triggers(background),
        "suspects": suspects,
        "suspect_count": len(found.suspects),
        "advice": found.advice,
    }
