"""Sheets with a header, and a row for each sample."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import polars as pl

from handwave_host.recordings.importing import columns
from handwave_host.recordings.importing.layouts.cells import trace_in
from handwave_host.recordings.importing.layouts.sensor_rows import spread_by_sensor
from handwave_host.recordings.importing.trace import File, Trace
from handwave_host.recordings.sheet import Sheet, cell, find_header, is_all_numbers, number

_HEAD_CHARS = 50_000  # in which a header is sought, before a whole file is rewritten for it
_FIRST_ROWS_CHARS = 5000
_STUDIED_ROWS = 5
_TAG = re.compile(r"\s*\$?[A-Za-z](?!.*\d:\d\d:)")  # such as IMU or $ACC, but not Mon 9:30:10


def read(file: File) -> Trace | None:
    sheet = header_in(file.source.name, file.text)
    if not sheet or _is_tagged(sheet):
        return None
    notes = []
    if _has_torn_end(sheet):
        line = sheet.text.count("\n") + 1
        notes.append(f"left out line {line}, the last, which is cut off")
        sheet = replace(sheet, text=sheet.text[: sheet.text.rfind("\n")])
    sheet = _with_units_below(sheet)
    trace = trace_in(file, *spread_by_sensor(sheet, _without_messages(sheet)))
    trace.notes += notes
    return trace


def header_in(name: str, text: str) -> Sheet | None:
    """The sheet under the first early line that names axes, also if spaces set its cells apart."""
    if sheet := find_header(name, text, columns.has_axes):
        return sheet
    if find_header(name, _tabbed(text[:_HEAD_CHARS]), columns.has_axes):
        return find_header(name, _tabbed(text), columns.has_axes)
    return None


def _tabbed(text: str) -> str:
    """With a tab for each run of spaces, but for those before a unit in brackets."""
    return re.sub(r"[ \t]++(?![(\[])", "\t", re.sub(r"(?m)^[ \t#]++", "", text))


def _first_rows(sheet: Sheet) -> list[str]:
    return sheet.text[sheet.body_start : sheet.body_start + _FIRST_ROWS_CHARS].split("\n")


def _axis_columns(sheet: Sheet) -> list[int]:
    return [column for axes in columns.find_axes(tuple(sheet.header)) for column in axes.columns]


def _measured_columns(sheet: Sheet) -> set[int]:
    return {*_axis_columns(sheet), *columns.find_clocks(sheet.header)}


def _is_tagged(sheet: Sheet) -> bool:
    """Whether the rows start with a word that the header has no column for, as a log's do."""
    samples = (row for row in _first_rows(sheet) if len(re.findall(r"\d+", row)) >= 3)
    starts = [row.partition(sheet.separator)[0] for row in islice(samples, _STUDIED_ROWS)]
    tags = [start for start in starts if _TAG.match(start)]
    return 2 * len(tags) > len(starts) and 0 in _measured_columns(sheet)


def _has_torn_end(sheet: Sheet) -> bool:
    """A log ends wherever the cable was pulled."""
    end_above = sheet.text.rfind("\n")
    last, needed = sheet.text[end_above + 1 :], max(_axis_columns(sheet))
    cells = last.split(sheet.separator)
    is_short = len(cells) <= needed or cells[needed].strip() in ("", "-")
    return is_short and bool(re.search(r"\d", last)) and end_above > sheet.body_start


def _with_units_below(sheet: Sheet) -> Sheet:
    """Some loggers state the units in a second row. They become part of the names."""
    units = [text.strip(' "()[]') for text in _first_rows(sheet)[0].split(sheet.separator)]
    if sum(bool(columns.unit_named(unit)) for unit in units) < 3:
        return sheet
    measured = _measured_columns(sheet)
    stated = {at: f" ({unit})" for at, unit in enumerate(units) if unit and at in measured}
    return replace(sheet, header=[n + stated.get(at, "") for at, n in enumerate(sheet.header)])


def _without_messages(sheet: Sheet) -> Iterator[pl.DataFrame]:
    """The blocks without rows that have no number in any cell, such as `Recording...` or `-,-`."""
    probe = str(_axis_columns(sheet)[0])
    for block in sheet.rows():
        if not is_all_numbers(block[probe]):
            numbers = (number(pl.col(str(at))) for at in range(len(sheet.header)))
            has_number = pl.any_horizontal(column.is_not_null() for column in numbers)
            block = block.filter(has_number | cell("0").str.contains(r"^[-+]?\d"))
        yield block
