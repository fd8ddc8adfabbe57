"""Blocks of cells under named columns, gathered into a trace. Sheets and logs both end here."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from handwave.errors import HandwaveError
from handwave_host.numeric import Flags, Floats, Longs
from handwave_host.recordings.importing import columns
from handwave_host.recordings.importing.layouts import time_cells
from handwave_host.recordings.importing.layouts.tools import tool_of
from handwave_host.recordings.importing.trace import File, NoMotion, Series, Trace, interpolated
from handwave_host.recordings.layout import ACCEL, PARTLY_FILLED, TIME
from handwave_host.recordings.sheet import LINE, Sheet, cell, is_all_numbers
from handwave_host.take import gist, tidy

_NO_READING = "", "null"
_MOST_LONE_ROWS = 10  # with more, a name that changes in most rows is a count of the rows


class _Run(NamedTuple):
    """Rows in which a column of words has the same text."""

    rows: int
    text: str


def trace_in(file: File, sheet: Sheet, blocks: Iterable[pl.DataFrame]) -> Trace:
    """The trace in blocks of cells that `sheet.header` names."""
    gathered = _Columns(file, sheet)
    for block in blocks:
        if block.height:
            gathered.add(block)
    return gathered.trace()


class _Columns:
    """The columns that matter, as their blocks come in."""

    def __init__(self, file: File, sheet: Sheet) -> None:
        self._source, self._sheet, self._tool = file.source, sheet, tool_of(sheet.header)
        self._header = ["" if self._tool.ignores(name) else name for name in sheet.header]
        self._is_handwave = sheet.columns(TIME, ACCEL[0]).keys() == {TIME, ACCEL[0]}
        where = f"{sheet.name}, line {sheet.header_line}"
        self._sensors = columns.find_sensors(self._header, file.kind, where)
        self._clocks = columns.find_clocks(self._header)
        self._word_columns = columns.find_words(self._header)

        self._lines: list[Longs] = []
        self._lines_without_gyro: list[Longs] = []
        self._readings: dict[str, list[Floats]] = defaultdict(list)
        self._times: dict[int, list[dict[str, Floats]]] = defaultdict(list)
        self._runs: dict[str, list[_Run]] = defaultdict(list)

    def add(self, block: pl.DataFrame) -> None:
        if not self._lines:
            self._clocks = dict.fromkeys(self._times_of_day(block), "") | self._clocks
        readings = {kind: self._read(block, kind) for kind in self._sensors}
        if "gyro" in readings:
            self._lines_without_gyro.append(block[LINE].to_numpy()[_is_blank(readings["gyro"])])
        block, readings = self._with_acceleration(block, readings)
        self._lines.append(block[LINE].to_numpy())
        for kind, values in readings.items():
            self._readings[kind].append(values)
        for column in self._clocks:
            self._times[column].append(time_cells.readings(block[str(column)]))
        if self._word_columns:
            runs = block.select(
                self._sheet.words(str(column)).rle().implode().alias(name)
                for name, column in self._word_columns.items()
            )
            for name, of_block in runs.row(0, named=True).items():
                self._runs[name] += [_Run(run["len"], run["value"]) for run in of_block]

    def trace(self) -> Trace:
        """It takes the blocks over, which would else be in memory twice."""
        if not (rows := sum(map(len, self._lines))):
            raise NoMotion(f"{self._sheet.name} has a header but no samples. Record it again.")
        if not self._is_handwave and sum(map(len, self._lines_without_gyro)) not in (0, rows):
            self._check_not_cut_short(np.concatenate(self._lines_without_gyro))
        sensors = {
            kind: Series(
                self._names(*axes.columns),
                np.concatenate(self._readings.pop(kind)),
                axes.unit or self._tool.units.get(kind, ""),
            )
            for kind, axes in self._sensors.items()
        }
        clocks = [
            Series(self._names(column), times, "s" if way == time_cells.OF_DAY else unit)
            for column, unit in self._clocks.items()
            for way, times in time_cells.joined(self._times.pop(column)).items()
        ]
        return Trace(
            self._source,
            np.concatenate(self._lines),
            sensors,
            clocks,
            {name: _changes(name, runs) for name, runs in self._runs.items()},
            is_handwave=self._is_handwave,
            is_apple_signed=self._tool.is_apple_signed,
        )

    def _names(self, *positions: int) -> str:
        return ", ".join(self._header[position].strip() for position in positions)

    def _times_of_day(self, block: pl.DataFrame) -> list[int]:
        """The columns that start with one, whatever they are named."""
        return [
            position
            for position, (name, text) in enumerate(zip(self._header, block.row(0), strict=False))
            if name and re.search(time_cells.TIME_OF_DAY, text or "")
        ]

    def _read(self, block: pl.DataFrame, kind: str) -> Floats:
        """A sensor's readings. Where sensors run at their own rates, a row may lack one: NaN."""
        names = [str(column) for column in self._sensors[kind].columns]
        may_lack = kind == "gyro" or (len(self._sensors) > 1 and not self._is_handwave)
        if may_lack and not is_all_numbers(block[names[0]]):
            is_given = ~pl.all_horizontal(cell(name).is_in(_NO_READING) for name in names)
            block = block.with_columns(pl.when(is_given).then(name).alias(name) for name in names)
        axes = [self._sheet.numbers(block, name, blanks=may_lack) for name in names]
        is_partial = np.isnan(axes).sum(axis=0) % len(axes) > 0
        if is_partial.any():
            if kind == "gyro":
                self._sheet.refuse(block.filter(is_partial), PARTLY_FILLED)
            for name in names:  # this names the empty cell
                self._sheet.numbers(block.filter(is_partial), name)
        return np.column_stack(axes)

    def _with_acceleration(
        self, block: pl.DataFrame, readings: dict[str, Floats]
    ) -> tuple[pl.DataFrame, dict[str, Floats]]:
        """Without the rows that have none. The gyroscope's readings may lie in just those."""
        kept = np.ones(block.height, bool)
        for kind in ["accel"] if "accel" in readings else {"linear", "gravity"} & readings.keys():
            kept &= ~_is_blank(readings[kind])
        if kept.all():
            return block, readings
        if "gyro" in readings and (is_read := ~_is_blank(gyro := readings["gyro"])).any():
            at = self._places_in_time(block)
            readings["gyro"] = interpolated(at, at[is_read], gyro[is_read])
        return block.filter(kept), {kind: values[kept] for kind, values in readings.items()}

    def _places_in_time(self, block: pl.DataFrame) -> Floats:
        """The first times that rise and seldom repeat, or else the numbers of the rows."""
        for column in self._clocks:
            for times in time_cells.readings(block[str(column)]).values():
                if (np.diff(times) >= 0).all() and 4 * len(np.unique(times)) > len(times):
                    return times
        return np.arange(block.height, dtype=float)

    def _check_not_cut_short(self, lines: Longs) -> None:
        """Refuses one of these lines that lost its end, and does not just have empty cells."""
        sheet, wanted = self._sheet, {*lines.tolist()}
        for line, match in enumerate(re.finditer(r".*\n?", sheet.text), 1):
            if line in wanted and match[0].count(sheet.separator) < len(sheet.header) - 2:
                raise HandwaveError(f"{sheet.name}, line {line}: {PARTLY_FILLED}")


def _is_blank(readings: Floats) -> Flags:
    return np.isnan(readings[:, 0])


def _changes(name: str, runs: list[_Run]) -> dict[int, str]:
    """A column's text from each row where it changes."""
    # Some people type a word once, at the top of each take.
    is_sparse = name == "take" or (runs[0].text and all(run.rows == 1 for run in runs if run.text))
    changes: dict[int, str] = {}
    row, current = 0, None
    for run in runs:
        text = run.text if name == "take" else tidy(run.text)
        is_same = text == current or (name == "label" and current and gist(text) == gist(current))
        if not is_same and (text or not is_sparse):
            changes[row] = current = text
        row += run.rows
    counts_rows = name == "take" and len(changes) > max(row / 2, _MOST_LONE_ROWS)
    return {} if counts_rows else changes
