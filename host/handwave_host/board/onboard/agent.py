"""The board's end of the link. The host runs this first, then scripts that add functions.

Each message is a line: a mark, a CRC and JSON. So a program's own output and line noise are told
from messages, and no byte of a label or a sample can pass for a control character.
"""

import binascii
import gc
import json
import os
import sys

import machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A program's watchdog outlives the program. It cannot be stopped, but it can be made patient.
_watchdog = machine.WDT(timeout=3_600_000)
# Garbage that waits for a full heap scatters what is kept, until no room is left for a table.
gc.threshold(4096)


def _send(kind: str, value: object) -> None:
    text = json.dumps([kind, value])
    print(f"@hw {binascii.crc32(text.encode()):08x}", text)
    _watchdog.feed()


def serve(function: "Any", arguments: bytes, stream: bool) -> None:
    try:
        result = function(*json.loads(arguments))
        if stream:
            for item in result:
                _send("item", item)
        _send("result", None if stream else result)
    except Exception as error:
        _send("error", [type(error).__name__, str(error), getattr(error, "errno", None)])


def describe() -> "list[object]":
    system = os.uname()
    return [system.release, system.machine, getattr(sys.implementation, "_mpy", 0)]


def forget_firmware() -> None:
    """Undo any import of the firmware, by boot.py for one, so that the next looks for it anew."""
    for name in list(sys.modules):
        if name.split(".")[0] == "handwave":
            del sys.modules[name]
