"""Rows of cells, as people, programs and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from handwave.errors import HandwaveError
from handwave_host.files import read_bytes
from handwave_host.numeric import Floats
from handwave_host.text import quoted, shown

MAX_LINES = 10_000_000

LARGEST = 1e30
"""A number beyond this is damage. Up to it, sums and squares cannot overflow."""

SEPARATORS = ",;\t|"

MEND = "Mend or delete that line."

LINE = "line"
"""The column of a block that holds each row's line number."""

_SURPLUS = "surplus"  # the column of whatever a row holds beyond the header's width

_HEADER_LINES = 100  # in which a header is sought
_MAX_HEADER_CHARS = 20_000
_MAX_COLUMNS = 300
_PROBED_CHARS, _BINARY_SHARE = 1000, 0.05  # of NULs; a serial log may start with a few
_BLOCK_CHARS = 4_000_000  # cells as text take several times the file's size, so work in blocks

_LETTER = re.compile(r"[^\W\d_]")
_FORMULA = r"'*[=+\-@\t\r][\s\S]"
_SIGNED_NUMBER = r"^[+-]\d+([.,]\d+)?$"


@dataclass(frozen=True)
class Sheet:
    """A header and the text around it. A column goes by its position, as a string."""

    name: str
    header: list[str]
    separator: str = ","
    text: str = ""
    header_start: int = 0
    body_start: int = 0

    @property
    def header_line(self) -> int:
        return self.text.count("\n", 0, self.header_start) + 1

    def parts(self, split: int = 1) -> Iterator[tuple[str, int]]:
        """The text below the header in blocks, each with the number of its first line.

        A block is `split` times smaller than usual.
        """
        start = self.body_start
        line = self.header_line + 1
        while start < len(self.text):
            text = self.text[start : _block_end(self.text, start, _BLOCK_CHARS // split)]
            yield text, line
            start += len(text)
            line += _line_ends(text)

    def rows(self) -> Iterator[pl.DataFrame]:
        """Blocks of cells as text, without blank rows, comments and repeats of the header."""
        for text, line in self.parts():
            block = self.parse(text, line)
            if _SURPLUS in block.columns:
                self.refuse(
                    block.filter(cell(_SURPLUS) != ""),
                    f"has more cells than the header's {len(self.header)}. {MEND}",
                )
            is_data = self.is_data(block)
            yield block if is_data.all() else block.filter(is_data)

    def is_data(self, block: pl.DataFrame) -> pl.Series:
        # A column of nothing but numbers proves at little cost that every row is data.
        probes = (block[str(i)] for i in range(len(self.header) - 1, 0, -1)[:3])
        if not any(map(is_all_numbers, probes)):
            return block.select(_is_data(tuple(self.header))).to_series()
        return pl.Series(np.ones(block.height, bool))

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

    def numbers(self, block: pl.DataFrame, column: str, blanks: bool = False) -> Floats:
        """A column's finite numbers. Anything else is an error, but for blanks (NaN) if allowed."""
        values = as_numbers(block[column]).to_numpy(writable=True)
        sound = np.abs(values) < LARGEST
        if sound.all():
            return values
        bad = block.filter(~sound)
        if blanks:
            bad = bad.filter(cell(column) != "")
        if bad.height:
            found = (bad[column][0] or "").strip()
            self.refuse(
                bad,
                f"{shown(self.header[int(column)].strip())} is "
                f"{quoted(found) if found else 'empty'}, not a number. {MEND}",
            )
        return values

    def refuse(self, rows: pl.DataFrame, problem: str) -> None:
        """Raise an error about the first of `rows`, if there is one."""
        if rows.height:
            raise HandwaveError(f"{self.name}, line {rows[LINE][0]}: {problem}")

    def parse(self, text: str, line: int) -> pl.DataFrame:
        """The cells of a block whose first line has that number, blank rows included."""
        schema = {str(i): pl.String for i in range(len(self.header))}
        try:
            block = pl.read_csv(
                # A first row of known width, which polars cannot take for a compressed file.
                f"{self.separator * (len(schema) - 1)}\n{text}".encode(),
                has_header=False,
                separator=self.separator,
                schema=schema,
            ).slice(1)
        except pl.exceptions.PolarsError:
            return self._parse_irregular(text, line)
        if block.height != _line_ends(text[:-1]) + 1:
            return self._parse_irregular(text, line)
        return block.hstack([pl.Series(LINE, np.arange(line, line + block.height))])

    def _parse_irregular(self, text: str, first: int) -> pl.DataFrame:
        """For long rows, stray quotes and cells of several lines, where polars tells no line."""
        width = len(self.header)
        reader = csv.reader(io.StringIO(text), delimiter=self.separator, strict=True)
        rows, line = [], first
        try:
            for cells in reader:
                padded = cells[:width] + [""] * (width - len(cells))
                rows.append([*(c or None for c in padded), "".join(cells[width:]), line])
                line = first + reader.line_num
        except csv.Error as error:
            raise HandwaveError(
                f"{self.name}, line {line}: a cell's quotes do not close at its end. {MEND}"
            ) from error
        schema = dict.fromkeys([*map(str, range(width)), _SURPLUS], pl.String)
        return pl.DataFrame(rows, {**schema, LINE: pl.Int64}, orient="row")


@lru_cache
def _is_data(header: tuple[str, ...]) -> pl.Expr:
    cells = [cell(str(i)) for i in range(len(header))]
    rest_blank = pl.all_horizontal(c == "" for c in cells[1:])
    blank_or_comment = rest_blank & ((cells[0] == "") | cells[0].str.starts_with("#"))
    repeat = pl.all_horizontal(c == n.strip() for c, n in zip(cells, header, strict=True))
    return ~(blank_or_comment | repeat)


def decode(name: str, data: bytes) -> str:
    """A file's text, with a line feed after each line."""
    text = data.decode() if data.isascii() else _unicode(data)
    start = text[:_PROBED_CHARS]
    if start.count("\0") > _BINARY_SHARE * len(start):
        raise HandwaveError(f"{name} is not a text file. Save it as CSV.")
    if not text or text.isspace():
        raise HandwaveError(f"{name} is empty. Remove it, or record it again.")
    text = re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text
    if len(text) > MAX_LINES and _line_ends(text) > MAX_LINES:
        raise HandwaveError(f"{name} is over the limit of {MAX_LINES:,} lines. Split it.")
    return text


def _unicode(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit  # takes a quarter of a short command's time to import

    encodings = ["utf-8", "windows-1252", "latin-1"]
    return UnicodeDammit(data, user_encodings=encodings).unicode_markup or ""


def find_header(name: str, text: str, accept: Callable[[list[str]], object]) -> Sheet | None:
    """The sheet under the first early line that is accepted when split at some separator."""
    start = 0
    for _ in range(_HEADER_LINES):
        end = text.find("\n", start) + 1 or len(text)
        line = text[start:end].rstrip("\n") if end - start < _MAX_HEADER_CHARS else ""
        present = [mark for mark in SEPARATORS if mark in line] if _LETTER.search(line) else []
        for separator in sorted(present, key=line.count, reverse=True):
            cells = next(csv.reader([line], delimiter=separator))
            if 1 < len(cells) <= _MAX_COLUMNS and accept(cells):
                return Sheet(name, cells, separator, text, start, end)
        if (start := end) == len(text):
            break
    return None


def read_sheet(path: Path, required: tuple[str, ...], cure: str) -> Sheet:
    """The sheet in a file whose header has the `required` names."""
    name = str(path)
    text = decode(name, read_bytes(path))
    if sheet := find_header(name, text, lambda cells: {*required} <= {*map(plain, cells)}):
        return sheet
    sheet = find_header(name, text, lambda cells: {*required} & {*map(plain, cells)})
    missing = ", ".join(n for n in required if not sheet or n not in sheet.columns(n))
    line = sheet.header_line if sheet else 1
    raise HandwaveError(f"{path}, line {line}: the header lacks {missing}. {cure}")


@lru_cache(4096)
def plain(name: str) -> str:
    """A column's name as Handwave spells it."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def cell(column: str) -> pl.Expr:
    return pl.col(column).fill_null("").str.strip_chars()


def number(text: pl.Expr) -> pl.Expr:
    """Text as a number, with a decimal point or comma; null where it is none."""
    spelled = text.str.strip_chars().str.replace_many([",", "\N{MINUS SIGN}"], [".", "-"])
    return spelled.cast(pl.Float64, strict=False)


def as_numbers(cells: pl.Series) -> pl.Series:
    """`number` for a whole column, and quicker where all its numbers are plain ones."""
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() == cells.null_count():
        return numbers
    return pl.select(number(pl.lit(cells))).to_series()


def is_all_numbers(cells: pl.Series) -> bool:
    """Whether every cell is a plain number. It is quick, and spares slower checks."""
    return not cells.cast(pl.Float64, strict=False).has_nulls()


def as_text(text: pl.Expr) -> pl.Expr:
    """Text with an apostrophe before whatever a spreadsheet would run as a formula."""
    runs = text.str.contains(f"^{_FORMULA}") & ~text.str.contains(_SIGNED_NUMBER)
    return pl.when(runs).then("'" + text).when(text != "").then(text)


def _line_ends(text: str) -> int:
    """`str.count` takes five times as long."""
    blocks = (text[at : at + _BLOCK_CHARS].encode() for at in range(0, len(text), _BLOCK_CHARS))
    return sum(int(np.count_nonzero(np.frombuffer(b, np.uint8) == ord("\n"))) for b in blocks)


def _block_end(text: str, start: int, chars: int) -> int:
    """The first line end at least `chars` on that is not inside quotes."""
    end = text.find("\n", start + chars) + 1 or len(text)
    quotes = text.count('"', start, end) if text.find('"', start, end) >= 0 else 0  # find is quick
    while quotes % 2 and end < len(text):
        closing = text.find('"', end)
        start, end = end, (closing >= 0 and text.find("\n", closing) + 1) or len(text)
        quotes += text.count('"', start, end)
    return end
