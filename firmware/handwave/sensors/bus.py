"""The I2C bus to the sensor: our own, or one that the program shares with other parts."""

from time import sleep_us

from machine import I2C, Pin
from micropython import const

from handwave.errors import HandwaveError
from handwave.pins import checked, chip
from handwave.sensors.settings import load

_RISE_US = const(50)  # even on the chip's weak pull-ups
_HALF_CLOCK_US = const(5)  # 100 kHz
_BYTE_CLOCKS = const(9)


class Bus:
    def __init__(
        self, scl: "int | None" = None, sda: "int | None" = None, shared: "I2C | None" = None
    ) -> None:
        self._shared = shared
        self.pins: tuple[int, ...] = ()
        self.name = "the shared I2C bus"
        if shared is None:
            self.pins = scl, sda = choose_pins(scl, sda)
            self.name = f"scl={scl}, sda={sda}"
        elif not hasattr(shared, "scan"):
            raise HandwaveError("Give i2c as a machine.I2C, or give scl and sda.")

    def open(self) -> I2C:
        """Free our own bus if it is stuck, and set it up afresh. A shared one is used as it is."""
        if self._shared:
            return self._shared
        try:
            scl, sda = (Pin(pin, Pin.OPEN_DRAIN, Pin.PULL_UP, value=1) for pin in self.pins)
        except ValueError:
            raise HandwaveError(f"This board cannot use {self.name}. Check the GPIO numbers.")
        sleep_us(_RISE_US)
        if not scl():
            raise HandwaveError(
                f"SCL is held low on {self.name}. Check the sensor's supply, and look for a short "
                "or a button on that pin."
            )
        # A sensor caught in mid-byte by our reset lets go by that byte's end.
        for _ in range(_BYTE_CLOCKS):
            if not sda():
                _pulse(scl)
        if not sda():
            raise HandwaveError(
                f"SDA is held low on {self.name}. Power-cycle the sensor, and look for a short."
            )
        _pulse(sda)  # with SCL high, a start and a stop
        return I2C(0, scl=scl, sda=sda, freq=400_000)


def choose_pins(scl: "int | None" = None, sda: "int | None" = None) -> "tuple[int, int]":
    """The pins given, or else those remembered on the board, or else the chip's usual ones."""
    usual_scl, usual_sda = chip().i2c
    remembered = load()
    scl = remembered.get("scl", usual_scl) if scl is None else scl
    sda = remembered.get("sda", usual_sda) if sda is None else sda
    if scl == sda:
        raise HandwaveError(f"scl and sda are both GPIO {scl}. Give each its own pin.")
    return checked(scl, "sensor"), checked(sda, "sensor")


def _pulse(pin: Pin) -> None:
    for level in 0, 1:
        pin(level)
        sleep_us(_HALF_CLOCK_US)
