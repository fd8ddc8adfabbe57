"""A file's samples as it states them, before units, times and labels are settled."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, NoReturn

import cbor2
import numpy as np

from handwave.errors import HandwaveError
from handwave_host.numeric import Floats, Longs
from handwave_host.recordings.importing.sources import Source
from handwave_host.recordings.sheet import decode
from handwave_host.take import tidy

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
        return self.cleaned(decode(self.source.name, self.source.read()))

    @staticmethod
    def cleaned(text: str) -> str:
        """Without colours, and without the times of arrival that a serial monitor adds."""
        text = _COLOUR.sub("", text) if "\x1b" in text or "[0m" in text else text
        return _MONITOR_STAMP.sub("", text) if "> " in text else text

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


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e30


@dataclass(frozen=True)
class Series:
    """One column of times, or a sensor's three, with the unit that the file states, if any."""

    name: str
    values: Floats
    unit: str = ""
    is_linear: bool = False  # named as acceleration without gravity


@dataclass
class Trace:
    source: Source
    lines: Longs
    sensors: dict[str, Series]  # by kind: accel, linear (without gravity), gravity, gyro
    clocks: list[Series]
    words: dict[str, dict[int, str]] = field(default_factory=dict)  # the text from a row onwards
    notes: list[str] = field(default_factory=list)
    counted_in: str = "line"
    is_handwave: bool = False
    is_apple_signed: bool = False  # iOS gives acceleration the sign opposite to a sensor's

    @classmethod
    def of_takes(
        cls,
        source: Source,
        takes: Sequence[tuple[int, str, Floats]],
        sensors: Mapping[str, tuple[str, str]],
        counted_in: str = "line",
    ) -> "Trace":
        """From each take's place, label and samples, with three columns for each of `sensors`,
        which gives their names and their unit by kind."""
        if not (takes := [take for take in takes if len(take[-1])]):
            raise NoMotion(f"{source.name} has no samples. Record some first.")
        places, labels, parts = zip(*takes, strict=True)
        lengths = [len(samples) for samples in parts]
        starts = accumulate(lengths[:-1], initial=0)
        columns = np.hsplit(np.concatenate(parts), len(sensors))
        series = {
            kind: Series(name, values, unit)
            for (kind, (name, unit)), values in zip(sensors.items(), columns, strict=True)
        }
        words = {"label": dict(zip(starts, map(tidy, labels), strict=True))}
        return cls(source, np.repeat(places, lengths), series, [], words, counted_in=counted_in)

    def place(self, row: int) -> str:
        return f"{self.source.name}, {self.counted_in} {self.lines[row]}"

    def refuse(self, row: int, problem: str) -> NoReturn:
        raise HandwaveError(f"{self.place(row)}: {problem}")
