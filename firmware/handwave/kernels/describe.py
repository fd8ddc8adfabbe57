"""The loops that turn a stretch of the ring into features.

Signed values travel with a bias added: a negative word would read differently on the
64-bit interpreter and could not be stored at all on CPython.
"""

from handwave.viper import const, micropython, ptr16, ptr32

_SLOT = const(8)
_RING_MASK = const(4095)
_MOTION = const(6)
_DELAY = const(16)  # a sample is in the middle of the motion stored two slots later
_SHARE = const(4096)  # of the motion, for each of 16 frames
_VALUES = const(96)
WIDE_BIAS = const(0x40000)

# The words of `work`.
FIRST = const(0)  # the gesture without the rest around it, in samples from the stretch's start
LENGTH = const(1)
PEAK = const(2)  # of its motion
TOTAL = const(3)  # of its weight
MEAN = const(4)  # three words: the sums of the acceleration, and then the mean of its frames
_OFFSET = const(7)  # three words: the gyroscope's, with the ring's bias
_START = const(10)  # the gesture's offset in the ring
_KNEE = const(11)
WORK_WORDS = const(12)


@micropython.viper
def trim(v: int, ring: ptr16, work: ptr32, start: int, length: int, floor: int) -> int:
    """Find the motion in `length` samples from number `start`; sum its weight and acceleration.

    A sample weighs its motion, which evens out speed, plus a share for its time, so that the slow
    parts count too. That share grows with the motion up to a knee, so that a pause gets none.
    """
    start = start * _SLOT + _MOTION
    end = start + length * _SLOT
    peak = 0
    at = start
    while at < end:
        v = ring[at & _RING_MASK]
        if v > peak:
            peak = v
        at += _SLOT
    level = 3 * floor if 3 * floor < peak >> 3 else peak >> 3
    if level < peak >> 4:
        level = peak >> 4
    at = start
    while ring[at & _RING_MASK] < level:
        at += _SLOT
    last = end - _SLOT
    while ring[last & _RING_MASK] < level:
        last -= _SLOT
    if at > start:
        at -= _SLOT
    work[FIRST] = (at - start) >> 3
    work[LENGTH] = ((last - at) >> 3) + 1
    work[PEAK] = peak
    work[_START] = (at - _MOTION) & _RING_MASK
    work[_KNEE] = knee = peak * 7 >> 4
    total = x = y = z = 0
    while at <= last:
        v = at + _DELAY
        v = ring[(v if v < last else last) & _RING_MASK]
        total += v + 1 + (v << 2 if v << 2 < knee else knee)
        slot = (at - _MOTION) & _RING_MASK
        x += ring[slot]
        y += ring[slot + 1]
        z += ring[slot + 2]
        at += _SLOT
    work[TOTAL] = total
    work[MEAN] = x
    work[MEAN + 1] = y
    work[MEAN + 2] = z
    return 0


@micropython.viper
def keep_offset(v: int, work: ptr32, zero: ptr32) -> int:
    """Note the gyroscope's offset, which `zero` holds as sums of four samples."""
    for axis in range(3):
        work[_OFFSET + axis] = zero[axis] >> 2
    return 0


@micropython.viper
def average(part: int, ring: ptr16, q14: int, frames: ptr32, work: ptr32) -> int:
    """Average the samples that `trim` found into 16 frames, each with an equal share of weight.

    `q14` scales all the weight, as `trim` summed it, to 16 shares or a little more.
    A sample that spans a border is split. Sums stay under 4096 * 65536.
    """
    at = work[_START]
    knee = work[_KNEE]
    last = at + (work[LENGTH] - 1) * _SLOT
    weight = done = out = 0
    border = _SHARE
    ax = ay = az = gx = gy = gz = 0
    while out < _VALUES:
        part = at + _DELAY
        part = ring[((part if part < last else last) + _MOTION) & _RING_MASK]
        weight += part + 1 + (part << 2 if part << 2 < knee else knee)
        reach = weight * q14 >> 14
        slot = at & _RING_MASK
        at += _SLOT
        while done < reach and out < _VALUES:
            part = (reach if reach < border else border) - done
            done += part
            ax += ring[slot] * part
            ay += ring[slot + 1] * part
            az += ring[slot + 2] * part
            gx += ring[slot + 3] * part
            gy += ring[slot + 4] * part
            gz += ring[slot + 5] * part
            if done == border:
                frames[out] = ax >> 12
                frames[out + 1] = ay >> 12
                frames[out + 2] = az >> 12
                frames[out + 3] = gx >> 12
                frames[out + 4] = gy >> 12
                frames[out + 5] = gz >> 12
                ax = ay = az = gx = gy = gz = 0
                out += 6
                border += _SHARE
    return 0


@micropython.viper
def turn(v: int, work: ptr32, matrix: ptr32, frames: ptr32, turned: ptr32) -> int:
    """Centre the accelerometer's frames, take the offset from the gyroscope's, and rotate both.

    `matrix` is in Q12, with WIDE_BIAS.
    """
    x = y = z = 0
    for at in range(0, _VALUES, 6):
        x += frames[at]
        y += frames[at + 1]
        z += frames[at + 2]
    work[MEAN] = x >> 4
    work[MEAN + 1] = y >> 4
    work[MEAN + 2] = z >> 4
    for row in range(3):
        a = matrix[3 * row] - WIDE_BIAS
        b = matrix[3 * row + 1] - WIDE_BIAS
        c = matrix[3 * row + 2] - WIDE_BIAS
        for half in range(0, 6, 3):
            at = MEAN + half
            mean = a * work[at] + b * work[at + 1] + c * work[at + 2]
            for at in range(half, _VALUES, 6):
                v = a * frames[at] + b * frames[at + 1] + c * frames[at + 2] - mean
                turned[at + row] = (v >> 12) + WIDE_BIAS
    return 0


@micropython.viper
def slope(v: int, turned: ptr32) -> int:
    """Without a gyroscope, fill its half of each frame with the change in acceleration."""
    for frame in range(0, _VALUES, 6):
        before = frame - 6 if frame else 0
        after = frame + 6 if frame < _VALUES - 6 else frame
        for axis in range(3):
            v = turned[after + axis] - turned[before + axis]
            turned[frame + 3 + axis] = v + WIDE_BIAS
    return 0


@micropython.viper
def size(v: int, turned: ptr32, half: int) -> int:
    """The summed magnitudes of one half (0 or 3) of the frames."""
    total = 0
    for frame in range(half, _VALUES, 6):
        for at in range(frame, frame + 3):
            v = turned[at] - WIDE_BIAS
            total += v if v > 0 else 0 - v
    return total


@micropython.viper
def quantise(v: int, turned: ptr32, words: ptr32, gain_q18: int, other_q18: int) -> int:
    """Scale each half of the frames by its gain, and pack each frame as six 5-bit features."""
    at = 0
    for frame in range(16):
        word = 0
        for shift in range(0, 30, 5):
            v = (turned[at] - WIDE_BIAS) * (gain_q18 if shift < 15 else other_q18)
            v = (v + (33 << 17)) >> 18  # rounded, around 16
            if v > 0:
                word |= (v if v < 31 else 31) << shift
            at += 1
        words[frame] = word
    return 0


@micropython.viper
def roughness(v: int, words: ptr32) -> int:
    """How much a template's features change from frame to frame, summed."""
    total = 0
    for frame in range(15):
        before = words[frame]
        after = words[frame + 1]
        while before != after:
            v = (before & 31) - (after & 31)
            total += v if v > 0 else 0 - v
            before >>= 5
            after >>= 5
    return total


@micropython.viper
def traits(a: int, b: int, c: int) -> int:
    """Three values in Q12, rounded, as 5-bit features around 16. The first has the lowest bits."""
    word = 0
    for shift in range(0, 15, 5):
        a = (a + (33 << 11)) >> 12
        word |= (0 if a < 0 else a if a < 31 else 31) << shift
        a = b
        b = c
    return word


@micropython.viper
def log2_q4(value: int) -> int:
    """log2 of a positive value, in sixteenths, straight between the powers of two."""
    log = 4 * 16
    while value >= 32 << 3:
        value >>= 4
        log += 4 * 16
    while value >= 32:
        value >>= 1
        log += 16
    while value < 16:
        value <<= 1
        log -= 16
    return log + value - 16
