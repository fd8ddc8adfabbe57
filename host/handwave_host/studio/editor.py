"""Changes to the folder's takes. Each is on disk at once, and can be undone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from handwave.errors import HandwaveError
from handwave.table import MAX_LABEL_BYTES
from handwave_host.recordings import Edits, append_takes, fold_edits
from handwave_host.studio.folder import Entry, Folder, stamp_of
from handwave_host.take import Take, next_name, tidy
from handwave_host.text import counted

_FULL_BYTES = 1_000_000  # adding to a file rewrites it, so a larger one would make a take wait


def checked_label(label: str) -> str:
    label = tidy(label)
    if label and not label.replace("\u200d", "").isprintable():
        raise HandwaveError("That label holds a control character. Type it anew.")
    if len(label.encode()) > MAX_LABEL_BYTES:
        raise HandwaveError(f"A label has at most {MAX_LABEL_BYTES} bytes. Shorten it.")
    return label


class Editor:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._history: list[tuple[str, Callable[[], object]]] = []

    @property
    def last(self) -> str | None:
        """The change that `undo` would take back."""
        return next((told for told, _ in self._history[-1:]), None)

    def relabel(self, ids: Sequence[str], label: str) -> None:
        told = f"Relabelled {counted(len(ids), 'take')}"
        with self._folder.lock:
            undo = self._edit(self._folder.find(ids), label)
            self._history.append((told, undo))

    def delete(self, ids: Sequence[str]) -> None:
        with self._folder.lock:
            undo = self._edit(self._folder.find(ids), None)
            self._history.append((f"Deleted {counted(len(ids), 'take')}", undo))

    def record(self, take: Take, label: str) -> None:
        """Add a take from the board, under the next free name for its label."""
        with self._folder.lock:
            name = next_name(label, self._folder.names())
            self.add([replace(take, name=name, label=label)], "takes", f"Recorded {name}")

    def add(self, takes: list[Take], stem: str, told: str, instead: Sequence[Entry] = ()) -> None:
        """Append `takes` to STEM.csv, or STEM-2.csv once that is full, then delete `instead`."""
        with self._folder.lock:
            path = self._file_for(stem)
            names = {take.name for take in append_takes(path, takes)}
            entries = self._folder.refresh([path]).entries.values()
            added = [e.id for e in entries if e.file == path and e.take.name in names]
            restore = self._edit(instead, None)

            def undo() -> None:
                self._edit(self._folder.find(added), None)
                restore()

            self._history.append((told, undo))

    def undo(self) -> None:
        with self._folder.lock:
            if not self._history:
                raise HandwaveError("There is nothing to undo.")
            self._history.pop()[1]()

    def fold(self) -> list[str]:
        """Write the pending edits into their files. Returns what could not be written."""
        notes = []
        with self._folder.lock:
            self._folder.refresh()
            self._history.clear()
            for path in self._folder.files:
                try:
                    notes.append(self._folder.overruled(path, len(fold_edits(path))))
                except HandwaveError as error:
                    notes.append(self._folder.told(error))
            self._folder.refresh()
        return list(filter(None, notes))

    def _edit(self, entries: Iterable[Entry], label: str | None) -> Callable[[], None]:
        """Relabel, or with None delete. Returns what takes that back."""
        by_file = defaultdict(list)
        for entry in entries:
            by_file[self._folder.path(self._folder.name_of(entry.file))].append(entry.take)
        steps = {}
        for file, takes in by_file.items():
            edits = Edits(file)
            if label is None:
                edits.delete(takes)
            else:
                edits.relabel(takes, label)
            steps[edits] = edits.steps()[-1]
        self._folder.refresh(by_file)

        def undo() -> None:
            for edits, step in steps.items():
                edits.withdraw(step)
            self._folder.refresh(by_file)

        return undo

    def _file_for(self, stem: str) -> Path:
        for number in count(1):
            path = self._folder.root / f"{stem}{f'-{number}' * (number > 1)}.csv"
            self._folder.refresh([path])
            stamp = stamp_of(path)
            fits = not stamp or (stamp[1] < _FULL_BYTES and path in self._folder.files)
            if fits and self._folder.holds(path):
                break
        return path
