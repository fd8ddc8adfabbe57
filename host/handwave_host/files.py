"""Files: inputs are read up to a limit, and outputs appear whole or not at all."""

import errno
import itertools
import os
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import BinaryIO

from handwave.errors import HandwaveError

PathLike = str | os.PathLike[str]
Stamp = tuple[int, int, int] | None
"""Changes whenever a file does. None if there is no such file."""

MAX_BYTES = 500_000_000
"""The most that one command reads: about 6 million samples, or 16 hours at 100 Hz."""

_LOCK_WAIT_S = 120
_START_BYTES = 4096


def read_bytes(path: Path) -> bytes:
    try:
        refuse_size(str(path), path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise HandwaveError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def refuse_size(what: str, size: int) -> None:
    if size > MAX_BYTES:
        raise HandwaveError(
            f"{what}: {size // 10**6:,} MB is over the limit of {MAX_BYTES // 10**6} MB. "
            "Use a part at a time."
        )


class Batch:
    """New versions of files. They take the files' places when the `with` block ends without an
    error, in the order in which they were finished, so a full disk changes none of them."""

    def __init__(self) -> None:
        self._targets: dict[Path, Path] = {}

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        try:
            if not error:
                for scratch, target in self._targets.items():
                    with writing(target):
                        scratch.replace(target)
        finally:
            for scratch in self._targets:
                scratch.unlink(missing_ok=True)

    @contextmanager
    def open(self, path: PathLike) -> Iterator[BinaryIO]:
        _refuse_other_than_file(path)
        target = Path(path).resolve()
        scratch = target.with_name(f".{uuid.uuid4().hex}.part")
        with writing(path), scratch.open("xb") as out:
            self._targets[scratch] = target
            yield out
            out.flush()
            os.fsync(out.fileno())
            if target.exists():
                scratch.chmod(target.stat().st_mode)
            self._targets[scratch] = self._targets.pop(scratch)  # to the end of the order

    def write(self, path: Path, data: bytes) -> None:
        """Makes the file's folder if need be."""
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with self.open(path) as out:
            out.write(data)


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a scratch file that takes the place of `path` when the block ends without an error."""
    with Batch() as batch, batch.open(path) as out:
        yield out


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep Handwave's other threads and processes from changing `path`."""
    from filelock import FileLock, Timeout  # slow to import, and reading needs no lock

    name = f"handwave-{zlib.crc32(bytes(path.resolve())):08x}.lock"
    try:
        with FileLock(Path(gettempdir(), name), timeout=_LOCK_WAIT_S):
            yield
    except Timeout as error:
        raise HandwaveError(f"Another Handwave is writing {path}. Let it finish.") from error


def is_inside(path: Path, folder: Path) -> bool:
    """Whether `path` is in the resolved `folder`, and no link to somewhere else."""
    return path.resolve().is_relative_to(folder)


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def check_output(output: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuses, before any work is done for it, an output that is an input or cannot be written."""
    if Path(output).exists() and any(Path(p).exists() and Path(p).samefile(output) for p in inputs):
        raise HandwaveError(f"{output} is one of the inputs. Choose another name for the output.")
    _refuse_other_than_file(output)
    with writing(output):
        TemporaryFile(dir=Path(output).resolve().parent).close()


def refuse_other_kind(
    path: PathLike, is_kind: Callable[[bytes], bool], kind: str, like: str
) -> None:
    """Keeps a slip in an output's name from destroying a file that is not of the output's `kind`.

    `is_kind` judges a file by its start, and `like` is a name to suggest.
    """
    if Path(path).is_file():
        with writing(path), Path(path).open("rb") as old:
            start = old.read(_START_BYTES)
        if start and not is_kind(start):
            raise HandwaveError(f"{path} exists and is not {kind}. Choose a name such as {like}.")


def spare_name(path: Path, can_go: Callable[[Path], bool] = lambda _: False) -> Path:
    """The first of NAME.old, NAME.old2 and so on that is free, or whose file `can_go`."""
    names = (path.with_name(f"{path.name}.old{n if n > 1 else ''}") for n in itertools.count(1))
    return next(name for name in names if not name.exists() or can_go(name))


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Turns a failure to write `path` into a message."""
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        cure = "Free some space, and try again." if is_full else "Choose another folder for it."
        raise HandwaveError(f"Cannot write {path}: {error.strerror or error}. {cure}") from error


def _refuse_other_than_file(path: PathLike) -> None:
    """A new file would take the place of a pipe or a device, and not be written into it."""
    with writing(path):
        if Path(path).exists() and not Path(path).is_file():
            what = "a folder" if Path(path).is_dir() else "a pipe or a device"
            raise HandwaveError(f"{path} is {what}. Name a file to write.")
