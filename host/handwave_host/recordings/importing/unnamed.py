"""What the cells of a log hold where no header names them."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from handwave_host.numeric import Floats
from handwave_host.recordings.gravity import gravity_in, unit_by_gravity
from handwave_host.recordings.importing import columns

LABEL = "label"

_USUAL_AXES = {3: ["x", "y", "z"], 6: ["ax", "ay", "az", "gx", "gy", "gz"]}
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[\d.,]+(?:[eE][-+]?\d+)?")
_WORD = re.compile(r"[^:=,;|\t(){}\[\]]+")
_SHORTEST_TAKE = 8  # samples
_MOST_CLASSES = 100
_MOST_G = 16  # an accelerometer's widest range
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
        return (self.at > 0 or runs > 1) and _SHORTEST_TAKE * runs <= words.count()


def find_label(head: str) -> LabelPlace | None:
    """The place at which most of these early lines have their only word."""
    early = [text for text in head.replace('"', "").split("\n")[:200] if text.strip()]
    for separator in ";\t|, ":
        for place, count in Counter(_place_of_word(t, separator) for t in early).most_common(1):
            if place and 2 * count > len(early):
                return place
    return None


def _place_of_word(text: str, separator: str) -> LabelPlace | None:
    cells = [cell.strip() for cell in text.strip(" ;").split(separator) if cell or separator != " "]
    words = [at for at, cell in enumerate(cells) if cell and not _NUMBER.fullmatch(cell)]
    if len(words) == 1 and len(cells) > 3:
        word = cells[words[0]]
        if _WORD.fullmatch(word) and not (len(word) > 1 and columns.unit_named(word)):
            return LabelPlace(separator, words[0], len(cells))
    return None


def usual_names(numbers: Floats, has_label: bool, axes: int | None) -> list[str] | None:
    """Names for columns in the order that sketches print, or None if they are in no such order.

    Times may lead, and whole numbers that seldom change may stand at either end.
    """
    names = [""] * numbers.shape[1]
    left = list(range(len(names)))
    steps = np.diff(numbers, axis=0)
    rises = (steps > 0).mean(axis=0) > 0.9
    is_steady = (numbers % 1 == 0).all(axis=0) & ((steps != 0).mean(axis=0) < 1 / _SHORTEST_TAKE)
    marks: list[int] = []
    while len(left) > 3:
        is_whole = len(left) in ([axes] if axes else _USUAL_AXES)
        if rises[left[0]] and not (is_whole and len(steps) < 4 * _SHORTEST_TAKE):
            names[left.pop(0)] = "time"
        elif is_steady[left[0]] and (rises[left[1]] or not (is_whole or is_steady[left[-1]])):
            marks.append(left.pop(0))
        elif is_whole:
            break
        elif is_steady[left[-1]]:
            marks.append(left.pop())
        elif rises[left[-1]]:
            names[left.pop()] = "time"
        else:
            break
    usual = _USUAL_AXES.get(axes or len(left))
    if not usual or not len(usual) <= len(left) <= _MOST_NUMBERS:
        return None
    if len(usual) == 6 and _is_gyroscope_first(numbers[:, left[:3]], numbers[:, left[3:6]]):
        usual = usual[3:] + usual[:3]
    for position, name in zip(left, usual, strict=False):
        names[position] = name
    # Of two such numbers, the one that changes more often counts the takes.
    for position in sorted(marks, key=lambda at: (np.count_nonzero(steps[:, at]), at)):
        is_class = 0 <= numbers[:, position].min() <= numbers[:, position].max() < _MOST_CLASSES
        if is_class and not has_label:
            names[position], has_label = LABEL, True
        else:
            names[position] = "session" if "take" in names else "take"
    return names


def _is_gyroscope_first(first: Floats, last: Floats) -> bool:
    """Whether only the last three show gravity. A gyroscope's offset may look like gravity, but
    then the first three are counts, or a gesture goes far beyond it."""
    gravity = gravity_in(last)
    if not gravity or not unit_by_gravity(gravity) or unit_by_gravity(gravity_in(first)):
        return False
    return bool((first % 1).any() and np.abs(last).max() < _MOST_G * gravity)
