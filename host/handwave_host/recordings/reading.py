"""Handwave's CSV files to takes."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from handwave.errors import HandwaveError
from handwave_host.files import PathLike
from handwave_host.progress import track
from handwave_host.recordings.layout import (
    ACCEL,
    COLUMNS,
    GYRO,
    NOTES,
    TIME,
    named_apart,
    open_recordings,
)
from handwave_host.recordings.sheet import LINE, Sheet, quoted, refuse_size
from handwave_host.take import Take

Sources = PathLike | Iterable[PathLike]


def read_takes(sources: Sources) -> list[Take]:
    """The takes in CSV files and folders of them, in order and under distinct names."""
    files = track(find_files(sources), "Reading")
    return named_apart([take for path in files for take in takes_in(open_recordings(path))])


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
    columns = sheet.columns(*COLUMNS)
    if 0 < len(missing := [name for name in GYRO if name not in columns]) < 3:
        raise HandwaveError(
            f"{sheet.name}: the header lacks {', '.join(missing)}. "
            "Give all three of the gyroscope's columns, or none."
        )
    axes = ACCEL if missing else ACCEL + GYRO
    blocks = [_typed(sheet, block, columns, axes) for block in sheet.rows()]
    if not any(block.height for block in blocks):
        return []
    name = pl.col("take").forward_fill().fill_null(Path(sheet.name).stem)
    rows = pl.concat(blocks).with_columns(name)
    if rows["take"].rle_id().max() != rows["take"].n_unique() - 1:
        rows = rows.sort(pl.col(LINE).min().over("take"), maintain_order=True)
    _check(sheet, rows)

    heads = rows.group_by("take", maintain_order=True).agg(
        pl.len(), pl.col(LINE).first(), pl.col(NOTES).drop_nulls().first()
    )
    times = rows[TIME].to_numpy(writable=True)
    samples = rows.select(axes).to_numpy(order="c", writable=True)
    takes, start = [], 0
    for take, length, line, *notes in heads.iter_rows():
        part = slice(start, start + length)
        width = 3 if np.isnan(samples[start, -1]) else 6
        label, user, session, source = (note or "" for note in notes)
        values = np.ascontiguousarray(samples[part, :width])
        origin = f"{sheet.name}, line {line}"
        takes.append(Take(take, times[part], values, label, user, session, source, origin))
        start += length
    return takes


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
    same_take = pl.col("take") == pl.col("take").shift()
    sheet.refuse(
        rows.filter(same_take & (pl.col(TIME).diff() < 0)),
        "time runs backwards. If a new take starts here, give it a name of its own under take.",
    )
    if GYRO[0] in rows.columns:
        blanks = pl.sum_horizontal(pl.col(GYRO).is_null())
        sheet.refuse(
            rows.filter((blanks % 3 > 0) | (same_take & (blanks != blanks.shift()))),
            "the gyroscope's cells are filled in only part of the take. Mend or delete that line.",
        )
    for name in NOTES:
        noted = rows.select("take", name, LINE).drop_nulls()
        changes = noted.filter(same_take & (pl.col(name) != pl.col(name).shift()))
        if changes.height:
            sheet.refuse(
                changes,
                f"the {name} of take {quoted(changes['take'][0])} changes to "
                f"{quoted(changes[name][0])}. Give each take a name of its own under take.",
            )
