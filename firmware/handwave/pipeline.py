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

    The events do not depend on how the samples are cut into bursts, and nothing is allocated after
    construction. With `marked`, only what `mark` marks is a gesture. Given an `earlier` pipeline,
    it takes over that one's stream and buffers. The host brings its own `search` and `stream`.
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
        # Each optional part is imported only where it is needed, to spare the RAM.
        self.marks = self.tracker = self.poses = None
        if marked:
            from handwave.oneshot.marks import Marks
            from handwave.table.editing import for_marked

            self.marks = Marks(table, stream)
            table = for_marked(table)
        self.cuts = self.marks or Pauses(table, stream)
        self.spotter: Spotter = Spotter(
            table, self.cuts, search, marked, earlier.spotter if earlier else None
        )
        if table.repeating and not marked:
            from handwave.repeating.tracker import Tracker

            self.tracker = Tracker(table, stream, getattr(earlier, "tracker", None))
        if table.poses and not marked:
            from handwave.poses import Poses

            self.poses = Poses(table, stream)
        self._samples = bytearray()
        self._at = self._left = 0  # the byte of the next of those samples, and how many remain
        self._news = False  # whether `_announce` may have an event
        self._entered: Event | None = None  # a pose's event, which waits for its turn
        self._set_wait()

    def feed(self, samples: bytearray, count: int) -> None:
        """`samples` starts with `count` of them as the FIFO gives them. It is kept, not copied."""
        self._samples = samples
        self._at = 0
        self._left = count

    def next_event(self) -> Event | None:
        event = self._announce() if self._news else None
        while self._left and not event:
            event = self._step() or (self._announce() if self._news else None)
        return event and self._stamp(event)

    def finish(self) -> Event | None:
        """The samples have come to an end: close an open gesture as if rest followed.

        Call it until it returns None.
        """
        self.spotter.finish()
        self._news = True
        self._set_wait()
        event = self.tracker.finish() if self.tracker else None
        return self._stamp(event) if event else self.next_event()

    def mark(self, held: bool) -> None:
        """Say whether a marked gesture is under way."""
        if self.marks:
            self.marks.mark(held)
            self._set_wait()

    def gap(self) -> None:
        """Samples were lost: drop the gesture that they may have been part of."""
        self.stream.gap()
        self.cuts.gap()
        self.spotter.gap()
        if self.tracker:
            self.tracker.gap()
        if self.poses:
            self.poses.hold.reset()
        self._news = True
        self._set_wait()

    def reset(self) -> None:
        """Forget all that came before, as after a start."""
        self.stream.reset()
        self.cuts.reset()
        self.spotter.reset()
        if self.tracker:
            self.tracker.reset()
        if self.poses:
            self.poses.reset()
        self._left, self._entered = 0, None
        self._set_wait()

    def moving(self) -> bool:
        """Whether a gesture may be under way."""
        return bool(self.cuts.peak or self.spotter.held or (self.poses and self.poses.settling))

    def waive_refusal(self, event: Event) -> None:
        """For a gesture whose start and end were given. With strictness off, it is always named."""
        if event.nearest and self.table.level() == OFF:
            event.label, event.reason = event.nearest, None

    def _step(self) -> Event | None:
        """Take in samples up to the next decision. Return a repeating gesture's event, if any."""
        count = self.wait if self.wait < self._left else self._left
        self.stream.take(self._samples, self._at, count)
        self._at += count * SAMPLE_BYTES
        self._left -= count
        self.cuts.advance(count)
        self.spotter.advance(count)
        tracker, event = self.tracker, None
        if self.poses:  # a pause between two strokes is no pose
            self._entered = self.poses.advance(count, tracker is not None and tracker.running)
        self._news = self.spotter.held > 0 or self._entered is not None
        if tracker:
            event = tracker.advance(count)
            if tracker.running:
                self.spotter.hear(tracker.idle, True)
        self._set_wait()
        return event

    def _set_wait(self) -> None:
        wait = self.cuts.wait
        if self.spotter.wait < wait:
            wait = self.spotter.wait
        if self.tracker and self.tracker.wait < wait:
            wait = self.tracker.wait
        if self.poses and self.poses.hold.wait < wait:
            wait = self.poses.hold.wait
        self.wait = wait  # no event can come within fewer samples

    def _announce(self) -> Event | None:
        """The next one-shot gesture that is no part of a repeating one, or else a pose."""
        spotter, tracker = self.spotter, self.tracker
        while match := spotter.decide():
            if tracker and (event := tracker.examine(match)):
                return event
            if tracker and tracker.claims(match):
                spotter.drop(False)
            elif tracker and tracker.may_claim(match.ended):
                break
            else:
                if self.marks:
                    self.waive_refusal(match)
                spotter.drop(True)
                return match
        event, self._entered, self._news = self._entered, None, False
        return event

    def _stamp(self, event: Event) -> Event:
        event.at_ms = (self.stream.clock - 1 & CLOCK_MASK) * SAMPLE_MS
        return event
