"""Changes to the takes of a folder's files, made as steps that can be undone and redone.

The files are always up to date. Each step is a small file in .handwave/history that says what its
takes were before and after it, and the rows of takes that it removed lie beside it.
"""

import json
import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from handwave.errors import HandwaveError
from handwave_host.files import Batch, is_inside, locked
from handwave_host.recordings import provenance
from handwave_host.recordings.layout import PRIVATE, named_apart, open_recordings
from handwave_host.recordings.pending_edits import fold_edits
from handwave_host.recordings.reading import read_file
from handwave_host.recordings.revision import Revision
from handwave_host.take import INFERRED, Take, by_id

MOST_STEPS = 500

DONE, UNDONE, PASSED = "done", "undone", "passed"
"""A step is passed once it can be neither undone nor redone. The rows that it removed stay."""

_STEP_FILE = re.compile(rf"(?P<number>\d+)-(?P<id>[0-9a-f]+)\.(?P<state>{DONE}|{UNDONE}|{PASSED})")

Revised = Mapping[Path, list[Take]]
"""Files that a step has just changed, each with the takes that it has now."""


class Marks(NamedTuple):
    """What a step can change about a take."""

    label: str
    label_source: str
    kind: str

    @classmethod
    def of(cls, take: Take) -> "Marks":
        return cls(take.label, take.label_source, take.kind)


class Change(NamedTuple):
    """What a step did to one take. Its marks are None while it is not in the file."""

    file: str
    take: str
    id: str
    before: Marks | None
    after: Marks | None

    def reversed(self) -> "Change":
        return self._replace(before=self.after, after=self.before)


class Edit(NamedTuple):
    """A change that is asked for. Without `old` it adds a take, and without `new` removes one."""

    file: Path
    old: Take | None
    new: Take | None


@dataclass(frozen=True)
class Step:
    id: str
    told: str
    """What it did, such as "Deleted circle-3"."""
    changes: list[Change]


class Outdated(HandwaveError):
    """A take is no longer as a step expects it."""


class _Entry(NamedTuple):
    """A step as the name of its file tells it."""

    number: int
    id: str
    state: str
    path: Path

    def mark_passed(self) -> None:
        self.path.rename(self.path.with_suffix(f".{PASSED}"))


class _Removal(NamedTuple):
    """A file's takes around a step that removed some, which is often undone at once."""

    step: str
    before: list[Take]
    after: list[Take]


class History:
    """Threads and processes may share one. `read` gives a file's takes as they are now.

    `revised` is told of a step's files wherever their takes are known without reading them.
    """

    def __init__(
        self,
        root: Path,
        read: Callable[[Path], list[Take]] = read_file,
        revised: Callable[[Revised], None] = lambda _: None,
    ) -> None:
        self.root = root.resolve()
        self._folder = self.root / PRIVATE / "history"
        self._read = read
        self._revised = revised
        self._steps: dict[str, Step | None] = {}
        self._removals: dict[Path, _Removal] = {}  # the latest of each file

    def steps(self, state: str = DONE) -> list[Step]:
        """The latest to have been done, or undone, comes last."""
        found = (self._step(entry) for entry in self._entries() if entry.state == state)
        return [step for step in found if step]

    def commit(self, told: str, edits: Iterable[Edit]) -> Step | None:
        """Make the edits as one step, or raise and make none. None if they change nothing."""
        changes, added = [], dict[Change, Take]()
        for file, old, new in edits:
            before, after = (Marks.of(take) if take else None for take in (old, new))
            if (take := old or new) and before != after:
                name = file.relative_to(self.root).as_posix()
                changes.append(Change(name, take.name, take.id, before, after))
                if not old:
                    added[changes[-1]] = take
        if not changes:
            return None
        step = Step(uuid.uuid4().hex, told, changes)
        with locked(self._folder):
            entries = self._entries()
            self._carry_out(step, added, new_entry=self._next_path(entries, step, DONE))
            for entry in entries:
                if entry.state == UNDONE:
                    entry.mark_passed()
            for entry in entries[: 1 - MOST_STEPS]:
                for path in self._folder.glob(f"*{entry.id}.*"):
                    path.unlink()
        return step

    def undo(self, id: str) -> Step:
        """Take back that very step, or raise and change nothing."""
        return self._turn(id, DONE, UNDONE)

    def redo(self, id: str) -> Step:
        return self._turn(id, UNDONE, DONE)

    def _turn(self, id: str, state: str, to: str) -> Step:
        with locked(self._folder):
            entries = self._entries()
            alike = [entry for entry in entries if entry.state == state]
            entry = next((entry for entry in alike if entry.id == id), None)
            doing = "undone" if to == UNDONE else "redone"
            if not entry or not (step := self._step(entry)):
                raise HandwaveError(f"That step has been {doing} already, or is too long ago.")
            try:
                self._carry_out(step, {}, is_undo=to == UNDONE)
            except Outdated as error:
                if entry is alike[-1]:  # else it would bar the way to the steps before it
                    entry.mark_passed()
                raise Outdated(f"“{step.told}” cannot be {doing}. {error}") from error
            entry.path.rename(self._next_path(entries, step, to))
        return step

    def _carry_out(
        self,
        step: Step,
        added: Mapping[Change, Take],
        is_undo: bool = False,
        new_entry: Path | None = None,
    ) -> None:
        """Write all the files that the step changes, and its entry if it is new, or write none."""
        by_file = defaultdict(list)
        for change in step.changes:
            by_file[self.root / change.file].append(change.reversed() if is_undo else change)
        for path in self._folder, *by_file:
            if not is_inside(path, self.root):
                raise HandwaveError(f"{path} leads out of {self.root}. Put a copy in its place.")
        for path in by_file:
            fold_edits(path)
        revised = {}
        with ExitStack() as locks, Batch() as batch:
            for path in sorted({path.resolve() for path in by_file}):
                locks.enter_context(locked(path))
            if new_entry:
                batch.write(new_entry, json.dumps([step.told, step.changes]).encode())
            for number, (path, changes) in enumerate(by_file.items()):
                removed_rows = self._folder / f"{step.id}.{number}.csv"
                revision = Revision(path)
                stored = self._read(path) if revision.sheet.text else []
                _plan(revision, stored, changes, added, removed_rows)
                with batch.open(path) as out:
                    if removed := revision.write(out):
                        batch.write(removed_rows, removed)
                if (written := _note_after(path, changes, is_undo)) is not None:
                    provenance.note_written(batch, path, written)
                if (takes := self._takes_after(step, revision, stored)) is not None:
                    revised[path] = takes
        if revised:
            self._revised(revised)

    def _takes_after(self, step: Step, revision: Revision, stored: list[Take]) -> list[Take] | None:
        """None if only reading the new file can tell."""
        removal = self._removals.pop(revision.path, None)
        if revision.restored:
            is_reversal = removal and removal.step == step.id and removal.after == stored
            return removal.before if removal and is_reversal else None
        if revision.added or not revision.changed:
            return None
        changed = (revision.changed.get(take, take) for take in stored)
        takes = [take for take in changed if take]
        if len(takes) < len(stored):
            self._removals[revision.path] = _Removal(step.id, stored, takes)
        return takes

    def _entries(self) -> list[_Entry]:
        paths = self._folder.iterdir() if self._folder.is_dir() else ()
        return sorted(
            _Entry(int(name["number"]), name["id"], name["state"], path)
            for path in paths
            if (name := _STEP_FILE.fullmatch(path.name))
        )

    def _next_path(self, entries: list[_Entry], step: Step, state: str) -> Path:
        return self._folder / f"{entries[-1].number + 1 if entries else 1:06}-{step.id}.{state}"

    def _step(self, entry: _Entry) -> Step | None:
        """None if its file is damaged, or was renamed a moment ago."""
        with suppress(OSError, ValueError, TypeError):
            if entry.id not in self._steps:
                told, rows = json.loads(entry.path.read_bytes())
                changes = [
                    Change(file, take, id, before and Marks(*before), after and Marks(*after))
                    for file, take, id, before, after in rows
                ]
                self._steps[entry.id] = Step(entry.id, told, changes)
        return self._steps.get(entry.id)


def _plan(
    revision: Revision,
    takes: list[Take],
    changes: list[Change],
    added: Mapping[Change, Take],
    removed_rows: Path,
) -> None:
    """Put the changes to a file's `takes` into `revision`. One that is already made is passed
    over, so a step that a kill has cut short can be undone or made again."""
    new, returning = [], set()
    for change, take in zip(changes, _takes_of(changes, takes), strict=True):
        now = take and Marks.of(take)
        if now == change.after:
            continue
        if now != change.before:
            raise Outdated(f"{change.take} has been changed since, so nothing was done.")
        if take:
            revision.changed[take] = change.after and replace(take, **change.after._asdict())
        elif change in added:
            new.append(added[change])
        else:
            returning.add(change.take)
    used = [take.name for take in takes]
    revision.added = named_apart(new, used)
    if returning:
        if not removed_rows.exists():
            raise Outdated(f"{removed_rows} is gone, so nothing was done.")
        back = [take for take in read_file(removed_rows) if take.name in returning]
        renamed = zip(back, named_apart(back, used), strict=True)
        revision.restored = open_recordings(removed_rows)
        revision.restored_as = {was.name: take.name for was, take in renamed}


def _takes_of(changes: list[Change], takes: list[Take]) -> Iterator[Take | None]:
    """The take that each change is about, even if an editor has renamed it since."""
    exact = {(take.id, take.name): take for take in takes}
    named = {(change.id, change.take) for change in changes}
    renamed = by_id(take for key, take in exact.items() if key not in named)
    for change in changes:
        take = exact.get((change.id, change.take))
        if not take and change.before and renamed.get(change.id):
            take = renamed[change.id].pop(0)
        yield take


def _note_after(path: Path, changes: list[Change], is_undo: bool) -> provenance.Written | None:
    """The note of the labels that Handwave wrote into the file. None if it stays as it is."""
    was = provenance.labels_written(path)
    written = dict(was)
    for change in changes:
        before, after = change.before, change.after
        if after and after.label_source == INFERRED:
            written[change.id] = [after.label]
        elif before and before.label_source == INFERRED and is_undo and not after:
            written.pop(change.id, None)  # taking back an inference deletes no take
    return None if written == was and path.exists() else written
