"""The steps of an import, from files to takes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import PurePosixPath

import numpy as np

from handwave.errors import HandwaveError
from handwave_host.files import PathLike, check_output
from handwave_host.progress import track
from handwave_host.recordings.gravity import PER_G, gravity_in, is_about_1, unit_by_gravity
from handwave_host.recordings.importing import units
from handwave_host.recordings.importing.clock import (
    MAX_RATE_HZ,
    MIN_RATE_HZ,
    find_clock,
    find_starts,
)
from handwave_host.recordings.importing.edge_impulse import read_labels
from handwave_host.recordings.importing.exports import group_files, read_recording
from handwave_host.recordings.importing.health import check_alive, check_samples
from handwave_host.recordings.importing.labels import label_by_name
from handwave_host.recordings.importing.outcome import Conclusion, Imported, OptionNeeded
from handwave_host.recordings.importing.sources import Source, gather
from handwave_host.recordings.importing.trace import NoMotion, Series, Trace
from handwave_host.recordings.layout import named_apart, refuse_count
from handwave_host.recordings.parsing import PARTLY_FILLED
from handwave_host.recordings.reading import Sources
from handwave_host.recordings.writing import fold_edits, replace_takes
from handwave_host.take import Take, tidy
from handwave_host.text import first_few, shown


def import_recordings(
    sources: Sources,
    output: PathLike | None = None,
    *,
    label: str | None = None,
    rate_hz: float | None = None,
    accel_unit: str | None = None,
    gyro_unit: str | None = None,
    label_from: str | None = None,
) -> Imported:
    """Read other tools' files, folders or zips, and write their takes to `output` if it is given.

    The options override what the files claim. A unit is `g`, `mg`, `m/s2`, `dps`, `rad/s` or
    `counts:N`; `label_from` is `name` or `folder`. Raises `OptionNeeded` where the files leave a
    unit or the rate open, and `HandwaveError` for broken files. Either way nothing is written.
    """
    if rate_hz is not None and not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        raise HandwaveError(f"--rate cannot be {rate_hz:g}. Give {MIN_RATE_HZ} to {MAX_RATE_HZ}.")
    if label_from not in (None, "name", "folder"):
        raise HandwaveError("--label-from must be name or folder.")
    given_accel = units.parse_unit(accel_unit, PER_G, "--accel-unit")
    given_gyro = units.parse_unit(gyro_unit, units.PER_DPS, "--gyro-unit")
    files, found = gather(sources)
    if output is not None:
        check_output(output, files)
    for file in files:
        fold_edits(file)

    problems = _Problems()
    drafts, passed_over = _read(found, problems)
    _settle_labels(drafts, label, label_from)
    _settle_units(drafts, given_accel, given_gyro, problems)
    conclusions = []
    for draft in track(drafts, "Converting"):
        with problems.of(draft.whole):
            clock = _clock(draft.trace, rate_hz)
            if draft.accel_unit and (draft.gyro_unit or "gyro" not in draft.trace.sensors):
                conclusions.append(_conclude(draft, draft.accel_unit, clock, rate_hz))
    problems.raise_any()

    takes = named_apart([take for conclusion in conclusions for take in conclusion.takes])
    set_aside = None if output is None else replace_takes(output, takes)
    return Imported(takes, conclusions, passed_over, set_aside)


@dataclass
class _Draft:
    """A recording, and what is settled about it so far."""

    whole: Source
    trace: Trace
    labels: str = ""
    accel_unit: units.Unit | None = None
    gyro_unit: units.Unit | None = None


@dataclass
class _Problems:
    """Everything that stands in the way, so that one run tells it all."""

    broken: list[str] = field(default_factory=list)
    open: dict[str, list[str]] = field(default_factory=dict)

    @contextmanager
    def of(self, source: Source) -> Iterator[None]:
        try:
            yield
        except OptionNeeded as error:
            self.open.setdefault(error.options[0], []).append(shown(f"{source.name}: {error}"))
        except HandwaveError as error:
            self.broken.append(str(error))

    def raise_any(self) -> None:
        lines = first_few(self.broken) + [
            first + (f" Likewise for {len(rest):,} more." if rest else "")
            for first, *rest in self.open.values()
        ]
        if self.open:
            raise OptionNeeded("\n".join(lines), *self.open)
        if lines:
            raise HandwaveError("\n".join(lines))


def _read(found: list[Source], problems: _Problems) -> tuple[list[_Draft], list[str]]:
    listed: dict[PurePosixPath, dict[int, str]] = {}
    for source in found:
        if source.suffix == ".labels":
            listed |= read_labels(source)
    recordings, others = group_files([source for source in found if source.suffix != ".labels"])
    passed_over = [source.name for source in others]
    drafts, reasons = [], []
    for recording in track(recordings, "Reading"):
        whole = recording.whole
        with problems.of(whole):
            try:
                trace = read_recording(recording)
            except NoMotion as error:
                if whole.path == whole.root:
                    raise
                passed_over.append(whole.name)
                reasons.append(str(error))
                continue
            check_alive(trace)
            drafts.append(_Draft(whole, trace))
            if whole.path in listed:
                trace.words["label"] = listed[whole.path]
                drafts[-1].labels = "from the file of labels"
    if not drafts and not problems.broken:
        problems.broken += reasons or ["No recording was found. Name CSV, text or JSON files."]
    return drafts, passed_over


def _settle_labels(drafts: list[_Draft], label: str | None, label_from: str | None) -> None:
    by_name = label_by_name([draft.whole for draft in drafts], label_from)
    for draft, (name, origin) in zip(drafts, by_name, strict=True):
        words = draft.trace.words
        runs = words.get("label", {})
        is_stated = draft.labels or any(runs.values()) or (runs and draft.trace.is_handwave)
        if label is not None:
            name, origin = tidy(label), "from --label"
        elif is_stated and not label_from:
            draft.labels = draft.labels or "from the file's column"
            continue
        words["label"], draft.labels = dict.fromkeys([0, *runs], name), origin
        words.pop("label_source", None)


def _settle_units(
    drafts: list[_Draft], accel: units.Unit | None, gyro: units.Unit | None, problems: _Problems
) -> None:
    """Files with the same columns vouch for each other: not every take shows its units."""
    gravities = [gravity_in(draft.trace.sensors["accel"].values) for draft in drafts]
    seen: dict[str, set[str]] = defaultdict(set)
    strongest: dict[str, list[float]] = defaultdict(lambda: [0, 0])  # own unit, and °/s
    for draft, gravity in zip(drafts, gravities, strict=True):
        own, turning = draft.trace.sensors["accel"], draft.trace.sensors.get("gyro")
        seen[own.name] |= {unit_by_gravity(gravity)} - {""}
        per_dps = turning and units.PER_DPS.get(gyro.name if gyro else turning.unit)
        dps = units.peak(turning.values) / per_dps if turning and per_dps else 0
        strongest[own.name] = [*np.maximum(strongest[own.name], [units.peak(own.values), dps])]
    peaks: dict[object, float] = defaultdict(float)
    for draft, gravity in zip(drafts, gravities, strict=True):
        sensors = draft.trace.sensors
        with problems.of(draft.whole):
            like = seen[sensors["accel"].name]
            draft.accel_unit = accel or units.accel_unit(sensors["accel"], gravity, like)
            if not accel and not like:
                units.check_strength(sensors["accel"], *strongest[sensors["accel"].name])
        if accel and gravity and not is_about_1(gravity / accel.size):
            draft.trace.notes.append(
                f"gravity comes to {gravity / accel.size:.3g} g; check --accel-unit"
            )
        if "gyro" in sensors:
            peaks[_kin(draft)] = max(peaks[_kin(draft)], units.peak(sensors["gyro"].values))
    for draft in drafts:
        if series := draft.trace.sensors.get("gyro"):
            per_g = draft.accel_unit.size if draft.accel_unit else np.inf
            accel_g = draft.trace.sensors["accel"].values / per_g
            with problems.of(draft.whole):
                draft.gyro_unit = gyro or units.gyro_unit(series, accel_g, peaks[_kin(draft)])


def _kin(draft: _Draft) -> tuple[str, str]:
    return draft.trace.sensors["gyro"].name, draft.accel_unit.name if draft.accel_unit else ""


def _clock(trace: Trace, rate_hz: float | None) -> Series | None:
    try:
        return find_clock(trace)
    except OptionNeeded:
        if rate_hz:
            return None
        raise


def _conclude(
    draft: _Draft, accel_unit: units.Unit, clock: Series | None, rate_hz: float | None
) -> Conclusion:
    trace = draft.trace
    scaled = [trace.sensors["accel"].values / accel_unit.size]
    gyroscope = "none"
    if draft.gyro_unit:
        scaled.append(trace.sensors["gyro"].values / draft.gyro_unit.size)
        gyroscope = _described(trace.sensors["gyro"], draft.gyro_unit)
    exact = np.hstack(scaled)
    check_samples(trace, exact)
    samples = exact.round(6).astype(np.float32)

    starts = find_starts(trace, clock)
    refuse_count(draft.whole.name, len(starts))
    stem = draft.whole.path.stem
    words: dict[str, str] = {}
    takes = []
    for number, (start, end) in enumerate(pairwise([*starts, len(samples)]), 1):
        words |= {key: runs[start] for key, runs in trace.words.items() if start in runs}
        notes = dict(words)
        name = notes.pop("take", "") or (f"{stem}-{number}" if len(starts) > 1 else stem)
        if clock and not rate_hz:
            times = clock.values[start:end] - clock.values[start]
        else:
            times = np.arange(end - start) / (rate_hz or 1)
        blank = np.isnan(samples[start:end, 3:])
        if (mixed := np.flatnonzero((blank != blank[:1, :1]).any(axis=1))).size:
            trace.refuse(start + mixed[0], PARTLY_FILLED)
        values = np.ascontiguousarray(samples[start:end, : 3 if blank.any() else 6])
        takes.append(Take(name, times.round(6), values, origin=trace.place(start), **notes))

    time = f"from {_in_unit(clock.name, clock.unit)}" if clock and not rate_hz else "from --rate"
    if clock and rate_hz and abs((step := np.median(np.diff(clock.values))) * rate_hz - 1) > 0.1:
        trace.notes.append(f"{clock.name} says {1 / step:.4g} Hz; check --rate")
    accelerometer = _described(trace.sensors["accel"], accel_unit)
    remarks = tuple(trace.notes)
    return Conclusion(
        draft.whole.name, accelerometer, gyroscope, time, draft.labels, remarks, takes
    )


def _described(series: Series, unit: units.Unit) -> str:
    return f"{_in_unit(series.name, unit.name)}, {unit.reason}"


def _in_unit(columns: str, unit: str) -> str:
    bare = re.sub(r" ?[(\[][^()[\]]*[)\]]", "", columns)
    return f"{bare} in {unit}"
