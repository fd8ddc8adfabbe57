"""Features as they might have been, had the same gesture been done another time."""

import numpy as np

from handwave.kernels.search import FAR
from handwave.table import FRAMES, WORDS
from handwave_host.learn.distance import COLUMNS, HIGHEST, RADIUS, ZERO, FeatureArray, warp_band
from handwave_host.numeric import Flags, Floats, Index, Ints

# Standard deviations. Tuned templates name new takes about as well from half to twice these.
_TURN = np.radians(12)  # about each axis: a grip is never the same, and alignment mends only tilt
_SLIP_FRAMES = 1.0  # of the start, the middle and the end
_TRAIT_STEPS = 1.0
_BLEND = -0.3, 0.6  # the least and the most of the way towards another take

_FADING = 0.6  # for each frame beyond an end, where the motion dies away
_WAY = np.linspace(0, 1, FRAMES)
_MEAN = np.full(FRAMES, 1 / FRAMES)
_HALVES = np.tile(np.eye(2).repeat(3, axis=0), (FRAMES, 1))  # which sensor each value is of
_SLIPS = np.array([1 - _WAY, 0.7 * np.sin(np.pi * _WAY), _WAY])


def varied(features: FeatureArray, others: FeatureArray, rng: np.random.Generator) -> FeatureArray:
    """Each of `features`, blended with its counterpart in `others`, retimed and turned a little."""
    count = len(features)
    blend: Floats = (others - features).astype(float)
    blend *= rng.uniform(*_BLEND, (count, 1, 1))
    blend += features - ZERO
    frames = _retimed(blend, rng.normal(0, _SLIP_FRAMES, (count, len(_SLIPS))) @ _SLIPS)
    turned = frames.reshape(count, -1, 3) @ _rotations(rng.normal(0, _TURN, (count, 3)))
    blend[:, :FRAMES] = turned.reshape(frames.shape)
    blend[:, FRAMES] += rng.normal(0, _TRAIT_STEPS, blend[:, FRAMES].shape)
    blend += ZERO
    return rescaled(blend, sizes(features))


def _retimed(centred: Floats, late_frames: Floats) -> Floats:
    """The frames of features about 0, each caught as much later as `late_frames` says."""
    wanted = np.arange(FRAMES) + late_frames
    places = wanted.clip(0, FRAMES - 1)
    before: Index = np.minimum(places.astype(np.intp), FRAMES - 2)
    fading = np.exp(np.log(_FADING) * np.abs(wanted - places))
    share = (places - before) * fading
    at = np.arange(len(centred))[:, None] * WORDS + before
    axes = np.ascontiguousarray(centred.reshape(-1, centred.shape[2]).T)  # for long inner loops
    frames, after = axes.take(at, 1), axes.take(at + 1, 1)
    frames *= fading - share
    after *= share
    frames += after
    frames[:3] -= (frames[:3] @ _MEAN)[..., None]  # the acceleration is centred
    return np.ascontiguousarray(frames.transpose(1, 2, 0))


def matched(features: FeatureArray, onto: FeatureArray) -> tuple[FeatureArray, FeatureArray]:
    """For each frame of `onto`, the sum and the number of its counterpart's that DTW matches."""
    path = _cheapest_path(warp_band(features, onto))
    frames = np.ascontiguousarray(features.transpose(1, 2, 0))
    sums, counts = features.copy(), np.ones((len(features), WORDS, 1), np.int16)
    sums[:, :FRAMES] = (frames[COLUMNS] * path[:, :, None]).sum(1, np.int16).transpose(2, 0, 1)
    counts[:, :FRAMES, 0] = path.sum(1, np.int16).T
    return sums, counts


def _cheapest_path(band: Ints) -> Flags:
    """The cells of a `warp_band` that each pair's path goes through, traced back from its end."""
    around = np.full((FRAMES + 1, band.shape[1] + 2, band.shape[2]), FAR, band.dtype)
    around[1:, 1:-1] = band
    both, template, query = around[:-1, 1:-1], around[:-1, 2:], around[1:, :-2]
    by_query = query < np.minimum(both, template)  # whose frame the step into a cell moved on
    by_query[0, : RADIUS + 1] = False  # the path begins here: cells before repeat the first frame
    by_template = (template < both) & ~by_query
    by_both = ~(by_query | by_template)
    path = np.zeros(band.shape, bool)
    path[-1, RADIUS] = True
    for row in reversed(range(FRAMES)):
        for cell in reversed(range(1, band.shape[1])):
            path[row, cell - 1] |= path[row, cell] & by_query[row, cell]
        if row:
            path[row - 1] = path[row] & by_both[row]
            path[row - 1, 1:] |= path[row, :-1] & by_template[row, :-1]
    return path


def sizes(features: FeatureArray | Floats) -> Floats:
    """(n, 2): the mean magnitude of each sensor's half of the frames."""
    values = features.reshape(len(features), -1)[:, : len(_HALVES)] - ZERO
    return np.asarray(np.abs(values, out=values) @ (_HALVES / (3 * FRAMES)))


def rescaled(blends: Floats, wanted: Floats) -> FeatureArray:
    """Blending flattens the frames: give them the `wanted` sizes again, or at most double them."""
    scales = wanted / np.maximum(sizes(blends), wanted / 2 + 1e-9)
    values = blends.reshape(len(blends), -1) - ZERO
    values[:, : len(_HALVES)] *= scales @ _HALVES.T
    values += ZERO
    return rounded(values).reshape(blends.shape)


def rounded(features: Floats) -> FeatureArray:
    return np.rint(features).astype(np.int16).clip(0, HIGHEST)


def _rotations(turns: Floats) -> Floats:
    """Matrices for small turns about the three axes, in radians, by Cayley's formula."""
    half = np.cross(np.eye(3), turns[:, None] / 2)
    scales = 2 / (1 + np.square(turns / 2).sum(1))
    return np.asarray(np.eye(3) + scales[:, None, None] * (half + half @ half))
