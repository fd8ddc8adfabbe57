"""Files in which a row is a whole take, as Neuton and many Arduino tutorials lay them out."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np
import polars as pl

from handwave.errors import HandwaveError
from handwave_host.numeric import Floats
from handwave_host.recordings.importing import columns
from handwave_host.recordings.importing.layouts.unnamed import NUMBER, SEPARATORS
from handwave_host.recordings.importing.outcome import OptionNeeded
from handwave_host.recordings.importing.trace import SHORTEST_TAKE, File, ListedTake, Sensor, Trace
from handwave_host.recordings.sheet import LARGEST, MEND, as_numbers
from handwave_host.text import quoted

_FEWEST_CELLS = 3 * SHORTEST_TAKE  # fewer numbered columns are several sensors, not several samples
_EARLY_LINES = 20
_NUMBERS_SHARE = 0.9  # of the cells of a row that is a take, of which a few may be damaged
_COUNTED_CELLS = 9  # that make a row such as 0, 1, 2 a header
_STUDIED_TAKES = 100
_COUNT = re.compile(r"(?<![\d^/])(?<!/s)\d+")  # but not the 2 of m/s2
_SIX_AXES = {"accel": Sensor("ax, ay, az"), "gyro": Sensor("gx, gy, gz")}

Row = tuple[int, list[str]]
"""A line's number, and its cells."""


def read_named(file: File) -> Trace | None:
    """Under a header such as `aX0,aY0,aZ0,aX1,...,label`, in any order."""
    for line, header in _rows(file, _EARLY_LINES):
        numbered: dict[str, dict[int, int]] = defaultdict(dict)
        for position, name in enumerate(header):
            if counts := [*_COUNT.finditer(name[: columns.LONGEST_NAME])]:
                count = counts[-1]
                numbered[name[: count.start()] + name[count.end() :]][int(count[0])] = position
        names = [name for name in numbered if len(numbered[name]) >= SHORTEST_TAKE]
        if columns.has_axes(names):
            return _under(file, (line, header), {name: numbered[name] for name in names})
    return None


def _under(file: File, top: Row, numbered: dict[str, dict[int, int]]) -> Trace:
    """`numbered` gives for each axis's name the column of each sample, by its number."""
    (header_line, header), names = top, list(numbered)
    where = f"{file.source.name}, line {header_line}"
    found = columns.find_sensors(names, file.kind, where)
    series = [numbered[names[column]] for axes in found.values() for column in axes.columns]
    if any(counts.keys() != series[0].keys() for counts in series):
        raise HandwaveError(f"{where}: some samples lack an axis. Add or remove their columns.")
    positions = [counts[sample] for sample in sorted(series[0]) for counts in series]
    label = columns.find_words(header).get("label")
    takes = []
    for line, cells in _rows(file):
        if line > header_line and cells != header:
            if len(cells) > len(header):
                raise _refusal(file, line, f"has more cells than the header's {len(header)}")
            cells += [""] * (len(header) - len(cells))
            samples = _samples(file, line, [cells[at] for at in positions], len(series))
            takes.append(ListedTake(line, "" if label is None else cells[label], samples))
    sensors = {
        kind: Sensor(", ".join(names[column].strip(" _") for column in axes.columns), axes.unit)
        for kind, axes in found.items()
    }
    return Trace.of_takes(file.source, takes, sensors)


def read_unnamed(file: File) -> Trace | None:
    """Long rows of numbers, each perhaps with its label first or last."""
    if not any(_is_take(cells) for _, cells in _rows(file, _EARLY_LINES)):
        return None
    if not (axes := file.axes):
        raise OptionNeeded(
            "each row seems to be a whole take, and no names say how many of its numbers make a "
            "sample. Give --axes 3 for an accelerometer alone, or --axes 6 with a gyroscope.",
            "--axes",
        )
    takes: list[ListedTake] = []
    for line, cells in _rows(file):
        if takes or _is_take(cells):
            label = _pop_label(cells, axes)
            takes.append(ListedTake(line, label, _samples(file, line, cells, axes)))
    # Neighbours in time are more alike than a sample's axes are.
    by_sample = [take.samples for take in takes]
    by_axis = [samples.reshape(axes, -1).T for samples in by_sample]
    is_by_axis = _roughness(by_axis) < _roughness(by_sample) / 2
    if is_by_axis:
        takes = [take._replace(samples=s) for take, s in zip(takes, by_axis, strict=True)]
    sensors = {file.kind: Sensor("x, y, z")} if axes == 3 else _SIX_AXES
    trace = Trace.of_takes(file.source, takes, sensors)
    order = "one axis after another" if is_by_axis else "one sample after another"
    trace.notes.append(f"no header, so a row is taken to be a take, {order}")
    return trace


def _rows(file: File, most: int | None = None) -> Iterator[Row]:
    """The long ones among the first `most` lines, without their empty cells at the end."""
    for line, match in enumerate(islice(re.finditer(r"[^\n]*\n?", file.text), most), 1):
        text = match[0].strip(" \n[]")
        separator = next((s for s in SEPARATORS if text.count(s) >= _FEWEST_CELLS - 1), "")
        if separator:
            try:
                cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
            except csv.Error as error:
                raise _refusal(file, line, "a cell is far too long") from error
            if len(cells := _trimmed(cells)) >= _FEWEST_CELLS:
                yield line, cells
                continue
        has_words = re.search(r"[^\W\d_]{2}", text)
        if not most and not has_words and len(re.findall(r"\d[\d.]*", text)) > 3:
            raise _refusal(file, line, "is too short for a take, unlike the other rows")


def _trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end."""
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _is_take(cells: list[str]) -> bool:
    inner = [cell.strip() for cell in cells[1:-1]]
    counts = ([*map(str, range(first, first + _COUNTED_CELLS))] for first in (0, 1, 2))
    numbers = [cell for cell in inner if NUMBER.fullmatch(cell)]
    return inner[:_COUNTED_CELLS] not in counts and len(numbers) > _NUMBERS_SHARE * len(inner)


def _pop_label(cells: list[str], axes: int) -> str:
    """A word at either end, or there a whole number that no sample has room for."""
    if len(cells) % axes == 1:
        for is_label in (lambda cell: not NUMBER.fullmatch(cell), str.isdecimal):
            for end in -1, 0:
                if is_label(cells[end].strip()):
                    return cells.pop(end)
    return ""


def _samples(file: File, line: int, cells: list[str], axes: int) -> Floats:
    """A take that is shorter than the others may be filled up with empty cells or zeros."""
    values = as_numbers(pl.Series(_trimmed(cells), dtype=pl.String)).to_numpy()
    if (bad := np.flatnonzero(~(np.abs(values) < LARGEST))).size:
        raise _refusal(file, line, f"{quoted(cells[bad[0]])} is not a number")
    if len(values) % axes:
        raise _refusal(file, line, f"its {len(values)} numbers are not samples of {axes} each")
    samples = values.reshape(-1, axes)
    filled = np.flatnonzero(samples.any(axis=1))
    return samples[: filled[-1] + 1] if len(filled) else samples


def _roughness(takes: list[Floats]) -> float:
    return sum(
        float(np.square(np.diff(samples, axis=0)).sum()) for samples in takes[:_STUDIED_TAKES]
    )


def _refusal(file: File, line: int, problem: str) -> HandwaveError:
    return HandwaveError(f"{file.source.name}, line {line}: {problem}. {MEND}")
