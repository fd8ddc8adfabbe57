"""Takes to Handwave's CSV."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from handwave.errors import HandwaveError
from handwave_host.files import PathLike, replacing, spare_name
from handwave_host.recordings.journal import Decision, Edits, checksum, edited, locked
from handwave_host.recordings.layout import (
    ACCEL,
    COLUMNS,
    GYRO,
    NOTES,
    TIME,
    named_apart,
    open_recordings,
)
from handwave_host.recordings.parsing import takes_in
from handwave_host.recordings.reading import read_takes
from handwave_host.recordings.sheet import Sheet, as_text
from handwave_host.take import INFERRED, Take

_BLOCK_TAKES = 1000


def write_takes(path: PathLike, takes: Iterable[Take], label_source: bool = False) -> None:
    """Write the takes as one file, which appears whole or not at all.

    It has the column `label_source` if that is asked for or any take has one.
    """
    takes = named_apart(list(takes))
    wanted = {"label", "user", "session", *_needed(takes), *(["label_source"] * label_source)}
    names = [name for name in COLUMNS if name in wanted]
    with replacing(path) as out:
        out.write(",".join(names).encode() + b"\n")
        for block in _blocks(takes):
            _write(out, block.select(names), ",")


def replace_takes(path: PathLike, takes: list[Take], label_source: bool = False) -> Path | None:
    """`write_takes` that loses nothing. Returns the copy that it kept of the old file, if that
    held anything else than these takes and labels."""
    path, kept = Path(path), None
    if path.is_file() and path.stat().st_size and not _is_within(path, takes):
        with replacing(kept := spare_name(path)) as out:
            out.write(path.read_bytes())
    write_takes(path, takes, label_source)
    return kept


def _is_within(path: Path, takes: list[Take]) -> bool:
    held = {(checksum(take), label) for take in takes for label in (take.label, "")}
    try:
        old = read_takes(path)
    except HandwaveError:
        return False
    return all((checksum(t), "" if t.label_source == INFERRED else t.label) in held for t in old)


def append_takes(path: PathLike, takes: Iterable[Take]) -> list[Take]:
    """Add the takes to a file, or make it. Returns them under the names that they got there."""
    path, takes = Path(path), list(takes)
    with locked(path):
        if not path.exists() or not path.stat().st_size:
            write_takes(path, takes)
            return named_apart(takes)
        stamp, sheet = _stamp(path), open_recordings(path)
        takes = named_apart(takes, (take.name for take in takes_in(sheet)))
        _rewrite(path, stamp, sheet, takes, {})
    return takes


def fold_edits(path: PathLike) -> list[Decision]:
    """Write a file's pending edits into it and remove their journal, which ends their undo.

    Returns the edits left out because the take had been changed by other means since.
    """
    path, edits = Path(path), Edits(path)
    if not edits.path.exists():
        return []
    with locked(path):
        stamp, sheet = _stamp(path), open_recordings(path)
        stored = takes_in(sheet)
        takes, overruled = edited(stored, edits.steps())
        kept = {take.name: take for take in takes}
        if changes := {t.name: kept.get(t.name) for t in stored if kept.get(t.name) is not t}:
            _rewrite(path, stamp, sheet, [], changes)
        edits.clear()
    return overruled


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def _rewrite(
    path: Path, stamp: object, sheet: Sheet, added: list[Take], changes: dict[str, Take | None]
) -> None:
    """Keeps the title, the separator, the order of columns and the text of every other cell."""
    columns = sheet.columns(*COLUMNS)
    needed = _needed([*added, *filter(None, changes.values())])
    new = [name for name in COLUMNS if name in needed and name not in columns]
    header = [*sheet.header, *new]
    columns |= {name: str(len(sheet.header) + i) for i, name in enumerate(new)}
    decimal_comma = sheet.separator != "," and bool(re.search(r"\d,\d", sheet.text[-2000:]))
    top = io.StringIO()
    top.write(sheet.text[: sheet.header_start])
    csv.writer(top, delimiter=sheet.separator, lineterminator="\n").writerow(header)

    def widened(block: pl.DataFrame) -> pl.DataFrame:
        positions = [str(i) for i in range(len(header))]
        missing = (pl.lit(None, pl.String).alias(p) for p in positions if p not in block.columns)
        return block.with_columns(missing).select(positions)

    with replacing(path) as out:
        with path.open("rb") as old:
            out.write(BOM_UTF8 * (old.read(3) == BOM_UTF8) + top.getvalue().encode())
        name = path.stem
        for block in sheet.blocks():
            is_data, block = sheet.is_data(block), widened(block)
            given = sheet.words(columns["take"])
            names = pl.when(is_data & (given != "")).then(given).forward_fill().fill_null(name)
            block = block.with_columns(take=pl.when(is_data).then(names))
            name = block.select(names.last()).item()
            if "take" in new:
                block = block.with_columns(as_text(pl.col("take")).alias(columns["take"]))
            _write(out, widened(_changed(block, columns, changes)), sheet.separator)
        for block in _blocks(added):
            block = block.select(**{column: name for name, column in columns.items()})
            _write(out, widened(block), sheet.separator, decimal_comma)
        if _stamp(path) != stamp:
            raise HandwaveError(f"Another program changed {path} just now. Try again.")


def _changed(
    block: pl.DataFrame, columns: dict[str, str], changes: dict[str, Take | None]
) -> pl.DataFrame:
    deleted = [name for name, take in changes.items() if not take]
    block = block.remove(pl.col("take").is_in(deleted))
    for note in {"label", "label_source"} & columns.keys():
        texts = {name: getattr(take, note) for name, take in changes.items() if take}
        text = pl.col("take").replace_strict(texts, default=None, return_dtype=pl.String)
        cells = pl.when(text.is_null()).then(columns[note]).otherwise(as_text(text))
        block = block.with_columns(cells.alias(columns[note]))
    return block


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
