"""Follows repeating gestures from window to window: their start, their strokes and their end.

All times here are counts of samples, and relative, so that the clock's wrapping does not matter.
"""

from .event import Event
from .judge import Judge
from .kernels.rhythm import PAUSE_FRAMES
from .kernels.segment import CLOCK_MASK
from .rhythm import FRAME, PERIOD_WORD, Window, WindowSearch
from .segmenter import Segmenter
from .table import WORDS, Table
from .viper import const

TOO_BRIEF = "too few strokes"
HOP = const(25)  # from one window to the next
_SECOND = const(50)
_MS = const(20)
_NONE = const(-1)
_LONG_AGO = const(1024)
_EDGES = const(6)  # by this much, whole frames overstate a motion's length
_ENDED = const(16)  # more calm than this, and the next event may be the last

# What starts a gesture: two windows in a row that average half of its limit, of motion that is
# long or has several strokes; or four within the limit, of motion that is long and repeats.
_FAR_WINDOWS = const(4)
_LONG = const(88)  # few one-shot gestures last 1.76 s
_SEVERAL_Q4 = const(40)  # three strokes, less their faint start and end
_TWO_Q4 = const(26)
_SLOW = const(85)  # a taught period that no stride has
_STRIDE_Q4 = const(64 << 4)
_PUZZLED = const(150)  # after this long, a period is sought only once a second, as it costs more


def _strokes_q4(length: int, period_q4: int) -> int:
    if not period_q4:
        return 0
    whole = (length << 4) // period_q4  # in two steps, to stay a small integer
    return (whole << 4) + ((((length << 4) - whole * period_q4) << 4) + period_q4 // 2) // period_q4


class Counter:
    """Counts strokes as time over period, which a stroke of any shape allows.

    A period is trusted once two in a row agree. Until then, the time waits to be counted.
    """

    def __init__(self) -> None:
        self.restart(0)

    def restart(self, taught: int) -> None:
        self.period_q4 = self._taught_q4 = taught << 4
        self.strokes = 1
        self.trusted = False
        self._latest_q4 = self._settled = self._settled_q4 = 0

    def update(self, length: int, period_q4: int) -> None:
        """The motion has lasted `length`, and lately had this period; 0 if none showed."""
        if 0 < self._taught_q4 < _SECOND << 4:  # fast strokes may match best two or three apart
            period_q4 //= max(1, (period_q4 + (self._taught_q4 >> 2)) // self._taught_q4)
        agrees = abs(period_q4 - self._latest_q4) * 4 < period_q4
        if period_q4:
            self._latest_q4 = period_q4
            if agrees or not self.trusted:
                self.period_q4 = period_q4
        strokes_q4 = self._settled_q4 + _strokes_q4(length - self._settled, self.period_q4)
        if agrees:
            self.trusted = True
            self._settled = length
            self._settled_q4 = strokes_q4
        self.strokes = max(self.strokes, (strokes_q4 + 8) >> 4)


class Tracker:
    """Tell it with `advance` of the samples that the segmenter takes, at most `wait` at a time."""

    def __init__(self, table: Table, segmenter: Segmenter) -> None:
        templates = table.repeating
        self._segmenter = segmenter
        self._window = Window(segmenter.ring, table.has_gyro)
        self._judge = Judge(table, templates, WindowSearch(templates, table.k))
        self._periods = bytearray(len(table.labels))
        for number, owner in enumerate(templates.owners):
            self._periods[owner] = min(255, templates.words[number * WORDS + PERIOD_WORD])
        self._counter = Counter()
        self._event = Event()
        self._event.repeating = True
        self._verdict = Event()  # on the latest window
        self.closest = Event()  # the refusal for the nearest window yet, had no gesture started
        self.closest.repeating = True
        self.reset()

    def reset(self) -> None:
        self.closest.nearest = None
        self.wait = HOP
        self._known = 0  # the samples in the ring that follow each other
        self._candidate = _NONE  # the gesture that the latest windows agree on
        self._span = self._agreeing = self._distance = 0  # its age, windows and last distance
        self._running = _NONE
        self._length = self._due = 0
        self._idle = _LONG_AGO  # since the last motion that a running gesture claimed

    def gap(self) -> None:
        self._known = 0
        self._candidate = _NONE

    @property
    def undecided(self) -> bool:
        """Whether a one-shot gesture just ended may yet prove a stroke of a repeating one.

        Only slow strokes have calm enough between them to be cut apart.
        """
        return (
            self._candidate != _NONE
            and self._periods[self._candidate] > _SECOND
            and self._window.calm < PAUSE_FRAMES * FRAME
        )

    def claims(self, start_ms: int) -> bool:
        """Whether motion that began then was a part of a repeating gesture."""
        return (self._segmenter.clock - start_ms // _MS) & CLOCK_MASK > self._idle

    def advance(self, samples: int, look: bool) -> Event | None:
        """With `look`, a window is judged now, however recent the last."""
        self._known = min(self._known + samples, _LONG_AGO)
        self._idle = min(self._idle + samples, _LONG_AGO)
        self._span = min(self._span + samples, _LONG_AGO)
        self._due = max(self._due - samples, 0)
        self.wait -= samples
        if not self.wait:
            self.wait = HOP
        elif not look:
            return None
        return self._look()

    def finish(self) -> Event | None:
        """The samples have come to an end. Call it until it returns None."""
        fresh = self.wait <= HOP // 2
        self.wait = HOP
        event = self._look() if fresh else None
        if event:
            return event
        self._candidate = _NONE
        return None if self._running == _NONE else self._report(True)

    def _look(self) -> Event | None:
        window, verdict = self._window, self._verdict
        gesture = self._judge_window()

        if gesture != _NONE and gesture == self._running:
            self._candidate = _NONE
            if self._counter.trusted and self._too_fast(gesture, self._counter.period_q4):
                return self._report(True)
            self._claim()
            return None if self._due or window.calm > _ENDED else self._report(False)

        if gesture != self._candidate or window.calm + window.length < self._parted():
            self._candidate = gesture
            self._span = window.calm + window.length
            self._agreeing = 0
        close = self._agreeing > 0 and self._distance + verdict.distance <= verdict.limit
        self._agreeing = min(self._agreeing + 1, _FAR_WINDOWS)
        self._distance = verdict.distance

        if self._running != _NONE:
            # Slow strokes have long pauses between them.
            patience = max(_SECOND, min(self._counter.period_q4 >> 4, 2 * _SECOND))
            return self._report(True) if self._idle >= patience else None
        return self._start() if gesture != _NONE and self._convinced(close) else None

    def _judge_window(self) -> int:
        """The number of the gesture that accepts the window ending now, or _NONE."""
        window, verdict, closest = self._window, self._verdict, self.closest
        if not window.describe(self._segmenter.clock, self._known):
            return _NONE
        winner = self._judge.decide(window.features, verdict)
        if closest.nearest is None or verdict.distance < closest.distance:
            closest.nearest = verdict.nearest
            closest.distance = verdict.distance
            closest.limit = verdict.limit
            closest.reason = verdict.reason or TOO_BRIEF
        return _NONE if verdict.reason else winner

    def _parted(self) -> int:
        """A burst younger than this began after a pause that followed the candidate's start."""
        return min(self._span - PAUSE_FRAMES * FRAME, _LONG - _ENDED)

    def _convinced(self, close: bool) -> bool:
        if not close and self._agreeing < _FAR_WINDOWS:
            return False
        if self._span > _PUZZLED:
            if self._due:
                return False
            self._due = _SECOND - HOP // 2
        length = self._span - self._window.calm
        edge = _EDGES if length < _LONG else 0  # a brief motion's rise and fall hide its period
        end = self._segmenter.clock - self._window.calm
        period_q4 = self._window.period_q4(end - edge, length - 2 * edge)
        if self._too_fast(self._candidate, period_q4):
            return False
        strokes_q4 = _strokes_q4(length - _EDGES, period_q4)
        if close:
            return length >= _LONG or strokes_q4 >= _SEVERAL_Q4
        return length >= _LONG and strokes_q4 >= _TWO_Q4

    def _too_fast(self, gesture: int, period_q4: int) -> bool:
        """A window holds too little of a slow stroke to tell it from walking. The period can."""
        return 0 < period_q4 < _STRIDE_Q4 and self._periods[gesture] >= _SLOW

    def _start(self) -> Event:
        self._running, self._candidate = self._candidate, _NONE
        self._counter.restart(self._periods[self._running])
        self._event.start_ms = ((self._segmenter.clock - self._span) & CLOCK_MASK) * _MS
        self._length = 0
        self._idle = self._span
        self._claim()
        return self._report(False)

    def _claim(self) -> None:
        """The window's motion is the running gesture's."""
        event, verdict = self._event, self._verdict
        event.label = event.nearest = verdict.label
        event.distance = verdict.distance
        event.limit = verdict.limit
        more = max(0, self._idle - self._window.calm)
        self._length = min(self._length + more, CLOCK_MASK)
        self._idle -= more

    def _report(self, stopped: bool) -> Event:
        event, length = self._event, self._length
        end = self._segmenter.clock - self._idle
        known = min(length, self._known - self._idle)
        self._counter.update(length - _EDGES, self._window.period_q4(end, known))
        event.duration_ms = length * _MS
        event.repetitions = self._counter.strokes
        event.stopped = stopped
        self._due = _SECOND - HOP // 2
        if stopped:
            self._running = _NONE
        return event
