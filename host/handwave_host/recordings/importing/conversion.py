"""From a recording whose units are settled to takes in g, °/s and seconds."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from handwave_host.numeric import Floats
from handwave_host.plausibility import describe, odd_takes
from handwave_host.recordings.importing.clock import check_rate, find_clock
from handwave_host.recordings.importing.draft import DECIMALS, Draft, in_unit
from handwave_host.recordings.importing.health import check_samples
from handwave_host.recordings.importing.outcome import Conclusion, OptionNeeded
from handwave_host.recordings.importing.splitting import find_starts
from handwave_host.recordings.importing.trace import Series, Trace, interpolated
from handwave_host.recordings.importing.units import unit_needed
from handwave_host.recordings.layout import PARTLY_FILLED, refuse_count
from handwave_host.take import Samples, Take, clamped

_LONGEST_GAP_S = 0.5  # in a gyroscope's readings, as when it starts after the accelerometer
_RATE_TOLERANCE = 0.1  # between --rate and the file's own times


def clock_of(draft: Draft) -> Series | None:
    """The recording's own times, which a given rate makes optional."""
    try:
        return find_clock(draft.trace)
    except OptionNeeded:
        if draft.claims.rate_hz:
            return None
        raise


def conclude(draft: Draft, clock: Series | None) -> Conclusion:
    trace, rate_hz = draft.trace, draft.claims.rate_hz
    takes, time = list(_takes(draft, clock)), "from --rate"
    if clock and not rate_hz:
        check_rate(clock, takes)
        time = f"from {in_unit(clock.name, clock.unit)}"
    _check_plausible(draft, takes)
    if clock and rate_hz:
        step_s = np.median(np.diff(clock.values))
        if abs(step_s * rate_hz - 1) > _RATE_TOLERANCE:
            trace.notes.append(f"{clock.name} says {1 / step_s:.4g} Hz; check --rate")
    return Conclusion(
        source=draft.source.name,
        accelerometer=draft.describe("accel"),
        gyroscope=draft.describe("gyro"),
        time=time,
        labels=draft.label_origin,
        notes=tuple(trace.notes),
        takes=takes,
    )


def _takes(draft: Draft, clock: Series | None) -> Iterator[Take]:
    trace, rate_hz, samples = draft.trace, draft.claims.rate_hz, draft.scaled(draft.trace)
    check_samples(trace, samples)
    clamped(samples, out=samples)
    starts = find_starts(trace, clock)
    refuse_count(draft.source.name, len(starts))
    stem = draft.source.path.stem
    words: dict[str, str] = {}
    for number, (start, end) in enumerate(pairwise([*starts, len(samples)]), 1):
        words |= {key: texts[start] for key, texts in trace.words.items() if start in texts}
        notes = dict(words)
        name = notes.pop("take", "") or (f"{stem}-{number}" if len(starts) > 1 else stem)
        if clock and not rate_hz:
            times_s = clock.values[start:end] - clock.values[start]
        else:
            times_s = np.arange(end - start) / (rate_hz or 1)
        values, origin = (
            _without_gaps(trace, start, times_s, samples[start:end]),
            trace.place(start),
        )
        yield Take(name, times_s.round(DECIMALS), values, origin=origin, cut_out=(), **notes)


def _without_gaps(trace: Trace, start: int, times_s: Floats, samples: Samples) -> Samples:
    """A take with its gyroscope's short gaps filled in, or without it if it is all gap."""
    blank = np.isnan(samples[:, -1])
    if not blank.any():
        return samples
    if blank.all():
        return np.ascontiguousarray(samples[:, :3])
    if trace.is_handwave:
        trace.refuse(start + int(blank.argmax()), PARTLY_FILLED)
    read = np.flatnonzero(~blank)
    gaps_s = np.diff([times_s[0], *times_s[read], times_s[-1]])
    if gaps_s.max() > _LONGEST_GAP_S:
        gap_starts = [0, *(read + 1)]
        trace.refuse(start + min(gap_starts[gaps_s.argmax()], len(times_s) - 1), PARTLY_FILLED)
    samples[blank, 3:] = interpolated(times_s[blank], times_s[read], samples[read, 3:])
    return samples


def _check_plausible(draft: Draft, takes: list[Take]) -> None:
    """Asks for a unit that makes most takes odd, unless the user has given it."""
    odd = odd_takes(takes)
    given = {"--accel-unit": draft.claims.accel, "--gyro-unit": draft.claims.gyro}
    for oddity, count in Counter(odd.values()).items():
        if 2 * count > len(takes) and not given[oddity.option]:
            raise unit_needed(oddity.reason, oddity.option)
    draft.trace.notes += [f"training will skip {words}" for words in describe(odd).values()]
