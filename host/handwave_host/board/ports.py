"""Serial ports: which one has a board, where it has gone, and why one will not open."""

import errno
import json
import sys
import time
import zlib
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import serial
from serial.tools.list_ports import comports
from serial.tools.list_ports_common import ListPortInfo

from handwave.errors import HandwaveError
from handwave_host.cache import cache_path

ESPRESSIF = 0x303A
_VENDORS = {0x10C4, 0x1A86, 0x0403, ESPRESSIF}  # Silicon Labs, WCH and FTDI make the usual bridges
_RECENT_S = 60  # after that, a port's name may as well mean another board
IF_ASLEEP = "A sleeping board may have no port until you press its reset button."


class NoPort(HandwaveError):
    """The port is not there, or no port looks like a board's."""


@dataclass(frozen=True)
class Visit:
    """When a command last had a port. It is kept on disk, for the next command."""

    port: str
    time: float
    native_usb: bool
    """Whether the chip itself makes the port, which then vanishes when it restarts or sleeps."""
    serial_number: str | None
    """Only on native USB, where it is the chip's own. Many bridges share theirs."""

    @property
    def is_recent(self) -> bool:
        return time.time() - self.time < _RECENT_S


def board_ports() -> list[str]:
    """The ports that look like an ESP32's, or else every USB serial port."""
    usb = [port for port in comports() if port.vid is not None]
    return sorted(port.device for port in [p for p in usb if p.vid in _VENDORS] or usb)


def find_port(port: str | None = None) -> str:
    """Where the board is now that was just on `port`; without one, the only board's port."""
    if port:
        visit = last_visit(port)
        if not (visit and visit.serial_number and visit.is_recent) or _about(port):
            return port
        return next((p.device for p in comports() if p.serial_number == visit.serial_number), port)
    ports = board_ports()
    if not ports:
        raise NoPort(
            "No board found. Plug one in with a USB cable that carries data, or name its port "
            f"with --port. {IF_ASLEEP} `handwave board` runs a virtual one."
        )
    if len(ports) > 1:
        raise HandwaveError(f"Several boards found: {', '.join(ports)}. Choose with --port.")
    return ports[0]


def visit(port: str) -> Visit:
    """What is known of `port` now, while it is there."""
    about = _about(port)
    if about and about.vid == ESPRESSIF:
        return Visit(port, time.time(), True, about.serial_number)
    return Visit(port, time.time(), False, None)


def note_visit(visit: Visit, name: str | None) -> None:
    """Leave word for the next command that asks for `name`, which is None for the only board."""
    with suppress(OSError):  # that command will then be less patient
        _visit_file(name).parent.mkdir(parents=True, exist_ok=True)
        _visit_file(name).write_text(json.dumps(asdict(visit) | {"time": time.time()}))


def last_visit(name: str | None) -> Visit | None:
    try:
        return Visit(**json.loads(_visit_file(name).read_text()))
    except (OSError, ValueError, TypeError):
        return None


def why_closed(port: str, option: str = "--port") -> HandwaveError:
    """What stops `port` from opening, and the cure. mpremote keeps the reason to itself."""
    if port == "virtual":
        return NoPort(
            "Only the studio has the port `virtual`. Run `handwave board` in another terminal, "
            "and give the port that it prints."
        )
    try:
        serial.serial_for_url(port, exclusive=True).close()
    except (OSError, ValueError) as error:
        code, reason = getattr(error, "errno", None), str(error)
    else:
        code, reason = errno.EBUSY, ""
    # On Windows pyserial gives the cause only as text, and a busy port is "access denied".
    if code == errno.ENOENT or "FileNotFoundError" in reason:
        others = " or ".join(board_ports())
        cure = f"Try {option} {others}." if others else f"Check the name and the cable. {IF_ASLEEP}"
        return NoPort(f"There is no port {port}. {cure}")
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in reason:
        text = f"{port} is busy. Close the program that has it open, such as Thonny or a monitor."
    elif code == errno.EACCES:
        cure = " Join the group that owns it (dialout or uucp) and log in again."
        text = f"No permission to open {port}.{cure if sys.platform == 'linux' else ''}"
    else:
        text = f"Cannot open {port} as a serial port ({reason}). Check the name and the cable."
    return HandwaveError(text)


def _about(port: str) -> ListPortInfo | None:
    device = str(Path(port).resolve()) if port.startswith("/") else port  # by-id names are links
    return next((found for found in comports() if found.device in (port, device)), None)


def _visit_file(name: str | None) -> Path:
    return cache_path("ports") / f"{zlib.crc32(repr(name).encode()):08x}.json"
