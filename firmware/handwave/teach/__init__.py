"""Learning gestures on the board."""

from array import array

from handwave.kernels.search import SKETCH_WORDS
from handwave.table import WORDS, Templates, zeros
from handwave.viper import const

MOST_TAKES = const(8)
SHIFTS = (2, -2, 0)  # the takes' mean is kept as a template once for each of these lags, in frames


def make_room(templates: Templates) -> None:
    """Lengthen the board's arrays for a lesson's templates, so that they need not be copied.

    Call it before the lesson's code is imported, which then fills the holes that this leaves.
    """
    if templates.sketches:
        count = len(templates) + MOST_TAKES + len(SHIFTS)
        _lengthen(templates.words, count * WORDS)
        _lengthen(templates.sketches, count * SKETCH_WORDS)


def _lengthen(words: "array[int]", length: int) -> None:
    words.extend(zeros("I", max(0, length - len(words))))
