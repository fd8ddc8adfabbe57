"""From labelled takes to a table."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handwave.limits import first_limit, roughness
from handwave.table import DTW, Table, Templates
from handwave_host.learn import measuring, templates
from handwave_host.learn.distance import distances, pack
from handwave_host.take import Take

EACH = 8


@dataclass(frozen=True)
class Training:
    table: Table


def train(
    takes: Sequence[Take], max_templates: int | None = None, k: int | None = None
) -> Training:
    table = measuring.blank_table(takes)
    pairs = [(t, m) for t, m in zip(takes, measuring.measure(takes, table)) if m and t.label]
    measured = [m for _, m in pairs]
    labels, owners = np.unique([t.label for t, _ in pairs], return_inverse=True)
    table.labels = labels.tolist()
    features = measuring.fit_features(measured, owners, table)
    measuring.fit_segmenter(measured, owners, table)
    gestures = [features[owners == owner] for owner in range(len(labels))]
    chosen = templates.choose(gestures, max_templates or EACH * len(labels), DTW)
    table.k = k or 1
    table.one_shot = Templates()
    table.one_shot.words = pack(np.vstack(chosen))
    table.one_shot.owners = bytearray(o for o, some in enumerate(chosen) for _ in some)
    own = np.array(table.one_shot.owners)
    limits = []
    for owner, some in enumerate(gestures):
        some = some[:16]
        rough = np.mean([roughness(pack(f)) for f in some])
        rival = np.where(own != owner, distances(some, np.vstack(chosen)), 1 << 20).min(1).mean()
        limits.append(first_limit(table, round(rough), round(rival)))
    table.limits = array("H", limits)
    return Training(table)
