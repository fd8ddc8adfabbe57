"""Gives poses their templates and limits."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from handwave.errors import HandwaveError
from handwave.offline import longest_hold
from handwave.poses import NO_PULL, ONE_G, Hold
from handwave.stream import RATE_HZ, Stream
from handwave.table import WORDS
from handwave_host.learn.outcome import Training
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.numeric import Ints
from handwave_host.take import Take, remembered

TEMPLATES_EACH = 4
_HELD_S = 1  # a hold of this long is a pose, however much motion its take has besides


def _distance(degrees: float) -> int:
    return round((2 * ONE_G * math.sin(math.radians(degrees) / 2)) ** 2)


_LIMIT = _distance(25)  # poses 45° apart, the closest that a hand finds by feel, meet at about this
_SAME = _distance(10)  # a hand does not come back to a posture more exactly


def add_poses(
    training: Training, poses: Mapping[str, Sequence[Take]], budget: int | None = None
) -> None:
    """Give the table the `poses`: labels, limits, and at most `budget` templates."""
    held = {take: label for label, own in poses.items() for take in own if direction_of(take)}
    strays = _strays(held)
    used = [take for take in held if take not in strays]
    training.takes.update(take.label for take in used)
    training.unusable += [take for own in poses.values() for take in own if take not in held]
    training.set_aside += strays.items()

    table, each = training.table, budget // len(poses) if budget else TEMPLATES_EACH
    chosen = {}
    for label in poses:
        if ups := [direction_of(take) for take in used if held[take] == label]:
            chosen[label] = _cover(np.array(ups), each)
        else:
            training.advice.append(
                f"“{label}” is not in the table: the sensor is not held still in any of its takes. "
                "If it is a gesture, leave out --pose. If not, hold it for a second or more."
            )
    for label, directions in chosen.items():
        for direction in directions.tolist():
            table.poses.owners.append(len(table.labels))
            table.poses.words.extend(direction + [0] * (WORDS - len(direction)))
        table.labels.append(label)
        table.limits.append(_LIMIT)
    training.advice += [
        f"The poses “{a}” and “{b}” are tilted alike, so the board will mix them up. The sensor "
        "feels only which way is down, not which way it faces. Tilt one of them by 45° or more."
        for a, b in combinations(chosen, 2)
        if _distances(chosen[a], chosen[b]).min() <= 2 * _SAME
    ]


@remembered
def direction_of(take: Take) -> list[int]:
    """The direction that is held for longest in a take, as the board measures it.

    It is empty if there is none, or only the moment of rest before or after a gesture.
    """
    up, _, length = longest_hold(Hold(Stream(take.has_gyro)), fifo_bytes(take))
    if length / RATE_HZ < min(_HELD_S, take.duration_s / 2):
        return []
    if up and math.dist(up, [NO_PULL] * 3) < ONE_G / 2:
        raise HandwaveError(
            f"“{take.label}” cannot be a pose: a pose is a direction of gravity, and {take.name} "
            "has gravity removed. Record the raw acceleration, and check that it is in g."
        )
    return up


def _distances(some: Ints, others: Ints) -> Ints:
    return np.asarray(np.square(some[:, None] - others).sum(2))


def _strays(held: Mapping[Take, str]) -> dict[Take, str]:
    """The takes that are unlike most of their own pose's and like most of another's, and which."""
    labels = np.array(list(held.values()))
    ups = np.array([direction_of(take) for take in held])
    names = sorted(set(held.values()))
    strays = {}
    for (take, label), up in zip(held.items(), ups, strict=True):
        near = _distances(up[None], ups)[0] <= _LIMIT
        shares = {name: near[labels == name].mean() for name in names}
        likeliest = max(shares, key=shares.__getitem__)
        if shares[label] < 0.5 < shares[likeliest]:
            strays[take] = likeliest
    return strays


def _cover(directions: Ints, most: int) -> Ints:
    """The most central direction, and then the furthest from those chosen while it adds any."""
    chosen = directions[[np.square(directions - directions.mean(0)).sum(1).argmin()]]
    while len(chosen) < most and (apart := _distances(directions, chosen).min(1)).max() > _SAME:
        chosen = np.vstack([chosen, directions[apart.argmax()]])
    return chosen
