"""Sensors that share the columns x, y and z, with a word in each row that says whose it is."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import polars as pl

from handwave_host.recordings.importing import columns
from handwave_host.recordings.sheet import LINE, Sheet, cell

_MOST_SENSORS = 50


def spread_by_sensor(
    sheet: Sheet, blocks: Iterator[pl.DataFrame]
) -> tuple[Sheet, Iterator[pl.DataFrame]]:
    """The sheet with three columns for each such sensor, which are empty in the others' rows.

    Rows of other sensors are dropped. A sheet of another layout stays as it is.
    """
    shared, *others = columns.find_axes(tuple(sheet.header))
    if others or shared.kind or len(shared.columns) < 3 or (first := next(blocks, None)) is None:
        return sheet, blocks
    blocks = chain([first], blocks)
    labels = columns.find_words(sheet.header).values()
    for at in sorted({*range(len(sheet.header))} - {*shared.columns, *labels}):
        if kinds := _sensors_in(first, str(at)):
            names = [f"{kind} {sheet.header[axis]}" for kind in kinds for axis in shared.columns]
            kept = ["" if i in shared.columns else name for i, name in enumerate(sheet.header)]
            spread = (_spread(b, str(at), kinds, shared.columns, len(kept)) for b in blocks)
            return replace(sheet, header=kept + names), spread
    return sheet, blocks


def _word(column: str) -> pl.Expr:
    """Without case, punctuation and what Android puts before a sensor's name."""
    return cell(column).str.to_lowercase().str.replace_all(r"^(?:android.sensor|type)|[\W_]", "")


def _sensors_in(block: pl.DataFrame, column: str) -> dict[str, str]:
    """By kind of sensor, the first word in the column that names one."""
    words = block.select(_word(column).unique(maintain_order=True).head(_MOST_SENSORS)).to_series()
    kinds: dict[str, str] = {}
    for word in words:
        kinds.setdefault(columns.sensor_named(word), word)
    kinds.pop("", None)
    is_lone_letter = len(kinds) == 1 and len(*kinds.values()) == 1  # may mean anything
    return {} if is_lone_letter else kinds


def _spread(
    block: pl.DataFrame, column: str, kinds: dict[str, str], axes: tuple[int, ...], width: int
) -> pl.DataFrame:
    cells = [pl.when(_word(column) == word).then(str(at)) for word in kinds.values() for at in axes]
    added = [own.alias(str(at)) for at, own in enumerate(cells, width)]
    return block.filter(_word(column).is_in([*kinds.values()])).select(
        *map(str, range(width)), *added, LINE
    )
