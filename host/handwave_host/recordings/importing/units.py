"""The units of the sensors: what the file states, held against what its numbers show."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from handwave.errors import HandwaveError
from handwave_host.numeric import Floats
from handwave_host.plausibility import HARDEST_G
from handwave_host.recordings.gravity import PER_G, is_about_1, lasting_pull, unit_by_gravity
from handwave_host.recordings.importing.columns import unit_named
from handwave_host.recordings.importing.outcome import OptionNeeded
from handwave_host.recordings.importing.trace import Series
from handwave_host.recordings.sheet import quoted

PER_DPS = {"dps": 1.0, "mdps": 1000.0, "rad/s": math.pi / 180}

GIVE = {
    "--accel-unit": "Give --accel-unit: g, mg, m/s2, or counts:N for N counts per g.",
    "--gyro-unit": "Give --gyro-unit: dps, rad/s, or counts:N for N counts per °/s "
    "(131, 65.5, 32.8 or 16.4 on an MPU6050).",
}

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
    if stated and usual < HARDEST_G * PER_G[stated]:
        may_be_gravity = any(is_about_1(lasting_pull(accel.values)[0] / PER_G[n]) for n in fitting)
        may_be_gravity |= bool(fitting & {*of_like_files})
        if stated in fitting or accel.is_linear or not may_be_gravity:
            return Unit(stated, PER_G[stated], "as stated")
    elif not accel.unit and len(of_like_files) == 1 and {*of_like_files} <= fitting:
        (like,) = of_like_files
        return Unit(like, PER_G[like], "going by gravity")
    elif not accel.unit and HARDEST_G < usual < HARDEST_G * PER_G["m/s2"] and not _is_whole(accel):
        return Unit("m/s2", PER_G["m/s2"], "being too strong for g and too weak for mg")

    hint = ""
    if gravity:
        problem = f"gravity reads {gravity:,.2f} in {accel.name}, which is not 1 {stated or 'g'}"
        hint = f" It is probably counts:{2 ** round(math.log2(gravity))}." if gravity > 30 else ""
    elif stated:
        problem = f"{accel.name} read about {usual:,.2f}, which is unlikely in the stated {stated}"
    else:
        problem = f"no steady gravity shows the unit of {accel.name}, which read about {usual:,.2f}"
    raise OptionNeeded(f"{problem}. {GIVE['--accel-unit']}{hint}", "--accel-unit")


def check_strength(accel: Series, like_peak: float, like_dps: float) -> None:
    """Without gravity, a stated unit stands unless the motion fits a hand only in the other one.

    The peaks are the highest of the files with these columns. `like_dps` is 0 if unknown.
    """
    pull, agreement = lasting_pull(accel.values)
    if is_about_1(pull / PER_G[accel.unit]) and agreement > 0.5:
        return
    # Gestures peak at 0.2 to 6 g, and turn by 60 to 900 °/s for each g.
    least = min(max(0.2, like_dps / 900), 0.6)
    most = min(max(3, like_dps / 60), 6) if like_dps else 6
    fitting = [name for name in ("g", "m/s2") if least < like_peak / PER_G[name] < most]
    if fitting and accel.unit not in fitting:
        raise OptionNeeded(
            f"{accel.name} show no gravity and reach {like_peak:,.1f}, which is likelier in "
            f"{fitting[0]} than in the stated {accel.unit}. Give --accel-unit: g, mg or m/s2.",
            "--accel-unit",
        )


def peak(values: Floats) -> float:
    """A sensor's largest reading, in its own unit, but for a few spikes."""
    sizes = np.abs(values).max(axis=1)
    sizes = sizes[~np.isnan(sizes)]
    return float(np.quantile(sizes, 0.98)) if len(sizes) else 0.0


def gyro_unit(gyro: Series, accel_g: Floats, like_peak: float) -> Unit:
    """`like_peak` is the highest `peak` of the files with these columns and accelerometer unit."""
    fastest = peak(gyro.values)
    reads = f"{gyro.name} reach {fastest:,.1f}"
    if gyro.unit in PER_DPS:
        dps = fastest / PER_DPS[gyro.unit]
        if dps > 2 * _MAX_DPS or (dps > _MAX_DPS and gyro.unit == "rad/s"):
            problem = f"{reads}, which is too fast for the stated {gyro.unit}"
        else:
            return Unit(gyro.unit, PER_DPS[gyro.unit], "as stated")
    elif _is_whole(gyro) or gyro.unit == "counts" or like_peak > _MAX_DPS:
        problem = f"{reads}, and may be raw counts"
    elif like_peak > _MAX_RAD_S and not (fastest < 15 and is_lively(accel_g)):
        return Unit("dps", 1.0, "being too fast for rad/s")
    else:
        problem = f"{reads}, which may be rad/s or a slow dps"
    raise OptionNeeded(f"{problem}. {GIVE['--gyro-unit']}", "--gyro-unit")


def is_lively(accel_g: Floats) -> bool:
    """A hand that swings the accelerometer by 0.3 g turns faster than 15 °/s."""
    return bool(np.ptp(np.quantile(accel_g, [0.05, 0.95], axis=0), axis=0).max() > 0.3)


def _is_whole(series: Series) -> bool:
    """As a sensor's counts are."""
    return np.array_equal(series.values, series.values.round(), equal_nan=True)
