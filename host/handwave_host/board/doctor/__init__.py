"""A check of port, MicroPython, wiring and sensor, on a board that may be bare."""

import threading
from collections.abc import Iterator

from handwave.errors import HandwaveError
from handwave_host.board import settings
from handwave_host.board.connection import Connection, connect
from handwave_host.board.doctor import micropython as micropython
from handwave_host.board.doctor import readings, wiring
from handwave_host.board.doctor.check import Check as Check
from handwave_host.board.doctor.driver import driver_checks, new_driver_checks
from handwave_host.board.onboard.hw_paths import RECORDER
from handwave_host.board.prompts import Say, unheard
from handwave_host.board.repl import NoPrompt
from handwave_host.board.sensor_choice import SensorChoice
from handwave_host.files import PathLike

_RECORDING = (
    "The board records to its flash instead of running its program. To end that, run "
    "`handwave record --fetch -o takes.csv`."
)


def doctor(
    port: str | None = None,
    *,
    scl: int | None = None,
    sda: int | None = None,
    sensor: PathLike | None = None,
    say: Say = unheard,
    stop: threading.Event | None = None,
) -> list[Check]:
    """Check a board, as far as it lets us, and restart its program.

    The sensor is looked for on the pins given or remembered, then on those of common boards, then
    on any with pull-up resistors. The pins where it is found, or the driver `sensor` if it passes,
    are remembered on the board; nothing else there is changed. `say` gets the prompts, and setting
    `stop` ends a wait for the board.
    """
    checks = []
    step = "driver"
    try:
        choice = SensorChoice.of(scl, sda, sensor)
        step = "port"
        with connect(port, say, stop) as board:
            checks.append(Check(step, "ok", board.port))
            step = "MicroPython"
            checks.append(micropython.version_check(board.system, board.repl.native_usb))
            if board.call("hw_files.exists", RECORDER):
                checks.append(Check("program", "note", _RECORDING))
            step = "driver"
            if choice.file:
                findings = new_driver_checks(board, choice, say)
            elif choice.apply(board):
                findings = driver_checks(board, say)
            else:
                board.lend_firmware("hw_doctor")
                step, findings = "wiring", builtin_checks(board, choice, say)
            for check in findings:
                checks.append(check)
                step = "sensor"
    except HandwaveError as error:
        if isinstance(error, NoPrompt) and step == "port":
            checks += [Check(step, "ok", error.port), micropython.absence_check(error)]
        else:
            checks.append(Check(step, "failed", str(error)))
    return checks


def builtin_checks(board: Connection, choice: SensorChoice, say: Say) -> Iterator[Check]:
    """Find a sensor that the firmware drives, and check it. The board must have the firmware."""
    find, check = wiring.search(board, choice.scl, choice.sda, say)
    yield check
    if find.foreign:
        yield Check("sensor", "failed", wiring.advice_for(find))
        return
    settings.remember(board, scl=find.pins.scl, sda=find.pins.sda)
    yield from readings.measure(board, find.pins)
