"""Fits the numbers in firmware/handwave/oneshot/limits.py, and the doubt of too plain a motion."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np

from benchmarks.splits import few_takes, held_out, one_shots, taught_only
from handwave.kernels.describe import roughness
from handwave.oneshot import limits
from handwave_host.cli import options
from handwave_host.learn import measuring, train
from handwave_host.learn.cutting import cut_streams
from handwave_host.learn.distance import distances, unpack
from handwave_host.numeric import Floats
from handwave_host.recordings import read_takes
from handwave_host.take import BACKGROUND, STREAM_S, Take, spaced
from handwave_host.text import shown

TERMS = "base", "gyroscope", "roughness", "spread", "spread with a gyroscope", "plainness"
_EACH = 5  # takes
_SHARES = 1 / 4, 1 / 2  # of the gestures, taught in turn
_TESTS = 200
_PLAIN_BELOW = 1.2  # times the taught roughness
_SHARPNESS = 7  # of the step that stands in for a limit, for each octave
_EVERYDAY_COST = 5  # such motions are far commoner than gestures, though doubts refuse most
_EVERYDAY = 2000  # of them, at most
_STEPS, _RATE = 500, 0.2


@dataclass(frozen=True)
class Trials:
    """A row for each test take. `right` and `stray` are its weight among the taught takes if it
    is nearest its own gesture, and among the untaught. `everyday` is that among other motions."""

    terms: Floats
    log_distance: Floats
    right: Floats
    stray: Floats
    everyday: Floats

    def figures(self, powers: Floats) -> str:
        accepted = self.log_distance <= self.terms @ powers
        return f"{100 * self.right @ accepted:7.1f}{100 * self.stray @ ~accepted:9.1f}"


def trials(takes: list[Take], everyday: list[Take]) -> Trials:
    """One person's few takes, and other people's many where there are any."""
    splits = [*few_takes(takes, _EACH), *list(held_out(takes, "user"))[::2]]
    rows = [
        row
        for seed, (training, tests) in enumerate(splits)
        for row in _rows(
            taught_only(training, _SHARES[seed % len(_SHARES)], seed),
            tests[:_TESTS] + everyday[seed :: len(splits)],
        )
    ]
    *terms, log_distance, right, taught, idle = np.array(rows).T
    stray = 1 - taught - idle
    return Trials(
        np.array(terms).T,
        log_distance,
        right / taught.sum(),
        stray / stray.sum(),
        idle / max(1, idle.sum()),
    )


def _rows(taught: list[Take], tests: list[Take]) -> Iterator[list[float]]:
    training = train(taught, one_shot={take.label for take in taught})
    table = training.table
    measured = {t: m for t, m in zip(tests, measuring.measure(tests, table), strict=True) if m}
    queries = measuring.describe(list(measured.values()), table)
    apart = distances(queries, unpack(table.one_shot.words))
    for (take, features), row in zip(measured.items(), apart, strict=True):
        label = table.labels[table.one_shot.owners[row.argmin()]]
        gesture = training.standings[label]
        rougher, wider = np.divide(limits.terms(table, gesture.roughness, gesture.spread), 16)
        spreads = wider * (not table.has_gyro), wider * table.has_gyro
        plain = min(0, np.log2(roughness(0, features.words) / gesture.roughness / _PLAIN_BELOW))
        terms = [1, table.has_gyro, rougher, *spreads, plain**3]
        yield [
            *terms,
            np.log2(row.min() + 1),
            label == take.label,
            take.label in training.takes,
            take.label == BACKGROUND,
        ]


def fit(sets: list[Trials], stray_cost: float) -> Floats:
    """The powers that accept the most right takes, less `stray_cost` times the untaught ones."""
    terms, logs = np.vstack([s.terms for s in sets]), np.hstack([s.log_distance for s in sets])
    gains = np.hstack(
        [s.right - stray_cost * s.stray - _EVERYDAY_COST * s.everyday for s in sets]
    ) / len(sets)
    powers = np.zeros(len(TERMS))
    powers[0] = np.median(logs)
    evening = np.linalg.pinv(terms.T @ terms / len(terms))  # or terms that vary little would lag
    for _ in range(_STEPS):
        accepted = 1 / (1 + np.exp(_SHARPNESS * (logs - terms @ powers)))
        powers += _RATE * _SHARPNESS * (gains * accepted * (1 - accepted)) @ terms @ evening
    return powers


@click.command()
@options.data
@click.option("--stray-cost", default=0.25, show_default=True, help="Against 1 for a refused take.")
@click.option(
    "--everyday", type=Path, multiple=True, help="Recordings of motion that must not fire."
)
def main(data: tuple[Path, ...], everyday: tuple[Path, ...], stray_cost: float) -> None:
    """Fit the limits to the files or folders in DATA, and try each on a fit to the others.

    Names that start alike, as wand.csv and wand_accel.csv do, are left out together.

    \b
    Example:
      python -m benchmarks.limits wand.csv wand_accel.csv phone.csv --everyday watch.csv
    """
    streams = [replace(take, label="") for source in everyday for take in read_takes(source)]
    motions = [take for take in cut_streams(streams) if take.duration_s <= STREAM_S]
    motions = [replace(take, label=BACKGROUND) for take in spaced(motions, _EVERYDAY)]
    sets = {source.stem: trials(one_shots(source), motions) for source in data}
    powers = fit(list(sets.values()), stray_cost)
    click.echo(", ".join(f"{t} {16 * p:.1f}" for t, p in zip(TERMS, powers, strict=True)) + " (Q4)")
    click.echo(
        f"{'':20}{'Fitted to all':>16}{'To the others':>16}\n{'':20}" + "  right  refused" * 2
    )
    for name, own in sets.items():
        others = [s for other, s in sets.items() if other.split("_")[0] != name.split("_")[0]]
        unseen = own.figures(fit(others, stray_cost)) if others else ""
        click.echo(f"{shown(name):20}{own.figures(powers)}{unseen}")


if __name__ == "__main__":
    main()
