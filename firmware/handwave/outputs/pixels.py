"""A strip or ring of NeoPixels that shows one colour."""

from neopixel import NeoPixel

from handwave.errors import HandwaveError
from handwave.outputs import Output
from handwave.pins import open_output
from handwave.viper import const

_FULL = const(255)
_CHANNEL_MA = const(20)  # one of a pixel's three LEDs, at full brightness
_USB_MA = const(350)  # what the board and its radio leave of a USB port's 500 mA


class Pixels(Output):
    """`count` pixels on GPIO `pin`, dimmed where they would draw more than `most_ma` in all.

    `strip` is MicroPython's NeoPixel, for animations.
    """

    def __init__(self, pin: int, count: int, most_ma: int = _USB_MA) -> None:
        if not (isinstance(count, int) and count > 0):
            raise HandwaveError("Give the count of pixels as a whole number from 1.")
        self.pins = (pin,)
        self.strip = NeoPixel(open_output(pin), count)
        self._most = most_ma * _FULL // (_CHANNEL_MA * count)  # of red + green + blue
        self.off()  # pixels keep their colour while the board restarts

    def show(self, color: "tuple[int, int, int]", percent: int = 100) -> None:
        """Light every pixel in (red, green, blue), each 0 to 255, at `percent` of brightness."""
        red, green, blue = color
        asked = max(1, red + green + blue)
        given = min(asked, self._most) * max(0, min(percent, 100)) // 100
        self.strip.fill((red * given // asked, green * given // asked, blue * given // asked))
        self.strip.write()

    def off(self) -> None:
        self.show((0, 0, 0))

    rest = off
