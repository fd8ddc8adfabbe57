"""A board's samples as they come, and takes cut from them.

cutter = TakeCutter()
with closing(stream_samples(port, stop=stop)) as bursts:
    for burst in bursts:
        for cut in cutter.feed(burst):
            ...  # a Take, or a sentence that says why some motion was dropped
"""

import base64
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from handwave.recording.cutter import Cutter
from handwave.sensors import RATE_HZ as RATE_HZ
from handwave.sensors import SAMPLE_BYTES, UNTURNED
from handwave_host.board import settings
from handwave_host.board.connection import Connection, connect
from handwave_host.board.prompts import Say, unheard
from handwave_host.board.sensor_choice import SensorChoice
from handwave_host.files import PathLike
from handwave_host.numeric import Floats
from handwave_host.take import COUNTS, Take

_CLIPPED = 32700  # counts, which is the end of the range but for rounding


@dataclass(frozen=True)
class Burst:
    """The samples of some 40 ms. It has none while the sensor has a `problem`."""

    first: int
    """The number of its first sample since the stream began, lost ones included."""
    data: bytes
    """As the FIFO gives them, in the table's axes."""
    lost: int = 0
    """Samples missing just before it."""
    pressed: bool = False
    problem: str | None = None
    has_gyro: bool = True
    """Without one, the last three numbers of each sample are 0."""

    @property
    def samples(self) -> NDArray[np.float32]:
        """In g and °/s, a row each."""
        return in_units(self.data)

    @property
    def times_s(self) -> Floats:
        return np.arange(self.first, self.end) / RATE_HZ

    @property
    def count(self) -> int:
        return len(self.data) // SAMPLE_BYTES

    @property
    def end(self) -> int:
        """The number of the sample after its last."""
        return self.first + self.count

    def before(self, end: int) -> "Burst":
        """Without the samples from number `end` on."""
        return replace(self, data=self.data[: max(0, end - self.first) * SAMPLE_BYTES])


class Source(Protocol):
    """Where a recording's samples come from."""

    def bursts(self) -> Iterator[Burst]:
        """Start afresh, and go on until `pause` or the next `bursts`."""

    def pause(self) -> None:
        """Nobody will read for a while."""


def stream_samples(
    port: str | None = None,
    *,
    scl: int | None = None,
    sda: int | None = None,
    sensor: PathLike | None = None,
    button: int | None = None,
    stop: threading.Event | None = None,
    say: Say = unheard,
) -> Generator[Burst]:
    """The sensor's samples at RATE_HZ, from a board that may be bare.

    `button` is the GPIO of a button to ground. This ends when `stop` is set, from any thread, or
    when the generator is closed; the board's program is then restarted. A lost board raises
    ConnectionLost. A lost sensor is waited for.
    """
    with board_sensor(port, scl, sda, sensor, button, say, stop) as source:
        for burst in source.bursts():
            if stop and stop.is_set():
                return
            yield burst


@contextmanager
def board_sensor(
    port: str | None,
    scl: int | None,
    sda: int | None,
    sensor: PathLike | None,
    button: int | None = None,
    say: Say = unheard,
    stop: threading.Event | None = None,
) -> Iterator[Source]:
    choice = SensorChoice.of(scl, sda, sensor)
    with connect(port, say, stop) as board:
        yield BoardSensor(board, choice, button)


class BoardSensor:
    """The sensor of a connected board, read exactly as the recogniser reads it."""

    def __init__(self, board: Connection, choice: SensorChoice, button: int | None = None) -> None:
        choice.apply(board)
        board.lend_firmware("hw_sample")
        self._board, self._pins = board, (choice.scl, choice.sda, button)
        self.axes: str = settings.remembered(board).get("mounting", UNTURNED)
        """The mounting by which the samples are turned: at first, the one on the board."""

    def bursts(self) -> Iterator[Burst]:
        end = 0
        items = self._board.stream("hw_sample.stream", *self._pins, self.axes)
        for first, text, pressed, problem, has_gyro in items:
            burst = Burst(first, base64.b64decode(text), first - end, pressed, problem, has_gyro)
            end = burst.end
            yield burst

    def pause(self) -> None:
        self._board.pause()


class TakeCutter:
    """Cuts bursts into takes as the firmware does, or with `button` by the button.

    A take has about 0.6 s of rest before its gesture and 0.3 s after; or 0.1 s before the press
    and 0.2 s after the release. Motion that is under way at the start is passed over.
    """

    def __init__(self, button: bool = False) -> None:
        self._cutter = Cutter(button)

    @property
    def ready(self) -> bool:
        """Whether a gesture that starts now will be taken."""
        return self._cutter.ready

    @property
    def moving(self) -> bool:
        return self._cutter.moving

    def feed(self, burst: Burst) -> list[Take | str]:
        """The takes that end in `burst`, unlabelled, and for dropped motion the reason.

        The reasons are LOST, TOO_LONG and TOO_FAINT of `handwave.recording.cutter`.
        """
        cuts = self._cutter.feed(burst.first, burst.data, burst.pressed)
        return [
            cut if isinstance(cut, str) else joined([replace(burst, first=0, data=bytes(cut))])
            for cut in cuts
        ]


def joined(bursts: Sequence[Burst]) -> Take:
    """The samples of `bursts` as one take, with gaps in its times where some were lost."""
    times_s = np.concatenate([burst.times_s for burst in bursts])
    samples = in_units(b"".join(burst.data for burst in bursts))
    return Take("take", times_s, samples if bursts[0].has_gyro else samples[:, :3])


def in_units(data: bytes) -> NDArray[np.float32]:
    """Samples as the FIFO gives them, in g and °/s, with enough decimals to tell every count."""
    values = (np.frombuffer(data, ">i2").reshape(-1, 6) / COUNTS).round(4)
    values[:, 3:] = values[:, 3:].round(2)
    return np.asarray(values, np.float32)


def clipped(take: Take) -> int:
    """How many of a take's samples are at the end of the sensor's range."""
    counts = take.samples * COUNTS[: take.samples.shape[1]]
    return int((np.abs(counts) >= _CLIPPED).any(axis=1).sum())
