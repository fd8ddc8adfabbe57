"""The motion in each of a take's windows, as `Window.describe` finds it, but in bulk."""

from typing import NamedTuple

import numpy as np

from handwave.kernels import rhythm
from handwave.kernels.stream import BIAS
from handwave.repeating import window
from handwave.repeating.tracker import HOP
from handwave.repeating.window import FRAME
from handwave_host.numeric import Flags, Index, Longs

_PLACES = np.arange(window.SAMPLES // FRAME)  # of the frames in a window
_CUT_BITS = 4  # the kernels work on 12 bits
_STIR_BITS = np.repeat([4, 6], 3)
_FURTHEST_STIR = window._STALE * 3 // 2
_STIR_GAPS = np.arange(1, 13).cumsum() - 1  # they grow by one, and the last passes the furthest


class Burst(NamedTuple):
    """The latest unbroken motion in a window: its first sample, and the one after its last."""

    first: int
    end: int


def bursts_of(samples: bytearray, has_gyro: int) -> list[Burst]:
    """One for each window that holds fresh motion. A window ends after every HOP samples."""
    rows = np.frombuffer(samples, ">u2").reshape(-1, 6)[:, : 6 if has_gyro else 3] ^ BIAS
    rows = rows.astype(np.int64)
    if len(rows) < window._FEWEST_FRAMES * FRAME:
        return []
    nows = np.arange(HOP, len(rows) + HOP, HOP).clip(max=len(rows))
    frames = np.diff(rows.cumsum(0)[FRAME - 1 :: FRAME], axis=0, prepend=0) // FRAME
    firsts, ends = _last_bursts(frames, nows // FRAME)
    is_fresh = (ends - firsts >= window._FEWEST_FRAMES) & (nows - ends * FRAME <= window._STALE)
    is_fresh &= _stirs(rows, nows)
    firsts, ends = firsts[is_fresh], ends[is_fresh]
    moves = _energy(frames, firsts, ends) >= (ends - firsts) * window._REST_ENERGY
    return [*map(Burst, (FRAME * firsts[moves]).tolist(), (FRAME * ends[moves]).tolist())]


def _last_bursts(frames: Longs, nows: Index) -> tuple[Index, Index]:
    """In frames. A window in which nothing moves gets a burst that is too short to count."""
    change = np.abs(frames[1:] - frames[:-1])
    steps = np.r_[0, change[:, :3].sum(1) + (change[:, 3:].sum(1) >> 1)]
    back = nows[:, None] - 1 - _PLACES[:-1]  # a window's first frame has no step into it
    steps = steps[back.clip(0)]
    moving = steps > np.maximum(steps.max(1, keepdims=True) >> 3, rhythm._TREMOR_STEP)
    latest = moving.argmax(1)
    reached = np.maximum.accumulate(np.where(moving, _PLACES[:-1], latest[:, None]), axis=1)
    is_paused = np.logical_or.accumulate(_PLACES[:-1] - reached >= rhythm.PAUSE_FRAMES, axis=1)
    earliest = np.where(is_paused, 0, reached).max(1)
    return nows - earliest - 2, nows - latest


def _stirs(rows: Longs, nows: Index) -> Flags:
    reach = (np.minimum(nows - 1, _FURTHEST_STIR)[:, None] - _STIR_GAPS).clip(0)
    apart = rows[nows[:, None] - 1 - reach] - rows[nows - 1, None] >> _STIR_BITS[: rows.shape[1]]
    return np.asarray((np.square(apart).sum(2) > rhythm._STIR).any(1))


def _energy(frames: Longs, firsts: Index, ends: Index) -> Longs:
    """Of each burst: the squares about its mean, which is rounded as the board rounds it."""
    cut, counts = frames >> _CUT_BITS, (ends - firsts)[:, None]
    totals = np.zeros((3, len(frames) + 1, frames.shape[1]), np.int64)
    np.cumsum([frames, cut, cut * cut], axis=1, out=totals[:, 1:])
    whole_sums, sums, squares = totals[:, ends] - totals[:, firsts]
    means = (whole_sums >> _CUT_BITS) * (((1 << 16) + counts // 2) // counts) >> 16
    energy = squares - 2 * means * sums + counts * means * means
    return np.asarray(energy[:, :3].sum(1) + (energy[:, 3:].sum(1) >> 4))
