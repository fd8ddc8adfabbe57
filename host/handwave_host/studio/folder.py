"""The recordings in the studio's folder, as they are on disk now."""

import hashlib
import threading
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.recordings import Edits, find_files
from handwave_host.recordings.journal import edited
from handwave_host.recordings.layout import named_apart, open_recordings
from handwave_host.recordings.parsing import takes_in, takes_in_each
from handwave_host.recordings.reading import is_answer_sheet
from handwave_host.take import Take, respelled
from handwave_host.text import counted

Stamp = tuple[int, int, int] | None


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def digest(*parts: bytes) -> str:
    return hashlib.blake2b(b"\0".join(parts), digest_size=10).hexdigest()


def motion_of(take: Take) -> str:
    """The same for every copy of a take, whatever its name and label."""
    return digest(take.samples.tobytes())


@dataclass(frozen=True, eq=False)
class Entry:
    """A take in a file. Its `id` changes with it, so a page cannot edit what it has not seen."""

    id: str
    file: Path
    take: Take
    motion: str


@dataclass(frozen=True, eq=False)
class Contents:
    """The folder at one moment."""

    entries: dict[str, Entry] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    @cached_property
    def version(self) -> str:
        return digest(*(text.encode(errors="replace") for text in [*self.entries, *self.problems]))

    @cached_property
    def takes(self) -> dict[Take, Entry]:
        """The takes as `read_takes` would give them, and where each is stored."""
        entries = self.entries.values()
        takes = respelled(named_apart([entry.take for entry in entries]))
        return dict(zip(takes, entries, strict=True))

    @cached_property
    def labels(self) -> set[str]:
        return {entry.take.label for entry in self.entries.values()}

    @cached_property
    def labelled_motion(self) -> set[str]:
        """An unlabelled take with such motion has had its turn: labelling made a copy of it."""
        return {entry.motion for entry in self.entries.values() if entry.take.label}


@dataclass
class _File:
    edits: Edits
    stamp: Stamp
    stored: list[Take] = field(default_factory=list)
    problem: str = ""
    edits_stamp: Stamp = None
    entries: list[Entry] = field(default_factory=list)
    overruled: int = 0


class Folder:
    """Reads again only the files that changed. `contents` may be read from any thread."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.lock = threading.RLock()
        self.contents = Contents()
        self.was_read = False
        self._files: dict[Path, _File] = {}
        self._trouble = self._told = ""  # with the folder as a whole

    def holds(self, path: Path) -> bool:
        """Whether neither `path` nor the journal of its edits is a link to somewhere else."""
        return all(p.resolve().is_relative_to(self.root) for p in (path, Edits(path).path))

    def path(self, name: str) -> Path:
        if not self.holds(self.root / name):
            raise HandwaveError(self._outside(self.root / name))
        return self.root / name

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def told(self, error: Exception) -> str:
        """A message, with its paths from the folder on."""
        return str(error).replace(str(self.root / "_")[:-1], "")

    @property
    def files(self) -> list[Path]:
        return [path for path, file in self._files.items() if not file.problem]

    def names(self) -> set[str]:
        """Of every stored take, also those whose deletion can still be undone."""
        return {take.name for file in self._files.values() for take in file.stored}

    def find(self, ids: Collection[str]) -> list[Entry]:
        """Takes by their ids, if their files still hold them."""
        known = self.contents.entries
        entries = self.refresh({known[id].file for id in ids if id in known}).entries
        try:
            return [entries[id] for id in ids]
        except KeyError:
            raise HandwaveError(
                "That take was changed elsewhere a moment ago, so nothing was done. Look again."
            ) from None

    def refresh(self, only: Iterable[Path] | None = None) -> Contents:
        """Look at the whole folder again, or at some of its files."""
        whole = only is None
        if only is None:  # outside the lock, since in thousands of files it takes a while
            only = [path for path in {*self._list(), *self._files} if self._has_changed(path)]
        with self.lock:
            if stale := [path for path in only if self._has_changed(path)]:
                self._update(stale)
            if stale or self._trouble != self._told:
                self._publish()
            self.was_read |= whole
            return self.contents

    def _has_changed(self, path: Path) -> bool:
        if not (file := self._files.get(path)):
            return path.exists()
        return (file.stamp, file.edits_stamp) != (stamp_of(path), stamp_of(file.edits.path))

    def _update(self, paths: list[Path]) -> None:
        stamps = {path: stamp_of(path) for path in sorted(paths)}
        kept = {path: f for path, f in self._files.items() if stamps.get(path, f.stamp) == f.stamp}
        new = {p: _File(Edits(p), stamp) for p, stamp in stamps.items() if stamp and p not in kept}
        self._read(new)
        files = dict(sorted((kept | new).items()))
        for path in stamps.keys() & files.keys():
            self._apply_edits(path, files[path])
        self._files = files

    def _publish(self) -> None:
        self._told = self._trouble
        problems = [self._told]
        for path, file in self._files.items():
            problems += [file.problem, self.overruled(path, file.overruled)]
        entries = {entry.id: entry for file in self._files.values() for entry in file.entries}
        found = Contents(entries, list(filter(None, problems)))
        if found.version != self.contents.version:
            self.contents = found

    def overruled(self, path: Path, count: int) -> str:
        if not count:
            return ""
        return (
            f"{self.name_of(path)} was changed outside the studio. The file stands, and "
            f"{counted(count, 'edit')} made here to the same takes gave way."
        )

    def _list(self) -> list[Path]:
        found, trouble = [], ""
        try:
            found = find_files(self.root)
        except HandwaveError as error:
            trouble = "" if "holds no" in str(error) else str(error)
        self._trouble = trouble
        return found

    def _outside(self, path: Path) -> str:
        return (
            f"{self.name_of(path)} leads out of the folder, so the studio leaves it alone. "
            "Put a copy in its place."
        )

    def _read(self, files: dict[Path, _File]) -> None:
        wanted = []
        for path, file in files.items():
            if not self.holds(path):
                file.problem = self._outside(path)
            elif file.stamp and file.stamp[1] and not is_answer_sheet(path):
                wanted.append(path)
        with suppress(HandwaveError):  # together is faster; alone, one bad file spoils no other
            for path, takes in zip(
                wanted, takes_in_each(map(open_recordings, wanted)), strict=True
            ):
                files[path].stored = takes
        for path in (path for path in wanted if not files[path].stored):
            try:
                files[path].stored = takes_in(open_recordings(path))
            except HandwaveError as error:
                files[path].problem = f"Left out: {self.told(error)}"

    def _apply_edits(self, path: Path, file: _File) -> None:
        stamp = stamp_of(file.edits.path)
        takes, overruled = edited(file.stored, file.edits.steps() if file.stored else [])
        file.edits_stamp, file.overruled = stamp, len(overruled)
        file.entries = [self._entry(path, take) for take in takes]

    def _entry(self, path: Path, take: Take) -> Entry:
        """The old entry of a take that is unchanged, since training remembers what it measured."""
        motion = motion_of(take)
        notes = motion, take.name, take.label, take.label_source, take.user, take.session
        id = digest(bytes(path), take.times_s.tobytes(), *map(str.encode, notes))
        return self.contents.entries.get(id) or Entry(id, path, take, motion)
