"""Serial logs: lines of numbers among whatever else a sketch prints.

A line's *shape* is its text with each number replaced by `#`. The commonest shapes are the samples.
"""

import re
from itertools import pairwise

import numpy as np
import polars as pl

from handwave.errors import HandwaveError
from handwave_host.recordings.importing import columns
from handwave_host.recordings.importing.trace import NoMotion
from handwave_host.recordings.sheet import LINE, MEND, Sheet, quoted

_NUMBER = r"[-+]?(?-u:\b)[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_UNIT = re.compile(r"(?:m/s2|m/s²|rad/s|deg/s|°/s|dps|mg|g|ms|us|s)(?![\w:=/])")
_MAX_LINE_CHARS = 2000
_USUAL_AXES = {3: ["x", "y", "z"], 6: ["ax", "ay", "az", "gx", "gy", "gz"]}
_ADD_HEADER = "Add a first line that names the columns, such as time_ms,ax,ay,az,gx,gy,gz."


def read_log(
    name: str, text: str, header: list[str] | None, notes: list[str]
) -> tuple[Sheet, pl.DataFrame]:
    """A header for the log's numbers, and one block of them."""
    lines = _lines(text)
    counts = lines.filter(pl.col("numbers") >= 3)["shape"].value_counts()
    top = counts["count"].max() if counts.height else 0
    assert isinstance(top, int)
    if top < 2:
        raise NoMotion(f"{name} has neither columns such as ax, ay, az nor lines of numbers.")
    common = counts.filter(pl.col("count") >= 0.9 * top - 1, pl.col("count") > 1)["shape"]
    samples = lines.filter(pl.col("shape").is_in(common.implode()))
    shapes = samples["shape"].unique(maintain_order=True).to_list()
    above = lines.head(samples[LINE][0] - 1).filter(pl.col("shape") != "")
    names = header or [column for shape in shapes for column in _printed_names(shape)]
    if not columns.has_axes(names):
        names = _usual_names(name, shapes, above, samples)
        notes.append(f"no header, so the numbers are taken to be {', '.join(names)}")
    sheet = Sheet(name, "", "\t", names, 0, 0)

    # A sample may be spread over several lines, which then take turns.
    turns = np.resize(shapes, samples.height)
    sheet.refuse(
        samples.filter(samples["shape"] != pl.Series(turns)),
        f"is out of turn among the lines that make up a sample. {MEND}",
    )
    _check_others(sheet, lines, samples, shapes, notes)
    samples = samples.head(samples.height - samples.height % len(shapes))
    numbers = samples["text"].str.extract_all(_NUMBER).explode()
    width = sum(shape.count("#") for shape in shapes)
    if width != len(names) or re.search(r"\.#|#\.(?!$)", "".join(shapes)):
        sheet.refuse(samples, f"its numbers do not fit the columns. {_ADD_HEADER}")
    block = pl.DataFrame({str(i): numbers.gather_every(width, i) for i in range(width)})
    return sheet, block.with_columns(samples[LINE].gather_every(len(shapes)))


def _lines(text: str) -> pl.DataFrame:
    line = pl.col("text").str.replace_many(['"', "^", "#", "\N{MINUS SIGN}"], ["", "", "%", "-"])
    head = text[:20_000]
    if re.search(r"\d,\d+[;\t |]+[-+]?\d+,\d", head) and not re.search(r"\d,\d+,-?\d", head):
        line = line.str.replace_all(r"(\d),(\d)", "${1}.${2}")
    elif re.search(r'^"-?\d+,\d+",', head, re.MULTILINE):
        line = pl.col("text").str.replace_all(r'"(-?\d+),(\d+)"', "${1}.${2}")
    shape = pl.col("text").str.replace_all(rf"\s*{_NUMBER}\s*", "#").str.strip_chars(" \t,;|")
    lines = pl.Series("text", [text]).str.split("\n").explode().to_frame()
    return (
        lines.with_columns(line)
        .with_columns(shape=pl.when(pl.col("text").str.len_bytes() < _MAX_LINE_CHARS).then(shape))
        .with_columns(pl.col("shape").fill_null("##"))
        .with_columns(numbers=pl.col("shape").str.count_matches("#", literal=True))
        .with_columns(pl.int_range(1, pl.len() + 1).alias(LINE))
    )


def _check_others(
    sheet: Sheet, lines: pl.DataFrame, samples: pl.DataFrame, shapes: list[str], notes: list[str]
) -> None:
    """Refuses a line that is neither a sample nor a message, but for a torn first or last one."""
    shape = pl.col("shape")
    is_part = pl.any_horizontal(pl.lit(whole).str.starts_with(shape) for whole in shapes)
    is_routine = 2 * len(shapes) * pl.len().over("shape") >= max(samples.height, 10 * len(shapes))
    has_words = shape.str.contains(r"\p{L}")
    damaged = lines.filter(
        ~shape.is_in(shapes),
        ~shape.str.starts_with("%"),
        (pl.col("numbers") > 1) | ((pl.col("numbers") == 1) & (is_part | ~has_words)),
        ~(is_routine & has_words & (pl.col("numbers") < 3)),
    )
    first, last = samples[LINE][0], samples[LINE][-1]
    # Start-up messages hold numbers too, but do not start or end as a sample does.
    is_akin = shape.str.starts_with(shapes[0][:3]) | shape.str.ends_with(shapes[-1][-3:])
    is_early = (pl.col(LINE) < first) & (is_akin | ~has_words)
    for torn in (damaged.filter(is_early), damaged.filter(pl.col(LINE) > last)):
        if torn.height > 1:
            sheet.refuse(torn, f"is unlike the other samples. {MEND}")
        notes += [f"left out line {line}, which is not a whole sample" for line in torn[LINE]]
    damaged = damaged.filter(pl.col(LINE).is_between(first, last))
    if damaged.height:
        sheet.refuse(damaged, f"{quoted(damaged['text'][0])} is unlike the other samples. {MEND}")


def _usual_names(
    name: str, shapes: list[str], above: pl.DataFrame, samples: pl.DataFrame
) -> list[str]:
    """The order in which sketches print, unless the log has names that may mean something else."""
    width = "".join(shapes).count("#")
    title = above["text"][-1] if above.height and not above["numbers"][-1] else ""
    cells = [cell for cell in re.split(r"[,;\t|]", title) if cell.strip()]
    is_named = (
        len(cells) >= width or len(shapes) > 1 or bool(re.search(r"#.*[^\W\d].*#", shapes[0]))
    )
    first = samples["text"].str.extract(_NUMBER, 0).cast(pl.Float64).to_numpy()
    time = ["time"] if width in (4, 7) and np.mean(np.diff(first) > 0) > 0.9 else []
    axes = _USUAL_AXES.get(width - len(time))
    if is_named or not axes:
        raise HandwaveError(
            f"{name}, line {samples[LINE][0]}: no names such as ax, ay, az say which of these "
            f"{width} numbers are the accelerometer's. {_ADD_HEADER}"
        )
    return time + axes


def _printed_names(shape: str) -> list[str]:
    """`Acceleration X:#, Y:#, Z:#m/s2` and `acc:###` each name three columns."""
    names: list[str] = []
    units: list[str] = []
    for before, after in pairwise(shape.split("#")):
        names.append(before.removeprefix(units[-1] if units else "").strip(" \t,;|:=>{}[("))
        units.append(unit[0] if (unit := _UNIT.match(after)) else "")
    for i in range(len(names) - 2):
        first, *rest = (name.lower() for name in names[i : i + 3])
        if rest == ["y", "z"] and first.endswith("x"):
            names[i + 1 : i + 3] = names[i][:-1] + "y", names[i][:-1] + "z"
        elif first and rest == ["", ""] and names[i + 3 : i + 4] != [""]:
            names[i : i + 3] = (f"{names[i]} {axis}" for axis in "xyz")
    return [f"{n} ({unit})" if n and unit else n for n, unit in zip(names, units, strict=True)]
