"""Recordings that come as a file a sensor, as Sensor Logger, phyphox and MetaWear export them."""

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from handwave.errors import HandwaveError
from handwave_host.recordings.importing import layouts
from handwave_host.recordings.importing.clock import find_clock
from handwave_host.recordings.importing.columns import sensor_named
from handwave_host.recordings.importing.outcome import OptionNeeded
from handwave_host.recordings.importing.sources import TEXTS, Source
from handwave_host.recordings.importing.trace import File, Series, Trace, interpolated
from handwave_host.recordings.sheet import MEND, cell, decode, find_header, plain

_SENSOR_WORD = re.compile(
    r"(?i)(?<![a-z])(?!accelerat(?:e|ing)|gyrat)"  # these are gestures
    r"(?:(?:linear|total)[ _]?)?(?:acc|gyr|grav)[a-z]*+"
)
_OTHER_SENSORS = (
    r"uncalibrated|magnet|orientation|barometer|pressure|location|compass|microphone|light"
    r"|proximity|annotation|metadata|pedometer|battery|network|headphone|wrist|watch|heartrate"
    r"|bluetooth|wifi|brightness|activity|temperature|quaternion|euler"
)
_RATE = re.compile(r"(?i)(?<![\d.])\d+(?:\.\d+)?[ _]?hz(?![a-z])")
_OTHER_SENSOR_WORD = re.compile(rf"(?i)(?:ambient ?)?(?:{_OTHER_SENSORS})[a-z]*(?: ?angles)?")
_SLACK_S = 0.15  # by which one sensor may start later or end sooner than another
_PHYPHOX = "raw_data"  # its name for the file of an experiment with one sensor


@dataclass
class Recording:
    """`source` names it: its one file, or the folder of its files."""

    source: Source
    files: list[Source] = field(default_factory=list)
    metadata: Source | None = None


class _Name(NamedTuple):
    """A file's name in two parts: ring_gyro.csv is the `gyro` of `ring`."""

    kind: str
    rest: str

    @property
    def is_just_a_sensor(self) -> bool:
        """Then the file is part of an app's export, and its folder is the recording."""
        return bool(self.kind and not self.rest)


def group_files(sources: list[Source]) -> tuple[list[Recording], list[Source]]:
    """The recordings, and the files that only accompany one."""
    names = [(source, _name_of(source)) for source in sources]
    exports = {source.path.parent for source, name in names if name.is_just_a_sensor}
    keys = {_key(source, name.rest) for source, name in names if name.kind}

    def only_accompanies(source: Source) -> bool:
        folder = source.path.parent
        rest, is_other_sensor = _OTHER_SENSOR_WORD.subn("", source.path.stem)
        if is_other_sensor and (folder in exports or _key(source, rest) in keys):
            return True
        return folder.name == "meta" and folder.parent in exports

    recordings: dict[object, Recording] = {}
    others = []
    for source, name in names:
        if only_accompanies(source):
            others.append(source)
            continue
        key = _key(source, name.rest) if name.kind else id(source)
        recording = recordings.setdefault(key, Recording(source))
        recording.files.append(source)
        if name.is_just_a_sensor:
            recording.source = _folder_of(source, recording.source.name)
        elif len(recording.files) > 1:
            shared = source.path.parent / f"{name.rest}{source.suffix}"
            recording.source = replace(recording.source, path=shared)
    for source in others:
        if source.path.stem.lower() == "metadata" and (export := recordings.get(_key(source, ""))):
            export.metadata = source
    return list(recordings.values()), others


def _folder_of(file: Source, or_name: str) -> Source:
    """`or_name` names it if the file was named without a folder."""
    folder, root = file.path.parent, file.root
    if root == file.path:
        # The folder above may name the gesture only where this one numbers a take.
        root = folder.parent if re.search(r"\d", folder.name) else folder
    name = file.name[: -len(file.path.name) - 1]
    return replace(file, name=name or or_name, path=folder, root=root)


def _key(source: Source, rest: str) -> tuple[PurePosixPath, str]:
    """What the files of one recording share. Each sensor may have its own rate in its name."""
    return source.path.parent, "".join(re.findall(r"[^\W_]", _RATE.sub("", rest)))


def _name_of(source: Source) -> _Name:
    stem = source.path.stem
    if plain(stem) == _PHYPHOX:
        return _Name("accel", "")
    match = _SENSOR_WORD.search(stem)
    if not match or source.suffix not in TEXTS:
        return _Name("", stem)
    rest = (stem[: match.start()].rstrip(" _-.") + stem[match.end() :]).strip(" _-.")
    return _Name(sensor_named(plain(match[0]).replace("_", "")), rest)


def read_recording(recording: Recording, axes: int | None) -> Trace:
    """One trace with `accel`, gravity included where the files have it, and perhaps `gyro`."""
    traces = [_read(source, axes) for source in recording.files]
    # Beside TotalAcceleration, Sensor Logger's Accelerometer is the one without gravity.
    traces.sort(key=lambda t: ("total" not in t.source.path.stem.lower(), "accel" not in t.sensors))
    trace = next((t for t in traces if {"accel", "linear"} & t.sensors.keys()), None)
    if not trace:
        raise HandwaveError(
            f"{traces[0].source.name} has no accelerometer: no names such as accX, accY, accZ. "
            "If another file holds it, import the two together."
        )
    for other in traces:
        for kind in ("gyro", "gravity"):
            if kind in other.sensors and kind not in trace.sensors:
                _join(trace, other, kind)
    if recording.metadata and _is_apple_signed(recording.metadata):
        trace.is_apple_signed = True
    return combined(trace, axes)


def combined(trace: Trace, axes: int | None) -> Trace:
    """The trace with its sensors reduced to `accel` as an MPU6050 feels it, and perhaps `gyro`."""
    sensors = trace.sensors
    if not {"accel", "linear"} & sensors.keys():
        raise HandwaveError(f"{trace.source.name} has no accelerometer: no ax, ay, az.")
    accel = sensors.get("accel") or replace(sensors["linear"], is_linear=True)
    gravity = sensors.get("gravity")
    # An acceleration that holds gravity already points the same way as it, on the whole.
    if gravity and np.sum(accel.values * gravity.values) < 0.5 * np.sum(gravity.values**2):
        name = f"{accel.name} plus {gravity.name}"
        accel = Series(name, accel.values + gravity.values, accel.unit)
    if trace.is_apple_signed:
        accel = replace(accel, values=-accel.values)
        trace.notes.append(
            "turned the accelerometer's sign, which on iOS is opposite to an MPU6050's"
        )
    has_gyro = "gyro" in sensors and axes != 3
    trace.sensors = {"accel": accel} | ({"gyro": sensors["gyro"]} if has_gyro else {})
    return trace


def _read(source: Source, axes: int | None) -> Trace:
    name = _name_of(source)
    trace = layouts.read(File(source, name.kind or "accel", axes))
    if name.kind == "linear" and "accel" in trace.sensors:
        trace.sensors["linear"] = trace.sensors.pop("accel")
    if not name.rest and plain(source.path.stem) != _PHYPHOX:  # its columns are just x, y and z
        for kind, sensor in trace.sensors.items():
            trace.sensors[kind] = replace(sensor, name=f"{source.path.name}: {sensor.name}")
    return trace


def _join(trace: Trace, other: Trace, kind: str) -> None:
    """Add another file's sensor, read off at the trace's times, and keep the span of both."""
    sensor = other.sensors[kind]
    try:
        times, its_times = (find_clock(one, dated=True).values for one in (trace, other))
    except OptionNeeded:
        if len(other.lines) != len(trace.lines):
            raise HandwaveError(
                f"{other.source.name} and {trace.source.name} differ in length, and have no "
                "times to match them by. Join them in one file."
            ) from None
        times = its_times = np.empty(0)
    if np.array_equal(times, its_times):
        trace.sensors[kind] = sensor
        return
    other.refuse_any(np.diff(its_times, prepend=its_times[0]) < 0, f"time runs backwards. {MEND}")
    trace.sensors[kind] = replace(sensor, values=interpolated(times, its_times, sensor.values))
    shared = (its_times[0] - _SLACK_S <= times) & (times <= its_times[-1] + _SLACK_S)
    has_several_takes = any(len(texts) > 1 for texts in trace.words.values())
    if shared.mean() < 0.5 or (has_several_takes and not shared.all()):
        raise HandwaveError(
            f"{other.source.name} does not cover the times of {trace.source.name}. "
            "Remove it, or import files of one recording."
        )
    if not shared.all():
        trace.notes.append(f"left out {np.sum(~shared):,} samples beyond {other.source.path.name}")
        trace.lines = trace.lines[shared]
        trace.clocks = [replace(clock, values=clock.values[shared]) for clock in trace.clocks]
        trace.sensors = {k: replace(s, values=s.values[shared]) for k, s in trace.sensors.items()}


def _is_apple_signed(metadata: Source) -> bool:
    text = decode(metadata.name, metadata.read())
    sheet = find_header(metadata.name, text, lambda cells: "platform" in map(plain, cells))
    if not sheet:
        return False
    columns = sheet.columns("platform", "standardisation")
    facts = {n: cell(column).str.to_lowercase() for n, column in columns.items()}
    rows = (row for block in sheet.rows() for row in block.select(**facts).iter_rows(named=True))
    return any(row["platform"] == "ios" and row.get("standardisation") != "true" for row in rows)
