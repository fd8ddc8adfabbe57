"""A board's events, as they come."""

import math
import threading
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any

from handwave.errors import HandwaveError
from handwave_host.board.fetch import TABLE
from handwave_host.board.link import Link, LinkLost, connect
from handwave_host.text import counted

_SILENCE_S = 4.0  # the board reports twice a second
_RETRY_S = 0.5
_FAULTS = {
    "overflow": "the board fell behind the sensor",
    "silence": "the sensor stopped measuring",
    "bus": "the sensor did not answer",
}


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
    button: int | None = None,
    stop: threading.Event | None = None,
) -> Generator[dict[str, Any] | Notice]:
    """Run the deployed table on a board, whatever its program, and yield events and notices.

    An event is a dict of `handwave.event.Event.FIELDS`; its label is None if it was refused.
    This ends `seconds` after the first Notice, when `stop` is set or when the generator is closed,
    and the board's program is then restarted. A lost board is waited for, and raises HandwaveError
    only if it is still missing when the time is up. With `button`, the GPIO of a button to ground,
    a gesture lasts as long as that is held.
    """
    stop = stop or threading.Event()
    deadline = math.inf
    heard = False
    missing: HandwaveError | None = None

    def over() -> bool:
        return stop.is_set() or time.monotonic() >= deadline

    while not over():
        try:
            with connect(port) as link:
                for item in _listen(link, (scl, sda, button), over):
                    if not heard and seconds is not None:
                        deadline = time.monotonic() + seconds
                    heard, missing = True, None
                    yield item
        except HandwaveError as error:
            if not heard:
                raise
            if missing is None:
                lost = isinstance(error, LinkLost)
                text = f"Lost the board on {link.port}." if lost else str(error)
                yield Notice(f"{text} Waiting for it to come back.", listening=False)
            missing = error
            stop.wait(_RETRY_S)
    if missing and not stop.is_set():
        raise missing


def require_deployment(link: Link) -> None:
    link.load("watcher")
    if not link.call("is_deployed", TABLE):
        raise HandwaveError(
            f"The board on {link.port} has no gestures yet. Run `handwave deploy TABLE` first."
        )


def _listen(
    link: Link, pins: tuple[int | None, ...], over: Callable[[], bool]
) -> Iterator[dict[str, Any] | Notice]:
    require_deployment(link)
    problem, faults, damaged = None, dict.fromkeys(_FAULTS, 0), 0
    for report in link.stream("watch", TABLE, *pins, patience_s=_SILENCE_S):
        if "event" in report:
            yield report["event"]
        elif "labels" in report:
            gestures = counted(len(report["labels"]), "gesture")
            text = f"Listening on {link.port} for {gestures}. {report['warning'] or ''}"
            yield Notice(text.strip(), listening=True)
        elif report["problem"] != problem:
            problem, faults = report["problem"], report["faults"]
            yield Notice(problem or "The sensor is back.", listening=not problem)
        elif report["faults"] != faults:
            causes = [
                text for kind, text in _FAULTS.items() if report["faults"][kind] > faults[kind]
            ]
            faults = report["faults"]
            yield Notice(f"Samples were lost: {', and '.join(causes)}.", listening=not problem)
        if link.damaged_lines > damaged:
            damaged = link.damaged_lines
            yield Notice("A message was garbled on its way. Check the cable.", listening=True)
        if over():
            return
