"""A column of times as numbers: plain ones, ones with thousands separators, or times of day."""

import re

import numpy as np
import polars as pl

from handwave_host.numeric import Floats
from handwave_host.recordings.sheet import as_numbers

TIME_OF_DAY = r"(\d{1,2}):(\d\d?):(\d\d?)(?:[.,:](\d+))?"

PLAIN, GROUPED, OF_DAY = "plain", "grouped", "of day"

_HALF_DAY_S = 43_200  # a clock may count 12 hours or 24
_GROUPINGS = {",": r"\.", r"\.": ",", "[ '_\u2019\xa0\u202f]": "[.,]"}  # with its decimal marks


def readings(cells: pl.Series) -> dict[str, Floats]:
    """Each way to read the cells, with NaN where one is no time.

    1,020 may be a little over one or over a thousand. Only the whole column can tell.
    """
    times = as_numbers(cells)
    if 2 * times.null_count() > len(times) and cells.str.contains(TIME_OF_DAY).any():
        return {OF_DAY: _of_day(cells)}
    found = {PLAIN: times.to_numpy()}
    for mark, point in _GROUPINGS.items():
        pattern = rf"^\s*(?:0|[1-9]\d{{0,2}}(?:{mark}\d{{3}})*)(?:{point}\d+)?\s*$"
        if (
            len(cells)
            and re.match(pattern, cells[-1] or "")
            and cells.str.contains(pattern).all()
            and cells.str.contains(mark).any()
        ):
            return found | {GROUPED: as_numbers(cells.str.replace_all(mark, "")).to_numpy()}
    return found


def joined(blocks: list[dict[str, Floats]]) -> dict[str, Floats]:
    """The readings that every block of a column allows. The likelier one comes first."""
    ways = [way for way in (OF_DAY, PLAIN, GROUPED) if all(way in block for block in blocks)]
    found = {way: np.concatenate([block[way] for block in blocks]) for way in ways}
    if (seconds := found.get(OF_DAY)) is not None:
        known = ~np.isnan(seconds)
        seconds[known] = np.unwrap(seconds[known], period=_HALF_DAY_S)
    return found


def _of_day(cells: pl.Series) -> Floats:
    *whole, digits = cells.str.extract_groups(TIME_OF_DAY).struct.unnest()
    seconds: Floats = pl.DataFrame(whole).cast(pl.Float64, strict=False).to_numpy() @ (3600, 60, 1)
    digits = digits.fill_null("0")
    # A sketch that prints milliseconds without leading zeros writes 10.20 for 10.020.
    fractions = (as_numbers("0." + spelled).to_numpy() for spelled in (digits, digits.str.zfill(3)))
    candidates: list[Floats] = [seconds + fraction for fraction in fractions]
    return min(candidates, key=lambda times: np.count_nonzero(np.diff(times) < 0))
