"""Trains tables on some of the takes, and tries them on the rest."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from handwave.errors import HandwaveError
from handwave.table import STRICTNESS, Table
from handwave_host.learn.evaluation import trade_offs
from handwave_host.learn.evaluation.advice import advise, larger_table
from handwave_host.learn.evaluation.answers import Answer, performed
from handwave_host.learn.evaluation.folds import split, without_background
from handwave_host.learn.evaluation.results import Evaluation
from handwave_host.learn.evaluation.suspects import NO_RHYTHM, Suspect, mislabelled, screen
from handwave_host.learn.evaluation.trade_offs import Trial
from handwave_host.learn.outcome import Training
from handwave_host.learn.sorting import Sorted, sort_takes
from handwave_host.learn.training import learn
from handwave_host.progress import track
from handwave_host.take import Take
from handwave_host.text import counted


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

    `quick` leaves out the trials of untaught gestures, other strictnesses and other table sizes.
    Raises HandwaveError if no gesture has two takes, since one must be held out.
    """
    material = sort_takes(takes, repeating, one_shot, pose, background)
    training = learn(material, max_templates, k, metric, strictness)
    trials = Trials(material, training, max_templates, k, metric)
    if not quick:
        trials.try_each_strictness()
        trials.try_sizes()
    return trials.found


class Trials:
    """Scores the held-out takes at once, into `found`. Each method adds a slower trial to that.

    `training` is what `learn` made of `material` with the same options.
    """

    def __init__(
        self,
        material: Sorted,
        training: Training,
        max_templates: int | None = None,
        k: int | None = None,
        metric: str = "dtw",
    ) -> None:
        self._material = material
        self._options = k, metric, STRICTNESS[training.table.strictness]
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

        self.found = found = Evaluation(training, material.takes, material.kinds, dealt, +left_out)
        self._tried = [
            Trial(self._trained(fold.train, max_templates), fold.test)
            for fold in track(dealt.folds, "Training folds")
        ]
        for number, (table, tests) in enumerate(track(self._tried, "Evaluating")):
            found.answers += performed(table, without_background(tests), number)
        found.background = trade_offs.false_triggers(self._tried)
        screening.add(_odd_rhythms(found.answers, found.repeating, material.takes))
        found.suspects = screening.listed()
        found.advice = list(advise(found, screening.widespread))
        self._trusted = [take for take in sound if take not in screening.suspects]

    def try_each_strictness(self) -> None:
        halves = trade_offs.halves(self._trusted, self._trained)
        self.found.strictness = list(
            trade_offs.settings(self._tried, halves, self.found.background)
        )

    def try_sizes(self) -> None:
        self.found.sizes = trade_offs.sizes(self.found.split.folds, self._trained)
        self.found.advice += larger_table(self.found)

    def _trained(self, takes: Sequence[Take], max_templates: int | None) -> Table:
        return learn(
            replace(self._material, takes=list(takes)), max_templates, *self._options
        ).table


def _nothing_to_hold_out(left_out: Counter[str]) -> str:
    message = "No gesture has two takes, so none can be held out."
    if count := left_out["duplicate"]:
        message += f" Left out as a copy of another: {counted(count, 'take')}."
    return f"{message} Record at least 3 of each."


def _without_gyroscope(takes: list[Take]) -> list[Take]:
    """Or a fold that held out all the takes that lack one would make another kind of table."""
    return [replace(t, samples=t.samples[:, :3]) if t.has_gyro else t for t in takes]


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
