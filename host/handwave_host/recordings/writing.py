"""Takes to Handwave's CSV: new files, and changes to files that keep all else in them."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from handwave.errors import HandwaveError
from handwave_host.files import PathLike, locked, replacing, stamp_of
from handwave_host.recordings.journal import Decision, edited, edits_path, read_journal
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
from handwave_host.recordings.sheet import Sheet, as_text, plain
from handwave_host.take import Take

_BLOCK_TAKES = 1000
_MOST_SOUGHT = 50  # names; searching a block for more takes as long as parsing it
_SPLIT_TO_SEEK = 4  # smaller blocks leave less to parse around a take that is sought
_ALWAYS = ("take", "label", "user", "session", TIME, *ACCEL)
_NEXT = "stood_before"  # among removed rows, the column of the take that followed them


def write_takes(path: PathLike, takes: Iterable[Take], label_source: bool = False) -> None:
    """Write the takes as one file, which appears whole or not at all.

    It has the column `label_source` if that is asked for or any take has one.
    """
    with replacing(path) as out:
        write_to(out, named_apart(list(takes)), label_source)


def write_to(out: BinaryIO, takes: Sequence[Take], label_source: bool) -> None:
    wanted = {*_ALWAYS, *_needed(takes), *(["label_source"] * label_source)}
    names = [name for name in COLUMNS if name in wanted]
    out.write(",".join(names).encode() + b"\n")
    for block in _blocks(takes):
        out.write(block.select(names).write_csv(include_header=False).encode())


def append_takes(path: PathLike, takes: Iterable[Take]) -> list[Take]:
    """Add the takes to a file, or make it. Returns them under the names that they got there."""
    with locked(Path(path)):
        revision = Revision(Path(path))
        revision.added = named_apart(list(takes), (t.name for t in takes_in(revision.sheet)))
        with replacing(path) as out:
            revision.write(out)
    return revision.added


def fold_edits(path: PathLike) -> list[Decision]:
    """Write into a file the edits that Handwave 0.1 left in a journal beside it.

    Returns the edits left out because the take had been changed by other means since.
    """
    if not (journal := edits_path(Path(path))).exists():
        return []
    with locked(Path(path)):
        revision = Revision(Path(path))
        stored = takes_in(revision.sheet)
        takes, overruled = edited(stored, read_journal(journal))
        kept = {take.name: take for take in takes}
        revision.changed = {take: kept.get(take.name) for take in {*stored} - {*takes}}
        if revision.changed:
            with replacing(path) as out:
                revision.write(out)
        journal.unlink(missing_ok=True)
    return overruled


@dataclass
class Revision:
    """Changes to one file, which need not exist yet. Writing them keeps its title, its separator,
    its line ends, the order of its columns and the text of every other cell."""

    path: Path
    added: list[Take] = field(default_factory=list)
    changed: dict[Take, Take | None] = field(default_factory=dict)
    """Takes of the file, each with its new label and kind, or with None to remove it."""
    restored: Sheet | None = None
    """Rows that an earlier `write` removed."""
    restored_as: dict[str, str] = field(default_factory=dict)
    """The takes among those rows that go back, and the name that each gets."""

    def __post_init__(self) -> None:
        self.stamp = stamp_of(self.path)
        self.sheet = Sheet(str(self.path), "", ",", list(_ALWAYS), 0, 0)
        self._start = b""
        if self.stamp and self.path.stat().st_size:
            self.sheet = open_recordings(self.path)
            with self.path.open("rb") as file:
                self._start = file.readline(10_000)

    def write(self, out: BinaryIO) -> bytes:
        """Write the whole new file. Returns the rows that were removed, as a file of their own."""
        sheet, known = self.sheet, self.sheet.columns(*COLUMNS)
        restored = takes_in(self.restored) if self.restored else []
        needed = _needed([*self.added, *restored, *filter(None, self.changed.values())])
        header = [*sheet.header, *(n for n in COLUMNS if n in needed and n not in known)]
        columns = {plain(n): str(at) for at, n in enumerate(header) if plain(n) in COLUMNS}
        positions = [str(at) for at in range(len(header))]
        end = "\r\n" if self._start.endswith(b"\r\n") else "\n"
        comma = sheet.separator != "," and bool(re.search(r"\d,\d", sheet.text[-2000:]))

        def widened(rows: pl.DataFrame) -> pl.DataFrame:
            missing = (pl.lit(None, pl.String).alias(p) for p in positions if p not in rows.columns)
            return rows.with_columns(missing)

        def text(rows: pl.DataFrame, *more: str) -> bytes:
            cells = widened(rows).select(*positions, *more)
            return cells.write_csv(
                include_header=False,
                separator=sheet.separator,
                decimal_comma=comma,
                line_terminator=end,
            ).encode()

        def heading(*cells: str) -> bytes:
            line = io.StringIO()
            csv.writer(line, delimiter=sheet.separator, lineterminator=end).writerow(cells)
            return line.getvalue().encode()

        title = sheet.text[: sheet.header_start].replace("\n", end).encode()
        out.write(BOM_UTF8 * self._start.startswith(BOM_UTF8) + title + heading(*header))
        named = as_text(pl.col("take")).alias(columns["take"])
        back, gone = self._restored_rows(header, named), []
        doomed = pl.col("take").is_in([old.name for old, new in self.changed.items() if not new])
        wanted = {*(take.name for take in self.changed), *back.get_column(_NEXT, default=())}
        for part in _named_blocks(
            sheet, self.path.stem, wanted if header == sheet.header else None
        ):
            if isinstance(part, str):
                out.write(
                    (part if part.endswith("\n") else part + "\n").replace("\n", end).encode()
                )
                continue
            block = widened(part)
            block = block if "take" in known else block.with_columns(named)
            block, back = _inserted(_relabelled(block, columns, self.changed), back)
            gone.append(block.select(*positions, "take").filter(doomed | _is_first("take")))
            out.write(text(block.remove(doomed)))
        out.write(text(back) if back.height else b"")
        for block in _blocks(self.added):
            out.write(text(block.select(**{column: name for name, column in columns.items()})))
        if stamp_of(self.path) != self.stamp:
            raise HandwaveError(f"Another program changed {self.path} just now. Try again.")
        if all(self.changed.values()):
            return b""
        following = as_text(pl.when(~doomed).then("take").backward_fill()).alias(_NEXT)
        removed = pl.concat(gone).with_columns(named, following).filter(doomed)
        return heading(*header, _NEXT) + text(removed, _NEXT)

    def _restored_rows(self, header: list[str], named: pl.Expr) -> pl.DataFrame:
        """Under the columns that the file has now."""
        if not (sheet := self.restored):
            return pl.DataFrame()
        was = _positions(sheet.header[:-1])
        cells = {at: pl.col(was[name]) for name, at in _positions(header).items() if name in was}
        name = pl.col("take").replace_strict(self.restored_as, default=None)
        following = sheet.words(str(len(sheet.header) - 1)).alias(_NEXT)
        blocks = (block for block in _named_blocks(sheet, "") if not isinstance(block, str))
        rows = pl.concat(block.select(name, following, **cells) for block in blocks)
        return rows.drop_nulls("take").with_columns(named)


def _positions(header: list[str]) -> dict[tuple[str, int], str]:
    """Each column by its name, and by how often that name has come so far."""
    seen, found = Counter[str](), {}
    for at, name in enumerate(map(plain, header)):
        seen[name] += 1
        found[name, seen[name]] = str(at)
    return found


def _named_blocks(
    sheet: Sheet, name: str, wanted: set[str] | None = None
) -> Iterator[pl.DataFrame | str]:
    """The sheet's blocks, with the name of each row's take. `name` is that of a nameless one.

    A block that plainly holds none of the `wanted` takes comes as its text, which is far quicker.
    """
    column = sheet.columns("take").get("take")
    given = sheet.words(column) if column else pl.lit("")
    sought = wanted if wanted is not None and len(wanted) <= _MOST_SOUGHT else None
    for text, line in sheet.parts(1 if sought is None else _SPLIT_TO_SEEK):
        if sought is not None and name not in sought and not _mentions(text, sought):
            yield text
            continue
        block = sheet.parse(text, line)
        is_data = sheet.is_data(block)
        names = pl.when(is_data & (given != "")).then(given).forward_fill().fill_null(name)
        name = block.select(names.last()).item()
        yield block.with_columns(take=pl.when(is_data).then(names))


def _mentions(text: str, names: set[str]) -> bool:
    starts = (name.partition('"')[0] for name in names if name)  # a quote is written doubled
    return any(start in text and re.search(re.escape(start) + r"(?!\w)", text) for start in starts)


def _is_first(column: str) -> pl.Expr:
    return pl.col(column).is_first_distinct() & pl.col(column).is_not_null()


def _inserted(block: pl.DataFrame, rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`block`, with those of `rows` that stood before one of its takes, and the other rows."""
    if not rows.height:
        return block, rows
    block = block.with_row_index("at")
    places = dict(block.filter(_is_first("take")).select("take", "at").iter_rows())
    at = pl.col(_NEXT).replace_strict(places, default=None, return_dtype=block["at"].dtype)
    rows = rows.with_columns(at=at)
    joined = pl.concat([rows.drop_nulls("at"), block], how="diagonal")
    return joined.sort("at", maintain_order=True), rows.filter(pl.col("at").is_null())


def _relabelled(
    block: pl.DataFrame, columns: dict[str, str], changed: Mapping[Take, Take | None]
) -> pl.DataFrame:
    for note in {"label", "label_source", "kind"} & columns.keys():
        texts = {
            old.name: getattr(new, note)
            for old, new in changed.items()
            if new and (note != "kind" or new.kind != old.kind)  # that column may be the user's
        }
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
