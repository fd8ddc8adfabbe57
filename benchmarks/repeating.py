"""How well repeating gestures are named and counted, and how quiet their tables stay."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.inputs import everyday_option, gestures, read_counts
from benchmarks.reporting import Benchmark, Figures, means, show_each
from benchmarks.scoring import accepted, events_an_hour
from benchmarks.splits import Split, first_of_each, grouped, held_out, taught_only
from handwave.errors import HandwaveError
from handwave.table import Table
from handwave_host.cli import options
from handwave_host.learn import train
from handwave_host.take import Take, by_label

OWN_SETS, OTHERS_SETS = 2, 3  # of each gesture, that teach
PACES = 1, 0.6, 1.6


def own_splits(takes: list[Take]) -> Iterator[Split]:
    """For each person, their first sets of each gesture and their later ones."""
    for own in grouped(takes, "user").values():
        if tests := [take for sets in by_label(own).values() for take in sets[OWN_SETS:]]:
            tested = [take for take in own if take.label in by_label(tests)]
            yield first_of_each(tested, OWN_SETS), tests


def at_pace(take: Take, pace: float) -> Take:
    """Played faster or slower, and with its swing larger or smaller by the same factor."""
    mean = take.samples.mean(0)
    return replace(take, times_s=take.times_s / pace, samples=mean + (take.samples - mean) * pace)


def table_of(training: list[Take]) -> Table:
    return train(training, repeating=by_label(training).keys()).table


def judged(table: Table, take: Take, counts: Mapping[str, int]) -> Figures:
    """Each figure is 100 or 0, so that a mean of them is a percentage."""
    last = [event for event in accepted(table, take) if event.stopped]
    count = sum(event.repetitions for event in last if event.label == take.label)
    verdicts = {"named": count > 0}
    if truth := counts.get(take.name):
        verdicts["counted"] = abs(count - truth) <= max(1, truth // 10)
    verdicts["misnamed"] = any(event.label != take.label for event in last)
    return {name: 100 * verdict for name, verdict in verdicts.items()}


def untaught(splits: list[Split]) -> Iterator[Figures]:
    """With half of the gestures taught, whether each set of the others gives an event."""
    for seed, (training, tests) in enumerate(splits):
        table = table_of(taught_only(training, 1 / 2, seed))
        for take in training + tests:
            if take.label not in table.labels:
                yield {"untaught sets that fire, %": 100 * bool(accepted(table, take))}


def measure(source: Path, everyday: list[Take]) -> dict[str, Figures]:
    takes = gestures(source)
    counts, splits = read_counts(source, takes), list(own_splits(takes))
    if not splits:
        raise HandwaveError(f"{source} needs over {OWN_SETS} takes of a gesture by one person.")
    own = [(table_of(training), tests) for training, tests in splits]
    strangers = [
        (table_of(first_of_each(training, OTHERS_SETS)), tests)
        for training, tests in held_out(takes, "user")
    ]

    def trial(tables: list[tuple[Table, list[Take]]], pace: float) -> Figures:
        return means(
            judged(table, at_pace(take, pace), counts) for table, tests in tables for take in tests
        )

    false = [{"false an hour": events_an_hour(table, everyday)} for table, _ in own if everyday]
    return {
        **{f"One's own sets at {pace} times the pace, %": trial(own, pace) for pace in PACES},
        "Taught by other people, %": trial(strangers, 1),
        "Motion that should give no event": means([*untaught(splits), *false]),
    }


@click.command(cls=Benchmark)
@options.data
@everyday_option
def main(data: tuple[Path, ...], everyday: list[Take]) -> None:
    """Teach every label of each file or folder in DATA as a repeating gesture, and test it.

    Beside NAME.csv, the sheet NAME-counts.csv may give the columns take and count.
    """
    show_each(data, lambda source: measure(source, everyday))


if __name__ == "__main__":
    main()
