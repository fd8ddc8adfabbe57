"""The work done for every sample: store it, measure its motion, and see where gestures end."""

from ..viper import const, micropython, ptr8, ptr16, ptr32

# The ring: 512 slots of 8 halfwords, ax ay az gx gy gz (each + BIAS), motion, and a spare.
SLOT = const(8)
RING = const(4096)
MOTION = const(6)
BIAS = const(0x8000)
LAG = const(4)  # motion spans 80 ms, which all but cancels a tremor of 8 to 12 Hz
CLOCK_MASK = const(0x1FFFFFF)  # times 20 ms, still a small integer

# The words of `state`. Those of the gyroscope come in threes, as sums of LAG biased samples.
TURN = const(0)  # the latest such sum
ZERO = const(3)  # what that sum is at rest
TREND = const(6)  # its running mean
STEADY = const(9)  # how many sums in a row stayed near the trend
ZERO_KNOWN = const(10)
CLOCK = const(11)  # samples so far
FLOOR_Q4 = const(12)  # the mean motion between gestures: noise and tremor
LENGTH = const(13)  # samples since the open gesture began; between gestures, the lead-in at hand
CALM = const(14)  # how many of those, at the end, were calm
PEAK = const(15)  # the open gesture's largest motion; 0 between gestures
WAITED = const(16)  # the calm in thirds of a sample, as PAUSE is
HAS_GYRO = const(17)
START_LEVEL = const(18)
STOP_LEVEL = const(19)
PAUSE = const(20)
LONGEST = const(21)
STATE_WORDS = const(22)

NO_TURN = const(LAG * BIAS)
MAX_OFFSET = const(LAG * 660)  # 40 °/s: the data sheet's offset plus its drift
_STEADY_WITHIN = const(LAG * 160)  # 10 °/s over the three axes
_STEADY_SUMS = const(3)
_LEAD_IN = const(20)  # samples kept from before the start level was crossed


@micropython.viper
def segment(v: int, state: ptr32, ring: ptr16, samples: ptr8, at: int, end: int) -> int:
    """Take in `samples[at:end]`, as the FIFO gives them, until a gesture ends. Return the new `at`.

    Motion is the change in acceleration over LAG samples plus the mean rate of turn over them,
    in counts, over 8: at most 49,152. `v` is a parameter only to get it a register.
    """
    while at < end:
        v = state[CLOCK]
        state[CLOCK] = (v + 1) & CLOCK_MASK
        new = (v << 3) & (RING - 1)
        old = (new - LAG * SLOT) & (RING - 1)

        v = (samples[at] << 8 | samples[at + 1]) ^ BIAS
        ring[new] = v
        v -= ring[old]
        motion = v if v > 0 else 0 - v
        v = (samples[at + 2] << 8 | samples[at + 3]) ^ BIAS
        ring[new + 1] = v
        v -= ring[old + 1]
        motion += v if v > 0 else 0 - v
        v = (samples[at + 4] << 8 | samples[at + 5]) ^ BIAS
        ring[new + 2] = v
        v -= ring[old + 2]
        motion += v if v > 0 else 0 - v

        if state[HAS_GYRO]:
            v = (samples[at + 6] << 8 | samples[at + 7]) ^ BIAS
            ring[new + 3] = v
            v += state[TURN] - ring[old + 3]
            state[TURN] = v
            v -= state[ZERO]
            turn = v if v > 0 else 0 - v
            v = (samples[at + 8] << 8 | samples[at + 9]) ^ BIAS
            ring[new + 4] = v
            v += state[TURN + 1] - ring[old + 4]
            state[TURN + 1] = v
            v -= state[ZERO + 1]
            turn += v if v > 0 else 0 - v
            v = (samples[at + 10] << 8 | samples[at + 11]) ^ BIAS
            ring[new + 5] = v
            v += state[TURN + 2] - ring[old + 5]
            state[TURN + 2] = v
            v -= state[ZERO + 2]
            motion += (turn + (v if v > 0 else 0 - v)) >> 2

            # Once in LAG samples: a small rate of turn that holds steady is the offset.
            if not state[CLOCK] & (LAG - 1):
                turn = 0
                for axis in range(3):
                    v = state[axis] - state[TREND + axis]
                    turn += v if v > 0 else 0 - v
                    v = state[TREND + axis] + (v >> 2)
                    state[TREND + axis] = v
                    if v > NO_TURN + MAX_OFFSET or v < NO_TURN - MAX_OFFSET:
                        turn = _STEADY_WITHIN
                if turn >= _STEADY_WITHIN:
                    state[STEADY] = 0
                    if not state[ZERO_KNOWN]:  # the first sample was not at rest after all
                        state[ZERO] = state[ZERO + 1] = state[ZERO + 2] = NO_TURN
                elif state[STEADY] < _STEADY_SUMS:
                    state[STEADY] += 1
                else:
                    state[ZERO_KNOWN] = 1
                    state[ZERO] = state[TREND]
                    state[ZERO + 1] = state[TREND + 1]
                    state[ZERO + 2] = state[TREND + 2]

        at += 12
        v = motion >> 3
        ring[new + MOTION] = v
        floor = state[FLOOR_Q4] >> 4
        if state[PEAK]:
            if v > state[PEAK]:
                state[PEAK] = v
            turn = state[STOP_LEVEL] + floor + floor
            if v > turn + floor + (state[PEAK] >> 4):
                state[CALM] = state[WAITED] = 0
            else:  # stillness ends a gesture sooner than a slow fade, which may be a pause
                state[CALM] += 1
                state[WAITED] += 2 if v > turn else 3
            if state[LENGTH] < state[LONGEST]:
                state[LENGTH] += 1
                floor = 0 - 1  # a gesture is not noise, until it has gone on for too long
            if state[WAITED] >= state[PAUSE]:
                break
        else:
            if v > state[START_LEVEL] + floor + floor:
                state[PEAK] = v
            if state[LENGTH] < _LEAD_IN:
                state[LENGTH] += 1
                floor = 0 - 1
        if floor >= 0:  # it learns from before the lead-in, so that no gesture's onset raises it
            v = ring[(new + MOTION - _LEAD_IN * SLOT) & (RING - 1)]
            if v > state[START_LEVEL] + floor:
                v = state[START_LEVEL] + floor
            state[FLOOR_Q4] += v - floor if v < floor else (v - floor) >> 2
    return at
