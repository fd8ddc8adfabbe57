"""What the outputs with a radio share: a name on the air, and a queue for a lost connection."""

from binascii import hexlify
from time import ticks_diff, ticks_ms

from machine import unique_id

from handwave.viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

SERIAL = hexlify(unique_id()).decode()
NAME = "Handwave " + SERIAL[-4:].upper()
SHORT_OF_RAM = "RAM may be short: use one radio, a smaller table, or an ESP32-S3."

_KEEP_MS = const(6000)  # long enough to reconnect after a sleep, and too short to surprise anybody
_MOST = const(12)  # items: as many gestures as a quick hand makes in that time


class Backlog:
    """A queue that forgets whatever has waited for more than _KEEP_MS."""

    def __init__(self) -> None:
        self._waiting: list[tuple[Any, Any]] = []

    def add(self, item: object) -> None:
        self._waiting.append((ticks_ms(), item))
        del self._waiting[:-_MOST]

    def oldest(self) -> "Any":
        """The first item that is still fresh, or None. It stays until `done`."""
        while self._waiting:
            added_ms, item = self._waiting[0]
            if 0 <= ticks_diff(ticks_ms(), added_ms) <= _KEEP_MS:
                return item
            self.done()
        return None

    def done(self) -> None:
        self._waiting.pop(0)
