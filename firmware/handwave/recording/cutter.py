"""Cuts takes of gestures that no table knows yet, on the host and on a board that records."""

from handwave.kernels.stream import CLOCK_MASK
from handwave.oneshot.marks import AFTER_RELEASE, BEFORE_PRESS
from handwave.oneshot.pauses import Pauses
from handwave.stream import SAMPLE_BYTES, Stream
from handwave.table import Table
from handwave.viper import const

LOST = "Samples were lost during that gesture."
TOO_LONG = "That went on for over 7 s."
TOO_FAINT = "That was too faint for a gesture."

# In samples at 50 Hz. A take stays under the 8 s from which it would count as a stream.
_LONGEST = const(350)
_PAUSE = const(25)  # longer than a table's, so that a hesitant gesture stays whole
_BEFORE = const(12)  # on top of a stretch's lead-in of 20
_AFTER = const(15)
_SHORTEST_PRESS = const(4)
_KEPT = const(450)  # of the latest samples, at least
_SURPLUS = const(50)  # more may gather, so that they are not copied at each sample

# Of the stream's motion, where a change of 1 g is 256 and a turn of 100 °/s is 205.
_START_LEVEL = const(24)
_STOP_LEVEL = const(6)
_LEAST_PEAK = const(60)
_ABOVE_TREMOR = const(8)  # times the floor, on top of that peak


class Cutter:
    """`feed` it bursts of samples. It cuts by motion, or with `button` from press to release."""

    def __init__(self, button: bool = False) -> None:
        table = Table()
        table.start_level, table.stop_level = _START_LEVEL, _STOP_LEVEL
        table.pause_samples, table.longest_samples = _PAUSE, _LONGEST
        self._stream = Stream(has_gyro=1)
        self._pauses = None if button else Pauses(table, self._stream)
        self._peak = self._pressed_for = self._released_for = self._expected = 0
        self._recent = bytearray()
        self._start_over(lost=False)

    @property
    def ready(self) -> bool:
        """Whether a gesture that starts now will be taken."""
        return self._settled and not self.moving

    @property
    def moving(self) -> bool:
        """Whether a gesture is under way."""
        return bool(self._peak or self._pressed_for)

    def feed(self, first: int, samples: bytes, pressed: bool = False) -> "list[bytearray | str]":
        """The samples of each take that ends in this burst, or why it was dropped.

        `first` numbers the burst's first sample, so that a jump tells of lost ones.
        """
        if first != self._expected:
            self._start_over(lost=True)
        self._expected = first + len(samples) // SAMPLE_BYTES
        cuts = []
        for at in range(0, len(samples), SAMPLE_BYTES):
            if len(self._recent) >= (_KEPT + _SURPLUS) * SAMPLE_BYTES:
                self._recent = self._last(_KEPT)
            sample = bytearray(samples[at : at + SAMPLE_BYTES])
            self._recent.extend(sample)
            pauses = self._pauses
            if cut := self._by_motion(pauses, sample) if pauses else self._by_button(pressed):
                cuts.append(cut)
        return cuts

    def _start_over(self, lost: bool) -> None:
        """Whatever goes on now may lack its start, and will be dropped."""
        self._recent = bytearray()
        self._lost, self._settled = lost, False
        if self._pauses:
            self._stream.gap()
            self._pauses.gap()

    def _by_motion(self, pauses: Pauses, sample: bytearray) -> "bytearray | str | None":
        self._stream.take(sample, 0, 1)
        pauses.advance(1)
        waited = not self._settled and len(self._recent) >= _PAUSE * SAMPLE_BYTES
        if waited and pauses.peak < _START_LEVEL:  # it would wait out a slight tremor
            pauses.close()
        if pauses.peak:
            self._peak = max(self._peak, pauses.peak)
            return None
        peak, self._peak = self._peak, 0
        if not peak:
            return None
        if not self._settled:
            return self._settle(peak >= _LEAST_PEAK)
        if peak < _LEAST_PEAK + _ABOVE_TREMOR * pauses.floor:
            return TOO_FAINT
        if not pauses.length:
            return TOO_LONG
        since = (self._stream.clock - pauses.first) & CLOCK_MASK
        calm = since - pauses.length
        take = self._last(since + _BEFORE)
        self._recent = self._last(calm)  # so that the next take holds none of this gesture
        return take[: len(take) - max(0, calm - _AFTER) * SAMPLE_BYTES]

    def _by_button(self, pressed: bool) -> "bytearray | str | None":
        if pressed:  # a bounce or a slip of the finger does not end the take
            self._pressed_for += self._released_for + 1
            self._released_for = 0
            return None
        self._released_for += self.moving or not self._settled
        if self._released_for < AFTER_RELEASE:
            return None
        held, self._pressed_for, self._released_for = self._pressed_for, 0, 0
        if not self._settled:
            return self._settle(held > 0)
        if held < _SHORTEST_PRESS:
            return None
        return TOO_LONG if held > _LONGEST else self._last(BEFORE_PRESS + held + AFTER_RELEASE)

    def _settle(self, moved: bool) -> "str | None":
        """The first rest has come since a start or a gap. Say if a gesture was lost in that."""
        self._settled = True
        self._recent = self._last(_PAUSE)
        return LOST if moved and self._lost else None

    def _last(self, count: int) -> bytearray:
        return self._recent[max(0, len(self._recent) - count * SAMPLE_BYTES) :]
