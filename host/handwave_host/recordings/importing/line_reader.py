"""Lines that are still coming, read as `import` reads a saved log of them."""

from dataclasses import replace

import numpy as np
import polars as pl

from handwave.errors import HandwaveError
from handwave_host.numeric import Floats, Longs
from handwave_host.recordings.gravity import gravity_in
from handwave_host.recordings.importing import units
from handwave_host.recordings.importing.claims import Claims
from handwave_host.recordings.importing.clock import SECONDS, find_clock
from handwave_host.recordings.importing.draft import Draft
from handwave_host.recordings.importing.layouts import logs
from handwave_host.recordings.importing.layouts.log_lines import Log
from handwave_host.recordings.importing.outcome import OptionNeeded
from handwave_host.recordings.importing.sensor_files import combined
from handwave_host.recordings.importing.sources import in_memory
from handwave_host.recordings.importing.trace import File, Series, Trace, as_printed
from handwave_host.recordings.sheet import LINE
from handwave_host.take import Samples

_FEWEST_SAMPLES = 16  # to study
_LEAST_SHARE = 0.1  # of the lines must be samples
_MOST_LINES = 8  # that make up a sample


class LineReader:
    """Knows one device's lines. Damaged lines and messages are passed over."""

    def __init__(self, file: File, log: Log, samples: pl.DataFrame, claims: Claims) -> None:
        self._file, self._log = file, log
        self._held = ""
        trace = self._trace(samples)
        self._draft = Draft(file.source, trace, claims, accel_unit=claims.accel)
        self.lines: Longs = trace.lines
        """The line at which each of the studied samples starts."""
        self.clock = self._own_clock(trace)
        """Their times in seconds, if the lines state them."""

    @classmethod
    def study(cls, name: str, text: str, claims: Claims) -> "LineReader | None":
        """A reader for lines like these, or None if they hold too few samples so far.

        The first line is not trusted to be whole.
        """
        (source,) = in_memory([("lines", f"{text}\n.".encode())])  # an empty file is an error
        file = File(replace(source, name=name), axes=claims.axes)
        if text.count("\n") <= _FEWEST_SAMPLES or not (studied := logs.study(file)):
            return None
        log, lines = studied
        samples = log.whole_samples(lines.slice(1))
        is_enough = samples.height >= max(
            _FEWEST_SAMPLES * len(log.shapes), _LEAST_SHARE * lines.height
        )
        return cls(file, log, samples, claims) if is_enough else None

    @property
    def has_gyro(self) -> bool:
        return "gyro" in self._draft.trace.sensors

    def settle_accelerometer(self) -> None:
        """Raises OptionNeeded if the studied samples do not show its unit."""
        accel = self._draft.trace.sensors["accel"]
        if not accel.values.any():
            name = self._file.source.name
            raise HandwaveError(f"{name} prints only zeros. Check the sensor's wiring.")
        try:
            unit = self._draft.accel_unit or units.accel_unit(accel, gravity_in(accel.values), ())
        except OptionNeeded as error:
            if self.has_gyro and not self._draft.claims.gyro:  # then that is in counts too
                both = f"{error} {units.GIVE['--gyro-unit']}"
                raise OptionNeeded(both, *error.options, "--gyro-unit") from error
            raise
        self._draft.accel_unit = unit

    def settle_gyroscope(self, text: str) -> None:
        """Raises OptionNeeded if the lines of `text` do not show its unit, which rest does not."""
        draft = self._draft
        if not self.has_gyro or draft.claims.gyro:
            draft.gyro_unit = draft.claims.gyro if self.has_gyro else None
            return
        gyro, accel_g = self._motion(text)
        if units.is_lively(accel_g) and not gyro.values.any():  # none is fitted
            del draft.trace.sensors["gyro"]
        else:
            draft.gyro_unit = units.gyro_unit(gyro, accel_g, units.peak(gyro.values))

    def shows_motion(self, text: str) -> bool:
        return units.is_lively(self._motion(text)[1])

    def summary(self) -> list[str]:
        return [
            f"  accelerometer  {self._draft.describe('accel')}",
            f"  gyroscope      {self._draft.describe('gyro')}",
        ]

    def read(self, text: str) -> tuple[Floats | None, Samples]:
        """The times, if stated, and the samples in g and °/s, of the next whole lines."""
        text = self._held + text
        samples = self._samples(text)
        used = samples[LINE][-1] if samples.height else 0
        # The first lines of a sample wait for its last.
        self._held = "".join(line + "\n" for line in text.split("\n")[used:-1][-_MOST_LINES:])
        try:
            trace = self._trace(samples)
        except HandwaveError:  # no whole sample, or a garbled number: neither stops a recording
            return None, np.empty((0, 6 if self.has_gyro else 3), np.float32)
        stated = self.clock and self._like(self.clock, trace)
        times = stated.values * SECONDS[self.clock.unit] if self.clock and stated else None
        return times, self._draft.scaled(trace)

    def _motion(self, text: str) -> tuple[Series, Floats]:
        samples = self._samples(text)
        sensors = (self._trace(samples) if samples.height else self._draft.trace).sensors
        return sensors["gyro"], self._draft.in_g(sensors["accel"].values)

    def _samples(self, text: str) -> pl.DataFrame:
        return self._log.whole_samples(self._log.lines(as_printed(text)))

    def _trace(self, samples: pl.DataFrame) -> Trace:
        return combined(self._log.trace(self._file, samples), self._file.axes)

    def _own_clock(self, trace: Trace) -> Series | None:
        try:
            clock = find_clock(trace)
        except OptionNeeded:
            return None
        return clock if self._like(clock, trace) and not self._draft.claims.rate_hz else None

    @staticmethod
    def _like(clock: Series, trace: Trace) -> Series | None:
        return next((other for other in trace.clocks if other.name == clock.name), None)
