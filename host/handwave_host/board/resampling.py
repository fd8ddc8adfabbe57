"""Samples that come at any rate and in any pieces, brought to the board's rate as they come."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from handwave.sensors import RATE_HZ
from handwave_host.numeric import Floats

_GAP_S = 0.5  # four samples at the slowest rate
_ROUNDING = 1e-6  # of a sample, so that one which is due exactly now is not put off


class Run(NamedTuple):
    """Samples at RATE_HZ with no gap among them."""

    first: int
    """The number of its first sample, lost ones included."""
    lost: int
    """The samples that are missing just before it."""
    values: Floats


class Resampler:
    """Follows the samples' own times if they have any, and otherwise takes them at `rate_hz`."""

    def __init__(self, rate_hz: float) -> None:
        self.end = 0
        """The number of the next sample to give."""
        self._step_s = 1 / rate_hz
        # Faster samples are averaged, as a sensor's low-pass filter would have done.
        spread = max(1, round(rate_hz / RATE_HZ))
        self._around_s = (np.arange(spread) - (spread - 1) / 2) / (RATE_HZ * spread)
        self._last_stated_s: float | None = None
        self._rows: Floats | None = None  # the time and the axes of the samples still needed
        self._lost = 0

    def feed(
        self, times_s: Floats | None, samples: NDArray[np.float32], silence_s: float = 0
    ) -> Iterator[Run]:
        """`silence_s` is how long nothing came before these samples, if that was unusually long."""
        steps_s = self._steps_s(times_s, len(samples), silence_s)
        is_break = ~((steps_s >= 0) & (steps_s <= _GAP_S))
        for run in filter(len, np.split(np.arange(len(steps_s)), np.flatnonzero(is_break))):
            if is_break[run[0]]:  # a clock that restarts or is garbled cannot say for how long
                lost = round(RATE_HZ * max(silence_s, _GAP_S))
                self._rows, self._lost, self.end = None, self._lost + lost, self.end + lost
            if len(values := self._resampled(steps_s[run], samples[run])):
                yield Run(self.end, self._lost, values)
                self._lost, self.end = 0, self.end + len(values)

    def _steps_s(self, times_s: Floats | None, count: int, silence_s: float) -> Floats:
        """The time from the sample before to each."""
        if times_s is None:
            steps_s = np.full(count, self._step_s)
            steps_s[0] += silence_s
            return steps_s
        before, self._last_stated_s = self._last_stated_s, times_s[-1]
        return np.diff(times_s, prepend=times_s[0] - self._step_s if before is None else before)

    def _resampled(self, steps_s: Floats, samples: NDArray[np.float32]) -> Floats:
        if self._rows is None:
            times = self.end / RATE_HZ + np.cumsum([0, *steps_s[1:]])
            rows = np.column_stack([times, samples])
        else:
            times = self._rows[-1, 0] + np.cumsum(steps_s)
            rows = np.vstack([self._rows, np.column_stack([times, samples])])
        known, *axes = rows.T
        self._rows = rows[known >= known[-1] - _GAP_S]
        last = int((known[-1] - self._around_s[-1]) * RATE_HZ + _ROUNDING)
        wanted = np.arange(self.end, last + 1)[:, None] / RATE_HZ + self._around_s
        return np.column_stack([np.interp(wanted, known, axis).mean(axis=1) for axis in axes])
