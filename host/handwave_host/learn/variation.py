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
_HALVES = np.tile(np.eye(2).repeat(3, axis=0), (FRAMES, 1)) / (3 * FRAMES)
_SLIPS = np.array([1 - _WAY, 0.7 * np.sin(np.pi * _WAY), _WAY])


def varied(features: FeatureArray, others: FeatureArray, rng: np.random.Generator) -> FeatureArray:
    """Each of `features`, blended with its counterpart in `others`, retimed and turned a little."""
    count = len(features)
    between: Floats = rng.uniform(*_BLEND, (count, 1, 1)) * (others - features) + features
    blend = _retimed(between, rng.normal(0, _SLIP_FRAMES, (count, len(_SLIPS))) @ _SLIPS)
    vectors = (blend[:, :FRAMES] - ZERO).reshape(count, -1, 3)
    turned = vectors @ _rotations(rng.normal(0, _TURN, (count, 3)))
    blend[:, :FRAMES] = turned.reshape(count, FRAMES, -1) + ZERO
    blend[:, FRAMES] += rng.normal(0, _TRAIT_STEPS, blend[:, FRAMES].shape)
    return rescaled(blend, sizes(features))


def _retimed(features: Floats, late_frames: Floats) -> Floats:
    """Each of `features`, with each frame caught as much later as its row of `late_frames` says."""
    wanted = np.arange(FRAMES) + late_frames
    places = wanted.clip(0, FRAMES - 1)
    before: Index = np.minimum(places.astype(np.intp), FRAMES - 2)
    rows, share = np.arange(len(features))[:, None], (places - before)[..., None]
    flat, at = features.reshape(-1, features.shape[2]), rows * WORDS + before
    frames = flat.take(at, 0) * (1 - share) + flat.take(at + 1, 0) * share - ZERO
    frames *= (_FADING ** np.abs(wanted - places))[..., None]
    frames[..., :3] -= frames[..., :3].sum(1)[:, None] / FRAMES  # the acceleration is centred
    return np.concatenate([frames + ZERO, features[:, FRAMES:]], axis=1)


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
    return np.asarray(np.abs(features[:, :FRAMES] - ZERO).reshape(len(features), -1) @ _HALVES)


def rescaled(blends: Floats, wanted: Floats) -> FeatureArray:
    """Blending flattens the frames: give them the `wanted` sizes again, or at most double them."""
    scales = wanted / np.maximum(sizes(blends), wanted / 2 + 1e-9)
    frames = (blends[:, :FRAMES] - ZERO) * scales.repeat(3, axis=1)[:, None] + ZERO
    return rounded(np.concatenate([frames, blends[:, FRAMES:]], axis=1))


def rounded(features: Floats) -> FeatureArray:
    return np.rint(features).clip(0, HIGHEST).astype(np.int16)


def _rotations(turns: Floats) -> Floats:
    """Matrices for small turns about the three axes, in radians, by Cayley's formula."""
    half = np.cross(np.eye(3), turns[:, None] / 2)
    scales = 2 / (1 + np.square(turns / 2).sum(1))
    return np.asarray(np.eye(3) + scales[:, None, None] * (half + half @ half))
