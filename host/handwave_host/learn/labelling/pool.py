"""Takes to be labelled, measured and set beside their look-alikes."""

from collections.abc import Sequence

import numpy as np

from handwave.errors import HandwaveError
from handwave.table import Table
from handwave_host.learn import measuring
from handwave_host.learn.alec import MasterTree
from handwave_host.learn.distance import FeatureArray, unpack
from handwave_host.learn.neighbours import NOWHERE, Neighbours, local_tree, nearest
from handwave_host.learn.one_shot.settings import fit_features
from handwave_host.learn.repeating.windows import as_templates, is_repeating, windows_of
from handwave_host.numeric import Flags, Index
from handwave_host.progress import track
from handwave_host.take import STREAM_S, Take

# The weights of size, length and tilt, which training fits to the labels. Without labels, they must
# be enough to part gestures that differ in nothing else.
_GAINS = 5, 5, 14
_MOST_WINDOWS = 50  # of a repeating take


class Pool:
    """The usable ones among some takes, as numbered *points*.

    One-shot gestures are one kind of point, and motion that goes on is another. Their features
    differ, so no point has a neighbour or a master of the other kind.
    """

    def __init__(self, takes: Sequence[Take]) -> None:
        table = measuring.blank_table(takes)
        ongoing = {
            take: take.duration_s > STREAM_S or is_repeating(take, table)
            for take in track(takes, "Looking for repeating motion")
        }
        one_shots = _one_shots([take for take in takes if not ongoing[take]], table)
        features = one_shots | _rhythms([take for take in takes if ongoing[take]], table)
        self.takes = list(features)
        if not self.takes:
            raise HandwaveError(
                "No take holds a gesture: each is too short or has no motion. "
                "Check that the units are g, °/s and seconds."
            )
        self.points = {take: point for point, take in enumerate(self.takes)}
        self.features: FeatureArray = np.array(list(features.values()))
        self.repeats: Flags = np.arange(len(features)) >= len(one_shots)
        kinds = [np.flatnonzero(self.repeats == kind) for kind in np.unique(self.repeats)]
        self.neighbours, self.tree = _linked(self.features, kinds)

    def look_alikes(self, take: Take) -> list[Take]:
        """Its neighbours, the most alike first. An unusable take has none."""
        if (point := self.points.get(take)) is None:
            return []
        others = self.neighbours.index[point, self.neighbours.distance[point] < NOWHERE]
        return [self.takes[other] for other in others]


def _linked(features: FeatureArray, kinds: list[Index]) -> tuple[Neighbours, MasterTree]:
    """The neighbours and the masters of all points, each found among the points of its kind."""
    count, found = len(features), [nearest(features[points]) for points in kinds]
    shape = count, max(near.index.shape[1] for near in found)
    neighbours = Neighbours(np.zeros(shape, np.intp), np.full(shape, NOWHERE, np.int32))
    tree = MasterTree(np.empty(count), np.empty(count, np.intp), np.empty(count))
    for points, near in zip(kinds, found, strict=True):
        own, width = local_tree(features[points], near), near.index.shape[1]
        neighbours.index[points, :width] = points[near.index]
        neighbours.distance[points, :width] = near.distance
        tree.masters[points] = points[own.masters]
        tree.density[points], tree.delta[points] = own.density, own.delta
    tree.delta[tree.masters == np.arange(count)] = np.inf  # each kind heads a block
    return neighbours, tree


def _one_shots(takes: list[Take], table: Table) -> dict[Take, FeatureArray]:
    results = zip(takes, measuring.measure(takes, table), strict=True)
    usable = {take: features for take, features in results if features}
    if not (measured := list(usable.values())):
        return {}
    fit_features(measured, np.zeros(len(measured), np.intp), table)
    table.size_gain, table.length_gain, table.tilt_gain = _GAINS
    table.tilt_gain *= table.has_gravity
    for features in measured:
        features.describe_traits(table)
    return dict(zip(usable, unpack([features.words for features in measured]), strict=True))


def _rhythms(takes: list[Take], table: Table) -> dict[Take, FeatureArray]:
    """Each take's median window."""
    found = {}
    for take in track(takes, "Measuring repeating motion"):
        hop = max(table.rate_hz // 2, round(take.duration_s * table.rate_hz / _MOST_WINDOWS))
        if windows := [window.features[:] for _, window in windows_of(take, table.has_gyro, hop)]:
            median = np.median(windows, axis=0, keepdims=True).round().astype(np.int16)
            found[take] = as_templates(median)[0]
    return found
