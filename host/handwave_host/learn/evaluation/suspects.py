"""Takes that a person should look at before trusting them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from handwave.oneshot.features import Features
from handwave.table import Table
from handwave_host.learn import measuring
from handwave_host.learn.distance import FeatureArray
from handwave_host.learn.evaluation import faults
from handwave_host.learn.evaluation.copies import find_copies
from handwave_host.learn.neighbours import nearest
from handwave_host.learn.outcome import Training
from handwave_host.learn.outvoting import outvoted
from handwave_host.learn.sorting import Sorted
from handwave_host.progress import track
from handwave_host.take import POSE, Take, by_label
from handwave_host.text import counted

KINDS = DEAD, DUPLICATE, NO_MOTION, UNSTEADY, CUT_SHORT, MISLABELLED, NO_RHYTHM, CLIPPED = (
    "dead sensor",
    "duplicate",
    "no motion",
    "not held",
    "cut short",
    "mislabelled",
    "no rhythm",
    "clipped",
)
"""A take with several faults is listed under the first, which may well explain the others."""

# `python -m benchmarks.suspects` shows how many spoiled and sound takes these numbers flag.
_CROWD = 15  # nearest takes
_CROWD_AGREES = 0.8
# A take with so many of its own within this many times the crowd's distance is a style of its own.
_KIN, _KIN_REACH = 3, 1.5
_WHOLE = 0.7  # of a gesture's usual duration, which a take of it is not cut short of
_TORN = 0.3  # of the peak: this much more motion than usual at an end
_BRIEF = 0.6  # of the usual recording
_LESS_MOTION, _MUCH_LESS_MOTION = 0.75, 0.65  # of the usual
_FEWEST_TO_COMPARE = 3
_FEWEST_WIDESPREAD = 6


@dataclass(frozen=True)
class Suspect:
    take: Take
    kind: str
    detail: str
    looks_like: str | None = None
    """The gesture that a mislabelled take seems to be."""


@dataclass
class Screening:
    suspects: dict[Take, Suspect] = field(default_factory=dict)
    copies: Collection[Take] = ()
    unusable: Collection[Take] = ()
    widespread: dict[str, list[Suspect]] = field(default_factory=dict)
    """The faults that most takes have, by kind. They are the recording's, and not in `suspects`."""

    def add(self, suspects: Iterable[Suspect]) -> None:
        for suspect in suspects:
            known = self.suspects.get(suspect.take, suspect)
            self.suspects[suspect.take] = min(known, suspect, key=lambda s: KINDS.index(s.kind))

    def check(self, kind: str, fault: Callable[[Take], str], takes: list[Take], total: int) -> None:
        """Note the `takes` that have a fault. It is widespread in over half of `total` takes."""
        faulty = [
            Suspect(t, kind, said) for t in track(takes, "Checking takes") if (said := fault(t))
        ]
        if len(faulty) >= _FEWEST_WIDESPREAD and 2 * len(faulty) > total:
            self.widespread[kind] = faulty
        else:
            self.add(faulty)

    def listed(self) -> list[Suspect]:
        return sorted(self.suspects.values(), key=lambda s: (KINDS.index(s.kind), s.take.label))


def screen(material: Sorted, training: Training) -> Screening:
    """Look over the takes that `training` was made from."""
    table = training.table
    # Of two copies the earlier stays, and it should be one whose label a person gave.
    takes = sorted(material.takes, key=lambda take: take.is_inferred)
    measured = {t: m for t, m in zip(takes, measuring.measure(takes, table), strict=True) if m}
    features = measuring.describe(list(measured.values()), table)
    copies = material.copies | (find_copies(list(measured), nearest(features)) if measured else {})
    found = Screening(copies=copies, unusable=set(training.unusable))
    performed = [take for take in takes if take.label in training.takes]

    found.check(DEAD, faults.dead, takes, len(performed))
    found.check(CLIPPED, faults.clipped, performed, len(performed))
    found.add(_left_out_of_training(material, training))
    found.add(_duplicate(copy, first) for copy, first in copies.items())
    wanted = [take not in copies and take.label in training.standings for take in measured]
    if one_shots := dict(compress(measured.items(), wanted)):
        found.add(_odd_one_shots(one_shots, features[wanted]))
    return found


def _left_out_of_training(material: Sorted, training: Training) -> Iterator[Suspect]:
    for take in training.unusable:
        size = f"{counted(len(take.samples), 'sample')} in {take.duration_s:.2f} s"
        if material.kinds[take.label] == POSE:
            yield Suspect(take, UNSTEADY, f"the sensor is not held still in its {size}")
        elif take.label in training.takes:  # else the advice speaks of the whole label
            yield Suspect(take, NO_MOTION, f"its {size} hold no gesture")
    for take, like in training.set_aside:
        if material.kinds[like] == POSE:
            yield mislabelled(take, like)


def _duplicate(copy: Take, first: Take) -> Suspect:
    other = f", which is labelled “{first.label}”" if first.label != copy.label else ""
    return Suspect(copy, DUPLICATE, f"a copy of {first.name}{other}")


def _odd_one_shots(measured: Mapping[Take, Features], features: FeatureArray) -> list[Suspect]:
    """Those that seem mislabelled or cut short."""
    misfiled, gestures = list(_outvoted(list(measured), features)), by_label(measured)
    usual_s = {x: np.median([take.duration_s for take in own]) for x, own in gestures.items()}
    # Half a gesture may look like any other, but is too short for that one as well.
    whole = {s.take for s in misfiled if s.take.duration_s > _WHOLE * usual_s[f"{s.looks_like}"]}
    cut = [s for own in gestures.values() for s in _cut_short(own, [measured[t] for t in own])]
    return misfiled + [suspect for suspect in cut if suspect.take not in whole]


def mislabelled(take: Take, looks_like: str) -> Suspect:
    return Suspect(take, MISLABELLED, f"looks like “{looks_like}”", looks_like)


def _outvoted(takes: list[Take], features: FeatureArray) -> Iterator[Suspect]:
    """Those that training doubts, and those amid a crowd of another gesture and far from
    their own. Training keeps these where they are poor examples of the other gesture too."""
    labels = list(by_label(takes))
    owners = np.array([labels.index(take.label) for take in takes])
    verdicts, sizes, near = outvoted(features, owners).seems, np.bincount(owners), nearest(features)
    for place, (take, own) in enumerate(zip(takes, owners, strict=True)):
        voters, apart = owners[near.index[place]], near.distance[place]
        votes = np.bincount(voters[:_CROWD])
        rival = votes.argmax()
        if verdicts[place] >= 0:
            yield mislabelled(take, labels[verdicts[place]])
        elif (
            rival != own
            and sizes[own] > 2 * _CROWD
            and votes[rival] >= _CROWD_AGREES * _CROWD
            and np.sum(apart[voters == own] <= _KIN_REACH * apart[voters == rival][_KIN - 1]) < _KIN
        ):
            yield mislabelled(take, labels[rival])


def _cut_short(takes: list[Take], measured: list[Features]) -> Iterator[Suspect]:
    """A brisk take also has less motion than usual, but its recording is whole and ends at rest."""
    if len(takes) < _FEWEST_TO_COMPARE:
        return
    moving_s = np.array([features.length for features in measured]) / Table.rate_hz
    whole_s = np.array([take.duration_s for take in takes])
    edges = np.array([faults.edge_motion(take) for take in takes])
    edges -= np.median(edges, axis=0)
    usual_s = np.median(moving_s)
    torn, brief = edges.max(1) > _TORN, whole_s < _BRIEF * np.median(whole_s)
    share = moving_s / usual_s
    short = brief & (torn | (share < _LESS_MOTION)) | torn & (share < _MUCH_LESS_MOTION)
    for place in np.flatnonzero(short):
        detail = f"{moving_s[place]:.1f} s of motion where {usual_s:.1f} s is usual"
        if brief[place]:
            detail = f"{whole_s[place]:.1f} s long where {np.median(whole_s):.1f} s is usual"
        if torn[place]:
            detail += f", and it {('starts', 'ends')[edges[place].argmax()]} in mid-motion"
        yield Suspect(takes[place], CUT_SHORT, detail)
