"""Trains and evaluates in the background, whenever the labelled takes change."""

import functools
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from typing import Any, NamedTuple

from handwave.errors import HandwaveError
from handwave_host.learn.evaluation import Trials
from handwave_host.learn.sorting import sort_takes
from handwave_host.learn.training import learn
from handwave_host.recordings import Library
from handwave_host.recordings.folder import Contents, digest, fingerprint
from handwave_host.studio.findings import MOST_SUSPECTS, Findings
from handwave_host.studio.interrupting import Interrupted, check_between_steps
from handwave_host.studio.table_file import TableFile
from handwave_host.take import BACKGROUND, Take

_LOOK_S = 0.1


class Stage(StrEnum):
    TRAINING = "training"
    TESTING = "testing"  # the table is up to date
    COMPARING = "comparing"  # so are the findings, but for those of each strictness
    DONE = ""


class _Job(NamedTuple):
    """All that the table depends on."""

    takes: str
    strictness: str


class Trainer:
    def __init__(self, library: Library, file: TableFile, give_way: Callable[[], None]) -> None:
        """`give_way` is called between the steps of the work, and may hold it up."""
        self._library, self._file, self._give_way = library, file, give_way
        self._stop = threading.Event()
        self._digest = functools.lru_cache(1)(_digest_of_labelled)
        self._reached: dict[_Job, Stage] = {}  # of the last job that got anywhere
        self.findings: dict[str, Any] = {"gestures": []}
        """For the page. Replaced whole, and then `version` changes."""
        self.version = 0
        self.suspects: dict[str, Take] = {}
        """By id. Some were cut from streams, and so are in no file."""

    @property
    def stage(self) -> Stage:
        return self._reached.get(self._job(self._library.contents), Stage.TRAINING)

    def stop(self) -> None:
        self._stop.set()

    def run(self) -> None:
        while not self._stop.wait(_LOOK_S):
            if self._library.was_read and self.stage != Stage.DONE:
                with suppress(Interrupted):
                    self._work(self._library.contents)

    def _job(self, contents: Contents) -> _Job:
        return _Job(self._digest(contents), self._file.strictness)

    def _is_wanted(self, job: _Job) -> bool:
        self._give_way()
        return not self._stop.is_set() and job == self._job(self._library.contents)

    def _work(self, contents: Contents) -> None:
        job, found = self._job(contents), Findings(contents)
        check_between_steps(lambda: self._is_wanted(job))
        try:
            if set(contents.labels) - {BACKGROUND}:
                self._train_and_test(job, found)
        except HandwaveError as error:
            found.problem = str(error)
        except Interrupted:
            raise
        except Exception as error:  # the next change of the takes must still be trained on
            logging.getLogger(__name__).exception("Training failed")
            found.problem = f"Training failed with {error!r}. The terminal has the details."
        if not found.training:
            self._file.offer(None)
        self._publish(found)
        self._reached = {job: Stage.DONE}

    def _train_and_test(self, job: _Job, found: Findings) -> None:
        material = sort_takes([take for take in found.contents.takes.values() if take.label])
        found.training = learn(material, strictness=job.strictness)
        self._file.offer(found.training.table)
        self._reached = {job: Stage.TESTING}

        trials = Trials(material, found.training)
        found.evaluation = trials.found
        self.suspects |= {s.take.id: s.take for s in trials.found.suspects[:MOST_SUSPECTS]}
        self._publish(found)
        self._reached = {job: Stage.COMPARING}
        trials.try_each_strictness()

    def _publish(self, found: Findings) -> None:
        told = self._library.told
        advice = [told(sentence) for sentence in found.advice]
        self.findings = found.view() | {"advice": advice, "problem": told(found.problem)}
        self.version += 1


def _digest_of_labelled(contents: Contents) -> str:
    return digest(*(fingerprint(take) for take in contents.takes.values() if take.label))
