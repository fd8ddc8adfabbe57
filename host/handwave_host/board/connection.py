"""Calls from the host to functions on a board.

    with connect(port) as board:
        board.call("hw_files.remove", "/old.hwt")            # onboard/hw_files.py
        for report in board.stream("hw_monitor.watch", "/gestures.hwt", None, None, None):
            ...

The modules in `onboard` are lent to the board's RAM when they are first called. Arguments and
results travel as JSON, so text is never run as code. One more argument, `data`, may be bytes.
"""

import base64
import errno
import json
import re
import struct
import threading
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mpremote.transport import TransportError

from handwave.chips import Chip, chip_of
from handwave.errors import HandwaveError
from handwave_host.board import build
from handwave_host.board.imports import firmware_needed_by, neighbours_needed_by
from handwave_host.board.onboard.hw_paths import PACKAGE
from handwave_host.board.prompts import Say, unheard
from handwave_host.board.repl import BOOT_S, END, PATIENCE_S, REBOOT, Repl, reach
from handwave_host.text import shown

_MESSAGE = re.compile(rb"@hw (?P<crc>[0-9a-f]{8}) (?P<json>.*?)\r?\n")
_FRAME = re.compile(r'^  File "(.*)", line (\d+)', re.MULTILINE)
_LENT = "/.lent/"  # where hw_server keeps what it is lent
_WINDOW_BITS = 12  # to unpack `data` takes 4 kB of the board's heap
_PIECE_BYTES = 1 << _WINDOW_BITS  # in one call, whose text must fit a small heap several times over

# A program's watchdog outlives the program. It cannot be stopped, but it can be made patient.
_CALM_WATCHDOG = b"import machine\nmachine.WDT(timeout=60000)"
# Ctrl-C is off meanwhile, so that the next command cannot forestall the reset.
_BEFORE_RESET = "import machine, micropython, time\nmicropython.kbd_intr(-1)\ntime.sleep_ms({})\n"
_UART_DRAIN_MS, _USB_DRAIN_MS = 20, 100  # for the board's answer to get out before it resets


class ConnectionLost(HandwaveError):
    """The board was unplugged, was reset or hangs."""


class BoardError(HandwaveError):
    """An exception on the board. `kind` is the name of its class, and `traceback` its own."""

    def __init__(
        self,
        port: str,
        kind: str,
        message: str,
        traceback: str = "",
        number: int | None = None,
        is_handwave_error: bool = False,
    ) -> None:
        self.kind, self.traceback = kind, traceback
        self.flash_is_full = kind == "OSError" and number == errno.ENOSPC
        self._text = message
        if self.flash_is_full:
            message = f"The flash of the board on {port} is full. Delete files from it."
        elif kind == "MemoryError":
            message = f"The board on {port} ran out of RAM. Train with a lower --max-templates."
        elif not is_handwave_error:
            message = f"The board on {port} reported {self.summary()}. Run `handwave doctor`."
        super().__init__(shown(message))

    def summary(self, file: str = "") -> str:
        """What was raised, and on which line: the innermost, of `file` if that is given."""
        frames = [(name.removeprefix(_LENT), line) for name, line in _FRAME.findall(self.traceback)]
        places = [f" in {name}, line {line}" for name, line in frames if name.endswith(file)]
        return shown(f"{self.kind}{''.join(places[-1:])}: {self._text}".removesuffix(": "))

    @classmethod
    def full_flash(cls, port: str) -> "BoardError":
        return cls(port, "OSError", "", number=errno.ENOSPC)


@dataclass(frozen=True)
class System:
    """What runs on a board."""

    release: str
    machine: str
    mpy: int

    @property
    def chip(self) -> Chip:
        return chip_of(self.machine)

    @property
    def architecture(self) -> str:
        """Raises HandwaveError if the firmware cannot run there."""
        return build.architecture_of(self.mpy, self.release)


class Connection:
    """The link to a board whose program is stopped. Get one from `connect`."""

    def __init__(self, repl: Repl) -> None:
        self.port, self.repl = repl.port, repl
        self.damaged_lines = 0
        """Messages dropped for a wrong checksum."""
        self._is_restarted = False
        self._is_at_prompt = True
        self._lent: set[str] = set()
        self._loaded: set[str] = set()

    @cached_property
    def system(self) -> System:
        return System(*self.call("describe"))

    def call(
        self,
        function: str,
        *arguments: object,
        data: bytes | None = None,
        patience_s: float = PATIENCE_S,
    ) -> Any:
        """The result of a function on the board. `data`, if given, becomes its last argument."""
        results = self._run(self._request(function, arguments, data=data), patience_s)
        if not results:
            raise HandwaveError(f"The link to {self.port} garbles data. Try another cable.")
        return results[0]

    def stream(self, function: str, *arguments: object) -> Generator[Any]:
        """The items of a generator on the board, which must yield at least every PATIENCE_S.

        The board does not wait for them to be read, so some may be lost. The stream may be
        abandoned: the next use of the connection interrupts it.
        """
        yield from self._values(self._request(function, arguments, is_stream=True), PATIENCE_S)

    def load(self, module: str) -> None:
        """Import a module of `onboard` there. A call to one of its functions does so by itself."""
        if module not in self._loaded:
            for name in (*neighbours_needed_by(build.ONBOARD / f"{module}.py"), module):
                self.lend(f"{name}.mpy", build.onboard_module(name, self.system.architecture))
            self._run(f"import {module}".encode())
            self._loaded.add(module)

    def lend_firmware(self, module: str) -> None:
        """Have that module of `onboard` import the host's firmware, whatever is on the flash."""
        files = build.firmware_files(self.system.architecture)
        names = firmware_needed_by(build.ONBOARD / f"{module}.py")
        # What is deployed already need not cross the cable, which takes seconds.
        checksums = {name: zlib.crc32(files[name]) for name in names}
        for name in self.call("lend_from_flash", PACKAGE, checksums):
            self.lend(f"handwave/{name}", files[name])

    def lend(self, name: str, data: bytes) -> None:
        """Make the file `name` importable, from the board's RAM."""
        if name not in self._lent:
            self._lent.add(name)
            for piece in pieces(data):
                self.call("lend", f"/{name}", data=piece)

    def pause(self) -> None:
        """End an abandoned stream now, since a board waits for no reader."""
        with suppress(HandwaveError):  # the next use of the connection will say so
            self._run(b"pass")

    def start_afresh(self) -> None:
        """Empty the board's RAM, of its program and of all that it was lent."""
        with suppress(BoardError):  # the program may have left no RAM even for this
            self._run(_CALM_WATCHDOG)  # first of all, since it may be about to fire
        self._is_at_prompt = False
        with self._guarded():
            self.repl.soft_reset()
        self._is_at_prompt, self._lent, self._loaded = True, set(), set()
        self._run((build.ONBOARD / "hw_server.py").read_bytes())

    def restart(self, code: str = "machine.reset()", within_s: float = BOOT_S) -> None:
        """Reset the board by `code`, once. That starts its program and ends our watchdog."""
        if not self._is_restarted:
            drain_ms = _USB_DRAIN_MS if self.repl.native_usb else _UART_DRAIN_MS
            self._start((_BEFORE_RESET.format(drain_ms) + code).encode())
            self._is_restarted = True
            self.repl.await_reboot(within_s)

    def _request(
        self,
        function: str,
        arguments: tuple[object, ...],
        is_stream: bool = False,
        data: bytes | None = None,
    ) -> bytes:
        if (module := function.partition(".")[0]) in build.ONBOARD_MODULES:
            self.load(module)
        # MicroPython's JSON does not join escaped surrogates, so text goes as UTF-8.
        text = json.dumps(arguments, ensure_ascii=False, separators=(",", ":")).encode()
        more = "" if data is None else f",{_packed(data)!r}"
        return f"serve({function},{text!r},{is_stream}{more})".encode()

    def _run(self, code: bytes, patience_s: float = PATIENCE_S) -> list[Any]:
        return list(self._values(code, patience_s))

    def _start(self, code: bytes) -> None:
        with self._guarded():
            if not self._is_at_prompt:
                self.repl.interrupt()
            self._is_at_prompt = False
            self.repl.exec_raw_no_follow(code)

    def _values(self, code: bytes, patience_s: float) -> Iterator[Any]:
        """Run `code`, and yield the values that it sends. What else it prints is passed over."""
        self._start(code)
        failure, now = None, self.repl.stopwatch.seconds
        deadline = now() + patience_s
        while not (line := self._read(b"\n", END, within_s=deadline - now())).endswith(END):
            message = _MESSAGE.search(line)
            if message and zlib.crc32(message["json"]) == int(message["crc"], 16):
                kind, value = json.loads(message["json"])
                if kind == "error":
                    failure = BoardError(self.port, *value)
                else:
                    yield value
                deadline = now() + patience_s
            elif REBOOT in line:
                raise self._lost("was reset")
            elif b"@hw" in line:
                self.damaged_lines += 1
        uncaught = self._read(END, within_s=PATIENCE_S).removesuffix(END)
        self._is_at_prompt = True
        if traceback := uncaught.decode(errors="replace").strip():
            kind, _, text = traceback.splitlines()[-1].partition(": ")
            raise BoardError(self.port, kind, text, traceback)
        if failure:
            raise failure

    def _read(self, *endings: bytes, within_s: float) -> bytes:
        with self._guarded():
            data = self.repl.receive(*endings, within_s=within_s)
        if data is None:
            raise self._lost("stopped answering")
        return data

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (TransportError, struct.error) as error:
            raise self._lost("stopped answering") from error
        except OSError as error:
            raise self._lost("was disconnected") from error

    def _lost(self, how: str) -> ConnectionLost:
        return ConnectionLost(
            f"The board on {self.port} {how}. Check its cable and power, and try again."
        )


@contextmanager
def connect(
    port: str | None = None, say: Say = unheard, stop: threading.Event | None = None
) -> Iterator[Connection]:
    """Stop the program on the board at `port` (default: the only board), and restart it after.

    With `say`, a board that seems to sleep is waited for, while a person presses its reset button.
    Setting `stop` ends that wait.
    """
    with closing(reach(port, say, stop)) as repl:
        board = Connection(repl)
        try:
            board.start_afresh()
            yield board
        except ConnectionLost:
            raise
        except BaseException:
            with suppress(HandwaveError):
                board.restart()
            raise
        board.restart()


def pieces(data: bytes) -> list[bytes]:
    """`data`, cut to suit a call on a board with a small heap. There is always one piece."""
    return [data[at : at + _PIECE_BYTES] for at in range(0, max(len(data), 1), _PIECE_BYTES)]


def _packed(data: bytes) -> bytes:
    """Compressing saves a third of the firmware's bytes, and so seconds at 115200 baud."""
    return base64.b64encode(zlib.compress(data, zlib.Z_BEST_COMPRESSION, _WINDOW_BITS))
