"""The user's own program: checked before it is copied, and listened to while it runs."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.board import build
from handwave_host.board.connection import Connection, ConnectionLost
from handwave_host.board.repl import REBOOT, Repl
from handwave_host.files import PathLike

STARTUP_S = 5.0
"""How long a new program is watched. A board takes about half of it to boot and load a table."""

MAX_BYTES = 200_000
"""Of a program's source. A board compiles it in RAM, and runs out long before this."""

_PROMPT = b">>> "
_QUIET_S = 0.2  # after this, a line without an end is taken as it is
_TRACEBACK = "Traceback (most recent call last):"
# MicroPython prints these two lines before its prompt. The first may follow an unfinished one.
_VERSION = re.compile(r"MicroPython \S+ on \d{4}-\d\d-\d\d; .*")
_HINT = b'Type "help()" for more information.'
_LAST_WORDS = 10  # lines
_WOKEN = "DEEPSLEEP"  # in the ROM's line about a reset that ends a deep sleep


@dataclass(frozen=True)
class Start:
    """How a program's first seconds went."""

    is_running: bool
    failure: str | None = None
    """Its traceback, or its last words before the board restarted."""


def read_program(path: PathLike) -> bytes:
    """The source in a file, as a board needs it. MicroPython's compiler must accept it."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise HandwaveError(f"{path} is over {MAX_BYTES:,} bytes. No board could compile it.")
        source = data.decode("utf-8-sig").encode()  # a board chokes on a byte order mark
    except OSError as error:
        raise HandwaveError(f"Cannot read {path}: {error.strerror}. Check its name.") from error
    except UnicodeError as error:
        raise HandwaveError(f"{path} is not Python source in UTF-8. Save it as that.") from error
    if complaint := build.complaint_about(source, Path(path).name):
        raise HandwaveError(f"MicroPython cannot compile {path}:\n{complaint}")
    return source


def watch_start(board: Connection) -> Start:
    """Restart the board, and see whether its program outlasts STARTUP_S."""
    board.restart()
    try:
        if not board.repl.native_usb:
            return _first_seconds(board.repl)
        board.repl.close()
        with closing(Repl(board.port)) as repl:
            try:
                start_if_idle(repl)  # it may have failed while the port was away
                return _first_seconds(repl)
            except OSError:  # the port also vanishes when a program that runs well goes to sleep
                return Start(is_running=True)
    except OSError as error:
        raise ConnectionLost(f"The board on {board.port} was disconnected.") from error


def _first_seconds(repl: Repl) -> Start:
    heard: list[str] = []
    for line in output_lines(repl, repl.stopwatch.limit(STARTUP_S)):
        if line is None:
            return Start(is_running=False, failure=traceback_in(heard))
        if REBOOT.decode() in line and _WOKEN not in line:
            last_words = [text for text in heard if text.isprintable() and text.strip()]
            failure = "\n".join([*last_words[-_LAST_WORDS:], "The board then restarted."])
            return Start(is_running=False, failure=failure)
        heard.append(line)
    return Start(is_running=True)


def start_if_idle(repl: Repl) -> bool:
    """If the board sits at its prompt, start its program, and say so."""
    if repl.has_input(within_s=_QUIET_S):
        return False
    repl.serial.write(b"\r")  # only a prompt answers this
    if not repl.has_input(_PROMPT, within_s=2 * _QUIET_S):
        return False
    repl.start_program()
    return True


def output_lines(repl: Repl, is_over: Callable[[], bool]) -> Iterator[str | None]:
    """What the board's program prints, a line at a time, and None when the prompt follows it."""
    while not is_over():
        data = repl.receive(b"\n", within_s=_QUIET_S)
        if data is None and not repl.has_input(b"\n", within_s=_QUIET_S):
            data = repl.rest()
        if data and data.rstrip() == _HINT:
            data = repl.receive(_PROMPT, within_s=_QUIET_S)
        if data == _PROMPT:
            yield None
        elif data:
            line, had_version = _VERSION.subn("", data.decode(errors="replace").rstrip("\r\n"))
            if line or not had_version:
                yield line


def traceback_in(lines: list[str]) -> str | None:
    """The last traceback in the output of a program that has ended."""
    starts = [number for number, line in enumerate(lines) if line.endswith(_TRACEBACK)]
    return "\n".join([_TRACEBACK, *lines[starts[-1] + 1 :]]) if starts else None
