"""Makes takes of the live samples while the page says so."""

from collections.abc import Iterator
from typing import Any

from handwave.recording.cutter import LOST, TOO_LONG
from handwave.stream import SAMPLE_BYTES
from handwave_host.board.holds import HoldCutter
from handwave_host.board.live import RATE_HZ, Burst, TakeCutter, clipped, joined
from handwave_host.take import BACKGROUND, ONE_SHOT, POSE, REPEATING, STREAM_S, Take

KINDS = ONE_SHOT, REPEATING, POSE, BACKGROUND

_TIMED_BYTES = int(STREAM_S * RATE_HZ) * SAMPLE_BYTES  # just short of a stream
_LEAST_BYTES = _TIMED_BYTES // 2
_TOO_SHORT = f"The last take was not kept: it needs at least {STREAM_S / 2:.0f} s of motion."
_MAY_REPEAT = "If it goes on and on, record it as repeating."
_CLIPPED = "The sensor clipped. Move more gently."
_UNFINISHED = "The last motion was not kept: recording stopped before it had ended."


def take_of(data: bytes | bytearray, has_gyro: bool) -> Take:
    return joined([Burst(0, bytes(data), has_gyro=has_gyro)])


class MotionCutter(TakeCutter):
    """A cutter that also tells motion from the unrest before it has first settled."""

    settled = False
    has_gyro = True  # of the last burst

    @property
    def under_way(self) -> bool:
        return self.settled and self.moving

    def feed(self, burst: Burst) -> list[Take | str]:
        cuts, self.has_gyro = super().feed(burst), burst.has_gyro
        self.settled = self.ready or (self.settled and not burst.lost)
        return cuts


class Recorder:
    """One-shot: a take for each gesture. Repeating: one take, timed from the first motion.
    Pose: a take each time that it is held. Background: one take after another, so that a crash
    costs a few seconds at most."""

    def __init__(
        self, label: str, kind: str, stored_kind: str = "", user: str = "", session: str = ""
    ) -> None:
        """`stored_kind` goes into the file with each take. If empty, the gesture keeps its kind."""
        self.label, self.kind, self.stored_kind = label, kind, stored_kind
        self.user, self.session = user, session
        self.takes = 0
        self.note = ""
        self.done = False
        self._cutter = MotionCutter()
        self._holds = HoldCutter() if kind == POSE else None
        self._timed = bytearray()

    def view(self) -> dict[str, Any]:
        if self._holds:
            moving, ready = self._holds.holding, self._holds.ready
        else:
            moving, ready = bool(self._timed) or self._cutter.under_way, self._cutter.ready
        return {
            "label": self.label,
            "kind": self.kind,
            "phase": "moving" if moving else "ready" if ready else "settling",
            "share": len(self._timed) / _TIMED_BYTES,
            "takes": self.takes,
            "note": self.note,
        }

    def feed(self, burst: Burst) -> Iterator[Take]:
        is_timed, cutter = self.kind in (REPEATING, BACKGROUND), self._holds or self._cutter
        for cut in self._by_time(burst) if is_timed else cutter.feed(burst):
            if isinstance(cut, str):
                self.note = f"{cut} {_MAY_REPEAT}" if cut == TOO_LONG else cut
            else:
                self.takes += 1
                self.note = _CLIPPED if clipped(cut) else ""
                yield cut

    def finish(self) -> Iterator[Take]:
        """What a timed take has so far, if that is enough to learn from. Else `note` says so."""
        data, self._timed = self._timed, bytearray()
        self.note = _UNFINISHED if self.kind == ONE_SHOT and self._cutter.under_way else ""
        if len(data) >= _LEAST_BYTES:
            yield take_of(data, self._cutter.has_gyro)
        elif data:
            self.note = _TOO_SHORT

    def _by_time(self, burst: Burst) -> Iterator[Take | str]:
        if burst.lost and self._timed:
            yield next(self.finish(), LOST)
        self._cutter.feed(burst)
        if self._timed or self._cutter.under_way or self.kind == BACKGROUND:
            self._timed += burst.data
        if len(self._timed) >= _TIMED_BYTES:
            yield take_of(self._timed[:_TIMED_BYTES], burst.has_gyro)
            self.done = self.kind == REPEATING
            del self._timed[: len(self._timed) if self.done else _TIMED_BYTES]
