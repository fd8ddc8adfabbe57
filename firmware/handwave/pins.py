"""This board's GPIOs, with a message for one that cannot serve."""

import os

from machine import Pin

from handwave.chips import Chip, chip_of, objection
from handwave.errors import HandwaveError
from handwave.viper import const

_NO_PULL = const(-1)


def chip() -> Chip:
    return chip_of(os.uname().machine)


def checked(pin: object, part: str) -> int:
    """`pin`, if the sensor, button or output that `part` names can be on it."""
    if not isinstance(pin, int):
        raise HandwaveError(f"Give each pin of the {part} as a GPIO number, such as 4.")
    if reason := objection(chip(), pin):
        raise HandwaveError(f"GPIO {pin} of an {chip().name} {reason}. Use another for the {part}.")
    return pin


def open_button(pin: int) -> Pin:
    """The pin of a button to ground."""
    return _open(pin, "button", Pin.IN, Pin.PULL_UP, False)


def open_output(pin: int, level: bool = False) -> Pin:
    return _open(pin, "output", Pin.OUT, _NO_PULL, level)


def _open(pin: int, part: str, mode: int, pull: int, level: bool) -> Pin:
    try:
        return Pin(checked(pin, part), mode, pull, value=level)
    except ValueError:  # such as a pin that this module gives to its memory
        raise HandwaveError(f"This board cannot use GPIO {pin}. Use another for the {part}.")
