"""For every sample: store it, measure its motion, and follow the gyroscope's offset."""

from handwave.viper import const, micropython, ptr8, ptr16, ptr32

# The ring: 512 slots of 8 halfwords, ax ay az gx gy gz (each + BIAS), motion, and a spare.
SLOTS = const(512)
SLOT = const(8)
RING = const(SLOTS * SLOT)
MOTION = const(6)
BIAS = const(0x8000)
LAG = const(4)  # motion spans 80 ms, which all but cancels a tremor of 8 to 12 Hz
CLOCK_MASK = const(0x1FFFFFF)  # times 20 ms, still a small integer

# The words of `state`. Those of the gyroscope come in threes, as sums of LAG biased samples.
_TURN = const(0)  # the latest such sum
ZERO = const(3)  # what that sum is at rest
_TREND = const(6)  # its running mean
_STEADY = const(9)  # how many sums in a row stayed near the trend
_ZERO_KNOWN = const(10)
_HAS_GYRO = const(11)
STATE_WORDS = const(12)

NO_TURN = const(LAG * BIAS)
MAX_OFFSET = const(LAG * 660)  # 40 °/s: the data sheet's offset plus its drift
_LEAST_ZERO = const(NO_TURN - MAX_OFFSET)
_MOST_ZERO = const(NO_TURN + MAX_OFFSET)
STEADY_WITHIN = const(LAG * 160)  # 10 °/s over the three axes
STEADY_SUMS = const(3)


@micropython.viper
def prime(v: int, state: ptr32, ring: ptr16, samples: ptr8, has_gyro: int, clock: int) -> int:
    """Prepare `store` for a sample at byte `v` that follows no other, and will be number `clock`.

    It is taken to have lasted for a while, and its rate of turn is a first guess at the offset.
    """
    at = v
    state[_HAS_GYRO] = has_gyro
    for axis in range(6):
        v = BIAS
        if axis < 3 or has_gyro:
            v ^= samples[at + 2 * axis] << 8 | samples[at + 2 * axis + 1]
        for past in range(clock - LAG, clock):
            ring[(past * SLOT + axis) & (RING - 1)] = v
        if axis >= 3:
            v *= LAG
            state[_TURN + axis - 3] = v
            state[_TREND + axis - 3] = v
            if not state[_ZERO_KNOWN]:
                state[ZERO + axis - 3] = NO_TURN if v < _LEAST_ZERO or v > _MOST_ZERO else v
    return 0


@micropython.viper
def store(v: int, state: ptr32, ring: ptr16, samples: ptr8, count: int, clock: int) -> int:
    """Take in `count` samples from byte `v`, as the FIFO gives them. The first is number `clock`.

    Motion is the change in acceleration over LAG samples plus the mean rate of turn over them,
    in counts, over 8: at most 49,152. `v` is then reused, as it has a register.
    A loop over the axes, or a `state[i] += n`, would cost many more instructions.
    """
    at = v
    new = (clock - 1) * SLOT
    while True:  # the loop is too long for a conditional jump on Xtensa
        if not count:
            return 0
        count -= 1
        new = (new + SLOT) & (RING - 1)
        old = (new - LAG * SLOT) & (RING - 1)

        v = samples[at] * 256
        v = samples[at + 1] + v ^ BIAS
        ring[new] = v
        v = ring[old] - v
        motion = v if v > 0 else 0 - v
        v = samples[at + 2] * 256
        v = samples[at + 3] + v ^ BIAS
        ring[new + 1] = v
        v = ring[old + 1] - v
        if v > 0:
            motion += v
        else:
            motion -= v
        v = samples[at + 4] * 256
        v = samples[at + 5] + v ^ BIAS
        ring[new + 2] = v
        v = ring[old + 2] - v
        if v > 0:
            motion += v
        else:
            motion -= v

        if state[_HAS_GYRO]:
            v = samples[at + 6] * 256
            v = samples[at + 7] + v ^ BIAS
            ring[new + 3] = v
            v = v - ring[old + 3] + state[_TURN]
            state[_TURN] = v
            v -= state[ZERO]
            turn = v if v > 0 else 0 - v
            v = samples[at + 8] * 256
            v = samples[at + 9] + v ^ BIAS
            ring[new + 4] = v
            v = v - ring[old + 4] + state[_TURN + 1]
            state[_TURN + 1] = v
            v -= state[ZERO + 1]
            if v > 0:
                turn += v
            else:
                turn -= v
            v = samples[at + 10] * 256
            v = samples[at + 11] + v ^ BIAS
            ring[new + 5] = v
            v = v - ring[old + 5] + state[_TURN + 2]
            state[_TURN + 2] = v
            v -= state[ZERO + 2]
            if v > 0:
                turn += v
            else:
                turn -= v
            motion = (turn >> 2) + motion

            # Once in LAG samples: a small rate of turn that holds steady is the offset.
            if not new + SLOT & (LAG * SLOT - 1):
                v = state[_TURN] - state[_TREND]
                state[_TREND] = (v >> 2) + state[_TREND]
                turn = v if v > 0 else 0 - v
                v = state[_TURN + 1] - state[_TREND + 1]
                state[_TREND + 1] = (v >> 2) + state[_TREND + 1]
                turn = turn + v if v > 0 else turn - v
                v = state[_TURN + 2] - state[_TREND + 2]
                state[_TREND + 2] = (v >> 2) + state[_TREND + 2]
                v = turn + v if v > 0 else turn - v
                if (
                    v >= STEADY_WITHIN
                    or (state[_TREND] < _LEAST_ZERO or state[_TREND] > _MOST_ZERO)
                    or (state[_TREND + 1] < _LEAST_ZERO or state[_TREND + 1] > _MOST_ZERO)
                    or (state[_TREND + 2] < _LEAST_ZERO or state[_TREND + 2] > _MOST_ZERO)
                ):
                    state[_STEADY] = 0
                    if not state[_ZERO_KNOWN]:  # the first sample was not at rest after all
                        state[ZERO] = NO_TURN
                        state[ZERO + 1] = NO_TURN
                        state[ZERO + 2] = NO_TURN
                elif state[_STEADY] < STEADY_SUMS:
                    state[_STEADY] = state[_STEADY] + 1
                else:
                    state[_ZERO_KNOWN] = 1
                    state[ZERO] = state[_TREND]
                    state[ZERO + 1] = state[_TREND + 1]
                    state[ZERO + 2] = state[_TREND + 2]

        at += 12
        ring[new + MOTION] = motion >> 3
