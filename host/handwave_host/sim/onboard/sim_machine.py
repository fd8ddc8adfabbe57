"""Stands in for an ESP32's module `machine`, with the simulated sensor on two of its pins."""

import sys

import ffi  # type: ignore[import-not-found]
from sim_layout import HARD_RESET

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sim_chip import Chip
    from sim_world import RealClock, SimulatedClock, World

_ENODEV = 19
_ETIMEDOUT = 116  # as on an ESP32

libc = ffi.open(None)
halt = libc.func("v", "_exit", "i")  # runs no `finally` and no finaliser, like a reset


def attach(world: "World", chip: "Chip", clock: "RealClock | SimulatedClock") -> None:
    Pin.world, I2C.chip, WDT.clock = world, chip, clock
    sys.modules["machine"] = sys.modules[__name__]


class Pin:
    IN, OUT, OPEN_DRAIN = 1, 3, 7
    PULL_DOWN, PULL_UP = 1, 2
    world: "World"

    def __init__(
        self, number: int, mode: int = -1, pull: "int | None" = -1, *, value: "int | None" = None
    ) -> None:
        if not 0 <= number <= 48:
            raise ValueError("invalid pin")
        self.number = number
        self._mode = Pin.IN
        self._pull: int | None = None
        self.init(mode, pull, value=value)

    def init(self, mode: int = -1, pull: "int | None" = -1, *, value: "int | None" = None) -> None:
        if value is not None:
            self.world.blocks["outputs"][self.number] = bool(value)
        if mode != -1:
            self._mode = mode
        if pull != -1:
            self._pull = pull

    def value(self, level: "int | None" = None) -> "int | None":
        state, outputs = self.world.numbers, self.world.blocks["outputs"]
        number = self.number
        if level is not None:
            rises = level and not outputs[number] and self._mode != Pin.IN
            if rises and number == state.scl and state.sda_held > 0:
                state.sda_held -= 1
            outputs[number] = bool(level)
            return None
        if self._mode == Pin.OUT or (self._mode == Pin.OPEN_DRAIN and not outputs[number]):
            return int(outputs[number])
        if self.world.blocks["grounded"][number] or (number == state.sda and state.sda_held):
            return 0
        on_module = (number == state.scl or number == state.sda) and not state.unplugged
        return int(on_module or self._pull == Pin.PULL_UP)  # the module has strong pull-ups

    __call__ = value

    def on(self) -> None:
        self.value(1)

    def off(self) -> None:
        self.value(0)

    def toggle(self) -> None:
        self.value(not self.value())


class I2C:
    """Insists on both pins: the defaults differ from chip to chip, and some are the USB pins."""

    chip: "Chip"

    def __init__(self, id: int = 0, *, scl: Pin, sda: Pin, freq: int = 0, timeout: int = 0) -> None:
        self._scl, self._sda = scl.number, sda.number

    def scan(self) -> "list[int]":
        address = Pin.world.numbers.address
        try:
            self._begin(address)
        except OSError:
            return []
        return [address]

    def readfrom_mem_into(self, address: int, register: int, buffer: "Any") -> None:
        whole = self._begin(address)
        self.chip.read(register, buffer, len(buffer) if whole else len(buffer) // 2 - 1)
        if not whole:
            raise OSError(Pin.world.numbers.fail_errno)

    def readfrom_mem(self, address: int, register: int, count: int) -> bytes:
        buffer = bytearray(count)
        self.readfrom_mem_into(address, register, buffer)
        return bytes(buffer)

    def writeto(self, address: int, buffer: "Any") -> int:
        if not self._begin(address):
            raise OSError(Pin.world.numbers.fail_errno)
        for i in range(1, len(buffer)):
            self.chip.write(buffer[0] + i - 1 & 0x7F, buffer[i])
        return len(buffer)

    def writeto_mem(self, address: int, register: int, buffer: "Any") -> None:
        self.writeto(address, bytes((register,)) + buffer)  # allocates on newer boards too

    def _begin(self, address: int) -> bool:
        """Address the chip, and say whether the transfer will run to its end."""
        state = Pin.world.numbers
        state.transfers += 1
        if state.unplugged:
            state.supply_dip = 1
            raise OSError(state.unplugged)
        if state.sda_held and self._sda == state.sda:
            raise OSError(_ETIMEDOUT)
        wired = self._scl == state.scl and self._sda == state.sda
        if not (wired and address == state.address and self.chip.answers()):
            raise OSError(_ENODEV)
        return bool(state.transfers != state.fail_at)


SoftI2C = I2C


class WDT:
    """Cannot be stopped, and outlives a soft reset. Making another changes the timeout."""

    clock: "RealClock | SimulatedClock"

    def __init__(self, id: int = 0, timeout: int = 5000) -> None:
        self.feed()
        Pin.world.numbers.watchdog_ms = timeout

    def feed(self) -> None:
        Pin.world.numbers.watchdog_fed_ms = self.clock.now_ms()


def reset() -> None:
    halt(HARD_RESET)


def soft_reset() -> None:
    halt(0)


def freq() -> int:
    return 160_000_000


def unique_id() -> bytes:
    return b"\x02\x00\x00\x00\x00\x01"


def idle() -> None:
    WDT.clock.sleep_ms(1)


def lightsleep(ms: int) -> None:
    WDT.clock.sleep_ms(ms)
