"""The virtual board's USB cable: a pseudo-terminal."""

import fcntl
import os
import struct
import termios
import tty
from contextlib import suppress
from pathlib import Path


class Cable:
    """`port` is the terminal's name, and `alias` a link to it."""

    def __init__(self, alias: Path) -> None:
        # Holding the host's end open lets clients come and go.
        self._board_end, self._host_end = os.openpty()
        tty.setraw(self._host_end)
        fcntl.ioctl(self._board_end, termios.TIOCPKT, struct.pack("i", 1))
        os.set_blocking(self._board_end, False)
        self.port = os.ttyname(self._host_end)
        self._alias = alias
        alias.symlink_to(self.port)

    def fileno(self) -> int:
        return self._board_end

    def read(self) -> tuple[bytes, bool]:
        """What the host sent, and whether it opened the port, which shows as a flush of input."""
        packet = os.read(self._board_end, 4096)
        return packet[1:], bool(packet[0] & termios.TIOCPKT_FLUSHREAD)

    def write(self, data: bytes) -> None:
        """What nobody reads is lost, once the terminal's buffer is full."""
        with suppress(BlockingIOError):
            os.write(self._board_end, data)

    def close(self) -> None:
        self._alias.unlink()
        os.close(self._board_end)
        os.close(self._host_end)
