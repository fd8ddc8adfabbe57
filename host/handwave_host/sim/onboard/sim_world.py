"""The simulated world's memory and clocks, as MicroPython sees them."""

import time

import uctypes
from sim_layout import BLOCKS, NUMBERS, SIZE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TICKS = 1 << 30  # an ESP32's counters wrap here


class World:
    """`numbers` has sim_layout's numbers as attributes, and `blocks` its blocks by name."""

    def __init__(self, memory: "bytearray | None" = None) -> None:
        self._memory = memory or bytearray(SIZE)
        fields: Any = {name: 4 * i | uctypes.INT32 for i, (name, _) in enumerate(NUMBERS)}
        self.numbers: Any = uctypes.struct(uctypes.addressof(self._memory), fields)
        if memory is None:
            for name, value in NUMBERS:
                setattr(self.numbers, name, value)
        self.blocks = {}
        start = 4 * len(NUMBERS)
        for name, size in BLOCKS:
            self.blocks[name] = memoryview(self._memory)[start : start + size]
            start += size


class RealClock:
    def __init__(self, epoch_ms: int) -> None:
        self._epoch_ms = epoch_ms

    def now_ms(self) -> int:
        return time.ticks_ms() - self._epoch_ms  # type: ignore[operator]

    def sleep_ms(self, ms: int) -> None:
        time.sleep_ms(ms)


class SimulatedClock:
    """Stands in for the module `time`. It moves only in sleeps, and wraps as an ESP32's does."""

    def __init__(self, first_tick_ms: int = 0) -> None:
        self._first_us = first_tick_ms * 1000
        self._us = 0

    def now_ms(self) -> int:
        return self._us // 1000

    def sleep_ms(self, ms: int) -> None:
        self._us += ms * 1000

    def sleep_us(self, us: int) -> None:
        self._us += us

    def sleep(self, seconds: float) -> None:
        self._us += int(seconds * 1000000)

    def ticks_ms(self) -> int:
        return (self._first_us + self._us) // 1000 % _TICKS

    def ticks_us(self) -> int:
        return (self._first_us + self._us) % _TICKS

    def ticks_add(self, ticks: int, delta: int) -> int:
        return (ticks + delta) % _TICKS

    def ticks_diff(self, later: int, earlier: int) -> int:
        return (later - earlier + _TICKS // 2) % _TICKS - _TICKS // 2
