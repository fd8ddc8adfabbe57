"""Finds the templates nearest to a gesture."""

from array import array

from .kernels import search as kernel
from .table import DTW, WORDS, Templates, zeros

_squares = array("H")  # 8 kB, which every Search shares


class Search:
    """`find` leaves the k best matches in `top`, nearest first, each as distance << 11 | template.

    A place in `top` that no template filled has the distance `FAR`.
    """

    def __init__(self, templates: Templates, metric: int, k: int) -> None:
        global _squares
        if not _squares:
            _squares = array("H", range(kernel.SQUARES))
            kernel.fill_squares(0, _squares)
        self.top = zeros("I", k)
        self._metric = metric
        self._words = templates.words
        self._count = count = len(templates.words) // WORDS
        self._sketches = zeros("H", count * kernel.SKETCH)
        self._near = zeros("H", count + 1)
        self._heads = zeros("H", kernel.BUCKETS)
        self._sketch = zeros("H", kernel.SKETCH)
        self._pairs = zeros("H", kernel.PAIRS)
        kernel.sketch(0, self._words, self._sketches, count, 0)

    def find(self, query: "array[int]") -> None:
        """`query` is WORDS words of 30 bits, laid out as a template."""
        if len(query) != WORDS:
            raise ValueError("not a template")
        sketches, heads, near, top = self._sketches, self._heads, self._near, self.top
        kernel.sketch(0, query, self._sketch, 1, 0x3FFFFFFF)
        kernel.spread(0, self._pairs, query)
        kernel.rank(0, sketches, self._sketch, _squares, heads, near, self._count)
        compare = kernel.warp if self._metric == DTW else kernel.scan
        compare(0, self._pairs, self._words, sketches, _squares, heads, near, top, len(top))
