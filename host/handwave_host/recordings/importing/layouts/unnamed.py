"""What the cells of a file hold where no header names them."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from handwave_host.numeric import Floats
from handwave_host.recordings.gravity import gravity_in, unit_by_gravity
from handwave_host.recordings.importing import columns
from handwave_host.recordings.importing.trace import SHORTEST_TAKE
from handwave_host.take import RANGE

LABEL = "label"

SEPARATORS = ";\t|, "
"""In the order to try them without a header: a comma among semicolons is a decimal one."""

NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")
"""A cell that is no word."""

_USUAL_AXES = {3: ["x", "y", "z"], 6: ["ax", "ay", "az", "gx", "gy", "gz"]}
_WORD = re.compile(r"[^:=,;|\t(){}\[\]]+")
_STUDIED_LINES = 200
_RISING_SHARE = 0.9  # of its steps, in a column of times
_MOST_CLASSES = 100  # a larger number is no label
_MOST_NUMBERS = 20  # more are a whole take, not a sample and its extras


@dataclass(frozen=True)
class LabelPlace:
    """Where a word stands among the `width` cells of each line."""

    separator: str
    at: int
    width: int

    def lifted(self, lines: pl.DataFrame) -> pl.DataFrame:
        """The lines with that word moved from their text to the column LABEL."""
        cells = pl.lit(lines["text"].str.strip_chars(" ;").str.split(self.separator))
        if self.separator == " ":
            cells = pl.lit(lines["text"].str.extract_all("[^ ;]+"))
        fits = cells.list.len() == self.width
        rest = pl.concat_list(cells.list.head(self.at), cells.list.slice(self.at + 1))
        word = cells.list.get(self.at, null_on_oob=True).str.strip_chars()
        return lines.with_columns(
            pl.when(fits).then(word).alias(LABEL),
            text=pl.when(fits).then(rest.list.join(self.separator)).otherwise("text"),
        )

    def holds_labels(self, words: pl.Series) -> bool:
        """A first word that never changes is a tag, and words that take turns name sensors."""
        runs = words.drop_nulls().rle_id().n_unique()
        return (self.at > 0 or runs > 1) and SHORTEST_TAKE * runs <= words.count()


def find_label(head: str) -> LabelPlace | None:
    """The place at which most of these early lines have their only word."""
    early = [text for text in head.replace('"', "").split("\n")[:_STUDIED_LINES] if text.strip()]
    if not re.search(r"[^-+.\d\s,;|]", "".join(early)):
        return None
    for separator in SEPARATORS:
        places = (_place_of_word(text, separator) for text in early if separator in text)
        for place, count in Counter(places).most_common(1):
            if place and 2 * count > len(early):
                return place
    return None


def _place_of_word(text: str, separator: str) -> LabelPlace | None:
    cells = [cell.strip() for cell in text.strip(" ;").split(separator) if cell or separator != " "]
    words = [at for at, cell in enumerate(cells) if cell and not NUMBER.fullmatch(cell)]
    if len(words) == 1 and len(cells) > 3:
        word = cells[words[0]]
        if _WORD.fullmatch(word) and not (len(word) > 1 and columns.unit_named(word)):
            return LabelPlace(separator, words[0], len(cells))
    return None


def usual_names(numbers: Floats, has_label: bool, axes: int | None) -> list[str] | None:
    """Names for columns in the order that sketches print, or None if they are in no such order.

    Times may lead, and whole numbers that seldom change may stand at either end.
    """
    clocks, counters, left = _peeled(numbers, axes)
    usual = _USUAL_AXES.get(axes or len(left))
    if not usual or not len(usual) <= len(left) <= _MOST_NUMBERS:
        return None
    if len(usual) == 6 and _is_gyroscope_first(numbers[:, left[:3]], numbers[:, left[3:6]]):
        usual = usual[3:] + usual[:3]
    names = dict.fromkeys(clocks, "time") | dict(zip(left, usual, strict=False))
    # Of two counters, the one that changes more often counts the takes.
    for column in sorted(counters, key=lambda at: (np.count_nonzero(np.diff(numbers[:, at])), at)):
        is_class = 0 <= numbers[:, column].min() <= numbers[:, column].max() < _MOST_CLASSES
        if is_class and not has_label:
            names[column], has_label = LABEL, True
        else:
            names[column] = "session" if "take" in names.values() else "take"
    return [names.get(column, "") for column in range(numbers.shape[1])]


def _peeled(numbers: Floats, axes: int | None) -> tuple[list[int], list[int], list[int]]:
    """The clocks and the counters at either end of the columns, and the columns left between."""
    steps = np.diff(numbers, axis=0)
    rises = (steps > 0).mean(axis=0) > _RISING_SHARE
    is_counter = (numbers % 1 == 0).all(axis=0) & ((steps != 0).mean(axis=0) < 1 / SHORTEST_TAKE)
    is_brief = len(steps) < 4 * SHORTEST_TAKE  # then an axis too may rise throughout
    clocks, counters, left = [], [], list(range(numbers.shape[1]))
    while len(left) > 3:
        first, second, *_, last = left
        is_a_sample = len(left) in ([axes] if axes else _USUAL_AXES)
        if rises[first] and not (is_a_sample and is_brief):
            clocks.append(left.pop(0))
        elif is_counter[first] and (rises[second] or not (is_a_sample or is_counter[last])):
            counters.append(left.pop(0))
        elif is_a_sample:
            break
        elif is_counter[last]:
            counters.append(left.pop())
        elif rises[last]:
            clocks.append(left.pop())
        else:
            break
    return clocks, counters, left


def _is_gyroscope_first(first: Floats, last: Floats) -> bool:
    """Whether only the last three show gravity. A gyroscope's offset may look like gravity, but
    then the first three are counts, or a gesture goes far beyond it."""
    gravity = gravity_in(last)
    if not gravity or not unit_by_gravity(gravity) or unit_by_gravity(gravity_in(first)):
        return False
    return bool((first % 1).any() and np.abs(last).max() < RANGE[0] * gravity)
