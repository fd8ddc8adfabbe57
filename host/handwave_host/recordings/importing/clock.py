"""When each sample was taken, and where one take ends and the next begins."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

import numpy as np

from handwave_host.numeric import Index
from handwave_host.recordings.importing.outcome import OptionNeeded
from handwave_host.recordings.importing.trace import Series, Trace
from handwave_host.recordings.layout import MAX_PAUSE_S
from handwave_host.recordings.sheet import MEND
from handwave_host.take import MAX_RATE_HZ, MIN_RATE_HZ, Take, spaced
from handwave_host.text import shown

SECONDS = {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}
_MOST_CLOCKS = 8
_CHECKED_TAKES = 1000
_PAUSE_S = 1.0
_SCRAP = 8  # samples


def find_clock(trace: Trace, dated: bool = False) -> Series:
    """The finest sound column of times, in seconds, with the unit that it had.

    With `dated`, one that counts from 1970 wins, since other files share it.
    """
    clocks, doubts = [], []
    stated = [*trace.clocks, *_with_milliseconds(trace.clocks)]
    for clock in sorted(stated, key=lambda clock: (not clock.unit, clock.name)):
        scaled = _in_seconds(clock)
        doubts += [scaled] if isinstance(scaled, str) else []
        clocks += [scaled] if isinstance(scaled, Series) else []
    if not clocks:
        raise OptionNeeded(
            f"{doubts[0] if doubts else 'its samples have no times of their own'}. "
            "Give the samples a second with --rate.",
            "--rate",
        )
    clock = max(
        clocks,
        key=lambda clock: (
            dated and _is_date(clock.values[0]),
            np.count_nonzero(np.diff(clock.values) > 0),
        ),
    )
    if (bad := np.flatnonzero(np.isnan(clock.values))).size:
        trace.refuse(bad[0], f"{shown(clock.name)} is not a time. {MEND}")
    return clock


def _with_milliseconds(clocks: list[Series]) -> Iterator[Series]:
    """Whole seconds from one column, and their milliseconds from another."""
    for whole, part in permutations(clocks[:_MOST_CLOCKS], 2):
        is_part = part.unit == "ms" and 0 <= part.values.min() <= part.values.max() < 1000
        if is_part and whole.unit in ("s", "") and (whole.values == whole.values.round()).all():
            yield Series(f"{whole.name} and {part.name}", whole.values + part.values / 1000, "s")


def _is_date(seconds: float) -> bool:
    return bool(1e9 < seconds < 4e9)


def _in_seconds(clock: Series) -> Series | str:
    """The clock in seconds, or why that cannot be told."""
    times = np.where(np.abs(clock.values) < 1e30, clock.values, np.nan)
    steps = np.diff(times[~np.isnan(times)])
    step = float(np.median(np.abs(steps))) if len(steps) else 0
    if not step or 2 * len(steps) < len(times) - 1:
        return f"{clock.name} does not tell one sample's time from the next"
    for unit in [clock.unit] if clock.unit else SECONDS:
        # Units are 1,000 apart, so at most one fits. Unstated, a step of 1 may be a counter.
        is_date = _is_date(np.nanmin(times) * SECONDS[unit])
        fastest = MAX_RATE_HZ * (1.1 if clock.unit or is_date else 0.9)
        if 0.9 * MIN_RATE_HZ <= 1 / SECONDS[unit] / step <= fastest:
            within = steps[(steps >= 0) & (steps * SECONDS[unit] < _PAUSE_S)]
            if len(within) and within.mean() > 3 * step:
                return f"{clock.name} advances in bursts, as when samples are timed on arrival"
            return replace(clock, values=times * SECONDS[unit], unit=unit)
    rates = f"a rate of {MIN_RATE_HZ} to {MAX_RATE_HZ:,} Hz"
    if clock.unit:
        return f"{clock.name} advances by {step:.4g} {clock.unit}, which is not {rates}"
    return f"{clock.name} advances by {step:.4g}, which in no unit is clearly {rates}"


def check_rate(clock: Series, takes: list[Take]) -> None:
    """Times that pass as a whole may still be nonsense in some takes, as where a unit changes."""
    for take in spaced(takes, _CHECKED_TAKES):
        if len(take.times_s) >= _SCRAP and not MIN_RATE_HZ / 2 < take.rate_hz < 2 * MAX_RATE_HZ:
            raise OptionNeeded(
                f"{clock.name} gives {take.rate_hz:,.4g} Hz from {take.origin} on. Mend the times "
                "there, or give the samples a second with --rate.",
                "--rate",
            )


def find_starts(trace: Trace, clock: Series | None) -> Index:
    """The row at which each take starts."""
    starts = np.zeros(len(trace.lines), np.bool_)
    starts[
        [0, *(row for runs in trace.words.values() for row in runs if 0 < row < len(starts))]
    ] = True
    if len(starts) < 2:
        return np.flatnonzero(starts)
    spacing = np.diff(trace.lines)
    is_unnamed = not any(trace.words.get("take", {}).values())
    after_break = spacing > np.median(spacing)
    if clock is None:
        breaks = np.flatnonzero(after_break & is_unnamed) + 1
        # An empty line that would cut off a mere scrap is a stray one.
        scrap = min(_SCRAP, np.median(np.diff([0, *breaks, len(starts)])) / 2)
        previous = 0
        for row in map(int, breaks):
            if min(row - previous, len(starts) - row) >= scrap:
                starts[row], previous = True, row
        return np.flatnonzero(starts)

    times = clock.values
    steps = np.diff(times)
    usual = np.median(np.abs(steps))
    # A garbled time leaps and comes back; a new take's goes on from where it leapt to.
    is_regular = np.abs(steps - usual) < 4 * usual
    goes_on = ~is_regular & np.append(is_regular[1:], False) & np.append(True, is_regular[:-1])
    restarts = (steps < 0) & (times[1:] < times[0] + 5 * usual)
    starts[1:] |= goes_on & is_unnamed & (after_break | restarts | (steps > _PAUSE_S))
    longest_s = _PAUSE_S if is_unnamed else MAX_PAUSE_S
    for bad, what in ((steps < 0, "runs backwards"), (steps > longest_s, "leaps")):
        if (rows := np.flatnonzero(bad & ~starts[1:])).size:
            trace.refuse(rows[0] + 1, f"time {what}. {MEND}")
    return np.flatnonzero(starts)
