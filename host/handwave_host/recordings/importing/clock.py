"""When each sample was taken: which column tells it, and in which unit."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

import numpy as np

from handwave_host.recordings.importing.outcome import OptionNeeded
from handwave_host.recordings.importing.trace import PAUSE_S, SHORTEST_TAKE, Series, Trace
from handwave_host.recordings.sheet import LARGEST, MEND
from handwave_host.take import MAX_RATE_HZ, MIN_RATE_HZ, Take, spaced
from handwave_host.text import shown

SECONDS = {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}

_DATES_S = 1e9, 4e9  # since 1970: the years 2001 to 2096
_RATE_SLACK = 0.1  # a clock may run that much off its rate
_BURST_STEPS = 3  # a mean step of that many usual ones means that samples come in bursts
_MOST_CLOCKS = 8  # that are tried in pairs
_CHECKED_TAKES = 1000


def find_clock(trace: Trace, dated: bool = False) -> Series:
    """The finest sound column of times, in seconds, with the unit that it had.

    With `dated`, one that counts from 1970 wins, since other files share it.
    """
    clocks, doubts = [], []
    stated = [*trace.clocks, *_with_milliseconds(trace.clocks)]
    for clock in sorted(stated, key=lambda clock: (not clock.unit, clock.name)):
        try:
            clocks.append(_in_seconds(clock))
        except OptionNeeded as doubt:
            doubts.append(doubt)
    if not clocks:
        raise doubts[0] if doubts else _rate_needed("its samples have no times of their own")

    def merit(clock: Series) -> tuple[bool, int]:
        return dated and _is_date(clock.values[0]), int(np.count_nonzero(np.diff(clock.values) > 0))

    clock = max(clocks, key=merit)
    trace.refuse_any(np.isnan(clock.values), f"{shown(clock.name)} is not a time. {MEND}")
    return clock


def check_rate(clock: Series, takes: list[Take]) -> None:
    """Times that pass as a whole may still be nonsense in some takes, as where a unit changes."""
    for take in spaced(takes, _CHECKED_TAKES):
        is_telling = len(take.times_s) >= SHORTEST_TAKE
        if is_telling and not MIN_RATE_HZ / 2 < take.rate_hz < 2 * MAX_RATE_HZ:
            raise OptionNeeded(
                f"{clock.name} gives {take.rate_hz:,.4g} Hz from {take.origin} on. Mend the times "
                "there, or give the samples a second with --rate.",
                "--rate",
            )


def _with_milliseconds(clocks: list[Series]) -> Iterator[Series]:
    """Whole seconds from one column, and their milliseconds from another."""
    for whole, part in permutations(clocks[:_MOST_CLOCKS], 2):
        is_part = part.unit == "ms" and 0 <= part.values.min() <= part.values.max() < 1000
        if is_part and whole.unit in ("s", "") and (whole.values == whole.values.round()).all():
            yield Series(f"{whole.name} and {part.name}", whole.values + part.values / 1000, "s")


def _is_date(seconds: float) -> bool:
    earliest_s, latest_s = _DATES_S
    return bool(earliest_s < seconds < latest_s)


def _in_seconds(clock: Series) -> Series:
    """Raises OptionNeeded if the clock does not show the rate."""
    times = np.where(np.abs(clock.values) < LARGEST, clock.values, np.nan)
    steps = np.diff(times[~np.isnan(times)])
    step = float(np.median(np.abs(steps))) if len(steps) else 0
    if not step or 2 * len(steps) < len(times) - 1:
        raise _rate_needed(f"{clock.name} does not tell one sample's time from the next")
    unit = _unit_of(clock, float(np.nanmin(times)), step)
    within_takes = steps[(steps >= 0) & (steps * SECONDS[unit] < PAUSE_S)]
    if len(within_takes) and within_takes.mean() > _BURST_STEPS * step:
        raise _rate_needed(f"{clock.name} advances in bursts, as when samples are timed on arrival")
    return replace(clock, values=times * SECONDS[unit], unit=unit)


def _unit_of(clock: Series, earliest: float, step: float) -> str:
    """The unit in which `step` gives a rate. Units are 1,000 apart, so at most one does."""
    for unit in [clock.unit] if clock.unit else SECONDS:
        # A step of 1 would be the highest rate, but may as well be a count of the samples.
        may_be_count = not clock.unit and not _is_date(earliest * SECONDS[unit])
        highest_hz = MAX_RATE_HZ * (1 - _RATE_SLACK if may_be_count else 1 + _RATE_SLACK)
        if MIN_RATE_HZ * (1 - _RATE_SLACK) <= 1 / SECONDS[unit] / step <= highest_hz:
            return unit
    rates = f"a rate of {MIN_RATE_HZ} to {MAX_RATE_HZ:,} Hz"
    doubt = f" {clock.unit}, which is not" if clock.unit else ", which in no unit is clearly"
    raise _rate_needed(f"{clock.name} advances by {step:.4g}{doubt} {rates}")


def _rate_needed(problem: str) -> OptionNeeded:
    return OptionNeeded(f"{problem}. Give the samples a second with --rate.", "--rate")
