"""Serial logs: lines of numbers among whatever else a sketch prints.

The lines with the commonest shapes (see `log_lines`) are the samples.
"""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from handwave.errors import HandwaveError
from handwave_host.recordings.importing import columns
from handwave_host.recordings.importing.layouts.log_lines import Log, numbers_in
from handwave_host.recordings.importing.layouts.log_names import printed_names
from handwave_host.recordings.importing.layouts.sample_rows import header_in
from handwave_host.recordings.importing.layouts.unnamed import LABEL, find_label, usual_names
from handwave_host.recordings.importing.trace import File, Trace
from handwave_host.recordings.sheet import LARGEST, LINE, MEND, SEPARATORS, Sheet
from handwave_host.text import quoted

_HEAD_CHARS = 20_000  # that show how a log is printed
_STUDIED_SAMPLES = 20_000
_MOST_SHAPES = 30  # of lines with one number each
_COMMON_SHARE = 0.9  # of the commonest shape's count, which the other lines of a sample reach
_FEWEST_ROUTINE = 5  # lines of one shape that are more than a coincidence
_AKIN_CHARS = 3  # that a damaged sample shares with a whole one, at its start or at its end
_WORD = "[A-Za-z]{3,}"
_BAD_NUMBERS = "nan", "inf", "ovf"  # as sketches print them
_ADD_HEADER = "Add a first line that names the columns, such as time_ms,ax,ay,az,gx,gy,gz."

_PREFIXES = (
    r"^[EWIDV] \(([\d:.]+)\) ([^:\n]*): ?",  # ESP-IDF: I (900) tag:
    r"^\[ *(\d+)\]\[[EWIDV]\]\[[^\]\n]*\] ([^:\n]*): ?",  # Arduino: [900][I][main.cpp:9] loop():
    r"^\[(\d\d:\d\d:\d\d\.\d+),\d+\] <\w+> ([^:\n]*): ?",  # Zephyr: [00:00:00.900,000] <inf> tag:
)
"""What logging puts before a line. The groups are its time and the tag of what printed it."""
_CLOCK = r"^\[?(?:\d+[-/.]\d+[-/.]\d+[T ,;\t]+)?(\d\d?:\d\d:\d\d(?:\.\d+)?)Z?\]?[ ,;\t]+()"
"""A time of day, perhaps after a date, before a line. It has no tag."""


def read_prefixed(file: File) -> Trace | None:
    """A log in which most lines have a prefix, and so would any header."""
    head = file.text[:_HEAD_CHARS]
    most = max(_lines_with(prefix, head) for prefix in _PREFIXES)
    return read(file) if 2 * most > head.count("\n") else None


def read(file: File) -> Trace | None:
    if not (studied := study(file)):
        return None
    log, lines = studied
    del file.text, studied  # a large log takes much memory, and the lines hold it all again
    sheet = Sheet(file.source.name, [])
    samples = lines.filter(pl.col("shape").is_in(log.shapes))
    samples = samples.slice(samples["shape"].index_of(log.shapes[0]) or 0)
    torn = _torn_ends(sheet, _without_other_tags(lines, samples), samples, log.shapes)
    if len(log.shapes) > 1:
        _check_turns(sheet, samples, log.shapes)
    del lines
    samples = samples.drop("shape", "numbers")
    trace = log.trace(file, samples.head(samples.height - samples.height % len(log.shapes)))
    if log.is_assumed:
        names = ", ".join(name or "another" for name in log.names)
        trace.notes.append(f"no header, so the numbers are taken to be {names}")
    trace.notes += [f"left out line {line}, which is not a whole sample" for line in torn]
    return trace


def study(file: File) -> tuple[Log, pl.DataFrame] | None:
    """How the file prints its samples, and its lines. None if it has no lines of numbers."""
    head = file.text[:_HEAD_CHARS]
    count, prefix = max((_lines_with(prefix, head), prefix) for prefix in (*_PREFIXES, _CLOCK))
    head = re.sub(prefix, "", head, flags=re.MULTILINE)
    log = Log(prefix if count else "", _has_decimal_comma(head), find_label(head))
    lines = log.lines(file.text)
    if log.label and not log.label.holds_labels(lines[LABEL]):
        log = replace(log, label=None)
        lines = log.lines(file.text)

    counts = _sample_shapes(lines)
    is_common = pl.col("count") >= _COMMON_SHARE * pl.col("count").max() - 1
    common = counts.filter(is_common, pl.col("count") > 1)["shape"]
    if common.is_empty():
        return None
    samples = lines.filter(pl.col("shape").is_in(common.implode()))
    shapes = samples["shape"].unique(maintain_order=True).to_list()
    if samples.height % len(shapes):  # the log starts or ends in the middle of a sample
        shapes = _from_accelerometer(shapes)
    log = replace(log, shapes=tuple(shapes))

    where = f"{file.source.name}, line {samples[LINE][0]}"
    if not (names := _stated_names(log, header_in(file.source.name, head))):
        above = lines.head(samples[LINE][0] - 1).filter(pl.col("shape") != "")
        log = replace(log, is_assumed=True)
        names = _assumed_names(log, above, samples, file.axes, where)
    has_stray_points = re.search(r"\.#|#\.(?!$)", "".join(shapes))
    if log.width != len(names) or has_stray_points:
        raise HandwaveError(f"{where}: its numbers do not fit the columns. {_ADD_HEADER}")
    return replace(log, names=tuple(names)), lines


def _lines_with(prefix: str, head: str) -> int:
    return len(re.findall(prefix, head, re.MULTILINE))


def _has_decimal_comma(head: str) -> bool:
    """As in `"0,1","0,2"` or `0,1;0,2`, but not in `1,2,3; 4,5,6`."""
    if re.search(r'^"-?\d+,\d+",', head, re.MULTILINE):
        return True
    has_pairs = re.search(r"\d,\d+[;\t |]+[-+]?\d+,\d", head)
    return bool(has_pairs) and not re.search(r"\d,\d+,-?\d", head)


def _stated_names(log: Log, sheet: Sheet | None) -> list[str]:
    """Of a sample's numbers, from a header or from the lines themselves. Empty if neither has."""
    if sheet and not log.label:
        return sheet.header
    printed = [name for shape in log.shapes for name in printed_names(shape)]
    if columns.has_axes(printed):
        return printed
    header = sheet.header if sheet else []
    label = columns.find_words(header).get(LABEL)  # that column is lifted out of the lines
    return [name for at, name in enumerate(header) if at != label]


def _sample_shapes(lines: pl.DataFrame) -> pl.DataFrame:
    """The count of each shape that may be a sample's: a sensor's axes, or else one named axis."""
    counts = lines.filter(pl.col("numbers") >= 3)["shape"].value_counts()
    if not (is_single := lines["numbers"] == 1).any():
        return counts
    singles = lines["shape"].filter(is_single).value_counts(sort=True).head(_MOST_SHAPES)
    names = [printed_names(shape)[0] for shape in singles["shape"]]
    axes = [at for axes in columns.find_axes(tuple(names)) if axes.kind for at in axes.columns]
    if len(axes) >= 3 and (counts["count"] < singles["count"][axes[0]] / 2).all():
        return singles[[*axes, *columns.find_clocks(names)]]
    return counts


def _from_accelerometer(shapes: list[str]) -> list[str]:
    """The cycle of a sample's lines from the one that sketches print first."""
    kinds = [[*map(columns.kind_of, printed_names(shape))] for shape in shapes]
    first = next((at for at, of_line in enumerate(kinds) if "accel" in of_line), 0)
    return shapes[first:] + shapes[:first]


def _check_turns(sheet: Sheet, samples: pl.DataFrame, shapes: tuple[str, ...]) -> None:
    expected = pl.Series(shapes).gather(np.arange(samples.height) % len(shapes))
    sheet.refuse(
        samples.filter(samples["shape"] != expected),
        f"is out of turn among the lines that make up a sample. {MEND}",
    )


def _without_other_tags(lines: pl.DataFrame, samples: pl.DataFrame) -> pl.DataFrame:
    """What other parts of the program log is no sample, whole or damaged."""
    if "tag" not in lines.columns:
        return lines
    own = samples["tag"].drop_nulls().unique().implode()
    return lines.filter(pl.col("tag").is_null() | pl.col("tag").is_in(own))


def _torn_ends(
    sheet: Sheet, lines: pl.DataFrame, samples: pl.DataFrame, shapes: tuple[str, ...]
) -> list[int]:
    """The lines of a damaged sample before the first whole one, and after the last.

    Refuses any other line that is neither a sample nor a message.
    """
    shape, numbers = pl.col("shape"), pl.col("numbers")
    others = lines.filter(~shape.is_in(shapes), numbers > 0)
    if others.is_empty():
        return []
    has_words = shape.str.contains(r"\p{L}")
    starts_a_sample = pl.any_horizontal(pl.lit(whole).str.starts_with(shape) for whole in shapes)
    # Messages hold numbers too, but do not start or end as a sample does.
    is_akin = pl.any_horizontal(
        shape.str.starts_with(whole[:_AKIN_CHARS]) | shape.str.ends_with(whole[-_AKIN_CHARS:])
        for whole in shapes
    )
    own_words = [*re.findall(_WORD, " ".join(shapes)), *_BAD_NUMBERS]
    has_new_words = shape.str.extract_all(_WORD).list.set_difference(own_words).list.len() > 0
    # Such as a temperature, printed with every sample or every other.
    is_routine = pl.len().over("shape") >= max(samples.height / len(shapes) / 2, _FEWEST_ROUTINE)
    is_comment = shape.str.starts_with("%")
    damaged = others.filter(
        is_akin | shape.str.starts_with("#") | ~has_new_words,
        (numbers > 1) | starts_a_sample | ~has_words,
        ~is_comment,
        ~(is_routine & has_words & (numbers < 3)),
    )

    first, last = samples[LINE][0], samples[LINE][-1]
    before = damaged.filter(pl.col(LINE) < first, is_akin | ~has_words)
    after = damaged.filter(pl.col(LINE) > last)
    for torn in before, after:
        if torn.height > 1:
            sheet.refuse(torn, f"is unlike the other samples. {MEND}")
    between = damaged.filter(pl.col(LINE).is_between(first, last))
    if between.height:
        sheet.refuse(between, f"{quoted(between['text'][0])} is unlike the other samples. {MEND}")
    return [*before[LINE], *after[LINE]]


def _assumed_names(
    log: Log, above: pl.DataFrame, samples: pl.DataFrame, axes: int | None, where: str
) -> list[str]:
    """The order in which sketches print, unless the log has names that may mean something else."""
    width = log.width
    title = above["text"][-1] if above.height and not above["numbers"][-1] else ""
    cells = [cell for cell in re.split(f"[{SEPARATORS}]", title) if re.search(r"\w", cell)]
    is_named = len(cells) >= width or bool(re.search(r"#.*[^\W\d].*#", log.shapes[0]))
    names = None
    if len(log.shapes) == 1 and (axes or not is_named):
        some = numbers_in(samples.head(_STUDIED_SAMPLES))
        numbers = some.cast(pl.Float64).to_numpy().reshape(-1, width).clip(-LARGEST, LARGEST)
        names = usual_names(numbers, LABEL in samples.columns, axes)
    if not names:
        raise HandwaveError(
            f"{where}: no names such as ax, ay, az say which of these {width} numbers are the "
            f"accelerometer's. {_ADD_HEADER} If the first 3 or 6 are a sample, give --axes."
        )
    return names
