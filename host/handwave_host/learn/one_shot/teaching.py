"""Gives one-shot gestures their settings, templates and limits."""

from collections.abc import Mapping

import numpy as np

from handwave.oneshot.features import Features
from handwave.oneshot.limits import limit_for, profile_of
from handwave.table import MAX_TEMPLATES
from handwave_host.learn import measuring, templates
from handwave_host.learn.advice import advise, look_alikes
from handwave_host.learn.distance import FeatureArray, pack
from handwave_host.learn.one_shot import background
from handwave_host.learn.one_shot.beginnings import fit_waits
from handwave_host.learn.one_shot.settings import fit_features, fit_reach
from handwave_host.learn.one_shot.standing import standings
from handwave_host.learn.outcome import Training
from handwave_host.learn.outvoting import outvoted
from handwave_host.learn.twins.features import HostFeatures
from handwave_host.take import BACKGROUND, Take, by_label
from handwave_host.text import listed

TEMPLATES_EACH = 8  # twice as many gain about a point for new people, and nothing for one person
_DEFAULT_MOST = 512  # 52 kB on the board
_GUARDS = 2 * TEMPLATES_EACH  # templates of background, at most


def add_one_shots(
    training: Training,
    takes: Mapping[str, list[Take]],
    budget: int | None = None,
    k: int | None = None,
) -> None:
    """Give the table these gestures: settings, labels, limits, and at most `budget` templates."""
    if not (measured := _measure(takes, training)):
        return
    table, keep_all = training.table, budget is not None and budget >= len(measured)
    gestures = _describe(training, measured, keep_all)
    most = budget or min(_DEFAULT_MOST, TEMPLATES_EACH * len(gestures))
    chosen = templates.choose_one_shots(gestures, most, table.metric, keep_all)
    table.k = k or templates.best_k(gestures, chosen, table.metric)
    standing = standings(gestures, table.metric)
    table.limits.extend(limit_for(table, s.roughness, s.spread) for s in standing)
    training.standings = dict(zip(table.labels, standing, strict=True))
    _advise(training, gestures)

    if spare := min(_GUARDS, (budget or MAX_TEMPLATES) - sum(map(len, chosen))):
        guards = background.guards(training.background, table, chosen, standing, spare)
        if len(guards):
            table.labels.append(BACKGROUND)
            table.limits.append(0)
            chosen.append(guards)
    table.one_shot.words = pack(np.vstack(chosen))
    table.one_shot.owners = bytearray(owner for owner, some in enumerate(chosen) for _ in some)
    fit_waits(by_label(measured), table)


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


def _advise(training: Training, gestures: list[FeatureArray]) -> None:
    table = training.table
    training.look_alikes = look_alikes(table.labels, [*training.standings.values()], table.limits)
    scattered = [
        label
        for label, takes in zip(table.labels, gestures, strict=True)
        if background.nothing_in_common(takes, table)
    ]
    training.advice += advise(training.look_alikes, training.takes, scattered)
