"""Samples from any device that prints them as lines on a serial port."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import serial
from numpy.typing import NDArray

from handwave.errors import HandwaveError
from handwave_host.board.live import RATE_HZ, Burst
from handwave_host.board.ports import why_closed
from handwave_host.board.prompts import Say, unheard
from handwave_host.learn.sampling import COUNTS
from handwave_host.numeric import Floats, Longs
from handwave_host.recordings.importing import Claims, OptionNeeded
from handwave_host.recordings.importing.line_reader import LineReader
from handwave_host.recordings.sheet import quoted
from handwave_host.take import MAX_RATE_HZ, MIN_RATE_HZ

BAUD = 115_200

_READ_S, _READ_BYTES = 0.08, 1 << 16
_STUDY_EVERY_S = 0.4
_START_S = 10  # opening the port resets many boards, and some then calibrate their sensor
_MEASURED_S = 2  # gives the rate to about 1 %
_GAP_S = 0.5  # four samples at the slowest rate
_SILENCE_S = 1
_RECENT_S = 3  # about one gesture
_FIRST_GESTURE_S, _CLEAR_GESTURE_S = 60, 6
_MOST_CHARS = 20_000_000  # a minute of long lines at the fastest rate

_ALL_THE_TIME = "The sketch must print a sample a line all the time, also at rest."
_PACE_IT = f"Have the sketch print {MIN_RATE_HZ} to {MAX_RATE_HZ:,} samples a second."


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
        self._port, self._torn = port, b""

    def read(self) -> str:
        """What comes in the next moment."""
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

    def __init__(self, lines: _Lines, claims: Claims, say: Callable[[str], None]) -> None:
        self._lines = lines
        self._heard: list[tuple[float, str]] = []  # each read's time and text, while studying
        say(f"Listening to {lines.name}. Hold still.")
        self._reader, self.rate_hz, origin = self._study(claims)
        self._reader.settle_accelerometer()
        self._settle_gyroscope(say)
        rate = f"  rate           {self.rate_hz:.4g} Hz, {origin}"
        for line in [*self._reader.summary(), rate]:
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
                    yield Burst(first, _fifo_bytes(values), lost, has_gyro=has_gyro)
                last, was_silent = time.monotonic(), False
            elif was_silent := time.monotonic() - last > _SILENCE_S:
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
                self._heard.append((time.monotonic(), text))
        text = "".join(text for _, text in self._heard)
        if len(text) > _MOST_CHARS:
            raise HandwaveError(f"{self._lines.name} prints far too much. {_PACE_IT}")
        return text

    def _study(self, claims: Claims) -> tuple[LineReader, float, str]:
        """A reader for the lines, their rate, and how that is known."""
        name, deadline = self._lines.name, time.monotonic() + _START_S
        while True:
            is_late, text = time.monotonic() > deadline, self._listen()
            if reader := LineReader.study(name, text, claims):
                if clock := reader.clock:
                    return reader, 1 / np.median(np.diff(clock.values)), f"from {clock.name}"
                rate_hz = measured_rate(self._heard, reader.lines)
                if claims.rate_hz and (rate_hz or is_late):
                    is_off = rate_hz and abs(rate_hz / claims.rate_hz - 1) > 0.1
                    doubt = f", but {rate_hz:.0f} samples come a second; check it" if is_off else ""
                    return reader, claims.rate_hz, f"from --rate{doubt}"
                if rate_hz:
                    if 0.9 * MIN_RATE_HZ <= rate_hz <= 1.1 * MAX_RATE_HZ:
                        return reader, rate_hz, "measured"
                    raise HandwaveError(
                        f"{name} prints {rate_hz:,.1f} samples a second. {_PACE_IT}"
                    )
                if is_late:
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

    def _settle_gyroscope(self, say: Callable[[str], None]) -> None:
        """At rest, rad/s and °/s look the same, so an unstated unit waits for the first gesture."""
        deadline = None
        while True:
            since = self._heard[-1][0] - _RECENT_S
            recent = "".join(text for at, text in self._heard if at >= since)
            try:
                return self._reader.settle_gyroscope(recent)
            except OptionNeeded:
                if deadline is None:
                    say("Make the first gesture now. It also shows the gyroscope's unit.")
                    deadline = time.monotonic() + _FIRST_GESTURE_S
                if self._reader.shows_motion(recent):
                    deadline = min(deadline, time.monotonic() + _CLEAR_GESTURE_S)
                if time.monotonic() > deadline:
                    raise
            self._listen()


def measured_rate(heard: list[tuple[float, str]], lines: Longs) -> float:
    """Samples a second, from when each text came and the lines at which samples start in them all.

    0 until they have come for long enough without a pause.
    """
    times = np.array([at for at, _ in heard])
    counts = np.searchsorted(lines, np.cumsum([text.count("\n") for _, text in heard]), "right")
    is_news = np.diff(counts, prepend=0) > 0
    times, counts = times[is_news], counts[is_news]
    # The first read of a run may hold what had piled up before it.
    start = 1 + max(np.flatnonzero(np.diff(times) > _SILENCE_S) + 1, default=0)
    times, counts = times[start:], counts[start:]
    if len(times) < 3 or times[-1] - times[0] < _MEASURED_S:
        return 0
    return float(np.polyfit(times - times[0], counts, 1)[0])


class Resampler:
    """Samples at any rate to numbered samples at RATE_HZ, in step with their own times."""

    def __init__(self, rate_hz: float) -> None:
        self.end = 0
        """The number of the next sample to give."""
        self._step_s = 1 / rate_hz
        # Faster samples are averaged, as a sensor's low-pass filter would have done.
        spread = max(1, round(rate_hz / RATE_HZ))
        self._around_s = (np.arange(spread) - (spread - 1) / 2) / (RATE_HZ * spread)
        self._stated_s: float | None = None
        self._rows: Floats | None = None  # the time and the axes of the samples still needed
        self._lost = 0

    def feed(
        self, times_s: Floats | None, samples: NDArray[np.float32], silence_s: float = 0
    ) -> Iterator[tuple[int, int, Floats]]:
        """Runs of samples, each after its first one's number and the count lost before it."""
        steps = np.full(len(samples), self._step_s)
        steps[0] += silence_s
        if times_s is not None:
            before = times_s[0] - self._step_s if self._stated_s is None else self._stated_s
            steps, self._stated_s = np.diff(times_s, prepend=before), times_s[-1]
        is_break = ~((steps >= 0) & (steps <= _GAP_S))
        for run in filter(len, np.split(np.arange(len(steps)), np.flatnonzero(is_break))):
            if is_break[run[0]]:  # a clock that restarts or is garbled cannot say for how long
                lost = round(RATE_HZ * max(silence_s, _GAP_S))
                self._rows, self._lost, self.end = None, self._lost + lost, self.end + lost
            if len(values := self._resampled(steps[run], samples[run])):
                yield self.end, self._lost, values
                self._lost, self.end = 0, self.end + len(values)

    def _resampled(self, steps: Floats, samples: NDArray[np.float32]) -> Floats:
        if self._rows is None:
            times = self.end / RATE_HZ + np.cumsum([0, *steps[1:]])
            rows = np.column_stack([times, samples])
        else:
            times = self._rows[-1, 0] + np.cumsum(steps)
            rows = np.vstack([self._rows, np.column_stack([times, samples])])
        known, *axes = rows.T
        self._rows = rows[known >= known[-1] - _GAP_S]
        due = np.arange(self.end, int((known[-1] - self._around_s[-1]) * RATE_HZ + 1e-6) + 1)
        wanted = due[:, None] / RATE_HZ + self._around_s
        return np.column_stack([np.interp(wanted, known, axis).mean(axis=1) for axis in axes])


def _fifo_bytes(values: Floats) -> bytes:
    counts = np.zeros((len(values), len(COUNTS)))
    counts[:, : values.shape[1]] = values * COUNTS[: values.shape[1]]
    return np.rint(counts).clip(-32768, 32767).astype(">i2").tobytes()
