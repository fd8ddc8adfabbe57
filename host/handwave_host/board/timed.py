"""Cuts takes of a repeating gesture, whose rests are part of it and do not end it."""

from dataclasses import replace

from handwave.recording.cutter import TOO_FAINT
from handwave_host.board.live import RATE_HZ, Burst, TakeCutter, joined
from handwave_host.take import STREAM_S, Take


class TimedCutter:
    """Like TakeCutter, but a take is the STREAM_S from the first motion after stillness."""

    def __init__(self) -> None:
        self._motion: TakeCutter | None = TakeCutter()  # until it has judged the first motion
        self._bursts: list[Burst] = []

    @property
    def ready(self) -> bool:
        return bool(self._motion and self._motion.ready)

    def feed(self, burst: Burst) -> list[Take | str]:
        was_ready = self.ready and not burst.lost
        cuts = self._motion.feed(burst) if self._motion else []
        if not (self._bursts or (was_ready and not self.ready)):
            return []
        if TOO_FAINT in cuts:
            self._bursts = []
            return [TOO_FAINT]
        if cuts:
            self._motion = None
        self._bursts.append(burst)
        start, length = self._bursts[0].first, round(STREAM_S * RATE_HZ)
        if burst.end < start + length:
            return []
        take = joined([replace(b, first=b.first - start).before(length) for b in self._bursts])
        self._motion, self._bursts = TakeCutter(), []
        return [take]
