"""A file's samples as it states them, before units, times and labels are settled."""

from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from handwave.errors import HandwaveError
from handwave_host.recordings.importing.sources import Source
from handwave_host.recordings.sheet import Floats


class NoMotion(HandwaveError):
    """The file is no recording at all, so in a folder it is passed over."""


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
    lines: NDArray[np.int64]
    sensors: dict[str, Series]  # by kind: accel, linear (without gravity), gravity, gyro
    clocks: list[Series]
    words: dict[str, dict[int, str]] = field(default_factory=dict)  # the text from a row onwards
    notes: list[str] = field(default_factory=list)
    counted_in: str = "line"
    is_handwave: bool = False

    def place(self, row: int) -> str:
        return f"{self.source.name}, {self.counted_in} {self.lines[row]}"

    def refuse(self, row: int, problem: str) -> NoReturn:
        raise HandwaveError(f"{self.place(row)}: {problem}")
