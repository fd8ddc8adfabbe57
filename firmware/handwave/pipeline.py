"""From samples to events. The board and the host both run this."""

from .event import Event
from .features import Features
from .judge import Judge, doubt
from .kernels.segment import CLOCK_MASK
from .search import Search
from .segmenter import SAMPLE_BYTES, Segmenter
from .table import Table


class Pipeline:
    """`feed` it a burst of samples, then call `next_event` until that returns None.

    The events do not depend on how the samples are cut into bursts. Nothing is allocated after
    construction. `search` is for the host, which brings its own.
    """

    def __init__(self, table: Table, search: type[Search] = Search) -> None:
        self.table = table
        self.segmenter = Segmenter(table)
        self.features = Features()
        self._judge = Judge(table, table.one_shot, search(table.one_shot, table.metric, table.k))
        self._event = Event()
        self._samples = bytearray()
        self._at = self._end = 0

    def feed(self, samples: bytearray, count: int) -> None:
        """`samples` starts with `count` of them as the FIFO gives them. It is kept, not copied."""
        self._samples = samples
        self._at = 0
        self._end = count * SAMPLE_BYTES

    def next_event(self) -> Event | None:
        segmenter = self.segmenter
        while self._at < self._end:
            self._at = segmenter.take(self._samples, self._at, self._end)
            if segmenter.length:
                event = self.name(segmenter.first, segmenter.length)
                if event:
                    return event
        return None

    def finish(self) -> Event | None:
        """The samples have come to an end: close an open gesture as if rest followed."""
        self.segmenter.close()
        return self.name(self.segmenter.first, self.segmenter.length)

    def gap(self) -> None:
        """Samples were lost: drop the gesture that they may have been part of."""
        self.segmenter.gap()

    def reset(self) -> None:
        self.segmenter.reset()
        self._at = self._end = 0

    def name(self, first: int, length: int) -> Event | None:
        """Judge `length` samples from sample `first` as one gesture. None if they hold none."""
        features, event = self.features, self._event
        if not (self.table.one_shot and features.measure(self.segmenter, first, length)):
            return None
        features.describe(self.table)
        self._judge.decide(features.words, event)
        doubt(event, features, self.table)
        event.start_ms = (first + features.first & CLOCK_MASK) * (1000 // self.table.rate_hz)
        event.duration_ms = features.length * (1000 // self.table.rate_hz)
        return event
