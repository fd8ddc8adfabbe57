"""Whole recordings, for `handwave replay` and `classify`. A live board never imports this."""

from handwave.event import Event
from handwave.oneshot.pauses import Pauses
from handwave.pipeline import Pipeline
from handwave.stream import SAMPLE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from handwave.poses import Hold


def events(pipeline: Pipeline, samples: bytearray) -> "Iterator[Event]":
    """A recording's events, from a fresh state and as if rest followed it."""
    pipeline.reset()
    pipeline.feed(samples, len(samples) // SAMPLE_BYTES)
    while event := pipeline.next_event() or pipeline.finish():
        yield event


def take_all(cuts: Pauses, samples: bytearray) -> None:
    """Start afresh and take in a whole recording, for it to be judged as one gesture."""
    cuts.stream.reset()
    cuts.reset()
    for _ in stretches(cuts, samples):
        pass


def stretches(cuts: Pauses, samples: bytearray) -> "Iterator[tuple[int, int]]":
    """The first sample and the length of each stretch of motion that a pause ends."""
    at, end = 0, len(samples) // SAMPLE_BYTES
    while at < end:
        count = min(cuts.wait, end - at)
        cuts.stream.take(samples, at * SAMPLE_BYTES, count)
        cuts.advance(count)
        at += count
        if cuts.length:
            yield cuts.first, cuts.length


def longest_hold(hold: "Hold", samples: bytearray) -> "tuple[list[int], int, int]":
    """A recording's longest steady posture: its mean direction, first sample and length.

    The direction is empty if there is none.
    """
    hold.stream.reset()
    hold.reset()
    longest: tuple[list[int], int, int] = [], 0, 0
    hop, total = hold.wait, [0, 0, 0]
    for first in range(0, len(samples) // SAMPLE_BYTES - hop + 1, hop):
        hold.stream.take(samples, first * SAMPLE_BYTES, hop)
        hold.advance(hop)
        looks = hold.length // hop
        total = [(so_far if looks > 1 else 0) + part for so_far, part in zip(total, hold.up)]
        if looks > 1 and hold.length >= longest[2]:  # one look shows nothing of steadiness
            longest = [part // looks for part in total], first + hop - hold.length, hold.length
    return longest


def answer(pipeline: Pipeline, gesture: bytearray, samples: bytearray | None) -> Event | None:
    """A recording as one gesture. None if it holds nothing of a kind that the table knows.

    `gesture` is the recording, sped up if the ring could not hold it. `samples` is the recording as
    it was, which only a table with repeating gestures or poses needs.
    """
    event = _motion(pipeline, gesture, samples)
    accepted = event and event.label and event.distance <= event.limit
    if pipeline.poses and samples and not accepted:
        up, first, length = longest_hold(pipeline.poses.hold, samples)
        # A shorter hold is only the rest around the motion.
        if up and (not event or 2 * length * SAMPLE_BYTES >= len(samples)):
            event = pipeline.poses.name(up, first, length).copy()
    if event:
        pipeline.waive_refusal(event)
    return event


def _motion(pipeline: Pipeline, gesture: bytearray, samples: bytearray | None) -> Event | None:
    """The whole recording as a one-shot gesture, or its longest repeating one if that is surer."""
    repeating = _repeating(pipeline, samples) if samples else None
    pipeline.reset()
    take_all(pipeline.cuts, gesture)
    one_shot = pipeline.spotter.name(0, len(gesture) // SAMPLE_BYTES)
    if not (one_shot and repeating):
        return one_shot.copy() if one_shot else repeating
    is_short = len(samples or gesture) // SAMPLE_BYTES <= pipeline.table.longest_samples
    if repeating.label:
        nearer = one_shot.distance * repeating.limit < repeating.distance * one_shot.limit
        surer = bool(one_shot.label) and is_short and nearer
    else:
        surer = bool(one_shot.label) or is_short
    return one_shot.copy() if surer else repeating


def _repeating(pipeline: Pipeline, samples: bytearray) -> Event | None:
    """The longest repeating gesture's last event; without one, the closest window, refused."""
    tracker = pipeline.tracker
    if not tracker:
        return None
    longest = None
    for event in events(pipeline, samples):
        if event.stopped and (longest is None or event.duration_ms > longest.duration_ms):
            longest = event.copy()
    return longest or (None if tracker.closest.nearest is None else tracker.closest.copy())
