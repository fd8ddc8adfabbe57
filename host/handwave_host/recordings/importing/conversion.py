"""From a file's samples as it states them to takes in g, °/s and seconds."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from handwave_host.numeric import Floats
from handwave_host.plausibility import describe, odd_takes
from handwave_host.recordings.gravity import gravity_in, is_about_1, unit_by_gravity
from handwave_host.recordings.importing import units
from handwave_host.recordings.importing.claims import Claims
from handwave_host.recordings.importing.clock import check_rate, find_clock, find_starts
from handwave_host.recordings.importing.health import check_samples, excerpt
from handwave_host.recordings.importing.outcome import Conclusion, OptionNeeded
from handwave_host.recordings.importing.sources import Source
from handwave_host.recordings.importing.trace import Series, Trace
from handwave_host.recordings.layout import PARTLY_FILLED, refuse_count
from handwave_host.take import RANGE, Take

_LONGEST_GAP_S = 0.5  # in a gyroscope's readings, as when it starts after the accelerometer


@dataclass
class Draft:
    """A recording, and what is settled about it so far."""

    whole: Source
    trace: Trace
    claims: Claims
    labels: str = ""
    accel_unit: units.Unit | None = None
    gyro_unit: units.Unit | None = None

    @property
    def has_units(self) -> bool:
        return bool(self.accel_unit and (self.gyro_unit or "gyro" not in self.trace.sensors))

    @cached_property
    def excerpts(self) -> dict[str, Series]:
        """Enough of each sensor to tell its unit."""
        return {k: replace(s, values=excerpt(s.values)) for k, s in self.trace.sensors.items()}

    def scaled(self, trace: Trace) -> NDArray[np.float32]:
        """The samples of this trace, or of one in the same units, in g and °/s."""
        found = [("accel", self.accel_unit), ("gyro", self.gyro_unit)]
        sizes = {kind: unit.size for kind, unit in found if unit}
        samples = np.empty((len(trace.lines), 3 * len(sizes)), np.float32)
        for (kind, size), part in zip(sizes.items(), np.hsplit(samples, len(sizes)), strict=True):
            values = trace.sensors[kind].values
            # Unconverted samples stay exact, so that a take keeps its identity.
            part[:] = values if size == 1 else (values / size).round(6)
        return samples


def settle_units(
    drafts: list[Draft], problem_of: Callable[[Source], AbstractContextManager[None]]
) -> None:
    """Files with the same columns vouch for each other: not every take shows its units."""
    gravities = [gravity_in(draft.excerpts["accel"].values) for draft in drafts]
    seen: dict[str, set[str]] = defaultdict(set)
    strongest: dict[str, list[float]] = defaultdict(lambda: [0, 0])  # own unit, and °/s
    for draft, gravity in zip(drafts, gravities, strict=True):
        own, turning, given = draft.excerpts["accel"], draft.excerpts.get("gyro"), draft.claims.gyro
        seen[own.name] |= {unit_by_gravity(gravity)} - {""}
        per_dps = turning and units.PER_DPS.get(given.name if given else turning.unit)
        dps = units.peak(turning.values) / per_dps if turning and per_dps else 0
        strongest[own.name] = [*np.maximum(strongest[own.name], [units.peak(own.values), dps])]
    peaks: dict[object, float] = defaultdict(float)
    for draft, gravity in zip(drafts, gravities, strict=True):
        own, given = draft.excerpts["accel"], draft.claims.accel
        with problem_of(draft.whole):
            unit = given or units.accel_unit(own, gravity, seen[own.name])
            if not (given or draft.trace.is_handwave or seen[own.name]) and own.unit:
                units.check_strength(own, *strongest[own.name])
            draft.accel_unit = unit
        if given and gravity and not is_about_1(gravity / given.size):
            draft.trace.notes.append(
                f"gravity comes to {gravity / given.size:.3g} g; check --accel-unit"
            )
        if (turning := draft.excerpts.get("gyro")) and not draft.claims.gyro:
            peaks[_kin(draft)] = max(peaks[_kin(draft)], units.peak(turning.values))
    for draft in drafts:
        if turning := draft.excerpts.get("gyro"):
            per_g = draft.accel_unit.size if draft.accel_unit else np.inf
            accel_g = draft.excerpts["accel"].values / per_g
            with problem_of(draft.whole):
                draft.gyro_unit = draft.claims.gyro or units.gyro_unit(
                    turning, accel_g, peaks[_kin(draft)]
                )


def _kin(draft: Draft) -> tuple[str, str]:
    return draft.trace.sensors["gyro"].name, draft.accel_unit.name if draft.accel_unit else ""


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
    takes = list(_takes(draft, clock))
    if clock and not rate_hz:
        check_rate(clock, takes)
    _check_plausible(draft, takes)
    time = f"from {_in_unit(clock.name, clock.unit)}" if clock and not rate_hz else "from --rate"
    if clock and rate_hz and abs((step := np.median(np.diff(clock.values))) * rate_hz - 1) > 0.1:
        trace.notes.append(f"{clock.name} says {1 / step:.4g} Hz; check --rate")
    sensors = described(draft, "accel"), described(draft, "gyro")
    return Conclusion(draft.whole.name, *sensors, time, draft.labels, tuple(trace.notes), takes)


def _takes(draft: Draft, clock: Series | None) -> Iterator[Take]:
    trace, rate_hz, samples = draft.trace, draft.claims.rate_hz, draft.scaled(draft.trace)
    check_samples(trace, samples)
    limits = RANGE[: samples.shape[1]]
    samples.clip(-limits, limits, out=samples)
    starts = find_starts(trace, clock)
    refuse_count(draft.whole.name, len(starts))
    stem = draft.whole.path.stem
    words: dict[str, str] = {}
    for number, (start, end) in enumerate(pairwise([*starts, len(samples)]), 1):
        words |= {key: runs[start] for key, runs in trace.words.items() if start in runs}
        notes = dict(words)
        name = notes.pop("take", "") or (f"{stem}-{number}" if len(starts) > 1 else stem)
        if clock and not rate_hz:
            times = clock.values[start:end] - clock.values[start]
        else:
            times = np.arange(end - start) / (rate_hz or 1)
        values = _without_gaps(trace, start, times, samples[start:end])
        yield Take(name, times.round(6), values, origin=trace.place(start), cut_out=(), **notes)


def _without_gaps(
    trace: Trace, start: int, times: Floats, samples: NDArray[np.float32]
) -> NDArray[np.float32]:
    """A take with its gyroscope's short gaps filled in, or without it if it is all gap."""
    blank = np.isnan(samples[:, -1])
    if blank.all():
        return np.ascontiguousarray(samples[:, :3])
    if blank.any():
        read = np.flatnonzero(~blank)
        gaps_s = np.diff([times[0], *times[read], times[-1]])
        if trace.is_handwave or gaps_s.max() > _LONGEST_GAP_S:
            row = blank.argmax() if trace.is_handwave else [-1, *read][gaps_s.argmax()] + 1
            trace.refuse(start + min(int(row), len(times) - 1), PARTLY_FILLED)
        for axis in samples.T[3:]:
            axis[blank] = np.interp(times[blank], times[read], axis[read])
    return samples


def _check_plausible(draft: Draft, takes: list[Take]) -> None:
    """Asks for a unit that makes most takes odd, unless it is the user's own word."""
    odd = odd_takes(takes)
    given = {"--accel-unit": draft.claims.accel, "--gyro-unit": draft.claims.gyro}
    for oddity, count in Counter(odd.values()).items():
        if 2 * count > len(takes) and not given[oddity.option]:
            raise OptionNeeded(f"{oddity.reason}. {units.GIVE[oddity.option]}", oddity.option)
    draft.trace.notes += [f"training will skip {told}" for told in describe(odd).values()]


def described(draft: Draft, kind: str) -> str:
    """A sensor's columns and unit, and how that is known."""
    unit = draft.accel_unit if kind == "accel" else draft.gyro_unit
    if not unit:
        return "none"
    return f"{_in_unit(draft.trace.sensors[kind].name, unit.name)}, {unit.reason}"


def _in_unit(columns: str, unit: str) -> str:
    bare = re.sub(r" ?[(\[][^()[\]]*[)\]]", "", columns)
    return f"{bare} in {unit}"
