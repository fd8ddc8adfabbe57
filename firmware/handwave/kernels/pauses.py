"""The work done for every sample to see where motion starts, and where a pause ends it."""

from handwave.viper import const, micropython, ptr16, ptr32

_SLOT = const(8)
_RING_MASK = const(4095)
_MOTION = const(6)

# The words of `state`.
FLOOR_Q4 = const(0)  # the mean motion between gestures: noise and tremor
LENGTH = const(1)  # samples since the open gesture began; between gestures, the lead-in at hand
CALM = const(2)  # how many of those, at the end, were calm
PEAK = const(3)  # the open gesture's largest motion; 0 between gestures
WAITED = const(4)  # that calm, in thirds of a sample: a slow fade counts two, and stillness three
START_LEVEL = const(5)
STOP_LEVEL = const(6)
LONGEST = const(7)
STATE_WORDS = const(8)

_LEAD_IN = const(20)  # samples kept from before the start level was crossed


@micropython.viper
def follow(v: int, state: ptr32, ring: ptr16, first: int, count: int) -> int:
    """Follow the motion of `count` samples from number `first`. Return WAITED."""
    at = (first - 1) * _SLOT + _MOTION
    while count:
        count -= 1
        at += _SLOT
        v = ring[at & _RING_MASK]
        floor = state[FLOOR_Q4] >> 4
        if state[PEAK]:
            if v > state[PEAK]:
                state[PEAK] = v
            v = v - floor - floor - state[STOP_LEVEL]
            if (state[PEAK] >> 4) + floor < v:
                state[CALM] = 0
                state[WAITED] = 0
            else:  # stillness ends a gesture sooner than a slow fade, which may be a pause
                state[CALM] = state[CALM] + 1
                state[WAITED] = (2 if v > 0 else 3) + state[WAITED]
            v = state[LENGTH]
            if v < state[LONGEST]:  # a gesture is not noise, until it has gone on for too long
                state[LENGTH] = v + 1
                continue
        else:
            if floor + floor + state[START_LEVEL] < v:
                state[PEAK] = v
            v = state[LENGTH]
            if v < _LEAD_IN:
                state[LENGTH] = v + 1
                continue

        # The floor learns from before the lead-in, so that no gesture's onset raises it.
        v = ring[(at - _LEAD_IN * _SLOT) & _RING_MASK] - floor
        if v > state[START_LEVEL]:
            v = state[START_LEVEL]
        state[FLOOR_Q4] = (v if v < 0 else v >> 2) + state[FLOOR_Q4]
    return state[WAITED]
