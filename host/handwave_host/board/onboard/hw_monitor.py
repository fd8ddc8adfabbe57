"""Runs the deployed recogniser for `handwave monitor`."""

import os
from time import sleep_ms, ticks_diff, ticks_ms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_STATUS_MS = 200  # the host can end the watch only when it hears something


def is_deployed(table: str) -> bool:
    try:
        __import__("handwave.recognizer")
        os.stat(table)
    except (ImportError, OSError, ValueError):  # the last, if compiled for another MicroPython
        return False
    return True


def watch(
    table: str, scl: "int | None", sda: "int | None", button: "int | None"
) -> "Iterator[object]":
    """Events, and the sensor's state in between, which also shows that the board is alive."""
    from handwave.recognizer import Recognizer

    recognizer = Recognizer(table, scl=scl, sda=sda, button=button, refusals=True)
    sensor = recognizer.sensor
    yield {"labels": list(recognizer.table.labels), "warning": sensor.warning}
    reported = ticks_ms()
    while True:
        while event := recognizer.poll():
            yield {"event": {name: getattr(event, name) for name in event.FIELDS}}
        if ticks_diff(ticks_ms(), reported) >= _STATUS_MS:
            reported = ticks_ms()
            yield {"problem": sensor.problem, "faults": sensor.faults}
        sleep_ms(recognizer.wait_ms())
