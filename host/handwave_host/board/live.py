"""A board's samples as they come, and takes cut from them.

cutter = TakeCutter()
with closing(stream_samples(port, stop=stop)) as bursts:
    for burst in bursts:
        for cut in cutter.feed(burst):
            ...  # a Take, or a sentence that says why some motion was dropped
"""

import base64
import threading
from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from handwave.cutter import Cutter
from handwave.mounting import Mounting
from handwave.segmenter import SAMPLE_BYTES
from handwave.table import Table
from handwave_host.board.link import DRIVER, Link, connect
from handwave_host.learn.sampling import COUNTS
from handwave_host.take import Take

RATE_HZ = Table.rate_hz
SETUP = (RATE_HZ, Table.accel_range, Table.gyro_range)
"""The sensor is set up as for recognition, so a take is exactly what the recogniser would see."""

_SILENCE_S = 4.0
_CLIPPED = 32700  # counts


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

    @property
    def samples(self) -> NDArray[np.float32]:
        """In g and °/s, a row each."""
        return in_units(self.data)

    @property
    def times_s(self) -> NDArray[np.float64]:
        return (self.first + np.arange(len(self.data) // SAMPLE_BYTES)) / RATE_HZ


def stream_samples(
    port: str | None = None,
    *,
    scl: int | None = None,
    sda: int | None = None,
    button: int | None = None,
    stop: threading.Event | None = None,
) -> Generator[Burst]:
    """The sensor's samples at RATE_HZ, from a board that may be bare. Its flash is not written.

    `button` is the GPIO of a button to ground. This ends when `stop` is set, from any thread, or
    when the generator is closed; the board's program is then restarted. A lost board raises
    LinkLost. A lost sensor is waited for.
    """
    with connect(port) as link:
        for burst in bursts(link, scl, sda, button):
            if stop and stop.is_set():
                return
            yield burst


def bursts(
    link: Link, scl: int | None, sda: int | None, button: int | None = None, turned: bool = True
) -> Iterator[Burst]:
    """`stream_samples` on an open link; in the sensor's own axes unless `turned`."""
    link.lend((*DRIVER, "button"))
    link.load("streamer")
    axes = link.call("mounting")
    mounting, expected = Mounting(axes) if turned else Mounting(), 0
    items = link.stream("stream", scl, sda, button, SETUP, patience_s=_SILENCE_S)
    for first, text, pressed, problem in items:
        data = bytearray(base64.b64decode(text))
        count = len(data) // SAMPLE_BYTES
        mounting.turn(data, count)
        yield Burst(first, bytes(data), first - expected, pressed, problem)
        expected = first + count


class TakeCutter:
    """Cuts bursts into takes with the firmware's segmenter, or with `button` by the button.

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

        The reasons are LOST, TOO_LONG and TOO_FAINT of `handwave.cutter`.
        """
        if burst.lost:
            self._cutter.gap()
        cuts = (
            self._cutter.push(bytearray(burst.data[at : at + SAMPLE_BYTES]), burst.pressed)
            for at in range(0, len(burst.data), SAMPLE_BYTES)
        )
        return [cut if isinstance(cut, str) else take_of(bytes(cut)) for cut in cuts if cut]


def in_units(data: bytes) -> NDArray[np.float32]:
    """Samples as the FIFO gives them, in g and °/s, with enough decimals to tell every count."""
    values = (np.frombuffer(data, ">i2").reshape(-1, 6) / COUNTS).round(4)
    values[:, 3:] = values[:, 3:].round(2)
    return np.asarray(values, np.float32)


def take_of(data: bytes) -> Take:
    """An unbroken stretch of samples as a take."""
    return Take("take", np.arange(len(data) // SAMPLE_BYTES) / RATE_HZ, in_units(data))


def clipped(take: Take) -> int:
    """How many of a take's samples are at the end of the sensor's range."""
    return int((np.abs(take.samples * COUNTS) >= _CLIPPED).any(axis=1).sum())
