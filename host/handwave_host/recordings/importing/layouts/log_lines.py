"""The lines of a serial log, taken apart.

A line's *shape* is its text with each number replaced by `#`. Its own `#` becomes `%`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from handwave_host.recordings.importing import columns
from handwave_host.recordings.importing.layouts.cells import trace_in
from handwave_host.recordings.importing.layouts.unnamed import LABEL, LabelPlace
from handwave_host.recordings.importing.trace import File, Trace
from handwave_host.recordings.sheet import LINE, Sheet

_NUMBER = r"[-+]?(?-u:\b)[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"  # but not the 6050 of MPU6050
_PARTS = re.compile(r"(?s:.{1,2000000})[^\n]*\n?|\A")  # whole lines, a few megabytes at a time
_MAX_LINE_CHARS = 2000
_DAMAGED = "##"  # the shape of a longer line, which is neither a sample's nor a message's
_BLOCK_SAMPLES = 50_000
_STAMP = "log time"


@dataclass(frozen=True)
class Log:
    """How a log prints its samples."""

    prefix: str
    """A pattern for what stands before each line, with groups for a time and a tag. Or empty."""
    has_decimal_comma: bool
    label: LabelPlace | None
    shapes: tuple[str, ...] = ()
    """Of the lines that make up one sample, in their order."""
    names: tuple[str, ...] = ()
    """Of a sample's numbers."""
    is_assumed: bool = False
    """Whether those names are only the usual ones, since the log has none."""

    @property
    def width(self) -> int:
        """How many numbers a sample has."""
        return "".join(self.shapes).count("#")

    def lines(self, text: str) -> pl.DataFrame:
        """A row for each line, with its `text`, its `shape`, its count of `numbers` and its LINE.
        If the log has them, also with its prefix's time and `tag`, and with its LABEL."""
        parts = (part[0].removesuffix("\n") for part in _PARTS.finditer(text))
        lines = pl.concat([self._lines(part) for part in parts], rechunk=False)
        return lines.with_columns(pl.int_range(1, pl.len() + 1).alias(LINE))

    def _lines(self, text: str) -> pl.DataFrame:
        line = pl.col("text")
        lines = pl.LazyFrame({"text": [text]}).select(line.str.split("\n").explode())
        if self.prefix:
            lines = lines.with_columns(
                line.str.extract(self.prefix, 1).alias(_STAMP),
                tag=line.str.extract(self.prefix, 2),
                text=line.str.replace(self.prefix, "${2}: ").str.strip_prefix(": "),
            )
        plain = _with_decimal_points(line) if self.has_decimal_comma else line
        lines = lines.with_columns(
            text=plain.str.replace_many({'"': "", "^": "", "#": "%", "\N{MINUS SIGN}": "-"})
        )
        if self.label:
            lines = self.label.lifted(lines.collect()).lazy()
        shape = line.str.replace_all(rf"\s*{_NUMBER}\s*", "#").str.strip_chars(" \t,;|")
        is_short = line.str.len_bytes() < _MAX_LINE_CHARS
        lines = lines.with_columns(shape=pl.when(is_short).then(shape).otherwise(pl.lit(_DAMAGED)))
        numbers = pl.col("shape").str.count_matches("#", literal=True)
        return lines.with_columns(numbers=numbers).collect()

    def whole_samples(self, lines: pl.DataFrame) -> pl.DataFrame:
        """The lines that make up whole samples. Damaged ones are passed over in silence."""
        lines = lines.filter(pl.col("shape").is_in(self.shapes))
        starts = pl.all_horizontal(
            pl.col("shape").shift(-turn).eq_missing(shape) for turn, shape in enumerate(self.shapes)
        )
        return lines.filter(
            pl.any_horizontal(starts.shift(n, fill_value=False) for n in range(len(self.shapes)))
        )

    def trace(self, file: File, samples: pl.DataFrame) -> Trace:
        """The trace in the lines of whole samples."""
        # The log's own time is coarser than one that is printed with the sample.
        wanted = [LABEL] if columns.find_clocks(list(self.names)) else [LABEL, _STAMP]
        lifted = [name for name in wanted if name in samples.columns]
        header = [*self.names, *(f"{name} (ms)" if name == _STAMP else name for name in lifted)]
        sheet = Sheet(file.source.name, header)
        return trace_in(file, sheet, self._blocks(samples, lifted))

    def _blocks(self, samples: pl.DataFrame, lifted: list[str]) -> Iterator[pl.DataFrame]:
        turns, width = len(self.shapes), self.width
        for part in samples.iter_slices(_BLOCK_SAMPLES * turns):
            numbers = pl.lit(numbers_in(part))
            cells = [numbers.gather_every(width, offset) for offset in range(width)]
            cells += [pl.col(name).gather_every(turns) for name in lifted]
            named = (column.alias(str(at)) for at, column in enumerate(cells))
            yield part.select(*named, pl.col(LINE).gather_every(turns))


def _with_decimal_points(line: pl.Expr) -> pl.Expr:
    """Where numbers are quoted, the commas between them are separators and stay."""
    unquoted = line.str.replace_all(r'"(-?\d+),(\d+)"', "${1}.${2}")
    everywhere = line.str.replace_all(r"(\d),(\d)", "${1}.${2}")
    return pl.when(unquoted != line).then(unquoted).otherwise(everywhere)


def numbers_in(lines: pl.DataFrame) -> pl.Series:
    """The text of every number in the lines, in their order."""
    return lines.select(pl.col("text").str.extract_all(_NUMBER).explode()).to_series()
