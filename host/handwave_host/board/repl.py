"""mpremote's raw REPL, with a limit on every wait and a way in to boards that resist."""

import secrets
import time
from contextlib import suppress

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport

from handwave.errors import HandwaveError
from handwave_host.board import ports

PATIENCE_S = 10.0
"""The longest silence of a working board."""

KNOCK_S = 4.0
"""How long a board gets to boot and take notice, before and after we reset it."""

_BANNER = b"raw REPL; CTRL-B to exit\r\n"
_ROM_LOADER = (b"waiting for download", b"invalid header")


class Repl(SerialTransport):  # type: ignore[misc]
    """Raises TransportError or OSError where mpremote would wait for ever or print."""

    def __init__(self, port: str) -> None:
        for _ in range(3):  # a port may be busy for a moment after its last user closed it
            with suppress(TransportError, ValueError):
                super().__init__(port, timeout=PATIENCE_S / 2)
                break
            time.sleep(0.1)
        else:
            raise HandwaveError(ports.why_closed(port))
        self.serial.write_timeout = PATIENCE_S
        self._port = port
        self.native_usb = ports.vendor_of(port) == ports.ESPRESSIF
        self._received = b""

    def receive(self, *endings: bytes, within_s: float) -> bytes | None:
        """The input up to and including the first of `endings`, or None if none comes in time."""
        deadline = time.monotonic() + within_s
        while True:
            if ends := [at + len(e) for e in endings if (at := self._received.find(e)) >= 0]:
                data, self._received = self._received[: min(ends)], self._received[min(ends) :]
                return data
            if time.monotonic() > deadline:
                return None
            if waiting := self.serial.in_waiting:
                self._received += self.serial.read(waiting)
            else:
                time.sleep(0.002)

    def read_until(self, _: int, ending: bytes, *args: object, **options: object) -> bytes:
        data = self.receive(ending, within_s=PATIENCE_S / 2)
        if data is None:
            raise TransportError("no answer")
        return data

    def interrupt(self) -> None:
        """Stop whatever runs, and get to the raw REPL's prompt."""
        if self._knock():
            return
        # A program may swallow Ctrl-C, and some boards stay in reset while DTR is set. On a
        # native USB port these lines mean other things.
        if not self.native_usb:
            with suppress(OSError):
                self.serial.dtr = False  # RTS alone holds the board in reset
                time.sleep(0.1)
                self.serial.rts = False
            if self._knock():
                return
        raise HandwaveError(self._why_no_prompt())

    def soft_reset(self) -> None:
        """Start afresh, without the program's timers, threads and memory."""
        self.read_until(1, b">")
        self.serial.write(b"\x04")
        self.read_until(1, b"soft reboot\r\n")
        if self.receive(_BANNER, within_s=KNOCK_S / 2) is None:
            self.interrupt()  # boot.py does not return

    def close(self) -> None:
        with suppress(OSError):  # an unplugged port has no control lines to clear
            super().close()
        self.serial.close()

    def _knock(self) -> bool:
        """Opening the port may have reset the board, which then misses a single Ctrl-C."""
        deadline = time.monotonic() + KNOCK_S
        while time.monotonic() < deadline:
            self.serial.write(b"\r\x03")
            time.sleep(0.02)
            self.serial.write(b"\r\x01")
            if self.receive(_BANNER, within_s=0.15):
                # Answers to earlier knocks may still be on their way: read past them.
                token = secrets.token_hex(4).encode()
                self.serial.write(b"\x01print('%s'+'!',end='')\x04" % token)
                if self.receive(token + b"!\x04\x04", within_s=1):
                    return True
        return False

    def _why_no_prompt(self) -> str:
        install = "install MicroPython: see micropython.org/download, or docs/boards.md."
        if any(words in self._received for words in _ROM_LOADER):
            return f"The board on {self._port} is in its boot loader. Press reset, or {install}"
        if self._received:
            return (
                f"The board on {self._port} talks, but gives no MicroPython prompt. If its program "
                f"ignores Ctrl-C, press reset while this command runs. If it has none, {install}"
            )
        return (
            f"No answer from {self._port}. Press the board's reset button. If it is new, {install}"
        )
