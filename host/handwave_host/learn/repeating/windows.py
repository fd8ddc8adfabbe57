"""A take as the board's windows, and whether they show motion that repeats."""

from collections.abc import Iterator

import numpy as np

from handwave.kernels.rhythm import FEATURES
from handwave.repeating.tracker import HOP
from handwave.repeating.window import Window
from handwave.stream import RATE_HZ, SAMPLE_BYTES, Stream
from handwave.table import WORDS, Table
from handwave_host.learn.distance import FeatureArray
from handwave_host.learn.repeating.periods import periods_of
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.learn.twins.bursts import bursts_of
from handwave_host.learn.twins.stream import HostStream
from handwave_host.take import Take, remembered

# A take repeats if nearly all of its motion is in runs that are this long and have this many
# strokes. One-shot gestures that wag, such as a few knocks, seldom last over 4 s.
_RUN_S = 4.5
_CUT_RUN_S = 3.7  # for a take that is cut out of the motion, with no rest around it
_RUN_STROKES = 2.6
_RUN_SHARE = 0.85
_PERIODIC_SHARE = 1 / 3  # of a run has its usual period: the first stroke has none before it
_UNEVEN = 0.2  # by this share, one stroke's period may differ from the usual


def is_repeating(take: Take, table: Table) -> bool:
    """Whether a take holds repeating motion, and little else but rest."""

    def repeats(run: range) -> bool:
        is_cut = len(run) + HOP // 2 >= take.duration_s * RATE_HZ
        if len(run) < (_CUT_RUN_S if is_cut else _RUN_S) * RATE_HZ:
            return False
        periods = periods_of(take, table.has_gyro)[run.start // HOP : run.stop // HOP]
        found = periods[periods > 0]
        period = float(np.median(found)) if len(found) else np.inf
        alike = int(np.count_nonzero(abs(found - period) <= _UNEVEN * period))
        return alike >= _PERIODIC_SHARE * len(periods) and len(run) >= _RUN_STROKES * period

    runs = _runs(take, table.has_gyro) if take.duration_s >= _CUT_RUN_S else []
    return sum(map(len, filter(repeats, runs))) > _RUN_SHARE * sum(map(len, runs))


@remembered
def _runs(take: Take, has_gyro: int) -> list[range]:
    """The samples of each stretch of motion without a pause."""
    runs: list[range] = []
    for first, end in bursts_of(fifo_bytes(take), has_gyro):
        if not runs or first >= runs[-1].stop:
            runs.append(range(first, end))
        runs[-1] = range(runs[-1].start, max(runs[-1].stop, end))
    return runs


def as_templates(windows: FeatureArray) -> FeatureArray:
    padded = np.pad(windows, ((0, 0), (0, WORDS * 6 - FEATURES)))
    return padded.reshape(-1, WORDS, 6)


def windows_of(take: Take, has_gyro: int, hop: int) -> Iterator[tuple[int, Window]]:
    """The board's window after every `hop` samples, where it holds motion, and the sample count."""
    stream = HostStream(has_gyro)
    window = Window(stream.ring, has_gyro)
    for end in play(fifo_bytes(take), stream, hop):
        if window.describe(end, end):
            yield end, window


def play(samples: bytearray, stream: Stream, hop: int) -> Iterator[int]:
    """Put `samples` in a new stream, `hop` at a time, and give its clock each time."""
    count = len(samples) // SAMPLE_BYTES
    for start in range(0, count, hop):
        stream.take(samples, start * SAMPLE_BYTES, min(hop, count - start))
        yield stream.clock
