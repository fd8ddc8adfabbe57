"""A file's samples as it states them, before units, times and labels are settled."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, NoReturn, TypeVar

import cbor2
import numpy as np
from numpy.typing import NDArray

from handwave.errors import HandwaveError
from handwave_host.numeric import Flags, Floats, Longs
from handwave_host.recordings.importing.sources import Source
from handwave_host.recordings.sheet import LARGEST, decode
from handwave_host.take import tidy

T = TypeVar("T", np.float32, np.float64)

SHORTEST_TAKE = 8
"""In samples. Fewer are a scrap, which shows nothing."""

PAUSE_S = 1.0
"""A longer pause ends a take, unless the file names its takes."""

_EXCERPT_RUNS, _RUN_SAMPLES = 400, 150
EXCERPT_SAMPLES = _EXCERPT_RUNS * _RUN_SAMPLES

Words = dict[str, dict[int, str]]
"""For `take`, `label` and a take's other notes: by row, the text that holds from there on."""

WRONG_STRUCTURE = (KeyError, TypeError, ValueError, AttributeError, OverflowError)
"""What walking a document raises where it is not built as expected."""

_COLOUR = re.compile(r"[\x1b\N{SYMBOL FOR ESCAPE}]?\[[01](?:;\d\d)?m|\x1b\[[\d;]*m")
_MONITOR_STAMP = re.compile(r"^\d\d:\d\d:\d\d\.\d{3} -?> ?", re.MULTILINE)


class NoMotion(HandwaveError):
    """The file is no recording at all, so in a folder it is passed over."""


@dataclass
class File:
    """A source to be read, and what is known of it beforehand."""

    source: Source
    kind: str = "accel"
    """The sensor that columns named only x, y and z stand for."""
    axes: int | None = None
    """How many numbers make a sample, if the user has said."""

    @cached_property
    def text(self) -> str:
        return as_printed(decode(self.source.name, self.source.read()))

    @cached_property
    def document(self) -> Any:
        name = self.source.name
        try:
            if self.source.suffix == ".cbor":
                return cbor2.loads(self.source.read())
            return json.loads(decode(name, self.source.read()))
        except (ValueError, cbor2.CBORError, RecursionError) as error:
            if isinstance(error, json.JSONDecodeError):
                problem = f"{name}, line {error.lineno}: is not JSON ({error.msg})"
            else:
                problem = f"{name} is damaged"
            raise HandwaveError(f"{problem}. Export it again.") from error


def as_printed(text: str) -> str:
    """Without colours, and without the times of arrival that a serial monitor adds."""
    text = _COLOUR.sub("", text) if "\x1b" in text or "[0m" in text else text
    return _MONITOR_STAMP.sub("", text) if "> " in text else text


def excerpt(values: NDArray[T]) -> NDArray[T]:
    """Runs of samples from all over a long recording, which show as much as the whole."""
    if len(values) <= EXCERPT_SAMPLES:
        return values
    starts = np.linspace(0, len(values) - _RUN_SAMPLES, _EXCERPT_RUNS).astype(int)
    return np.concatenate([values[start : start + _RUN_SAMPLES] for start in starts])


def interpolated(at: Floats, times: Floats, values: NDArray[T]) -> Floats:
    """A sensor's `values`, which it gave at `times`, read off at other times."""
    return np.column_stack([np.interp(at, times, axis) for axis in values.T])


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < LARGEST


@dataclass(frozen=True)
class Series:
    """One column of times, or a sensor's three, with the unit that the file states, if any."""

    name: str
    values: Floats
    unit: str = ""
    is_linear: bool = False  # named as acceleration without gravity


class ListedTake(NamedTuple):
    """A take of a file that lists whole takes. `place` is its line, or its number."""

    place: int
    label: str
    samples: Floats


class Sensor(NamedTuple):
    """The names of a sensor's columns, and the unit that the file states, if any."""

    name: str
    unit: str = ""


@dataclass
class Trace:
    """The samples of one recording, a row each."""

    source: Source
    lines: Longs  # where each row stands in the file
    sensors: dict[str, Series]  # by kind: accel, linear (without gravity), gravity, gyro
    clocks: list[Series]  # every column that may hold the times
    words: Words = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # for the summary of the import
    counted_in: str = "line"  # what `lines` count, for messages
    is_handwave: bool = False  # Handwave's own CSV, whose gaps and empty labels are meant
    is_apple_signed: bool = False  # iOS gives acceleration the sign opposite to a sensor's

    @classmethod
    def of_takes(
        cls,
        source: Source,
        takes: Sequence[ListedTake],
        sensors: Mapping[str, Sensor],
        counted_in: str = "line",
    ) -> "Trace":
        """The samples have three columns for each of `sensors`, which go by kind."""
        if not (takes := [take for take in takes if len(take.samples)]):
            raise NoMotion(f"{source.name} has no samples. Record some first.")
        places, labels, parts = zip(*takes, strict=True)
        lengths = [len(samples) for samples in parts]
        starts = accumulate(lengths[:-1], initial=0)
        columns = np.hsplit(np.concatenate(parts), len(sensors))
        series = {
            kind: Series(sensor.name, values, sensor.unit)
            for (kind, sensor), values in zip(sensors.items(), columns, strict=True)
        }
        words = {"label": dict(zip(starts, map(tidy, labels), strict=True))}
        return cls(source, np.repeat(places, lengths), series, [], words, counted_in=counted_in)

    def place(self, row: int) -> str:
        return f"{self.source.name}, {self.counted_in} {self.lines[row]}"

    def refuse(self, row: int, problem: str) -> NoReturn:
        raise HandwaveError(f"{self.place(row)}: {problem}")

    def refuse_any(self, is_bad: Flags, problem: str) -> None:
        """Raise an error about the first bad row, if there is one."""
        if is_bad.any():
            self.refuse(int(is_bad.argmax()), problem)
