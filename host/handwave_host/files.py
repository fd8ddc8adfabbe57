"""Output files, which appear whole or not at all."""

import itertools
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from handwave.errors import HandwaveError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a scratch file that takes the place of `path` when the block ends without an error."""
    target = Path(path).resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with scratch.open("xb") as out:
            yield out
            out.flush()
            os.fsync(out.fileno())
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        if scratch.exists():
            scratch.unlink()


def check_output(output: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuses, before any work is done for it, an output that is an input or cannot be written."""
    if Path(output).exists() and any(Path(p).exists() and Path(p).samefile(output) for p in inputs):
        raise HandwaveError(f"{output} is one of the inputs. Choose another name for the output.")
    try:
        TemporaryFile(dir=Path(output).resolve().parent).close()
    except OSError as error:
        raise _unwritable(output, error) from error


def spare_name(path: Path) -> Path:
    """The first of NAME.old, NAME.old2 and so on that is free."""
    names = (path.with_name(f"{path.name}.old{n if n > 1 else ''}") for n in itertools.count(1))
    return next(name for name in names if not name.exists())


def _unwritable(path: PathLike, error: OSError) -> HandwaveError:
    return HandwaveError(
        f"Cannot write {path}: {error.strerror or error}. Choose another folder for it."
    )
