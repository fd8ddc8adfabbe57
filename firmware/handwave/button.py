"""A button that marks takes."""

from machine import Pin

from handwave.errors import HandwaveError
from handwave.wiring import objection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handwave.bus import Bus


def open_button(number: int, bus: "Bus") -> Pin:
    """The pin of a button to ground: it reads 0 while pressed."""
    reason = "is the sensor's" if number in (bus.scl, bus.sda) else objection(number)
    if reason and reason != "is an input only":
        raise HandwaveError(f"GPIO {number} {reason}. Use another for the button.")
    try:
        return Pin(number, Pin.IN, Pin.PULL_UP)
    except ValueError:
        raise HandwaveError(f"This board has no GPIO {number}. Check the button's number.")
