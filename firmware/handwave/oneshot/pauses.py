"""Cuts the stream at its pauses."""

from handwave.kernels import pauses as kernel
from handwave.kernels.stream import CLOCK_MASK, LAG
from handwave.stream import Stream
from handwave.table import Table, zeros


class Pauses:
    """Finds the stretches of motion between calms.

    A stretch starts where motion passes the table's start level, and ends after the table's pause
    of calm. Motion that goes on for longer than the table's longest gesture is dropped.
    """

    def __init__(self, table: Table, stream: Stream) -> None:
        self.stream = stream
        self._pause = table.pause_samples
        self._state = state = zeros("I", kernel.STATE_WORDS)
        state[kernel.START_LEVEL] = table.start_level
        state[kernel.STOP_LEVEL] = table.stop_level
        state[kernel.LONGEST] = table.longest_samples + table.pause_samples
        self.reset()

    def reset(self) -> None:
        for word in range(kernel.START_LEVEL):  # the settings come last, and stay
            self._state[word] = 0
        self.first = 0  # the number of the first sample of the stretch that has just ended
        self.ended = False  # whether a stretch has just ended, even one that is dropped
        self.length = 0  # its samples; 0 if none has
        self.peak = 0  # the largest motion of the stretch under way; 0 between two
        self.floor = 0  # the mean motion between stretches: noise and tremor
        self.wait = self._pause  # no stretch can end within fewer samples

    def advance(self, count: int) -> None:
        """The stream has taken `count` more samples, and at most `wait`."""
        state = self._state
        calm = kernel.follow(0, state, self.stream.ring, self.stream.clock - count, count) // 3
        self.length, self.ended = 0, False
        self.peak = state[kernel.PEAK]
        self.floor = state[kernel.FLOOR_Q4] >> 4
        self.wait = self._pause - calm
        if self.wait <= 0:
            self.close()

    def close(self) -> None:
        """End the open stretch, if there is one, and set `first` and `length` to it."""
        state = self._state
        length, calm = state[kernel.LENGTH], state[kernel.CALM]
        whole = self.peak and length < state[kernel.LONGEST]
        self.first = (self.stream.clock - length) & CLOCK_MASK
        self.length = length - (calm - LAG if calm > LAG else 0) if whole else 0
        self.ended = self.peak > 0
        state[kernel.LENGTH] = calm
        self._restart(0)

    def gap(self) -> None:
        """Samples were lost. Whatever motion goes on from here may lack its start: drop it."""
        self._state[kernel.LENGTH] = self._state[kernel.LONGEST]
        self._restart(1)

    def _restart(self, peak: int) -> None:
        """With a `peak` above 0, a stretch is under way."""
        self._state[kernel.CALM] = self._state[kernel.WAITED] = 0
        self._state[kernel.PEAK] = self.peak = peak
        self.wait = self._pause
