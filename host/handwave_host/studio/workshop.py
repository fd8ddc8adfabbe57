"""The studio's parts, wired together and kept running."""

import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.studio.connection import Connection
from handwave_host.studio.editor import Editor, checked_label
from handwave_host.studio.folder import Folder
from handwave_host.studio.hand import Hand
from handwave_host.studio.live import Live
from handwave_host.studio.pictures import Pictures
from handwave_host.studio.pile import Pile
from handwave_host.studio.table_file import TableFile
from handwave_host.studio.trainer import Trainer

_WATCH_S = 0.5


class Workshop:
    def __init__(
        self, root: Path, port: str | None = None, scl: int | None = None, sda: int | None = None
    ) -> None:
        self.run_id = uuid.uuid4().hex
        self.folder = Folder(root)
        self.editor = Editor(self.folder)
        self.pictures = Pictures()
        self.pile = Pile(self.folder, self.editor)
        self.table = TableFile(self.folder)
        self.trainer = Trainer(self.folder, self.table)
        self.live = Live(self.editor, self.table)
        self.connection = Connection(self.live.hear, port, scl, sda)
        self.hand = Hand()
        self.notes: list[str] = []
        """About edits that could not be written into their files, at the start or the end."""
        self._stop = threading.Event()

    def relabel(self, ids: Sequence[str], label: str) -> None:
        """A repeating gesture that is renamed stays one."""
        label, old = checked_label(label), {entry.take.label for entry in self.folder.find(ids)}
        if label not in self.folder.contents.labels:
            self.trainer.set_repeating(label, old <= self.trainer.forced)
        self.editor.relabel(ids, label)

    @contextmanager
    def running(self) -> Iterator["Workshop"]:
        jobs = self._watch, self.trainer.run, self.live.run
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
            self.notes = self.editor.fold()

    def _watch(self) -> None:
        self.notes = self.editor.fold()  # those of a run that was killed
        pause_s = 0.0
        while not self._stop.wait(pause_s):
            began = time.thread_time()
            with suppress(HandwaveError, OSError):  # a file went while it was being read
                self.folder.refresh()
            self.table.refresh()
            pause_s = _WATCH_S + min(5, 10 * (time.thread_time() - began))
