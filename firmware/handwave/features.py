"""Describes one gesture as 16 frames of six features, and six traits.

The frames give its shape, whatever its speed, size and grip. The traits give back what that took
away, as far as the table wants it: the size on each sensor, the length, and the tilt.
"""

from .kernels.describe import (
    FIRST,
    LENGTH,
    MEAN,
    PEAK,
    TOTAL,
    WIDE_BIAS,
    WORK_WORDS,
    average,
    keep_offset,
    log2_q4,
    quantise,
    size,
    slope,
    trait,
    trim,
    turn,
)
from .kernels.segment import BIAS, FLOOR_Q4, SLOT, ZERO
from .segmenter import Segmenter
from .table import FRAMES, MAX_SAMPLES, WORDS, Table, zeros
from .viper import const

ONE_G = const(2048)
MIN_SAMPLES = const(5)
MIN_MOTION = const(20)  # a little more than a hand that is held still
_FAINT = const(ONE_G // 4)  # a mean acceleration below this says nothing about tilt
_ONE_Q12 = const(4096)
_STEPS_Q18 = const(203 << 18)  # the 48 magnitudes of a sensor sum to this: 4.2 steps each
_SLOPE_STEPS_Q18 = const(142 << 18)
_QUIET = const(48 * 48)  # 23 mg or 3 °/s a value: a sensor that barely moved is not magnified


def _root(square: int) -> int:
    root = 1 << (log2_q4(square + 1) >> 5) + 1
    for _ in range(4):
        root = (root + square // root + 1) >> 1
    return root


class Features:
    """`measure` a stretch of the segmenter's ring, then `describe` it for a table in `words`."""

    def __init__(self) -> None:
        self.frames = zeros("I", 6 * FRAMES)
        self.words = zeros("I", WORDS)
        self.first = 0  # the gesture without the rest around it, from the start of the stretch
        self.length = 0
        self.peak = 0  # its largest motion
        self.floor = 0  # the mean motion around it
        self.gravity = 0  # the size of its mean acceleration, in counts
        self.up_q12 = zeros("i", 3)  # the direction of that
        self.accel_log_q4 = 0  # its size on each sensor
        self.gyro_log_q4 = 0
        self.length_log_q4 = 0
        self._turned = zeros("I", 6 * FRAMES)
        self._matrix = zeros("I", 9)
        self._work = zeros("I", WORK_WORDS)

    def measure(self, segmenter: Segmenter, first: int, length: int) -> bool:
        """Average `length` samples from sample `first` into frames. False if no gesture."""
        if not MIN_SAMPLES <= length <= MAX_SAMPLES:
            return False
        work = self._work
        self.floor = segmenter.state[FLOOR_Q4] >> 4
        knee = trim(0, segmenter.ring, work, first * SLOT, length, 3 * self.floor)
        self.peak = work[PEAK]
        if self.peak < MIN_MOTION:
            return False
        self.first = work[FIRST]
        self.length = length = work[LENGTH]
        x = work[MEAN] // length - BIAS
        y = work[MEAN + 1] // length - BIAS
        z = work[MEAN + 2] // length - BIAS
        gravity = 2 * _root((x >> 1) * (x >> 1) + (y >> 1) * (y >> 1) + (z >> 1) * (z >> 1))
        self.gravity = gravity
        unit = gravity if gravity > _FAINT else _FAINT
        up = self.up_q12
        up[0], up[1], up[2] = (x << 12) // unit, (y << 12) // unit, (z << 12) // unit
        keep_offset(work, segmenter.state, ZERO)
        q14 = 0x3FFFFFFF // work[TOTAL] + 1
        at = (first + self.first) * SLOT
        average(0, segmenter.ring, self.frames, at, length, knee, q14)
        return True

    def describe(self, table: Table) -> None:
        turned = self._turned
        self._align(table)
        turn(0, self._work, self._matrix, self.frames, turned)
        if not table.has_gyro:
            slope(0, turned)
        accel = size(0, turned, 0) + _QUIET
        gyro = size(0, turned, 3) + _QUIET
        # A push hardly turns, and its stray turns are not magnified either.
        if table.has_gyro and gyro < accel:
            gyro = accel
        steps = _STEPS_Q18 if table.has_gyro else _SLOPE_STEPS_Q18
        quantise(0, turned, self.words, _STEPS_Q18 // accel, steps // gyro)
        self.accel_log_q4 = log2_q4(accel)
        self.gyro_log_q4 = log2_q4(gyro)
        self.length_log_q4 = log2_q4(self.length)
        self.describe_traits(table)

    def describe_traits(self, table: Table) -> None:
        """The last step of `describe`, which training repeats with other gains."""
        up, tilt_gain, size_gain = self.up_q12, table.tilt_gain, table.size_gain
        word = trait(0, up[2] * tilt_gain)
        word = trait(word, up[1] * tilt_gain)
        word = trait(word, up[0] * tilt_gain)
        word = trait(word, (self.length_log_q4 - table.length_log_q4) * table.length_gain << 8)
        word = trait(word, (self.gyro_log_q4 - table.gyro_log_q4) * size_gain << 8)
        self.words[FRAMES] = trait(word, (self.accel_log_q4 - table.accel_log_q4) * size_gain << 8)

    def _align(self, table: Table) -> None:
        """Set the shortest rotation from the gesture's `up` to the table's, if there is one."""
        matrix, up = self._matrix, self.up_q12
        to_x, to_y, to_z = table.up_x_q12, table.up_y_q12, table.up_z_q12
        cos = up[0] * to_x + up[1] * to_y + up[2] * to_z >> 12
        if table.aligned and self.gravity > _FAINT and cos > 64 - _ONE_Q12:
            x = up[1] * to_z - up[2] * to_y >> 12
            y = up[2] * to_x - up[0] * to_z >> 12
            z = up[0] * to_y - up[1] * to_x >> 12
        else:
            x = y = z = 0
            cos = _ONE_Q12
        # Rodrigues' formula, from the axis times the sine, and the cosine. All are Q12.
        over = (x * x + y * y + z * z) >> 13  # at least this keeps every entry under 3
        if over < _ONE_Q12 + cos:
            over = _ONE_Q12 + cos
        bias = WIDE_BIAS
        xy, xz, yz = bias + x * y // over, bias + x * z // over, bias + y * z // over
        cos += bias
        matrix[0], matrix[1], matrix[2] = cos + x * x // over, xy - z, xz + y
        matrix[3], matrix[4], matrix[5] = xy + z, cos + y * y // over, yz - x
        matrix[6], matrix[7], matrix[8] = xz - y, yz + x, cos + z * z // over
