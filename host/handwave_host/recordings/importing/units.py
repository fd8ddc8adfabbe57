"""The units of the sensors: what the file states, held against what its numbers show."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from handwave.errors import HandwaveError
from handwave_host.recordings.importing.columns import unit_named
from handwave_host.recordings.importing.outcome import OptionNeeded
from handwave_host.recordings.importing.trace import Series
from handwave_host.recordings.sheet import Floats, quoted

PER_G = {"g": 1.0, "mg": 1000.0, "m/s2": 9.80665}
PER_DPS = {"dps": 1.0, "mdps": 1000.0, "rad/s": math.pi / 180}

_SPAN = 150  # samples
_MAX_DPS = 2300  # the widest usual range, and a little
_MAX_RAD_S = _MAX_DPS * PER_DPS["rad/s"]


@dataclass(frozen=True)
class Unit:
    """`size` is how many make one g or one °/s."""

    name: str
    size: float
    reason: str


def parse_unit(text: str | None, sizes: dict[str, float], option: str) -> Unit | None:
    if text is None:
        return None
    name = unit_named(text)
    if name in sizes:
        return Unit(name, sizes[name], f"from {option}")
    counts = re.fullmatch(r"counts:(\d{1,9}(?:\.\d{1,9})?)", text.strip().lower())
    if counts and float(counts[1]):
        return Unit(counts[0], float(counts[1]), f"from {option}")
    raise HandwaveError(f"{option} cannot be {quoted(text)}. Use {', '.join(sizes)} or counts:N.")


def gravity_in(accel: Floats) -> float | None:
    """The size of gravity in the sensor's own unit, if the samples clearly show it.

    Without gravity, calm samples are near zero or of any size, and the motion points every way.
    """
    if len(accel) < 8:
        return None
    sizes = np.linalg.norm(accel, axis=1)
    change = np.linalg.norm(np.gradient(accel, axis=0), axis=1)
    calm = sizes[change <= np.quantile(change, 0.25)]
    level = float(np.median(calm))
    lasting, agreement = _lasting(accel)
    is_steady = np.quantile(np.abs(calm - level), 0.75) < 0.05 * level
    if is_steady and 0.4 * level < lasting < 2 * level:
        return level
    return lasting if agreement > 0.75 else None


def _lasting(accel: Floats) -> tuple[float, float]:
    """The mean acceleration of a few seconds, and how well (0 to 1) the samples point one way."""
    sizes = np.linalg.norm(accel, axis=1, keepdims=True)
    directions = accel / np.where(sizes, sizes, 1)
    without_spikes = directions * np.minimum(sizes, np.quantile(sizes, 0.95))
    spans = np.array_split(np.stack([without_spikes, directions], 1), max(len(accel) // _SPAN, 1))
    lasting, agreement = np.median([np.linalg.norm(span.mean(0), axis=1) for span in spans], 0)
    return float(lasting), float(agreement)


def unit_by_gravity(gravity: float | None) -> str:
    return next((n for n, size in PER_G.items() if gravity and is_about_1(gravity / size)), "")


def is_about_1(value: float) -> bool:
    return 0.6 < value < 1.6


def accel_unit(accel: Series, gravity: float | None, of_like_files: Collection[str]) -> Unit:
    """`of_like_files` are the units that gravity shows in files with the same columns."""
    seen = unit_by_gravity(gravity) if accel.unit != "counts" else ""
    stated = accel.unit if accel.unit in PER_G else ""
    if seen and stated in ("", seen):
        return Unit(seen, PER_G[seen], "as stated" if stated else "going by gravity")
    if seen and gravity and abs(gravity / PER_G[seen] - 1) < 0.1 and not accel.is_linear:
        return Unit(seen, PER_G[seen], f"going by gravity, though the file states {stated}")

    # A hand keeps up a third of gravity to three times it, or less where gravity is removed.
    usual = float(np.median(np.linalg.norm(accel.values, axis=1)))
    fitting = {name for name, size in PER_G.items() if 0.33 < usual / size < 3.1}
    if stated and usual < 3.1 * PER_G[stated]:
        may_be_gravity = any(is_about_1(_lasting(accel.values)[0] / PER_G[n]) for n in fitting)
        may_be_gravity |= bool(fitting & {*of_like_files})
        if stated in fitting or accel.is_linear or not may_be_gravity:
            return Unit(stated, PER_G[stated], "as stated")
    elif not accel.unit and len(of_like_files) == 1 and {*of_like_files} <= fitting:
        (like,) = of_like_files
        return Unit(like, PER_G[like], "going by gravity")

    hint = "g, mg, m/s2, or counts:N for N counts per g"
    if gravity:
        problem = f"gravity reads {gravity:,.2f} in {accel.name}, which is not 1 {stated or 'g'}"
        hint += f", probably counts:{2 ** round(math.log2(gravity))}" if gravity > 30 else ""
    elif stated:
        problem = f"{accel.name} read about {usual:,.2f}, which is unlikely in the stated {stated}"
    else:
        problem = f"no steady gravity shows the unit of {accel.name}, which read about {usual:,.2f}"
    raise OptionNeeded(f"{problem}. Give --accel-unit: {hint}.", "--accel-unit")


def peak(gyro: Floats) -> float:
    """The fastest turn, in the sensor's own unit, but for a few spikes."""
    sizes = np.abs(gyro).max(axis=1)
    sizes = sizes[~np.isnan(sizes)]
    return float(np.quantile(sizes, 0.98)) if len(sizes) else 0.0


def gyro_unit(gyro: Series, accel_g: Floats, like_peak: float) -> Unit:
    """`like_peak` is the highest `peak` of the files with these columns and accelerometer unit."""
    fastest = peak(gyro.values)
    # A hand that swings the accelerometer by 0.3 g turns faster than 15 °/s.
    is_lively = np.ptp(np.quantile(accel_g, [0.05, 0.95], axis=0), axis=0).max() > 0.3
    is_whole = np.array_equal(gyro.values, gyro.values.round(), equal_nan=True)
    reads = f"{gyro.name} reach {fastest:,.1f}"
    if gyro.unit in PER_DPS:
        dps = fastest / PER_DPS[gyro.unit]
        if dps > 2 * _MAX_DPS or (dps > _MAX_DPS and gyro.unit == "rad/s"):
            problem = f"{reads}, which is too fast for the stated {gyro.unit}"
        elif is_lively and dps < 15 and gyro.unit != "rad/s":
            problem = f"{reads} in lively motion, which is too slow for the stated {gyro.unit}"
        else:
            return Unit(gyro.unit, PER_DPS[gyro.unit], "as stated")
    elif is_whole or gyro.unit == "counts" or like_peak > _MAX_DPS:
        problem = f"{reads}, and may be raw counts"
    elif like_peak > _MAX_RAD_S and not (is_lively and fastest < 15):
        return Unit("dps", 1.0, "being too fast for rad/s")
    else:
        problem = f"{reads}, which may be rad/s or a slow dps"
    raise OptionNeeded(
        f"{problem}. Give --gyro-unit: dps, rad/s, or counts:N for N counts per °/s "
        "(131, 65.5, 32.8 or 16.4 on an MPU6050).",
        "--gyro-unit",
    )
