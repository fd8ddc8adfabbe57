"""The board's files: listing, checking, copying and removing them, and moving them to and fro."""

import binascii
import hashlib
import os

from hw_paths import SCRATCH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_FILE, _FOLDER = 0x8000, 0x4000
_SIZE = 6  # its place in what `os.stat` gives
_CHUNK = 768

_receiving: "dict[str, Any]" = {}
_undigested: "list[str]" = []


def _kind(path: str) -> int:
    """_FILE, _FOLDER, or 0 if it is missing. Every look at a path searches the flash anew."""
    try:
        return os.stat(path)[0] & (_FILE | _FOLDER)
    except OSError:
        return 0


def exists(path: str) -> bool:
    return bool(_kind(path))


def is_file(path: str) -> bool:
    return _kind(path) == _FILE


def _entries(folder: str) -> "list[tuple[str, int]]":
    """Each path in a folder, and its kind."""
    return [(folder + "/" + name, kind) for name, kind, *_ in os.ilistdir(folder)]


def paths(path: str, kind: int = 0) -> "list[str]":
    """The files at or under `path`. Its `kind` saves a look."""
    kind = kind or _kind(path)
    if kind == _FOLDER:
        return [found for entry in _entries(path) for found in paths(*entry)]
    return [path] if kind else []


def sizes(path: str) -> "dict[str, int]":
    """The bytes of each file at or under `path`."""
    return {name: os.stat(name)[_SIZE] for name in paths(path)}


def digests(*roots: str) -> "dict[str, str]":
    """The SHA-256 of each file at or under `roots`."""
    return {path: _digest(path) for root in roots for path in paths(root)}


def some_digests(most: int, *roots: str) -> "dict[str, str]":
    """The first few of `digests`. Without `roots`, the next few."""
    if roots:
        _undigested[:] = [path for root in roots for path in paths(root)]
    some, _undigested[:most] = _undigested[:most], []
    return {path: _digest(path) for path in some}


def _digest(path: str) -> str:
    digest = hashlib.sha256()
    for chunk in _chunks(path):
        digest.update(chunk)
    return binascii.hexlify(digest.digest()).decode()


def space() -> "tuple[int, int]":
    """The bytes of a block, and the number of free ones."""
    block, _, total, free = os.statvfs("/")[:4]
    # littlefs may count a block twice, so on a full flash the difference falls below 0, and wraps.
    return block, free if 0 <= free <= total else 0


def remove(path: str, kind: int = 0) -> None:
    kind = kind or _kind(path)
    if kind == _FOLDER:
        for entry in _entries(path):
            remove(*entry)
        os.rmdir(path)
    elif kind:
        os.remove(path)


def prune(folder: str) -> None:
    """Remove the empty folders in it, which `import` would take for packages."""
    for entry, kind in _entries(folder):
        if kind == _FOLDER:
            prune(entry)
            if not os.listdir(entry):
                os.rmdir(entry)


def make_parent(path: str) -> None:
    parent = path.rpartition("/")[0]
    if parent and not exists(parent):
        make_parent(parent)
        os.mkdir(parent)


def _chunks(path: str) -> "Iterator[bytes]":
    with open(path, "rb") as file:
        while chunk := file.read(_CHUNK):
            yield chunk


def read(path: str) -> bytes:
    """A small file's bytes, or none if it is missing."""
    return b"".join(_chunks(path)) if is_file(path) else b""


def copy(source: str, target: str) -> None:
    make_parent(target)
    with open(target, "wb") as file:
        for chunk in _chunks(source):
            file.write(chunk)


def copy_whole(source: str, target: str) -> None:
    """A power cut leaves `target` as it was, or the whole copy."""
    copy(source, SCRATCH + "/copy")
    os.rename(SCRATCH + "/copy", target)


def receive(path: str, is_last: bool, piece: bytes) -> "str | None":
    """Write the next piece of a file. After the last, give the digest of what the flash holds.

    The file stays open in between, since every close rewrites a block.
    """
    if path not in _receiving:
        make_parent(path)
        _receiving[path] = open(path, "wb")
    _receiving[path].write(piece)
    if not is_last:
        return None
    _receiving.pop(path).close()
    return _digest(path)


def clear_scratch() -> None:
    while _receiving:
        try:
            _receiving.popitem()[1].close()
        except OSError:  # the flash is full
            pass
    remove(SCRATCH)


def send(path: str, start: int, size: int) -> str:
    """A piece of a file, in base64."""
    with open(path, "rb") as file:
        file.seek(start)
        return binascii.b2a_base64(file.read(size)).decode()
