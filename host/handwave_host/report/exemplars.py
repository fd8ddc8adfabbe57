"""For each template, the take that is most like it: a template keeps too little to draw a path."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from handwave.repeating.strokes import STROKE_WORD
from handwave.table import DTW, EUCLIDEAN, Table
from handwave_host.learn import measuring
from handwave_host.learn.distance import FeatureArray, distances, unpack
from handwave_host.learn.repeating.windows import as_templates, windows_of
from handwave_host.take import Take, spaced

_MOST_COMPARED = 100  # takes or windows of one gesture
_WINDOWS_EACH = 4


@dataclass(frozen=True)
class Exemplar:
    template: FeatureArray
    take: Take
    """Of a repeating gesture, only the stretch that is nearest."""


def exemplars(table: Table, takes: Sequence[Take], repeating: bool) -> list[Exemplar]:
    """One for each template of the gesture of which these are the takes."""
    block = table.repeating if repeating else table.one_shot
    owner = table.labels.index(takes[0].label)
    templates = unpack(block.words)[np.array(block.owners) == owner]
    if not len(templates):
        return []
    described = dict(_windows(takes, table) if repeating else _one_shots(takes, table))
    if not described:
        return []
    if repeating:
        templates[:, STROKE_WORD:] = 0
    apart = distances(np.stack([*described.values()]), templates, EUCLIDEAN if repeating else DTW)
    candidates = list(described)
    return [Exemplar(t, candidates[at]) for t, at in zip(templates, apart.argmin(0), strict=True)]


def _one_shots(takes: Sequence[Take], table: Table) -> Iterator[tuple[Take, FeatureArray]]:
    takes = spaced(takes, _MOST_COMPARED)
    pairs = zip(takes, measuring.measure(takes, table), strict=True)
    if measured := {take: features for take, features in pairs if features}:
        yield from zip(measured, measuring.describe(list(measured.values()), table), strict=True)


def _windows(takes: Sequence[Take], table: Table) -> Iterator[tuple[Take, FeatureArray]]:
    takes = spaced(takes, _MOST_COMPARED // _WINDOWS_EACH)
    for take in takes:
        hop_s = np.clip(take.duration_s * len(takes) / _MOST_COMPARED, 1, 4)
        for end, window in windows_of(take, table.has_gyro, round(hop_s * table.rate_hz)):
            start = end - window.calm - window.length
            times_s = take.times_s[0] + np.array([start, end - window.calm]) / table.rate_hz
            at = slice(*np.searchsorted(take.times_s, times_s))
            if at.stop - at.start > 1:
                part = replace(take, times_s=take.times_s[at], samples=take.samples[at])
                yield part, as_templates(np.array([window.features], np.int16))[0]
