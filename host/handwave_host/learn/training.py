"""From labelled takes to a table."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from handwave.errors import HandwaveError
from handwave.oneshot.features import Features
from handwave.oneshot.limits import limit_for, profile_of
from handwave.table import DTW, EUCLIDEAN, MAX_K, MAX_TEMPLATES, Table, strictness_level
from handwave_host.learn import background, measuring, templates
from handwave_host.learn.advice import advise, look_alikes
from handwave_host.learn.beginnings import fit_waits
from handwave_host.learn.distance import FeatureArray, pack
from handwave_host.learn.features import HostFeatures
from handwave_host.learn.neighbours import outvoted
from handwave_host.learn.poses import add_poses
from handwave_host.learn.repeating import add_repeating
from handwave_host.learn.settings import fit_features, fit_reach
from handwave_host.learn.sorting import Sorted, sort_takes
from handwave_host.learn.standing import Standing, standings
from handwave_host.take import BACKGROUND, ONE_SHOT, POSE, REPEATING, Take, by_label
from handwave_host.text import counted, listed

METRICS = {"dtw": DTW, "euclidean": EUCLIDEAN}
TEMPLATES_EACH = 8  # twice as many gain about a point for new people, and nothing for one person
_DEFAULT_MOST = 512  # 52 kB on the board
_GUARDS = 2 * TEMPLATES_EACH  # templates of background, at most


@dataclass
class Training:
    """A table, and what went into it."""

    table: Table
    takes: Counter[str] = field(default_factory=Counter)
    """How many takes taught each gesture."""
    unlabelled: list[Take] = field(default_factory=list)
    unusable: list[Take] = field(default_factory=list)
    """Too short, or without motion; or of a pose, and never still."""
    set_aside: list[tuple[Take, str]] = field(default_factory=list)
    """Takes that are plainly another gesture than their label says, and which."""
    pieces: list[Take] = field(default_factory=list)
    """Takes that were cut out of a stream, or out of other motion around them."""
    background: list[Take] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    look_alikes: list[tuple[str, str]] = field(default_factory=list)
    """The pairs of gestures that the advice calls alike."""
    standings: dict[str, Standing] = field(default_factory=dict)
    """What each one-shot gesture's limit was worked out from."""

    def __repr__(self) -> str:
        skipped = len(self.unlabelled) + len(self.unusable) + len(self.set_aside)
        return (
            f"<Training of {counted(len(self.takes), 'gesture')} from "
            f"{counted(self.takes.total(), 'take')}, with {skipped:,} left out and "
            f"{counted(len(self.advice), 'piece')} of advice>"
        )


def train(
    takes: Sequence[Take],
    max_templates: int | None = None,
    k: int | None = None,
    metric: str = "dtw",
    repeating: Collection[str] = (),
    *,
    one_shot: Collection[str] = (),
    pose: Collection[str] = (),
    background: Collection[str] = (),
    strictness: str = "normal",
) -> Training:
    """Choose a table's settings, templates and limits. The same takes give the same bytes.

    By default a table has 8 templates a gesture and 512 in all, and k is the one that suits the
    takes. If `max_templates` has room for every take, all are kept. `repeating`, `one_shot` and
    `pose` name the gestures of each kind, whatever their takes say or seem to be. The labels in
    `background` are no gestures, but motion that must not fire.
    """
    material = sort_takes(takes, repeating, one_shot, pose, background)
    return learn(material, max_templates, k, metric, strictness)


def learn(
    material: Sorted,
    max_templates: int | None = None,
    k: int | None = None,
    metric: str = "dtw",
    strictness: str = "normal",
) -> Training:
    """`train`, from takes that are sorted."""
    performed = [take for take in material.takes if take.label != BACKGROUND]
    one_shots, rhythms, poses = map(material.of_kind, (ONE_SHOT, REPEATING, POSE))
    count = len(one_shots) + len(rhythms) + len(poses)
    _check(count, max_templates, k, metric)
    table = measuring.blank_table(performed)
    table.metric, table.k, table.strictness = METRICS[metric], k or 1, strictness_level(strictness)
    training = Training(table, unlabelled=material.unlabelled, advice=list(material.warnings))
    training.pieces, training.background = material.pieces, material.background

    for_rhythms = max_templates and max_templates * len(rhythms) // count
    for_poses = max_templates and max_templates * len(poses) // count
    room = max_templates and max_templates - (for_rhythms or 0) - (for_poses or 0)
    if measured := _measure(one_shots, training):
        _add_one_shots(training, measured, material.background, room, k)
    if rhythms:
        add_repeating(table, rhythms, material.background, for_rhythms)
        training.takes.update({label: len(own) for label, own in rhythms.items()})
    if poses:
        posed = add_poses(table, poses, for_poses)
        training.takes.update(take.label for take in posed.used)
        training.unusable += posed.unsteady
        training.set_aside += posed.set_aside
        training.advice += posed.advice
    if not table.labels:
        raise HandwaveError(
            f"No gesture was found in {counted(len(performed), 'labelled take')}: each is too "
            f"short or has no motion, such as {performed[0].origin or performed[0].name}. "
            "Check that the units are g, °/s and seconds. For a held posture, use --pose."
            if not poses
            else " ".join(training.advice)
        )
    return training


def _check(gestures: int, max_templates: int | None, k: int | None, metric: str) -> None:
    if max_templates is not None and not gestures <= max_templates <= MAX_TEMPLATES:
        raise HandwaveError(
            f"--max-templates must be from {gestures}, one for each gesture, to {MAX_TEMPLATES}."
        )
    if k is not None and not 1 <= k <= MAX_K:
        raise HandwaveError(f"k must be from 1 to {MAX_K}.")
    if metric not in METRICS:
        raise HandwaveError(f"The metric must be {' or '.join(METRICS)}.")


def _measure(gestures: Mapping[str, list[Take]], training: Training) -> dict[Take, HostFeatures]:
    """The takes that hold a gesture. A class such as “idle” has none, or only stray twitches."""
    table, usable = training.table, dict[Take, HostFeatures]()
    takes = [take for own in gestures.values() for take in own]
    measured = dict(zip(takes, measuring.measure(takes, table), strict=True))
    for label, own in gestures.items():
        moving = {take: features for take in own if (features := measured[take])}
        if not moving or background.is_idle(list(moving.values()), len(own), table):
            moving = {}
            training.advice.append(
                f"“{label}” is not in the table: its takes are too short or have no motion to "
                "speak of. If it is a held posture, train with --pose. If it is a gesture, "
                "record it again."
            )
        training.unusable += [take for take in own if take not in moving]
        usable |= moving
    return usable


def _add_one_shots(
    training: Training,
    measured: dict[Take, HostFeatures],
    everyday: list[Take],
    room: int | None,
    k: int | None,
) -> None:
    table, keep_all = training.table, room is not None and room >= len(measured)
    gestures = _describe(training, measured, keep_all)
    budget = room or min(_DEFAULT_MOST, TEMPLATES_EACH * len(gestures))
    chosen = templates.choose_one_shots(gestures, budget, table.metric, keep_all)
    table.k = k or templates.best_k(gestures, chosen, table.metric)
    standing = standings(gestures, table.metric)
    table.limits.extend(limit_for(table, s.roughness, s.spread) for s in standing)

    training.standings = dict(zip(table.labels, standing, strict=True))
    training.look_alikes = look_alikes(table.labels, standing, table.limits)
    scattered = [
        label
        for label, takes in zip(table.labels, gestures, strict=True)
        if background.nothing_in_common(takes, table)
    ]
    training.advice += advise(training.look_alikes, training.takes, scattered)

    spare = min(_GUARDS, (room or MAX_TEMPLATES) - sum(map(len, chosen)))
    if spare and len(guards := background.guards(everyday, table, chosen, standing, spare)):
        table.labels.append(BACKGROUND)
        table.limits.append(0)
        chosen.append(guards)
    table.one_shot.words = pack(np.vstack(chosen))
    table.one_shot.owners = bytearray(owner for owner, some in enumerate(chosen) for _ in some)
    fit_waits(by_label(measured), table)


def _describe(
    training: Training, usable: dict[Take, HostFeatures], keep_all: bool
) -> list[FeatureArray]:
    """Fit the table's labels and settings to the takes, and return each gesture's features."""
    table, takes, measured = training.table, list(usable), list(usable.values())
    table.labels += sorted({take.label for take in takes})
    owners = np.array([table.labels.index(take.label) for take in takes])
    features = fit_features(measured, owners, table)
    fit_reach(measured, owners, table)
    verdicts, plainly = outvoted(features, owners)
    aside = plainly & (not keep_all)
    if len(kept := np.flatnonzero((verdicts >= 0) & ~aside)):
        names = listed([f"{takes[at].name} (like {table.labels[verdicts[at]]})" for at in kept])
        training.advice.append(f"These takes were kept, but may be mislabelled: {names}.")
    training.set_aside += [(takes[at], table.labels[verdicts[at]]) for at in np.flatnonzero(aside)]
    owners[aside] = -1
    for owner, label in enumerate(table.labels):
        own: list[Features] = [measured[at] for at in np.flatnonzero(owners == owner)]
        table.profiles[label] = profile_of(own, table)
        training.takes[label] = len(own)
    return [features[owners == owner] for owner in range(len(table.labels))]
