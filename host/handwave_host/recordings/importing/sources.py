"""The files in folders and zips. A zip is read in memory, so nothing is ever unpacked to disk."""

import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from os.path import normpath
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from handwave.errors import HandwaveError
from handwave_host.files import refuse_size
from handwave_host.recordings.pending_edits import read_edited
from handwave_host.recordings.reading import Sources, as_paths, find_files, is_hidden
from handwave_host.text import shown

TEXTS = (".csv", ".tsv", ".txt", ".log", ".dat")
WORKBOOKS = (".xls", ".xlsx", ".ods", ".numbers")
DOCUMENTS = (".json", ".cbor")
SUFFIXES = (*TEXTS, *WORKBOOKS, *DOCUMENTS, ".labels", ".zip")
MAX_FILES = 100_000
_DROPPED = PurePosixPath("/recording")  # a folder's name that is never taken for a label
_MAX_ZIP_DEPTH = 2
_ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


@dataclass(frozen=True)
class Source:
    """A file. `path` leads through zips as through folders, from `root`, which the user named."""

    name: str
    path: PurePosixPath
    root: PurePosixPath
    size: int
    read: Callable[[], bytes]

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()


def on_disk(sources: Sources) -> dict[Path, Source]:
    """The files named, and those in the folders named."""
    roots: dict[Path, Path] = {}
    for root in as_paths(sources):
        for path in find_files(root, SUFFIXES):
            roots.setdefault(path, root)
        # A file named alone still goes by what its tool wrote about it.
        about = "Metadata.csv" if root.name == "Accelerometer.csv" else "info.labels"
        if root.is_file() and root.with_name(about).is_file():
            roots.setdefault(root.with_name(about), root)
    return {
        path: Source(
            shown(str(path)),
            _absolute(path),
            _absolute(roots[path]),
            path.stat().st_size,
            partial(read_edited, path),
        )
        for path in find_files(roots)
    }


def in_memory(files: Iterable[tuple[str, bytes]]) -> Iterator[Source]:
    """Files that come with just a name, which may lead through folders."""
    for name, data in files:
        parts = _parts(name) or ["file"]
        path, root = _DROPPED.joinpath(*parts), _DROPPED / parts[0]
        if not any(map(is_hidden, parts)) and (path == root or path.suffix.lower() in SUFFIXES):
            yield Source(shown("/".join(parts)), path, root, len(data), partial(bytes, data))


@dataclass
class Unpacker:
    """Gathers files, with each zip replaced by what it holds, up to the limits of one import."""

    found: list[Source] = field(default_factory=list)
    size: int = 0

    def add(self, file: Source) -> None:
        """A file that is damaged or over a limit adds nothing."""
        inside, size = [], self.size
        for source in _opened(file, 0):
            refuse_size(f"{file.name}, unpacked", size := size + source.size)
            if source.suffix != ".zip":
                inside.append(source)
            if len(self.found) + len(inside) > MAX_FILES:
                raise HandwaveError(
                    f"{file.name}: over {MAX_FILES:,} files. Import a part at a time."
                )
        self.found += inside
        self.size = size


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]


def _absolute(path: Path) -> PurePosixPath:
    """Links stay as they are, since their names may be labels."""
    return PurePosixPath(Path(normpath(path.absolute())).as_posix())


def _opened(source: Source, depth: int) -> Iterator[Source]:
    """The source, then its contents: so the caller has counted a zip's size before it is read."""
    yield source
    if source.suffix != ".zip":
        return
    if depth == _MAX_ZIP_DEPTH:
        raise HandwaveError(f"{source.name} is a zip in a zip in a zip. Unpack it first.")
    try:
        archive = ZipFile(io.BytesIO(source.read()))
    except _ZIP_ERRORS as error:
        raise HandwaveError(f"{source.name} is not a whole zip. Copy it again.") from error
    for info in sorted(archive.infolist(), key=lambda info: info.filename):
        parts = _parts(info.filename)
        inner = PurePosixPath(*parts)
        if inner.suffix.lower() in SUFFIXES and not any(map(is_hidden, parts)):
            name = f"{source.name}/{shown(str(inner))}"
            read = partial(_unzip, archive, info, name)
            member = Source(name, source.path / inner, source.root, info.file_size, read)
            yield from _opened(member, depth + 1)


def _unzip(archive: ZipFile, info: ZipInfo, name: str) -> bytes:
    problem = f"{name} is damaged, locked or oddly packed. Unpack the zip, and import the folder."
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others ignore a size limit
        raise HandwaveError(problem)
    try:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)
    except _ZIP_ERRORS as error:
        raise HandwaveError(problem) from error
