"""Files to and from a board, verified. The link must have loaded the installer."""

import base64
import hashlib
from collections.abc import Mapping

from handwave.errors import HandwaveError
from handwave_host.board.link import Link, chunks
from handwave_host.progress import track

FLASH_S = 60
"""Enough to copy the whole firmware within a slow flash."""


def stage(link: Link, files: Mapping[str, bytes]) -> None:
    """Put `files` in the board's scratch folder, under their names."""
    calls = []
    for name, data in files.items():
        pieces = chunks(data)
        calls += [(name, piece, i == 0, i == len(pieces) - 1) for i, piece in enumerate(pieces)]
    for arguments in track(calls, "Copying"):
        link.call("receive", *arguments)
    verify(link, link.call("staged_digests"), files)


def download(link: Link, path: str) -> bytes:
    *pieces, expected = [*link.stream("send", path)] or [None]
    data = b"".join(map(base64.b64decode, pieces))
    if digest(data) != expected:
        raise HandwaveError(
            f"{path} did not come from the board on {link.port} intact. Try again; if that "
            "fails too, try another cable."
        )
    return data


def verify(link: Link, found: Mapping[str, str], files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        if found.get(name) != digest(data):
            raise HandwaveError(
                f"{name} did not reach the board on {link.port} intact. Try again; if that "
                "fails too, try another cable."
            )


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
