"""The recordings in a folder, as they are on disk now."""

import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

from handwave.errors import HandwaveError
from handwave_host.files import Stamp, is_inside, refuse_size, stamp_of
from handwave_host.recordings.answers import is_answer_sheet
from handwave_host.recordings.history import Marks, Revised
from handwave_host.recordings.layout import named_apart
from handwave_host.recordings.pending_edits import edits_path
from handwave_host.recordings.reading import merged, read_each, walk
from handwave_host.take import Take, disagreements, distinct, kinds_of

_NO_RECORDINGS = "It is empty, or an answer sheet."
_fingerprints: WeakKeyDictionary[Take, str] = WeakKeyDictionary()


def digest(*texts: str) -> str:
    return hashlib.blake2b("\0".join(texts).encode(errors="replace"), digest_size=10).hexdigest()


def fingerprint(take: Take) -> str:
    """Changes with anything about a take that can be seen or learned from."""
    if not (found := _fingerprints.get(take)):
        notes = take.name, *Marks.of(take), take.user, take.session, str(take.cut_out)
        found = _fingerprints[take] = digest(take.id, str(hash(take.times_s.tobytes())), *notes)
    return found


@dataclass(frozen=True, eq=False)
class _File:
    stamps: tuple[Stamp, Stamp]  # of the file, and of its pending edits
    takes: list[Take] = field(default_factory=list)
    problem: str = ""


@dataclass(frozen=True, eq=False)
class Contents:
    """The folder at one moment."""

    files: Mapping[Path, list[Take]] = field(default_factory=dict)
    takes: Mapping[str, Take] = field(default_factory=dict)
    """By id, one of each take: what `handwave train` learns from, and the unlabelled ones."""
    problems: list[str] = field(default_factory=list)

    @cached_property
    def version(self) -> str:
        return digest(*map(fingerprint, self.takes.values()), *map(str, self.files), *self.problems)

    @cached_property
    def copies(self) -> dict[str, list[tuple[Path, Take]]]:
        """By id, each file that has the take, and the take as it stands there."""
        found = defaultdict(list)
        for path, takes in self.files.items():
            for take in takes:
                found[take.id].append((path, take))
        return dict(found)

    @cached_property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(take.label for take in self.takes.values() if take.label))

    @cached_property
    def kinds(self) -> dict[str, str]:
        return kinds_of(self.takes.values())

    def file_of(self, id: str) -> Path:
        """The file with the copy that counts."""
        return max(self.copies[id], key=lambda copy: copy[1].authority)[0]


class Folder:
    """Reads again only the files that have changed. `contents` may be read from any thread."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.contents = Contents()
        self.was_read = False
        self._lock = threading.RLock()
        self._files: dict[Path, _File] = {}
        self._unwritten: dict[Path, list[Take]] = {}  # takes that count as if they were in a file

    def refresh(self) -> Contents:
        """Read again the files that have changed."""
        # Outside the lock, since in thousands of files it takes a while.
        paths = [path for path in {*walk(self.root), *self._files} if self._has_changed(path)]
        with self._lock:
            self._update([path for path in paths if self._has_changed(path)])
            self.was_read = True
            return self.contents

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def told(self, message: object) -> str:
        """A message, with its paths made relative to the folder."""
        return str(message).replace(str(self.root).removesuffix(os.sep) + os.sep, "")

    def holds(self, path: Path) -> bool:
        return is_inside(path, self.root)

    def _current(self, path: Path) -> list[Take]:
        if self._has_changed(path):
            self._update([path])
        if (file := self._files[path]).problem:
            raise HandwaveError(file.problem)
        return file.takes

    def _has_changed(self, path: Path) -> bool:
        file = self._files.get(path)
        return file.stamps != _stamps(path) if file else path.exists()

    def _update(self, paths: list[Path]) -> None:
        if not paths:
            return
        stale = set(paths)
        unchanged = {path: file for path, file in self._files.items() if path not in stale}
        self._gather(unchanged | self._read([path for path in sorted(paths) if path.exists()]))

    def _revised(self, revised: Revised) -> None:
        """The files have just been changed so. Parsing them again would take far longer."""
        files = {path: _File(_stamps(path), takes) for path, takes in revised.items()}
        self._gather(self._files | files)

    def _gather(self, files: dict[Path, _File]) -> None:
        # An unchanged take stays the same object, since training remembers what it measured.
        known = {fingerprint(take): take for take in self.contents.takes.values()}
        self._files = dict(sorted(files.items()))
        sound = {path: file.takes for path, file in self._files.items() if not file.problem}
        sound |= {path: sound.get(path, []) + takes for path, takes in self._unwritten.items()}
        takes = merged([take for takes in sound.values() for take in takes])
        problems = [file.problem for file in self._files.values()] + disagreements(takes)
        self.contents = Contents(
            sound,
            {take.id: known.get(fingerprint(take), take) for take in named_apart(distinct(takes))},
            [self.told(problem) for problem in problems if problem and problem != _NO_RECORDINGS],
        )

    def _read(self, paths: list[Path]) -> dict[Path, _File]:
        stamps = {path: _stamps(path) for path in paths}  # first, so that a later change shows
        try:
            for path in paths:
                if not (self.holds(path) and self.holds(edits_path(path))):
                    raise HandwaveError(f"{path} leads out of the folder. Put a copy in its place.")
            wanted = [path for path in paths if path.stat().st_size and not is_answer_sheet(path)]
            refuse_size("The recordings", sum(path.stat().st_size for path in wanted))
            found = dict(zip(wanted, read_each(wanted), strict=True))
        except (HandwaveError, OSError) as error:
            if len(paths) == 1:
                return {path: _File(stamps[path], problem=f"Left out: {error}") for path in paths}
            # Together is faster; alone, one bad file spoils no other.
            return {path: self._read([path])[path] for path in paths}
        return {
            path: _File(stamps[path], found.get(path, []), "" if path in found else _NO_RECORDINGS)
            for path in paths
        }


def _stamps(path: Path) -> tuple[Stamp, Stamp]:
    return stamp_of(path), stamp_of(edits_path(path))
