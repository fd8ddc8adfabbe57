"""One motion, and ways to write it into the files that the tests import."""

from pathlib import Path

import numpy as np

from handwave_host.recordings import read_takes
from handwave_host.recordings.importing import import_recordings

FORMATS = Path(__file__).parents[1] / "formats"
(EXPECTED,) = read_takes(FORMATS / "expected.csv")
MOTION = EXPECTED.samples.astype(float)
MS = np.arange(len(MOTION)) * 20
SI = MOTION * np.repeat([9.80665, np.pi / 180], 3)
RATE = {"rate_hz": 50}
COUNTS = {"rate_hz": 50, "accel_unit": "counts:8192", "gyro_unit": "counts:65.5"}


def assert_is_the_motion(take, axes):
    assert take.samples.shape == (len(MOTION), axes)
    np.testing.assert_allclose(take.times_s, EXPECTED.times_s, atol=0.005)
    accel = [np.interp(take.times_s, EXPECTED.times_s, axis) for axis in MOTION.T[:3]]
    np.testing.assert_allclose(take.samples.T[:3], accel, atol=0.005)
    np.testing.assert_allclose(take.samples[:, 3:], MOTION[:, 3:axes], atol=1)


def assert_imports_as_the_motion(folder, text, options, axes):
    (take,) = import_recordings(saved(folder, "ring.txt", text), **options).takes
    assert_is_the_motion(take, axes)
    assert take.label == "ring"


def printed(line, values=MOTION):
    """A line a sample, from a pattern with the axes as {0} to {5}, and {ms} or {s}."""
    rows = zip(MS.tolist(), values.round(4).tolist(), strict=True)
    return "".join(line.format(*row, ms=ms, s=ms / 1000) + "\n" for ms, row in rows)


def saved(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


SIX = "{0},{1},{2},{3},{4},{5}"
TIMED = "t,ax,ay,az,gx,gy,gz\n" + printed("{ms}," + SIX)


def in_a_row(values, separator=","):
    return separator.join(f"{value:.4f}" for value in np.ravel(values))


def numbered(pattern, names, by_axis=False):
    pairs = [(name, n) for n in range(len(MOTION)) for name in names.split()]
    return ",".join(pattern.format(*pair) for pair in (sorted(pairs) if by_axis else pairs))


ACCEL_ROW, WHOLE_ROW = in_a_row(MOTION[:, :3]), in_a_row(MOTION)
THREE, WITH_AXES = "{0},{1},{2}", RATE | {"axes": 3}
