"""The recordings in the studio's folder, as they are on disk now."""

import hashlib
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.recordings import Edits, find_files
from handwave_host.recordings.journal import edited
from handwave_host.recordings.layout import named_apart, open_recordings
from handwave_host.recordings.parsing import takes_in, takes_in_each
from handwave_host.recordings.reading import _is_answer_sheet
from handwave_host.take import Take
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
        return dict(zip(named_apart([entry.take for entry in entries]), entries, strict=True))

    @cached_property
    def labelled_motion(self) -> set[str]:
        """An unlabelled take with such motion has had its turn: labelling made a copy of it."""
        return {entry.motion for entry in self.entries.values() if entry.take.label}


@dataclass
class _File:
    stamp: Stamp = None
    stored: list[Take] = field(default_factory=list)
    problem: str = ""
    edits_stamp: Stamp = None
    entries: list[Entry] | None = None
    overruled: int = 0


class Folder:
    """Reads again only the files that changed. `contents` may be read from any thread."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.lock = threading.RLock()
        self.contents = Contents()
        self.was_read = False
        self._files: dict[Path, _File] = {}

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

    def find(self, ids: Iterable[str]) -> list[Entry]:
        entries = self.refresh().entries
        try:
            return [entries[id] for id in ids]
        except KeyError:
            raise HandwaveError(
                "That take was changed elsewhere a moment ago, so nothing was done. Look again."
            ) from None

    def refresh(self) -> Contents:
        with self.lock:
            paths, problems = self._list()
            files = {path: self._files.get(path) or _File() for path in paths}
            stamps = {path: stamp_of(path) for path in paths}
            changed = {
                path: _File(stamps[path]) for path in paths if files[path].stamp != stamps[path]
            }
            self._read(changed)
            self._files = files | changed
            for path, file in self._files.items():
                self._apply_edits(path, file)
                problems += filter(None, [file.problem, self.overruled(path, file.overruled)])
            entries = (entry for file in self._files.values() for entry in file.entries or [])
            found = Contents({entry.id: entry for entry in entries}, problems)
            if found.version != self.contents.version:
                self.contents = found
            self.was_read = True
            return self.contents

    def overruled(self, path: Path, count: int) -> str:
        return bool(count) * (
            f"{self.name_of(path)} was changed outside the studio. The file stands, and "
            f"{counted(count, 'edit')} made here to the same takes gave way."
        )

    def _list(self) -> tuple[list[Path], list[str]]:
        try:
            return find_files(self.root), []
        except (HandwaveError, OSError) as error:
            return [], [] if "holds no" in str(error) else [str(error)]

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
            elif file.stamp and file.stamp[1] and not _is_answer_sheet(path):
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
        edits = Edits(path)
        stamp = stamp_of(edits.path)
        if file.entries is not None and stamp == file.edits_stamp:
            return
        takes, overruled = edited(file.stored, edits.steps() if file.stored else [])
        file.edits_stamp, file.overruled = stamp, len(overruled)
        file.entries = [self._entry(path, take) for take in takes]

    def _entry(self, path: Path, take: Take) -> Entry:
        """The old entry of a take that is unchanged, since training remembers what it measured."""
        motion = motion_of(take)
        notes = motion, take.name, take.label, take.label_source, take.user, take.session
        id = digest(bytes(path), take.times_s.tobytes(), *map(str.encode, notes))
        return self.contents.entries.get(id) or Entry(id, path, take, motion)
