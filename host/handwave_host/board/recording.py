"""Recording from a board over its cable, into a file that may hold takes already."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from handwave.errors import HandwaveError
from handwave.recording.cutter import TOO_LONG
from handwave_host.board.holds import HoldCutter
from handwave_host.board.live import (
    RATE_HZ,
    Burst,
    Source,
    TakeCutter,
    board_sensor,
    clipped,
    joined,
)
from handwave_host.board.prompts import Say, unheard
from handwave_host.board.stopwatch import Stopwatch
from handwave_host.board.timed import TimedCutter
from handwave_host.files import PathLike, check_output
from handwave_host.progress import track
from handwave_host.recordings import append_takes, read_takes
from handwave_host.recordings.growing import GrowingTake
from handwave_host.take import POSE, REPEATING, STREAM_S, Take, new_label, next_name
from handwave_host.text import counted

MIN_STREAM_S, MAX_STREAM_S = 0.1, 4 * 3600
PATIENCE_S = 60
"""How long recording waits for a gesture when nobody attends."""

Review = Callable[[Take], bool]
Cutter = TakeCutter | HoldCutter | TimedCutter

_SENSOR_S = 5  # for a lost sensor to come back


@dataclass(frozen=True)
class Notes:
    """What is written beside each take. `kind` is empty, or one of `handwave_host.take.KINDS`."""

    label: str = ""
    user: str = ""
    session: str = ""
    kind: str = ""


class Output:
    """A file to record into. If it cannot be added to, that shows before anyone has moved."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        check_output(path)
        self.earlier = read_takes(path) if self.path.exists() and self.path.stat().st_size else []
        self._names = {take.name for take in self.earlier}

    def spelled(self, notes: Notes) -> Notes:
        """`notes` with their label checked, and spelled as the file has it already."""
        known = dict.fromkeys(take.label for take in self.earlier if take.label)
        return replace(notes, label=notes.label and new_label(notes.label, known))

    def add(self, takes: Sequence[Take]) -> list[Take]:
        """Save `takes` at once, as circle-1, circle-2 and so on."""
        return append_takes(self.path, map(self.named, takes)) if takes else []

    def named(self, take: Take) -> Take:
        name = next_name(take.label, self._names)
        self._names.add(name)
        return replace(take, name=name)


def record(
    output: PathLike,
    notes: Notes,
    takes: int = 5,
    *,
    port: str | None = None,
    scl: int | None = None,
    sda: int | None = None,
    sensor: PathLike | None = None,
    button: int | None = None,
    source: AbstractContextManager[Source] | None = None,
    review: Review | None = None,
    say: Say = unheard,
) -> list[Take]:
    """Add `takes` gestures to the file `output`, each as soon as it ends, and return them.

    They are cut by their motion, or by a button to ground on the GPIO `button`. A pose is taken
    once it has been held still, and a repeating gesture for STREAM_S from its start. `review`
    says whether to keep a take; without it all are kept, and PATIENCE_S without one is an error.
    `say` gets prompts and warnings. The board may be bare, and its program is restarted. With a
    `source`, the samples come from that and not from a board.
    """
    file, kept = Output(output), list[Take]()
    notes = file.spelled(notes)
    source = source or board_sensor(port, scl, sda, sensor, button, say)
    new_cutter, cue = _cutting(notes.kind, has_button=button is not None)
    with source as samples:

        def listen() -> Iterator[Take]:
            return gestures(
                samples.bursts(),
                new_cutter(),
                cue=lambda: say(f"Take {len(kept) + 1} of {takes}: {cue}."),
                say=say,
                patience_s=None if review else PATIENCE_S,
            )

        say("Hold still." if button is None else "Leave the button alone.")
        heard = listen()
        while len(kept) < takes:
            take = replace(next(heard), **vars(notes))
            if new_cutter is TimedCutter:
                say("Stop, and hold still.")
            warn(take, say)
            if review:  # what the hand does on its way to the keyboard is no gesture
                samples.pause()
                heard = listen()
            if not review or review(take):
                kept += file.add([take])
                say(f"Saved {kept[-1].name} ({take.duration_s:.1f} s).")
    return kept


def _cutting(kind: str, has_button: bool) -> tuple[Callable[[], Cutter], str]:
    """What cuts the takes, and what the person is told to do for each."""
    if has_button:
        return partial(TakeCutter, button=True), "hold the button while you move"
    if kind == POSE:
        return HoldCutter, "move into the pose and hold it"
    if kind == REPEATING:
        return TimedCutter, f"go, and keep it up for {STREAM_S:g} s"
    return TakeCutter, "go"


def record_stream(
    output: PathLike,
    notes: Notes,
    seconds: float,
    *,
    port: str | None = None,
    scl: int | None = None,
    sda: int | None = None,
    sensor: PathLike | None = None,
    source: AbstractContextManager[Source] | None = None,
    say: Say = unheard,
) -> Take:
    """Add `seconds` of motion to the file `output` as one take, and return it.

    Each second goes into the file as it ends, so no more than that is lost however this is
    stopped. Lost samples leave a gap in the take's times.
    """
    file, length = Output(output), stream_length(seconds)
    notes = file.spelled(notes)
    source = source or board_sensor(port, scl, sda, sensor, None, say)
    with source as samples:
        bursts = _watched(samples.bursts(), say)
        burst = next(bursts)
        start = burst.first
        writer = _StreamWriter(file.path, file.named(replace(joined([burst]), **vars(notes))))
        writer.add(burst.before(start + length))
        say(f"Recording for {seconds:g} s: go.")
        try:
            for due in track([*range(RATE_HZ, length, RATE_HZ), length], "Recording"):
                while burst.end < start + due:
                    burst = next(bursts)
                    writer.add(burst.before(start + length))
                writer.save()
        finally:
            if take := writer.finish():
                warn(take, say)
                say(f"Saved {take.name} ({take.duration_s:.1f} s).")
        writer.raise_any_failure()
    assert take
    return take


class _StreamWriter:
    """Saves a stream in a thread, since the board waits for no slow disk.

    `model` has the name and the notes.
    """

    def __init__(self, path: Path, model: Take) -> None:
        self._growing, self._model = GrowingTake(path), model
        self._disk = ThreadPoolExecutor(1)
        self._writes = deque[Future[None]]()
        self._unsaved: list[Burst] = []

    def add(self, burst: Burst) -> None:
        if burst.data:
            self._unsaved.append(burst)

    def save(self) -> None:
        """Start to write what has been added."""
        self._submit()
        self.raise_any_failure()

    def finish(self) -> Take | None:
        """Write the rest, and give all that has been saved."""
        self._submit()
        self._disk.shutdown()
        return self._growing.whole()

    def raise_any_failure(self) -> None:
        while self._writes and self._writes[0].done():
            self._writes.popleft().result()

    def _submit(self) -> None:
        if self._unsaved:
            piece, self._unsaved = joined(self._unsaved), []
            piece = replace(self._model, times_s=piece.times_s, samples=piece.samples)
            self._writes.append(self._disk.submit(self._growing.add, piece))


def stream_length(seconds: float) -> int:
    """The samples of a stream of `seconds`."""
    if not MIN_STREAM_S <= seconds <= MAX_STREAM_S:
        raise HandwaveError(f"Give a length from {MIN_STREAM_S} to {MAX_STREAM_S} seconds.")
    return round(seconds * RATE_HZ)


def gestures(
    bursts: Iterable[Burst],
    cutter: Cutter,
    cue: Callable[[], None],
    say: Say,
    patience_s: float | None = None,
) -> Iterator[Take]:
    """The takes in `bursts`. `cue` is called when the time has come for each."""
    cued, waited_s = False, 0.0
    for burst in _watched(bursts, say):
        waited_s += burst.count / RATE_HZ
        if burst.lost:
            say(f"Lost {counted(burst.lost, 'sample')}. Check the wires and the cable.")
        for cut in cutter.feed(burst):
            if isinstance(cut, Take):
                yield cut
                cued, waited_s = False, 0.0
            else:
                hint = " For ongoing motion, record with --seconds." if cut == TOO_LONG else ""
                say(f"{cut} Once more.{hint}")
        if cutter.ready and not cued:
            cue()
            cued = True
        if patience_s and waited_s > patience_s:
            raise HandwaveError(
                f"No gesture came in {patience_s:g} s. Hold still before and after each one, or "
                "record a stream with --seconds."
            )


def warn(take: Take, say: Say) -> None:
    """Tell of lost and clipped samples in a take."""
    if lost := round(take.duration_s * RATE_HZ) + 1 - len(take.times_s):
        say(f"Lost {counted(lost, 'sample')}, which leaves gaps in time_s. Check the wires.")
    if count := clipped(take):
        say(f"Clipped {counted(count, 'sample')} at 16 g or 2000 °/s. Move more gently.")


def _watched(bursts: Iterable[Burst], say: Say) -> Iterator[Burst]:
    """The bursts that hold samples. A sensor that stays away is an error."""
    has_stayed_away = None
    for burst in bursts:
        if burst.data:
            has_stayed_away = None
            yield burst
        elif burst.problem and not has_stayed_away:
            say(burst.problem)
            has_stayed_away = Stopwatch().limit(_SENSOR_S)
        elif burst.problem and has_stayed_away and has_stayed_away():
            raise HandwaveError(burst.problem)
