"""Finds poses: postures that are held, told apart by the direction of gravity.

A direction is a mean acceleration in 64ths of a g, and a distance is the squared length between
two. Directions that are 25° apart have a distance of about 770.
"""

from handwave.event import TOO_FAR, Event
from handwave.kernels.stream import CLOCK_MASK, MOTION, RING, SLOT
from handwave.stream import SAMPLE_MS, Stream
from handwave.table import WORDS, Table
from handwave.viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array

ONE_G = const(64)
NO_PULL = const(1024)  # added to each axis of a direction, as BIAS is to a sample
HOLD = const(30)  # samples: 0.6 s is longer than a hand rests at the turn of a gesture
_HOP = const(10)  # samples from one look to the next
_AVERAGED = const(5)  # every second sample since the last look, which smooths a tremor away
_TO_DIRECTION = const(_AVERAGED * 32)  # divides their sum, at 2,048 counts to the g
_MOST_MOTION = const(_AVERAGED * 120)  # 0.5 g in 80 ms, or 60 °/s: more than a trembling hand
_MOST_DRIFT = const(80)  # 8° from where the hold began, so that a slow sweep is no hold
_TURNED_AWAY = const(ONE_G * ONE_G)  # 60°: further than the mean of a gesture done in a pose
_NONE = const(-1)


def _apart(words: "array[int] | list[int]", at: int, up: "list[int]") -> int:
    """The distance from the direction at `words[at:]` to `up`."""
    total = 0
    for axis in range(3):
        part = words[at + axis] - up[axis]
        total += part * part
    return total


class Hold:
    """Follows the direction of gravity, and for how long it has been steady."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.up = [NO_PULL] * 3  # the direction at the latest look
        self._start = [NO_PULL] * 3
        self.reset()

    def reset(self) -> None:
        self.wait = _HOP
        self.length = 0  # the samples for which it has been steady

    def advance(self, count: int) -> bool:
        """The stream has taken `count` samples, at most `wait`. Return whether it looked."""
        self.wait -= count
        if self.wait:
            return False
        self.wait = _HOP
        for axis in range(3):
            self.up[axis] = self._sum(axis) // _TO_DIRECTION
        if self._sum(MOTION) > _MOST_MOTION:
            self.length = 0
        elif not self.length or _apart(self._start, 0, self.up) > _MOST_DRIFT:
            self.length = _HOP
            for axis in range(3):
                self._start[axis] = self.up[axis]
        elif self.length < CLOCK_MASK:
            self.length += _HOP
        return True

    def _sum(self, channel: int) -> int:
        """The sum of one of the ring's channels over every second sample since the last look."""
        total, ring = 0, self.stream.ring
        channel += (self.stream.clock + 1) * SLOT
        for _ in range(_AVERAGED):
            channel -= 2 * SLOT
            total += ring[channel & (RING - 1)]
        return total


class Poses:
    """Gives one event on entering a pose. A template's first three words are a direction."""

    def __init__(self, table: Table, stream: Stream) -> None:
        self._table = table
        self.hold = Hold(stream)
        self._trend = [NO_PULL] * 3  # the direction over the last second or so of motion
        self._event = Event()
        self._event.pose = True
        self.reset()

    @property
    def settling(self) -> bool:
        """Whether a pose may yet be entered with no further motion."""
        return self.hold.length < HOLD

    def reset(self) -> None:
        self.hold.reset()
        self._current = _NONE

    def advance(self, count: int, quiet: bool) -> Event | None:
        """The stream has taken `count` samples. With `quiet`, an event waits for a later call."""
        hold = self.hold
        if not hold.advance(count):
            return None
        staying = self._leave()
        if quiet or hold.length < HOLD:
            return None
        event = self.name(hold.up, hold.stream.clock - hold.length, hold.length)
        # The next pose must be clearly the nearer, or a hand on the border would flicker.
        if event.label is None or (self._current != _NONE and 2 * event.distance >= staying):
            return None
        self._current = self._table.labels.index(event.label)
        return event

    def name(self, up: "list[int]", first: int, length: int) -> Event:
        """Judge a direction that was held for `length` samples from sample `first`."""
        event, table = self._event, self._table
        template = self._nearest(up, _NONE)
        event.distance = _apart(table.poses.words, template * WORDS, up)
        event.nearest = table.labels[table.poses.owners[template]]
        event.limit = table.limit(table.poses.owners[template])
        event.reason = TOO_FAR if event.distance > event.limit else None
        event.label = None if event.reason else event.nearest
        event.start_ms = (first & CLOCK_MASK) * SAMPLE_MS
        event.duration_ms = length * SAMPLE_MS
        return event

    def _leave(self) -> int:
        """Forget the current pose if the sensor has clearly left it. Return its distance."""
        trend, table, held = self._trend, self._table, self.hold.length >= HOLD
        for axis in range(3):
            trend[axis] += (self.hold.up[axis] - trend[axis]) >> (0 if held else 2)
        if self._current == _NONE:
            return 0
        distance = _apart(table.poses.words, self._nearest(trend, self._current) * WORDS, trend)
        if distance > (2 * table.limit(self._current) if held else _TURNED_AWAY):
            self._current = _NONE
        return distance

    def _nearest(self, up: "list[int]", owner: int) -> int:
        """The nearest of `owner`'s templates, or with _NONE of all."""
        poses, nearest, least = self._table.poses, _NONE, 0
        for template in range(len(poses.owners)):
            if owner == _NONE or owner == poses.owners[template]:
                distance = _apart(poses.words, template * WORDS, up)
                if nearest == _NONE or distance < least:
                    nearest, least = template, distance
        return nearest
