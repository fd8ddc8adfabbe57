"""Takes measured by the firmware's own code."""

from collections.abc import Sequence

import numpy as np

from handwave.oneshot.features import ONE_G, Features
from handwave.stream import SAMPLE_BYTES
from handwave.table import Table
from handwave.teach.fitting import LEAST_GRAVITY
from handwave_host.learn.distance import FeatureArray, unpack
from handwave_host.learn.sampling import gesture_bytes
from handwave_host.learn.twins.features import HostFeatures
from handwave_host.learn.twins.stream import HostStream, floor_of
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
    samples, stream, features = gesture_bytes(take), HostStream(has_gyro), HostFeatures()
    count = len(samples) // SAMPLE_BYTES
    stream.take(samples, 0, count)
    return features if features.measure(stream, 0, count, floor_of(samples, has_gyro)) else None


def describe(measured: Sequence[Features], table: Table) -> FeatureArray:
    for features in track(measured, "Describing takes"):
        features.describe(table)
    return unpack([features.words for features in measured])
