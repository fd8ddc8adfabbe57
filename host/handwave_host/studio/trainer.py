"""Trains and evaluates in the background, whenever the labelled takes change."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any

from handwave.errors import HandwaveError
from handwave_host import progress
from handwave_host.learn.evaluation import Evaluation, Trials
from handwave_host.learn.sorting import sort_takes
from handwave_host.learn.training import learn
from handwave_host.recordings import Library
from handwave_host.recordings.folder import Contents, digest, fingerprint
from handwave_host.report import summary
from handwave_host.studio.table_file import TableFile
from handwave_host.tables import kind_of
from handwave_host.take import BACKGROUND, Take
from handwave_host.text import counted

_LOOK_S = 0.1
_MOST_SUSPECTS = 48


class _Outdated(Exception):
    pass


class Trainer:
    """`findings` is for the page. It is replaced whole, and has a `version`."""

    def __init__(self, library: Library, file: TableFile, give_way: Callable[[], None]) -> None:
        """`give_way` is called between the steps of the work, and may hold it up."""
        self._library, self._file, self._give_way = library, file, give_way
        self._stop = threading.Event()
        self._wanted: tuple[object, str] = None, ""
        self._done = self._trained = ""
        self.findings: dict[str, Any] = {"version": ""}
        self.suspects: dict[str, Take] = {}
        """By id. Some were cut from streams, and so are in no file."""

    @property
    def stage(self) -> str:
        """`training`, then `testing` once the table is up to date, then empty."""
        job = self._job()
        if not self._library.was_read or job not in (self._done, self._trained):
            return "training"
        return "" if job == self._done else "testing"

    def stop(self) -> None:
        self._stop.set()

    def run(self) -> None:
        while not self._stop.wait(_LOOK_S):
            if self._library.was_read and (job := self._job()) != self._done:
                with suppress(_Outdated):
                    self._work(job, self._library.contents)
                    self._done = job

    def _job(self) -> str:
        """Changes when the table would."""
        if (contents := self._library.contents) is not self._wanted[0]:
            labelled = (take for take in contents.takes.values() if take.label)
            self._wanted = contents, digest(*map(fingerprint, labelled))
        return f"{self._wanted[1]} {self._file.strictness}"

    def _work(self, job: str, contents: Contents) -> None:
        def giving_way(items: Collection[Any], _: str) -> Iterator[Any]:
            for item in items:
                self._give_way()
                if self._stop.is_set() or self._job() != job:
                    raise _Outdated
                yield item

        progress.display.set(giving_way)
        takes = [take for take in contents.takes.values() if take.label]
        counts = Counter(take.label for take in takes if take.label != BACKGROUND)
        rows = {
            label: {"label": label, "takes": counts[label], "said": contents.kinds.get(label, "")}
            for label in sorted(counts, key=str.casefold)
        }
        found: dict[str, Any] = {"version": job, "gestures": list(rows.values())}
        training = None
        try:
            if counts:
                material = sort_takes(takes)
                training = learn(material, strictness=self._file.strictness)
                self._file.offer(training.table)
                self._trained, self._done = job, ""
                found["advice"] = [*map(self._library.told, training.advice)]
                for label in rows.keys() & training.table.labels:
                    rows[label]["kind"] = kind_of(training.table, label)
                trials = Trials(material, training)
                trials.try_each_strictness()
                evaluation = trials.found
                self.suspects |= {s.take.id: s.take for s in evaluation.suspects[:_MOST_SUSPECTS]}
                found |= _figures(evaluation)
                found["advice"] = [*map(self._library.told, evaluation.advice)]
                for label in evaluation.gestures:
                    rows[label] |= _gesture(evaluation, label)
        except HandwaveError as error:
            found["problem"] = self._library.told(error)
        except _Outdated:
            raise
        except Exception as error:  # the next change of the takes must still be trained on
            logging.getLogger(__name__).exception("Training failed")
            found["problem"] = f"Training failed with {error!r}. The terminal has the details."
        if not training:
            self._file.offer(None)
        self.findings = found


def _gesture(found: Evaluation, label: str) -> dict[str, Any]:
    score = found.gestures[label]
    return {
        "score": vars(score),
        "accuracy": summary.percent(score.accuracy, 0),
        "mistakes": summary.mistakes(found, label),
    }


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
        for suspect in found.suspects[:_MOST_SUSPECTS]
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
        yield f"If the {counted(found.inferred, 'inferred label')} can be trusted."
    if found.unscored:
        yield f"It leaves out {counted(len(found.unscored), 'gesture')} with too few takes."
