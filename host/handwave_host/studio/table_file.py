"""The folder's table, which the studio keeps up to date unless someone else has made it."""

import copy
import threading
from contextlib import suppress

from handwave.errors import HandwaveError
from handwave.table import NORMAL, STRICTNESS, Table, hwt, strictness_level
from handwave_host.files import Batch, Stamp, read_bytes, spare_name, stamp_of
from handwave_host.recordings import Library
from handwave_host.recordings.folder import digest
from handwave_host.recordings.layout import PRIVATE
from handwave_host.tables import load_table

NAME = "gestures.hwt"
_UNREAD = "unread"  # the version of a file that is there, but cannot be read


class TableFile:
    """What is tried and deployed is always the file: `table` is None if it is missing or bad."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._path = library.root / NAME
        self._note = library.root / PRIVATE / f"{NAME}.trained"  # the versions that it may replace
        self._lock = threading.RLock()
        self._stamp: Stamp = None
        self._offered: Table | None = None
        self._has_heard = False  # whether training has offered a table, or said that there is none
        self._trained = b""  # the offered table's file, at the strictness in use
        self._damage = self._failure = ""
        self.table: Table | None = None
        self.version = ""
        self.strictness = STRICTNESS[NORMAL]
        """It is stored in the file alone, and each new table inherits it."""
        self.is_foreign = False
        """Whether the file was made by other means, and so stays until the person replaces it."""

    @property
    def problem(self) -> str:
        return self._library.told(self._failure or self._damage)

    @property
    def is_current(self) -> bool:
        """Whether the file is what the last training gave."""
        return bool(self._trained) and self.version == _version(self._trained)

    @property
    def is_replaceable(self) -> bool:
        return self.is_foreign and bool(self._trained)

    def refresh(self) -> Table | None:
        """Read the file if it has changed, and bring it up to date if it is the studio's."""
        with self._lock:
            self._read()
            self._failure = ""
            try:
                self._bring_up_to_date()
            except (HandwaveError, OSError) as error:
                self._failure = str(error)
            self._read()
            return self.table

    def offer(self, trained: Table | None) -> None:
        """Training has given this table, or None if the takes make none."""
        with self._lock:
            self._offered, self._has_heard = trained, True
            self._trained = _bytes_at(self.strictness, trained) if trained else b""
            self.refresh()

    def set_strictness(self, name: str) -> None:
        with self._lock:
            if not (table := self.refresh()) or self.is_foreign:
                raise HandwaveError("Only a table that the studio has trained can be changed here.")
            self._write(_bytes_at(name, table))
            self.refresh()

    def replace(self, seen: str) -> None:
        """Put the studio's table in the place of the version that the page has told of."""
        with self._lock:
            self._read()
            if seen != self.version or not self.is_replaceable:
                raise HandwaveError(f"{NAME} has changed again, and was not replaced. Look again.")
            self._path.rename(spare_name(self._path))
            self.refresh()

    def _bring_up_to_date(self) -> None:
        if self.is_foreign:
            if self.is_current:  # the very table that the studio would write, so it becomes its own
                self._write(self._trained)
        elif self._trained and not self.is_current:
            self._write(self._trained)
        elif self._has_heard and not self._trained and self._stamp:  # its gestures are gone
            self._path.replace(self._note.with_name(NAME))

    def _read(self) -> None:
        if (stamp := stamp_of(self._path)) == self._stamp:
            return
        table, version, damage, own = None, _UNREAD if stamp else "", "", []
        try:
            if not self._library.holds(self._path):
                raise HandwaveError(f"{NAME} leads out of the folder. Put a copy in its place.")
            if stamp:
                version = _version(read_bytes(self._path))
                table = load_table(self._path)
        except HandwaveError as error:
            damage = str(error)
        with suppress(OSError, ValueError):
            own = self._note.read_text().split()
        self._stamp, self.table, self.version, self._damage = stamp, table, version, damage
        self.is_foreign = bool(stamp) and version not in own
        if table:
            self.strictness = STRICTNESS[table.strictness]
        if self._offered:
            self._trained = _bytes_at(self.strictness, self._offered)

    def _write(self, data: bytes) -> None:
        """The note comes first, and also names the old version, in case of a kill between."""
        if not all(map(self._library.holds, (self._note, self._path))):
            return
        with Batch() as batch:
            batch.write(self._note, f"{self.version} {_version(data)}".encode())
            batch.write(self._path, data)


def _bytes_at(strictness: str, table: Table) -> bytes:
    table = copy.copy(table)
    table.strictness = strictness_level(strictness)
    return bytes(hwt.to_bytes(table))


def _version(data: bytes) -> str:
    return digest(data.hex())
