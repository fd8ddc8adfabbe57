"""Deals takes into folds, so that a held-out take is as new to its table as the data allows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from handwave_host.take import BACKGROUND, STREAM_S, Take, by_label

_Key = tuple[str, str]  # of takes that stay together: a level, and their key at that level

MOST_FOLDS = 5
_PARTS = 3

# From the hardest test to the easiest. A take that does not say has an empty key.
_LEVELS: dict[str, Callable[[Take], str]] = {
    "people": lambda take: take.user.strip().casefold(),
    "sessions": lambda take: take.session.strip().casefold(),
    "recordings": lambda take: take.name.rpartition("#")[0],
    "takes": lambda take: take.name,
}
GROUPS = "people", "sessions"
LEVELS = (*_LEVELS, "parts")
"""What can be held out. A recording is a stream that was cut into takes; a part is a third of a
label's only long take."""


@dataclass(frozen=True)
class Fold:
    train: list[Take]
    test: list[Take]
    groups: Sequence[str] = ()
    """The people or sessions that are held out."""


@dataclass(frozen=True)
class Split:
    folds: list[Fold]
    levels: dict[str, str]
    """What was held out of each label. One with a single short take is only trained on."""

    @property
    def level(self) -> str:
        """What was held out of most gestures."""
        levels = Counter(level for label, level in self.levels.items() if label != BACKGROUND)
        return max(reversed(LEVELS), key=levels.__getitem__)


def split(takes: Sequence[Take]) -> Split:
    """Each take is tested in one fold and trained on in the others. Names must be distinct.

    The level is chosen label by label: holding out the only session of a gesture would leave
    nothing to learn it from.
    """
    levels: dict[str, str] = {}
    units: dict[_Key, list[Take]] = defaultdict(list)
    kept: list[Take] = []
    for label, own in by_label(takes).items():
        level = next((n for n, key in _LEVELS.items() if len(set(map(key, own)) - {""}) > 1), "")
        if not level and own[0].duration_s > STREAM_S:
            level, own = "parts", _parts(own[0])
        kept += own
        if level:
            levels[label] = level
            for take in own:
                units[level, _LEVELS.get(level, _LEVELS["takes"])(take)].append(take)

    performed = {key: {t.label for t in unit} - {BACKGROUND} for key, unit in units.items()}
    groups = {key for key, labels in performed.items() if labels and key[0] in GROUPS}
    spread = Counter(label for labels in performed.values() for label in labels)
    count = min(MOST_FOLDS, max([len(groups), *spread.values()]))
    folds = []
    for keys in _deal(units, performed, count) if count else []:
        held = {take for key in keys for take in units[key]}
        firsts = [(key[0], units[key][0]) for key in keys if key in groups]
        names = {(t.user if level == "people" else t.session) or "unnamed" for level, t in firsts}
        train, test = [t for t in kept if t not in held], [t for t in kept if t in held]
        folds.append(Fold(train, test, sorted(names)))
    return Split(folds, levels)


def without_background(takes: Sequence[Take]) -> list[Take]:
    return [take for take in takes if take.label != BACKGROUND]


def _parts(take: Take) -> list[Take]:
    pieces = zip(*(np.array_split(a, _PARTS) for a in (take.times_s, take.samples)), strict=True)
    return [
        replace(take, name=f"{take.name}, part {number}", times_s=times_s, samples=samples)
        for number, (times_s, samples) in enumerate(pieces, 1)
        if len(samples)
    ]


def _deal(
    units: dict[_Key, list[Take]], performed: dict[_Key, set[str]], count: int
) -> list[list[_Key]]:
    """Largest first and background last, each unit goes to the fold with least of its labels."""
    dealt: list[list[_Key]] = [[] for _ in range(count)]
    held: list[Counter[str]] = [Counter() for _ in range(count)]
    for key in sorted(units, key=lambda key: (not performed[key], -len(units[key]))):
        labels = performed[key] or {BACKGROUND}
        crowding = [(sum(fold[label] for label in labels), fold.total()) for fold in held]
        fold = crowding.index(min(crowding))
        dealt[fold].append(key)
        held[fold].update(take.label for take in units[key])
    return dealt
