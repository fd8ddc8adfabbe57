"""Takes measured by the firmware's own code."""

import functools
import threading
from collections.abc import Sequence

import numpy as np

from handwave.offline import take_all
from handwave.oneshot.features import ONE_G, Features
from handwave.oneshot.pauses import Pauses
from handwave.stream import SAMPLE_BYTES
from handwave.table import Table
from handwave.teach.fitting import LEAST_GRAVITY
from handwave_host.learn.distance import FeatureArray, unpack
from handwave_host.learn.features import HostFeatures
from handwave_host.learn.motion import BulkStream
from handwave_host.learn.sampling import gesture_bytes
from handwave_host.progress import track
from handwave_host.take import Take, remembered, spaced

_PULLS_FROM = 500  # takes, which show as well as all would whether gravity was removed


def blank_table(takes: Sequence[Take]) -> Table:
    """A table that uses the gyroscope if every take has one that works, and gravity if they do."""
    table = Table()
    table.has_gyro = int(
        all(t.has_gyro for t in takes) and any(t.samples[:, 3:].any() for t in takes)
    )
    pulls = [np.linalg.norm(take.samples[:, :3].mean(0)) for take in spaced(takes, _PULLS_FROM)]
    table.has_gravity = int(not pulls or ONE_G * np.median(pulls) > LEAST_GRAVITY)
    return table


def measure(takes: Sequence[Take], table: Table) -> list[HostFeatures | None]:
    """Each take as one gesture; None where it is too short or has no motion."""
    found = (_measure(take, table.has_gyro) for take in track(takes, "Measuring takes"))
    return [features and features.copy() for features in found]


@remembered
def _measure(take: Take, has_gyro: int) -> HostFeatures | None:
    samples, features = gesture_bytes(take), HostFeatures()
    cuts = _cuts(has_gyro, threading.get_ident())
    take_all(cuts, samples)
    found = features.measure(cuts.stream, 0, len(samples) // SAMPLE_BYTES, cuts.floor)
    return features if found else None


@functools.lru_cache(8)
def _cuts(has_gyro: int, thread: int) -> Pauses:
    """One for each thread, since a stream takes as long to make as a take to measure."""
    return Pauses(Table(), BulkStream(has_gyro))


def describe(measured: Sequence[Features], table: Table) -> FeatureArray:
    for features in track(measured, "Describing takes"):
        features.describe(table)
    return unpack([features.words for features in measured])
