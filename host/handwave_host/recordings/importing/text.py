"""Text files to traces: columns under a header, or a serial log."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from handwave.errors import HandwaveError
from handwave_host.recordings.importing import columns
from handwave_host.recordings.importing.logs import read_log
from handwave_host.recordings.importing.sources import Source
from handwave_host.recordings.importing.trace import NoMotion, Series, Trace
from handwave_host.recordings.layout import ACCEL, TIME
from handwave_host.recordings.parsing import PARTLY_FILLED
from handwave_host.recordings.sheet import (
    LINE,
    Floats,
    Sheet,
    cell,
    decode,
    find_header,
    number,
)
from handwave_host.take import tidy
from handwave_host.text import shown

_MONITOR_STAMP = re.compile(r"^\d\d:\d\d:\d\d\.\d{3} ->? ?", re.MULTILINE)
_TIME_OF_DAY = r"(\d{1,2}):(\d\d):(\d\d)(?:[.,:](\d+))?"
_DAY_S = 86_400


def read_text(source: Source, kind: str = "accel") -> Trace:
    """`kind` is the sensor that columns named only x, y and z stand for."""
    text = decode(source.name, source.read())
    if " ->" in text:
        text = _MONITOR_STAMP.sub("", text)  # when the line arrived, not when it was measured
    sheet = find_header(source.name, text, columns.has_axes) or _spaced(source.name, text)
    notes: list[str] = []
    blocks: Iterable[pl.DataFrame]
    if sheet and not _is_tagged(sheet):
        sheet = _without_torn_end(sheet, notes)
        blocks = _without_chatter(sheet)
    else:
        sheet, block = read_log(source.name, text, sheet.header if sheet else None, notes)
        blocks = [block]
    return replace(from_blocks(source, sheet, blocks, kind), notes=notes)


def from_blocks(source: Source, sheet: Sheet, blocks: Iterable[pl.DataFrame], kind: str) -> Trace:
    sensors = _sensors(sheet, kind)
    clocks = columns.find_clocks(sheet.header)
    words = {name: str(column) for name, column in columns.find_words(sheet.header).items()}
    lines = []
    texts: dict[str, list[tuple[str, int]]] = defaultdict(list)
    values: dict[str | int, list[Floats]] = defaultdict(list)
    for block in blocks:
        lines.append(block[LINE].to_numpy())
        for key, axes in sensors.items():
            numbers = [sheet.numbers(block, str(c), blanks=key == "gyro") for c in axes.columns]
            values[key].append(np.column_stack(numbers))
            if (partial := np.isnan(numbers).sum(axis=0) % 3 > 0).any():
                sheet.refuse(block.filter(partial), PARTLY_FILLED)
        for column in clocks:
            values[column].append(_times(block, str(column)))
        if words:
            runs = {name: sheet.words(c).rle().implode() for name, c in words.items()}
            for name, of_block in block.select(**runs).row(0, named=True).items():
                texts[name] += [(run["value"], run["len"]) for run in of_block]
    if not sum(map(len, lines)):
        raise NoMotion(f"{sheet.name} has a header but no samples. Record it again.")

    def series(key: str | int, positions: Iterable[int], unit: str) -> Series:
        name = ", ".join(sheet.header[position].strip() for position in positions)
        return Series(name, np.concatenate(values[key]), unit)

    return Trace(
        source,
        np.concatenate(lines),
        {key: series(key, axes.columns, axes.unit) for key, axes in sensors.items()},
        [series(column, [column], unit) for column, unit in clocks.items()],
        {name: _changes(name, runs) for name, runs in texts.items()},
        is_handwave=len(sheet.columns(TIME, ACCEL[0])) == 2,
    )


def _sensors(sheet: Sheet, bare_kind: str) -> dict[str, columns.Axes]:
    found: dict[str, columns.Axes] = {}
    every = sorted(columns.find_axes(tuple(sheet.header)), key=lambda a: -len(a.columns))
    is_sensor_logger = len(sheet.columns("seconds_elapsed")) == 1
    for axes in sorted(every, key=lambda axes: not axes.kind):
        kind = axes.kind or bare_kind
        if kind in found or len(axes.columns) < 2:
            continue
        names = ", ".join(shown(sheet.header[column].strip()) for column in axes.columns)
        where = f"{sheet.name}, line {sheet.header_line}"
        if len(axes.columns) < 3:
            raise HandwaveError(f"{where}: {names} lack their third axis. Add its column.")
        if sheet.header.count(sheet.header[axes.columns[0]]) > 1:
            raise HandwaveError(f"{where}: {names} stand twice. Name them ax, ay, az, gx, gy, gz.")
        if "+" in axes.unit:
            raise HandwaveError(f"{where}: {names} state different units. Give them one.")
        if is_sensor_logger and not axes.unit and (kind == "gyro" or not axes.kind):
            axes = replace(axes, unit="rad/s" if kind == "gyro" else "m/s2")
        found[kind] = axes
    if not found:
        raise NoMotion(f"{sheet.name} has no accelerometer: no columns such as ax, ay, az.")
    return found


def _spaced(name: str, text: str) -> Sheet | None:
    """A sheet whose cells are set apart by spaces."""

    def tabbed(part: str) -> str:
        return re.sub(r"[ \t]++(?![(\[])", "\t", re.sub(r"(?m)^[ \t#]++", "", part))

    if not find_header(name, tabbed(text[:50_000]), columns.has_axes):
        return None
    return find_header(name, tabbed(text), columns.has_axes)


def _is_tagged(sheet: Sheet) -> bool:
    """Whether the rows start with a word that the header has no column for."""
    below = sheet.text[sheet.body_start : sheet.body_start + 5000].splitlines()
    rows = [line.split(sheet.separator) for line in below if len(re.findall(r"\d+", line)) > 2][:5]
    first_is_number = any(0 in axes.columns for axes in columns.find_axes(tuple(sheet.header)))
    first_is_number |= 0 in columns.find_clocks(sheet.header)
    tagged = [row for row in rows if re.match(r"\s*\$?[A-Za-z](?!.*\d:\d\d:)", row[0])]
    return first_is_number and 2 * len(tagged) > len(rows)


def _without_torn_end(sheet: Sheet, notes: list[str]) -> Sheet:
    """A log ends wherever the cable was pulled."""
    above, _, last = sheet.text.rpartition("\n")
    needed = max(max(axes.columns) for axes in columns.find_axes(tuple(sheet.header)))
    cells = last.split(sheet.separator)
    is_short = len(cells) <= needed or cells[needed].strip() in ("", "-")
    if is_short and re.search(r"\d", last) and len(above) > sheet.body_start:
        notes.append(f"left out line {above.count(chr(10)) + 2}, the last, which is cut off")
        return replace(sheet, text=above)
    return sheet


def _without_chatter(sheet: Sheet) -> Iterator[pl.DataFrame]:
    """Drops lines without a number in any cell, such as `Recording...` or `-,-,-`."""
    cells = [pl.col(str(i)) for i in range(len(sheet.header))]
    probe = str(columns.find_axes(tuple(sheet.header))[0].columns[0])
    for block in sheet.rows():
        if block[probe].cast(pl.Float64, strict=False).has_nulls():
            has_number = pl.any_horizontal(number(text).is_not_null() for text in cells)
            block = block.filter(has_number | cell("0").str.contains(r"^[-+]?\d"))
        yield block


def _times(block: pl.DataFrame, column: str) -> Floats:
    """A column's numbers, or its times of day in seconds; NaN where a cell is neither."""
    times = block[column].cast(pl.Float64, strict=False)
    if times.has_nulls():
        times = block.select(number(pl.col(column))).to_series()
    if 2 * times.null_count() <= len(times):
        return times.to_numpy()
    groups = block[column].str.extract_groups(_TIME_OF_DAY).struct.unnest()
    parts = groups.with_columns(("0." + pl.col("4").fill_null("0")).alias("4")).cast(
        pl.Float64, strict=False
    )
    seconds: Floats = parts.to_numpy() @ (3600, 60, 1, 1)
    known = ~np.isnan(seconds)
    seconds[known] = np.unwrap(seconds[known], period=_DAY_S)
    return seconds


def _changes(name: str, runs: list[tuple[str, int]]) -> dict[int, str]:
    """A column's text from each row where it changes, given each text and its number of rows."""
    # Some people type a name once, at the top of each take.
    is_sparse = name == "take" or (runs[0][0] and all(rows == 1 for text, rows in runs if text))
    changes: dict[int, str] = {}
    row, current = 0, None
    for text, rows in runs:
        text = text if name == "take" else tidy(text)
        if text != current and (text or not is_sparse):
            changes[row] = current = text
        row += rows
    counts_rows = name == "take" and len(changes) > max(row / 2, 10)
    return {} if counts_rows else changes
