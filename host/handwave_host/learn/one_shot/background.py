"""What a table learns not to fire on: everyday motion, and classes that are no gesture."""

from collections.abc import Sequence

import numpy as np

from handwave.kernels.describe import roughness
from handwave.oneshot.features import ONE_G, Features
from handwave.oneshot.limits import limit_for
from handwave.table import FRAMES, Table, exp2_q4
from handwave_host.learn import measuring, templates
from handwave_host.learn.cutting import stretches
from handwave_host.learn.distance import HIGHEST, ZERO, FeatureArray, distances, pack, thinned
from handwave_host.learn.one_shot.standing import NO_RIVAL, Standing
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.progress import track
from handwave_host.take import Take, spaced

_THREATENING = 1.6  # times a limit: motion this near will sooner or later come within it
_OFFERS = 8  # stretches, the nearest, for each template that is chosen from them
_CORE = 1 / 3  # of its limit: the part of a gesture that background may never take from it

_FEWEST_TO_COMPARE, _MOST_TO_COMPARE = 3, 32  # takes
_AS_BY_CHANCE = 0.6  # takes of real gestures mostly come under 0.3, and of idle classes over 0.8
_TAPS = 40  # samples, within which two or three taps are over
_SLIGHT = ONE_G // 8 * 3 * FRAMES  # a size of 1/8 g or 16 °/s; the gentlest gestures have twice it


def guards(
    background: Sequence[Take],
    table: Table,
    chosen: list[FeatureArray],
    standing: list[Standing],
    budget: int,
) -> FeatureArray:
    """Templates for the background that comes near a gesture, but none that would steal a take."""
    measured = [
        features
        for take in track(background, "Reading background")
        for _, features in stretches(fifo_bytes(take), table)
    ]
    motions = measuring.describe(measured, table)
    if not len(motions):
        return motions
    reach = np.repeat(table.limits, [len(some) for some in chosen])
    nearness = (distances(motions, np.vstack(chosen), table.metric) / reach).min(1)
    order = np.argsort(nearness, kind="stable")[: _OFFERS * budget]
    threats = motions[order[nearness[order] < _THREATENING]]
    for gesture, limit in zip(standing, table.limits, strict=True):
        if len(threats):
            core = min(gesture.spread or limit, _CORE * limit)
            threats = threats[distances(threats, gesture.takes, table.metric).min(1) > core]
    return templates.choose([threats], budget, table.metric)[0] if len(threats) else threats


def nothing_in_common(takes: FeatureArray, table: Table) -> bool:
    """Whether takes would refuse each other, and are hardly nearer than their opposites are."""
    some = thinned(takes, _MOST_TO_COMPARE)
    if len(some) < _FEWEST_TO_COMPARE:
        return False
    if (near := _usual_nearest(some, some, table)) <= limit_for(table, roughness(0, pack(some[0]))):
        return False
    opposites = some.copy()
    opposites[:, :FRAMES] = np.minimum(2 * ZERO - some[:, :FRAMES], HIGHEST)
    return near > _AS_BY_CHANCE * _usual_nearest(some, opposites, table)


def _usual_nearest(takes: FeatureArray, others: FeatureArray, table: Table) -> float:
    """The median distance from a take to the nearest of `others`, but for its own counterpart."""
    apart = distances(takes, others, table.metric)
    np.fill_diagonal(apart, NO_RIVAL)
    return float(np.median(apart.min(1)))


def is_idle(moving: Sequence[Features], takes: int, table: Table) -> bool:
    """Whether `moving`, those of a label's `takes` that move at all, are a still hand's twitches.

    A tap is as slight, and may differ as much from take to take, but it is soon over.
    """
    some = spaced(moving, _MOST_TO_COMPARE)
    features = measuring.describe(some, table)
    slight = np.median([exp2_q4(take.size_log_q4) for take in some]) < _SLIGHT
    lasting = np.median([take.length for take in some]) > _TAPS
    return bool(
        slight and (2 * len(moving) < takes or (lasting and nothing_in_common(features, table)))
    )
