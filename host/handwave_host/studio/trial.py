"""The firmware's own pipeline on the live samples, and a verdict on every motion in them."""

import copy
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from handwave.event import TOO_LONG, Event
from handwave.kernels.stream import CLOCK_MASK
from handwave.pipeline import Pipeline
from handwave.poses import Poses
from handwave.recording.cutter import TOO_FAINT
from handwave.stream import SAMPLE_BYTES
from handwave.table import BACKGROUND, WORDS, Table, Templates
from handwave_host.board.live import RATE_HZ, Burst
from handwave_host.learn import classify
from handwave_host.learn.search import HostSearch
from handwave_host.studio.recorder import MotionCutter, take_of
from handwave_host.tables import kind_of
from handwave_host.take import ONE_SHOT, POSE, REPEATING, STREAM_S, Take

# In samples.
_LONGEST = int(STREAM_S * RATE_HZ)
_KEPT = 3 * _LONGEST
_BEFORE, _AFTER = 15, 10  # of rest kept around a motion
_CALM = 25  # that the cutter waits out before it ends a motion
_PATIENCE = 60  # after that, for an event that the pipeline holds back
_TWITCH = 25  # faint motion that is briefer than this is a hand at rest


@dataclass(frozen=True)
class Attempt:
    """Some motion, and what the table made of it. Without an event, the board stays silent."""

    take: Take
    event: Event | None
    distances: dict[str, int]
    """To each gesture of its kind, were the whole take one gesture."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def drawn(self) -> Take:
        """A pose is drawn in a way of its own."""
        return replace(self.take, kind=POSE) if self.event and self.event.pose else self.take


@dataclass
class _Motion:
    """From one calm to the next, in sample numbers."""

    start: int
    end: int
    is_over: bool = False
    is_answered: bool = False


class Trial:
    """The pipeline gives the events. A cutter finds the motion about which it says nothing."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._pipeline = Pipeline(table, HostSearch)
        gestures = [label for label in table.labels if label != BACKGROUND]
        self._alone = {label: _table_of(label, table) for label in gestures}
        stream = self._pipeline.stream
        self._poses = {label: Poses(own, stream) for label, own in self._alone.items() if own.poses}
        self._cutter = MotionCutter()
        self._recent = bytearray()  # without a gap, up to sample `_now`
        self._now = 0
        self._motions: list[_Motion] = []  # that may yet get an event
        self._running: Attempt | None = None  # a repeating gesture that has not stopped yet
        self._named_until = 0  # the end of the last gesture, which is no rest before the next
        self.pose_distances: dict[str, int] = {}
        """From how the sensor is held now. Replaced whole."""

    @property
    def awaits_verdict(self) -> bool:
        return not self._running and any(not m.is_answered for m in self._motions)

    def feed(self, burst: Burst) -> Iterator[Attempt]:
        """A repeating gesture's attempts share one id, each in the place of the one before."""
        if burst.lost:
            self._pipeline.gap()
            self._recent.clear()
            self._motions.clear()
        count = len(burst.data) // SAMPLE_BYTES
        self._now += count
        self._recent += burst.data
        del self._recent[: -_KEPT * SAMPLE_BYTES]
        self._follow_motion(burst)
        self._pipeline.feed(bytearray(burst.data), count)
        while event := self._pipeline.next_event():
            yield from self._of_event(event.copy())
        yield from self._of_silence(self._now - _CALM - _PATIENCE)
        if poses := self._pipeline.poses:
            up = poses.hold.up
            self.pose_distances = {x: own.name(up, 0, 0).distance for x, own in self._poses.items()}

    def _follow_motion(self, burst: Burst) -> None:
        cuts = self._cutter.feed(burst)
        last = next((motion for motion in self._motions if not motion.is_over), None)
        if last and (cuts or not self._cutter.under_way):
            last.is_over, last.end = True, max(last.start, self._now - _CALM)
            if TOO_FAINT in cuts and last.end - last.start < _TWITCH:
                self._motions.remove(last)
        elif last:
            last.end = self._now
        elif self._cutter.under_way:
            self._motions.append(_Motion(self._now, self._now))

    def _of_event(self, event: Event) -> Iterator[Attempt]:
        ago = (self._now - event.start_ms * RATE_HZ // 1000) & CLOCK_MASK  # the board's clock wraps
        start = self._now - ago
        end = start + event.duration_ms * RATE_HZ // 1000
        since = start - (_PATIENCE if event.pose else _BEFORE)  # a pose answers the move into it
        yield from self._of_silence(since)
        answered = [motion for motion in self._motions if motion.start <= end + _AFTER]
        for motion in answered:
            motion.is_answered = True
        if event.reason == TOO_LONG and answered:  # the event tells only of the end of its motion
            start = min(start, answered[-1].start)
        take, before = self._take(start, end), self._running if event.repeating else None
        if event.label and not event.pose and (event.stopped or not event.repeating):
            self._named_until = end
        if before:
            attempt = replace(before, take=take or before.take, event=event)
        elif take:
            distances = self._distances(take, _kind_of_motion(event))
            if event.nearest in distances:  # the take has some motion around what was matched
                distances[event.nearest] = event.distance
            attempt = Attempt(take, event, distances)
        else:
            return
        if event.repeating:
            self._running = attempt if event.label and not event.stopped else None
        yield attempt

    def _of_silence(self, until: int) -> Iterator[Attempt]:
        """For the motions that ended before `until`, and that no event has answered."""
        while self._motions and self._motions[0].is_over and self._motions[0].end < until:
            motion = self._motions.pop(0)
            is_answered = motion.is_answered or self._running
            if not is_answered and (take := self._take(motion.start, motion.end)):
                yield Attempt(take, None, self._distances(take, REPEATING))

    def _distances(self, take: Take, kind: str) -> dict[str, int]:
        alike = (label for label in self._alone if kind_of(self.table, label) == kind)
        events = ((label, classify(self._alone[label], [take])[0]) for label in alike)
        return {label: event.distance for label, event in events if event}

    def _take(self, start: int, end: int) -> Take | None:
        """With some rest around it, and cut to its last seconds if it would count as a stream."""
        first = self._now - len(self._recent) // SAMPLE_BYTES
        end = max(first, min(end + _AFTER, self._now))
        start = max(first, start - _BEFORE, min(start, self._named_until), end - _LONGEST)
        data = self._recent[(start - first) * SAMPLE_BYTES : (end - first) * SAMPLE_BYTES]
        return take_of(data, self._cutter.has_gyro) if data else None


def _kind_of_motion(event: Event) -> str:
    if event.repeating or event.reason == TOO_LONG:
        return REPEATING
    return POSE if event.pose else ONE_SHOT


def _table_of(label: str, table: Table) -> Table:
    """`table` with the templates of one gesture alone."""

    def own(templates: Templates) -> Templates:
        kept = Templates()
        for number, owner in enumerate(templates.owners):
            if table.labels[owner] == label:
                kept.words += templates.words[number * WORDS : (number + 1) * WORDS]
                kept.owners.append(owner)
        return kept

    alone = copy.copy(table)
    alone.k = 1
    alone.one_shot, alone.repeating = own(table.one_shot), own(table.repeating)
    alone.poses = own(table.poses)
    return alone
