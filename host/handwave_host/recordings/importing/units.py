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
    """The size of gravity in the sensor's own unit, if the calmest samples show it."""
    if len(accel) < 8:
        return None
    sizes = np.linalg.norm(accel, axis=1)
    change = np.linalg.norm(np.gradient(accel, axis=0), axis=1)
    calm = sizes[change <= np.quantile(change, 0.25)]
    level = float(np.median(calm))
    # Without gravity, calm samples are near zero or of any size, and the motion averages out.
    is_steady = np.quantile(np.abs(calm - level), 0.75) < 0.15 * level
    usual = sizes <= np.quantile(sizes, 0.98)
    is_lasting = np.linalg.norm(accel[usual].mean(0)) > 0.4 * level > 0.16 * sizes[usual].mean()
    return level if is_steady and is_lasting and level > 0 else None


def unit_by_gravity(gravity: float | None) -> str:
    return next((n for n, size in PER_G.items() if gravity and 0.7 < gravity / size < 1.45), "")


def accel_unit(accel: Series, gravity: float | None, of_like_files: Collection[str]) -> Unit:
    """`of_like_files` are the units that gravity shows in files with the same columns."""
    seen = unit_by_gravity(gravity)
    stated = accel.unit if accel.unit in PER_G else ""
    is_gainsaid = of_like_files and stated not in of_like_files
    if seen and accel.unit != "counts":
        if stated in ("", seen):
            reason = "as stated, and gravity agrees" if stated else "going by gravity"
            return Unit(seen, PER_G[seen], reason)
        if gravity and abs(gravity / PER_G[seen] - 1) < 0.1:
            return Unit(seen, PER_G[seen], f"going by gravity, though the file states {stated}")
    elif stated and (not gravity or gravity < 3 * PER_G[stated]) and not is_gainsaid:
        return Unit(stated, PER_G[stated], "as stated; no steady gravity to check it by")
    if len(of_like_files) == 1 and accel.unit != "counts":
        (like,) = of_like_files
        if 0.5 < np.median(np.linalg.norm(accel.values, axis=1)) / PER_G[like] < 3:
            return Unit(like, PER_G[like], "going by gravity in the other files")
    hint = "g, mg, m/s2, or counts:N for N counts per g"
    if not gravity:
        problem = f"no steady gravity shows the unit of {accel.name}"
    else:
        problem = f"gravity reads {gravity:,.5g} in {accel.name}, which is not 1 {stated or 'g'}"
        if gravity > 30:
            hint += f", probably counts:{2 ** round(math.log2(gravity))}"
    raise OptionNeeded(f"{problem}. Give --accel-unit: {hint}.", "--accel-unit")


def peak(gyro: Floats) -> float:
    """The fastest turn, in the sensor's own unit, but for a few spikes."""
    sizes = np.abs(gyro).max(axis=1)
    sizes = sizes[~np.isnan(sizes)]
    return float(np.quantile(sizes, 0.98)) if len(sizes) else 0.0


def gyro_unit(gyro: Series, accel: Floats, gravity: float | None, like_peak: float) -> Unit:
    """`like_peak` is the highest `peak` of the files with these columns and accelerometer unit."""
    fastest = peak(gyro.values)
    # A hand that swings the accelerometer by half of gravity turns faster than 15 °/s.
    swing = np.ptp(np.quantile(accel, [0.05, 0.95], axis=0), axis=0).max()
    is_lively = gravity is not None and swing > 0.5 * gravity
    is_whole = np.array_equal(gyro.values, gyro.values.round(), equal_nan=True)
    reads = f"{gyro.name} reach {fastest:,.4g}"
    if gyro.unit in PER_DPS:
        dps = fastest / PER_DPS[gyro.unit]
        if dps > 2 * _MAX_DPS:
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
