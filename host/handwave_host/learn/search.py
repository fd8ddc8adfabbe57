"""The host's twin of the board's search: the same matches, by numpy instead of pointers."""

import bisect
from array import array

import numpy as np

from handwave.kernels import search as board
from handwave.search import Search
from handwave.table import DTW, Templates
from handwave_host.learn.distance import RADIUS, FeatureArray, sketches, unpack, warp_band


class HostSearch(Search):
    def __init__(self, templates: Templates, metric: int, k: int) -> None:
        self.top = array("I", [0] * k)
        self._metric = metric
        self._templates = unpack(templates.words)
        self._coarse = sketches(self._templates)

    def find(self, query: "array[int]") -> None:
        matches = [board.FAR << board.INDEX_BITS] * len(self.top)
        (self._warp if self._metric == DTW else self._scan)(unpack(query), matches)
        self.top[:] = array("I", matches[: len(self.top)])

    def _scan(self, query: FeatureArray, matches: list[int]) -> None:
        exact = np.square(self._templates - query).sum((1, 2))
        matches[:0] = np.sort(exact << board.INDEX_BITS | np.arange(len(exact))).tolist()

    def _warp(self, query: FeatureArray, matches: list[int]) -> None:
        near = np.square(self._coarse - sketches(query)).sum(1)
        buckets = np.minimum(near >> board.BUCKET_SHIFT, board.BUCKETS - 1)
        order = np.argsort(buckets, kind="stable")[: board.CANDIDATES]
        band = warp_band(query, self._templates[order]) + near[order]
        least, bucket = band.min(1).T.tolist(), 0
        for template, rows, distance in zip(order, least, band[-1, RADIUS].tolist(), strict=True):
            best = matches[len(self.top) - 1] >> board.INDEX_BITS
            if buckets[template] > bucket:
                bucket = int(buckets[template])
                if (bucket << board.BUCKET_SHIFT) * board.REACH_Q4 > best << 4:
                    return
            start = int(near[template])
            if all(
                cost <= min(best, start + ((best - start) * (done + board.GRACE_Q4) >> 4))
                for done, cost in enumerate(rows, 1)
            ):
                bisect.insort(matches, distance << board.INDEX_BITS | int(template))
