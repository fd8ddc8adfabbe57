"""The work done for every sample to find the valleys of the motion, and the humps between them."""

from handwave.viper import const, micropython, ptr16, ptr32

_SLOT = const(8)
_RING_MASK = const(4095)
_MOTION = const(6)

# The words of `state`. The first four describe the hump under way.
_SAMPLES = const(0)
_SUM = const(1)  # of their motion
_LULL = const(2)  # the samples of the valley before it
_LULL_SUM = const(3)
TAIL = const(4)  # samples since the lowest point
ENDED = const(5)  # whether the hump has just ended
RIPPLE = const(6)  # a change of motion that is too small to make a hump or a valley
_PHASE = const(7)
_SMOOTH = const(8)
_TOP = const(9)
_LOW = const(10)
STATE_WORDS = const(11)

_VALLEY = const(0)
_RISING = const(1)
_FALLING = const(2)
_DEEP = const(6)  # motion that falls to this part of its top has as good as stopped
_PATIENCE = const(2)  # samples without a new low, after which a fall is over
_FOR_EVER = const(1023)  # samples; the sums stop here, and so stay under 2^26


@micropython.viper
def follow(v: int, state: ptr32, ring: ptr16, first: int, count: int) -> int:
    """Follow `count` samples from number `first`, until a hump ends. Return how many are left.

    Motion rises or falls once it has changed by a quarter, and by the ripple.
    """
    at = first * _SLOT + _MOTION
    while count:
        count -= 1
        motion = ring[at & _RING_MASK]
        at += _SLOT
        v = state[_SMOOTH] + motion >> 1
        state[_SMOOTH] = v
        if state[_PHASE] == _VALLEY:
            if v < state[_LOW]:
                state[_LOW] = v
            if v > (state[_LOW] * 5 >> 2) + state[RIPPLE]:
                state[_PHASE] = _RISING
                state[_TOP] = v
            elif v * _DEEP + 2 * state[RIPPLE] < state[_TOP]:  # the valley was only a ledge
                state[_PHASE] = _FALLING
                state[_LOW] = v + 1
            else:
                if state[_LULL] < _FOR_EVER:
                    state[_LULL] = state[_LULL] + state[_SAMPLES] + 1
                    state[_LULL_SUM] = state[_LULL_SUM] + motion
                state[_SAMPLES] = 0
                continue
        if state[_SAMPLES] < _FOR_EVER:
            state[_SAMPLES] = state[_SAMPLES] + 1
            state[_SUM] = state[_SUM] + motion
        if state[_PHASE] == _RISING:
            if v > state[_TOP]:
                state[_TOP] = v
            if (v * 5 >> 2) + state[RIPPLE] >= state[_TOP]:
                continue
            state[_PHASE] = _FALLING
            state[_LOW] = v + 1
        state[TAIL] = state[TAIL] + 1
        if v < state[_LOW]:
            state[_LOW] = v
            state[TAIL] = 0
        if (
            v * _DEEP < state[_TOP]
            or state[TAIL] >= _PATIENCE
            or v > (state[_LOW] * 5 >> 2) + state[RIPPLE]
        ):
            state[_PHASE] = _VALLEY
            state[_TOP] = state[_LOW]
            state[ENDED] = 1
            break
    return count


@micropython.viper
def take_hump(v: int, state: ptr32, humps: ptr32, at: int, tail: int) -> int:
    """Move the four words of a hump to `humps[at:]`. Its last `tail` samples begin the next."""
    for word in range(_LULL_SUM + 1):
        humps[at + word] = state[word]
        state[word] = 0
    humps[at + _SAMPLES] = humps[at + _SAMPLES] - tail
    state[_SAMPLES] = tail
    state[ENDED] = 0
    return 0


@micropython.viper
def total(v: int, ring: ptr16, first: int, count: int) -> int:
    """The motion of `count` samples from number `first`."""
    v = 0
    for at in range(first * _SLOT + _MOTION, (first + count) * _SLOT, _SLOT):
        v += ring[at & _RING_MASK]
    return v
