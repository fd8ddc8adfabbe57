"""Serial ports: which one has a board, and why one will not open."""

import errno
import sys

import serial
from serial.tools.list_ports import comports

from handwave.errors import HandwaveError

ESPRESSIF = 0x303A
_VENDORS = {0x10C4, 0x1A86, 0x0403, ESPRESSIF}  # Silicon Labs, WCH and FTDI make the usual bridges


def board_ports() -> list[str]:
    """The ports that look like an ESP32's, or else every USB serial port."""
    usb = [port for port in comports() if port.vid is not None]
    return sorted(port.device for port in [p for p in usb if p.vid in _VENDORS] or usb)


def find_port() -> str:
    """The port of the only board that is plugged in."""
    ports = board_ports()
    if not ports:
        raise HandwaveError(
            "No board found. Plug one in with a USB cable that carries data, or name its port "
            "with --port. `handwave board` runs a virtual one."
        )
    if len(ports) > 1:
        raise HandwaveError(f"Several boards found: {', '.join(ports)}. Choose with --port.")
    return ports[0]


def vendor_of(port: str) -> int | None:
    return next((found.vid for found in comports() if found.device == port), None)


def why_closed(port: str) -> str:
    """What stops `port` from opening, and the cure. mpremote keeps the reason to itself."""
    try:
        serial.serial_for_url(port, exclusive=True).close()
    except (OSError, ValueError) as error:
        code, reason = getattr(error, "errno", None), str(error)
    else:
        code, reason = errno.EBUSY, ""
    # On Windows pyserial gives the cause only as text, and a busy port is "access denied".
    if code == errno.ENOENT or "FileNotFoundError" in reason:
        others = board_ports()
        cure = f"Try --port {' or '.join(others)}." if others else "Check the name and the cable."
        return f"There is no port {port}. {cure}"
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in reason:
        return f"{port} is busy. Close the program that has it open, such as Thonny or a monitor."
    if code == errno.EACCES:
        cure = "Join the group that owns it (dialout or uucp) and log in again."
        return f"No permission to open {port}. {cure if sys.platform == 'linux' else ''}".strip()
    return f"Cannot open {port} as a serial port ({reason}). Check the name and the cable."
