"""The board's motion signal, in bulk. The tests hold it equal to `kernels.stream`, bit for bit."""

from array import array

import numpy as np

from handwave.kernels import stream as kernel
from handwave.kernels.stream import BIAS, LAG, MAX_OFFSET, MOTION, NO_TURN, SLOT, SLOTS
from handwave.stream import SAMPLE_BYTES, Stream
from handwave_host.numeric import Floats, Longs

_SUMMED = np.ones(3, np.int64)


def motion_of(samples: bytearray, has_gyro: int) -> Floats:
    return _follow(_decoded(samples), has_gyro)[0].astype(float)


class BulkStream(Stream):
    """A stream for one recording at a time, taken in order from its start after a `reset`.

    It works out the whole recording at the first `take`, which is several times as fast on CPython.
    """

    def take(self, samples: bytearray, at: int, count: int) -> None:
        if not self.known:
            self._prime(samples, 0)
            counts, axes = _decoded(samples), 6 if self.has_gyro else 3
            slots = np.zeros((len(counts), SLOT), np.uint16)
            slots[:, :axes] = counts[:, :axes] + BIAS
            slots[:, MOTION], self._offsets = _follow(counts, self.has_gyro)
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


def _decoded(samples: bytearray) -> Longs:
    return np.frombuffer(samples, ">i2").reshape(-1, 6).astype(np.int64)


def _follow(counts: Longs, has_gyro: int) -> tuple[Longs, list[tuple[int, int, int]]]:
    """Each sample's motion, and the gyroscope's offset at first and after every LAG samples."""
    padded = np.concatenate([counts[:1].repeat(LAG, 0), counts])
    motion = np.abs(counts[:, :3] - padded[:-LAG, :3]) @ _SUMMED
    if not has_gyro:
        return motion >> 3, [(0, 0, 0)] * (len(counts) // LAG + 1)
    totals = padded[:, 3:].cumsum(0)
    turns = totals[LAG:] - totals[:-LAG]
    offsets = _offsets(turns[0].tolist(), turns[LAG - 1 :: LAG].tolist())
    turns -= np.array(offsets).repeat(LAG, 0)[: len(turns)]
    return motion + (np.abs(turns) @ _SUMMED >> 2) >> 3, offsets


def _offsets(first: list[int], turns: list[list[int]]) -> list[tuple[int, int, int]]:
    """A small rate of turn that holds steady is the offset. Until then, the first is a guess."""
    x, y, z = (turn if abs(turn) <= MAX_OFFSET else 0 for turn in first)
    offset, steady, is_known = (x, y, z), 0, False
    offsets, (x, y, z) = [offset], first
    for dx, dy, dz in turns:
        dx, dy, dz = dx - x, dy - y, dz - z
        x, y, z = x + (dx >> 2), y + (dy >> 2), z + (dz >> 2)
        if (
            abs(dx) + abs(dy) + abs(dz) >= kernel._STEADY_WITHIN
            or max(abs(x), abs(y), abs(z)) > MAX_OFFSET
        ):
            offset, steady = offset if is_known else (0, 0, 0), 0
        elif steady < kernel._STEADY_SUMS:
            steady += 1
        else:
            offset, is_known = (x, y, z), True
        offsets.append(offset)
    return offsets
