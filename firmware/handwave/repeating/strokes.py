"""Follows the strokes of a repeating gesture through the stream, phase by phase."""

from handwave.kernels import rhythm as kernel
from handwave.kernels.stream import CLOCK_MASK
from handwave.stream import Stream
from handwave.table import zeros
from handwave.viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array

# After its window's features, a template has a word for each phase of its gesture's stroke, with
# six signed 5-bit numbers. Its last word has the period, and above that a faint swing's length.
STROKE_WORD = const(5)
PACE_WORD = const(16)
PERIOD_BITS = const(9)
_USUAL_PERIOD = const(40)  # samples, for a gesture whose takes showed none
_USUAL_FAINT = const(150)  # 0.07 g, for a gesture without a stroke
_AXES = const(6)


class Follower:
    """Warps the stream onto a stroke that goes round and round, and so counts the phases passed.

    It lags behind the stream, and each `step` takes it further by the taught time of one phase.
    """

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._stroke = bytearray(_AXES * kernel.PHASES)
        self._sums = zeros("I", 2 * _AXES)
        self._at_q4 = 0
        self.swung = bytearray([kernel.CENTRE] * _AXES)  # the latest swing
        self.paths = zeros("I", kernel.PHASES + 1)
        self.length = 0  # of the latest swing, in counts, before it was scaled
        self.fit = 0  # what it earned, up to about `kernel.WHOLE`
        self.energy = 0  # what it could have earned
        self.load(zeros("I", PACE_WORD + 1), 0)

    def load(self, words: "array[int]", at: int) -> None:
        """Start afresh, with the stroke of the template that starts at word `at`."""
        self.known = False  # whether the template has a stroke
        for part in range(len(self._stroke)):
            value = words[at + STROKE_WORD + part // _AXES] >> part % _AXES * 5 & 31
            self._stroke[part] = kernel.CENTRE + ((value ^ 16) - 16) * kernel.STEP
            if value:
                self.known = True
        self.period = words[at + PACE_WORD] & (1 << PERIOD_BITS) - 1 or _USUAL_PERIOD
        self._width = (self.period + kernel.PHASES - 1) // kernel.PHASES
        self._faint = (words[at + PACE_WORD] >> PERIOD_BITS or _USUAL_FAINT) * self._width
        for axis in range(_AXES):
            self._sums[axis] = 0
        self.restart()

    def restart(self) -> None:
        """Count from here, in whichever phase fits."""
        for phase in range(kernel.PHASES):
            self.paths[phase] = 0
        self.passed = self._best = 0  # phases, so far

    @property
    def behind(self) -> int:
        """The samples of the stream that it has yet to follow."""
        return self._stream.clock - (self._at_q4 >> 4) & CLOCK_MASK

    def seek(self, behind: int) -> None:
        self._at_q4 = (self._stream.clock - behind & CLOCK_MASK) << 4

    def step(self, learn_q8: int) -> bool:
        """Follow one more swing, if there is one. The stroke moves towards it by `learn_q8`."""
        if self.behind < self._width:
            return False
        self._swing(self._stream, (self._at_q4 >> 4) + self._width)
        self._at_q4 = self._at_q4 + (self.period << 4) // kernel.PHASES & (CLOCK_MASK << 4 | 15)
        best = kernel.align(0, 0, self.swung, self._stroke, self.paths, learn_q8)
        self.passed += (best - self._best + 128 & 255) - 128  # a path keeps their low byte
        self._best = best
        self.fit = kernel.BEST - (best >> 8)
        self.energy = self.paths[kernel.PHASES]
        return True

    def _swing(self, stream: Stream, end: int) -> None:
        """A method of its own, so that only this call has too large a frame."""
        channels = 6 if stream.has_gyro else 3
        self.length = kernel.swing(
            0, 0, stream.ring, self._sums, self.swung, channels, end, self._width, self._faint
        )
        self.length //= self._width
