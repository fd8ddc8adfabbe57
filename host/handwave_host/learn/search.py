"""The host's twin of the board's search: the same matches, by numpy instead of pointers.

Replaying motion searches many times a second, so a query takes as few numpy calls as it can.
"""

import bisect
import struct
from array import array
from collections.abc import Iterator

import numpy as np

from handwave.kernels import search as kernel
from handwave.kernels.search import FAR, INDEX_BITS, INDEX_MASK, LANE, LANE_BITS
from handwave.table import DTW, FRAMES, Templates
from handwave.table.search import Search, linked_beyond
from handwave_host.learn.distance import COLUMNS, SHIFTS, ZERO, sketches, unpack
from handwave_host.numeric import Index, Longs

_NO_MATCH = FAR << INDEX_BITS
_BAND_ROW = struct.Struct(f"{COLUMNS.shape[1]}d")  # unpacks only the rows that are reached
_BAND_BYTES = FRAMES * _BAND_ROW.size
_BATCH = 16  # templates whose costs are worked out together; most searches reach fewer
_ONES = np.ones(len(SHIFTS))
_MIDDLE_PARTS = (1, 2)  # of a sketch, which the board sums by themselves
_FOUR_TIMES_SKETCH = np.repeat(np.diag([1, 1, 1, 1, 4]), [4, 4, 4, 4, 1], axis=1)


class HostSearch(Search):
    def __init__(self, templates: Templates, metric: int, k: int) -> None:
        self.top = array("I", [0] * k)
        self._metric = metric
        self._owners = templates.owners
        self._templates = unpack(templates.words).astype(float)
        # A row of the one times a column of the other is |t|² + |q|² - 2 t·q.
        frames = self._templates[:, :FRAMES].swapaxes(0, 1)
        norms = np.square(frames).sum(2, keepdims=True)
        self._rows = np.ascontiguousarray(np.dstack([-2 * frames, np.ones_like(norms), norms]))
        self._columns = np.ones((FRAMES, len(SHIFTS) + 2))
        self._centred = sketches(unpack(templates.words)) - ZERO
        self._estimator = _Estimator(
            self._centred.astype(np.int64), linked_beyond(len(templates), metric, k)
        )

    def find(self, query: "array[int]", ceiling: int = FAR) -> bool:
        features = np.frombuffer(query, np.uint32)[:, None] >> SHIFTS & 31
        matches = (self._warp if self._metric == DTW else self._scan)(features, ceiling)
        for place in range(len(self.top)):
            self.top[place] = matches[place] if place < len(matches) else _NO_MATCH
        return bool(matches)

    def _scan(self, query: Longs, ceiling: int) -> list[int]:
        exact = np.square(self._templates - query).sum((1, 2)).astype(int)
        matches = (exact << INDEX_BITS | np.arange(len(exact)))[exact <= ceiling]
        return [*map(int, np.sort(matches)[: len(self.top)])]

    def _warp(self, query: Longs, ceiling: int) -> list[int]:
        sketch = _FOUR_TIMES_SKETCH.dot(query).ravel() + (2 - 4 * ZERO) >> 2
        k, matches = len(self.top), list[int]()
        best, settled, first_near = ceiling, None, 0
        reach = best * kernel.SKETCH_SHARE_Q10 >> 10
        ration = kernel.FIRST_ROWS
        nears, order = self._estimator.nearest_first(sketch, reach + kernel.SLACK)
        bands = self._bands(query, order)
        for near, template, band in zip(nears, order.tolist(), bands, strict=False):
            if near > reach or ration <= 0:
                break
            if self._owners[template] == settled:
                continue
            rows, distance = _warped(_BAND_ROW.iter_unpack(band), near, best)
            ration -= rows
            if distance is None:
                continue
            apart = self._centred[template] - sketch
            exact_near = int(apart.dot(apart))
            if distance + exact_near > best:
                continue
            match = distance + exact_near << INDEX_BITS | template
            if not matches:
                ration += k * FRAMES + kernel.SPARE_ROWS
            bisect.insort(matches, match)
            if match == matches[0]:
                first_near = exact_near
            if len(matches) >= k:
                best = matches[k - 1] >> INDEX_BITS
                reach = best * kernel.SKETCH_SHARE_Q10 >> 10
                if matches[0] >> INDEX_BITS < kernel.CLOSE:
                    reach = min(reach, first_near * kernel.RIVAL_TIMES + kernel.RIVAL_BEYOND)
                    first, last = (self._owners[matches[at] & INDEX_MASK] for at in (0, k - 1))
                    settled = first if first == last else None
        return matches

    def _bands(self, query: Longs, templates: Index) -> Iterator[bytes]:
        """For each of `templates`, the cost of every cell of DTW's band."""
        self._columns[:, :-2] = frames = query[:FRAMES]
        self._columns[:, -2] = (frames * frames).dot(_ONES)
        columns = self._columns.take(COLUMNS, 0).swapaxes(1, 2)
        for at in range(0, len(templates), _BATCH):
            rows = self._rows.take(templates[at : at + _BATCH], 1)
            bands = (rows @ columns).swapaxes(0, 1).tobytes()
            for start in range(0, len(bands), _BAND_BYTES):
                yield bands[start : start + _BAND_BYTES]


def _warped(costs: Iterator[tuple[float, ...]], near: int, best: int) -> tuple[int, int | None]:
    """The rows of DTW's band that were done, and the cheapest way through it.

    That is None if, with `near` for its sketch, the template was on course to miss `best`.
    """
    step = near * kernel.GROWTH_Q2 / 4 / FRAMES
    limit = best - near - FRAMES * step
    c0 = c1 = c3 = c4 = float(FAR)
    c2 = 0.0
    for rows, (e0, e1, e2, e3, e4) in enumerate(costs, 1):  # `min` would take thrice as long
        c0 = e0 + (c0 if c0 < c1 else c1)
        c1 = e1 + (least if (least := c1 if c1 < c2 else c2) < c0 else c0)
        c2 = e2 + (least if (least := c2 if c2 < c3 else c3) < c1 else c1)
        c3 = e3 + (least if (least := c3 if c3 < c4 else c4) < c2 else c2)
        c4 = e4 + (c3 if c3 < c4 else c4)
        limit += step
        if c2 > limit and c1 > limit and c3 > limit and c0 > limit and c4 > limit:
            return rows, None
    return FRAMES, int(c2)


class _Estimator:
    """The board's estimate of sketch distances, with its spills and wraps, as one matrix product.

    Doubles hold all of it exactly. They are in units of the lane, so the spill is their fraction.
    """

    _POSITIVE = 2.0**32  # a multiple of the lane's range, so that cutting off a fraction floors

    def __init__(self, sketches: Longs, beyond: int) -> None:
        self._beyond = beyond
        self._turns = np.argsort(np.arange(len(sketches)) % kernel.STRIDE, kind="stable")
        sketches = sketches[self._turns]
        part, feature = np.divmod(np.arange(sketches.shape[1]), len(SHIFTS))
        place, parity = np.divmod(feature, 2)
        in_half = np.array([np.isin(part, _MIDDLE_PARTS), ~np.isin(part, _MIDDLE_PARTS)])
        same_triple = (part == part[:, None]) & (parity == parity[:, None])
        triples = (sketches << 10 * place) @ same_triple
        weights = -triples * 2.0 ** (10 * (2 - place) - LANE)
        self._weights = (weights * in_half[:, None]).reshape(-1, len(part))
        self._norm_weights = np.array([[1, 2.0**-LANE_BITS], [0, 1]]) @ in_half
        self._norms = self._norm_weights @ np.square(sketches).T + kernel.SPILL + self._POSITIVE

    def nearest_first(self, sketch: Longs, bound: int) -> tuple[list[int], Index]:
        """For the templates estimated within `bound`: their buckets' floors, and their numbers."""
        query = sketch.astype(float)
        sums = self._weights.dot(query).reshape(self._norms.shape) + self._norms
        sums += self._norm_weights.dot(query * query)[:, None]
        halves = sums.astype(np.int64) & (1 << LANE_BITS) - 1
        estimates = halves[0] + halves[1]
        if not len(estimates) or estimates[estimates.argmin()] > bound:
            return [], self._turns[:0]
        bounds = np.minimum.accumulate(estimates) * kernel.LINKED_TIMES + self._beyond
        (linked,) = (estimates <= np.minimum(bounds, bound)).nonzero()
        floors = _FLOORS[estimates[linked[::-1]]]  # the last to be linked comes first
        order = floors.argsort(kind="stable")
        return floors[order].tolist(), self._turns[linked[::-1][order]]


_ESTIMATES = np.arange(2 << LANE_BITS)
_STEP_BITS = np.where(_ESTIMATES < kernel.FINE, kernel.FINE_BITS, kernel.COARSE_BITS)
_FLOORS = (_ESTIMATES >> _STEP_BITS << _STEP_BITS) - 2 * kernel.SPILL
