"""Moves templates to where they tell the gestures apart: learning vector quantisation.

Each round makes varied copies of the takes. A copy draws the nearest template of its own gesture
towards itself and pushes the nearest of another away, the more so the closer the contest was.
Templates of gestures that nothing could confuse therefore stay where they are.
"""

import numpy as np

from handwave.table import DTW, FRAMES
from handwave_host.learn.distance import FeatureArray, sketches, squared
from handwave_host.learn.neighbours import NOWHERE
from handwave_host.learn.one_shot.variation import matched, rounded, varied
from handwave_host.numeric import Flags, Floats

# More of these name new takes no better. Fewer are quicker, but let more untaught gestures pass.
_ROUNDS = 6
_COPIES_EACH = 16  # in a round, for each template
_MOST_COPIES = 1600
_FIRST_STEP = 0.85  # of the way to the copies; it falls to nothing over the rounds
_SHARPNESS = 3  # a copy whose rival is twice as far as its own gesture weighs 1 / (1 + 2³)
_NO_CONTEST = 3  # a rival this many times as far is not worth a DTW
_INERTIA = 2  # the weight with which a template holds its place


def tuned(
    gestures: list[FeatureArray], chosen: list[FeatureArray], metric: int
) -> list[FeatureArray]:
    """Each gesture's `chosen` templates, tuned on its takes."""
    if len(gestures) < 2:
        return chosen
    rng = np.random.default_rng(0)
    takes, counts = np.vstack(gestures), np.array([len(own) for own in gestures])
    owners = np.repeat(np.arange(len(chosen)), [len(some) for some in chosen])
    templates = np.vstack(chosen).astype(float)
    # Every gesture gets as many copies, however many takes it has.
    copied = np.resize(np.arange(len(gestures)), min(_MOST_COPIES, _COPIES_EACH * len(owners)))
    firsts, counts = (counts.cumsum() - counts)[copied], counts[copied]
    for done in range(_ROUNDS):
        picks = firsts + rng.integers(counts, size=(2, len(copied)))
        copies = varied(takes[picks[0]], takes[picks[1]], rng)
        step = _FIRST_STEP * (1 - done / _ROUNDS)
        templates += step * _moves(rounded(templates), copies, copied[:, None] == owners, metric)
    return np.split(rounded(templates), np.flatnonzero(np.diff(owners)) + 1)


def _moves(templates: FeatureArray, copies: FeatureArray, is_own: Flags, metric: int) -> Floats:
    """For each template, the weighted mean of the pulls and pushes on it."""
    # DTW to every template would take ten times as long, for no better a table.
    rough = squared(copies, templates) + 4 * squared(sketches(copies), sketches(templates))
    to_own, to_rival = np.where(is_own, rough, NOWHERE), np.where(is_own, NOWHERE, rough)
    close = to_rival.min(1) < _NO_CONTEST * to_own.min(1)
    if not close.any():
        return np.zeros(templates.shape)
    copies, own, rival = copies[close], to_own[close].argmin(1), to_rival[close].argmin(1)
    pulls, pushes = (_differences(copies, templates[at], metric) for at in (own, rival))
    ratios = (np.square(pushes).sum((1, 2)) + 1) / (np.square(pulls).sum((1, 2)) + 1)
    weights = 1 / (1 + ratios**_SHARPNESS)
    shares = np.zeros((len(templates), 2, len(copies)))
    shares[own, 0, np.arange(len(own))] = weights
    shares[rival, 1, np.arange(len(own))] = -weights / ratios.clip(1)
    moves = np.tensordot(shares, np.array([pulls, pushes]), 2)
    loads = np.bincount(np.r_[own, rival], np.r_[weights, weights], len(templates))
    return np.asarray(moves / (loads + _INERTIA)[:, None, None])


def _differences(copies: FeatureArray, templates: FeatureArray, metric: int) -> Floats:
    """From each template to its copy, as the distance sees it: frames stretched, and sketches."""
    plain = (copies - templates).astype(float)
    if metric != DTW:
        return plain
    sums, counts = matched(copies, templates)
    differences = (sums - counts * templates).astype(float)
    quarters = plain[:, :FRAMES].reshape(-1, 4, FRAMES // 4, plain.shape[2]).mean(2)
    differences[:, :FRAMES] += quarters.repeat(FRAMES // 4, axis=1) / 4
    return differences
