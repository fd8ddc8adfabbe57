"""One recording, as every part of the host sees it."""

import functools
import hashlib
import re
import reprlib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import count
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from handwave import table
from handwave.errors import HandwaveError
from handwave.table import labels as label_rule
from handwave_host.numeric import Floats

P = ParamSpec("P")
T = TypeVar("T")

Samples = NDArray[np.float32]
"""A row a sample, in g and °/s: three columns, or six with a gyroscope."""

BACKGROUND = table.BACKGROUND
"""The label of everyday motion that must not fire."""

SOURCES = GIVEN, ASKED, INFERRED, DEFERRED = "given", "asked", "inferred", ""
"""Where a take's label came from."""

SKIPPED, CLEARED, DELETED = "skipped", "cleared", "deleted"
"""Why a take has no label: a person passed over its question, took away an inferred label, or
deleted it from the stream that it was cut from."""

KINDS = ONE_SHOT, REPEATING, POSE = "one-shot", "repeating", "pose"
"""What a person may say a gesture is. A take's kind is empty if nobody has said."""

STREAM_S = 8.0
"""A take longer than this is a stream of several gestures."""

MIN_RATE_HZ, MAX_RATE_HZ = 8, 1000

RANGE = np.array([16] * 3 + [2000] * 3, np.float32)
"""The most that an MPU6050 reads on each axis, in g and °/s."""

COUNTS = np.array([2048] * 3 + [16.4] * 3)
"""What an MPU6050 at that range counts for 1 g and for 1 °/s."""


class Authority(IntEnum):
    """How much a take's label counts. Among copies of a take, the highest holds."""

    DELETED = -1
    NOTHING_SAID = 0
    SKIPPED = 1
    INFERRED = 2
    CLEARED = 3
    PERSON = 4


_AUTHORITY_OF_NO_LABEL = {
    DELETED: Authority.DELETED,
    SKIPPED: Authority.SKIPPED,
    CLEARED: Authority.CLEARED,
}


@dataclass(frozen=True, eq=False)
class Take:
    """Samples in g and °/s, a row each: three columns, or six with a gyroscope."""

    name: str
    times_s: Floats
    samples: Samples
    label: str = ""
    user: str = ""
    session: str = ""
    label_source: str = ""  # one of SOURCES; also empty where the file does not say
    origin: str = ""  # for messages: "wand.csv, line 12"
    kind: str = ""  # one of KINDS, or empty
    cut_out: tuple[tuple[float, float], ...] = ()  # spans of a stream that are takes of their own

    def __post_init__(self) -> None:
        for note in "name", "label", "user", "session", "label_source", "origin", "kind":
            if not isinstance(value := getattr(self, note), str):
                raise HandwaveError(
                    f"A take's {note} must be text, not {reprlib.repr(value)}. Convert it with "
                    "str(), or make the takes with takes_from_arrays."
                )
            if not value.isascii():  # a file's name may hold bytes that no CSV could store
                vars(self)[note] = value.encode(errors="backslashreplace").decode()
        times_s, samples = _checked(self.origin or f"Take {self.name}", self.times_s, self.samples)
        label, kind = tidy(self.label), kind_named(self.kind)
        vars(self).update(times_s=times_s, samples=samples, label=label, kind=kind)
        # Results are remembered by take, so a take must not change.
        self.times_s.flags.writeable = self.samples.flags.writeable = False

    def __repr__(self) -> str:
        label = f"labelled {self.label!r}" if self.label else "unlabelled"
        rows, axes = self.samples.shape
        size = f"{rows:,} samples of {axes} axes in {self.duration_s if rows else 0:,.2f} s"
        return f"<Take {self.name!r}, {label}: {size}>"

    @functools.cached_property
    def id(self) -> str:
        """The same for every copy, whatever its name, label and times.

        It goes by the samples as the sensor counts them, so a spreadsheet's rounding keeps it.
        """
        return _id_of_take(self)

    @property
    def is_inferred(self) -> bool:
        return bool(self.label) and self.label_source == INFERRED

    @property
    def authority(self) -> Authority:
        if self.label:
            return Authority.INFERRED if self.is_inferred else Authority.PERSON
        return _AUTHORITY_OF_NO_LABEL.get(self.label_source, Authority.NOTHING_SAID)

    @property
    def name_and_origin(self) -> str:
        """For messages: "t1 (wand.csv, line 12)"."""
        return f"{self.name} ({self.origin})" if self.origin else self.name

    def holds(self, piece: "Take") -> bool:
        """Whether `piece` was cut from this stream: it has the same samples at the same times."""
        first = int(np.searchsorted(self.times_s, piece.times_s[0]))
        part = self.samples[first : first + len(piece.samples)]
        is_part = part.shape == piece.samples.shape != self.samples.shape
        return is_part and _id(part[:1]) == _id(piece.samples[:1]) and _id(part) == piece.id

    def has_cut_out(self, piece: "Take") -> bool:
        """Whether a gesture in this stream is a take of its own already, or was deleted."""
        middle_s = piece.times_s[0] + piece.duration_s / 2
        return any(start_s <= middle_s <= end_s for start_s, end_s in self.cut_out)

    @property
    def has_gyro(self) -> bool:
        return bool(self.samples.shape[1] == 6)

    @property
    def duration_s(self) -> float:
        return float(self.times_s[-1] - self.times_s[0])

    @property
    def rate_hz(self) -> float:
        """The usual rate, which lost samples do not lower; 0 for a single sample."""
        steps = self.times_s[1:] - self.times_s[:-1]
        steps = np.sort(steps[steps > 0])  # np.median takes five times as long for a short take
        middle = len(steps) // 2
        return float(2 / (steps[middle] + steps[~middle])) if len(steps) else 0.0


def _checked(where: str, times: ArrayLike, rows: ArrayLike) -> tuple[Floats, Samples]:
    try:
        times_s, samples = np.asarray(times, float), np.asarray(rows, np.float32)
    except (TypeError, ValueError):
        raise HandwaveError(f"{where}: the times and samples must be arrays of numbers.") from None
    if times_s.ndim != 1 or samples.shape not in ((times_s.size, 3), (times_s.size, 6)):
        raise HandwaveError(
            f"{where} has {times_s.size:,} times and samples of shape {samples.shape}. "
            "Give a flat list of times, and a row of 3 or 6 numbers for each time."
        )
    if not (np.isfinite(samples).all() and np.isfinite(times_s).all()):
        row = np.isfinite(np.column_stack([times_s, samples])).all(1).argmin()
        raise HandwaveError(
            f"{where} has NaN or infinity in row {row:,}. Drop such rows, or fill them in. "
            "Takes may differ in length, so they need no padding."
        )
    if (backwards := times_s[1:] < times_s[:-1]).any():
        raise HandwaveError(
            f"{where}: time runs backwards in row {backwards.argmax() + 1:,}. Sort the rows by "
            "time, or if a new take starts there, give it a name of its own."
        )
    return times_s, samples


def clamped(samples: Samples, out: Samples | None = None) -> Samples:
    """The samples as far as an MPU6050 could read them."""
    limits = RANGE[: samples.shape[1]]
    return samples.clip(-limits, limits, out=out)


def _id(samples: Samples) -> str:
    counts = np.rint(clamped(samples) * COUNTS[: samples.shape[1]]) + 0.0  # which turns -0 into 0
    return hashlib.blake2b(counts.astype("<f4").tobytes(), digest_size=10).hexdigest()


@functools.lru_cache(4096)
def tidy(label: str) -> str:
    """One spelling for labels that look the same: macOS stores accents apart from letters."""
    return label_rule.tidy(unicodedata.normalize("NFC", label))


gist = functools.lru_cache(4096)(label_rule.gist)


def new_label(text: str, known: Iterable[str] = ()) -> str:
    """A label that a person typed, checked, and spelled as the `known` one that it means."""
    return label_rule.spelled(tidy(text), list(known))


@functools.lru_cache(64)
def kind_named(text: str) -> str:
    """`One shot` is one-shot. Other text is no kind: a file's `kind` column may be its owner's."""
    letters = re.sub(r"[\W_]", "", text.lower())
    return next((kind for kind in KINDS if kind.replace("-", "") == letters), "")


def kinds_of(takes: Iterable[Take]) -> dict[str, str]:
    """The kind of each gesture whose takes say one. Where they differ, the commonest holds."""
    said = Counter((t.label, t.kind) for t in takes if t.kind and t.label not in ("", BACKGROUND))
    return dict(pair for pair, _ in reversed(said.most_common()))


def by_id(takes: Iterable[Take]) -> dict[str, list[Take]]:
    """The copies of each take."""
    found = defaultdict(list)
    for take in takes:
        found[take.id].append(take)
    return dict(found)


def distinct(takes: Iterable[Take]) -> list[Take]:
    """One of each take: of its copies, the first of those whose label has the most authority."""
    return [max(copies, key=lambda take: take.authority) for copies in by_id(takes).values()]


def disagreements(takes: Iterable[Take]) -> list[str]:
    """A sentence for each take to whose copies people gave different labels."""
    sentences = []
    for copies in by_id(takes).values():
        said = [take for take in copies if take.label and not take.is_inferred]
        if other := next((take for take in said if take.label != said[0].label), None):
            first = said[0]
            sentences.append(
                f"{first.name_and_origin} and {other.name_and_origin} are one recording, "
                f"labelled “{first.label}” and “{other.label}”. It counts as “{first.label}”. "
                "Relabel it to settle that."
            )
    return sentences


def respelled(takes: Iterable[Take]) -> list[Take]:
    """`takes`, with each label spelled as in the first take that has it."""
    spellings: dict[str, str] = {}
    result = []
    for take in takes:
        label = spellings.setdefault(gist(take.label), take.label)
        result.append(take if label == take.label else replace(take, label=label))
    return result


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


class _Results(dict[object, T]):
    """A dict that can be referred to weakly."""


def remembered(work: Callable[Concatenate[Take, P], T]) -> Callable[Concatenate[Take, P], T]:
    """Keep `work`'s results for as long as their take lives: folds meet the same takes again.

    A take that `replace` gave another label shares them, so they must depend on the motion alone.
    """
    known: WeakKeyDictionary[Take, _Results[T]] = WeakKeyDictionary()
    of_arrays: WeakValueDictionary[tuple[int, int], _Results[T]] = WeakValueDictionary()

    @functools.wraps(work)
    def recall(take: Take, /, *args: P.args, **kwargs: P.kwargs) -> T:
        if take not in known:
            known[take] = of_arrays.setdefault((id(take.times_s), id(take.samples)), _Results())
        results, key = known[take], (*args, *kwargs.items())
        if key not in results:
            results[key] = work(take, *args, **kwargs)
        return results[key]

    return recall


@remembered
def _id_of_take(take: Take) -> str:
    return _id(take.samples)
