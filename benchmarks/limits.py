"""Fits the numbers in firmware/handwave/oneshot/limits.py, and the doubt of too plain a motion."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np

from benchmarks.inputs import everyday_option, one_shots
from benchmarks.reporting import Benchmark, Figures, means, show
from benchmarks.splits import few_takes, held_out, taught_only
from handwave.kernels.describe import roughness
from handwave.oneshot import limits
from handwave_host.cli import options
from handwave_host.learn import measuring, train
from handwave_host.learn.cutting import cut_streams
from handwave_host.learn.distance import distances, unpack
from handwave_host.numeric import Floats
from handwave_host.take import BACKGROUND, STREAM_S, Take, spaced

TERMS = "base", "gyroscope", "roughness", "spread", "spread with a gyroscope", "plainness"
_EACH = 5  # takes
_SHARES = 1 / 4, 1 / 2  # of the gestures, taught in turn
_TESTS = 200
_PLAIN_BELOW = 1.2  # times the taught roughness
_SHARPNESS = 7  # of the step that stands in for a limit, for each octave
STRAY_COST = 0.25  # of accepting an untaught gesture, where refusing a right take costs 1
_EVERYDAY_COST = 5  # such motions are far commoner than gestures, though doubts refuse most
_EVERYDAY = 2000  # of them, at most
_STEPS, _RATE = 500, 0.2  # of the gradient ascent
_Q4 = 16


@dataclass(frozen=True)
class Trials:
    """A row for each test take. The last three fields are weights, and are 0 for other kinds."""

    terms: Floats  # those of TERMS, whose sum by the powers is the log of the limit
    log_distance: Floats  # to the nearest template
    right: Floats  # of a taught take that is nearest its own gesture
    stray: Floats  # of an untaught gesture
    everyday: Floats  # of everyday motion

    def figures(self, powers: Floats, fitted_to: str) -> Figures:
        accepted = self.log_distance <= self.terms @ powers
        return {
            f"{fitted_to}: right": float(100 * self.right @ accepted),
            f"{fitted_to}: refused": float(100 * self.stray @ ~accepted),
        }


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
        rougher, wider = np.divide(limits.terms(table, gesture.roughness, gesture.spread), _Q4)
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


@click.command(cls=Benchmark)
@options.data
@everyday_option
def main(data: tuple[Path, ...], everyday: list[Take]) -> None:
    """Fit the limits to the files or folders in DATA, and try each on a fit to the others.

    Names that start alike, as wand.csv and wand_accel.csv do, are left out together.
    """
    motions = cut_streams([replace(take, label="") for take in everyday])
    motions = [replace(take, label=BACKGROUND) for take in motions if take.duration_s <= STREAM_S]
    sets = {source: trials(one_shots(source), spaced(motions, _EVERYDAY)) for source in data}
    powers = fit(list(sets.values()), STRAY_COST)
    show("The powers", {"Q4": dict(zip(TERMS, _Q4 * powers, strict=True))})
    rows = {}
    for source, own in sets.items():
        others = [some for other, some in sets.items() if _family(other) != _family(source)]
        unseen = own.figures(fit(others, STRAY_COST), "others") if others else {}
        rows[str(source)] = {**own.figures(powers, "all"), **unseen}
    rows["mean"] = means(rows.values())
    show("Taught takes right and untaught ones refused, by the sets that were fitted, %", rows)


def _family(source: Path) -> str:
    return source.stem.partition("_")[0]


if __name__ == "__main__":
    main()
