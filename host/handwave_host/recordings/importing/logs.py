"""Serial logs: lines of numbers among whatever else a sketch prints.

A line's *shape* is its text with each number replaced by `#`. The commonest shapes are the samples.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from handwave.errors import HandwaveError
from handwave_host.recordings.importing import columns
from handwave_host.recordings.importing.headed import from_blocks, header_in
from handwave_host.recordings.importing.trace import File, Trace
from handwave_host.recordings.importing.unnamed import LABEL, LabelPlace, find_label, usual_names
from handwave_host.recordings.sheet import LINE, MEND, Sheet, quoted

_NUMBER = r"[-+]?(?-u:\b)[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_UNIT = re.compile(
    r"(?:m/s(?:2|²|/s)|(?:rad(?:ians?)?|deg(?:rees?)?|°)/s(?:ec)?|m?dps|mg|g|ms|us|s)(?![\w:=/])"
)
_WORD = "[A-Za-z]{3,}"
_MAX_LINE_CHARS = 2000
_HEAD_CHARS = 20_000
_PARTS = re.compile(r"(?s:.{0,2000000})[^\n]*\n?")  # whole lines, a few megabytes at a time
_BLOCK_SAMPLES = 50_000
_STUDIED_SAMPLES = 20_000
_MOST_SHAPES = 30  # of lines with one number each
_ADD_HEADER = "Add a first line that names the columns, such as time_ms,ax,ay,az,gx,gy,gz."

_STAMP = "log time"
_PREFIXES = (
    r"^[EWIDV] \(([\d:.]+)\) ([^:\n]*): ?",  # ESP-IDF: I (900) tag:
    r"^\[ *(\d+)\]\[[EWIDV]\]\[[^\]\n]*\] ([^:\n]*): ?",  # Arduino: [900][I][main.cpp:9] loop():
    r"^\[(\d\d:\d\d:\d\d\.\d+),\d+\] <\w+> ([^:\n]*): ?",  # Zephyr: [00:00:00.900,000] <inf> tag:
)
"""What logging puts before a line. The groups are its time and the tag of what printed it."""
_CLOCK = r"^\[?(?:\d+[-/.]\d+[-/.]\d+[T ,;\t]+)?(\d\d?:\d\d:\d\d(?:\.\d+)?)Z?\]?[ ,;\t]+()"
"""A time of day, perhaps after a date, before a line. It has no tag."""


@dataclass(frozen=True)
class Log:
    """How a log prints its samples."""

    prefix: str
    has_decimal_comma: bool
    label: LabelPlace | None
    shapes: tuple[str, ...] = ()
    """Of the lines that make up one sample, in their order."""
    names: tuple[str, ...] = ()
    """Of a sample's numbers."""

    def lines(self, text: str) -> pl.DataFrame:
        """Each line's number, text, shape and count of numbers, and any time or label in it."""
        parts = (part[0].removesuffix("\n") for part in _PARTS.finditer(text))
        lines = pl.concat([self._lines(part) for part in parts], rechunk=False)
        return lines.with_columns(pl.int_range(1, pl.len() + 1).alias(LINE))

    def _lines(self, text: str) -> pl.DataFrame:
        line = pl.col("text")
        if self.has_decimal_comma:
            line = line.str.replace_all(r'"(-?\d+),(\d+)"', "${1}.${2}")
            line = pl.when(line != pl.col("text")).then(line)
            line = line.otherwise(pl.col("text").str.replace_all(r"(\d),(\d)", "${1}.${2}"))
        line = line.str.replace_many(['"', "^", "#", "\N{MINUS SIGN}"], ["", "", "%", "-"])
        lines = pl.Series("text", [text]).str.split("\n").explode().to_frame()
        if self.prefix:
            lines = lines.with_columns(
                pl.col("text").str.extract(self.prefix, 1).alias(_STAMP),
                tag=pl.col("text").str.extract(self.prefix, 2),
                text=pl.col("text").str.replace(self.prefix, "${2}: ").str.strip_prefix(": "),
            )
        shape = pl.col("text").str.replace_all(rf"\s*{_NUMBER}\s*", "#").str.strip_chars(" \t,;|")
        is_short = pl.col("text").str.len_bytes() < _MAX_LINE_CHARS
        lines = lines.with_columns(line.alias("text"))
        return (
            (self.label.lifted(lines) if self.label else lines)
            .with_columns(shape=pl.when(is_short).then(shape).otherwise(pl.lit("##")))
            .with_columns(numbers=pl.col("shape").str.count_matches("#", literal=True))
        )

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
        wanted = [LABEL, *[_STAMP] * (not columns.find_clocks(list(self.names)))]
        lifted = [name for name in wanted if name in samples.columns]
        header = [*self.names, *(f"{name} (ms)" if name == _STAMP else name for name in lifted)]
        sheet = Sheet(file.source.name, header)
        return from_blocks(file, sheet, self._blocks(samples, lifted))

    def _blocks(self, samples: pl.DataFrame, lifted: list[str]) -> Iterator[pl.DataFrame]:
        turns, width = len(self.shapes), "".join(self.shapes).count("#")
        for part in samples.iter_slices(_BLOCK_SAMPLES * turns):
            numbers = part["text"].str.extract_all(_NUMBER).explode()
            firsts = part.gather_every(turns)
            cells = [numbers.gather_every(width, i) for i in range(width)]
            cells += [firsts[name] for name in lifted]
            block = pl.DataFrame({str(i): column for i, column in enumerate(cells)})
            yield block.with_columns(firsts[LINE])


def read_prefixed(file: File) -> Trace | None:
    """A log in which most lines have a prefix, and so would any header."""
    head = file.text[:_HEAD_CHARS]
    return read(file) if 2 * _commonest_prefix(head, _PREFIXES)[0] > head.count("\n") else None


def _commonest_prefix(head: str, patterns: tuple[str, ...]) -> tuple[int, str]:
    count, prefix = max((len(re.findall(p, head, re.MULTILINE)), p) for p in patterns)
    return count, prefix if count else ""


def read(file: File) -> Trace | None:
    notes: list[str] = []
    if not (studied := study(file, notes)):
        return None
    log, lines = studied
    del file.text, studied  # the lines hold it all again
    sheet = Sheet(file.source.name, [])
    samples = lines.filter(pl.col("shape").is_in(log.shapes))
    samples = samples.slice(samples["shape"].index_of(log.shapes[0]) or 0)
    turns = pl.Series(log.shapes).gather(np.arange(samples.height) % len(log.shapes))
    sheet.refuse(
        samples.filter(samples["shape"] != turns),
        f"is out of turn among the lines that make up a sample. {MEND}",
    )
    _check_others(sheet, lines, samples, log.shapes, notes)
    samples = samples.drop("shape", "numbers")
    del lines, turns
    trace = log.trace(file, samples.head(samples.height - samples.height % len(log.shapes)))
    trace.notes += notes
    return trace


def study(file: File, notes: list[str]) -> tuple[Log, pl.DataFrame] | None:
    """How the file prints its samples, and its lines. None if it has no lines of numbers."""
    name, head = file.source.name, file.text[:_HEAD_CHARS]
    _, prefix = _commonest_prefix(head, (*_PREFIXES, _CLOCK))
    head = re.sub(prefix, "", head, flags=re.MULTILINE)
    has_decimal_comma = re.search(r'^"-?\d+,\d+",', head, re.MULTILINE) or (
        re.search(r"\d,\d+[;\t |]+[-+]?\d+,\d", head) and not re.search(r"\d,\d+,-?\d", head)
    )
    log = Log(prefix, bool(has_decimal_comma), find_label(head))
    lines = log.lines(file.text)
    if log.label and not log.label.holds_labels(lines[LABEL]):
        log = replace(log, label=None)
        lines = log.lines(file.text)
    counts = _sample_shapes(lines)
    top = counts["count"].max() if counts.height else 0
    assert isinstance(top, int)
    if top < 2:
        return None
    common = counts.filter(pl.col("count") >= 0.9 * top - 1, pl.col("count") > 1)["shape"]
    samples = lines.filter(pl.col("shape").is_in(common.implode()))
    shapes = samples["shape"].unique(maintain_order=True).to_list()
    if samples.height % len(shapes):  # the log starts or ends in the middle of a sample
        shapes = _from_accelerometer(shapes)
    log = replace(log, shapes=tuple(shapes))

    above = lines.head(samples[LINE][0] - 1).filter(pl.col("shape") != "")
    sheet = header_in(name, head)
    names = [column for shape in log.shapes for column in _printed_names(shape)]
    names = sheet.header if sheet and LABEL not in lines.columns else names
    where = f"{name}, line {samples[LINE][0]}"
    if not columns.has_axes(names):
        names = sheet.header if sheet else _unnamed(log, above, samples, file.axes, where)
        if sheet:  # its label's column is lifted out
            names = [n for at, n in enumerate(names) if at != columns.find_words(names).get(LABEL)]
        else:
            told = [name or "another" for name in names]
            notes.append(f"no header, so the numbers are taken to be {', '.join(told)}")
    if "".join(shapes).count("#") != len(names) or re.search(r"\.#|#\.(?!$)", "".join(shapes)):
        raise HandwaveError(f"{where}: its numbers do not fit the columns. {_ADD_HEADER}")
    return replace(log, names=tuple(names)), lines


def _sample_shapes(lines: pl.DataFrame) -> pl.DataFrame:
    """The count of each shape that may be a sample's: a sensor's axes, or else one named axis."""
    counts = lines.filter(pl.col("numbers") >= 3)["shape"].value_counts()
    singles = lines.filter(pl.col("numbers") == 1)["shape"].value_counts(sort=True)
    singles = singles.head(_MOST_SHAPES)
    names = [_printed_names(shape)[0] for shape in singles["shape"]]
    axes = [at for axes in columns.find_axes(tuple(names)) if axes.kind for at in axes.columns]
    if len(axes) >= 3 and (counts["count"] < singles["count"][axes[0]] / 2).all():
        return singles[[*axes, *columns.find_clocks(names)]]
    return counts


def _from_accelerometer(shapes: list[str]) -> list[str]:
    """The cycle of a sample's lines from the one that sketches print first."""
    kinds = [[*map(columns.kind_of, _printed_names(shape))] for shape in shapes]
    first = next((at for at, of_line in enumerate(kinds) if "accel" in of_line), 0)
    return shapes[first:] + shapes[:first]


def _check_others(
    sheet: Sheet,
    lines: pl.DataFrame,
    samples: pl.DataFrame,
    shapes: tuple[str, ...],
    notes: list[str],
) -> None:
    """Refuses a line that is neither a sample nor a message, but for a torn first or last one."""
    if "tag" in lines.columns:  # what other parts of the program log is no sample
        own = samples["tag"].drop_nulls().unique().implode()
        lines = lines.filter(pl.col("tag").is_null() | pl.col("tag").is_in(own))
    shape = pl.col("shape")
    is_part = pl.any_horizontal(pl.lit(whole).str.starts_with(shape) for whole in shapes)
    is_routine = 2 * len(shapes) * pl.len().over("shape") >= max(samples.height, 10 * len(shapes))
    has_words = shape.str.contains(r"\p{L}")
    # Messages hold numbers too, but do not start or end as a sample does.
    is_akin = pl.any_horizontal(
        shape.str.starts_with(whole[:3]) | shape.str.ends_with(whole[-3:]) for whole in shapes
    )
    own_words = [*re.findall(_WORD, " ".join(shapes)), "nan", "inf", "ovf"]
    new_words = shape.str.extract_all(_WORD).list.set_difference(own_words)
    damaged = lines.filter(~shape.is_in(shapes)).filter(
        is_akin | shape.str.starts_with("#") | (new_words.list.len() == 0),
        ~shape.str.starts_with("%"),
        (pl.col("numbers") > 1) | ((pl.col("numbers") == 1) & (is_part | ~has_words)),
        ~(is_routine & has_words & (pl.col("numbers") < 3)),
    )
    first, last = samples[LINE][0], samples[LINE][-1]
    is_early = (pl.col(LINE) < first) & (is_akin | ~has_words)
    for torn in (damaged.filter(is_early), damaged.filter(pl.col(LINE) > last)):
        if torn.height > 1:
            sheet.refuse(torn, f"is unlike the other samples. {MEND}")
        notes += [f"left out line {line}, which is not a whole sample" for line in torn[LINE]]
    damaged = damaged.filter(pl.col(LINE).is_between(first, last))
    if damaged.height:
        sheet.refuse(damaged, f"{quoted(damaged['text'][0])} is unlike the other samples. {MEND}")


def _unnamed(
    log: Log, above: pl.DataFrame, samples: pl.DataFrame, axes: int | None, where: str
) -> list[str]:
    """The order in which sketches print, unless the log has names that may mean something else."""
    width = "".join(log.shapes).count("#")
    title = above["text"][-1] if above.height and not above["numbers"][-1] else ""
    cells = [cell for cell in re.split(r"[,;\t|]", title) if re.search(r"\w", cell)]
    is_named = len(cells) >= width or bool(re.search(r"#.*[^\W\d].*#", log.shapes[0]))
    names = None
    if len(log.shapes) == 1 and (axes or not is_named):
        some = samples.head(_STUDIED_SAMPLES)["text"].str.extract_all(_NUMBER).explode()
        numbers = some.cast(pl.Float64).to_numpy().reshape(-1, width).clip(-1e30, 1e30)
        names = usual_names(numbers, LABEL in samples.columns, axes)
    if not names:
        raise HandwaveError(
            f"{where}: no names such as ax, ay, az say which of these {width} numbers are the "
            f"accelerometer's. {_ADD_HEADER} If the first 3 or 6 are a sample, give --axes."
        )
    return names


def _printed_names(shape: str) -> list[str]:
    """`Acceleration X:#, Y:#, Z:#m/s2` and `acc:###` each name three columns."""
    names: list[str] = []
    units: list[str] = []
    for before, after in pairwise(shape.split("#")):
        name = re.sub("['{}]", "", before.removeprefix(units[-1] if units else ""))
        names.append(name.lstrip("])").strip(" \t,;|:=>[("))
        units.append(unit[0] if (unit := _UNIT.match(after)) else "")
    for i in range(len(names) - 2):
        first, *rest = (name.lower() for name in names[i : i + 3])
        if rest == ["y", "z"] and first.endswith("x"):
            names[i + 1 : i + 3] = (names[i][:-1] + axis for axis in names[i + 1 : i + 3])
        elif first and rest == ["", ""] and names[i + 3 : i + 4] != [""]:
            names[i : i + 3] = (f"{names[i]} {axis}" for axis in "xyz")
    names = [_without_preamble(name, shape) for name in names]
    return [f"{n} ({unit})" if n and unit else n for n, unit in zip(names, units, strict=True)]


def _without_preamble(name: str, shape: str) -> str:
    """`imu task: acc_x` is `acc_x`. A bare `x` belongs to the sensor that its line starts with."""
    words = name.split()
    ends = [" ".join(words[start:]) for start in range(len(words))]
    for end in ends:
        if columns.kind_of(end):
            return end
    if words and words[-1].lower() in ("x", "y", "z"):
        starts = (f"{word} {words[-1]}" for word in re.findall(r"\w+", shape)[:1])
        if len(words) == 1:
            return next((start for start in starts if columns.kind_of(start)), name)
        if words[-2].endswith(":") and not columns.is_other_sensor(name):
            return words[-1]
    return next((end for end in reversed(ends) if columns.find_clocks([end])), name)
