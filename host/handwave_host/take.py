"""One recording, as every part of the host sees it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

P = ParamSpec("P")
T = TypeVar("T")

BACKGROUND = "background"
"""The label of everyday motion that must not fire."""

STREAM_S = 8.0
"""A take longer than this is a stream of several gestures."""


@dataclass(frozen=True, eq=False)
class Take:
    """Samples in g and °/s, a row each: three columns, or six with a gyroscope."""

    name: str
    times_s: NDArray[np.float64]
    samples: NDArray[np.float32]
    label: str = ""
    user: str = ""
    session: str = ""
    label_source: str = ""  # "given", "asked", "inferred", or empty where the file does not say
    origin: str = ""  # for messages: "wand.csv, line 12"

    def __post_init__(self) -> None:  # results are remembered by take, so a take must not change
        self.times_s.flags.writeable = self.samples.flags.writeable = False

    @property
    def has_gyro(self) -> bool:
        return bool(self.samples.shape[1] == 6)

    @property
    def duration_s(self) -> float:
        return float(self.times_s[-1] - self.times_s[0])

    @property
    def rate_hz(self) -> float:
        """The usual rate, which lost samples do not lower; 0 for a single sample."""
        steps = np.diff(self.times_s)
        steps = steps[steps > 0]
        return float(1 / np.median(steps)) if len(steps) else 0.0


def remembered(work: Callable[Concatenate[Take, P], T]) -> Callable[Concatenate[Take, P], T]:
    """Keep `work`'s results for as long as their take lives: folds meet the same takes again."""
    known: WeakKeyDictionary[Take, dict[object, T]] = WeakKeyDictionary()

    @functools.wraps(work)
    def recall(take: Take, /, *args: P.args, **kwargs: P.kwargs) -> T:
        results, key = known.setdefault(take, {}), (*args, *kwargs.items())
        if key not in results:
            results[key] = work(take, *args, **kwargs)
        return results[key]

    return recall
