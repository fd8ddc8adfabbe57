"""The instructions of the kernels and of the peer."""

from collections.abc import Iterator
from typing import NamedTuple

from emulator.rig import Rig
from handwave.offline import answer
from handwave.pipeline import Pipeline
from handwave.sensors import BURST
from handwave.stream import RATE_HZ, SAMPLE_BYTES
from handwave.table import FRAMES, Table
from handwave.table.search import Search
from handwave_host.learn.distance import FeatureArray, pack, unpack
from handwave_host.learn.sampling import gesture_bytes

from .peer import peer_count
from .workload import K, Searches

QUERIES = 60
PEER_QUERIES = 3  # it is slow to count, and its count varies by about 1 %
_FOR_A_GESTURE = ("describe.", "search.", "vote.", "rhythm.")  # the others see every sample


class Second(NamedTuple):
    """The kernels' instructions in one second of a stream."""

    total: int
    for_samples: int  # the part that is spent on every sample, whatever it holds


def count(work: Searches, arch: str) -> dict[str, list[int]]:
    """Each figure, for each query."""
    takes, queries = work.takes[:QUERIES], work.queries[:QUERIES]
    with Rig(arch).swapped() as rig:
        pipeline = Pipeline(work.default)
        return {
            "peer_360": [*_peer(arch, work.classic, queries, K)],
            "search_360": [*_searches(rig, work.classic, queries)],
            "euclidean_360": [*_searches(rig, work.euclidean, queries)],
            "peer_default": [*_peer(arch, work.default, queries, 1)],
            "search_default": [*_searches(rig, work.default, queries)],
            "gesture": [gesture(rig, pipeline, gesture_bytes(take)) for take in takes],
        }


def gesture(rig: Rig, pipeline: Pipeline, samples: bytearray) -> int:
    """From the end of `samples`, all of them taken for one gesture, to its label."""
    rig.reset()
    answer(pipeline, samples, None)
    return _for_gestures(rig)


def seconds(table: Table, samples: bytearray, arch: str) -> list[int]:
    """All native work in each whole second of a stream."""
    return [second.total for second in each_second(table, samples, arch)]


def each_second(table: Table, samples: bytearray, arch: str) -> Iterator[Second]:
    """The samples are fed in the bursts in which a Recognizer reads them."""
    with Rig(arch).swapped() as rig:
        pipeline, fed = Pipeline(table), 0
        for end in range(RATE_HZ, len(samples) // SAMPLE_BYTES + 1, RATE_HZ):
            rig.reset()
            while fed < end:
                count = min(pipeline.wait, BURST, end - fed)
                pipeline.feed(samples[fed * SAMPLE_BYTES : (fed + count) * SAMPLE_BYTES], count)
                while pipeline.next_event():
                    pass
                fed += count
            total = rig.instructions.total()
            yield Second(total, total - _for_gestures(rig))


def _for_gestures(rig: Rig) -> int:
    return sum(count for name, count in rig.instructions.items() if name.startswith(_FOR_A_GESTURE))


def _searches(rig: Rig, table: Table, queries: FeatureArray) -> Iterator[int]:
    search = Search(table.one_shot, table.metric, table.k)
    voting = rig.kernels["vote.vote"]
    for query in queries:
        rig.reset()
        search.find(pack(query))
        voting(search.top, table.one_shot.owners, table.k)
        yield rig.instructions.total()


def _peer(arch: str, table: Table, queries: FeatureArray, k: int) -> Iterator[int]:
    frames = unpack(table.one_shot.words)[:, :FRAMES].reshape(len(table.one_shot), -1)
    for query in queries[:PEER_QUERIES]:
        found = peer_count(arch, frames, list(table.one_shot.owners), query[:FRAMES].ravel(), k)
        yield found.instructions
