"""Samples for recording: numbered, so that losses show, and with the state of a button."""

from time import sleep_ms, ticks_diff, ticks_ms

from micropython import const

from handwave.errors import HandwaveError
from handwave.pins import open_button
from handwave.sensors import BURST, SAMPLE_BYTES, SAMPLE_MS, Sensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_WAIT_MS = const(40)  # so that a button's press is placed to within two samples


def bursts(sensor: Sensor, button: "int | None") -> "Iterator[tuple[int, bytes, bool, str | None]]":
    """For ever: the number of a burst's first sample, its samples, whether the button is pressed,
    and the sensor's problem."""
    if button in sensor.pins:
        raise HandwaveError(f"GPIO {button} is the sensor's. Use another for the button.")
    pin = None if button is None else open_button(button)
    number, broken, heard = 0, False, ticks_ms()
    while True:
        began = ticks_ms()
        count = sensor.read()
        broken, count = broken or count < 0, max(count, 0)
        if count:
            if broken:  # only the clock can say how many samples a gap took
                number += max(1, ticks_diff(began, heard) // SAMPLE_MS - count)
            broken, heard = False, began
        pressed = pin is not None and not pin()
        yield number, bytes(sensor.samples[: SAMPLE_BYTES * count]), pressed, sensor.problem
        number += count
        if count < BURST:
            sleep_ms(max(1, min(_WAIT_MS, sensor.wait_ms) - ticks_diff(ticks_ms(), began)))
