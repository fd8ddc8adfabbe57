"""Files to and from a board, verified."""

import base64
import hashlib
from collections.abc import Mapping

from handwave.errors import HandwaveError
from handwave_host.board.connection import Connection, pieces
from handwave_host.board.onboard.hw_paths import SCRATCH
from handwave_host.progress import track

FLASH_S = 60
"""Enough to copy the whole firmware within a slow flash."""

_TRY_AGAIN = "Try again; if that fails too, try another cable."


def upload(board: Connection, files: Mapping[str, bytes]) -> None:
    """Write `files` at their paths, and verify them.

    An interruption leaves a part of a file, so whatever matters goes under SCRATCH first.
    """
    steps = [
        (path, piece, number == len(parts))
        for path, parts in zip(files, map(pieces, files.values()), strict=True)
        for number, piece in enumerate(parts, 1)
    ]
    for path, piece, is_last in track(steps, "Copying"):
        written = board.call("hw_files.receive", path, is_last, data=piece)
        if is_last:
            require_intact(board, {path: files[path]}, {path: written})


def put(board: Connection, path: str, data: bytes) -> None:
    """Write a file at the top of the flash, whole or not at all."""
    upload(board, {SCRATCH + path: data})
    board.call("os.rename", SCRATCH + path, path)
    board.call("hw_files.clear_scratch", patience_s=FLASH_S)


def download(board: Connection, path: str) -> bytes:
    *parts, expected = [*board.stream("hw_files.send", path, patience_s=FLASH_S)] or [None]
    data = b"".join(map(base64.b64decode, parts))
    if digest(data) != expected:
        raise HandwaveError(
            f"{path} did not come from the board on {board.port} intact. {_TRY_AGAIN}"
        )
    return data


def digests(board: Connection, *paths: str) -> dict[str, str]:
    """The digest of each of the board's files at or under `paths`."""
    return dict(board.call("hw_files.digests", *paths, patience_s=FLASH_S))


def require_intact(board: Connection, files: Mapping[str, bytes], found: Mapping[str, str]) -> None:
    """`found` are the digests of what the board has at the paths of `files`."""
    for path, data in files.items():
        if found.get(path) != digest(data):
            raise HandwaveError(
                f"{path.removeprefix(SCRATCH)} did not reach the board on {board.port} intact. "
                + _TRY_AGAIN
            )


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
