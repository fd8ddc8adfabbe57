"""The tables, queries and streams whose cost is counted."""

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from handwave.errors import HandwaveError
from handwave.stream import RATE_HZ, SAMPLE_BYTES
from handwave.table import EUCLIDEAN, Table, Templates
from handwave_host.learn import measuring, train
from handwave_host.learn.distance import FeatureArray, pack
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.take import Take

GESTURES = 6
EACH = 60
TEMPLATES = GESTURES * EACH
K = 3
_LISTENING_EACH = 12  # takes of a gesture; more would change its templates, but not their number
_STILL = 0.15  # of a take's largest change from one sample to the next


@dataclass(frozen=True)
class Searches:
    default: Table  # as `train` makes it
    classic: Table  # with every take as a template
    takes: list[Take]  # those of the queries, with the gestures in turn
    queries: FeatureArray
    note: str

    @property
    def euclidean(self) -> Table:
        table = copy.copy(self.classic)
        table.metric = EUCLIDEAN
        return table


def searches(takes: Sequence[Take]) -> Searches:
    """Of each of the commonest gestures, 60 takes teach and up to 60 others ask.

    A gesture with few takes keeps a quarter of them to ask. Blurred copies then fill the classic
    table, so that its figures are always for 360 templates.
    """
    random = np.random.RandomState(0)
    teaching, asking = _split(takes, GESTURES, EACH, random)
    default = train(teaching).table
    teaching, features = _described(teaching, default)
    asked, queries = _described(asking, default)

    rows = np.arange(TEMPLATES) % len(teaching)
    blur = random.randint(-1, 2, features[rows].shape)
    blur[: len(teaching)] = 0
    classic = copy.copy(default)
    classic.k, classic.one_shot = K, Templates()
    classic.one_shot.words = pack((features[rows] + blur).clip(0, 31))
    classic.one_shot.owners = bytearray(default.labels.index(teaching[row].label) for row in rows)

    copies = TEMPLATES - len(teaching)
    note = (
        f"{len(default.labels)} gestures, {'with' if default.has_gyro else 'without'} a gyroscope. "
        f"{len(teaching)} takes{f' and {copies} blurred copies of them' if copies else ''} are the "
        f"{TEMPLATES} templates; the default table has {len(default.one_shot)}."
    )
    return Searches(default, classic, asked, queries, note)


def unbroken(takes: Sequence[Take], seconds: int) -> tuple[Table, bytearray]:
    """The default table of all the gestures, and their other takes with no pause between them."""
    teaching, others = _split(takes, None, _LISTENING_EACH, np.random.RandomState(0))
    wanted, samples = seconds * RATE_HZ * SAMPLE_BYTES, bytearray()
    for take in cycle(others or teaching):
        samples += fifo_bytes(_moving_part(take))
        if len(samples) >= wanted:
            break
    return train(teaching).table, samples[:wanted]


def _moving_part(take: Take) -> Take:
    change = np.abs(np.diff(take.samples[:, :3], axis=0, prepend=take.samples[:1, :3])).sum(1)
    moving = np.flatnonzero(change >= _STILL * change.max())
    part = slice(max(0, moving[0] - 1), moving[-1] + 1)
    return replace(take, times_s=take.times_s[part], samples=take.samples[part])


def _split(
    takes: Sequence[Take], gestures: int | None, each: int, random: np.random.RandomState
) -> tuple[list[Take], list[Take]]:
    """Of the commonest gestures, takes to teach with, and others, a gesture at a time in turn."""
    teaching: list[Take] = []
    others: list[tuple[int, Take]] = []
    for label, count in Counter(take.label for take in takes).most_common(gestures):
        own = [take for take in takes if take.label == label]
        mixed = [own[at] for at in random.permutation(count)]
        taught = min(each, max(1, count * 3 // 4))
        teaching += mixed[:taught]
        others += enumerate(mixed[taught : taught + each])
    return teaching, [take for _, take in sorted(others, key=lambda other: other[0])]


def _described(takes: list[Take], table: Table) -> tuple[list[Take], FeatureArray]:
    """The takes that hold a gesture of the table, and their features."""
    usable = {
        take: features
        for take, features in zip(takes, measuring.measure(takes, table), strict=True)
        if features and take.label in table.labels
    }
    if not usable:
        raise HandwaveError("No take is left to be a query. Give two or more takes of a gesture.")
    return list(usable), measuring.describe(list(usable.values()), table)
