"""Finds the gestures that a longer one begins with, so that only those wait to see if it comes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from handwave.kernels.stream import MOTION, SLOT
from handwave.oneshot.candidates import Candidates
from handwave.stream import SAMPLE_BYTES
from handwave.table import MAX_SAMPLES, Table
from handwave_host.learn.distance import distances, unpack
from handwave_host.learn.measuring import describe
from handwave_host.learn.sampling import gesture_bytes
from handwave_host.learn.twins.features import HostFeatures
from handwave_host.learn.twins.stream import HostStream
from handwave_host.take import Take, remembered, spaced

_TAKES = 5  # of each gesture
_LEFT = 0.13  # of a take's motion; with less to come, the gesture is as good as done
_NEAR = 1.2  # times the limit, as later performances differ from these
_LULL = 0.6  # of the beginning's mean motion: the spotter may take less than this for its end
_LULL_SAMPLES = 16  # after a longer lull, only a pause shows that nothing more comes
_SLOWER = 1.3  # than its takes, a gesture may be


@dataclass(frozen=True)
class _Beginning:
    features: HostFeatures
    lull_samples: int
    longer_samples: int


def fit_waits(gestures: Mapping[str, Sequence[Take]], table: Table) -> None:
    """Set how long each one-shot gesture of `table` waits, from the takes of all of them."""
    beginnings = [
        (label, beginning)
        for label, takes in gestures.items()
        for take in spaced(takes, _TAKES)
        for beginning in _beginnings(take, table.has_gyro)
    ]
    for profile in table.profiles.values():
        profile.lull_samples = profile.longer_samples = 0
    if not beginnings:
        return
    described = describe([beginning.features.copy() for _, beginning in beginnings], table)
    apart = distances(described, unpack(table.one_shot.words), table.metric)
    owners = np.array(table.one_shot.owners)
    for (label, beginning), near in zip(
        beginnings, apart < _NEAR * np.array(table.limits)[owners], strict=True
    ):
        for owner in np.unique(owners[near]):
            profile = table.profiles[table.labels[owner]]
            longer = beginning.longer_samples
            # To name a gesture by its own beginning does less harm than to name another.
            if table.labels[owner] != label:
                profile.lull_samples = max(profile.lull_samples, beginning.lull_samples)
                longer = min(MAX_SAMPLES, round(_SLOWER * longer))
            profile.longer_samples = max(profile.longer_samples, longer)


@remembered
def _beginnings(take: Take, has_gyro: int) -> list[_Beginning]:
    """The take up to each of its valleys."""
    samples, stream, table = gesture_bytes(take), HostStream(has_gyro), Table()
    count = len(samples) // SAMPLE_BYTES
    stream.take(samples, 0, count)
    motion = np.array(stream.ring[MOTION : count * SLOT : SLOT], float)
    last = np.flatnonzero(motion >= motion.max() / 8)[-1]
    table.start_level = round(motion.max() / 5)
    candidates, found = Candidates(table, stream), []
    candidates.behind = count
    while candidates.find():
        end, features = count - candidates.ago, HostFeatures()
        if motion[end:].sum() > _LEFT * motion.sum() and features.measure(stream, 0, end, 0):
            after = motion[end : end + _LULL_SAMPLES]
            levels = after.cumsum() / np.arange(1, len(after) + 1)
            lulls = np.flatnonzero(levels < _LULL * motion[features.first : end].mean())
            lull = int(lulls.max(initial=-1)) + 1
            longer = int(last - features.first)
            found.append(_Beginning(features, lull if lull < len(after) else MAX_SAMPLES, longer))
    return found
