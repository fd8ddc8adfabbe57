"""Stands in for an ESP32's module `machine`, with the simulated sensor on two of its pins."""

import sys

import ffi  # type: ignore[import-not-found]
import sim_layout as layout
from sim_clock import Alarm

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from sim_chip import Chip
    from sim_clock import Clock
    from sim_esp32 import Esp32
    from sim_world import World

PWRON_RESET, HARD_RESET, WDT_RESET = layout.PWRON_RESET, layout.SOFTWARE_RESET, layout.WDT_RESET
DEEPSLEEP_RESET, SOFT_RESET = layout.DEEPSLEEP_RESET, layout.SOFT_RESET
TIMER_WAKE = 4

_PINS = 49
_EDGE_MS = 5  # between two looks at a pin with an interrupt
_LONGEST_STALL_MS = 1000  # of a sleep without an end
_EFUSE_PACKAGE, _PACKAGE_BIT = 0x3FF5A00C, 9
_ENODEV = 19
_ETIMEDOUT = 116  # as on an ESP32

libc = ffi.open(None)
halt = libc.func("v", "_exit", "i")  # runs no `finally` and no finaliser, like a reset

before_sleep: "list[Callable[[], object]]" = []  # for the radios, which any sleep powers down
mem32: "dict[int, int]" = {}


class _Board:
    """The parts that `attach` was given."""

    world: "World"
    sensor: "Chip"
    clock: "Clock"
    esp32: "Esp32"
    timers: int
    restart: "Callable[[int], object]"


def attach(
    timers: int,
    world: "World",
    sensor: "Chip",
    clock: "Clock",
    esp32: "Esp32",
    restart: "Callable[[int], object]",
) -> None:
    """`restart` gets the interpreter's exit status when a deep sleep ends, and never returns."""
    _Board.world, _Board.sensor, _Board.clock, _Board.esp32 = world, sensor, clock, esp32
    _Board.timers, _Board.restart = timers, restart
    mem32[_EFUSE_PACKAGE] = world.numbers.package << _PACKAGE_BIT
    sys.modules["machine"] = sys.modules[__name__]


class Pin:
    IN, OUT, OPEN_DRAIN = 1, layout.PIN_OUT, 7
    PULL_DOWN, PULL_UP = 1, 2
    IRQ_RISING, IRQ_FALLING = 1, 2
    _pulls = bytearray(_PINS)
    _watches: "dict[int, Alarm]" = {}  # noqa: RUF012

    def __init__(
        self, number: int, mode: int = -1, pull: "int | None" = -1, *, value: "int | None" = None
    ) -> None:
        if not 0 <= number < _PINS:
            raise ValueError("invalid pin")
        self.number = number
        self.init(mode, pull, value=value)

    def init(self, mode: int = -1, pull: "int | None" = -1, *, value: "int | None" = None) -> None:
        if value is not None:
            _Board.world.blocks["outputs"][self.number] = bool(value)
        if mode != -1:
            _Board.world.blocks["modes"][self.number] = mode
        if pull != -1:
            self._pulls[self.number] = pull or 0

    def irq(
        self,
        handler: "Callable[[Pin], object] | None" = None,
        trigger: int = IRQ_RISING | IRQ_FALLING,
    ) -> None:
        level = self.value()

        def look() -> None:
            nonlocal level
            before, level = level, self.value()
            edge = Pin.IRQ_RISING if level else Pin.IRQ_FALLING
            if handler and level != before and trigger & edge:
                handler(self)

        if self.number in self._watches:
            _Board.clock.alarms.remove(self._watches.pop(self.number))
        if handler:
            self._watches[self.number] = _Board.clock.every(_EDGE_MS, look)

    def value(self, level: "int | None" = None) -> "int | None":
        state, blocks, number = _Board.world.numbers, _Board.world.blocks, self.number
        outputs, mode = blocks["outputs"], blocks["modes"][number]
        if level is not None:
            rises = level and not outputs[number] and mode != Pin.IN
            if rises and number == state.scl and state.sda_held > 0:
                state.sda_held -= 1
            outputs[number] = bool(level)
            return None
        if mode == Pin.OUT or (mode == Pin.OPEN_DRAIN and not outputs[number]):
            return int(outputs[number])
        if blocks["grounded"][number] or (number == state.sda and state.sda_held):
            return 0
        if number == state.int_pin and not state.unplugged:
            return _Board.sensor.interrupt_level()
        pulled_up_by_sensor = (number == state.scl or number == state.sda) and not state.unplugged
        return int(pulled_up_by_sensor or self._pulls[number] == Pin.PULL_UP)

    __call__ = value

    def on(self) -> None:
        self.value(1)

    def off(self) -> None:
        self.value(0)

    def toggle(self) -> None:
        self.value(not self.value())


class I2C:
    """Insists on both pins: the defaults differ from chip to chip, and some are the USB pins."""

    def __init__(self, id: int = 0, *, scl: Pin, sda: Pin, freq: int = 0, timeout: int = 0) -> None:
        self._scl, self._sda = scl.number, sda.number

    def scan(self) -> "list[int]":
        address = _Board.world.numbers.address
        try:
            self._begin(address, 0)
        except OSError:
            return []
        return [address]

    def readfrom_mem_into(self, address: int, register: int, buffer: "Any") -> None:
        whole = self._begin(address, 2 + len(buffer))
        count = len(buffer) if whole else max(0, len(buffer) // 2 - 1)
        _Board.sensor.read(register, buffer, count)
        if not whole:
            raise OSError(_Board.world.numbers.fail_errno)

    def readfrom_mem(self, address: int, register: int, count: int) -> bytes:
        buffer = bytearray(count)
        self.readfrom_mem_into(address, register, buffer)
        return bytes(buffer)

    def writeto(self, address: int, buffer: "Any") -> int:
        if not self._begin(address, len(buffer)):
            raise OSError(_Board.world.numbers.fail_errno)
        for i in range(1, len(buffer)):
            _Board.sensor.write(buffer[0] + i - 1 & 0x7F, buffer[i])
        return len(buffer)

    def writeto_mem(self, address: int, register: int, buffer: "Any") -> None:
        self.writeto(address, bytes((register,)) + buffer)  # allocates on newer boards too

    def _begin(self, address: int, size: int) -> bool:
        """Address the chip, and say whether the transfer will run to its end."""
        state = _Board.world.numbers
        state.transfers += 1
        state.bus_bytes += 1 + size
        if state.unplugged:
            state.supply_dip = 1
            raise OSError(state.unplugged)
        clock_held = _Board.world.blocks["grounded"][self._scl]
        if clock_held or (state.sda_held and self._sda == state.sda):
            raise OSError(_ETIMEDOUT)
        wired = self._scl == state.scl and self._sda == state.sda
        if not (wired and address == state.address and _Board.sensor.answers()):
            raise OSError(_ENODEV)
        return bool(state.transfers != state.fail_at)


SoftI2C = I2C


class Timer:
    """The chip's hardware timers: two objects with one number are the same timer."""

    ONE_SHOT, PERIODIC = 0, 1
    _alarms: "dict[int, Alarm]" = {}  # noqa: RUF012

    def __init__(self, id: int, **settings: "Any") -> None:
        if not 0 <= id < _Board.timers:
            raise ValueError("invalid Timer number")
        self._ring = lambda: self._callback and self._callback(self)
        if id not in self._alarms:
            self._alarms[id] = Alarm(self._ring, None, 0)
            _Board.clock.alarms.append(self._alarms[id])
        self._alarm = self._alarms[id]
        self._callback: Callable[[Timer], object] | None = None
        if settings:
            self.init(**settings)

    def init(
        self,
        *,
        mode: int = PERIODIC,
        period: int = -1,
        freq: float = 0,
        callback: "Callable[[Timer], object] | None" = None,
    ) -> None:
        period = max(1, int(1000 / freq) if freq else period)
        self._callback, self._alarm.function = callback, self._ring
        self._alarm.period_ms = period if mode == Timer.PERIODIC else 0
        self._alarm.due_ms = _Board.clock.now_ms() + period

    def deinit(self) -> None:
        self._alarm.due_ms = None


class WDT:
    """Cannot be stopped, and outlives a soft reset. Making another changes the timeout."""

    def __init__(self, id: int = 0, timeout: int = 5000) -> None:
        self.feed()
        _Board.world.numbers.watchdog_ms = timeout

    def feed(self) -> None:
        _Board.world.numbers.watchdog_fed_ms = _Board.clock.now_ms()


def reset() -> None:
    halt(layout.HARD_RESET)


def soft_reset() -> None:
    halt(0)


def freq() -> int:
    return 160_000_000


def unique_id() -> bytes:
    return b"\x02\x00\x00\x00\x00\x01"


def idle() -> None:
    _Board.clock.sleep_ms(1)


def reset_cause() -> int:
    return int(_Board.world.numbers.reset_cause)


def wake_reason() -> int:
    return int(_Board.world.numbers.wake_reason)


def lightsleep(ms: int = 0) -> None:
    """As on a board, 0 ms is for ever. Timers stand still, and the link is deaf."""
    _sleep(layout.LIGHT_SLEEP, ms)


def deepsleep(ms: int = 0) -> None:
    _sleep(layout.DEEP_SLEEP, ms)
    _Board.restart(layout.WOKEN)


def _sleep(depth: int, ms: int) -> None:
    state, clock = _Board.world.numbers, _Board.clock
    for function in before_sleep:
        function()
    began = clock.now_ms()
    try:
        state.power = depth
        state.wake_reason = _await_waking(began + ms if ms else None)
    finally:
        state.power = layout.AWAKE
    for alarm in clock.alarms:
        if alarm.due_ms is not None:
            alarm.due_ms += clock.now_ms() - began


def _await_waking(until_ms: "int | None") -> int:
    clock, esp32 = _Board.clock, _Board.esp32
    while not (reason := esp32.wake_reason()):
        left = _LONGEST_STALL_MS if until_ms is None else until_ms - clock.now_ms()
        if left <= 0:
            return TIMER_WAKE
        clock.stall_ms(min(left, _Board.sensor.ms_to_sample()) if esp32.is_armed() else left)
    return reason
