"""mpremote's raw REPL, with a limit on every wait and a way in to boards that resist."""

import secrets
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport
from serial import SerialTimeoutException

from handwave.errors import HandwaveError
from handwave_host.board import ports
from handwave_host.board.prompts import Say, unheard
from handwave_host.board.stopwatch import Stopwatch

PATIENCE_S = 10.0
"""The longest silence of a working board."""

KNOCK_S = 4.0
"""How long a board gets to boot and answer Ctrl-C, before we reset it and again after."""

BOOT_S = 2.0
"""How long a board gets to show that it has restarted, or to run its boot.py."""

RETURN_S = 5.0
"""How long a port that was just in use gets to come back, as native USB must after a reset."""

PRESS_S = 15.0
"""How long a person gets to press the reset button."""

REBOOT = b"rst:0x"
"""The chip's ROM prints this at every reset."""

_RAW_MODE, _INTERRUPT = b"\x01", b"\x03"  # Ctrl-A and Ctrl-C
END = b"\x04"
"""Ctrl-D. It ends code and its output, and on an empty line it is a soft reset."""

_BUSY_S = 0.3  # any port may be busy for a moment after its last user closed it
_RETRY_S = 0.1
_SETTLE_S, _ANSWER_S = 0.02, 0.25  # for a program to stop, and for the prompt to come
_FLOOD_S = 1.0  # the longest light sleep of a Recognizer
_RESET_PULSE_S = 0.1
_BYTES_A_MS = 11  # at 115200 baud
_FIRST_POLL_S, _LAST_POLL_S = 0.0001, 0.005  # most answers come at once, and the rest much later
_RAW_BANNER = b"raw REPL; CTRL-B to exit\r\n"
_SOFT_REBOOT, _NO_RAM = b"soft reboot\r\n", b"MemoryError"
_ROM_LOADER = (b"waiting for download", b"invalid header")


class NoPrompt(HandwaveError):
    """Whatever is on the port does not answer as MicroPython does. `heard` is what it said."""

    def __init__(self, port: str, heard: bytes) -> None:
        self.port, self.heard = port, heard
        if any(words in heard for words in _ROM_LOADER):
            self.cause = "The board is in its boot loader: press reset, without holding BOOT."
        elif heard:
            self.cause = (
                "The board talks, but gives no prompt. If its program ignores Ctrl-C, press reset "
                "while this command runs."
            )
        else:
            self.cause = (
                "The board is silent. If it is asleep, press its reset button (EN or RST) while "
                "this command runs."
            )
        super().__init__(
            f"No MicroPython answers on {port}. {self.cause} If it has no MicroPython, "
            "`handwave doctor` prints the commands that install it."
        )


class Repl(SerialTransport):  # type: ignore[misc]
    """Raises TransportError or OSError where mpremote would wait for ever or print.

    `name` is the board's port, or None for the only board's. Opening it stops no program.
    """

    def __init__(self, name: str | None, stop: threading.Event | None = None) -> None:
        stop = stop or threading.Event()
        self.stopwatch = Stopwatch()
        last = ports.last_visit(name)
        is_late = self.stopwatch.limit(RETURN_S if last and last.is_recent else _BUSY_S)
        while True:
            with suppress(TransportError, ValueError, ports.NoPort):
                super().__init__(ports.find_port(name), timeout=PATIENCE_S)
                break
            if stop.wait(_RETRY_S) or is_late():
                raise ports.why_closed(ports.find_port(name))
        self.serial.write_timeout = PATIENCE_S
        self.port: str = self.device_name
        self._name, self._visit = name, ports.visit(self.port)
        self.native_usb = self._visit.native_usb
        self._unread = b""

    def receive(self, *endings: bytes, within_s: float) -> bytes | None:
        """The input up to and including the first of `endings`, or None if none comes in time."""
        if not self.has_input(*endings, within_s=within_s):
            return None
        end = min(self._unread.find(e) + len(e) for e in endings if e in self._unread)
        data, self._unread = self._unread[:end], self._unread[end:]
        return data

    def has_input(self, *endings: bytes, within_s: float) -> bool:
        """Whether one of `endings` comes in time, or without them any input. It stays unread."""
        if endings:
            return self._read_until(lambda: any(e in self._unread for e in endings), within_s)
        return self._read_until(lambda: bool(self._unread), within_s)

    def rest(self) -> bytes:
        """The input that `receive` has left, because no ending followed it."""
        data, self._unread = self._unread, b""
        return data

    def read_until(self, _: int, ending: bytes, *args: object, **options: object) -> bytes:
        """For mpremote's own methods."""
        return self._expect(ending)

    def interrupt(self) -> None:
        """Stop whatever runs, and get to the raw REPL's prompt."""
        if self._knock():
            return
        # A program may sleep or swallow Ctrl-C, and some boards stay in reset while DTR is set.
        # On a native USB port these lines mean other things.
        if not self.native_usb:
            with suppress(OSError):
                self.serial.dtr = False  # RTS alone holds the board in reset
                time.sleep(_RESET_PULSE_S)
                self.serial.rts = False
                if self._knock():
                    return
        raise NoPrompt(self.port, self._unread)

    def soft_reset(self) -> None:
        """From the raw prompt to a fresh one, without the program's timers, threads and memory."""
        self._expect(b">")
        self.serial.write(END)
        self._expect(_SOFT_REBOOT)
        if not self.receive(_RAW_BANNER, within_s=BOOT_S):
            self.interrupt()  # boot.py does not return

    def start_program(self) -> None:
        """From the ordinary prompt, where a soft reset runs main.py."""
        self.rest()
        self.serial.write(END)
        self.receive(_SOFT_REBOOT, within_s=BOOT_S)

    def await_reboot(self, within_s: float = BOOT_S) -> None:
        """Wait until the board is seen to reset. Not every board shows it."""
        with suppress(OSError):  # a native USB port vanishes
            self.receive(REBOOT, within_s=within_s)

    def close(self) -> None:
        with suppress(OSError):  # an unplugged port has no control lines to clear
            super().close()
        self.serial.close()
        ports.note_visit(self._visit, self._name)

    def _expect(self, ending: bytes) -> bytes:
        if data := self.receive(ending, within_s=PATIENCE_S):
            return data
        raise TransportError("no answer")

    def _read_until(self, is_enough: Callable[[], bool], within_s: float) -> bool:
        is_late, pause_s = self.stopwatch.limit(within_s), _FIRST_POLL_S
        while not is_enough():
            was_late = is_late()  # what has come by now still counts
            if waiting := self.serial.in_waiting:
                self._unread += self.serial.read(waiting)
            elif not was_late:
                time.sleep(pause_s)
                pause_s = min(1.5 * pause_s, _LAST_POLL_S)
            if was_late:
                return is_enough()
        return True

    def _knock(self) -> bool:
        """Send Ctrl-C until the raw REPL answers, and say whether it has.

        A board misses it while it boots, which opening the port may cause, and in light sleep.
        """
        is_late = self.stopwatch.limit(KNOCK_S)
        is_silent = False  # at first, a program that does stop gets a moment to tidy up
        try:
            while not is_late():
                heard = len(self._unread)
                if is_silent:
                    self._flood()
                self.serial.write(b"\r" + _INTERRUPT)
                time.sleep(_SETTLE_S)
                self.serial.write(b"\r" + _RAW_MODE)
                if self.receive(_RAW_BANNER, within_s=_ANSWER_S) and self._catch_up():
                    return True
                is_silent = len(self._unread) == heard
        except SerialTimeoutException:  # whatever is there does not even read
            self.serial.reset_output_buffer()
        return False

    def _flood(self) -> None:
        """Between light sleeps a board listens for a millisecond, so keep the line full."""
        is_late = self.stopwatch.limit(min(_FLOOD_S, KNOCK_S))
        while not self.serial.in_waiting and not is_late():
            self.serial.write(_INTERRUPT * _BYTES_A_MS)
            time.sleep(0.001)

    def _catch_up(self) -> bool:
        """Read past the answers to earlier knocks, which may still be on their way."""
        token = secrets.token_hex(4).encode()
        self.serial.write(_RAW_MODE + b"print('%s'+'!',end='')" % token + END)
        answer = self.receive(token + b"!" + END + END, _NO_RAM, within_s=BOOT_S)
        if answer and answer.endswith(_NO_RAM):  # the program's globals fill the heap
            self.serial.write(END)
            self.receive(_SOFT_REBOOT, within_s=BOOT_S)
            return False
        return bool(answer)


def reach(name: str | None, say: Say = unheard, stop: threading.Event | None = None) -> Repl:
    """A board at its raw prompt. If it seems to sleep, `say` asks for its reset button."""
    deadline = None
    while True:
        try:
            return _interrupted(Repl(name, stop))
        except HandwaveError as error:
            is_over = (stop and stop.is_set()) or (deadline and time.monotonic() > deadline)
            if is_over or say is unheard or not _may_be_asleep(name, error):
                raise
        if deadline is None:
            say("No answer. If the board is asleep, press its reset button (EN or RST) now.")
            deadline = time.monotonic() + PRESS_S


def _interrupted(repl: Repl) -> Repl:
    with ExitStack() as on_failure:
        on_failure.callback(repl.close)
        try:
            repl.interrupt()
        except OSError as error:  # native USB vanishes as the chip falls asleep
            raise ports.NoPort(f"The port {repl.port} has gone. {ports.IF_ASLEEP}") from error
        on_failure.pop_all()
    return repl


def _may_be_asleep(name: str | None, error: HandwaveError) -> bool:
    if isinstance(error, NoPrompt):
        return not error.heard
    last = ports.last_visit(name)
    return isinstance(error, ports.NoPort) and bool(last and last.native_usb)
