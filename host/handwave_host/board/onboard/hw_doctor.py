"""Looks at pins, asks who is on a bus, and samples a sensor, for `handwave doctor`."""

import binascii
from time import sleep_ms, ticks_diff, ticks_ms

import machine
from machine import Pin

from handwave.pins import chip
from handwave.sensors import BURST, GAP, SAMPLE_BYTES
from handwave.sensors.bus import Bus
from handwave.sensors.bus import choose_pins as choose_pins  # for the host to call
from handwave.sensors.invensense import PARTS, InvenSense

_PACKAGE_EFUSE = 0x3FF5A00C  # of a classic ESP32, in bits 9 to 11
_PICO_PACKAGES = (5, 6)
_POLL_MS = 40

_i2c: machine.I2C


def is_pico() -> bool:
    """The generic image calls a PICO an ESP32, though its flash is on other pins."""
    is_classic = chip().name == "ESP32"
    return is_classic and machine.mem32[_PACKAGE_EFUSE] >> 9 & 7 in _PICO_PACKAGES


def is_driven(chip_id: int) -> bool:
    return chip_id in PARTS


def pulled_up(numbers: "list[int]") -> "list[int]":
    """A module's resistors beat the chip's weak pull-down. Asking so drives no pin."""
    high = []
    for number in numbers:
        try:
            pin = Pin(number, Pin.IN, Pin.PULL_DOWN)
        except ValueError:  # this chip has no such pin
            continue
        sleep_ms(1)
        if pin():
            high.append(number)
        release([number])
    return high


def release(numbers: "list[int]") -> None:
    """Make pins bare inputs again, which also takes them away from the I2C unit."""
    for number in numbers:
        try:
            Pin(number, Pin.IN, None)  # type: ignore[arg-type]
        except ValueError:
            pass


def scan(scl: int, sda: int) -> "list[int]":
    global _i2c
    _i2c = Bus(scl, sda).open()
    return list(_i2c.scan())


def read(address: int, register: int) -> "int | None":
    """On the bus that was scanned last."""
    try:
        return _i2c.readfrom_mem(address, register, 1)[0]
    except OSError:
        return None


def measure(scl: int, sda: int, ms: int) -> "dict[str, object]":
    """What the sensor is, and its samples of at least `ms`, in base64."""
    sensor = InvenSense(Bus(scl, sda))
    began, elapsed_ms, samples, count, gaps = ticks_ms(), 0, bytearray(), 0, 0
    # The samples tell the rate only once the FIFO is empty, which it may never be if it is broken.
    while elapsed_ms < (2 * ms if count == BURST else ms):
        if count < BURST:
            sleep_ms(_POLL_MS)
        elapsed_ms, count = ticks_diff(ticks_ms(), began), sensor.read()
        samples.extend(sensor.samples[: SAMPLE_BYTES * max(count, 0)])
        gaps += count == GAP
    return {
        "name": PARTS.get(sensor.chip_id),
        "id": sensor.chip_id,
        "address": sensor.address,
        "ms": elapsed_ms,
        "gaps": gaps,
        "samples": binascii.b2a_base64(bytes(samples)).decode(),
    }
