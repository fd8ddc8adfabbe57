"""Takes to Handwave's CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from handwave_host.files import PathLike, replacing
from handwave_host.recordings.layout import (
    ACCEL,
    COLUMNS,
    GYRO,
    NOTES,
    TIME,
    named_apart,
    open_recordings,
)
from handwave_host.recordings.reading import takes_in
from handwave_host.recordings.sheet import Sheet, as_text
from handwave_host.take import Take

_BLOCK_TAKES = 1000


def write_takes(path: PathLike, takes: Iterable[Take], sources: bool = False) -> None:
    """Write the takes as one file, which appears whole or not at all.

    It has the column `label_source` if `sources` is set or any take has one.
    """
    takes = named_apart(list(takes))
    wanted = {"label", "user", "session", *_needed(takes), *(["label_source"] * sources)}
    names = [name for name in COLUMNS if name in wanted]
    with replacing(path) as out:
        out.write(",".join(names).encode() + b"\n")
        for block in _blocks(takes):
            _write(out, block.select(names), ",")


def append_takes(path: PathLike, takes: Iterable[Take]) -> list[Take]:
    """Add the takes to a file, or make it. Returns them under the names that they got there."""
    path = Path(path)
    if not path.exists() or not path.stat().st_size:
        takes = named_apart(list(takes))
        write_takes(path, takes)
        return takes
    sheet = open_recordings(path)
    takes = named_apart(list(takes), (take.name for take in takes_in(sheet)))
    _rewrite(path, sheet, takes)
    return takes


def _rewrite(path: Path, sheet: Sheet, added: Sequence[Take]) -> None:
    """Keeps the title, the separator, the order of columns and the text of every cell."""
    columns = sheet.columns(*COLUMNS)
    new = [name for name in COLUMNS if name in _needed(added) and name not in columns]
    header = [*sheet.header, *new]
    columns |= {name: str(len(sheet.header) + i) for i, name in enumerate(new)}
    positions = [str(i) for i in range(len(header))]
    decimal_comma = sheet.separator != "," and bool(re.search(r"\d,\d", sheet.text[-2000:]))
    top = io.StringIO()
    top.write(sheet.text[: sheet.header_start])
    csv.writer(top, delimiter=sheet.separator, lineterminator="\n").writerow(header)

    def widened(block: pl.DataFrame) -> pl.DataFrame:
        missing = (pl.lit(None, pl.String).alias(p) for p in positions if p not in block.columns)
        return block.with_columns(missing).select(positions)

    with replacing(path) as out:
        out.write(top.getvalue().encode())
        for block in sheet.blocks():
            if "take" in new:
                name = pl.when(sheet.is_data()).then(as_text(pl.lit(path.stem)))
                block = block.with_columns(name.alias(columns["take"]))
            _write(out, widened(block), sheet.separator)
        for block in _blocks(added):
            block = block.select(**{column: name for name, column in columns.items()})
            _write(out, widened(block), sheet.separator, decimal_comma)


def _needed(takes: Sequence[Take]) -> set[str]:
    notes = (name for name in NOTES if any(getattr(take, name) for take in takes))
    return {"take", TIME, *ACCEL, *notes, *(GYRO if any(t.has_gyro for t in takes) else ())}


def _blocks(takes: Sequence[Take]) -> Iterator[pl.DataFrame]:
    """Rows under every name in COLUMNS."""
    for first in range(0, len(takes), _BLOCK_TAKES):
        part = takes[first : first + _BLOCK_TAKES]
        lengths = [len(take.times_s) for take in part]
        samples = np.full((sum(lengths), 6), np.nan, np.float32)
        for take, rows in zip(part, np.split(samples, np.cumsum(lengths[:-1])), strict=True):
            rows[:, : take.samples.shape[1]] = take.samples
        words = pl.DataFrame(
            {"take": [take.name for take in part]}
            | {name: [getattr(take, name) for take in part] for name in NOTES}
        )
        words = words.select(as_text(pl.col(name)).alias(name) for name in words.columns)
        yield words[np.repeat(np.arange(len(part)), lengths)].with_columns(
            pl.Series(TIME, np.concatenate([take.times_s for take in part]), pl.Float64),
            *pl.DataFrame(samples, ACCEL + GYRO, orient="row", nan_to_null=True),
        )


def _write(out: BinaryIO, rows: pl.DataFrame, separator: str, decimal_comma: bool = False) -> None:
    text = rows.write_csv(include_header=False, separator=separator, decimal_comma=decimal_comma)
    out.write(text.encode())
