"""How many spoiled takes `evaluate` finds, on any recordings."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from statistics import fmean

import click
import numpy as np

from benchmarks.inputs import gestures
from benchmarks.reporting import Benchmark, Figures, means, show_each
from benchmarks.splits import shuffled
from handwave.errors import HandwaveError
from handwave_host.cli import options
from handwave_host.learn.evaluation import suspects
from handwave_host.learn.sorting import sort_takes
from handwave_host.learn.training import learn
from handwave_host.take import Take, by_label

WRONG_SHARE = 0.05
DRAWS = 3  # of the wrong labels
MOST_SPOILED = 40  # takes for each fault


def frozen(take: Take, _: int) -> Take:
    rows = np.arange(len(take.samples))
    return replace(take, samples=take.samples[rows.clip(max=len(rows) // 2)])


def clipped(take: Take, _: int) -> Take:
    samples = take.samples.copy()
    rail = np.abs(samples[:, -3:]).max() / 2
    samples[:, -3:] = samples[:, -3:].clip(-rail, rail)
    return replace(take, samples=samples)


def halved(take: Take, number: int) -> Take:
    """The first half or the second, in turn."""
    middle = len(take.samples) // 2
    return part(take, slice(middle) if number % 2 else slice(middle, None))


def copied(take: Take, number: int) -> Take:
    """Trimmed or rounded, in turn."""
    return part(take, slice(2, -2)) if number % 2 else replace(take, samples=take.samples.round(2))


def part(take: Take, rows: slice) -> Take:
    return replace(take, times_s=take.times_s[rows], samples=take.samples[rows])


FAULTS: dict[str, Callable[[Take, int], Take]] = {
    suspects.DEAD: frozen,
    suspects.CLIPPED: clipped,
    suspects.CUT_SHORT: halved,
    suspects.DUPLICATE: copied,
}


def flagged(takes: list[Take]) -> dict[Take, str]:
    """The kind of each suspect among the takes."""
    material = sort_takes(takes, one_shot=by_label(takes).keys())
    found = suspects.screen(material, learn(material)).suspects
    return {take: suspect.kind for take, suspect in found.items()}


def wrong_labels(takes: list[Take], seed: int) -> Figures:
    random, labels = np.random.default_rng(seed), by_label(takes).keys()
    chosen = shuffled(takes, seed)[: max(1, round(WRONG_SHARE * len(takes)))]
    wrong = {t: replace(t, label=random.choice(sorted(labels - {t.label}))) for t in chosen}
    kinds = flagged([wrong.get(take, take) for take in takes])
    return {
        "wrong labels": 100 * fmean(kinds.get(t) == suspects.MISLABELLED for t in wrong.values()),
        "sound takes": 100 * fmean(take in kinds for take in takes if take not in wrong),
    }


def faults(takes: list[Take]) -> dict[str, Figures]:
    """Up to half of the takes are spoiled. The originals of the copies stay among the sound."""
    each, sound = min(MOST_SPOILED, len(takes) // 2 // len(FAULTS)), shuffled(takes, 0)
    chosen = {kind: [sound.pop() for _ in range(each)] for kind in FAULTS}
    spoiled = {
        kind: [spoil(take, number) for number, take in enumerate(chosen[kind])]
        for kind, spoil in FAULTS.items()
    }
    kinds = flagged([*sound, *chosen[suspects.DUPLICATE], *chain(*spoiled.values())])
    return {
        "Spoiled takes flagged, %": {
            kind: 100 * fmean(take in kinds for take in some) for kind, some in spoiled.items()
        },
        "Flagged as what they are, %": {
            kind: 100 * fmean(kinds.get(take) == kind for take in some)
            for kind, some in spoiled.items()
        },
    }


def measure(source: Path) -> dict[str, Figures]:
    takes, fewest = gestures(source), 2 * len(FAULTS)
    if len(takes) < fewest or len(by_label(takes)) < 2:
        raise HandwaveError(f"{source} needs {fewest} labelled takes, of 2 gestures or more.")
    draws = means(wrong_labels(takes, seed) for seed in range(DRAWS))
    return {"Flagged when some labels are wrong, %": draws, **faults(takes)}


@click.command(cls=Benchmark)
@options.data
def main(data: tuple[Path, ...]) -> None:
    """Spoil the labelled one-shot takes of each file or folder in DATA, and count those found."""
    show_each(data, measure)


if __name__ == "__main__":
    main()
