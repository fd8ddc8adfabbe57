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

# A board waits for no reader, and a stalled computer may keep only 4 kB of its output. So whatever
# is longer is asked for in pieces.
_DOWNLOAD_BYTES, _DIGESTS_AT_ONCE = 2048, 24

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
    starts = range(0, board.call("hw_files.sizes", path).get(path, 0), _DOWNLOAD_BYTES)
    data = b"".join(
        base64.b64decode(board.call("hw_files.send", path, start, _DOWNLOAD_BYTES))
        for start in track(starts, "Fetching")
    )
    if digests(board, path) != {path: digest(data)}:
        raise HandwaveError(
            f"{path} did not come from the board on {board.port} intact. {_TRY_AGAIN}"
        )
    return data


def digests(board: Connection, *paths: str) -> dict[str, str]:
    """The digest of each of the board's files at or under `paths`."""
    found: dict[str, str] = {}
    while True:
        some = board.call("hw_files.some_digests", _DIGESTS_AT_ONCE, *paths, patience_s=FLASH_S)
        found.update(some)
        if len(some) < _DIGESTS_AT_ONCE:
            return found
        paths = ()  # which asks for the next ones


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
