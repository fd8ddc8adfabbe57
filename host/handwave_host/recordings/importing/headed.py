"""Columns under a header, a row a sample."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from handwave.errors import HandwaveError
from handwave_host.numeric import Floats, Longs
from handwave_host.recordings.importing import columns, times
from handwave_host.recordings.importing.sensor_rows import spread_by_sensor
from handwave_host.recordings.importing.tools import tool_of
from handwave_host.recordings.importing.trace import File, NoMotion, Series, Trace
from handwave_host.recordings.layout import ACCEL, PARTLY_FILLED, TIME
from handwave_host.recordings.sheet import LINE, Sheet, cell, find_header, number
from handwave_host.take import gist, tidy

_NOTHING = "", "null"  # where a sensor had no new reading


def read(file: File) -> Trace | None:
    sheet = header_in(file.source.name, file.text)
    if not sheet or _is_tagged(sheet):
        return None
    notes: list[str] = []
    sheet = _without_torn_end(sheet, notes)
    sheet = _with_units_below(sheet)
    trace = from_blocks(file, *spread_by_sensor(sheet, _without_chatter(sheet)))
    trace.notes += notes
    return trace


def header_in(name: str, text: str) -> Sheet | None:
    return find_header(name, text, columns.has_axes) or _spaced(name, text)


def from_blocks(file: File, sheet: Sheet, blocks: Iterable[pl.DataFrame]) -> Trace:
    """The trace in blocks of cells that `sheet.header` names."""
    tool = tool_of(sheet.header)
    header = ["" if re.match(tool.ignored, name, re.IGNORECASE) else name for name in sheet.header]
    sensors = columns.find_sensors(header, file.kind, f"{sheet.name}, line {sheet.header_line}")
    words = {name: str(column) for name, column in columns.find_words(header).items()}
    clocks = columns.find_clocks(header)
    is_handwave = len(sheet.columns(TIME, ACCEL[0])) == 2
    lines: list[Longs] = []
    gaps: list[Longs] = []  # the lines without a gyroscope's reading
    texts: dict[str, list[tuple[str, int]]] = defaultdict(list)
    values: dict[str, list[Floats]] = defaultdict(list)
    ticks: dict[int, list[dict[str, Floats]]] = defaultdict(list)
    for block in filter(len, blocks):
        if not lines:
            clocks = dict.fromkeys(_times_of_day(header, block), "") | clocks
        readings = _readings(sheet, block, sensors, has_gaps=not is_handwave)
        if "gyro" in readings:
            gaps.append(block[LINE].to_numpy()[np.isnan(readings["gyro"][:, 0])])
        block, readings = _with_acceleration(block, readings, clocks)
        lines.append(block[LINE].to_numpy())
        for kind in sensors:
            values[kind].append(readings[kind])
        for column in clocks:
            ticks[column].append(times.readings(block[str(column)]))
        if words:
            runs = {name: sheet.words(c).rle().implode() for name, c in words.items()}
            for name, of_block in block.select(**runs).row(0, named=True).items():
                texts[name] += [(run["value"], run["len"]) for run in of_block]
    if not sum(map(len, lines)):
        raise NoMotion(f"{sheet.name} has a header but no samples. Record it again.")
    if not is_handwave and 0 < sum(map(len, gaps)) != sum(map(len, lines)):
        _check_not_cut_short(sheet, np.concatenate(gaps))

    def named(*positions: int) -> str:
        return ", ".join(header[position].strip() for position in positions)

    return Trace(
        file.source,
        np.concatenate(lines),
        {
            kind: Series(
                named(*axes.columns),
                np.concatenate(values.pop(kind)),
                axes.unit or tool.units.get(kind, ""),
            )
            for kind, axes in sensors.items()
        },
        [
            Series(named(column), read, "s" if way == times.OF_DAY else unit)
            for column, unit in clocks.items()
            for way, read in times.joined(ticks.pop(column)).items()
        ],
        {name: _changes(name, runs) for name, runs in texts.items()},
        is_handwave=is_handwave,
        is_apple_signed=tool.is_apple_signed,
    )


def _readings(
    sheet: Sheet, block: pl.DataFrame, sensors: dict[str, columns.Axes], has_gaps: bool
) -> dict[str, Floats]:
    """Each sensor's readings. Where sensors run at their own rates, a row may lack one: NaN."""
    found = {}
    for kind, axes in sensors.items():
        names = [str(column) for column in axes.columns]
        may_lack = kind == "gyro" or (has_gaps and len(sensors) > 1)
        if may_lack and block[names[0]].cast(pl.Float64, strict=False).has_nulls():
            is_given = ~pl.all_horizontal(cell(name).is_in(_NOTHING) for name in names)
            block = block.with_columns(pl.when(is_given).then(name).alias(name) for name in names)
        found[kind] = np.column_stack([sheet.numbers(block, n, blanks=may_lack) for n in names])
        blanks = np.isnan(found[kind]).sum(axis=1)
        if (blanks % 3).any():
            for name in names if kind != "gyro" else ():
                sheet.numbers(block.filter(blanks % 3 > 0), name)
            sheet.refuse(block.filter(blanks % 3 > 0), PARTLY_FILLED)
    return found


def _with_acceleration(
    block: pl.DataFrame, found: dict[str, Floats], clocks: Iterable[int]
) -> tuple[pl.DataFrame, dict[str, Floats]]:
    """Without the rows that have none. The gyroscope's readings may lie in just those."""
    needed = ["accel"] if "accel" in found else {"linear", "gravity"} & found.keys()
    kept = np.ones(block.height, bool)
    for kind in needed:
        kept &= ~np.isnan(found[kind][:, 0])
    if kept.all():
        return block, found
    gyro = found.get("gyro", np.empty((0, 3)))
    if len(read := np.flatnonzero(~np.isnan(gyro[:, 0]))):
        stated = (t for column in clocks for t in times.readings(block[str(column)]).values())
        rising = (t for t in stated if (np.diff(t) >= 0).all() and 4 * len(np.unique(t)) > len(t))
        at = next(rising, np.arange(block.height))
        found["gyro"] = np.column_stack([np.interp(at, at[read], axis[read]) for axis in gyro.T])
    return block.filter(kept), {kind: values[kept] for kind, values in found.items()}


def _check_not_cut_short(sheet: Sheet, lines: Longs) -> None:
    """Refuses one of these lines that lost its end, and does not just have empty cells."""
    wanted, least = {*lines.tolist()}, len(sheet.header) - 2
    for line, match in enumerate(re.finditer(r".*\n?", sheet.text), 1):
        if line in wanted and match[0].count(sheet.separator) < least:
            raise HandwaveError(f"{sheet.name}, line {line}: {PARTLY_FILLED}")


def _times_of_day(header: list[str], block: pl.DataFrame) -> list[int]:
    """The columns that start with one, whatever they are named."""
    first = block.row(0) if block.height else ()
    return [
        position
        for position, (name, text) in enumerate(zip(header, first, strict=False))
        if name and re.search(times.TIME_OF_DAY, text or "")
    ]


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


def _with_units_below(sheet: Sheet) -> Sheet:
    """Some loggers state the units in a second row. They become part of the names."""
    below = sheet.text[sheet.body_start : sheet.body_start + 5000].partition("\n")[0]
    units = [text.strip(' "()[]') for text in below.split(sheet.separator)]
    if sum(bool(columns.unit_named(unit)) for unit in units) < 3:
        return sheet
    measured = {*columns.find_clocks(sheet.header)}
    measured |= {at for axes in columns.find_axes(tuple(sheet.header)) for at in axes.columns}
    stated = {at: f" ({unit})" for at, unit in enumerate(units) if unit and at in measured}
    return replace(sheet, header=[n + stated.get(at, "") for at, n in enumerate(sheet.header)])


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


def _changes(name: str, runs: list[tuple[str, int]]) -> dict[int, str]:
    """A column's text from each row where it changes, given each text and its number of rows."""
    # Some people type a name once, at the top of each take.
    is_sparse = name == "take" or (runs[0][0] and all(rows == 1 for text, rows in runs if text))
    changes: dict[int, str] = {}
    row, current = 0, None
    for text, rows in runs:
        text = text if name == "take" else tidy(text)
        is_same = text == current or (name == "label" and current and gist(text) == gist(current))
        if not is_same and (text or not is_sparse):
            changes[row] = current = text
        row += rows
    counts_rows = name == "take" and len(changes) > max(row / 2, 10)
    return {} if counts_rows else changes
