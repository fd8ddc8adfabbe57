"""What a maker can do to get a better table, in plain words."""

from collections.abc import Iterator, Sequence

import numpy as np

from handwave_host.learn.neighbours import NOWHERE
from handwave_host.learn.refusal import Standing

_FEW = 3
_CLOSE = 1.3  # a rival this much further than a take's own gesture is too close for comfort


def advise(
    labels: Sequence[str],
    counts: Sequence[int],
    standing: Sequence[Standing],
    limits: Sequence[int],
) -> Iterator[str]:
    alike = set()
    for owner, gesture in enumerate(standing):
        close = gesture.rival < _CLOSE * np.minimum(gesture.own, limits[owner] / 3)
        if close.mean() >= 1 / 4:
            alike.add(tuple(sorted((owner, int(np.bincount(gesture.rivals[close]).argmax())))))
    for one, other in sorted(alike):
        yield (
            f"“{labels[one]}” and “{labels[other]}” look alike. "
            "Make one of them more distinct, or record more takes of both."
        )
    if few := [f"“{label}”" for label, count in zip(labels, counts, strict=True) if count < _FEW]:
        yield f"Record more takes of {', '.join(few)}: {_FEW} is a start, and 5 or more is better."
    for label, count, gesture, limit in zip(labels, counts, standing, limits, strict=True):
        if count >= _FEW and np.mean((gesture.own > limit) & (gesture.own < NOWHERE)) >= 1 / 4:
            yield (
                f"The takes of “{label}” differ a lot from each other. "
                "Record more of it, done the same way each time."
            )
