"""Brings samples from a sensor's own layout and axes to the table's."""

from handwave.viper import micropython, ptr8


@micropython.viper
def turn(samples: ptr8, plan: ptr8, end: int) -> int:
    """Rewrite each vector of three big-endian counts in `samples[:end]`.

    `plan[0:3]` are the offsets that x, y and z come from, `plan[3:6]` say which change sign, and
    `plan[6:12]` is scratch.
    """
    at = 0
    while at < end:
        for byte in range(6):
            plan[6 + byte] = samples[at + byte]
        for axis in range(3):
            source = 6 + plan[axis]
            value = plan[source] << 8 | plan[source + 1]
            if plan[3 + axis]:  # -32768 has no opposite, and becomes 32767
                value = 0x7FFF if value == 0x8000 else (0 - value) & 0xFFFF
            samples[at] = value >> 8
            samples[at + 1] = value & 0xFF
            at += 2
    return at


@micropython.viper
def drop_temperature(samples: ptr8, count: int) -> int:
    """Close up `count` samples of acceleration, temperature and turn from 14 bytes each to 12."""
    source = 0
    at = 0
    for _ in range(count):
        for byte in range(14):
            if byte < 6 or byte >= 8:
                samples[at] = samples[source + byte]
                at += 1
        source += 14
    return at
