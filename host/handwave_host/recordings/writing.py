"""Takes to rows of Handwave's CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from handwave_host.files import PathLike, refuse_other_kind, replacing
from handwave_host.recordings.layout import ACCEL, COLUMNS, GYRO, NOTES, TIME, named_apart
from handwave_host.recordings.sheet import Sheet, as_text, plain
from handwave_host.take import Take

USUAL_COLUMNS = ("take", "label", "user", "session", TIME, *ACCEL)
"""Every new file has these, whether or not its takes fill them."""

_BLOCK_TAKES = 1000
_LAST_ROWS_CHARS = 2000  # enough to show whether a file has decimal commas


@dataclass(frozen=True)
class Dialect:
    """How a file spells its rows. As in a `Sheet`, a column goes by its position."""

    header: list[str]
    separator: str = ","
    has_decimal_comma: bool = False
    line_end: str = "\n"

    @classmethod
    def of(cls, sheet: Sheet, takes: Sequence[Take], line_end: str) -> "Dialect":
        """The sheet's own, with any further columns that `takes` need at the end."""
        missing = _needed_columns(takes) - sheet.columns(*COLUMNS).keys()
        header = [*sheet.header, *(name for name in COLUMNS if name in missing)]
        has_comma = sheet.separator != "," and re.search(r"\d,\d", sheet.text[-_LAST_ROWS_CHARS:])
        return cls(header, sheet.separator, bool(has_comma), line_end)

    @property
    def positions(self) -> list[str]:
        return [str(at) for at in range(len(self.header))]

    @property
    def columns(self) -> dict[str, str]:
        """The position of each of Handwave's own columns."""
        names = zip(map(plain, self.header), self.positions, strict=True)
        return {name: position for name, position in names if name in COLUMNS}

    def header_row(self) -> bytes:
        row = io.StringIO()
        csv.writer(row, delimiter=self.separator, lineterminator=self.line_end).writerow(
            self.header
        )
        return row.getvalue().encode()

    def widened(self, rows: pl.DataFrame) -> pl.DataFrame:
        """`rows`, with an empty column at each position that they lack."""
        missing = (position for position in self.positions if position not in rows.columns)
        return rows.with_columns(pl.lit(None, pl.String).alias(position) for position in missing)

    def spelled(self, rows: pl.DataFrame) -> bytes:
        out = io.BytesIO()
        self.widened(rows).select(self.positions).write_csv(
            out,
            include_header=False,
            separator=self.separator,
            decimal_comma=self.has_decimal_comma,
            line_terminator=self.line_end,
        )
        return out.getvalue()

    def rows_of(self, takes: Sequence[Take]) -> Iterator[bytes]:
        """The takes' rows, a block at a time."""
        placed = {position: name for name, position in self.columns.items()}
        for first in range(0, len(takes), _BLOCK_TAKES):
            yield self.spelled(_block(takes[first : first + _BLOCK_TAKES]).select(**placed))


def write_takes(path: PathLike, takes: Iterable[Take], label_source: bool = False) -> None:
    """Write the takes as one file, which appears whole or not at all.

    It has the column `label_source` if that is asked for or any take has one. It replaces a CSV
    file or other recordings, but no other kind of file.
    """
    if Path(path).suffix.lower() != ".csv":
        refuse_other_kind(
            path, lambda start: TIME.encode() in start.lower(), "recordings", "takes.csv"
        )
    with replacing(path) as out:
        write_to(out, named_apart(list(takes)), label_source)


def write_to(out: BinaryIO, takes: Sequence[Take], label_source: bool) -> None:
    wanted = {*USUAL_COLUMNS, *_needed_columns(takes), *(["label_source"] if label_source else [])}
    dialect = Dialect([name for name in COLUMNS if name in wanted])
    out.write(dialect.header_row())
    out.writelines(dialect.rows_of(takes))


def _needed_columns(takes: Sequence[Take]) -> set[str]:
    notes = (name for name in NOTES if any(getattr(take, name) for take in takes))
    return {"take", TIME, *ACCEL, *notes, *(GYRO if any(t.has_gyro for t in takes) else ())}


def _block(takes: Sequence[Take]) -> pl.DataFrame:
    """Rows under every name in COLUMNS."""
    lengths = [len(take.times_s) for take in takes]
    samples = np.full((sum(lengths), len(ACCEL + GYRO)), np.nan, np.float32)
    for take, rows in zip(takes, np.split(samples, np.cumsum(lengths[:-1])), strict=True):
        rows[:, : take.samples.shape[1]] = take.samples
    words = pl.DataFrame(
        {"take": [take.name for take in takes]}
        | {name: [getattr(take, name) for take in takes] for name in NOTES}
    )
    words = words.select(as_text(pl.col(name)).alias(name) for name in words.columns)
    return words[np.repeat(np.arange(len(takes)), lengths)].with_columns(
        pl.Series(TIME, np.concatenate([take.times_s for take in takes]), pl.Float64),
        *pl.DataFrame(samples, ACCEL + GYRO, orient="row", nan_to_null=True),
    )
