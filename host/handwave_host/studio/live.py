"""Where the board's samples go: to the traces, and to the recorder or else the trial.

The board's thread only queues them, so no slow disk or page can make it miss any.
"""

import threading
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

from handwave.errors import HandwaveError
from handwave_host.board.live import RATE_HZ, Burst
from handwave_host.recordings import Library
from handwave_host.recordings.history import Step
from handwave_host.studio.recorder import Recorder
from handwave_host.studio.table_file import TableFile
from handwave_host.studio.trial import Attempt, Trial
from handwave_host.take import Take, new_label

_TRACE_S = 8
_ATTEMPTS = 12
_LOOK_S = 0.2  # for whether to stop, while no samples come
_UNWATCHED_S = 20  # a recorder that no page watches would fill the folder with chance motion


class Live:
    def __init__(self, library: Library, file: TableFile) -> None:
        self._library, self._file = library, file
        self._queue: SimpleQueue[Burst] = SimpleQueue()
        self._lock = threading.Lock()
        self._trace: deque[list[float]] = deque(maxlen=_TRACE_S * RATE_HZ)
        self._trace_lock = threading.Lock()
        self._count = self._lost = 0
        self._watched = time.monotonic()
        self._trial: Trial | None = None
        self._stopping = False
        self.recorder: Recorder | None = None
        self.problem = ""
        self.note = ""
        """What the person should know about how the last recording ended, until a page has it."""
        self.attempts: list[Attempt] = []
        """The newest first. Replaced whole."""
        self._kept: dict[str, str] = {}  # the id of the take that each attempt became
        self.version = 0
        """Of the attempts."""

    @property
    def awaits_verdict(self) -> bool:
        trial = self._trial
        return trial is not None and trial.awaits_verdict

    @property
    def pose_distances(self) -> dict[str, int]:
        trial = self._trial
        return trial.pose_distances if trial else {}

    def hear(self, burst: Burst) -> None:
        rows = burst.samples.astype(float).round(3).tolist()
        with self._trace_lock:
            self._trace.extend(rows)
            self._count += len(rows)
            self._lost += burst.lost
        self._queue.put(burst)

    def traces(self, since: int) -> dict[str, Any]:
        """The samples after the first `since`, as far as they are still kept."""
        self._watched = time.monotonic()
        with self._trace_lock:
            old = max(0, len(self._trace) - (self._count - since)) if since <= self._count else 0
            samples = list(islice(self._trace, old, None))
            return {"count": self._count, "lost": self._lost, "samples": samples}

    def record(self, recorder: Recorder | None) -> None:
        """Put `recorder` to work, in the place of the one before."""
        with self._lock:
            self.problem = self.note = ""
            self._swap(recorder)

    def keep(self, id: str, label: str) -> Step | None:
        with self._lock:
            attempt = next((a for a in self.attempts if a.id == id and not self.kept(a)), None)
            if not attempt:
                raise HandwaveError("That motion is a take already, or was too long ago.")
            self._kept[id] = attempt.take.id
            return self._library.record(attempt.take, new_label(label))

    def kept(self, attempt: Attempt) -> Take | None:
        """The take that an attempt was kept as, for as long as the folder has it."""
        return self._library.contents.takes.get(self._kept.get(attempt.id, ""))

    def stop(self) -> None:
        """`run` returns once every sample so far has been dealt with."""
        self._stopping = True

    def run(self) -> None:
        while not (self._stopping and self._queue.empty()):
            try:
                burst = self._queue.get(timeout=_LOOK_S)
            except Empty:
                continue
            with self._lock:
                # A stream that starts again, as after a replugging, does not follow the old one.
                self._deal(burst if burst.first else replace(burst, lost=1))
        self.record(None)

    def _deal(self, burst: Burst) -> None:
        if recorder := self.recorder:
            self._trial = None
            self._save(recorder.feed(burst), recorder)
            if recorder.done or self.problem:
                self._swap(None)
            elif time.monotonic() > self._watched + _UNWATCHED_S:
                self._swap(None)
                self.note = f"Recording stopped, since no page was open for {_UNWATCHED_S} s."
        elif table := self._file.table:
            if not self._trial or self._trial.table is not table:
                self._trial = Trial(table)
            for attempt in self._trial.feed(burst):
                others = [other for other in self.attempts if other.id != attempt.id]
                self.attempts = [attempt, *others][:_ATTEMPTS]
                self.version += 1

    def _swap(self, recorder: Recorder | None) -> None:
        if self.recorder:
            self._save(self.recorder.finish(), self.recorder)
            self.note = self.recorder.note
        self.recorder = recorder

    def _save(self, takes: Iterable[Take], recorder: Recorder) -> None:
        for take in takes:
            try:
                noted = replace(take, user=recorder.user, session=recorder.session)
                self._library.record(noted, recorder.label, recorder.stored_kind)
            except (HandwaveError, OSError) as error:
                reason = self._library.told(error)
                self.problem = f"The last take was not saved, and recording has stopped. {reason}"
