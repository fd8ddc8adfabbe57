"""The timer that listens for a program while that is busy with something else."""

from machine import Timer
from micropython import const

from handwave.errors import HandwaveError
from handwave.pins import chip

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_AWAY_MS = const(10_000)  # a program that has not polled for so long is taken to have ended


class ListeningTimer:
    """`number` is that of a hardware timer, or "last"."""

    def __init__(self, number: "Any", period_ms: int) -> None:
        try:
            self._timer = Timer(chip().timers - 1 if number == "last" else number)
        except (TypeError, ValueError):
            raise HandwaveError(f"Give timer as a number below {chip().timers}, or as None.")
        self._period_ms, self._away_ms = period_ms, 0
        self._callback = self._tick  # binding it later would allocate
        self._listen: Callable[[], object] | None = None  # None while the timer is stopped
        self._error: BaseException | None = None

    def renew(self, listen: "Callable[[], object]") -> None:
        """Call it at each poll. It starts the timer, and raises what `listen` raised meanwhile."""
        error, self._error, self._away_ms = self._error, None, 0
        if error:
            raise error
        if not self._listen:
            self._listen = listen
            self._timer.init(period=self._period_ms, callback=self._callback)

    def stop(self) -> None:
        if self._listen:
            self._listen = None
            self._timer.deinit()

    def _tick(self, _: object) -> None:
        try:
            self._away_ms += self._period_ms
            if self._away_ms > _AWAY_MS:
                self.stop()
            elif self._listen and self._away_ms > self._period_ms:
                self._listen()
        except BaseException as error:  # MicroPython would only print it, even if it is Ctrl-C
            self._error = error
            self.stop()
