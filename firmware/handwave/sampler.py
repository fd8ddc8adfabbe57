"""Samples for recording: numbered, so that losses show, and with the state of a button."""

from time import sleep_ms, ticks_diff, ticks_ms

from machine import Pin

from handwave.bus import Bus
from handwave.errors import HandwaveError
from handwave.mpu6050 import BURST, MPU6050
from handwave.wiring import objection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def bursts(
    scl: "int | None", sda: "int | None", button: "int | None", setup: "list[int]"
) -> "Iterator[tuple[int, bytes, bool, str | None]]":
    """For ever: the number of a burst's first sample, its samples, whether the button is pressed,
    and the sensor's problem. `setup` is the driver's rate and ranges."""
    bus = Bus(scl, sda)
    pin = None if button is None else _open_button(button, bus)
    sensor = MPU6050(bus, *setup)
    number, broken, heard = 0, False, ticks_ms()
    while True:
        count = sensor.read()
        broken, count = broken or count < 0, max(count, 0)
        if count:
            if broken:  # only the clock can say how many samples a gap took
                number += max(1, ticks_diff(ticks_ms(), heard) * setup[0] // 1000 - count)
            broken, heard = False, ticks_ms()
        pressed = pin is not None and not pin()
        yield number, bytes(sensor.samples[: 12 * count]), pressed, sensor.problem
        number += count
        if count < BURST:
            sleep_ms(40)


def _open_button(number: int, bus: Bus) -> Pin:
    reason = "is the sensor's" if number in (bus.scl, bus.sda) else objection(number)
    if reason == "is an input only":
        reason = "has no pull-up resistor"
    if reason:
        raise HandwaveError(f"GPIO {number} {reason}. Use another for the button.")
    try:
        return Pin(number, Pin.IN, Pin.PULL_UP)
    except ValueError:
        raise HandwaveError(f"This board has no GPIO {number}. Check the button's number.")
