"""How well one-shot gestures are found in unedited recordings, in which they have been marked."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from benchmarks.inputs import read_marks
from benchmarks.reporting import Benchmark, Figures, means, show_each
from benchmarks.scoring import accepted, found
from benchmarks.splits import grouped
from handwave.errors import HandwaveError
from handwave.event import Event
from handwave_host.cli import options
from handwave_host.learn import train
from handwave_host.recordings import require_takes
from handwave_host.sim.gestures import Span
from handwave_host.take import Take

TAUGHT = 3  # of each gesture in each recording


def trial(recordings: list[Take], marks: dict[str, list[Span]]) -> Iterator[Figures]:
    """One table for these recordings. They may hold gestures that nobody marked, so an event counts
    only if it touches a marked one."""
    training: list[Take] = []
    truth: dict[Take, list[Span]] = defaultdict(list)
    for recording in recordings:
        seen: Counter[str] = Counter()
        for span in marks.get(recording.name, []):
            seen[span.label] += 1
            if seen[span.label] <= TAUGHT:
                training.append(_piece(recording, span))
            else:
                truth[recording].append(span)
    if not truth:
        return
    table, events, hits = train(training).table, 0, 0
    for recording, spans in truth.items():
        touching = [event for event in accepted(table, recording) if _touches(event, spans)]
        events += len(touching)
        hits += len(found(touching, spans))
    gestures = sum(map(len, truth.values()))
    yield {"named": 100 * hits / gestures, "other": 100 * (events - hits) / gestures}


def _piece(recording: Take, span: Span) -> Take:
    elapsed_s = recording.times_s - recording.times_s[0]
    within = slice(*np.searchsorted(elapsed_s, [span.start_s, span.end_s]))
    return replace(
        recording,
        name=f"{recording.name}-{span.start_s}",
        label=span.label,
        times_s=recording.times_s[within],
        samples=recording.samples[within],
    )


def _touches(event: Event, spans: list[Span]) -> bool:
    start_s, end_s = event.start_ms / 1000, (event.start_ms + event.duration_ms) / 1000
    return any(span.start_s < end_s and start_s < span.end_s for span in spans)


def measure(source: Path) -> Figures:
    recordings = require_takes([source])
    marks = read_marks(source, recordings)
    people = grouped(recordings, "user").values()
    sessions = [session for own in people for session in grouped(own, "session").values()]
    if figures := means(row for session in sessions for row in trial(session, marks)):
        return figures
    raise HandwaveError(f"{source} needs a take with over {TAUGHT} marks of one gesture.")


@click.command(cls=Benchmark)
@options.data
def main(data: tuple[Path, ...]) -> None:
    """Replay the long recordings of each file in DATA, with a table for each person's session.

    Beside NAME.csv, the sheet NAME-marks.csv has the columns take, start_s, end_s and label.
    """
    show_each(data, lambda source: {"Events for 100 marked gestures": measure(source)})


if __name__ == "__main__":
    main()
