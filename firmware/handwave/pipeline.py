"""From samples to events. The board and the host both run this.

Functions on that path keep few locals, and avoid `min` and `max`, which are slow to look up. Beyond
11 words of locals and stack, MicroPython searches the heap for a frame at each call.
"""

from handwave.event import Event
from handwave.kernels.stream import CLOCK_MASK
from handwave.oneshot.pauses import Pauses
from handwave.oneshot.spotter import Spotter
from handwave.stream import SAMPLE_BYTES, SAMPLE_MS, Stream
from handwave.table import OFF, Table
from handwave.table.search import Search


class Pipeline:
    """`feed` it a burst of samples, then call `next_event` until that returns None.

    The events do not depend on how the samples are cut into bursts. Nothing is allocated after
    construction. `search` and `stream` are for the host, which brings its own. With `marked`, only
    what `mark` marks is a gesture. It goes on with the stream and buffers of an `earlier` pipeline.
    """

    def __init__(
        self,
        table: Table,
        search: type[Search] = Search,
        marked: bool = False,
        earlier: "Pipeline | None" = None,
        stream: Stream | None = None,
    ) -> None:
        self.table = table
        stream = earlier.stream if earlier else stream or Stream(table.has_gyro)
        self.stream: Stream = stream
        stream.has_gyro = table.has_gyro
        stream.gap()
        self.marks = None
        if marked:
            from handwave.oneshot.marks import Marks  # other programs spare the RAM
            from handwave.table.editing import for_marked

            self.marks = Marks(table, stream)
            table = for_marked(table)
        self.cuts = self.marks or Pauses(table, stream)
        self.spotter = Spotter(table, self.cuts, search, marked, getattr(earlier, "spotter", None))
        self._samples = bytearray()
        self._at = self._end = 0
        self._news = False  # whether `_announce` may have an event
        self._shown_ms = -1  # the start of the one-shot match that the tracker has looked at
        self.tracker = None
        if table.repeating and not marked:
            from handwave.repeating.tracker import Tracker  # other tables spare the RAM

            self.tracker = Tracker(table, stream, getattr(earlier, "tracker", None))
        self.poses = None
        self._entered: Event | None = None  # a pose's event, which waits for its turn
        if table.poses and not marked:
            from handwave.poses import Poses  # other tables spare the RAM

            self.poses = Poses(table, stream)

    @property
    def moving(self) -> bool:
        """Whether a gesture may be under way."""
        return self.cuts.peak + self.spotter.held > 0 or (
            self.poses is not None and self.poses.settling
        )

    @property
    def wait(self) -> int:
        """No event can come within fewer samples than this."""
        wait = self.cuts.wait
        if (other := self.spotter.wait) < wait:
            wait = other
        if self.poses and (other := self.poses.hold.wait) < wait:
            wait = other
        return other if self.tracker and (other := self.tracker.wait) < wait else wait

    def feed(self, samples: bytearray, count: int) -> None:
        """`samples` starts with `count` of them as the FIFO gives them. It is kept, not copied."""
        self._samples = samples
        self._at = 0
        self._end = count * SAMPLE_BYTES

    def next_event(self) -> Event | None:
        while not (self._news and (event := self._announce())):
            count = (self._end - self._at) // SAMPLE_BYTES
            if not count:
                return None
            if event := self._step(count):
                break
        return self._timed(event)

    def _timed(self, event: Event | None) -> Event | None:
        if event:
            event.at_ms = (self.stream.clock - 1 & CLOCK_MASK) * SAMPLE_MS
        return event

    def _announce(self) -> Event | None:
        """An event that has waited for its turn."""
        event = self._one_shot()
        if not event:
            event, self._entered = self._entered, None
            self._news = False
        return event

    def _step(self, count: int) -> Event | None:
        """Take in as many of `count` samples as can bring no event before their last."""
        if (wait := self.wait) < count:
            count = wait
        self.stream.take(self._samples, self._at, count)
        self._at += count * SAMPLE_BYTES
        self.cuts.advance(count)
        self.spotter.advance(count)
        tracker, event = self.tracker, None
        if self.poses:  # a pause between two strokes is no pose
            self._entered = self.poses.advance(count, tracker is not None and tracker.running)
        self._news = self.spotter.held > 0 or self._entered is not None
        if tracker:
            event = tracker.advance(count, False)
            if tracker.running:
                self.spotter.hear(tracker.idle, True)
        return event

    def _one_shot(self) -> Event | None:
        """The spotter's next event, once it is known to be no part of a repeating gesture."""
        spotter, tracker = self.spotter, self.tracker
        while match := spotter.decide():
            if tracker and match.label and match.start_ms != self._shown_ms:
                self._shown_ms = match.start_ms
                if event := tracker.advance(0, True):
                    return event
            if not (
                tracker
                and tracker.claims(match.start_ms + (match.duration_ms >> 1 if match.label else 0))
            ):
                if tracker and (tracker.undecided or (tracker.suspects and not match.ended)):
                    return None
                if self.marks and self.table.level() == OFF and match.nearest:
                    match.label, match.reason = match.nearest, None
                spotter.drop(True)
                return match
            spotter.drop(False)
        return None

    def finish(self) -> Event | None:
        """The samples have come to an end: close an open gesture as if rest followed.

        Call it until it returns None.
        """
        self.spotter.finish()
        self._news = True
        return self._timed(self.tracker.finish() if self.tracker else None) or self.next_event()

    def gap(self) -> None:
        """Samples were lost: drop the gesture that they may have been part of."""
        self.stream.gap()
        self.cuts.gap()
        self.spotter.gap()
        self._news = True
        if self.tracker:
            self.tracker.gap()
        if self.poses:
            self.poses.hold.reset()

    def reset(self) -> None:
        self.stream.reset()
        self.cuts.reset()
        if self.tracker:
            self.tracker.reset()
        if self.poses:
            self.poses.reset()
        self._at = self._end = 0
        self._entered, self._shown_ms = None, -1
        self.spotter.reset()
