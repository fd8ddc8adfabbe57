"""Rows of cells, as people, programs and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import polars as pl
from bs4.dammit import UnicodeDammit

from handwave.errors import HandwaveError
from handwave_host.text import shown

MAX_BYTES = 500_000_000
"""The most that one command reads: about 7 million samples, or 20 hours at 100 Hz."""

LINE = "line"
"""The column of a block that holds each row's line number."""

_SEPARATORS = ",;\t|"
_HEADER_LINES = 100
_MAX_HEADER_CHARS = 20_000
_BLOCK_CHARS = 8_000_000  # cells as text take several times the file's size, so work in blocks
_SPARE_COLUMNS = 2

_FORMULA = r"'*[=+\-@\t\r][\s\S]"
_SIGNED_NUMBER = r"^[+-]\d+([.,]\d+)?$"


@dataclass(frozen=True)
class Sheet:
    """A header and the text around it. A column goes by its position, as a string."""

    name: str
    text: str
    separator: str
    header: list[str]
    header_start: int
    body_start: int

    def blocks(self) -> Iterator[pl.DataFrame]:
        """The rows below the header as text, a few megabytes at a time, blank rows included."""
        start = self.body_start
        line = self.text.count("\n", 0, start) + 1
        while start < len(self.text):
            text = self.text[start : _block_end(self.text, start)]
            yield self._parse(text, line)
            start += len(text)
            line += text.count("\n")

    def rows(self) -> Iterator[pl.DataFrame]:
        """The blocks without blank rows, comments and repeats of the header."""
        for block in self.blocks():
            block = block.filter(self.is_data())
            spare = pl.exclude(LINE, *map(str, range(len(self.header))))
            self.refuse(
                block.filter(pl.any_horizontal(spare.str.strip_chars() != "")),
                f"has more cells than the header's {len(self.header)}. Mend or delete that line.",
            )
            yield block

    def is_data(self) -> pl.Expr:
        cells = [cell(str(i)) for i in range(len(self.header))]
        blank = pl.all_horizontal(c == "" for c in cells)
        comment = cells[0].str.starts_with("#") & (cells[-1] == "") & (cells[1] == "")
        repeat = pl.all_horizontal(c == n.strip() for c, n in zip(cells, self.header, strict=True))
        return ~(blank | comment | repeat)

    def columns(self, *names: str) -> dict[str, str]:
        """The column of each of `names` that the header has."""
        found: dict[str, str] = {}
        for position, name in enumerate(map(plain, self.header)):
            if name in found:
                raise HandwaveError(f"{self.name} has two columns named {name}. Rename one.")
            if name in names:
                found[name] = str(position)
        return found

    def words(self, column: str) -> pl.Expr:
        """A column's text as it was before `as_text`, and without padding if the sheet pads."""
        padded = any(name != name.strip() for name in self.header)
        text = cell(column) if padded else pl.col(column).fill_null("")
        return text.str.replace(f"^'({_FORMULA})", "${1}")

    def numbers(self, block: pl.DataFrame, column: str, blanks: bool = False) -> pl.Series:
        """A column's finite numbers. Anything else is an error, but for blanks if allowed."""
        values = block[column].cast(pl.Float64, strict=False)
        if values.null_count() > block[column].null_count():
            values = block.select(number(pl.col(column))).to_series()
        bad = block.filter(~(values.abs() < 1e30).fill_null(False))
        if blanks:
            bad = bad.filter(cell(column) != "")
        if bad.height:
            found = (bad[column][0] or "").strip()
            self.refuse(
                bad,
                f"{shown(self.header[int(column)].strip())} is "
                f"{quoted(found) if found else 'empty'}, not a number. Mend or delete that line.",
            )
        return values

    def refuse(self, rows: pl.DataFrame, problem: str) -> None:
        """Raise an error about the first of `rows`, if there is one."""
        if rows.height:
            raise HandwaveError(f"{self.name}, line {rows[LINE][0]}: {problem}")

    def _parse(self, text: str, line: int) -> pl.DataFrame:
        width = len(self.header) + _SPARE_COLUMNS
        try:
            block = pl.read_csv(
                # The blank first line keeps polars from taking any text for a compressed file.
                f"\n{text}".encode(),
                has_header=False,
                separator=self.separator,
                schema={str(i): pl.String for i in range(width)},
                missing_columns="insert",
                extra_columns="ignore",
                truncate_ragged_lines=True,
            ).slice(1)
        except pl.exceptions.PolarsError as error:
            quoted_cell = rf'"(?:[^"]|"")*+"(?=[{self.separator}\n]|\Z)'
            sound = re.match(rf'(?:[^"]++|(?<![^{self.separator}\n]){quoted_cell})*+', text)
            line += text.count("\n", 0, sound.end() if sound else 0)
            raise HandwaveError(
                f'{self.name}, line {line}: has a stray ". Remove it, or quote the whole cell.'
            ) from error
        lines = pl.int_range(line, line + block.height)
        if '"' in text and block.height < text.count("\n", 0, -1) + 1:
            breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
            lines += breaks.cum_sum() - breaks
        return block.with_columns(lines.alias(LINE))


def read_bytes(path: Path) -> bytes:
    try:
        refuse_size(str(path), path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise HandwaveError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def refuse_size(what: str, size: int) -> None:
    if size > MAX_BYTES:
        raise HandwaveError(
            f"{what}: {size // 10**6:,} MB is over the limit of {MAX_BYTES // 10**6} MB. "
            "Use a part at a time."
        )


def decode(name: str, data: bytes) -> str:
    """A file's text, with a line feed after each line."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text[:1000]:
        raise HandwaveError(f"{name} is not a text file. Save it as CSV.")
    if not text or text.isspace():
        raise HandwaveError(f"{name} is empty. Remove it, or record it again.")
    return re.sub(r"\r+\n?", "\n", text) if "\r" in text else text


def find_header(name: str, text: str, score: Callable[[list[str]], int]) -> Sheet | None:
    """The sheet under the early line that scores best, split at any separator; none scores 0."""
    best, best_score, start = None, 0, 0
    for line in islice(io.StringIO(text[: 10 * _MAX_HEADER_CHARS]), _HEADER_LINES):
        for separator in _SEPARATORS:
            if separator in line and len(line) < _MAX_HEADER_CHARS:
                cells = next(csv.reader([line.rstrip("\n")], delimiter=separator))
                if len(cells) > 1 and (points := score(cells)) > best_score:
                    best = Sheet(name, text, separator, cells, start, start + len(line))
                    best_score = points
        start += len(line)
    return best


def read_sheet(path: Path, required: tuple[str, ...], cure: str) -> Sheet:
    """The sheet in a file whose header has the `required` names."""
    text = decode(str(path), read_bytes(path))
    sheet = find_header(str(path), text, lambda cells: len({*map(plain, cells)} & {*required}))
    found = sheet.columns(*required) if sheet else {}
    if sheet and len(found) == len(required):
        return sheet
    line = text.count("\n", 0, sheet.header_start if sheet else 0) + 1
    missing = ", ".join(name for name in required if name not in found)
    raise HandwaveError(f"{path}, line {line}: the header lacks {missing}. {cure}")


def plain(name: str) -> str:
    """A column's name as Handwave spells it."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def cell(column: str) -> pl.Expr:
    return pl.col(column).fill_null("").str.strip_chars()


def number(text: pl.Expr) -> pl.Expr:
    """Text as a number, with a decimal point or comma; null where it is none."""
    spelled = text.str.strip_chars().str.replace_many([",", "\N{MINUS SIGN}"], [".", "-"])
    return spelled.cast(pl.Float64, strict=False)


def as_text(text: pl.Expr) -> pl.Expr:
    """Text with an apostrophe before whatever a spreadsheet would run as a formula."""
    runs = text.str.contains(f"^{_FORMULA}") & ~text.str.contains(_SIGNED_NUMBER)
    return pl.when(runs).then("'" + text).when(text != "").then(text)


def quoted(text: str) -> str:
    return f"'{shown(text[:40])}{'...' if len(text) > 40 else ''}'"


def _block_end(text: str, start: int) -> int:
    """The first line end a block's length on that is not inside quotes."""
    end = text.find("\n", start + _BLOCK_CHARS) + 1 or len(text)
    quotes = text.count('"', start, end)
    while quotes % 2 and end < len(text):
        closing = text.find('"', end)
        start, end = end, (closing >= 0 and text.find("\n", closing) + 1) or len(text)
        quotes += text.count('"', start, end)
    return end
