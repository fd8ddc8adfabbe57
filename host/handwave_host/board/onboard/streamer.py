"""Streams the sensor's samples for `live.stream_samples`. It needs only the firmware's driver."""

import binascii
from time import sleep_ms, ticks_diff, ticks_ms

from handwave import settings
from handwave.bus import Bus
from handwave.button import open_button
from handwave.mpu6050 import BURST, MPU6050

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def mounting() -> str:
    return settings.mounting()


def stream(
    scl: "int | None", sda: "int | None", button: "int | None", setup: "list[int]"
) -> "Iterator[object]":
    """[number of the first sample, samples in base64, pressed, problem]."""
    bus = Bus(scl, sda)
    pin = None if button is None else open_button(button, bus)
    sensor = MPU6050(bus, *setup)
    number, broken, heard = 0, False, ticks_ms()
    while True:
        count = sensor.read()
        broken, count = broken or count < 0, max(count, 0)
        if count:
            if broken:  # only the clock can say how many samples a gap took
                number += max(1, ticks_diff(ticks_ms(), heard) * setup[0] // 1000 - count)
            broken, heard = False, ticks_ms()
        data = binascii.b2a_base64(sensor.samples[: 12 * count]).decode()
        yield [number, data, pin is not None and not pin(), sensor.problem]
        number += count
        if count < BURST:
            sleep_ms(40)
