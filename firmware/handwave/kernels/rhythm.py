"""Kernels for repeating gestures: a window's frames, its features, and the period of a motion.

`ring` is the segmenter's: 512 slots of 8 halfwords, of which the first six are a sample in offset
binary. Frames have the same layout. Divisions are done by counting, as viper has none of its own.
Leading parameters that the caller passes as 0 are there to get a busy variable a register.
"""

from ..viper import const, micropython, ptr8, ptr16, ptr32

FEATURES = const(30)
_WORDS = const(17)
_INDEX_BITS = const(11)
_FAR = const(0x3FFFF)
_RING_MASK = const(4095)
_TREMOR_STEP = const(24)  # from frame to frame: 12 mg or 3 °/s, summed over the axes
PAUSE_FRAMES = const(7)  # this much calm parts two bursts
_SECOND = const(50)  # in samples
_SHORTEST_PERIOD = const(8)
_LONGEST_LAG = const(220)
_PAIRS = const(16)
_DIP_Q8 = const(115)  # a dip must fall below this share of the mean difference


@micropython.viper
def frame(ring: ptr16, frames: ptr16, channels: int, end: int, count: int) -> int:
    """Average the samples before number `end`, four at a time, into `count` frames."""
    stop = count << 3
    for channel in range(channels):
        at = (((end - (count << 2)) & 511) << 3) + channel
        for i in range(channel, stop, 8):
            frames[i] = (
                ring[at & _RING_MASK]
                + ring[(at + 8) & _RING_MASK]
                + ring[(at + 16) & _RING_MASK]
                + ring[(at + 24) & _RING_MASK]
            ) >> 2
            at += 32
    return 0


@micropython.viper
def last_burst(v: int, frames: ptr16, steps: ptr32, channels: int, count: int) -> int:
    """The latest frames that move without a pause, as first + 256 * (last + 1); 0 if none move."""
    peak = 0
    for i in range(1, count):
        step = 0
        at = (i << 3) + channels
        while at & 7:  # the gyroscope first, to be halved
            at -= 3
            v = frames[at] - frames[at - 8]
            step = (step >> 1) + (v if v > 0 else 0 - v)
            v = frames[at + 1] - frames[at - 7]
            step += v if v > 0 else 0 - v
            v = frames[at + 2] - frames[at - 6]
            step += v if v > 0 else 0 - v
        steps[i] = step
        if step > peak:
            peak = step
    calm = peak >> 3 if peak >> 3 > _TREMOR_STEP else _TREMOR_STEP
    first = stop = 0
    i = count - 1
    while i > 0 and first - i < PAUSE_FRAMES:
        if steps[i] > calm:
            first = i - 1
            if not stop:
                stop = i + 1
        i -= 1
    return first + (stop << 8)


@micropython.viper
def measure(frames: ptr16, out: ptr32, burst: int, channel: int, share_q16: int, noise: int) -> int:
    """The measures of one sensor over a burst, into `out` from 8 * channel on. Return its
    energy. `share_q16` is one over the burst's length, of at least 6 frames.

    Values are cut to 12 bits (128 to the g, 1 to the °/s), so a sum of products over three axes and
    24 frames stays under 1.3e9. The measures are named in `handwave.rhythm`.
    """
    first = ((burst & 255) << 3) + channel
    stop = (burst >> 8) << 3
    count = (burst >> 8) - (burst & 255)
    mx = my = mz = 0
    i = first
    while i < stop:
        mx += frames[i]
        my += frames[i + 1]
        mz += frames[i + 2]
        i += 8
    mx = ((mx >> 4) * share_q16) >> 16
    my = ((my >> 4) * share_q16) >> 16
    mz = ((mz >> 4) * share_q16) >> 16

    xx = yy = zz = xy = xz = yz = dxx = dyy = dzz = turn_x = turn_y = turn_z = 0
    x = (frames[first] >> 4) - mx
    y = (frames[first + 1] >> 4) - my
    z = (frames[first + 2] >> 4) - mz
    i = first
    while i < stop:
        dx = (frames[i] >> 4) - mx - x
        dy = (frames[i + 1] >> 4) - my - y
        dz = (frames[i + 2] >> 4) - mz - z
        x += dx
        y += dy
        z += dz
        xx += x * x
        yy += y * y
        zz += z * z
        xy += x * y
        xz += x * z
        yz += y * z
        dxx += dx * dx
        dyy += dy * dy
        dzz += dz * dz
        turn_x += y * dz - z * dy
        turn_y += z * dx - x * dz
        turn_z += x * dy - y * dx
        i += 8

    energy = xx + yy + zz + count * noise
    at = channel << 3
    out[at] = xx
    out[at + 1] = yy
    out[at + 2] = zz
    out[at + 3] = energy
    out[at + 4] = dxx
    out[at + 5] = dyy
    out[at + 6] = dzz
    out[at + 7] = dxx + dyy + dzz + count * (noise >> 1)
    out[at + 8] = (mx - 2048) * (mx - 2048) + (my - 2048) * (my - 2048) + (mz - 2048) * (mz - 2048)
    out[at + 9] = count * 41  # the energy of 0.05 g
    # Square roots, bit by bit. The gyroscope's features need only the first four.
    for i in range(at, at + (4 if channel else 10)):
        x = out[i]
        y = 0
        z = 1 << (30 if x >> 20 else 18)
        while z:
            if x >= y + z:
                x -= y + z
                y = (y >> 1) + z
            else:
                y >>= 1
            z >>= 2
        out[i] = y

    # What has a sign is stored above a bound of its size.
    bound = (energy >> 1) + 1
    out[at + 10] = bound
    out[at + 11] = bound + xy
    out[at + 12] = bound + xz
    out[at + 13] = bound + yz
    if channel:
        return energy - count * noise
    bound = (((out[at + 3] + 1) * (out[at + 7] + 1)) >> 1) + 1
    out[at + 14] = bound
    out[at + 15] = bound + (turn_x >> 1)
    out[at + 16] = bound + (turn_y >> 1)
    out[at + 17] = bound + (turn_z >> 1)
    out[at + 18] = 128
    out[at + 19] = mx - 1883 if mx > 1883 else 0  # from -1.3 g
    out[at + 20] = my - 1883 if my > 1883 else 0
    out[at + 21] = mz - 1883 if mz > 1883 else 0
    return energy - count * noise


@micropython.viper
def quantise(mark: int, target: int, measures: ptr32, recipe: ptr8, out: ptr8, count: int) -> int:
    """Make `count` features of five bits. Four bytes of `recipe` make one: the indices of two
    measures a and b, a scale and a growth.

    Without growth the feature is scale * a / b. With it, it is the logarithm of scale * a / 16 b
    to the base 1 + growth / 256.
    """
    for i in range(0, count << 2, 4):
        target = measures[recipe[i]]
        unit = measures[recipe[i + 1]]
        while unit >> 20:
            target >>= 4
            unit >>= 4
        target *= recipe[i + 2]
        growth = recipe[i + 3]
        feature = 0
        if growth:
            mark = unit << 4
            while mark < target and feature < 31:
                mark += (mark * growth) >> 8
                feature += 1
        else:
            target += unit >> 1
            mark = 16
            while mark:
                if (feature + mark) * unit <= target:
                    feature += mark
                mark >>= 1
        out[i >> 2] = feature
    return 0


@micropython.viper
def scan(v: int, query: ptr8, words: ptr32, count: int, top: ptr32, k: int) -> int:
    """Keep in `top` the k templates nearest to `query`, a feature a byte, by squared distance.

    It reads only the words that a repeating template uses, in a third of the general search's time.
    """
    for i in range(k):
        top[i] = _FAR << _INDEX_BITS
    for template in range(count):
        left = best = top[k - 1] >> _INDEX_BITS
        at = 0
        i = template * _WORDS
        while left >= 0 and at < FEATURES:
            word = words[i]
            v = (word & 31) - query[at]
            apart = v * v
            v = (word >> 5 & 31) - query[at + 1]
            apart += v * v
            v = (word >> 10 & 31) - query[at + 2]
            apart += v * v
            v = (word >> 15 & 31) - query[at + 3]
            apart += v * v
            v = (word >> 20 & 31) - query[at + 4]
            apart += v * v
            v = (word >> 25) - query[at + 5]
            left -= apart + v * v
            at += 6
            i += 1
        if left >= 0:
            v = (best - left) << _INDEX_BITS | template
            for i in range(k):
                word = top[i]
                if v < word:
                    top[i] = v
                    v = word
    return 0


@micropython.viper
def period_q4(v: int, ring: ptr16, channels: int, end: int, length: int) -> int:
    """The period, in sixteenths of a sample, of the `length` samples before number `end`; 0 if they
    do not repeat.

    Each lag of up to 4.4 s gets the squared difference between some samples and those one lag
    earlier, as a share of that figure's mean over the shorter lags. The first deep dip is the
    period, unless a much deeper one follows: then the first was half of a stroke.
    """
    best = 0
    best_q8 = _DIP_Q8
    total = 0  # of the differences so far, each times its gap: at most 2^20 * 220
    left = middle = 0
    left_gap = gap = 1
    lag = 2
    longest = (length * 11) >> 4
    if longest > _LONGEST_LAG:
        longest = _LONGEST_LAG
    while lag <= longest:
        reach = lag if lag > _SECOND else _SECOND
        if reach > length - lag - 1:
            reach = length - lag - 1
        right = 0
        for pair in range(_PAIRS):
            # Unevenly spaced, so that they never all meet one phase.
            a = ((end - 1 - ((pair * (pair + 17) * reach) >> 9)) & 511) << 3
            if pair & 1:
                a += channels - 3  # the sensors take turns
            b = (a - (lag << 3)) & _RING_MASK
            v = (ring[a] - ring[b]) >> 4
            right += v * v
            v = (ring[a + 1] - ring[b + 1]) >> 4
            right += v * v
            v = (ring[a + 2] - ring[b + 2]) >> 4
            right += v * v
        right >>= 6
        if right >> 20:
            right = 1 << 20

        before = lag - gap
        if left > middle and right >= middle and before >= _SHORTEST_PERIOD:
            # The lowest point of the parabola through the three lies pull / weight sixteenths on.
            fall = left - middle
            rise = right - middle
            pull = (fall * gap * gap - rise * left_gap * left_gap) << 1
            weight = (fall * gap + rise * left_gap) >> 2
            found = before << 4
            while pull > weight >> 1 and found < lag << 4:
                pull -= weight
                found += 1
            while pull + (weight >> 1) < 0 and found > (before - left_gap) << 4:
                pull += weight
                found -= 1
            depth_q8 = 0
            low = middle - ((fall - rise) >> 3 if fall > rise else (rise - fall) >> 3)
            while depth_q8 < best_q8 and depth_q8 * ((total >> 8) + 1) < low * before:
                depth_q8 += 1
            if depth_q8 < best_q8:
                best = found
                best_q8 = (depth_q8 >> 1) - 14
                if best_q8 <= 0:
                    return best
                if longest > before * 3:
                    longest = before * 3
        total += right * gap
        left = middle
        middle = right
        left_gap = gap
        gap = 1 + (lag >> 3)
        lag += gap
    return best
