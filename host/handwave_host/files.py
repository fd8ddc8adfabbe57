"""Output files, which appear whole or not at all."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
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
        raise HandwaveError(
            f"Cannot write {path}: {error.strerror or error}. Choose another place for it."
        ) from error
    finally:
        if scratch.exists():
            scratch.unlink()


def refuse_to_overwrite(output: PathLike, inputs: Iterable[PathLike]) -> None:
    if Path(output).exists() and any(Path(p).exists() and Path(p).samefile(output) for p in inputs):
        raise HandwaveError(f"{output} is one of the inputs. Choose another name for the output.")
