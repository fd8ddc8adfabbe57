"""What to do about an evaluation, the most useful first."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from handwave_host.learn.advice import FEW_TAKES
from handwave_host.learn.evaluation import suspects
from handwave_host.learn.evaluation.folds import GROUPS
from handwave_host.learn.evaluation.results import Evaluation, Score
from handwave_host.learn.evaluation.suspects import Suspect
from handwave_host.text import counted

_CURES = {
    suspects.DEAD: "Delete {} from a dead sensor, and check the wiring with `handwave doctor`.",
    suspects.DUPLICATE: "Delete {} marked as duplicate: a copy teaches nothing.",
    suspects.NO_MOTION: "Delete {} without motion.",
    suspects.UNSTEADY: "Replace {} where the pose is not held: keep still for a second or more.",
    suspects.MISLABELLED: "Look at {} with a label that seems wrong, and relabel or delete.",
    suspects.NO_RHYTHM: "Replace {} where no rhythm shows: repeat the motion for 5 s or more.",
    suspects.CUT_SHORT: "Replace {} with the gesture cut short: rest before and after each one.",
    suspects.CLIPPED: "Replace {} where the sensor clipped: move more gently, or record with "
    "`handwave record`, which uses its widest range.",
}
_WIDESPREAD = {
    suspects.DEAD: "The sensor seems stuck in {} ({}). Check it with `handwave doctor`.",
    suspects.CLIPPED: "The sensor clipped in {} ({}). The board uses a wider range and will read "
    "these gestures differently: record them again with `handwave record`.",
}
_MOST_NAMED = 5
_OFTEN = 0.1
_WIDE = 0.2  # an interval that says little
_AMPLE = 50  # takes, beyond which only more people or sessions narrow an interval
_QUIET_PER_HOUR = 1
_ENOUGH_HOURS = 10 / 60


def advise(found: Evaluation, widespread: Mapping[str, list[Suspect]]) -> Iterator[str]:
    for kind, faulty in widespread.items():
        example = f"{faulty[0].take.name}: {faulty[0].detail}"
        yield _WIDESPREAD[kind].format(counted(len(faulty), "take"), example)
    for kind, count in Counter(suspect.kind for suspect in found.suspects).items():
        yield _CURES[kind].format(counted(count, "take"))
    yield from _look_alikes(found)
    yield from found.training.advice
    yield from _more_takes(found)
    yield from _not_found(found)
    yield from _background(found)


def _named(labels: Collection[str]) -> str:
    names = [f"“{label}”" for label in labels][:_MOST_NAMED]
    if len(labels) > _MOST_NAMED:
        names.append(f"{len(labels) - _MOST_NAMED} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _is_often(count: int, score: Score) -> bool:
    """Once is not often, however few the takes."""
    return count > max(1, _OFTEN * score.takes)


def _look_alikes(found: Evaluation) -> Iterator[str]:
    """A suspect take's errors are its own, and no sign that its gesture is like another."""
    doubted = {suspect.take.name for suspect in found.suspects}
    mixed: Counter[tuple[str, str]] = Counter(
        (min(answer.take.label, answer.label), max(answer.take.label, answer.label))
        for answer in found.answers
        if answer.label and answer.label != answer.take.label and answer.take.name not in doubted
    )
    pairs = []
    for pair, count in mixed.most_common():
        takes = sum(found.gestures[label].takes for label in pair if label in found.gestures)
        if count >= _OFTEN / 2 * takes and pair not in found.training.look_alikes:
            pairs.append(f"{_named(pair)} ({count:,} of {takes:,} takes mixed up)")
    if pairs:
        yield (
            f"These look alike: {'; '.join(pairs[:_MOST_NAMED])}. "
            "Make one of each pair more distinct, or record more of both."
        )


def _more_takes(found: Evaluation) -> Iterator[str]:
    level = found.split.level
    refused = {
        label: score.refused / score.takes
        for label, score in found.gestures.items()
        if _is_often(score.refused - score.missed, score)
        and found.training.takes[label] >= FEW_TAKES  # training has asked for more of the others
    }
    if often := sorted(refused, key=lambda label: -refused[label]):
        where = {"people": ", by more people", "sessions": ", in more sessions"}.get(level, "")
        yield (
            f"Record more takes of {_named(often)}{where}: "
            f"{'up to ' * (len(often) > 1)}{100 * refused[often[0]]:.0f} % were refused."
        )
    low, high = found.interval
    if high - low > _WIDE:
        more = level if found.groups and found.score.takes >= _AMPLE else "takes of every gesture"
        yield f"The estimate is rough. More {more} would narrow it."
    if level not in GROUPS:
        yield (
            "Record a few takes on another day, or by another person, and give all your takes a "
            "session or a user. Takes from one sitting flatter a table."
        )


def _not_found(found: Evaluation) -> Iterator[str]:
    if often := [label for label, s in found.gestures.items() if _is_often(s.missed, s)]:
        yield (
            f"The board often does not notice {_named(often)} at all. Make the motion larger and "
            "more even, or mark it with a button."
        )


def _background(found: Evaluation) -> Iterator[str]:
    background = found.background
    if not background:
        yield (
            "Record a few minutes of everyday motion under the label “background”. "
            "It shows how often the table fires by mistake, and teaches it not to."
        )
    elif background.per_hour > _QUIET_PER_HOUR:
        fired = [label for label, _ in background.triggers.most_common()]
        yield (
            f"Everyday motion sets off {_named(fired)}. Record more background, or choose "
            "larger or more intricate gestures."
        )
    elif background.hours < _ENOUGH_HOURS:
        yield "Record more background: so little cannot show that false triggers are rare."


def larger_table(found: Evaluation) -> Iterator[str]:
    """Only a gain beyond the uncertainty of the present size is worth the flash."""
    table = found.training.table
    now = table.template_count
    if found.sizes:
        alike = min(found.sizes, key=lambda size: abs(size.templates - now))
        best = max(found.sizes, key=lambda size: size.score.accuracy)
        if best.templates > now and best.score.accuracy > alike.score.interval()[1]:
            yield f"A larger table does better: train with --max-templates {best.templates}."
