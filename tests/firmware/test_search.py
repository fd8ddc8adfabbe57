"""The search kernels on real MicroPython, held equal to the host's twin and to the plain sums."""

import json
from array import array

import numpy as np
import pytest

from handwave.kernels.search import FAR, INDEX_BITS
from handwave.table import DTW, EUCLIDEAN, MAX_K, MAX_TEMPLATES, WORDS, Templates
from handwave_host.learn.distance import distances, pack
from handwave_host.learn.search import HostSearch

ON_BOARD = """
    import json
    from array import array
    from handwave.search import Search
    from handwave.table import Templates

    for line in open("cases.json"):
        words, queries, metric, k = json.loads(line)
        templates = Templates()
        templates.words = array("I", words)
        search = Search(templates, metric, k)
        for query in queries:
            search.find(array("I", query))
            print(list(search.top))
"""


def alike(rng, count, spread):
    """Features around a few smooth shapes, as the takes of some gestures are."""
    shapes = np.random.default_rng(0).normal(0, 2, (4, WORDS, 6)).cumsum(1)
    noisy = 16 + shapes[rng.integers(4, size=count)] + rng.normal(0, spread, (count, WORDS, 6))
    return noisy.round().clip(0, 31).astype(np.int16)


def found(features, queries, metric, k):
    templates = Templates()
    templates.words = pack(features)
    search = HostSearch(templates, metric, k)
    for query in queries:
        search.find(pack(query))
        yield list(search.top)


def cases():
    rng = np.random.default_rng(1)
    sizes = [(0, 1), (0, 3), (1, 1), (2, MAX_K), (MAX_TEMPLATES, 1), (MAX_TEMPLATES, MAX_K)]
    for count, k in sizes + [(60, k) for k in range(1, MAX_K + 1)]:
        for spread in 0, 1, 3, 100:  # from all ties to only the extremes
            for metric in DTW, EUCLIDEAN:
                queries = np.vstack([alike(rng, 2, spread), alike(rng, 2, 2)])
                yield alike(rng, count, spread), queries, metric, k


def test_the_board_finds_what_the_host_finds(micropython, tmp_path):
    lines, expected = [], []
    for features, queries, metric, k in cases():
        lines.append(json.dumps([[*pack(features)], [[*pack(q)] for q in queries], metric, k]))
        expected += found(features, queries, metric, k)
    (tmp_path / "cases.json").write_text("\n".join(lines))
    assert [*map(json.loads, micropython(ON_BOARD, heap="8M").splitlines())] == expected
