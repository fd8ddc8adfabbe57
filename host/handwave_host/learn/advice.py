"""What a maker can do to get a better table, in plain words."""

import shlex
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from handwave_host.learn.one_shot.standing import Standing
from handwave_host.take import Take

FEW_TAKES = 3
_BRIEF_S = 3  # for a take of a repeating gesture
_CLOSE = 1.5  # a rival this much further than a take's own gesture is too close for comfort
_WELL_WITHIN = 1 / 2  # of a limit. Takes that spread further need more takes, not another shape
_MANY = 1 / 3  # of a gesture's takes, so that with three a single one counts


def look_alikes(
    labels: Sequence[str], standing: Sequence[Standing], limits: Sequence[int]
) -> list[tuple[str, str]]:
    """The pairs of gestures that the board is likely to mix up."""
    pairs = set()
    for owner, gesture in enumerate(standing):
        own = gesture.own if len(gesture.own) else np.inf
        close = gesture.rival < _CLOSE * np.minimum(own, _WELL_WITHIN * limits[owner])
        if close.mean() >= _MANY:
            rival = int(np.bincount(gesture.rivals[close]).argmax())
            pairs.add((labels[min(owner, rival)], labels[max(owner, rival)]))
    return sorted(pairs)


def advise(
    alike: Sequence[tuple[str, str]], counts: Mapping[str, int], scattered: Sequence[str]
) -> Iterator[str]:
    for label in scattered:
        yield (
            f"The takes of “{label}” have nothing in common. If it is motion that should not fire, "
            f"train with --background {shlex.quote(label)}. If it is a gesture, record it again, "
            "done the same way each time."
        )
    for one, other in alike:
        yield (
            f"“{one}” and “{other}” look alike. "
            "Make one of them more distinct, or record more takes of both."
        )
    if few := [f"“{label}”" for label, count in counts.items() if count < FEW_TAKES]:
        yield (
            f"Record more takes of {', '.join(few)}: "
            f"{FEW_TAKES} is a start, and 5 or more is better."
        )


def too_brief(repeating: Mapping[str, Sequence[Take]]) -> Iterator[str]:
    for label, takes in repeating.items():
        if (longest_s := max(take.duration_s for take in takes)) < _BRIEF_S:
            yield (
                f"“{label}” was learned as repeating from takes of at most {longest_s:.1f} s, so "
                "it may be counted badly. Record it for 5 s or more. If you do it only once, "
                f"train with --one-shot {shlex.quote(label)}."
            )
