"""Describes one gesture as 16 frames of six features, and six traits.

The frames give its shape, whatever its speed, size and grip. The traits hold what the frames leave
out, weighted as the table says: the size on each sensor, the length, and the tilt.
"""

from handwave.kernels.describe import (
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
    traits,
    trim,
    turn,
)
from handwave.kernels.stream import BIAS
from handwave.stream import Stream
from handwave.table import FRAMES, MAX_SAMPLES, WORDS, Table, zeros
from handwave.viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array

ONE_G = const(2048)
MIN_SAMPLES = const(5)
MIN_MOTION = const(20)  # a little more than a hand that is held still
_FAINT = const(ONE_G // 4)  # a mean acceleration below this says nothing about tilt
_ONE_Q12 = const(4096)
_OPPOSITE_Q12 = const(64 - _ONE_Q12)  # the cosine of 170°, beyond which no rotation is the shortest
STEPS_Q18 = const(203 << 18)  # the 48 magnitudes of a sensor sum to this: 4.2 steps each
SLOPE_STEPS_Q18 = const(142 << 18)
QUIET = const(48 * 48)  # 23 mg or 3 °/s a value: a sensor that barely moved is not magnified


def _root(square: int) -> int:
    """The square root, by Newton's method from a power of two."""
    root = 1 << (log2_q4(square + 1) >> 5) + 1
    for _ in range(4):
        root = (root + square // root + 1) >> 1
    return root


class Features:
    """`measure` a stretch of the stream, then `describe` it for a table in `words`.

    It can share the work space of an `other`, if the two are never at work together.
    """

    def __init__(self, other: "Features | None" = None) -> None:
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
        self.size_log_q4 = 0  # the mean of those two
        self.length_log_q4 = 0
        self._turned: array[int] = other._turned if other else zeros("I", 6 * FRAMES)
        self._matrix: array[int] = other._matrix if other else zeros("I", 9)
        self._work = zeros("I", WORK_WORDS)

    def measure(self, stream: Stream, first: int, length: int, floor: int) -> bool:
        """Average `length` samples from sample `first` into frames. False if no gesture."""
        if not MIN_SAMPLES <= length <= MAX_SAMPLES:
            return False
        self.floor = floor
        if not self._average(stream, first, length):
            return False
        self._find_up()
        return True

    def _average(self, stream: Stream, first: int, length: int) -> bool:
        trim(0, stream.ring, self._work, first, length, self.floor)
        self.peak = self._work[PEAK]
        if self.peak < MIN_MOTION:
            return False
        self.first, self.length = self._work[FIRST], self._work[LENGTH]
        keep_offset(0, self._work, stream.gyro_zero)
        average(0, stream.ring, 0x3FFFFFFF // self._work[TOTAL] + 1, self.frames, self._work)
        return True

    def _find_up(self) -> None:
        x = self._work[MEAN] // self.length - BIAS
        y = self._work[MEAN + 1] // self.length - BIAS
        z = self._work[MEAN + 2] // self.length - BIAS
        self.gravity = _root((x >> 1) * (x >> 1) + (y >> 1) * (y >> 1) + (z >> 1) * (z >> 1)) * 2
        unit = self.gravity if self.gravity > _FAINT else _FAINT
        up = self.up_q12
        up[0], up[1], up[2] = (x << 12) // unit, (y << 12) // unit, (z << 12) // unit

    def describe(self, table: Table) -> None:
        """Fill `words`, with the gesture turned as if it had been held in the table's grip."""
        if table.roll_axis and _upside_down(self.up_q12, table):
            _roll_over(self.up_q12, table.roll_axis, 0)
            self._align(table)
            _roll_over(self.up_q12, table.roll_axis, 0)
            _roll_over(self._matrix, table.roll_axis, 2 * WIDE_BIAS)
        else:
            self._align(table)
        self._shape(table.has_gyro)
        self.size_log_q4 = self.accel_log_q4 + self.gyro_log_q4 >> 1
        self.length_log_q4 = log2_q4(self.length)
        self.describe_traits(table)

    def _shape(self, has_gyro: int) -> None:
        """Turn the frames, measure their size on each sensor, and scale them into `words`."""
        turn(0, self._work, self._matrix, self.frames, self._turned)
        if not has_gyro:
            slope(0, self._turned)
        accel = size(0, self._turned, 0) + QUIET
        gyro = size(0, self._turned, 3) + QUIET
        # A push hardly turns, and its stray turns are not magnified either.
        if has_gyro and gyro < accel:
            gyro = accel
        quantise(
            0,
            self._turned,
            self.words,
            STEPS_Q18 // accel,
            (STEPS_Q18 if has_gyro else SLOPE_STEPS_Q18) // gyro,
        )
        self.accel_log_q4 = log2_q4(accel)
        self.gyro_log_q4 = log2_q4(gyro)

    def describe_traits(self, table: Table) -> None:
        """The last step of `describe`, which training repeats with other gains."""
        up, gain = self.up_q12, table.tilt_gain
        tilt = traits(up[0] * gain, up[1] * gain, up[2] * gain)
        self.words[FRAMES] = tilt << 15 | traits(
            (self.accel_log_q4 - table.accel_log_q4) * table.size_gain << 8,
            (self.gyro_log_q4 - table.gyro_log_q4) * table.size_gain << 8,
            (self.length_log_q4 - table.length_log_q4) * table.length_gain << 8,
        )

    def _align(self, table: Table) -> None:
        """Set the shortest rotation from the gesture's `up` to the table's, if there is one."""
        up = self.up_q12
        cos = up[0] * table.up_x_q12 + up[1] * table.up_y_q12 + up[2] * table.up_z_q12 >> 12
        if table.aligned and self.gravity > _FAINT and cos > _OPPOSITE_Q12:
            _set_rotation(
                self._matrix,
                up[1] * table.up_z_q12 - up[2] * table.up_y_q12 >> 12,
                up[2] * table.up_x_q12 - up[0] * table.up_z_q12 >> 12,
                up[0] * table.up_y_q12 - up[1] * table.up_x_q12 >> 12,
                cos,
            )
        else:
            _set_rotation(self._matrix, 0, 0, 0, _ONE_Q12)


def _upside_down(up: "array[int]", table: Table) -> bool:
    """Whether half a turn about the table's roll axis brings `up` nearer to the table's."""
    x = 0 if table.roll_axis == 1 else up[0] * table.up_x_q12
    y = 0 if table.roll_axis == 2 else up[1] * table.up_y_q12
    return x + y + (0 if table.roll_axis == 3 else up[2] * table.up_z_q12) < 0


def _roll_over(rows: "array[int]", axis: int, twice_zero: int) -> None:
    """Give each row of three half a turn about `axis`, where x is 1: negate its other two."""
    for at in range(len(rows)):
        if at % 3 + 1 != axis:
            rows[at] = twice_zero - rows[at]


def _set_rotation(matrix: "array[int]", x: int, y: int, z: int, cos: int) -> None:
    """Rodrigues' formula, from the axis times the sine, and the cosine. All are Q12."""
    over = (x * x + y * y + z * z) >> 13  # at least this keeps every entry under 3
    if over < _ONE_Q12 + cos:
        over = _ONE_Q12 + cos
    matrix[0] = x * x // over + cos + WIDE_BIAS
    matrix[4] = y * y // over + cos + WIDE_BIAS
    matrix[8] = z * z // over + cos + WIDE_BIAS
    both = x * y // over + WIDE_BIAS
    matrix[1], matrix[3] = both - z, both + z
    both = x * z // over + WIDE_BIAS
    matrix[2], matrix[6] = both + y, both - y
    both = y * z // over + WIDE_BIAS
    matrix[5], matrix[7] = both - x, both + x
