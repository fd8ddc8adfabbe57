"""What a table makes of takes that it has not seen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from handwave.event import Event
from handwave.offline import events
from handwave.table import Table
from handwave_host.learn.recognition import classify, host_pipeline, replay
from handwave_host.learn.sampling import between_calms
from handwave_host.progress import track
from handwave_host.take import Take


@dataclass(frozen=True)
class Answer:
    """What a table that had not seen a take made of it."""

    take: Take
    label: str | None
    nearest: str | None
    fold: int = 0
    found: bool = True
    """Whether the board noticed any motion or pose in it, accepted or not."""

    @classmethod
    def of(cls, take: Take, event: Event | None) -> "Answer":
        if not event:
            return cls(take, None, None, found=False)
        return cls(take, event.label, event.nearest)


def marked(table: Table, takes: Sequence[Take]) -> list[Answer]:
    """The answers if each take's ends are known, as when a button marks them."""
    return [Answer.of(t, event) for t, event in zip(takes, classify(table, takes), strict=True)]


def performed(table: Table, takes: Sequence[Take], fold: int) -> list[Answer]:
    """The answers of a board that must find each gesture itself, from end to end.

    One event of another gesture makes an answer wrong. `nearest` is as if marked.
    """
    pipeline, answers = host_pipeline(table), []
    poses = {table.labels[owner] for owner in table.poses.owners}
    for answer in track(marked(table, takes), "Replaying takes"):
        truth = answer.take.label
        heard = [event.copy() for event in events(pipeline, between_calms(answer.take))]
        # The hand rests in some pose around any gesture, and comes to a pose from another.
        entered = [event for event in heard if event.pose] if truth in poses else []
        heard = [event for event in heard if not event.pose] + entered[-1:]
        labels = [event.label for event in heard if event.label]
        label = next((label for label in labels if label != truth), truth if labels else None)
        answers.append(replace(answer, label=label, fold=fold, found=bool(heard)))
    return answers


def triggers(table: Table, background: Sequence[Take]) -> Counter[str]:
    """How often everyday motion sets off each gesture. A run of strokes counts once."""
    fired = dict.fromkeys(
        (take, event.start_ms, event.label)
        for take, event in replay(table, background)
        if event.label and not event.pose
    )
    return Counter(label for _, _, label in fired)
