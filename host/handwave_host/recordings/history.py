"""Changes to the takes of a folder's files, made as steps that can be undone and redone.

The files are always up to date. Each step is a small file in .handwave/history that says what its
takes were before and after it, and the rows of takes that it removed lie beside it.
"""

import json
import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from handwave.errors import HandwaveError
from handwave_host.files import Batch, PathLike, is_inside, locked
from handwave_host.recordings import provenance
from handwave_host.recordings.layout import PRIVATE, named_apart, open_recordings
from handwave_host.recordings.reading import read_each
from handwave_host.recordings.writing import Revision, fold_edits
from handwave_host.take import CLEARED, GIVEN, INFERRED, Take, by_id, new_label
from handwave_host.text import counted

MOST_STEPS = 500

DONE, UNDONE, PASSED = "done", "undone", "passed"
"""A step is passed once it can be neither undone nor redone. The rows that it removed stay."""

_STEP_FILE = re.compile(rf"(\d+)-([0-9a-f]+)\.({DONE}|{UNDONE}|{PASSED})")

Revised = Mapping[Path, Mapping[Take, Take | None]]
"""By file, takes as they were and as they are now. A take that was removed is None."""


class Marks(NamedTuple):
    """What a step can change about a take."""

    label: str
    label_source: str
    kind: str

    @classmethod
    def of(cls, take: Take) -> "Marks":
        return cls(take.label, take.label_source, take.kind)


class Change(NamedTuple):
    """Marks are None while the take is not in the file."""

    file: str
    take: str
    id: str
    before: Marks | None
    after: Marks | None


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
    number: int
    id: str
    state: str
    path: Path


class History:
    """Threads and processes may share one. `read` gives a file's takes as they are now.

    `revised` is told of the files in which a step has changed or removed takes, and added none.
    """

    def __init__(
        self,
        root: Path,
        read: Callable[[Path], list[Take]] | None = None,
        revised: Callable[[Revised], None] = lambda _: None,
    ) -> None:
        self.root = root.resolve()
        self._folder = self.root / PRIVATE / "history"
        self._read = read or (lambda path: next(read_each([path])))
        self._revised = revised
        self._steps: dict[str, Step | None] = {}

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
                added |= {} if old else {changes[-1]: take}
        if not changes:
            return None
        step = Step(uuid.uuid4().hex, told, changes)
        with locked(self._folder):
            entries = self._entries()
            self._carry_out(step, changes, added, self._next_path(entries, step, DONE))
            for entry in entries:
                if entry.state == UNDONE:
                    entry.path.rename(entry.path.with_suffix(f".{PASSED}"))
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
            changes = step.changes
            if to == UNDONE:
                changes = [c._replace(before=c.after, after=c.before) for c in changes]
            try:
                self._carry_out(step, changes, {})
            except Outdated as error:
                if entry is alike[-1]:  # else it would bar the way to the steps before it
                    entry.path.rename(entry.path.with_suffix(f".{PASSED}"))
                raise Outdated(f"“{step.told}” cannot be {doing}. {error}") from error
            entry.path.rename(self._next_path(entries, step, to))
        return step

    def _carry_out(
        self,
        step: Step,
        changes: list[Change],
        added: Mapping[Change, Take],
        new_at: Path | None = None,
    ) -> None:
        """A change that is already made is passed over, so a step that a kill has cut short can
        be undone or made again."""
        by_file = defaultdict(list)
        for change in changes:
            by_file[self.root / change.file].append(change)
        strays = (path for path in (self._folder, *by_file) if not is_inside(path, self.root))
        if stray := next(strays, None):
            raise HandwaveError(f"{stray} leads out of {self.root}. Put a copy in its place.")
        for path in by_file:
            fold_edits(path)
        revised = {}
        with ExitStack() as locks, Batch() as batch:
            for path in sorted({path.resolve() for path in by_file}):
                locks.enter_context(locked(path))
            if new_at:
                batch.write(new_at, json.dumps([step.told, step.changes]).encode())
            for number, (path, some) in enumerate(by_file.items()):
                rows = self._folder / f"{step.id}.{number}.csv"
                revision = self._revision(path, some, added, rows)
                written = _written(path, some, is_undo=changes is not step.changes)
                with batch.open(path) as out:
                    if removed := revision.write(out):
                        batch.write(rows, removed)
                if written is not None:
                    provenance.note_written(batch, path, written)
                if revision.changed and not (revision.added or revision.restored):
                    revised[path] = revision.changed
        if revised:
            self._revised(revised)

    def _revision(
        self, path: Path, changes: list[Change], added: Mapping[Change, Take], rows: Path
    ) -> Revision:
        revision = Revision(path)
        takes = self._read(path) if revision.sheet.text else []
        exact = {(take.id, take.name): take for take in takes}
        named = {(change.id, change.take) for change in changes}
        renamed = by_id(take for key, take in exact.items() if key not in named)
        coming = []
        for change in changes:
            take = exact.get((change.id, change.take))
            if not take and change.before and renamed.get(change.id):
                take = renamed[change.id].pop(0)
            now = take and Marks.of(take)
            if now not in (change.before, change.after):
                raise Outdated(f"{change.take} has been changed since, so nothing was done.")
            if take and now != change.after:
                after = change.after
                revision.changed[take] = after and replace(take, **after._asdict())
            elif now != change.after:
                coming.append(change)
        used = [take.name for take in takes]
        revision.added = named_apart([added[c] for c in coming if c in added], used)
        if wanted := {change.take for change in coming if change not in added}:
            if not rows.exists():
                raise Outdated(f"{rows} is gone, so nothing was done.")
            back = [take for take in next(read_each([rows])) if take.name in wanted]
            names = zip(back, named_apart(back, used), strict=True)
            revision.restored = open_recordings(rows)
            revision.restored_as = {old.name: new.name for old, new in names}
        return revision

    def _entries(self) -> list[_Entry]:
        paths = self._folder.iterdir() if self._folder.is_dir() else ()
        found = ((_STEP_FILE.fullmatch(path.name), path) for path in paths)
        return sorted(_Entry(int(m[1]), m[2], m[3], path) for m, path in found if m)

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


def _written(path: Path, changes: list[Change], is_undo: bool) -> provenance.Written | None:
    """The note of what Handwave wrote into the file, if the changes alter it."""
    was = provenance.labels_written(path)
    written = dict(was)
    for _, _, id, before, after in changes:
        if after and after.label_source == INFERRED:
            written[id] = [after.label]
        elif before and before.label_source == INFERRED and is_undo and not after:
            written.pop(id, None)  # taking back an inference deletes no take
    return None if written == was and path.exists() else written


def relabelled(take: Take, label: str) -> Take:
    """`take` after a person has given it `label`, which may be empty."""
    source = take.label_source and GIVEN if label else CLEARED if take.is_inferred else ""
    return replace(take, label=label, label_source=source)


def named(takes: Sequence[Take]) -> str:
    return takes[0].name if len(takes) == 1 else counted(len(takes), "take")


class Edits:
    """Relabels and deletes takes of one file, as `read_takes(file)` last gave them.

    Each call changes the file at once, and is one step to undo.
    """

    def __init__(self, file: PathLike) -> None:
        self.file = Path(file).resolve()
        self._history = History(self.file.parent)

    def relabel(self, takes: Iterable[Take], label: str) -> None:
        label = label and new_label(label)
        found = self._stored(takes)
        edits = [Edit(self.file, take, relabelled(take, label)) for take in found]
        self._history.commit(f"Relabelled {named(found)}", edits)

    def delete(self, takes: Iterable[Take]) -> None:
        found = self._stored(takes)
        self._history.commit(f"Deleted {named(found)}", (Edit(self.file, t, None) for t in found))

    def undo(self) -> list[Change]:
        """Take back the file's last step. Returns its changes, or none if there was no step."""
        return self._last(DONE, self._history.undo)

    def redo(self) -> list[Change]:
        return self._last(UNDONE, self._history.redo)

    def _last(self, state: str, turn: Callable[[str], Step]) -> list[Change]:
        steps = self._history.steps(state)
        own = [step for step in steps if {c.file for c in step.changes} == {self.file.name}]
        return turn(own[-1].id).changes if own else []

    def _stored(self, takes: Iterable[Take]) -> list[Take]:
        """The takes with their labels spelled as in the file."""
        stored = {(take.id, take.name): take for take in next(read_each([self.file]))}
        return [stored.get((take.id, take.name), take) for take in takes]
