"""The studio's parts, wired together and kept running."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.files import PathLike
from handwave_host.recordings import Library
from handwave_host.studio.connection import Connection
from handwave_host.studio.interrupting import Requests
from handwave_host.studio.live import Live
from handwave_host.studio.older_folder import take_over
from handwave_host.studio.pictures import Pictures
from handwave_host.studio.program_file import ProgramFile
from handwave_host.studio.questions import Questions
from handwave_host.studio.simulated_hand import SimulatedHand
from handwave_host.studio.table_file import TableFile
from handwave_host.studio.trainer import Stage, Trainer
from handwave_host.tables import kind_of
from handwave_host.take import ONE_SHOT, Take

_WATCH_S = 0.5  # between two looks at the folder
_REST, _LONGEST_REST_S = 10, 5  # a look at thousands of files is followed by so many times its cost


class Workshop:
    def __init__(
        self,
        root: Path,
        port: str | None = None,
        scl: int | None = None,
        sda: int | None = None,
        sensor: PathLike | None = None,
    ) -> None:
        self.run_id = uuid.uuid4().hex
        """Tells a page that the studio was restarted, and that its versions count anew."""
        self.library = Library(root)
        self.pictures = Pictures()
        self.questions = Questions(self.library)
        self.table = TableFile(self.library)
        self.program = ProgramFile(self.library)
        self.requests = Requests()
        self.trainer = Trainer(self.library, self.table, self.requests.give_way)
        self.live = Live(self.library, self.table)
        self.connection = Connection(self.live.hear, port, scl, sda, sensor)
        self.simulated_hand = SimulatedHand()
        self.notes: list[str] = []
        """About what an older studio left pending, and could not be taken in."""
        self._stop = threading.Event()

    def find(self, id: str) -> Take | None:
        """A take of the folder, or a suspect that was cut from one of its streams."""
        takes, piece = self.library.contents.takes, self.trainer.suspects.get(id)
        if id in takes or not piece:
            return takes.get(id)
        is_there = any(t.holds(piece) and not t.has_cut_out(piece) for t in takes.values())
        return piece if is_there else None

    def replace_table(self, seen: str) -> None:
        """Replace a table that was made by other means. A kind of gesture that only it knew, as
        from `train --repeating`, is stored with the takes."""
        old = self.table.refresh()
        self.table.replace(seen)
        for row in self.trainer.findings["gestures"]:
            if old and row["label"] in old.labels and not row["said"]:
                kind = kind_of(old, row["label"])
                if kind not in (ONE_SHOT, row.get("kind")):
                    self.library.set_kind(row["label"], kind)

    @contextmanager
    def following_renames(self) -> Iterator[None]:
        """If the block gives a gesture a new name, its actions go along."""
        before = set(self.library.contents.labels)
        yield
        after = set(self.library.contents.labels)
        if len(before - after) == len(after - before) == 1:
            self.program.rename(*(before - after), *(after - before))

    def open_folder(self) -> None:
        self.notes = take_over(self.library, self.questions)

    @contextmanager
    def running(self) -> Iterator["Workshop"]:
        jobs = self._watch, self._prepare_questions, self.trainer.run, self.live.run
        threads = [threading.Thread(target=job, daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        try:
            yield self
        finally:
            self._stop.set()
            self.trainer.stop()
            self.connection.close()
            self.live.stop()
            for thread in threads:
                thread.join()

    def _prepare_questions(self) -> None:
        """The table comes first, and the takes that it measured need no measuring again."""
        self.questions.keep_ready(self._stop, lambda: self.trainer.stage == Stage.TRAINING)

    def _watch(self) -> None:
        self.open_folder()
        pause_s = 0.0
        while not self._stop.wait(pause_s):
            began = time.thread_time()
            with suppress(HandwaveError, OSError):  # a file went while it was being read
                self.library.refresh()
            self.table.refresh()
            pause_s = _WATCH_S + min(_LONGEST_REST_S, _REST * (time.thread_time() - began))
