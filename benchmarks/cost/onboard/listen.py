"""Runs a Recognizer through a file of samples. Prints the heap that its modules and it took,
and its events.

listen.py TABLE SAMPLES
"""

import gc
import io
import sys

import sim_machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Fifo:
    """A bus that costs next to nothing. The samples of `elapsed_ms` lie ready in its sensor."""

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


def main() -> None:
    modules: Any = sys.modules
    modules["machine"] = sim_machine
    with open(sys.argv[2], "rb") as file:  # noqa: PTH123
        samples = file.read()
    bus: Any = Fifo(samples)
    empty = heap()
    from handwave import search
    from handwave.recognizer import Recognizer
    from handwave.table import Table

    Recognizer(Table.load(sys.argv[1]), i2c=bus)  # imports what else this table needs
    search._squares = search._squares[:0]  # so that the next makes them anew
    imported = heap()
    table = Table.load(sys.argv[1])
    loaded = heap()
    recognizer = Recognizer(table, i2c=bus, refusals=True)
    taken = heap() - loaded
    events, left_ms = 0, len(samples) // 12 * 20
    while (wait_ms := recognizer.wait_ms()) < left_ms:
        left_ms -= wait_ms
        bus.elapsed_ms += wait_ms
        if recognizer.poll():
            events += 1
    assert not any(recognizer.sensor.faults.values())
    print(imported - empty, taken, events)


main()
