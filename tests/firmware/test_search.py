"""The search kernels on real MicroPython, held equal to the host's twin and to the plain sums."""

import json
from array import array

import numpy as np
import pytest

from emulator.rig import ARCHITECTURES, Rig
from handwave.kernels import search as kernel
from handwave.kernels.search import FAR, INDEX_BITS, INDEX_MASK
from handwave.kernels.vote import vote
from handwave.table import DTW, EUCLIDEAN, FRAMES, MAX_K, MAX_TEMPLATES, WORDS, Templates
from handwave.table.search import Search
from handwave_host.learn.distance import pack
from handwave_host.learn.search import HostSearch

ON_BOARD = """
    import json
    from array import array
    from handwave.table.search import Search
    from handwave.table import Templates

    for line in open("cases.json").read().splitlines():
        words, owners, queries, metric, k, ceiling = json.loads(line)
        templates = Templates()
        templates.words, templates.owners = array("I", words), bytearray(owners)
        search = Search(templates, metric, k)
        for query in queries:
            assert search.find(array("I", query), ceiling) == (search.top[0] < 0x3FFFF << 11)
            print(list(search.top))
"""


def alike(rng, count, spread):
    """Features around a few smooth shapes, as the takes of some gestures are."""
    shapes = np.random.default_rng(0).normal(0, 2, (4, WORDS, 6)).cumsum(1)
    noisy = 16 + shapes[rng.integers(4, size=count)] + rng.normal(0, spread, (count, WORDS, 6))
    return noisy.round().clip(0, 31).astype(np.int16)


def found(features, queries, metric, k, ceiling=FAR, search=HostSearch):
    templates = Templates()
    templates.words, templates.owners = pack(features), owners(features)
    search = search(templates, metric, k)
    for query in queries:
        assert search.find(pack(query), ceiling) == (search.top[0] < FAR << INDEX_BITS)
        yield list(search.top)


def owners(features):
    """Alike templates mostly share their gesture."""
    return bytearray(int(one[:, 0].mean()) // 2 for one in features)


def as_json(features, queries, metric, k, ceiling=FAR):
    words = [[*pack(query)] for query in queries]
    return json.dumps([[*pack(features)], [*owners(features)], words, metric, k, ceiling])


def cases():
    rng = np.random.default_rng(1)
    sizes = [(0, 1), (0, 3), (1, 1), (2, MAX_K), (MAX_TEMPLATES, 1), (MAX_TEMPLATES, MAX_K)]
    for count, k in sizes + [(60, k) for k in (1, 2, 3, 4, 7, 8, MAX_K)]:
        for spread in 0, 1, 3, 100:  # from all ties to only the extremes
            for metric in DTW, EUCLIDEAN:
                queries = np.vstack([alike(rng, 2, spread), alike(rng, 2, 2)])
                yield (
                    alike(rng, count, spread),
                    queries,
                    metric,
                    k,
                    int(rng.choice([FAR, FAR, 0, 250, 900, 2500])),
                )


def test_the_board_finds_what_the_host_finds(micropython, tmp_path):
    lines, expected = [], []
    for case in cases():
        lines.append(as_json(*case))
        expected += found(*case)
    (tmp_path / "cases.json").write_text("\n".join(lines))
    assert [*map(json.loads, micropython(ON_BOARD, heap="64M").splitlines())] == expected


@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("metric", [DTW, EUCLIDEAN])
def test_32_bit_code_finds_the_same_at_the_extremes(arch, metric):
    rng = np.random.default_rng(2)
    queries = np.vstack(
        [np.full((1, WORDS, 6), 31, np.int16), alike(rng, 1, 100), alike(rng, 1, 1)]
    )
    farthest = np.zeros((20, WORDS, 6), np.int16)
    for features in farthest[:0], farthest[:1], farthest, alike(rng, MAX_TEMPLATES, 2):
        with Rig(arch, high=True).swapped():
            on_board = [*found(features, queries, metric, MAX_K, search=Search)]
        assert on_board == [*found(features, queries, metric, MAX_K)]


@pytest.mark.parametrize("metric", [DTW, EUCLIDEAN])
def test_matches_carry_the_distance_as_it_is_defined(metric):
    rng = np.random.default_rng(3)
    features, queries = alike(rng, 12, 2), alike(rng, 8, 2)
    measure = plain_dtw if metric == DTW else squares
    for query, top in zip(queries, found(features, queries, metric, 2), strict=True):
        exact = [measure(query, one) << INDEX_BITS | at for at, one in enumerate(features)]
        assert top == sorted(exact)[:2]


def squares(a, b):
    return int(((a - b) ** 2).sum())


def plain_dtw(query, template):
    """The sketches' distance, plus the cheapest way through a band of radius 2.

    The query's first and last frames go on beyond its ends.
    """
    least = {(-1, -1): 0}
    for i in range(FRAMES):
        for j in range(i - 2, i + 3):
            before = min(least.get(at, FAR) for at in ((i - 1, j - 1), (i - 1, j), (i, j - 1)))
            least[i, j] = before + squares(template[i], query[min(max(j, 0), FRAMES - 1)])
    means = [(one[:FRAMES].reshape(4, 4, 6).sum(1) + 2) // 4 for one in (query, template)]
    return squares(*means) + squares(query[-1], template[-1]) + least[FRAMES - 1, FRAMES - 1]


def test_the_euclidean_search_sees_through_the_worst_rounding_of_a_sketch(micropython, tmp_path):
    query = np.full((WORDS, 6), 10, np.int16)
    query[1:FRAMES:4] += 1  # a mean of 10.25, rounded down
    nearest, decoy = query.copy(), query.copy()
    nearest[:FRAMES] += 3
    nearest[2:FRAMES:4] += 1  # 13.5, rounded up
    decoy[-1, 0] += 13
    decoy[:FRAMES:2] += 3  # its sketch is nearer, so it is tried first
    decoy[1:FRAMES:2] -= 3
    assert squares(query, decoy) == squares(query, nearest) + 1
    (tmp_path / "cases.json").write_text(as_json(np.array([decoy, nearest]), [query], EUCLIDEAN, 1))
    assert json.loads(micropython(ON_BOARD)) == [squares(query, nearest) << INDEX_BITS | 1]


@pytest.mark.parametrize(
    ("owners", "filled", "winner"),
    [("abb", 3, 1), ("abc", 3, 0), ("abba", 4, 0), ("cabba", 5, 1), ("abb", 2, 0), ("bab", 1, 0)],
)
def test_the_most_votes_win_and_a_tie_goes_to_the_nearest(owners, filled, winner):
    top = [(10 + at) << INDEX_BITS | at for at in range(filled)]
    top += [FAR << INDEX_BITS] * (len(owners) - filled)
    assert vote(array("I", top), bytearray(owners.encode()), len(top)) == top[winner]


@pytest.mark.parametrize("metric", [DTW, EUCLIDEAN])
def test_a_ceiling_leaves_out_exactly_the_matches_beyond_it(metric):
    rng = np.random.default_rng(4)
    features, queries = alike(rng, 3, 2), alike(rng, 3, 2)
    for query, top in zip(queries[:, None], found(features, queries, metric, 3), strict=True):
        nearest = top[0] >> INDEX_BITS
        assert next(found(features, query, metric, 3, nearest))[:2] == [top[0], FAR << INDEX_BITS]
        assert next(found(features, query, metric, 3, nearest - 1)) == [FAR << INDEX_BITS] * 3


def test_a_sketch_whose_estimate_wraps_gets_its_true_distance(micropython, tmp_path):
    query = np.full((WORDS, 6), 16, np.int16)
    query[-1, :3] = 0
    wrapping, nearest = query.copy(), query.copy()
    wrapping[-1, :3] = 31, 31, 11  # 2043 away, which looks like 0
    nearest[-1, 0] = 3
    (tmp_path / "cases.json").write_text(as_json(np.array([wrapping, nearest]), [query], DTW, 2))
    assert json.loads(micropython(ON_BOARD)) == [9 << INDEX_BITS | 1, 2043 << INDEX_BITS]


def shifted(size, roughness=0):
    """Features whose sketch is `size` squared from that of `shifted(0)`. DTW adds `roughness`."""
    features = np.full((WORDS, 6), 16, np.int16)
    features[-1, 0] += size
    features[:FRAMES:2, 1] += roughness
    features[1:FRAMES:2, 1] -= roughness
    return features


@pytest.mark.parametrize(
    ("switched_off", "templates", "gestures"),
    [
        ({"CLOSE": 0}, [shifted(0, 5), shifted(4, 4)], [0, 0]),
        ({"RIVAL_BEYOND": FAR}, [shifted(0, 6), shifted(7, 1)], [0, 1]),
        ({"LINKED_BEYOND": FAR}, [shifted(0, 9)] * 8 + [shifted(12)], [0] * 8 + [1]),
        ({"GROWTH_Q2": 0, "SKETCH_SHARE_Q10": 1024}, [shifted(8, 6), shifted(-16)], [0, 1]),
        ({"SPARE_ROWS": FAR}, [shifted(0, 9)] * 40 + [shifted(3, 8)], [0] * 40 + [1]),
    ],
)
def test_each_short_cut_leaves_out_a_template(switched_off, templates, gestures, monkeypatch):
    """These are made to mislead. `make cost` shows how seldom real gestures do."""
    table = Templates()
    table.words, table.owners = pack(np.array(templates)), bytearray(gestures)

    def finds_the_last():
        search = HostSearch(table, DTW, 1)
        search.find(pack(shifted(0)))
        return search.top[0] & INDEX_MASK == len(templates) - 1

    assert not finds_the_last()
    for name, value in switched_off.items():
        monkeypatch.setattr(kernel, name, value)
    assert finds_the_last()


def test_a_search_gives_up_when_its_first_templates_miss_the_ceiling(monkeypatch):
    features, query = np.array([shifted(0, 9)] * 7 + [shifted(4, 7)]), [shifted(0)]
    assert next(found(features, query, DTW, 1, 900)) == [FAR << INDEX_BITS]
    monkeypatch.setattr(kernel, "FIRST_ROWS", FAR)
    assert next(found(features, query, DTW, 1, 900))[0] & INDEX_MASK == 7
