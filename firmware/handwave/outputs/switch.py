"""A pin that switches an LED, a relay or a buzzer."""

from handwave.outputs import DEEP_SLEEP, LIGHT_SLEEP, Output
from handwave.pins import open_output


class Switch(Output):
    """GPIO `pin`, which starts off. On is high, or with `inverted` low, as many relays want."""

    def __init__(self, pin: int, inverted: bool = False) -> None:
        self.pins = (pin,)
        self.is_on = False
        self._inverted = inverted
        self._pin = open_output(pin, inverted)

    def set(self, on: bool) -> None:
        self.is_on = bool(on)
        self._pin(self.is_on != self._inverted)
        self.deepest = LIGHT_SLEEP if on else DEEP_SLEEP  # a deep sleep lets go of the pin

    def on(self) -> None:
        self.set(True)

    def off(self) -> None:
        self.set(False)

    def toggle(self) -> None:
        self.set(not self.is_on)
