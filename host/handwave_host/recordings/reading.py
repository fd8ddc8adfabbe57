"""Handwave's CSV files to takes."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np
import polars as pl

from handwave.errors import HandwaveError
from handwave_host.files import PathLike
from handwave_host.progress import track
from handwave_host.recordings.journal import Edits, edited
from handwave_host.recordings.layout import (
    ACCEL,
    COLUMNS,
    GYRO,
    NOTES,
    TIME,
    named_apart,
    open_recordings,
)
from handwave_host.recordings.sheet import LINE, MEND, Sheet, quoted, refuse_size
from handwave_host.take import Take

Sources = PathLike | Iterable[PathLike]

_BATCH_CHARS = 4_000_000
_MAX_PAUSE_S = 600


def read_takes(sources: Sources) -> list[Take]:
    """The takes in CSV files and folders of them, in order, as edited, under distinct names."""
    files = find_files(sources)
    # Journals first: an edit that is folded in meanwhile does no harm when applied again.
    journals = [Edits(path).steps() for path in files]
    sheets = map(open_recordings, track(files, "Reading"))
    stored = (takes for batch in _batches(sheets) for takes in _takes_in_each(batch))
    current = (edited(takes, steps)[0] for takes, steps in zip(stored, journals, strict=True))
    return named_apart([take for takes in current for take in takes])


def find_files(sources: Sources, suffixes: Collection[str] = (".csv",)) -> list[Path]:
    """The files named, and those with one of `suffixes` anywhere in the folders named, once each.

    Hidden files and folders are passed over.
    """
    files: dict[Path, Path] = {}
    for source in map(Path, [sources] if isinstance(sources, str | os.PathLike) else sources):
        if not source.exists():
            raise HandwaveError(f"{source} does not exist. Check the path.")
        found = sorted(_walk(source, suffixes)) if source.is_dir() else [source]
        if not found:
            raise HandwaveError(
                f"{source} holds no {' or '.join(suffixes)} file. Name a folder of recordings."
            )
        for path in found:
            files.setdefault(path.resolve(), path)
    refuse_size("The recordings", sum(path.stat().st_size for path in files.values()))
    return list(files.values())


def _walk(folder: Path, suffixes: Collection[str]) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_hidden(name)]
        paths = (Path(parent, name) for name in names if not is_hidden(name))
        yield from (path for path in paths if path.suffix.lower() in suffixes and path.is_file())


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))


def takes_in(sheet: Sheet) -> list[Take]:
    """The takes as the file stores them, without pending edits."""
    return _takes_in_each([sheet])[0]


def _batches(sheets: Iterable[Sheet]) -> Iterator[list[Sheet]]:
    """Runs of small files with one header, which cost polars no more than one file does."""
    for _, alike in groupby(sheets, lambda sheet: (sheet.header, sheet.separator)):
        batch: list[Sheet] = []
        size = 0
        for sheet in alike:
            size += len(sheet.text)
            if batch and size > _BATCH_CHARS:
                yield batch
                batch, size = [], len(sheet.text)
            batch.append(sheet)
        yield batch


def _takes_in_each(sheets: list[Sheet]) -> list[list[Take]]:
    if len(sheets) == 1:
        return _split(_rows(sheets[0], [0]), sheets, [sheets[0].header_line + 1])
    bodies = [sheet.text[sheet.body_start :] + "\n" for sheet in sheets]
    starts = list(accumulate((body.count("\n") for body in bodies[:-1]), initial=2))
    joined = replace(sheets[0], text="".join(bodies), header_start=0, body_start=0)
    try:
        return _split(_rows(joined, starts), sheets, starts)
    except HandwaveError:
        return [takes_in(sheet) for sheet in sheets]  # for the right file and line in the message


def _rows(sheet: Sheet, starts: list[int]) -> pl.DataFrame:
    """Checked rows, each take's together. `starts` are the lines at which each file begins."""
    columns = sheet.columns(*COLUMNS)
    if 0 < len(missing := [name for name in GYRO if name not in columns]) < 3:
        raise HandwaveError(
            f"{sheet.name}, line {sheet.header_line}: the header lacks {', '.join(missing)}. "
            "Give all three of the gyroscope's columns, or none."
        )
    axes = ACCEL if missing else ACCEL + GYRO
    blocks = [_typed(sheet, block, columns, axes) for block in sheet.rows()]
    if not any(block.height for block in blocks):
        return pl.DataFrame()
    rows = pl.concat(blocks)
    rows = rows.with_columns(file=pl.Series(starts).search_sorted(rows[LINE], "right") - 1)
    if rows["take"].has_nulls():
        rows = rows.with_columns(pl.col("take").forward_fill().over("file"))
    rows = rows.with_columns(id=pl.col(LINE).min().over("file", "take"))
    if not rows["id"].is_sorted():
        rows = rows.sort("id", maintain_order=True)
    _check(sheet, rows)
    return rows


def _split(rows: pl.DataFrame, sheets: list[Sheet], starts: list[int]) -> list[list[Take]]:
    takes: list[list[Take]] = [[] for _ in sheets]
    if rows.is_empty():
        return takes
    heads = rows.group_by("id", maintain_order=True).agg(
        pl.len(), pl.col("file", "take", *NOTES).drop_nulls().first()
    )
    times = rows[TIME].to_numpy(writable=True)
    axes = [axis for axis in ACCEL + GYRO if axis in rows.columns]
    samples = rows.select(axes).to_numpy(order="c", writable=True)
    start = 0
    for line, length, file, name, *notes in heads.iter_rows():
        sheet, part = sheets[file], slice(start, start + length)
        width = 3 if np.isnan(samples[start, -1]) else 6
        take = Take(
            name or Path(sheet.name).stem,
            times[part],
            np.ascontiguousarray(samples[part, :width]),
            origin=f"{sheet.name}, line {line - starts[file] + sheet.header_line + 1}",
            **{key: note or "" for key, note in zip(NOTES, notes, strict=True)},
        )
        takes[file].append(take)
        start += length
    return [named_apart(of_file) for of_file in takes]


def _typed(
    sheet: Sheet, block: pl.DataFrame, columns: dict[str, str], axes: tuple[str, ...]
) -> pl.DataFrame:
    def words(name: str) -> pl.Expr:
        text = sheet.words(columns[name]) if name in columns else pl.lit("")
        text = text if name == "take" else text.str.strip_chars()
        return pl.when(text != "").then(text).cast(pl.Categorical).alias(name)

    return block.select(
        LINE,
        *map(words, ("take", *NOTES)),
        sheet.numbers(block, columns[TIME]).alias(TIME),
        *(sheet.numbers(block, columns[a], a in GYRO).cast(pl.Float32).alias(a) for a in axes),
    )


def _check(sheet: Sheet, rows: pl.DataFrame) -> None:
    same_take = pl.col("id") == pl.col("id").shift()
    sheet.refuse(
        rows.filter(same_take & (pl.col(TIME).diff() < 0)),
        "time runs backwards. If a new take starts here, give it a name of its own under take.",
    )
    steps = rows.select("id", LINE, step=pl.when(same_take).then(pl.col(TIME).diff()))
    sheet.refuse(
        steps.filter(pl.col("step") > _MAX_PAUSE_S),
        f"time jumps by over {_MAX_PAUSE_S // 60} minutes inside a take. {MEND}",
    )
    paces = steps.group_by("id", maintain_order=True).agg(
        pl.len(), pl.col(LINE).first(), pl.col("step").median()
    )
    sheet.refuse(
        paces.filter((pl.col("len") >= 5) & (pl.col("step") >= 1)),
        "this take's samples are seconds apart. If time_s is in another unit, "
        "rename it and convert the file with handwave import.",
    )
    if GYRO[0] in rows.columns:
        blanks = pl.sum_horizontal(pl.col(GYRO).is_null())
        sheet.refuse(
            rows.filter((blanks % 3 > 0) | (same_take & (blanks != blanks.shift()))),
            f"the gyroscope's cells are filled in only part of the take. {MEND}",
        )
    for name in NOTES:
        noted = rows.select("id", name, LINE).drop_nulls()
        changes = noted.filter(same_take & (pl.col(name) != pl.col(name).shift()))
        if changes.height:
            sheet.refuse(
                changes,
                f"the {name} changes to {quoted(changes[name][0])} inside a take. "
                "Give each take a name of its own under take.",
            )
