"""Time limits that a stalled computer does not use up."""

import time
from collections.abc import Callable

_LONGEST_STEP_S = 0.25  # every wait looks at its stopwatch much more often than this


class Stopwatch:
    """Counts only the time in which this process was running, and could have heard an answer.

    A computer may stall for seconds, as when it swaps or after Ctrl-Z. That must not pass for a
    board's silence, so a long gap between two looks at the stopwatch counts as a short one.
    """

    def __init__(self) -> None:
        self._seconds, self._last_look = 0.0, time.monotonic()

    def seconds(self) -> float:
        before, self._last_look = self._last_look, time.monotonic()
        self._seconds += min(self._last_look - before, _LONGEST_STEP_S)
        return self._seconds

    def limit(self, seconds: float) -> Callable[[], bool]:
        """A function that says whether `seconds` have passed since now."""
        end = self.seconds() + seconds
        return lambda: self.seconds() >= end
