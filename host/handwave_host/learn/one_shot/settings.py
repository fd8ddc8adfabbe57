"""The settings by which a table describes one-shot gestures, fitted to its takes."""

import copy
from collections.abc import Sequence

import numpy as np

from handwave.kernels.search import FAR
from handwave.table import Table
from handwave.teach import fitting
from handwave_host.learn.distance import FeatureArray, distances, thinned, unpack
from handwave_host.learn.measuring import describe
from handwave_host.learn.twins.features import HostFeatures
from handwave_host.numeric import Floats, Index

_COMPARED = 120  # takes, about, by which two ways of describing are compared
_NEAR_COPY = 50.0  # added to each distance there, so that near copies do not rule a mean of logs
_COMMON_UP = 0.5  # the length of the mean direction of gravity, below which takes share none
_CLEAR_LEAD = 0.04  # in the log of a ratio of distances. Real sets of one posture stay under 0.02
_CLOSER = 0.15  # likewise: takes in two grips come 0.5 closer when turned alike, others under 0.1

# A trait's gain runs from the first figure, where shapes tell all the gestures apart, to the
# second, where two of one shape differ in it. The third is how far it drifts from day to day, which
# takes of one sitting cannot show: in octaves, or in g.
_SIZE = 2, 10, 0.25
_LENGTH = 3, 10, 0.2
_TILT = 0, 15, 0.15
_ALIKE = 400  # about the distance between two takes of one gesture
_SHAPES_EACH = 3  # takes that stand for a gesture's shape


def fit_features(measured: Sequence[HostFeatures], owners: Index, table: Table) -> FeatureArray:
    """Set how `table` describes gestures, to suit these, and describe them."""
    ups = np.array([features.up_q12 for features in measured]) / 4096
    groups = [np.flatnonzero(owners == owner) for owner in np.unique(owners)]
    sample = _Sample(measured, groups)
    table.size_gain = table.length_gain = table.tilt_gain = 0
    if table.has_gravity:
        _fit_alignment(ups, groups, sample, table)
    _fit_traits(measured, ups, groups, _alike(describe(measured, table), groups), table)
    if table.aligned and not table.roll_axis and _better_unaligned(sample, table):
        table.aligned = 0
        return describe(measured, table)
    for features in measured:
        features.describe_traits(table)
    return unpack([features.words for features in measured])


def fit_reach(measured: Sequence[HostFeatures], owners: Index, table: Table) -> None:
    """Set the levels by the gentlest gesture, and the longest time by the slowest."""
    peaks, lengths = np.array([(features.peak, features.length) for features in measured]).T
    gentlest = min(np.median(peaks[owners == owner]) for owner in np.unique(owners))
    slowest = max(np.median(lengths[owners == owner]) for owner in np.unique(owners))
    fitting.fit_reach(table, round(gentlest), round(slowest))


class _Sample:
    """A few takes of each gesture that has two, on which settings are tried."""

    def __init__(self, measured: Sequence[HostFeatures], groups: list[Index]) -> None:
        each = max(_SHAPES_EACH, _COMPARED // len(groups))
        kept = [thinned(group, each) for group in groups if len(group) > 1]
        kept = kept[: 2 * _COMPARED // each]
        self.gestures = len(kept)
        self._takes = [measured[at].copy() for group in kept for at in group]
        owners = np.repeat(np.arange(len(kept)), list(map(len, kept)))
        self._rivals = owners[:, None] != owners
        self._own = ~self._rivals & ~np.eye(len(owners), dtype=bool)

    def tried(self, table: Table) -> tuple[float, float]:
        """The logs of a gesture's spread, and of how much further a take's nearest rival is than
        its nearest fellow."""
        features = describe(self._takes, table)
        logs = np.log(distances(features, features) + _NEAR_COPY)
        rival, own = (np.where(pairs, logs, FAR).min(1) for pairs in (self._rivals, self._own))
        return float(logs[self._own].mean()), float((rival - own).clip(-1, 1).mean())


def _fit_alignment(ups: Floats, groups: list[Index], sample: _Sample, table: Table) -> None:
    """Turn gestures to the takes' mean `up`. Where a gesture was also done upside down, look for
    the axis that the sensor was rolled about: the shortest turn would not find it."""
    _aim(table, ups)
    grips = (ups[thinned(group, _COMPARED)] for group in groups)
    if all((own @ own.T).min() >= 0 for own in grips):
        return
    best = sample.tried(table)[0] - _CLOSER
    for axis in range(3):
        across = ups * (np.arange(3) != axis)
        main = np.linalg.eigh(across.T @ across).eigenvectors[:, -1]
        sides = across @ main * np.sign(across[0] @ main)  # the first take's side stays as it is
        trial = copy.copy(table)
        trial.roll_axis = axis + 1
        _aim(trial, np.where(sides[:, None] < 0, ups - 2 * across, ups))
        if trial.aligned and (spread := sample.tried(trial)[0]) < best:
            best = spread
            vars(table).update(vars(trial))


def _aim(table: Table, ups: Floats) -> None:
    up = ups.mean(0)
    table.aligned = int(np.linalg.norm(up) > _COMMON_UP)
    if table.aligned:
        table.up_x_q12, table.up_y_q12, table.up_z_q12 = map(round, 4096 * up / np.linalg.norm(up))


def _better_unaligned(sample: _Sample, table: Table) -> bool:
    """Whether the gestures stand clearly further apart when none is turned to meet `up`.

    They do where each has a posture of its own. Takes of one sitting cannot show what turning is
    worth once the grip changes, so a small lead does not count. Nor does any lead, where the takes
    show that the grip does change.
    """
    if sample.gestures < 2:
        return False
    unaligned = copy.copy(table)
    unaligned.aligned = 0
    (spread, margin), (turned_spread, turned_margin) = map(sample.tried, (unaligned, table))
    return margin - turned_margin > _CLEAR_LEAD and spread - turned_spread < _CLOSER


def _fit_traits(
    measured: Sequence[HostFeatures], ups: Floats, groups: list[Index], alike: Floats, table: Table
) -> None:
    sizes = np.array([(features.accel_log_q4, features.gyro_log_q4) for features in measured])
    lengths = np.array([[features.length_log_q4] for features in measured])
    table.accel_log_q4, table.gyro_log_q4 = map(round, sizes.mean(0))
    table.length_log_q4 = round(lengths.mean())

    def gain(traits: Floats, least: int, most: int, drift: float, anyway: bool = False) -> int:
        parting = _parting(traits, groups, drift)
        need = float(max((alike * parting).max(), anyway * parting.mean()))
        return round(least + (most - least) * need)

    table.size_gain, table.length_gain = gain(sizes / 16, *_SIZE), gain(lengths / 16, *_LENGTH)
    # Alignment erases posture, so it comes back wherever it tells gestures apart, alike or not.
    table.tilt_gain = table.has_gravity * gain(ups, *_TILT, anyway=True)


def _alike(shapes: FeatureArray, groups: list[Index]) -> Floats:
    """For each two gestures, from 0 to 1, how much their shapes need a trait to tell them apart."""
    some = shapes[np.concatenate([np.resize(group, _SHAPES_EACH) for group in groups])]
    blocks = distances(some, some).reshape(len(groups), _SHAPES_EACH, -1, _SHAPES_EACH)
    apart = np.median(blocks, axis=(1, 3))
    return np.asarray(np.clip(2 - apart / np.maximum(apart.diagonal(), _ALIKE), 0, 1))


def _parting(traits: Floats, groups: list[Index], drift: float) -> Floats:
    """For each two gestures, from 0 to 1, how surely `traits` tell them apart.

    It is a half where their means are two standard deviations apart.
    """
    means = np.array([traits[group].mean(0) for group in groups])
    within = np.mean([traits[group].var(0) for group in groups]) + drift**2
    among = np.square(means[:, None] - means).mean(2)
    return np.asarray(among / (among + 2**2 * within))
