"""What a column holds, going by its name."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from handwave.errors import HandwaveError
from handwave_host.recordings.layout import TIME
from handwave_host.recordings.sheet import plain
from handwave_host.text import shown

LONGEST_NAME = 100  # characters

# Names are compared in lower case, with only their letters and digits.
_UNITS = {
    "g": "g|gs|gforce",
    "mg": "mg",
    "m/s2": "ms2|mss|mps2|msec2",
    "dps": "dps|deg(?:rees?)?(?:per)?s(?:ec(?:ond)?)?",
    "mdps": "mdps",
    "rad/s": "rad(?:ians?)?(?:per|p)?s(?:ec(?:ond)?)?",
    "counts": "raw|lsb|counts?",
}
_UNIT = "|".join(_UNITS.values())
_ACC = r"acc(?:e|e?l[a-z]*)?"
_SENSORS = {
    "accel": rf"a|ac|{_ACC}|total{_ACC}|gf|gforce",
    "linear": rf"(?:lin|linear|user){_ACC}",
    "gravity": "grav|gravity",
    "gyro": "g|gy|gyr[a-z]*|w|as|omega|rot|rotation(?:rate)?|ang(?:ular)?(?:vel[a-z]*|rate|speed)",
}
_KIND_OF_UNIT = dict.fromkeys(("g", "mg", "m/s2"), "accel") | dict.fromkeys(
    ("dps", "mdps", "rad/s"), "gyro"
)
_TAIL = rf"(?:axis|out)?\d?(?P<unit>{_UNIT})?"
_AXIS_LAST = re.compile(rf"(?P<word>.*?)(?:axis)?(?P<axis>[xyz]){_TAIL}")
_AXIS_FIRST = re.compile(rf"(?P<axis>[xyz])(?:axis)?(?P<word>.+?){_TAIL}")
_BRACKETS = re.compile(r"[(\[]([^)\]]*)[)\]]")

_TIME = re.compile(
    r"(?!.*(?:delta|zone|diff))(?:.*(?:time|elapsed|epoc).*"
    r"|(?:t|ts|date|zeit|temps|tiempo)(?:[mun]?s)?|millis|micros|[mun]s|(?:milli|micro)?sec(?:ond)?s?)"
)
_TIME_UNITS = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msec|millis|milliseconds?",
    "µs": "us|μs|usec|micros|microseconds?",
    "ns": "ns|nanos|nanoseconds?",
}
_WORDS = {
    "take": "take|(?:take|recording|trial|segment)_?(?:id|no|name)?|sample_?id|rep|repetition",
    "label": "label|gesture|gesture_?name|class|activity|target",
    "user": "(?:user|subject|person|participant)(?:_?id)?",
    "session": "session(?:_?id)?",
    "label_source": "label_source",
}


@dataclass(frozen=True)
class Axes:
    """The x, y and z columns of a sensor. `kind` is empty where they are just x, y and z."""

    kind: str
    columns: tuple[int, ...]
    unit: str
    """Several are joined by +."""


class _Axis(NamedTuple):
    """What a column's name says: `Acc X [g]` is the accel, called acc, on x, in g."""

    kind: str
    called: str
    axis: str
    unit: str


@lru_cache(4096)
def unit_named(text: str) -> str:
    return _lookup(_UNITS, _squashed(text))


def sensor_named(word: str) -> str:
    return _lookup(_SENSORS, re.sub(r"^(?:imu|mpu|raw|motion|sensor)\d*|(?:raw|\d+)$", "", word))


@lru_cache
def find_axes(header: tuple[str, ...]) -> list[Axes]:
    """The sensors of a header, in its order. One that lacks an axis has fewer than 3 columns."""
    axes = {at: axis for at, name in enumerate(header) if (axis := _axis_named(name))}
    sensors: dict[tuple[str, str], dict[str, int]] = {}
    for position, axis in axes.items():
        sensors.setdefault((axis.kind, axis.called), {}).setdefault(axis.axis, position)
    found = []
    for (kind, _), by_axis in sensors.items():
        positions = tuple(by_axis[axis] for axis in sorted(by_axis))
        units = {axes[position].unit for position in positions} - {""}
        found.append(Axes(kind, positions, "+".join(sorted(units))))
    return found


def find_sensors(header: list[str], bare_kind: str, where: str) -> dict[str, Axes]:
    """The first sensor of each kind. `bare_kind` is that of columns named just x, y and z."""
    found: dict[str, Axes] = {}
    for axes in sorted(find_axes(tuple(header)), key=lambda a: (not a.kind, -len(a.columns))):
        kind = axes.kind or bare_kind
        if kind in found or len(axes.columns) < 2:
            continue
        names = ", ".join(shown(header[column].strip()) for column in axes.columns)
        if len(axes.columns) < 3:
            raise HandwaveError(f"{where}: {names} lack their third axis. Add its column.")
        if header.count(header[axes.columns[0]]) > 1:
            raise HandwaveError(f"{where}: {names} stand twice. Name them ax, ay, az, gx, gy, gz.")
        if "+" in axes.unit:
            raise HandwaveError(f"{where}: {names} state different units. Give them one.")
        found[kind] = axes
    if not found:
        raise HandwaveError(f"{where}: no three columns such as ax, ay, az. Name them so.")
    return found


def kind_of(name: str) -> str:
    """The sensor that a column's name says it is an axis of, if any."""
    return axis.kind if (axis := _axis_named(name)) else ""


def is_other_sensor(name: str) -> bool:
    return bool(re.search(r"(?i)(?<![a-z])(?:mag|compass|euler|angle|orient|quat)", name))


def has_axes(header: list[str]) -> bool:
    is_values = any(re.fullmatch(r"\s*[-+]?\d[\d.,]*\s*", name) for name in header)
    return not is_values and any(len(axes.columns) > 1 for axes in find_axes(tuple(header)))


def find_clocks(header: list[str]) -> dict[int, str]:
    """The columns that may hold the time, each with the unit that its name states."""
    return {at: unit for at, name in enumerate(header) if (unit := _time_unit(name)) is not None}


def find_words(header: list[str]) -> dict[str, int]:
    """The columns for take, label, user and session. Handwave's own names come first."""
    names = [plain(name) for name in header]
    found = {_lookup(_WORDS, name): position for position, name in reversed([*enumerate(names)])}
    found.pop("", None)
    own = [*_WORDS, "kind"] if TIME in names else [*_WORDS]  # elsewhere, a kind may be anything
    return found | {name: names.index(name) for name in own if name in names}


@lru_cache(4096)
def _axis_named(name: str) -> _Axis | None:
    if len(name) > LONGEST_NAME or re.search(r"[:=]\s*[-+]?\d", name) or is_other_sensor(name):
        return None
    bracketed = _BRACKETS.findall(name)
    bare = _squashed(_BRACKETS.sub("", name))
    for match in filter(None, (_AXIS_LAST.fullmatch(bare), _AXIS_FIRST.fullmatch(bare))):
        word, unit = match["word"], unit_named(bracketed[-1] if bracketed else match["unit"] or "")
        kind, measured = sensor_named(word), _KIND_OF_UNIT.get(unit, "")
        if measured and word and (not kind or (kind == "gyro") != (measured == "gyro")):
            kind = measured  # the unit knows better, as in `gX (m/s2)`
        if kind or (not word and (unit or not bracketed or bracketed == ["N/A"])):
            word = re.sub(r"^imu(?=\D)", "", word)  # ST's loggers write it before some axes only
            return _Axis(kind or ("gyro" if measured == "gyro" else ""), word, match["axis"], unit)
    return None


@lru_cache(4096)
def _time_unit(name: str) -> str | None:
    """Empty if the name states none, and None if it is not the name of a time."""
    if not _TIME.fullmatch(_squashed(_BRACKETS.sub("", name))):
        return None
    words = plain(re.sub("(?<=[a-z])(?=[A-Z][a-z])", "_", name)).split("_")
    return next(filter(None, (_lookup(_TIME_UNITS, word) for word in words)), "")


def _squashed(text: str) -> str:
    text = unicodedata.normalize("NFKC", re.sub("[°º˚]", "deg", text)).lower()
    return re.sub("[^a-z0-9]", "", text.replace("μ", "u"))


def _lookup(patterns: dict[str, str], text: str) -> str:
    return next((key for key, pattern in patterns.items() if re.fullmatch(pattern, text)), "")
