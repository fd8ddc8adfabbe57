"""Handwave beside the usual methods, its questions beside random ones, and its refusals."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import click

from benchmarks import rivals
from benchmarks.inputs import one_shots
from benchmarks.reporting import Benchmark, Figures, means, show_each
from benchmarks.splits import (
    MOST_TESTS,
    MOST_TRAINING,
    Split,
    few_takes,
    held_out,
    shuffled,
    taught_only,
)
from handwave.table import STRICTNESS
from handwave_host.cli import options
from handwave_host.learn import classify, train
from handwave_host.learn.labelling.labeller import Labeller, TextbookLabeller
from handwave_host.take import Take, by_label

POOLS = 2
QUESTIONS = 1, 2, 4  # for each gesture
COMPARED = 2  # of those, at which the other ways to ask are tried
_POOL_PERCENT = 70  # of the takes; the others test


def handwave(training: list[Take], tests: list[Take]) -> list[str | None]:
    events = classify(train(training).table, tests)
    return [event.nearest if event else None for event in events]


Method = Callable[[list[Take], list[Take]], Iterable[str | None]]
METHODS: dict[str, Method] = {
    "Handwave": handwave,
    "DTW 1-NN": rivals.dtw,
    "Euclidean 1-NN": rivals.euclidean,
    "Random forest": rivals.forest,
}


def accuracy(method: Method, training: list[Take], tests: list[Take]) -> float:
    answers = zip(method(training, tests), tests, strict=True)
    return 100 * fmean(answer == take.label for answer, take in answers)


def compare_methods(splits: Iterable[Split]) -> Figures:
    return means(
        {name: accuracy(method, *split) for name, method in METHODS.items()} for split in splits
    )


def compare_questions(takes: list[Take], seed: int) -> Figures:
    """The accuracy of Handwave's table when its labels come from a few questions."""
    mixed, size = shuffled(takes, seed), min(MOST_TRAINING, len(takes) * _POOL_PERCENT // 100)
    pool, tests, gestures = mixed[:size], mixed[size:][:MOST_TESTS], len(by_label(takes))
    ours = Oracle(pool, Labeller)
    trainings = {
        **{f"{each} asked": ours.labelled(each * gestures) for each in QUESTIONS},
        f"{COMPARED} at random": pool[: COMPARED * gestures],
        f"{COMPARED} by ALEC": Oracle(pool, TextbookLabeller).labelled(COMPARED * gestures),
        "Every label": pool,
    }
    return {name: accuracy(handwave, training, tests) for name, training in trainings.items()}


class Oracle:
    """Answers a labeller's questions with the labels that it hid from it."""

    def __init__(self, takes: list[Take], kind: type[Labeller]) -> None:
        self._labeller = kind([replace(take, label="") for take in takes])
        self._truth = dict(zip(self._labeller.takes, takes, strict=True))

    def labelled(self, budget: int) -> list[Take]:
        """The takes after `budget` questions, which must be no fewer than last time."""
        self._labeller.budget = budget
        self._labeller.consult(self._answer)
        return self._labeller.labelled()

    def _answer(self, labeller: Labeller, take: Take) -> bool:
        labeller.answer(take, self._truth[take].label)
        return True


def verdicts(takes: list[Take]) -> Iterator[Figures]:
    """With five takes of half the gestures: whether each test take is named, or rightly refused."""
    for seed, (training, tests) in enumerate(few_takes(takes, 5)):
        table = train(taught_only(training, 1 / 2, seed)).table
        taught = [take for take in tests if take.label in table.labels]
        untaught = [take for take in tests if take.label not in table.labels]
        for strictness in STRICTNESS:
            table.choose_strictness(strictness)
            for take, event in zip(taught, classify(table, taught), strict=True):
                yield {f"{strictness}: right": 100 * bool(event and event.label == take.label)}
            for event in classify(table, untaught):
                yield {f"{strictness}: refused": 100 * (not event or event.label is None)}


def measure(source: Path) -> dict[str, Figures]:
    takes = one_shots(source)
    strangers = list(held_out(takes, "user")) or held_out(takes, "session")
    return {
        "Nearest gesture right from three takes, %": compare_methods(few_takes(takes, 3)),
        "The same for a new person or session": compare_methods(strangers),
        "The same from so many labels for each gesture": means(
            compare_questions(takes, seed) for seed in range(POOLS)
        ),
        "Taught takes right and untaught takes refused, %": means(verdicts(takes)),
    }


@click.command(cls=Benchmark)
@options.data
def main(data: tuple[Path, ...]) -> None:
    """Measure held-out accuracy on the one-shot gestures of each file or folder in DATA."""
    show_each(data, measure)


if __name__ == "__main__":
    main()
