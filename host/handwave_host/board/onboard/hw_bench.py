"""Times the deployed firmware for `handwave bench`."""

import gc
from time import sleep_ms, ticks_diff, ticks_us

import machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_held: "dict[str, Any]" = {}


def start(table: str, scl: "int | None", sda: "int | None") -> "dict[str, int]":
    """Start a recogniser as a program does, and read its sensor a few times."""
    gc.collect()
    used, began = gc.mem_alloc(), ticks_us()
    from handwave.recognizer import Recognizer

    recognizer = _held["recognizer"] = Recognizer(table, scl=scl, sda=sda)
    figures = {"start_us": ticks_diff(ticks_us(), began), "clock_hz": machine.freq()}
    gc.collect()
    figures.update(ram_bytes=gc.mem_alloc() - used, free_bytes=gc.mem_free())
    figures.update(templates=len(recognizer.table.one_shot) + len(recognizer.table.repeating))
    spent = samples = 0
    for _ in range(5):
        sleep_ms(100)
        began = ticks_us()
        samples += max(0, recognizer.sensor.read())
        spent += ticks_diff(ticks_us(), began)
    return dict(figures, read_us=spent, read_samples=samples)


def run(motion: bytes) -> "list[tuple[int, int, bool]]":
    """For each burst of `motion`: microseconds, samples, and whether a gesture was named."""
    from handwave.sensors import BURST, SAMPLE_BYTES

    pipeline, size = _held["recognizer"].pipeline, BURST * SAMPLE_BYTES
    data = bytearray(motion)
    timings = []
    pipeline.reset()
    for at in range(0, len(data), size):
        burst, named = data[at : at + size], False
        began = ticks_us()
        pipeline.feed(burst, len(burst) // SAMPLE_BYTES)
        while pipeline.next_event():
            named = True
        timings.append((ticks_diff(ticks_us(), began), len(burst) // SAMPLE_BYTES, named))
    return timings
