"""The whole job on simulated motion: takes, training, deployment, live gestures."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from handwave.errors import HandwaveError
from handwave.table import hwt
from handwave_host.board.deploy import deploy
from handwave_host.board.monitor import Notice, monitor
from handwave_host.learn import replay, train
from handwave_host.recordings import write_takes
from handwave_host.sim.gestures import Ongoing, make_stream, make_takes
from handwave_host.sim.virtual_board import VirtualBoard
from handwave_host.tables import save_table
from handwave_host.take import Take
from handwave_host.text import counted, described

ONE_SHOTS = ("circle", "zigzag", "check", "flick")
REPEATING = "shake"
_UNTAUGHT = "square"
_SHOW = (1.0, "circle", 1.0, "flick", 1.0, _UNTAUGHT, 1.0, "zigzag", 1.0, "check", 1.5)
_LAST_EVENT_S = 0.5  # from the end of the motion until the board has surely told of it


def starter_takes() -> list[Take]:
    """The simulated takes behind the demo and the starter table."""
    return make_takes(ONE_SHOTS, 5) + make_takes([Ongoing(REPEATING, 6)], 3)


def demo(folder: Path) -> Iterator[str]:
    """Do the job in `folder`, and yield the lines that tell of it as it goes.

    It leaves takes.csv, gestures.hwt and motion.csv there, and overwrites none of them.
    """
    takes_file, table_file, motion_file = files = [
        folder / name for name in ("takes.csv", "gestures.hwt", "motion.csv")
    ]
    for file in files:
        if file.exists():
            raise HandwaveError(f"{file} exists already. Name another folder for the demo.")
    takes = starter_takes()
    folder.mkdir(parents=True, exist_ok=True)
    write_takes(takes_file, takes)
    yield f"1. Simulated {len(takes)} takes of {', '.join(ONE_SHOTS)} and a repeating {REPEATING}."

    table = train(takes).table
    save_table(table_file, table)
    templates = counted(len(table.one_shot) + len(table.repeating), "template")
    yield f"2. Trained a table of {templates}, {len(hwt.to_bytes(table)):,} bytes."

    show = make_stream([*_SHOW, Ongoing(REPEATING, 4), 2.0], seed=1)
    write_takes(motion_file, [show.take])
    moves = ", ".join(span.label for span in show.truth)
    with ExitStack() as stack:
        try:
            board = stack.enter_context(VirtualBoard())
        except HandwaveError as error:
            yield f"3. There is no virtual board here, so the firmware runs on CPython. {error}"
            events: Iterator[dict[str, Any]] = (vars(e) for _, e in replay(table, [show.take]))
        else:
            [deployment] = deploy(table, [board.port])
            if deployment.error:
                raise HandwaveError(f"The virtual board failed: {deployment.error}")
            yield "3. Deployed it to a virtual ESP32: real MicroPython, a simulated MPU6050."
            events = _events_of(board, show.take)
        yield f"4. The hand now makes these motions: {moves}. Nobody taught {_UNTAUGHT}."
        yield from ("   " + described(event) for event in events)


def _events_of(board: VirtualBoard, motion: Take) -> Iterator[dict[str, Any]]:
    heard = monitor(board.port, seconds=motion.duration_s + _LAST_EVENT_S)
    next(heard)  # the notice that it is listening
    board.play([motion], rest_s=0)
    yield from (item for item in heard if not isinstance(item, Notice))
