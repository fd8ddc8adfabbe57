"""Trains tables on some of the takes, and tries them on the rest."""

import copy
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from handwave.errors import HandwaveError
from handwave.table import MAX_TEMPLATES, OFF, STRICTNESS, Table, hwt
from handwave_host.learn.evaluation.advice import advise
from handwave_host.learn.evaluation.answers import Answer, marked, performed, triggers
from handwave_host.learn.evaluation.folds import Fold, split
from handwave_host.learn.evaluation.results import Background, Evaluation, Score, Setting, Size
from handwave_host.learn.evaluation.suspects import NO_RHYTHM, Suspect, mislabelled, screen
from handwave_host.learn.sorting import sort_takes
from handwave_host.learn.training import learn
from handwave_host.progress import track
from handwave_host.take import BACKGROUND, Take, by_label, spaced
from handwave_host.text import counted

Trainer = Callable[[Sequence[Take], int | None], Table]
Trial = tuple[Table, list[Take]]  # a table, and takes that it has not seen

_TEMPLATES_EACH = 1, 2, 4, 8, 16
# The side trials use samples of the takes, so their cost does not grow with the recordings.
_TRAINED_EACH = 24
_TRAINED_S = 600
_TESTED = 150
_NEW_SIZE = 1.4  # times the last size's templates: with fewer, the takes have run out


def evaluate(
    takes: Sequence[Take],
    max_templates: int | None = None,
    k: int | None = None,
    metric: str = "dtw",
    repeating: Collection[str] = (),
    quick: bool = False,
    *,
    one_shot: Collection[str] = (),
    pose: Collection[str] = (),
    background: Collection[str] = (),
    strictness: str = "normal",
) -> Evaluation:
    """Estimate how the table that `train` makes with these options does on new takes.

    `quick` leaves out the trials of other table sizes. Raises HandwaveError if no gesture has two
    takes, since one must be held out.
    """
    material = sort_takes(takes, repeating, one_shot, pose, background)
    training = learn(material, max_templates, k, metric, strictness)
    screening = screen(material, training)
    faults = dict.fromkeys(screening.copies, "duplicate")
    faults |= dict.fromkeys(screening.unusable, "unusable")
    sound = [take for take in material.takes if take not in faults]
    dealt = split(sound if training.table.has_gyro else _without_gyroscope(sound))
    left_out = Counter(faults.values())
    left_out["single"] = sum(take.label not in dealt.levels for take in sound)
    left_out["unlabelled"] = len(training.unlabelled)
    if not dealt.folds:
        raise HandwaveError(_nothing_to_hold_out(left_out))

    def trained(some: Sequence[Take], most: int | None) -> Table:
        return learn(replace(material, takes=list(some)), most, k, metric, strictness).table

    found = Evaluation(training, material.takes, material.kinds, dealt, +left_out)
    tried = [
        (trained(f.train, max_templates), f.test) for f in track(dealt.folds, "Training folds")
    ]
    for number, (table, tests) in enumerate(track(tried, "Evaluating")):
        found.answers += performed(table, _gestures(tests), number)
    for suspect in _odd_rhythms(found.answers, found.repeating, material.takes):
        screening.add(suspect)
    found.suspects = screening.listed()

    halves = _halves([take for take in sound if take not in screening.suspects], trained)
    found.strictness = list(_settings(tried, halves))
    if not quick:
        found.sizes = _sizes(_samples(dealt.folds), trained)
    found.advice = list(advise(found, screening.widespread))
    return found


def _nothing_to_hold_out(left_out: Counter[str]) -> str:
    message = "No gesture has two takes, so none can be held out."
    if count := left_out["duplicate"]:
        message += f" Left out as a copy of another: {counted(count, 'take')}."
    return f"{message} Record at least 3 of each."


def _without_gyroscope(takes: list[Take]) -> list[Take]:
    """Or a fold that held out all the takes that lack one would make another kind of table."""
    return [replace(t, samples=t.samples[:, :3]) if t.has_gyro else t for t in takes]


def _gestures(takes: Sequence[Take]) -> list[Take]:
    return [take for take in takes if take.label != BACKGROUND]


def _settings(tried: list[Trial], halves: list[Trial]) -> Iterator[Setting]:
    """Each strictness, on a sample of the held-out takes and on all the background."""
    samples = [(table, spaced(_gestures(tests), _TESTED // len(tried))) for table, tests in tried]
    everyday = [(table, [t for t in tests if t.label == BACKGROUND]) for table, tests in tried]
    hours = sum(take.duration_s for _, takes in everyday for take in takes) / 3600
    events: list[Answer] = []
    for name in track(STRICTNESS, "Trying each strictness"):
        if name != STRICTNESS[OFF + 1]:  # for unmarked motion, low is the same as off
            events = _at(name, everyday, triggers)
        yield Setting(
            name,
            Score.of(_at(name, samples, marked)),
            _at(name, halves, marked),
            Background(hours, events) if hours else None,
        )


def _at(
    strictness: str, trials: list[Trial], ask: Callable[[Table, list[Take]], list[Answer]]
) -> list[Answer]:
    answers = []
    for table, takes in trials:
        overridden = copy.copy(table)
        overridden.choose_strictness(strictness)
        answers += ask(overridden, takes)
    return answers


def _odd_rhythms(
    answers: list[Answer], rhythmic: list[str], takes: list[Take]
) -> Iterator[Suspect]:
    """Repeating takes have no neighbours to vote, but a table that has not seen one can."""
    originals = {take.name: take for take in takes}
    for label in rhythmic:
        own = [a for a in answers if a.take.label == label and a.take.name in originals]
        rare = 3 * sum(answer.label not in (None, label) for answer in own) <= len(own)
        for answer in own:
            take = originals[answer.take.name]
            if answer.label and answer.label != label and rare:
                yield mislabelled(take, answer.label)
            elif not answer.nearest:
                yield Suspect(take, NO_RHYTHM, "no repeating motion was found in it")


def _each(takes: Sequence[Take], most: int) -> list[Take]:
    return [take for own in by_label(_gestures(takes)).values() for take in spaced(own, most)]


def _samples(folds: list[Fold]) -> list[Fold]:
    """Folds without background, thinned: the fullest, and as many more as are needed and cheap."""
    thinned = [
        Fold(_each(fold.train, _TRAINED_EACH), spaced(sorted(test, key=lambda t: t.label), _TESTED))
        for fold in folds
        if (test := _gestures(fold.test))
    ]
    thinned.sort(key=lambda fold: -len(fold.train) * len(fold.test) ** 2)
    trained = np.cumsum([sum(max(1, t.duration_s) for t in fold.train) for fold in thinned])
    tested = np.cumsum([len(fold.test) for fold in thinned])
    return thinned[: max(1, sum((trained <= _TRAINED_S) & (tested <= 1.5 * _TESTED)))]


def _sizes(folds: list[Fold], trained: Trainer) -> list[Size]:
    gestures = len({take.label for fold in folds for take in fold.train})
    sizes: list[Size] = []
    for each in track(_TEMPLATES_EACH, "Trying table sizes"):
        budget = min(each * gestures, MAX_TEMPLATES)
        tables = [trained(fold.train, budget) for fold in folds]
        count, size = max((t.template_count, len(hwt.to_bytes(t))) for t in tables)
        if sizes and count < _NEW_SIZE * sizes[-1].templates:
            break
        answers = [a for t, f in zip(tables, folds, strict=True) for a in marked(t, f.test)]
        sizes.append(Size(count, size, Score.of(answers)))
    return sizes


def _halves(takes: list[Take], trained: Trainer) -> list[Trial]:
    """A table of each half of the gestures, with takes of the half that it was not taught."""
    groups = list(by_label(_each(takes, _TRAINED_EACH)).values())
    halves = [[take for own in groups[first::2] for take in own] for first in (0, 1)]
    pairs = (halves, halves[::-1]) if all(halves) else ()
    return [(trained(taught, None), spaced(others, _TESTED // 2)) for taught, others in pairs]
