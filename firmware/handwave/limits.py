"""How far a gesture may be from its templates, judged without having seen any other motion."""

from array import array

from .table import FRAMES, Table
from .viper import const

MAX_LIMIT = const(0xFFFF)
_RIVAL_CAP = const(3000)


def roughness(words: "array[int]") -> int:
    """How much a template changes from frame to frame, summed over its features."""
    total = 0
    for frame in range(1, FRAMES):
        for shift in range(0, 30, 5):
            total += abs((words[frame] >> shift & 31) - (words[frame - 1] >> shift & 31))
    return total


def first_limit(table: Table, rough: int, rival: int) -> int:
    """A gesture's limit, from its mean roughness and its usual distance to other gestures.

    An intricate shape varies more from take to take, and is less often met by chance. A gesture
    with close rivals is of a kind where a small difference makes another gesture.
    """
    limit = 300 + rough * 2 + min(rival, _RIVAL_CAP) // 7
    return limit if table.has_gyro else limit * 13 // 16
