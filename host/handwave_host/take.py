"""One recording, as every part of the host sees it."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from handwave import table
from handwave.errors import HandwaveError

P = ParamSpec("P")
T = TypeVar("T")

BACKGROUND = table.BACKGROUND
"""The label of everyday motion that must not fire."""

SOURCES = GIVEN, ASKED, INFERRED, DEFERRED = "given", "asked", "inferred", ""
"""Where a take's label came from."""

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
    label_source: str = ""  # one of SOURCES; also empty where the file does not say
    origin: str = ""  # for messages: "wand.csv, line 12"

    def __post_init__(self) -> None:
        times_s, samples = np.asarray(self.times_s, float), np.asarray(self.samples, np.float32)
        if samples.shape not in ((times_s.size, 3), (times_s.size, 6)):
            raise HandwaveError(
                f"Take {self.name} has {times_s.size:,} times and samples of shape "
                f"{samples.shape}. Give a row of 3 or 6 numbers for each time."
            )
        vars(self).update(times_s=times_s, samples=samples, label=tidy(self.label))
        # Results are remembered by take, so a take must not change.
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


def tidy(label: str) -> str:
    """One spelling for labels that look the same: macOS stores accents apart from letters."""
    label = unicodedata.normalize("NFC", label).rstrip("\0").strip()
    return BACKGROUND if label.casefold() == BACKGROUND else label


def gist(label: str) -> str:
    """What `big circle`, `Big Circle` and `BIG  CIRCLE` share. `a` and `A` are two signs."""

    def folded(match: re.Match[str]) -> str:
        word = match[0]
        return word.lower() if word.isupper() or word.istitle() else word

    return re.sub(r"[^\W\d_]{2,}", folded, " ".join(label.split()))


def spellings(labels: Iterable[str]) -> dict[str, str]:
    """For each label, the first of those with its gist."""
    first: dict[str, str] = {}
    return {label: first.setdefault(gist(label), label) for label in dict.fromkeys(labels)}


def respelled(takes: Sequence[Take]) -> list[Take]:
    """`takes`, with one spelling for each label."""
    spelled = spellings(take.label for take in takes)
    return [t if spelled[t.label] == t.label else replace(t, label=spelled[t.label]) for t in takes]


def next_name(label: str, used: Container[str]) -> str:
    """The first of circle-1, circle-2 and so on that is free."""
    return next(name for n in count(1) if (name := f"{label or 'take'}-{n}") not in used)


def by_label(takes: Iterable[Take]) -> dict[str, list[Take]]:
    found = defaultdict(list)
    for take in takes:
        found[take.label].append(take)
    return dict(sorted(found.items()))


def spaced(items: Sequence[T], most: int) -> list[T]:
    """At most `most` of the items, from evenly spaced places."""
    kept = min(most, len(items))
    return [items[(2 * place + 1) * len(items) // (2 * kept)] for place in range(kept)]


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
