"""Answers the host's calls. The host runs this first, and then lends the modules that it calls.

Each message is a line: a mark, a CRC and JSON. So a program's own output and line noise are told
from messages, and no byte of a label or a sample can pass for a control character.
"""

import binascii
import gc
import io
import json
import os
import sys

import machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FILE, _FOLDER = 0x8000, 0x4000
_ENOENT = 2
_LENT = "/.lent"


class _RamFolder:
    """As much of a filesystem as `import` needs, so that the board's flash stays as it is."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}

    def mount(self, read_only: bool, make: bool) -> None:
        pass

    def stat(self, path: str) -> "tuple[int, ...]":
        if path in self.files:
            return (_FILE,) + (0,) * 9
        if any(name.startswith(path + "/") for name in self.files):
            return (_FOLDER,) + (0,) * 9
        raise OSError(_ENOENT)

    def open(self, path: str, mode: str) -> "io.BytesIO":
        return io.BytesIO(self.files.pop(path))  # a module is read once, and RAM is short


def lend(path: str, piece: bytes) -> None:
    """Add to a file that `import` finds before any on the flash."""
    if _LENT not in sys.path:
        import vfs  # only now, so that a MicroPython too old to have it can still describe itself

        vfs.mount(_lent, _LENT)
        sys.path.insert(0, _LENT)
    _lent.files[path] = _lent.files.get(path, b"") + piece


def lend_from_flash(package: str, checksums: "dict[str, int]") -> "list[str]":
    """Lend the files of a deployed package that have these CRCs, and name the others."""
    missing = []
    for name, checksum in checksums.items():
        try:
            with open(package + "/" + name, "rb") as file:
                data = file.read()
        except OSError:
            data = b""
        if binascii.crc32(data) == checksum:
            lend("/handwave/" + name, data)
        else:
            missing.append(name)
    return missing


def forget_firmware() -> None:
    """Undo any import of the firmware, by boot.py for one, so that the next looks for it anew."""
    for name in list(sys.modules):
        if name.split(".")[0] == "handwave":
            del sys.modules[name]


def describe() -> "list[object]":
    system = os.uname()
    return [system.release, system.machine, getattr(sys.implementation, "_mpy", 0)]


def _unpack(packed: bytes) -> "Any":
    import deflate  # only now, like `vfs`

    return deflate.DeflateIO(io.BytesIO(binascii.a2b_base64(packed))).read()


def serve(function: "Any", arguments: bytes, is_stream: bool, data: bytes = b"") -> None:
    try:
        result = function(*json.loads(arguments) + ([_unpack(data)] if data else []))
        for value in result if is_stream else [result]:
            _send("value", value)
    except Exception as error:
        kind, traceback = type(error), io.StringIO()
        sys.print_exception(error, traceback)
        ours = getattr(kind, "__module__", "").split(".")[0] == "handwave"
        errno = getattr(error, "errno", None)
        _send("error", [kind.__name__, str(error), traceback.getvalue(), errno, ours])


def _send(kind: str, value: object) -> None:
    text = json.dumps([kind, value])
    print(f"@hw {binascii.crc32(text.encode()):08x}", text)
    _watchdog.feed()


# It takes the place of a program's watchdog, and waits out a person at the keyboard.
_watchdog = machine.WDT(timeout=3_600_000)
# Garbage that waits for a full heap scatters what is kept, until no room is left for a table.
gc.threshold(4096)
os.chdir("/")  # boot.py may have gone elsewhere
_lent = _RamFolder()
forget_firmware()
