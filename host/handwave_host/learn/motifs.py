"""Finds a gesture within other motion, as the stretch that comes again in each performance.

The stretches tried are the board's candidates, so a gesture is taught as it will be found. Two are
*apart* by their distance over the limit that the first would get. A stretch's *excess* is its
motion beyond the recording's floor, so that walking on each side adds nothing to it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from handwave.kernels.describe import roughness
from handwave.oneshot.candidates import LEAD, Candidates
from handwave.oneshot.limits import limit_for
from handwave.stream import RATE_HZ, SAMPLE_BYTES, Stream
from handwave.table import Table
from handwave_host.learn.distance import FeatureArray, distances, pack, unpack
from handwave_host.learn.measuring import describe, measure
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.learn.twins.features import HostFeatures
from handwave_host.learn.twins.stream import HostStream, motion_of
from handwave_host.numeric import Floats, Index
from handwave_host.take import Take, remembered, spaced

Span = tuple[int, int]
"""The first sample and the one after the last, at the board's rate."""

_SHORTEST, _LONGEST = RATE_HZ // 4, 4 * RATE_HZ
_HOP = RATE_HZ  # samples at a time, so that the ring still holds the longest candidate
_FLOOR, _HIGHEST_FLOOR = 1.7, 0.25  # times the motion's lower quartile, and its 95th percentile
_NEAR = 1.5  # no other gesture competes, so a performance may lie well beyond the limit
_WORTHLESS = 1.9  # a match is worth its excess times what it is less apart than this

_OPENING = 20 * RATE_HZ  # samples of a stream, from its first motion, that show its motif
_ANCHORS, _CLEANEST = 120, 0.4  # stretches tried as the motif, from this share by their valleys
_AS_GOOD = 0.8  # of the most excess covered: the shortest such motif is one performance, not two
_SLOWER = 1.7  # than the motif, or as much faster, another performance of it may be

_SEEN = 24  # takes of a gesture, which show whether enough of them hold other motion:
_ENOUGH = 0.2  # fewer do no harm
_CLOSER = 0.8  # cutting must make the takes so much less apart, or it cuts what they have in common
_LONG = 40  # samples beside a gesture: no wind-up in the public recordings is longer
_STRONG = 0.8  # of a take's root mean square: the level of its strongest part
_AROUND, _A_WHILE = 0.17, 20  # other motion has this share of that part's, for so many samples
_CORE = 0.55  # of a take's excess, which its gesture holds at least


@dataclass(frozen=True)
class _Stretches:
    """Candidates of one recording, in the order of their ends."""

    spans: Index
    excess: Floats
    """As a share of the recording's."""
    edges: Floats
    """The motion at their two ends, over their mean."""
    features: FeatureArray


def performances(stream: Take, table: Table) -> list[Span]:
    """Where the gesture lies each time, in a stream in which it is done again and again."""
    opening = _stretches(stream, table, within=_OPENING)
    if not len(opening.spans):
        return []
    cleanest = np.flatnonzero(opening.edges <= np.quantile(opening.edges, _CLEANEST))
    tried = np.array(spaced(cleanest.tolist(), _ANCHORS))
    apart = _apart(opening.features[tried], opening.features, table)
    worths, tiles = zip(*(_tiling(opening, row) for row in apart), strict=True)
    covered = np.array([opening.excess[chosen].sum() for chosen in tiles])
    lengths = np.diff(opening.spans[tried]).ravel()
    single = lengths < _SLOWER * lengths[covered >= _AS_GOOD * covered.max()].min()
    # In unbroken repetition any phase would match, but a hand slows most between two performances.
    best = np.where(single, np.array(worths) / (2 + opening.edges[tried]), -1).argmax()
    motif = opening.features[[tried[best], *tiles[best]]]
    every = _stretches(stream, table, lengths[best] / _SLOWER, lengths[best] * _SLOWER)
    chosen = _tiling(every, _apart(motif, every.features, table).min(0))[1]
    return [(first, end) for first, end in every.spans[chosen].tolist()]


def cores(takes: Sequence[Take], table: Table) -> dict[Take, Span]:
    """Of one gesture's takes, those with other motion around it, and where it lies in each."""
    seen = spaced(takes, _SEEN)
    if len(seen) < 2 or np.mean([_is_surrounded(t, table.has_gyro) for t in seen]) < _ENOUGH:
        return {}
    measured = {t: whole for t, whole in zip(seen, measure(seen, table), strict=True) if whole}
    wholes = describe(list(measured.values()), table)
    doubted = np.array([_is_surrounded(take, table.has_gyro) for take in measured], bool)
    if not doubted.any():
        return {}
    before = np.median(_apart(wholes[doubted], wholes, table).min(1))
    parts = {
        t: _stretches(t, table, least=_CORE) for t in takes if _is_surrounded(t, table.has_gyro)
    }
    parts = {take: some for take, some in parts.items() if len(some.spans)}
    motif = wholes[~doubted] if doubted.mean() < 2 / 3 else _common(list(parts.values()), table)
    found, after = {}, []
    for take, some in parts.items():
        nearest = _apart(motif, some.features, table).min(0, initial=np.inf)
        best = (some.excess * (_WORTHLESS - nearest)).argmax()
        first, end = some.spans[best].tolist()
        motion = take_motion(take, table.has_gyro)
        if (
            nearest[best] < _NEAR
            and _is_other(motion[:first][::-1], motion.max())
            and _is_other(motion[end:], motion.max())
        ):
            found[take] = first, end
            after.append(nearest[best])
    return found if found and np.median(after) < _CLOSER * before else {}


@remembered
def take_motion(take: Take, has_gyro: int) -> Floats:
    return motion_of(fifo_bytes(take), has_gyro)


@remembered
def _is_surrounded(take: Take, has_gyro: int) -> bool:
    """Whether lesser motion goes on for a good while on both sides of a take's strongest part."""
    motion = take_motion(take, has_gyro)
    sums = np.r_[0, np.cumsum(motion - _STRONG * np.sqrt(np.square(motion).mean()))]
    end = (sums - np.minimum.accumulate(sums)).argmax()
    first = sums[: end + 1].argmin()
    level = _AROUND * motion[first:end].mean() if end > first else np.inf
    return all(np.sum(side > level) >= _A_WHILE for side in (motion[:first], motion[end:]))


def _is_other(side: Floats, peak: float) -> bool:
    """Whether the motion beside a gesture, from there outwards, is more than its wind-up or its
    follow-through: it is long, or it never comes to rest."""
    return len(side) >= _LONG or (len(side) >= _A_WHILE and side[-_A_WHILE:].mean() > peak / 10)


def _common(takes: list[_Stretches], table: Table) -> FeatureArray:
    """The stretch of one of the takes that is worth most in the others, and its match in each."""
    takes, best, motif = spaced(takes, 6), 0.0, unpack([])
    for anchor in takes[:3] if len(takes) > 1 else []:
        others = [take for take in takes if take is not anchor]
        worths = [
            (_WORTHLESS - _apart(anchor.features, take.features, table)) * take.excess
            for take in others
        ]
        means = np.mean([worth.max(1) for worth in worths], axis=0)
        if means.max() > best:
            best, at = means.max(), means.argmax()
            matches = [t.features[w[at].argmax()] for t, w in zip(others, worths, strict=True)]
            motif = np.array([anchor.features[at], *matches])
    return motif


def _apart(motifs: FeatureArray, others: FeatureArray, table: Table) -> Floats:
    """A motif is what comes again, so it does not match itself."""
    limits = np.array([limit_for(table, roughness(0, pack(motif))) for motif in motifs])
    apart = distances(motifs, others) / limits.reshape(-1, 1)
    apart[(motifs[:, None] == others).all((2, 3))] = 2 * _WORTHLESS
    return np.asarray(apart)


def _tiling(stretches: _Stretches, apart: Floats) -> tuple[float, list[int]]:
    """The matching stretches that do not overlap and are together worth most, and that worth."""
    near = np.flatnonzero(apart < _NEAR)
    firsts, ends = stretches.spans[near].T
    worths = stretches.excess[near] * (_WORTHLESS - apart[near])
    best: list[tuple[float, list[int]]] = [(0, [])]
    befores = ends.searchsorted(firsts, "right")
    for at, worth, before in zip(near.tolist(), worths, befores, strict=True):
        so_far, chosen = best[before]
        best.append((so_far + worth, [*chosen, at]) if so_far + worth > best[-1][0] else best[-1])
    return best[-1]


def _stretches(
    take: Take,
    table: Table,
    shortest: float = _SHORTEST,
    longest: float = _LONGEST,
    within: float = np.inf,
    least: float = 0,
) -> _Stretches:
    """The candidates of these lengths, `within` so many samples of the first, with more than the
    `least` excess."""
    motion = take_motion(take, table.has_gyro)
    quartile, top = np.percentile(motion, [25, 95])
    sums = np.r_[0, np.cumsum(motion - min(_FLOOR * quartile, _HIGHEST_FLOOR * top))]
    sums /= max(1, (sums - np.minimum.accumulate(sums)).max())
    stream, features, spans, words = HostStream(table.has_gyro), HostFeatures(), list[Span](), []
    for first, end in _candidates(stream, fifo_bytes(take), round(top / 4), round(longest)):
        if spans and end > spans[0][0] + within:
            break
        lead = min(LEAD, first)
        if (
            end - first >= shortest
            and sums[end] - sums[first] > least
            and features.measure(stream, first - lead, end - first + lead, 0)
        ):
            features.describe(table)
            spans.append((first, end))
            words.append(features.words[:])
    found = np.array(spans, np.intp).reshape(-1, 2)
    edges = [(motion[a - 1] + motion[b - 1]) / motion[a:b].mean() for a, b in spans]
    return _Stretches(found, np.diff(sums[found]).ravel(), np.array(edges), unpack(words))


def _candidates(stream: Stream, samples: bytearray, level: int, longest: int) -> Iterator[Span]:
    """Each comes while `stream` still holds it."""
    levels, count = Table(), len(samples) // SAMPLE_BYTES
    levels.start_level = level
    candidates = Candidates(levels, stream)
    candidates.reset(deaf=0)
    candidates.longest = longest

    def ending_here() -> Iterator[Span]:
        while candidates.widen(count):
            end = stream.clock - candidates.ago
            yield end - candidates.length, end

    for at in range(0, count, _HOP):
        candidates.behind = min(_HOP, count - at)
        stream.take(samples, at * SAMPLE_BYTES, candidates.behind)
        while candidates.find():
            yield from ending_here()
    candidates.close()
    yield from ending_here()
