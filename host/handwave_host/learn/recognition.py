"""What the board would make of recorded takes."""

from collections.abc import Iterator, Sequence

from handwave.event import Event
from handwave.offline import answer, events
from handwave.pipeline import Pipeline
from handwave.table import Table
from handwave.table.editing import for_marked
from handwave_host.learn.sampling import fifo_bytes, gesture_bytes
from handwave_host.learn.search import HostSearch
from handwave_host.learn.twins.features import HostFeatures
from handwave_host.learn.twins.stream import HostStream
from handwave_host.progress import track
from handwave_host.take import Take


def host_pipeline(table: Table) -> Pipeline:
    """The board's pipeline for one whole recording at a time, with the host's quicker twins."""
    pipeline = Pipeline(table, HostSearch, stream=HostStream(table.has_gyro))
    pipeline.spotter.features = HostFeatures()
    return pipeline


def classify(table: Table, takes: Sequence[Take]) -> list[Event | None]:
    """The board's answer to each take, were it one gesture. None for a take that holds none."""
    pipeline = host_pipeline(for_marked(table))
    whole = table.repeating or table.poses
    return [
        answer(pipeline, gesture_bytes(take), fifo_bytes(take) if whole else None)
        for take in track(takes, "Classifying")
    ]


def replay(table: Table, takes: Sequence[Take]) -> Iterator[tuple[Take, Event]]:
    """The board's events, refusals too, as each take streams through it from a fresh state."""
    pipeline = host_pipeline(table)
    for take in track(takes, "Replaying"):
        for event in events(pipeline, fifo_bytes(take)):
            yield take, event.copy()
