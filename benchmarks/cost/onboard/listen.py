"""Runs a Recognizer on a bus that costs next to nothing.

listen.py TABLE SAMPLES    prints the number of its events
listen.py TABLE            prints the bytes of heap that it takes, and that its modules take
"""

import gc
import io
import sys

import sim_machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Fifo:
    """A bus with a sensor, in which the samples of `elapsed_ms` lie ready."""

    def __init__(self, samples: bytes) -> None:
        self.elapsed_ms = 0
        self._samples = io.BytesIO(samples)
        self._registers = bytearray(b"\x68" * 256)  # the chip's ID, until it is written over

    def writeto(self, address: int, pair: bytearray) -> None:
        self._registers[pair[0]] = pair[1]

    def readfrom_mem(self, address: int, register: int, size: int) -> bytearray:
        return self._registers[register : register + size]

    def readfrom_mem_into(self, address: int, register: int, buffer: bytearray) -> None:
        if register == 0x72:
            buffer[0] = 0
            buffer[1] = self.elapsed_ms // 20 * 12
        else:
            self.elapsed_ms -= self._samples.readinto(buffer) // 12 * 20


def heap() -> int:
    gc.collect()
    return gc.mem_alloc()


def weigh(path: str) -> None:
    bus: Any = Fifo(b"")
    empty = heap()
    from handwave import search
    from handwave.recognizer import Recognizer

    table = Recognizer(path, i2c=bus).table  # which imports all that this table needs
    search._squares = search._squares[:0]  # for the next to make them anew
    before = heap()
    recognizer = Recognizer(table, i2c=bus)
    print(heap() - before, end=" ")
    del recognizer, table
    search._squares = search._squares[:0]
    print(heap() - empty)


def listen(path: str, samples: bytes) -> None:
    from handwave.recognizer import Recognizer

    bus: Any = Fifo(samples)
    recognizer = Recognizer(path, i2c=bus, refusals=True)
    events, left_ms = 0, len(samples) // 12 * 20
    while (wait_ms := recognizer.wait_ms()) < left_ms:
        left_ms -= wait_ms
        bus.elapsed_ms += wait_ms
        if recognizer.poll():
            events += 1
    sensor: Any = recognizer.sensor
    assert not any(sensor.faults.values())
    print(events)


modules: "Any" = sys.modules
modules["machine"] = sim_machine
if len(sys.argv) == 2:
    weigh(sys.argv[1])
else:
    with open(sys.argv[2], "rb") as file:  # noqa: PTH123
        listen(sys.argv[1], file.read())
