"""Sees which gestures are repeating motions, and gives them templates and limits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from handwave.errors import HandwaveError
from handwave.repeating.strokes import PACE_WORD, STROKE_WORD
from handwave.repeating.tracker import HOP
from handwave.stream import RATE_HZ
from handwave.table import BACKGROUND, EUCLIDEAN, WORDS, Table, Templates
from handwave_host.learn import templates
from handwave_host.learn.distance import FeatureArray, pack, squared, thinned
from handwave_host.learn.repeating.strokes import learn_stroke
from handwave_host.learn.repeating.windows import as_templates, is_repeating, windows_of
from handwave_host.progress import track
from handwave_host.take import Take, by_label, spaced

TEMPLATES_EACH = 10
_DEFAULT_MOST = 60  # the board searches them twice a second

_HOP = 6  # closer than the board's windows, so that a short take shows every phase
_MOST_TAKES = 60  # of one gesture; more no longer move its templates
_MOST_WINDOWS = 800
_TAKES_ASKED = 9  # whether they repeat

# Squared distances.
_ALIKE = 10  # between neighbouring windows of one steady motion
_LIMIT = 415  # for a gesture whose stroke must fit as well
_PLAIN_LIMIT = 280  # for one that has none


@dataclass(frozen=True)
class _Gesture:
    label: str
    windows: FeatureArray
    limit: int = 0
    stroke: Sequence[int] = (0,) * (WORDS - STROKE_WORD)  # the words after a window's features


def repeating_gestures(takes: Sequence[Take], table: Table) -> list[str]:
    """The labels whose takes show unbroken, repeating motion."""

    def shows_rhythm(own: list[Take]) -> bool:
        # Many takes are too short or ragged to show it, and a one-shot's next to never do.
        asked = spaced(own, _TAKES_ASKED)
        shown = sum(is_repeating(take, table) for take in asked)
        return shown >= max(min(2, len(asked)), len(asked) / 3)

    return [label for label, own in by_label(takes).items() if shows_rhythm(own)]


def add_repeating(
    table: Table,
    gestures: Mapping[str, Sequence[Take]],
    background: Sequence[Take] = (),
    budget: int | None = None,
) -> None:
    """Give `table` the repeating `gestures`: labels, limits, and at most `budget` templates.

    Where `background` would set one off, some of the templates stand guard against it.
    """
    learned = [_learn(label, takes, table) for label, takes in gestures.items()]
    guards = _guards(learned, background, table)
    if len(guards) and (budget is None or budget > len(learned)):
        learned.append(_Gesture(BACKGROUND, guards))
    budget = budget or max(len(learned), min(_DEFAULT_MOST, TEMPLATES_EACH * len(learned)))
    groups = [as_templates(gesture.windows) for gesture in learned]
    chosen = templates.choose(groups, budget, EUCLIDEAN)

    table.repeating = block = Templates()
    for gesture, some in zip(learned, chosen, strict=True):
        if gesture.label not in table.labels:
            table.labels.append(gesture.label)
            table.limits.append(gesture.limit)
        for template in some:
            block.owners.append(table.labels.index(gesture.label))
            block.words += pack(template[:STROKE_WORD])
            block.words.extend(gesture.stroke)


def _learn(label: str, takes: Sequence[Take], table: Table) -> _Gesture:
    """Windows of stray motion in the takes do no harm: the stroke will not fit such motion."""
    takes = spaced(takes, _MOST_TAKES)
    hop = round(sum(take.duration_s for take in takes) * RATE_HZ / _MOST_WINDOWS)
    windows = _windows(track(takes, "Finding strokes"), table, min(max(hop, _HOP), HOP))
    if not len(windows):
        raise HandwaveError(
            f"The takes of “{label}” hold no motion that lasts half a second, so it cannot be a "
            "repeating gesture. Record it for five seconds or more."
        )
    words = learn_stroke(takes, table.has_gyro)
    limit = _LIMIT if any(words[STROKE_WORD:PACE_WORD]) else _PLAIN_LIMIT
    return _Gesture(label, thinned(windows, _MOST_WINDOWS), limit, words[STROKE_WORD:])


def _windows(takes: Iterable[Take], table: Table, hop: int) -> FeatureArray:
    found = [w.features[:] for take in takes for _, w in windows_of(take, table.has_gyro, hop)]
    return np.array(found, np.int16)


def _guards(gestures: list[_Gesture], background: Sequence[Take], table: Table) -> FeatureArray:
    """The windows of `background` that a gesture would accept, and that can be told from it."""
    windows = _windows(track(background, "Measuring background"), table, HOP)
    if not len(windows):
        return windows
    nearest = np.array([squared(windows, gesture.windows).min(1) for gesture in gestures]).T
    accepted = (nearest <= [gesture.limit for gesture in gestures]).any(1)
    return np.asarray(windows[accepted & (nearest.min(1) > _ALIKE)])
