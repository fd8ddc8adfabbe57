"""Finds the templates nearest to a gesture."""

from array import array

from handwave.kernels import search as kernel
from handwave.table import DTW, FRAMES, WORDS, Templates, zeros


def linked_beyond(count: int, metric: int, k: int) -> int:
    """The `beyond` of `rank`. It drops no sketch in an exact search, or among few templates."""
    if metric == DTW and count > k * kernel.STRIDE:
        return kernel.LINKED_BEYOND + k * kernel.LINKED_EACH
    return kernel.FAR


class Search:
    """`find` leaves the k best matches in `top`, nearest first, each as distance << 11 | template.

    A place in `top` that no template filled has the distance `FAR`.
    """

    def __init__(self, templates: Templates, metric: int, k: int) -> None:
        if len(templates.words) < len(templates) * WORDS:
            raise ValueError("not whole templates")
        self.top = zeros("I", k)
        self._k = k
        self._warps = metric == DTW
        self._words = templates.words
        self._owners = templates.owners
        self._beyond = linked_beyond(len(templates), metric, k)
        length = len(templates) * kernel.SKETCH_WORDS
        if templates.sketches is None or len(templates.sketches) < length:
            templates.sketches = array("I", range(length))
        self._sketches = templates.sketches
        self._work = bytearray(kernel.WORK_BYTES + 2 * len(templates))
        kernel.sketch(0, self._sketches, self._words, len(templates), False)

    def find(self, query: "array[int]", ceiling: int = kernel.FAR) -> bool:
        """`query` is WORDS words of 30 bits, laid out as a template. Return whether any matched.

        No template beyond the distance `ceiling` does. The lower that is, the less work it takes.
        """
        if len(query) != WORDS:
            raise ValueError("not a template")
        kernel.sketch(0, self._work, query, 1, True)
        if not self._rank(ceiling):
            return False
        kernel.spread(FRAMES if self._warps else WORDS, self._work, query)
        (kernel.warp if self._warps else kernel.scan)(
            ceiling, self._work, self._words, self._sketches, self._owners, self.top, self._k
        )
        return self.top[0] >> kernel.INDEX_BITS < kernel.FAR

    def _rank(self, ceiling: int) -> int:
        """A method of its own, as this call would make the frame of `find` too large."""
        if self._warps:
            ceiling = ceiling * kernel.SKETCH_SHARE_Q10 >> 10
        return kernel.rank(
            ceiling + kernel.SLACK,
            self._sketches,
            len(self._owners),
            self._work,
            self.top,
            self._k,
            self._beyond,
        )
