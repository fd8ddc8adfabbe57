"""How well one-shot gestures are found as samples come, and how quiet their tables stay.

    python -m benchmarks.streams wand.csv --walking walks.csv --everyday everyday.csv
    python -m benchmarks.streams sessions.csv --marks marks.csv

Takes are joined into streams: between calms, in bursts, and amid walking. With --marks, DATA holds
unedited streams, and the sheet has the columns `take`, `start_s`, `end_s` and `label`.
"""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click
import numpy as np

from benchmarks.splits import few_takes, one_shots, taught_only
from handwave.event import Event
from handwave.stream import RATE_HZ
from handwave.table import Table
from handwave_host.cli import options
from handwave_host.learn import replay, train
from handwave_host.learn.motifs import take_motion
from handwave_host.learn.sampling import COUNTS, fifo_bytes
from handwave_host.numeric import Floats
from handwave_host.recordings import require_takes
from handwave_host.sim.gestures import Span
from handwave_host.take import Take, by_label

Samples = Floats
Figures = dict[str, float]

ROUNDS, TAKES_EACH, MOST_TESTS = 2, 5, 200
BURST = 4  # gestures
MARKED_TAKES = 3  # of each gesture in a stream, that teach
_REST, _SETTLING, _LONGEST_JOIN = 75, 5, 10  # samples
_SWING_WITHIN = 1 / 3  # of a walking arm's motion stays while the arm makes a gesture
_NOISE = np.repeat([0.004, 0.1], 3)  # g and °/s


def at_board_rate(take: Take) -> Samples:
    return np.asarray(np.frombuffer(fifo_bytes(take), ">i2").reshape(-1, 6) / COUNTS)


def stream_of(samples: Samples) -> Take:
    return Take("stream", np.arange(len(samples)) / RATE_HZ, samples.astype(np.float32))


def joined(takes: Sequence[Take], together: int) -> tuple[Samples, list[Span]]:
    """The takes without the rest at their ends, `together` at a time between simulated calms."""
    random = np.random.default_rng(0)
    keys: list[Samples] = []  # the samples that are known; straight lines join them
    places: list[int] = []
    truth = []

    def put(samples: Samples, after: int) -> None:
        first = places[-1] + after if places else 0
        keys.append(samples)
        places.extend(range(first, first + len(samples)))

    for number, take in enumerate(takes):
        motion = take_motion(take, take.has_gyro)
        moving = np.flatnonzero(motion >= motion.max() / 8)
        samples = at_board_rate(take)[max(0, moving[0] - 4) : moving[-1] + 1]
        rest = np.r_[samples[:, :3].mean(0), 0, 0, 0][None]
        rest *= (np.linalg.norm(rest) > 0.5) / np.linalg.norm(rest)  # some sets have no gravity
        if number % together == 0:
            put(rest.repeat(_SETTLING, 0) if places else rest.repeat(_REST, 0), _REST)
        put(samples, int(random.integers(2, _LONGEST_JOIN)) if number % together else _SETTLING)
        truth.append(
            Span((places[-1] + 1 - len(samples)) / RATE_HZ, places[-1] / RATE_HZ, take.label)
        )
        if (number + 1) % together == 0 or number + 1 == len(takes):
            put(rest, _SETTLING)
    put(keys[-1], _REST)
    every = np.arange(places[-1])
    whole = np.column_stack([np.interp(every, places, axis) for axis in np.vstack(keys).T])
    return whole + random.normal(size=whole.shape) * _NOISE, truth


def walking(samples: Samples, truth: list[Span], walks: Sequence[Take]) -> Samples:
    swing = np.vstack([(walk := at_board_rate(take)) - walk.mean(0) for take in walks])
    times = np.arange(len(samples)) / RATE_HZ
    edges = [(s.start_s - 0.35, s.start_s - 0.15, s.end_s + 0.15, s.end_s + 0.35) for s in truth]
    share = np.interp(times, np.ravel(edges), [1, _SWING_WITHIN, _SWING_WITHIN, 1] * len(truth))
    return np.asarray(samples + np.resize(swing, samples.shape) * share[:, None])


def accepted(table: Table, stream: Take) -> list[Event]:
    return [event for _, event in replay(table, [stream]) if event.label]


def found(events: list[Event], truth: list[Span]) -> dict[Span, Event]:
    """Each gesture that holds the middle of an event with its label, and the first such event."""
    return {
        span: event
        for event in reversed(events)
        for span in truth
        if span.label == event.label
        and span.start_s <= (event.start_ms + event.duration_ms / 2) / 1000 <= span.end_s
    }


def scored(name: str, events: int, hits: int, gestures: int) -> Figures:
    return {
        f"{name}_named": 100 * hits / gestures,
        f"{name}_wrong": 100 * (events - hits) / gestures,
    }


def joined_trials(takes: list[Take], walks: list[Take], everyday: list[Take]) -> Iterator[Figures]:
    for number, (training, tests) in enumerate(islice(few_takes(takes, TAKES_EACH), ROUNDS)):
        table, tests = train(training).table, tests[:MOST_TESTS]
        calm, truth = joined(tests, 1)
        streams = {"calm": (calm, truth), "burst": joined(tests, BURST)}
        if walks:
            streams["walking"] = walking(calm, truth, walks), truth
        for name, (samples, spans) in streams.items():
            events = accepted(table, stream_of(samples))
            hits = found(events, spans)
            yield scored(name, len(events), len(hits), len(spans))
            if name == "calm" and hits:
                delays = [max(0, e.at_ms - 1000 * span.end_s) for span, e in hits.items()]
                yield {"delay_ms": float(np.median(delays))}
        half = taught_only(training, 0.5, number)
        if untaught := [take for take in tests if take.label not in by_label(half)]:
            events = accepted(train(half).table, stream_of(joined(untaught, 1)[0]))
            yield {"untaught_events": 100 * len(events) / len(untaught)}
        if everyday:
            count = sum(len(accepted(table, take)) for take in everyday)
            yield {"false_per_hour": 3600 * count / sum(take.duration_s for take in everyday)}


def marked_trials(streams: list[Take], marks: dict[str, list[Span]]) -> Iterator[Figures]:
    """A table for each person's session. The streams may hold gestures that are not marked, so only
    events that touch a marked one count."""
    for session in sorted({(stream.user, stream.session) for stream in streams}):
        training: list[Take] = []
        truth: dict[Take, list[Span]] = defaultdict(list)
        for stream in streams:
            spans = marks.get(stream.name, []) if (stream.user, stream.session) == session else []
            for at, span in enumerate(spans):
                if sum(other.label == span.label for other in spans[:at]) < MARKED_TAKES:
                    training.append(_piece(stream, span))
                else:
                    truth[stream].append(span)
        if truth:
            table, events, hits = train(training).table, 0, 0
            for stream, spans in truth.items():
                touching = [e for e in accepted(table, stream) if _touches(e, spans)]
                events, hits = events + len(touching), hits + len(found(touching, spans))
            yield scored("marked", events, hits, sum(map(len, truth.values())))


def _piece(stream: Take, span: Span) -> Take:
    within = slice(*np.searchsorted(stream.times_s - stream.times_s[0], [span.start_s, span.end_s]))
    return replace(
        stream,
        name=f"{stream.name}-{span.start_s}",
        label=span.label,
        times_s=stream.times_s[within],
        samples=stream.samples[within],
    )


def _touches(event: Event, spans: list[Span]) -> bool:
    start_s, end_s = event.start_ms / 1000, (event.start_ms + event.duration_ms) / 1000
    return any(span.start_s < end_s and start_s < span.end_s for span in spans)


def read_marks(sheet: Path) -> dict[str, list[Span]]:
    marks = defaultdict(list)
    with sheet.open(newline="", encoding="utf-8-sig") as rows:
        for row in csv.DictReader(rows):
            marks[row["take"]].append(
                Span(float(row["start_s"]), float(row["end_s"]), row["label"])
            )
    return marks


_FILE = click.Path(exists=True, path_type=Path)


@click.command(help=__doc__)
@options.data
@click.option("--walking", "walks", multiple=True, type=_FILE, help="Recordings of a walking arm.")
@click.option("--everyday", multiple=True, type=_FILE, help="Motion that must not fire.")
@click.option("--marks", type=_FILE, help="A sheet of the gestures in DATA's streams.")
def main(
    data: tuple[Path, ...], walks: tuple[Path, ...], everyday: tuple[Path, ...], marks: Path | None
) -> None:
    others = [require_takes(paths) if paths else [] for paths in (walks, everyday)]
    for source in data:
        trials = (
            marked_trials(require_takes([source]), read_marks(marks))
            if marks
            else joined_trials(one_shots(source), *others)
        )
        values = defaultdict(list)
        for figures in trials:
            for figure, value in figures.items():
                values[figure].append(value)
        means = {figure: round(float(np.mean(some)), 1) for figure, some in values.items()}
        click.echo(json.dumps({"data": source.stem} | means))


if __name__ == "__main__":
    main()
