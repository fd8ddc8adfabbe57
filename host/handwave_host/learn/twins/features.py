"""The board's features of a one-shot gesture, with NumPy."""

import copy
from array import array

import numpy as np

from handwave.kernels.describe import MEAN, WIDE_BIAS, log2_q4
from handwave.kernels.stream import MOTION, SLOT, SLOTS
from handwave.oneshot.features import MIN_MOTION, QUIET, SLOPE_STEPS_Q18, STEPS_Q18, Features
from handwave.stream import Stream
from handwave.table import FRAMES
from handwave_host.learn.distance import HIGHEST, SHIFTS, ZERO
from handwave_host.numeric import Longs

_SHARE_BITS = 12  # of the weight, for each frame
_BORDERS = np.arange(FRAMES + 1.0)[:, None] * (1 << _SHARE_BITS)
_SAMPLES = np.arange(SLOTS)
_DELAY = 2  # a sample is in the middle of the motion stored this much later
_SLOPE = np.eye(FRAMES, k=1, dtype=np.int64) - np.eye(FRAMES, k=-1, dtype=np.int64)
_SLOPE[0, 0], _SLOPE[-1, -1] = -1, 1  # at an end, a frame stands in for its missing neighbour
_EVERY_FRAME = np.ones(FRAMES, np.int64)
_PLACES = 1 << SHIFTS.astype(np.int64)
_LEVELS = np.arange(HIGHEST + 1)  # to look a value up here clips it, and sooner than `clip` does


class HostFeatures(Features):
    """`Features`, with NumPy in the place of the loops of `kernels.describe`."""

    _centred: Longs  # (32, 3): the frames, less the mean acceleration and the gyroscope's offset

    def copy(self) -> "HostFeatures":
        """One that can be described for another table."""
        twin = copy.copy(self)
        twin.words, twin.up_q12, twin._matrix = self.words[:], self.up_q12[:], self._matrix[:]
        return twin

    def _average(self, stream: Stream, first: int, length: int) -> bool:
        ring = np.frombuffer(stream.ring, np.uint16).reshape(SLOTS, SLOT)
        slots = ring.take(_SAMPLES[:length] + first, 0, mode="wrap").astype(np.int64)
        motion = slots[:, MOTION]
        self.peak = peak = int(motion[motion.argmax()])
        if peak < MIN_MOTION:
            return False
        (moving,) = (motion >= max(peak >> 4, min(3 * self.floor, peak >> 3))).nonzero()
        self.first, end = max(int(moving[0]) - 1, 0), int(moving[-1]) + 1
        self.length = end - self.first

        felt = motion[:end].take(_SAMPLES[self.first + _DELAY : end + _DELAY], mode="clip")
        weights = np.zeros(self.length + 1, np.int64)
        np.add.accumulate(felt + np.minimum(felt << 2, peak * 7 >> 4) + 1, out=weights[1:])
        reached = np.minimum(weights * (0x3FFFFFFF // int(weights[-1]) + 1) >> 14, _BORDERS)
        shares = reached[:, 1:] - reached[:, :-1]  # of each sample, before each border
        shares[0] = 1  # no sample is before the first, so that row is free for the plain sums
        sums = shares.dot(slots[self.first : end, :6]).astype(np.int64)
        self._work[MEAN : MEAN + 3] = array("I", sums[0, :3].tolist())
        sums[0] = 0
        frames = sums[1:] - sums[:-1] >> _SHARE_BITS
        centre = _EVERY_FRAME.dot(frames) >> 4
        centre[3:] = [zero >> 2 for zero in stream.gyro_zero]
        self._centred = (frames - centre).reshape(-1, 3)
        return True

    def _shape(self, has_gyro: int) -> None:
        matrix = np.frombuffer(self._matrix, np.int32).reshape(3, 3) - WIDE_BIAS
        turned = (self._centred.dot(matrix.T) >> 12).reshape(FRAMES, 6)
        if not has_gyro:
            turned[:, 3:] = _SLOPE.dot(turned[:, :3])
        sizes = _EVERY_FRAME.dot(np.abs(turned)).tolist()
        accel, gyro = sum(sizes[:3]) + QUIET, sum(sizes[3:]) + QUIET
        if has_gyro:
            gyro = max(gyro, accel)
        second_steps = STEPS_Q18 if has_gyro else SLOPE_STEPS_Q18
        turned *= [STEPS_Q18 // accel] * 3 + [second_steps // gyro] * 3
        levels = _LEVELS.take(turned + (2 * ZERO + 1 << 17) >> 18, mode="clip")
        self.words[:FRAMES] = array("I", levels.dot(_PLACES).tolist())
        self.accel_log_q4, self.gyro_log_q4 = log2_q4(accel), log2_q4(gyro)
