"""When the sensor dozes, when outputs rest, and how deeply the chip sleeps."""

from time import ticks_diff, ticks_ms

import esp32
import machine
from machine import Pin
from micropython import const

from handwave.errors import HandwaveError
from handwave.outputs import DEEP_SLEEP, LIGHT_SLEEP, NO_SLEEP
from handwave.pins import chip
from handwave.sensors.low_power import LowPower

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from handwave.outputs import Output
    from handwave.sensors import Sensor

DOZE_MS = 5_000  # of rest, before the sensor dozes: longer than a pause between two gestures
IDLE_MS = 120_000  # of rest, before outputs rest and the chip sleeps deeply
GRACE_MS = 10_000  # awake after a reset, so that the owner can interrupt the program
_SHORTEST_NAP_MS = const(5)  # going to sleep and waking take about 1 ms
_GLANCES = const(6)  # at a dozing sensor between two polls, which makes about a second


class Power:
    """`wake` is the GPIO of the sensor's INT. `outputs` is the recogniser's list, which grows."""

    def __init__(
        self,
        sensor: LowPower,
        wake: "int | None",
        outputs: "list[Output]",
        on_sleep: "Callable[[], object] | None",
    ) -> None:
        self._sensor, self._outputs, self._on_sleep = sensor, outputs, on_sleep
        self._wake, self._pin = wake, None if wake is None else wake_pin(wake)
        self.woken = machine.reset_cause() == machine.DEEPSLEEP_RESET
        self._grace_ms = 0 if self.woken else GRACE_MS
        self._still_ms = 0
        self._then = ticks_ms()
        self._resting = False  # whether the outputs rest
        self._armed = False  # whether INT can wake the chip
        self._had_event = False

    @property
    def dozing(self) -> bool:
        return self._sensor.dozing

    def update(self, has_event: bool, moving: bool) -> None:
        """Call it after each read of the sensor. It may end in a deep sleep, and not return."""
        sensor, now = self._sensor, ticks_ms()
        elapsed_ms, self._then = ticks_diff(now, self._then), now
        self._grace_ms = max(0, self._grace_ms - elapsed_ms)
        self._still_ms = min(IDLE_MS, self._still_ms + elapsed_ms)
        self._had_event = has_event
        if has_event or sensor.moved or (moving and not sensor.problem):
            sensor.moved, self._still_ms = False, 0
            sensor.rouse()
        if self._resting != (self._still_ms == IDLE_MS):
            self._resting = not self._resting
            for output in self._outputs:
                if self._resting:
                    output.rest()
                else:
                    output.wake()
        if self._still_ms >= DOZE_MS and not (sensor.dozing or sensor.problem):
            sensor.doze()
            if not self._armed:
                self._arm()
        if self._resting and self._armed and self._deepest() == DEEP_SLEEP and self._arm():
            self._sleep_deeply()

    def nap(self, ms: int) -> bool:
        """Sleep lightly, and say so, unless something needs the chip awake."""
        # What the program prints of an event would stall in the serial port.
        had_event, self._had_event = self._had_event, False
        if had_event or ms < _SHORTEST_NAP_MS or self._deepest() < LIGHT_SLEEP:
            return False
        machine.lightsleep(ms)
        return True

    def watch_sensor(self) -> None:
        """While the sensor dozes, nap and glance at it in turn. A glance is a third of a poll."""
        glances = 1 if self._armed else _GLANCES  # INT ends a nap by itself
        for _ in range(glances):
            if self._sensor.dozing and self.nap(self._sensor.wait_ms * _GLANCES // glances):
                self._sensor.read()

    def _deepest(self) -> int:
        deepest = NO_SLEEP if self._grace_ms else DEEP_SLEEP
        for output in self._outputs:
            deepest = min(deepest, output.deepest)
        return deepest

    def _arm(self) -> bool:
        """Let INT wake the chip, if it is seen to work. Otherwise go on as with four wires."""
        if not (self._pin and self._sensor.dozing):
            return False
        self._pin = wake_pin(self._wake)  # a sleep leaves it to the RTC
        self._armed = self._sensor.signals(self._pin)
        wake_on(self._pin if self._armed else None)
        if not (self._armed or self._sensor.problem):
            self._pin = None
            self._sensor.warning = (
                f"The sensor's INT does not reach GPIO {self._wake}, so the board will not sleep "
                "deeply. Check that wire."
            )
            print(self._sensor.warning)
        return self._armed

    def _sleep_deeply(self) -> None:
        self._sensor.doze(slowly=True)
        self._sensor.read()  # it may have been picked up meanwhile
        if self._sensor.dozing:
            if self._on_sleep:
                self._on_sleep()
            machine.deepsleep()


def power_for(
    sensor: "Sensor",
    wake: "int | None",
    outputs: "list[Output]",
    on_sleep: "Callable[[], object] | None",
) -> "Power | None":
    if isinstance(sensor, LowPower):
        return Power(sensor, wake, outputs, on_sleep)
    print(f"The board stays awake: with {sensor.name} as the sensor, it must read every sample.")
    return None


def wake_pin(gpio: "Any") -> Pin:
    found = chip()
    if gpio not in found.wake_pins or gpio in found.link:
        usable = [str(pin) for pin in found.wake_pins if pin not in found.link]
        raise HandwaveError(
            f"GPIO {gpio} cannot wake an {found.name}. These can: {', '.join(usable) or 'none'}."
        )
    if not hasattr(esp32, found.wake_by):
        raise HandwaveError(f"To be woken by a pin, an {found.name} needs MicroPython 1.27.")
    # Pulled down, a loose wire reads as no motion.
    return Pin(gpio, Pin.IN) if gpio in found.input_only else Pin(gpio, Pin.IN, Pin.PULL_DOWN)


def wake_on(pin: "Pin | None") -> None:
    """Let a high level on `pin` end a sleep, or with None let no pin do so."""
    way = chip().wake_by
    pins = pin if way == "wake_on_ext0" else (pin,) if pin else ()
    getattr(esp32, way)(pins, esp32.WAKEUP_ANY_HIGH)
