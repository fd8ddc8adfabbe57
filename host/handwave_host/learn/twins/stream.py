"""The board's motion signal and its floor, in bulk."""

import functools
from array import array
from itertools import chain
from typing import NamedTuple

import numpy as np

from handwave.kernels import pauses
from handwave.kernels import stream as kernel
from handwave.kernels.stream import BIAS, LAG, MAX_OFFSET, MOTION, NO_TURN, SLOT, SLOTS
from handwave.stream import SAMPLE_BYTES, Stream
from handwave.table import Table, zeros
from handwave_host.numeric import Floats, Longs

_SUMMED = np.ones(3, np.int64)


def motion_of(samples: bytearray, has_gyro: int) -> Floats:
    return _follow(bytes(samples), has_gyro).motion.astype(float)


def floor_of(samples: bytearray, has_gyro: int) -> int:
    """The `floor` that `Pauses` has after a whole recording, with a blank table's levels."""
    start_level, stop_level, lead_in = Table.start_level, Table.stop_level, pauses._LEAD_IN
    longest, pause = Table.longest_samples + Table.pause_samples, 3 * Table.pause_samples
    motion = _follow(bytes(samples), has_gyro).motion.tolist()
    floor = floor_q4 = length = calm = peak = waited = 0
    for at, felt in enumerate(motion):
        is_noise = length >= (longest if peak else lead_in)
        if peak:
            if felt > peak:
                peak = felt
            felt -= 2 * floor + stop_level
            if felt > (peak >> 4) + floor:
                calm = waited = 0
            else:
                calm += 1
                waited += 2 if felt > 0 else 3
        elif felt > 2 * floor + start_level:
            peak = felt
        if is_noise:
            rise = motion[at - lead_in] - floor
            floor_q4 += rise if rise < 0 else (rise if rise < start_level else start_level) >> 2
            floor = floor_q4 >> 4
        else:
            length += 1
        if waited >= pause:
            length, calm, peak, waited = calm, 0, 0, 0
    return int(floor)


class HostStream(Stream):
    """A stream for one recording at a time, taken in order from its start after a `reset`.

    It works out the whole recording at the first `take`, which is several times as fast on CPython.
    """

    def __init__(self, has_gyro: int) -> None:
        """The board's way to make a ring spares its heap, but is slow."""
        self.ring, self._state = zeros("H", kernel.RING), zeros("I", kernel.STATE_WORDS)
        self.gyro_zero = memoryview(self._state)[kernel.ZERO : kernel.ZERO + 3]
        self.has_gyro = has_gyro
        self.reset()

    def take(self, samples: bytearray, at: int, count: int) -> None:
        if not self.known:
            self._prime(samples, 0)
            counts, axes = _decoded(samples), 6 if self.has_gyro else 3
            slots = np.zeros((len(counts), SLOT), np.uint16)
            slots[:, :axes] = counts[:, :axes] + BIAS
            slots[:, MOTION], self._offsets = _follow(bytes(samples), self.has_gyro)
            self._slots = array("H", slots.tobytes())
        self.clock, end = at // SAMPLE_BYTES, at // SAMPLE_BYTES + count
        while self.clock < end:
            slot = self.clock % SLOTS
            some = min(end - self.clock, SLOTS - slot)
            taken = self._slots[self.clock * SLOT : (self.clock + some) * SLOT]
            self.ring[slot * SLOT : (slot + some) * SLOT] = taken
            self.clock += some
        self.known = min(end, SLOTS)
        for axis, offset in enumerate(self._offsets[end // LAG]):
            self.gyro_zero[axis] = NO_TURN + offset


def _decoded(samples: bytes | bytearray) -> Longs:
    return np.frombuffer(samples, ">i2").reshape(-1, 6).astype(np.int64)


class _Followed(NamedTuple):
    motion: Longs
    offsets: list[tuple[int, int, int]]
    """The gyroscope's, at first and after every LAG samples."""


@functools.lru_cache(1)  # a take that needs no trimming is followed three times in a row
def _follow(samples: bytes, has_gyro: int) -> _Followed:
    counts = _decoded(samples)
    padded = np.concatenate([counts[:1].repeat(LAG, 0), counts])
    motion = np.abs(counts[:, :3] - padded[:-LAG, :3]) @ _SUMMED
    if not has_gyro:
        return _Followed(motion >> 3, [(0, 0, 0)] * (len(counts) // LAG + 1))
    totals = padded[:, 3:].cumsum(0)
    turns = totals[LAG:] - totals[:-LAG]
    offsets = _offsets(turns[0].tolist(), turns[LAG - 1 :: LAG].tolist())
    turns -= np.fromiter(chain(*offsets), np.int64).reshape(-1, 3).repeat(LAG, 0)[: len(turns)]
    return _Followed(motion + (np.abs(turns) @ _SUMMED >> 2) >> 3, offsets)


def _offsets(first: list[int], turns: list[list[int]]) -> list[tuple[int, int, int]]:
    """A small rate of turn that holds steady is the offset. Until then, the first is a guess."""
    x, y, z = (turn if abs(turn) <= MAX_OFFSET else 0 for turn in first)
    offset, steady, is_known = (x, y, z), 0, False
    offsets, (x, y, z), within = [offset], first, kernel.STEADY_WITHIN
    for dx, dy, dz in turns:
        dx, dy, dz = dx - x, dy - y, dz - z
        x, y, z = x + (dx >> 2), y + (dy >> 2), z + (dz >> 2)
        if abs(dx) + abs(dy) + abs(dz) >= within or max(x, y, z, -x, -y, -z) > MAX_OFFSET:
            offset, steady = offset if is_known else (0, 0, 0), 0
        elif steady < kernel.STEADY_SUMS:
            steady += 1
        else:
            offset, is_known = (x, y, z), True
        offsets.append(offset)
    return offsets
