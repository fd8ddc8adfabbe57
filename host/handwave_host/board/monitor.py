"""A board's events, as they come."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeVar

from handwave.errors import HandwaveError
from handwave.event import Event
from handwave_host.board import build
from handwave_host.board.connection import Connection, ConnectionLost, connect
from handwave_host.board.onboard.hw_paths import MANIFEST, PACKAGE, TABLE
from handwave_host.board.program import output_lines, start_if_idle, traceback_in
from handwave_host.board.prompts import Say, unheard
from handwave_host.board.repl import Repl
from handwave_host.board.sensor_choice import SensorChoice
from handwave_host.board.transfer import digest, digests
from handwave_host.files import PathLike
from handwave_host.text import counted

T = TypeVar("T")
IsOver = Callable[[], bool]

_RETRY_S = 0.5
_TRACEBACK_LINES = 200  # more than a board's stack has room for
_ASLEEP = "If the board is asleep, pick it up or press its reset button (EN or RST)."
_FAULTS = {
    "overflow": "the board fell behind the sensor",
    "silence": "the sensor stopped measuring",
    "bus": "the sensor did not answer",
    "driver": "the driver failed",
}


class ProgramFailed(HandwaveError):
    """The board's own program has ended with a traceback."""


@dataclass(frozen=True)
class Notice:
    """News of the board itself. `listening` says whether gestures can be heard now."""

    text: str
    listening: bool


def monitor(
    port: str | None = None,
    *,
    seconds: float | None = None,
    scl: int | None = None,
    sda: int | None = None,
    sensor: PathLike | None = None,
    button: int | None = None,
    stop: threading.Event | None = None,
    say: Say = unheard,
) -> Generator[dict[str, Any] | Notice]:
    """Run the deployed table on a board, whatever its program, and yield events and notices.

    An event is a dict of `handwave.event.Event.FIELDS`; its label is None if it was refused.
    This ends `seconds` after the first Notice, when `stop` is set or when the generator is closed,
    and the board's program is then restarted. A lost board is waited for, and raises HandwaveError
    only if it is still missing when the time is up. With `button`, the GPIO of a button to ground,
    a gesture lasts as long as that is held.
    """
    choice = SensorChoice.of(scl, sda, sensor)

    def listen(is_over: IsOver, is_first: bool) -> Generator[dict[str, Any] | Notice]:
        with connect(port, say if is_first else unheard, stop) as board:
            outdated = require_deployment(board)
            choice.apply(board)
            yield from _events(board, (scl, sda, button), outdated, is_over)

    return _through_losses(listen, seconds, stop)


def program_output(
    port: str | None = None, *, seconds: float | None = None, stop: threading.Event | None = None
) -> Generator[str | Notice]:
    """The lines that the board's own program prints, and notices. The program is not disturbed.

    One that is not running is started. This ends, and waits for a lost board, as `monitor` does.
    If the program ends with a traceback, ProgramFailed is raised after that has been yielded.
    """

    def listen(is_over: IsOver, is_first: bool) -> Generator[str | Notice]:
        with closing(Repl(port, stop)) as repl:
            try:
                yield Notice(f"Showing what the program on {repl.port} prints. {_ASLEEP}", True)
                if is_first and start_if_idle(repl):
                    text = "None was running. The board now starts main.py, if it has one."
                    yield Notice(text, listening=True)
                yield from _printed(repl, is_over)
            except OSError as error:
                raise ConnectionLost(f"The board on {repl.port} was disconnected.") from error

    return _through_losses(listen, seconds, stop)


def _printed(repl: Repl, is_over: IsOver) -> Iterator[str | Notice]:
    latest = deque[str](maxlen=_TRACEBACK_LINES)
    for line in output_lines(repl, is_over):
        if line is not None:
            latest.append(line)
            yield line
        elif traceback_in(list(latest)):
            raise ProgramFailed(
                f"The program on {repl.port} has failed. Correct the line that its traceback "
                "names, and deploy it again."
            )
        else:
            yield Notice("The program has ended.", listening=False)


def require_deployment(board: Connection) -> str | None:
    """Raises on a board without gestures. Returns a warning if its firmware is not ours."""
    if not board.call("hw_monitor.is_deployed", TABLE):
        raise HandwaveError(
            f"The board on {board.port} has no gestures yet. Run `handwave deploy TABLE` first."
        )
    if not board.call("hw_files.exists", f"{PACKAGE}/__init__.mpy"):  # installed as source
        return None
    ours = build.deployed_files(board.system.architecture)[MANIFEST.removeprefix("/")]
    if digest(ours) in digests(board, PACKAGE + MANIFEST).values():
        return None
    return "The board has another version of the firmware. Run `handwave deploy TABLE` again."


def _through_losses(
    listen: Callable[[IsOver, bool], Generator[T]],
    seconds: float | None,
    stop: threading.Event | None,
) -> Generator[T | Notice]:
    """What `listen` yields. Once it has yielded anything, it is begun again whenever it fails."""
    stop = stop or threading.Event()
    deadline = math.inf
    heard = False
    missing: HandwaveError | None = None

    def is_over() -> bool:
        return stop.is_set() or time.monotonic() >= deadline

    while not is_over():
        try:
            with closing(listen(is_over, not heard)) as items:
                for item in items:
                    if not heard and seconds is not None:
                        deadline = time.monotonic() + seconds
                    heard, missing = True, None
                    yield item
        except HandwaveError as error:
            if isinstance(error, ProgramFailed) or not (heard or stop.is_set()):
                raise
            if missing is None and not stop.is_set():
                text = "Lost the board." if isinstance(error, ConnectionLost) else str(error)
                yield Notice(f"{text} Waiting for it to come back.", listening=False)
            missing = error
            stop.wait(_RETRY_S)
    if missing and not stop.is_set():
        raise missing


def _events(
    board: Connection, pins: tuple[int | None, ...], outdated: str | None, is_over: IsOver
) -> Iterator[dict[str, Any] | Notice]:
    status: dict[str, Any] = {"problem": None, "faults": {}}
    defaults = {name: getattr(Event(), name) for name in Event.FIELDS}  # older firmware has fewer
    damaged = 0
    for report in board.stream("hw_monitor.watch", TABLE, *pins):
        if "event" in report:
            yield defaults | report["event"]
        elif "labels" in report:
            text = f"Listening on {board.port} for {counted(len(report['labels']), 'gesture')}."
            yield Notice(" ".join(filter(None, [text, report["warning"], outdated])), True)
        else:
            yield from _sensor_news(status, report)
            status = report
        if board.damaged_lines > damaged:
            damaged = board.damaged_lines
            yield Notice("A message was garbled on its way. Check the cable.", listening=True)
        if is_over():
            return


def _sensor_news(before: dict[str, Any], now: dict[str, Any]) -> Iterator[Notice]:
    """What has changed between two of the board's reports of its sensor."""
    causes = [
        text
        for fault, text in _FAULTS.items()
        if now["faults"].get(fault, 0) > before["faults"].get(fault, 0)
    ]
    if now["problem"] != before["problem"]:
        yield Notice(now["problem"] or "The sensor is back.", listening=not now["problem"])
    elif causes:
        yield Notice(f"Samples were lost: {', and '.join(causes)}.", listening=not now["problem"])
