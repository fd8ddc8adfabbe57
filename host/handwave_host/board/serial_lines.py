"""Samples from any device that prints them as lines on a serial port."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import serial

from handwave.errors import HandwaveError
from handwave_host.board.live import Burst
from handwave_host.board.ports import why_closed
from handwave_host.board.prompts import Say, unheard
from handwave_host.board.resampling import Resampler
from handwave_host.board.stopwatch import Stopwatch
from handwave_host.learn.sampling import as_fifo
from handwave_host.numeric import Longs
from handwave_host.recordings.importing import Claims, OptionNeeded
from handwave_host.recordings.importing.line_reader import LineReader
from handwave_host.take import MAX_RATE_HZ, MIN_RATE_HZ
from handwave_host.text import quoted

BAUD = 115_200

_READ_S, _READ_BYTES = 0.08, 1 << 16
_STUDY_EVERY_S = 0.4
_START_S = 10  # opening the port resets many boards, and some then calibrate their sensor
_MEASURED_S = 2  # gives the rate to about 1 %
_RATE_TOLERANCE = 0.1
_PAUSE_S = 1  # without a sample, after which the device is taken to have stopped
_RECENT_S = 3  # about one gesture
_FIRST_GESTURE_S, _CLEAR_GESTURE_S = 60, 6
_MOST_CHARS = 20_000_000  # a minute of long lines at the fastest rate

_ALL_THE_TIME = "The sketch must print a sample a line all the time, also at rest."
_PACE_IT = f"Have the sketch print {MIN_RATE_HZ} to {MAX_RATE_HZ:,} samples a second."


class Heard(NamedTuple):
    """The lines of one read, and when they came."""

    at_s: float
    text: str


@contextmanager
def serial_sensor(
    port: str,
    claims: Claims | None = None,
    *,
    baud: int = BAUD,
    say: Say = unheard,
    stop: threading.Event | None = None,
) -> Iterator["SerialSensor"]:
    """A source of samples for `record` and `record_stream`. Nothing is sent to the device.

    It listens for a few seconds first, and raises OptionNeeded if the lines leave a unit open.
    Setting `stop`, from any thread, ends that with an error, and ends the bursts.
    """
    try:
        opened = serial.Serial(port, baud, timeout=_READ_S, exclusive=True)
    except (OSError, ValueError, OverflowError) as error:
        raise why_closed(port, "--serial") from error
    with opened:
        lines = _Lines(opened, stop or threading.Event())
        yield SerialSensor(lines, claims or Claims(), say)


class _Lines:
    """A port's text, in whole lines."""

    def __init__(self, port: serial.Serial, stop: threading.Event) -> None:
        self.name, self.baud, self.stop = str(port.port), port.baudrate, stop
        self.stopwatch = Stopwatch()
        self._port, self._torn = port, b""

    def read(self) -> str:
        """What comes in the next moment."""
        self.stopwatch.seconds()  # it counts only while it is looked at
        try:
            data = self._port.read(_READ_BYTES)
        except OSError as error:
            raise HandwaveError(f"Lost {self.name}. Check the cable, and start again.") from error
        data = self._torn + data.replace(b"\0", b"")
        data = re.sub(rb"\r+(?=[^\r\n])", b"\n", data)  # a line may end in a return alone
        whole, end, torn = data.rpartition(b"\n")
        self._torn = torn[-_READ_BYTES:]
        return (whole + end).decode(errors="replace").replace("\r", "")

    def skip_to_now(self) -> None:
        while self._port.is_open and len(self.read()) > _READ_BYTES / 2:
            pass
        self.read()  # where a buffer overflowed, two lines have run together


class SerialSensor:
    """A device's samples at RATE_HZ, whatever its own `rate_hz`."""

    def __init__(self, lines: _Lines, claims: Claims, say: Say) -> None:
        self._lines = lines
        self._heard: list[Heard] = []  # while the lines are studied
        say(f"Listening to {lines.name}. Hold still.")
        self._reader, self.rate_hz, origin = self._study(claims)
        self._reader.settle_accelerometer()
        self._settle_gyroscope(say)
        rate = f"  rate           {self.rate_hz:.4g} Hz, {origin}"
        self.summary = [*self._reader.summary(), rate]
        """What was made of the lines: their columns, units and rate."""
        for line in self.summary:
            say(line)

    def bursts(self) -> Iterator[Burst]:
        """The first call starts with what was heard while studying, so no gesture is lost."""
        heard, self._heard = self._heard, []
        if not heard:
            self._lines.skip_to_now()
        text = "".join(text for _, text in heard).partition("\n")[2]
        resampler, last = Resampler(self.rate_hz), time.monotonic()
        has_gyro, was_silent = self._reader.has_gyro, False
        while not self._lines.stop.is_set():
            times, samples = self._reader.read(text)
            if len(samples):
                silence_s = time.monotonic() - last if was_silent else 0
                for first, lost, values in resampler.feed(times, samples, silence_s):
                    yield Burst(first, bytes(as_fifo(values)), lost, has_gyro=has_gyro)
                last, was_silent = time.monotonic(), False
            elif was_silent := time.monotonic() - last > _PAUSE_S:
                problem = f"{self._lines.name} has stopped printing samples. {_ALL_THE_TIME}"
                yield Burst(resampler.end, b"", problem=problem, has_gyro=has_gyro)
            text = self._lines.read()

    def pause(self) -> None:
        """The device goes on printing, and `bursts` skips that."""

    def _listen(self) -> str:
        """Hear a little more, and return all so far."""
        until = time.monotonic() + _STUDY_EVERY_S
        while time.monotonic() < until:
            if self._lines.stop.is_set():
                raise HandwaveError(f"Stopped listening to {self._lines.name}.")
            if text := self._lines.read():
                self._heard.append(Heard(time.monotonic(), text))
        text = "".join(text for _, text in self._heard)
        if len(text) > _MOST_CHARS:
            raise HandwaveError(f"{self._lines.name} prints far too much. {_PACE_IT}")
        return text

    def _study(self, claims: Claims) -> tuple[LineReader, float, str]:
        """A reader for the lines, their rate, and how that is known."""
        name, is_over = self._lines.name, self._lines.stopwatch.limit(_START_S)
        while True:
            is_late, text = is_over(), self._listen()
            reader = LineReader.study(name, text, claims)
            if reader and (rate := self._rate(reader, claims.rate_hz, is_late)):
                return reader, *rate
            if is_late and reader:
                raise HandwaveError(
                    f"The samples of {name} come with pauses, so their rate is unknown. "
                    f"{_ALL_THE_TIME} If it does, give --rate."
                )
            if is_late:
                last = text.rstrip().rpartition("\n")[2]
                came = f"Its last line was {quoted(last)}" if last else "No line came"
                raise HandwaveError(
                    f"{name} printed no steady samples in {_START_S} s. {came}. If the sketch "
                    f"does not use {self._lines.baud} baud, give --baud. {_ALL_THE_TIME}"
                )

    def _rate(
        self, reader: LineReader, given_hz: float | None, is_late: bool
    ) -> tuple[float, str] | None:
        """The rate and how it is known, or None if that takes more lines."""
        if clock := reader.clock:
            return float(1 / np.median(np.diff(clock.values))), f"from {clock.name}"
        rate_hz = measured_rate(self._heard, reader.lines)
        if not rate_hz:
            return (given_hz, "from --rate") if given_hz and is_late else None
        if given_hz:
            is_off = abs(rate_hz / given_hz - 1) > _RATE_TOLERANCE
            doubt = f", but {rate_hz:.0f} samples come a second; check it" if is_off else ""
            return given_hz, f"from --rate{doubt}"
        if MIN_RATE_HZ * (1 - _RATE_TOLERANCE) <= rate_hz <= MAX_RATE_HZ * (1 + _RATE_TOLERANCE):
            return rate_hz, "measured"
        name = self._lines.name
        raise HandwaveError(f"{name} prints {rate_hz:,.1f} samples a second. {_PACE_IT}")

    def _settle_gyroscope(self, say: Say) -> None:
        """At rest, rad/s and °/s look the same, so an unstated unit waits for the first gesture."""
        deadline, now = None, self._lines.stopwatch.seconds
        while True:
            since = self._heard[-1].at_s - _RECENT_S
            recent = "".join(text for at, text in self._heard if at >= since)
            try:
                return self._reader.settle_gyroscope(recent)
            except OptionNeeded:
                if deadline is None:
                    say("Make the first gesture now. It also shows the gyroscope's unit.")
                    deadline = now() + _FIRST_GESTURE_S
                if self._reader.shows_motion(recent):
                    deadline = min(deadline, now() + _CLEAR_GESTURE_S)
                if now() > deadline:
                    raise
            self._listen()


def measured_rate(heard: list[Heard], lines: Longs) -> float:
    """Samples a second, from when each text came and the lines at which samples start in them all.

    0 until they have come for long enough without a pause.
    """
    times = np.array([at for at, _ in heard])
    counts = np.searchsorted(lines, np.cumsum([text.count("\n") for _, text in heard]), "right")
    is_news = np.diff(counts, prepend=0) > 0
    times, counts = times[is_news], counts[is_news]
    # The first read of a run may hold what had piled up before it.
    start = 1 + max(np.flatnonzero(np.diff(times) > _PAUSE_S) + 1, default=0)
    times, counts = times[start:], counts[start:]
    if len(times) < 3 or times[-1] - times[0] < _MEASURED_S:
        return 0
    return float(np.polyfit(times - times[0], counts, 1)[0])
