"""A take as the board's windows, and the runs of unbroken motion that they show."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from handwave import rhythm
from handwave.kernels.rhythm import FEATURES
from handwave.kernels.segment import BIAS, RING, SLOT
from handwave.table import WORDS, Table, zeros
from handwave.tracker import HOP
from handwave_host.learn.distance import FeatureArray
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.take import Take, remembered

# A take repeats if nearly all of its motion is in runs that are this long and have this many
# strokes. One-shot gestures that wag, such as a flourish of a wand, last up to 3 s.
_RUN_S = 3.2
_RUN_STROKES = 2.6
_RUN_SHARE = 0.85


@dataclass
class Run:
    """Motion without a pause. Times are in samples."""

    start: int
    end: int
    periods: list[float] = field(default_factory=list)  # at each window; 0 where none showed

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def repeats(self) -> bool:
        found = [period for period in self.periods if period]
        return (
            self.length >= _RUN_S * Table.rate_hz
            and len(found) >= max(2, len(self.periods) / 6)
            and self.length >= _RUN_STROKES * float(np.median(found))
        )


def is_repeating(take: Take, table: Table) -> bool:
    """Whether a take holds repeating motion, and little else but rest."""
    if take.duration_s < _RUN_S:
        return False
    runs = runs_of(take, table.has_gyro)
    repeating = sum(run.length for run in runs if run.repeats)
    return repeating > _RUN_SHARE * sum(run.length for run in runs)


def as_templates(windows: FeatureArray) -> FeatureArray:
    padded = np.pad(windows, ((0, 0), (0, WORDS * 6 - FEATURES)))
    return padded.reshape(-1, WORDS, 6)


@remembered
def runs_of(take: Take, has_gyro: int) -> list[Run]:
    runs: list[Run] = []
    for now, window in windows_of(take, has_gyro, HOP):
        end = now - window.calm
        if not runs or end - window.length >= runs[-1].end:
            runs.append(Run(end - window.length, end))
        run = runs[-1]
        run.end = max(run.end, end)
        run.periods.append(window.period_q4(end, end - run.start) / 16)
    return runs


def windows_of(take: Take, has_gyro: int, hop: int) -> Iterator[tuple[int, rhythm.Window]]:
    """The board's window after every `hop` samples, where it holds motion, and the sample count."""
    samples = np.frombuffer(fifo_bytes(take), ">u2").reshape(-1, 6) ^ BIAS
    ring = zeros("H", RING)
    slots = np.frombuffer(ring, np.uint16).reshape(-1, SLOT)
    window = rhythm.Window(ring, has_gyro)
    for start in range(0, len(samples), hop):
        end = min(start + hop, len(samples))
        slots[np.arange(start, end) % len(slots), :6] = samples[start:end]
        if window.describe(end, end):
            yield end, window
