"""Changes to a file of recordings that keep all else in it as its owner saved it."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import polars as pl

from handwave.errors import HandwaveError
from handwave_host.files import PathLike, locked, replacing, stamp_of
from handwave_host.recordings.layout import named_apart, open_recordings
from handwave_host.recordings.parsing import takes_in
from handwave_host.recordings.sheet import Sheet, as_text, plain
from handwave_host.recordings.writing import USUAL_COLUMNS, Dialect
from handwave_host.take import Take

_FIRST_LINE_BYTES = 10_000
_MOST_SOUGHT = 50  # names; searching a block for more takes as long as parsing it
_SPLIT_TO_SEEK = 4  # smaller blocks leave less to parse around a take that is sought

# Besides the file's cells, a block of rows has these columns.
_TAKE = "take"  # the name of the row's take, also where its cell is empty; null if it is no sample
_NEXT = "stood_before"  # of a removed row: the take that followed it


def append_takes(path: PathLike, takes: Iterable[Take]) -> list[Take]:
    """Add the takes to a file, or make it. Returns them under the names that they got there."""
    with locked(Path(path)):
        revision = Revision(Path(path))
        revision.added = named_apart(list(takes), (t.name for t in takes_in(revision.sheet)))
        revision.save()
    return revision.added


class Revision:
    """Changes to one file, which need not exist yet. Writing them keeps its title, its separator,
    its line ends, the order of its columns and the text of every other cell."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.added: list[Take] = []
        self.changed: dict[Take, Take | None] = {}
        """Takes of the file, each with its new label and kind, or with None to remove it."""
        self.restored: Sheet | None = None
        """Rows that an earlier `write` removed."""
        self.restored_as: dict[str, str] = {}
        """The takes among those rows that go back, and the name that each gets."""

        self._stamp = stamp_of(path)
        self.sheet, self._first_line = Sheet(str(path), list(USUAL_COLUMNS)), b""
        if self._stamp and path.stat().st_size:
            self.sheet = open_recordings(path)
            with path.open("rb") as file:
                self._first_line = file.readline(_FIRST_LINE_BYTES)

    def dialect(self) -> Dialect:
        """That of the new file."""
        restored = takes_in(self.restored) if self.restored else []
        takes = [*self.added, *restored, *filter(None, self.changed.values())]
        return Dialect.of(self.sheet, takes, "\r\n" if self._first_line.endswith(b"\r\n") else "\n")

    def save(self) -> None:
        with replacing(self.path) as out:
            self.write(out)

    def write(self, out: BinaryIO) -> bytes:
        """Write the whole new file. Returns the rows that were removed, as a file of their own."""
        dialect = self.dialect()
        title = self.sheet.text[: self.sheet.header_start].replace("\n", dialect.line_end)
        out.write(BOM_UTF8 if self._first_line.startswith(BOM_UTF8) else b"")
        out.write(title.encode() + dialect.header_row())
        removed = self._write_stored_rows(out, dialect)
        out.writelines(dialect.rows_of(self.added))
        if stamp_of(self.path) != self._stamp:
            raise HandwaveError(f"Another program changed {self.path} just now. Try again.")
        return removed

    def _write_stored_rows(self, out: BinaryIO, dialect: Dialect) -> bytes:
        removed_names = [old.name for old, new in self.changed.items() if not new]
        is_removed = pl.col(_TAKE).is_in(removed_names)
        returning = self._restored_rows(dialect)
        touched = {*(take.name for take in self.changed), *returning.get_column(_NEXT, default=())}
        gains_columns = dialect.header != self.sheet.header
        outline = []  # the removed rows, and the first row of every other take
        for part in _blocks(self.sheet, self.path.stem, None if gains_columns else touched):
            if isinstance(part, str):
                whole_lines = part if part.endswith("\n") else part + "\n"
                out.write(whole_lines.replace("\n", dialect.line_end).encode())
                continue
            block = self._relabelled(dialect.widened(part), dialect)
            if not self.sheet.columns("take"):
                block = _with_names_written(block, dialect)
            block, returning = _inserted(block, returning)
            outline.append(block.select(*dialect.positions, _TAKE).filter(is_removed | _is_first()))
            out.write(dialect.spelled(block.remove(is_removed)))
        if returning.height:
            out.write(dialect.spelled(returning))
        return _as_own_file(pl.concat(outline), is_removed, dialect) if removed_names else b""

    def _relabelled(self, block: pl.DataFrame, dialect: Dialect) -> pl.DataFrame:
        columns = dialect.columns
        for note in {"label", "label_source", "kind"} & columns.keys():
            texts = {
                old.name: getattr(new, note)
                for old, new in self.changed.items()
                if new and (note != "kind" or new.kind != old.kind)  # that column may be the user's
            }
            text = pl.col(_TAKE).replace_strict(texts, default=None, return_dtype=pl.String)
            cells = pl.when(text.is_null()).then(columns[note]).otherwise(as_text(text))
            block = block.with_columns(cells.alias(columns[note]))
        return block

    def _restored_rows(self, dialect: Dialect) -> pl.DataFrame:
        """Under the columns that the file has now."""
        if not (sheet := self.restored):
            return pl.DataFrame()
        *header, _ = sheet.header
        before, now = _positions(header), _positions(dialect.header)
        cells = {now[name]: pl.col(before[name]) for name in now if name in before}
        name = pl.col(_TAKE).replace_strict(self.restored_as, default=None)
        following = sheet.words(str(len(header))).alias(_NEXT)
        blocks = (block for block in _blocks(sheet, "") if not isinstance(block, str))
        rows = pl.concat(block.select(name, following, **cells) for block in blocks)
        return _with_names_written(rows.drop_nulls(_TAKE), dialect)


def _blocks(
    sheet: Sheet, nameless: str, touched: Collection[str] | None = None
) -> Iterator[pl.DataFrame | str]:
    """The sheet's rows with the column _TAKE. Rows above the first name are the take `nameless`.

    A block that plainly holds none of the `touched` takes comes as its text, which is far quicker.
    """
    column = sheet.columns("take").get("take")
    given = sheet.words(column) if column else pl.lit("")
    latest = nameless
    sought = touched if touched is not None and len(touched) <= _MOST_SOUGHT else None
    for text, line in sheet.parts(1 if sought is None else _SPLIT_TO_SEEK):
        if sought is not None and latest not in sought and not _mentions(text, sought):
            yield text
            continue
        block = sheet.parse(text, line)
        is_data = sheet.is_data(block)
        names = pl.when(is_data & (given != "")).then(given).forward_fill().fill_null(latest)
        latest = block.select(names.last()).item()
        yield block.with_columns(pl.when(is_data).then(names).alias(_TAKE))


def _mentions(text: str, names: Collection[str]) -> bool:
    starts = (name.partition('"')[0] for name in names if name)  # a file doubles its quotes
    return any(start in text and re.search(re.escape(start) + r"(?!\w)", text) for start in starts)


def _positions(header: list[str]) -> dict[tuple[str, int], str]:
    """Each column by its name, and by how often that name has come so far."""
    seen, found = Counter[str](), {}
    for at, name in enumerate(map(plain, header)):
        seen[name] += 1
        found[name, seen[name]] = str(at)
    return found


def _is_first() -> pl.Expr:
    return pl.col(_TAKE).is_first_distinct() & pl.col(_TAKE).is_not_null()


def _with_names_written(rows: pl.DataFrame, dialect: Dialect) -> pl.DataFrame:
    return rows.with_columns(as_text(pl.col(_TAKE)).alias(dialect.columns["take"]))


def _inserted(block: pl.DataFrame, rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`block`, with those of `rows` that stood before one of its takes, and the other rows."""
    if not rows.height:
        return block, rows
    block = block.with_row_index("at")
    places = dict(block.filter(_is_first()).select(_TAKE, "at").iter_rows())
    at = pl.col(_NEXT).replace_strict(places, default=None, return_dtype=block["at"].dtype)
    rows = rows.with_columns(at=at)
    joined = pl.concat([rows.drop_nulls("at"), block], how="diagonal")
    return joined.sort("at", maintain_order=True), rows.filter(pl.col("at").is_null())


def _as_own_file(outline: pl.DataFrame, is_removed: pl.Expr, dialect: Dialect) -> bytes:
    """The removed rows, with a last column that says where they stood."""
    following = as_text(pl.when(~is_removed).then(_TAKE).backward_fill())
    wider = replace(dialect, header=[*dialect.header, _NEXT])
    rows = _with_names_written(outline, dialect).with_columns(following.alias(wider.positions[-1]))
    return wider.header_row() + wider.spelled(rows.filter(is_removed))
