"""Samples that no working sensor gives."""

import numpy as np
from numpy.typing import NDArray

from handwave_host.numeric import Floats, Index
from handwave_host.recordings.gravity import gravity_in
from handwave_host.recordings.importing.outcome import OptionNeeded
from handwave_host.recordings.importing.trace import Trace
from handwave_host.recordings.importing.units import GIVE
from handwave_host.take import RANGE
from handwave_host.text import counted

_BEYOND_ANY = 2.5  # other motion sensors reach twice an MPU6050's range
_SPIKES_SHARE = 0.02  # more samples out of range are a wrong unit, not damage
_RUN = 10
_RUNS, _RUN_SAMPLES = 400, 150
_CURE = "Check the wiring and record again, or delete those lines."


def excerpt(values: Floats) -> Floats:
    """Runs of samples from all over a long recording, which show as much as the whole."""
    if len(values) <= _RUNS * _RUN_SAMPLES:
        return values
    starts = np.linspace(0, len(values) - _RUN_SAMPLES, _RUNS).astype(int)
    return np.concatenate([values[start : start + _RUN_SAMPLES] for start in starts])


def check_alive(trace: Trace) -> None:
    """Refuses a dead accelerometer, and drops a dead gyroscope with a note."""
    accel = trace.sensors["accel"].values
    zeros = np.flatnonzero(~accel.any(axis=1))
    if len(zeros) >= _RUN and 2 * len(zeros) > len(accel):
        count = f"{len(zeros):,} of the {len(accel):,} samples from here on"
        trace.refuse(0, f"the sensor is dead: {count} are all zero. {_CURE}")
    if len(accel) >= _RUN and (accel == accel[0]).all():
        trace.refuse(0, f"the sensor is stuck: every sample is the same. {_CURE}")
    if len(zeros) and gravity_in(excerpt(np.delete(accel, zeros, axis=0))):
        for row in zeros[: -_RUN + 1][zeros[_RUN - 1 :] - zeros[: -_RUN + 1] == _RUN - 1][:1]:
            trace.refuse(row, f"the sensor drops out, and reads only zeros. {_CURE}")
        _note(trace, zeros, "all zero")
    for sensor in trace.sensors.values():
        _check_thousands(trace, np.abs(sensor.values[: _RUNS * _RUN_SAMPLES]))
    if "gyro" in trace.sensors and not (np.abs(trace.sensors["gyro"].values) > 0).any():
        trace.notes.append(
            f"left out {trace.sensors.pop('gyro').name}, which are all zero or empty"
        )


def check_samples(trace: Trace, samples: NDArray[np.float32]) -> None:
    """The checks that need samples in g and °/s."""
    shares = np.abs(samples) / RANGE[: samples.shape[1]]
    for row, axis in np.argwhere(shares > _BEYOND_ANY)[:1]:
        unit, option = ("g", "--accel-unit") if axis < 3 else ("°/s", "--gyro-unit")
        if np.count_nonzero(shares[:, axis] > 1) > max(_RUN / 2, _SPIKES_SHARE * len(samples)):
            reach = f"{np.nanmax(np.abs(samples[:, axis])):,.5g} {unit}"
            raise OptionNeeded(f"its samples come to {reach}. {GIVE[option]}", option)
        trace.refuse(
            row,
            f"{samples[row, axis]:,.5g} {unit} is beyond any sensor's range. "
            f"Mend or delete that line, or give the right {option}.",
        )
    _note(trace, np.flatnonzero((shares > 1.05).any(axis=1)), "beyond 16 g or 2,000 °/s")
    accel = excerpt(samples[:, :3].astype(float))
    if (
        max(np.quantile(np.linalg.norm(accel, axis=1), 0.25), np.linalg.norm(accel.mean(axis=0)))
        < 0.5
    ):
        trace.notes.append("no gravity, which an MPU6050 does feel: record with it if you can")


def _check_thousands(trace: Trace, sizes: Floats) -> None:
    """In 819, 1.002, 8.192 the whole numbers are the large ones, and no other is under 1."""
    is_broken = sizes % 1 > 0
    if np.any(is_broken) and 1 < sizes[is_broken].min() <= sizes[is_broken].max() < 100:
        wholes = sizes[~is_broken]
        if np.sum(wholes > 100) > 2 and not np.any(wholes >= 1000):
            problem = "the numbers seem to have thousands separators. Save them without."
            trace.refuse(np.argwhere(is_broken)[0, 0], problem)


def _note(trace: Trace, rows: Index, what: str) -> None:
    if len(rows):
        first = f"{trace.counted_in} {trace.lines[rows[0]]}"
        trace.notes.append(f"{counted(len(rows), 'sample')} {what}, the first at {first}")
