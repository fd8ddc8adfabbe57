"""The latest samples and their motion. Only the pipeline writes here: all others read."""

from array import array

from handwave.kernels.stream import CLOCK_MASK, RING, SLOTS, STATE_WORDS, ZERO, prime, store
from handwave.viper import const

RATE_HZ = const(50)
SAMPLE_MS = const(20)
SAMPLE_BYTES = const(12)  # six big-endian counts, as the sensor's FIFO gives them
_PIECE = const(128)  # halfwords that are cleared at a time


class Stream:
    """Keeps the last ten seconds in `ring`, whose layout is in `kernels.stream`."""

    def __init__(self, has_gyro: int) -> None:
        self.ring, blank = array("H", range(RING)), array("H", bytes(2 * _PIECE))
        for at in range(0, RING, _PIECE):  # in one piece, it would need its room twice
            self.ring[at : at + _PIECE] = blank
        self._state = array("I", bytes(4 * STATE_WORDS))
        # The gyroscope's reading at rest on each axis, as a sum of LAG samples of the ring.
        self.gyro_zero = memoryview(self._state)[ZERO : ZERO + 3]
        self.has_gyro = has_gyro  # a change takes effect after the next `gap`
        self.reset()

    def reset(self, clock: int = 0) -> None:
        """Forget all that came before, as after a start."""
        self.clock = clock  # the number of the next sample; it wraps at CLOCK_MASK
        self.known = 0  # how many of the ring's latest samples follow each other without a gap
        for word in range(STATE_WORDS):
            self._state[word] = 0

    def gap(self) -> None:
        """Samples were lost."""
        self.known = 0

    def take(self, samples: bytearray, at: int, count: int) -> None:
        """Take in `count` samples, from byte `at` of `samples`."""
        if at < 0 or count <= 0 or at + count * SAMPLE_BYTES > len(samples):
            raise ValueError("not whole samples")
        if not self.known:
            self._prime(samples, at)
        store(at, self._state, self.ring, samples, count, self.clock)
        self.clock = self.clock + count & CLOCK_MASK
        count += self.known
        self.known = count if count < SLOTS else SLOTS

    def _prime(self, samples: bytearray, at: int) -> None:
        prime(at, self._state, self.ring, samples, self.has_gyro, self.clock)
