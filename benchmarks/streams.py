"""How well one-shot gestures are found as samples come, and how quiet their tables stay."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median

import click

from benchmarks.inputs import everyday_option, one_shots, recordings_option
from benchmarks.joining import joined, on_foot, unbroken
from benchmarks.reporting import Benchmark, Figures, means, show_each
from benchmarks.scoring import accepted, events_an_hour, found
from benchmarks.splits import few_takes, taught_only
from handwave_host.cli import options
from handwave_host.learn import train
from handwave_host.take import Take, by_label

ROUNDS, TAKES_EACH, MOST_TESTS = 2, 5, 200
BURST = 4  # gestures


def trials(takes: list[Take], walks: list[Take], everyday: list[Take]) -> Iterator[Figures]:
    for seed, (training, others) in enumerate(islice(few_takes(takes, TAKES_EACH), ROUNDS)):
        table, tests = train(training).table, others[:MOST_TESTS]
        calm = joined(tests, 1)
        streams = {"rests": calm}
        if walks:
            streams["on foot"] = on_foot(calm, walks)
        streams |= {"bursts": joined(tests, BURST), "unbroken": unbroken(tests)}
        for name, stream in streams.items():
            events = accepted(table, stream.take)
            hits = found(events, stream.truth)
            yield {
                f"{name}: named": 100 * len(hits) / len(tests),
                f"{name}: other": 100 * (len(events) - len(hits)) / len(tests),
            }
            if stream is calm and hits:
                delays = (max(0, event.at_ms - 1000 * span.end_s) for span, event in hits.items())
                yield {"delay, ms": median(delays)}
        half = taught_only(training, 1 / 2, seed)
        if untaught := [take for take in tests if take.label not in by_label(half)]:
            events = accepted(train(half).table, joined(untaught, 1).take)
            yield {"untaught": 100 * len(events) / len(untaught)}
        if everyday:
            yield {"false an hour": events_an_hour(table, everyday)}


@click.command(cls=Benchmark)
@options.data
@recordings_option("--walking", "Recordings of a walking arm.")
@everyday_option
def main(data: tuple[Path, ...], walking: list[Take], everyday: list[Take]) -> None:
    """Join the one-shot takes of each file or folder in DATA into streams, and replay those."""
    title = "Events for 100 gestures"
    show_each(data, lambda source: {title: means(trials(one_shots(source), walking, everyday))})


if __name__ == "__main__":
    main()
