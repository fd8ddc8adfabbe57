"""Samples that no working sensor gives."""

import numpy as np

from handwave_host.numeric import Floats, Index
from handwave_host.recordings.gravity import gravity_in
from handwave_host.recordings.importing.trace import EXCERPT_SAMPLES, Trace, excerpt
from handwave_host.recordings.importing.units import unit_needed
from handwave_host.take import RANGE, Samples
from handwave_host.text import counted

# As multiples of an MPU6050's range:
_BEYOND_ITS_OWN = 1.05  # a calibration may stretch a reading at the end of the range
_BEYOND_ANY = 2.5  # other motion sensors reach twice as far

_MOST_SPIKES, _SPIKES_SHARE = 5, 0.02  # more samples out of range are a wrong unit, not damage
_DEAD_SAMPLES = 10  # that are all zero or all the same, which noise rules out
_FAINTEST_GRAVITY_G = 0.5
_CURE = "Check the wiring and record again, or delete those lines."


def check_alive(trace: Trace) -> None:
    """Refuses a dead accelerometer, and drops a dead gyroscope with a note."""
    accel = trace.sensors["accel"].values
    zeros = np.flatnonzero(~accel.any(axis=1))
    if len(zeros) >= _DEAD_SAMPLES and 2 * len(zeros) > len(accel):
        count = f"{len(zeros):,} of the {len(accel):,} samples from here on"
        trace.refuse(0, f"the sensor is dead: {count} are all zero. {_CURE}")
    if len(accel) >= _DEAD_SAMPLES and (accel == accel[0]).all():
        trace.refuse(0, f"the sensor is stuck: every sample is the same. {_CURE}")
    if len(zeros) and gravity_in(excerpt(np.delete(accel, zeros, axis=0))):
        span = _DEAD_SAMPLES - 1
        if len(dropouts := zeros[:-span][zeros[span:] - zeros[:-span] == span]):
            trace.refuse(dropouts[0], f"the sensor drops out, and reads only zeros. {_CURE}")
        _note(trace, zeros, "all zero")
    for sensor in trace.sensors.values():
        _check_thousands(trace, np.abs(sensor.values[:EXCERPT_SAMPLES]))
    if "gyro" in trace.sensors and not (np.abs(trace.sensors["gyro"].values) > 0).any():
        gyro = trace.sensors.pop("gyro")
        trace.notes.append(f"left out {gyro.name}, which are all zero or empty")


def check_samples(trace: Trace, samples: Samples) -> None:
    """The checks that need samples in g and °/s."""
    shares = np.abs(samples) / RANGE[: samples.shape[1]]
    if (shares > _BEYOND_ANY).any():
        row, axis = np.argwhere(shares > _BEYOND_ANY)[0]
        unit, option = ("g", "--accel-unit") if axis < 3 else ("°/s", "--gyro-unit")
        if np.count_nonzero(shares[:, axis] > 1) > max(_MOST_SPIKES, _SPIKES_SHARE * len(samples)):
            reach = np.nanmax(np.abs(samples[:, axis]))
            raise unit_needed(f"its samples come to {reach:,.5g} {unit}", option)
        trace.refuse(
            row,
            f"{samples[row, axis]:,.5g} {unit} is beyond any sensor's range. "
            f"Mend or delete that line, or give the right {option}.",
        )
    if (is_beyond := shares > _BEYOND_ITS_OWN).any():
        _note(trace, np.flatnonzero(is_beyond.any(axis=1)), "beyond 16 g or 2,000 °/s")
    if _lacks_gravity(excerpt(samples[:, :3]).astype(float)):
        trace.notes.append("no gravity, which an MPU6050 does feel: record with it if you can")


def _lacks_gravity(accel_g: Floats) -> bool:
    """Whether the mean is faint, and so are a quarter of the samples."""
    return bool(
        np.linalg.norm(accel_g.mean(axis=0)) < _FAINTEST_GRAVITY_G
        and np.quantile(np.linalg.norm(accel_g, axis=1), 0.25) < _FAINTEST_GRAVITY_G
    )


def _check_thousands(trace: Trace, sizes: Floats) -> None:
    """Counts such as 819, 1.002 and 8.192 show their thousands separators: the whole numbers are
    the large ones but stay under 1,000, and no other number is under 1."""
    has_fraction = sizes > np.floor(sizes)
    fractional, whole = sizes[has_fraction], sizes[~has_fraction]
    are_thousands = len(fractional) and 1 < fractional.min() <= fractional.max() < 100
    if are_thousands and np.sum(whole > 100) > 2 and not np.any(whole >= 1000):
        problem = "the numbers seem to have thousands separators. Save them without."
        trace.refuse_any(np.any(has_fraction, axis=1), problem)


def _note(trace: Trace, rows: Index, what: str) -> None:
    first = f"{trace.counted_in} {trace.lines[rows[0]]}"
    trace.notes.append(f"{counted(len(rows), 'sample')} {what}, the first at {first}")
