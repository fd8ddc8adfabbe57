"""Sensors that the firmware cannot drive, and the pins of boards that have a sensor built in."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


class Pins(NamedTuple):
    scl: int
    sda: int

    def __str__(self) -> str:
        return f"scl={self.scl}, sda={self.sda}"


@dataclass(frozen=True)
class ForeignSensor:
    """`names` are by the value of its ID register. `example` is a file in `drivers()`."""

    addresses: tuple[int, ...]
    register: int
    names: dict[int, str]
    example: str | None = None


def drivers() -> Path:
    """The folder of example drivers. A wheel carries it in this package."""
    packaged = Path(__file__).with_name("drivers")
    return packaged if packaged.exists() else Path(__file__).parents[4] / "examples" / "sensors"


FOREIGN_SENSORS = (
    ForeignSensor(
        (0x6A, 0x6B),
        0x0F,
        {
            0x69: "LSM6DS3",
            0x6A: "LSM6DSL or LSM6DS3TR-C",
            0x6B: "LSM6DSR or ISM330DHCX",
            0x6C: "LSM6DSO or LSM6DSOX",
        },
        "lsm6ds.py",
    ),
    ForeignSensor((0x6A, 0x6B), 0x0F, {0x68: "LSM9DS1", 0x70: "LSM6DSV"}),
    ForeignSensor((0x6A, 0x6B), 0x00, {0x05: "QMI8658"}, "qmi8658.py"),
    ForeignSensor((0x68, 0x69), 0x75, {0x42: "ICM-42605", 0x47: "ICM-42688", 0x67: "ICM-42670"}),
    ForeignSensor((0x68, 0x69), 0x00, {0xD1: "BMI160", 0x24: "BMI270", 0xEA: "ICM-20948"}),
    ForeignSensor((0x18, 0x19), 0x0F, {0x33: "LIS3DH"}),
    ForeignSensor((0x18, 0x19), 0x00, {0x13: "BMA423"}),
    ForeignSensor((0x1D, 0x53), 0x00, {0xE5: "ADXL345"}),
    ForeignSensor((0x28, 0x29), 0x00, {0xA0: "BNO055"}),
)

BOARD_PINS: dict[str, dict[Pins, str]] = {
    "ESP32": {Pins(22, 21): "M5StickC or M5Stack Core2", Pins(21, 25): "M5Stack Atom Matrix"},
    "ESP32S3": {
        Pins(39, 38): "M5Stack AtomS3",
        Pins(0, 45): "M5Stack AtomS3R",
        Pins(11, 12): "M5Stack CoreS3",
        Pins(12, 11): "Waveshare ESP32-S3-Matrix",
        Pins(7, 6): "Waveshare ESP32-S3-LCD-1.28",
        Pins(7, 15): "Waveshare ESP32-S3-Touch-LCD-2.1",
        Pins(14, 15): "Waveshare ESP32-S3-Touch-AMOLED-1.8",
        Pins(11, 10): "LilyGO T-Watch S3",
    },
    "ESP32C3": {Pins(8, 10): "Espressif ESP32-C3-DevKit-RUST-1"},
}
BOARD_PINS["ESP32PICO"] = BOARD_PINS["ESP32"]
