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
from handwave_host.text import quoted

PER_DPS = {"dps": 1.0, "mdps": 1000.0, "rad/s": math.pi / 180}

GIVE = {
    "--accel-unit": "Give --accel-unit: g, mg, m/s2, or counts:N for N counts per g.",
    "--gyro-unit": "Give --gyro-unit: dps, rad/s, or counts:N for N counts per °/s "
    "(131, 65.5, 32.8 or 16.4 on an MPU6050).",
}

_MAX_DPS = 2300  # the widest usual range, and a little
_MAX_RAD_S = _MAX_DPS * PER_DPS["rad/s"]
_LIVELY_G, _LIVELY_DPS = 0.3, 15  # a hand that swings by that much turns faster than that
_USUAL_G = 0.33, 3.1  # what a hand keeps up, or less where gravity is removed
_CALIBRATED = 0.1  # gravity that is this close to a unit's size overrules a stated unit
_FEWEST_COUNTS_PER_G = 30
_PEAK_G = 0.2, 6.0  # of gestures without gravity
_DPS_PER_G = 60, 900  # how fast they turn for each g of that, which narrows it
_GENTLE_G, _FIRM_G = 0.6, 3  # a peak between these fits however fast the gesture turns


@dataclass(frozen=True)
class Unit:
    """`size` is how many make one g or one °/s."""

    name: str
    size: float
    reason: str


def unit_needed(problem: str, option: str, hint: str = "") -> OptionNeeded:
    return OptionNeeded(f"{problem}. {GIVE[option]} {hint}".rstrip(), option)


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
    stated = accel.unit if accel.unit in PER_G else ""
    if gravity and accel.unit != "counts" and (seen := unit_by_gravity(gravity)):
        if stated in ("", seen):
            return Unit(seen, PER_G[seen], "as stated" if stated else "going by gravity")
        if abs(gravity / PER_G[seen] - 1) < _CALIBRATED and not accel.is_linear:
            return Unit(seen, PER_G[seen], f"going by gravity, though the file states {stated}")
    usual = float(np.median(np.linalg.norm(accel.values, axis=1)))
    if unit := _unit_by_motion(accel, usual, {*of_like_files}):
        return unit

    hint = ""
    if gravity:
        problem = f"gravity reads {gravity:,.2f} in {accel.name}, which is not 1 {stated or 'g'}"
        if gravity > _FEWEST_COUNTS_PER_G:
            hint = f"It is probably counts:{2 ** round(math.log2(gravity))}."
    elif stated:
        problem = f"{accel.name} read about {usual:,.2f}, which is unlikely in the stated {stated}"
    else:
        problem = f"no steady gravity shows the unit of {accel.name}, which read about {usual:,.2f}"
    raise unit_needed(problem, "--accel-unit", hint=hint)


def _unit_by_motion(accel: Series, usual: float, of_like_files: set[str]) -> Unit | None:
    """For samples whose gravity does not settle it. `usual` is their median size."""
    least, most = _USUAL_G
    fitting = {name for name, size in PER_G.items() if least < usual / size < most}
    if (stated := accel.unit) in PER_G:
        pull = lasting_pull(accel.values).size
        rivals = {
            name for name in fitting if name in of_like_files or is_about_1(pull / PER_G[name])
        }
        if usual < HARDEST_G * PER_G[stated] and (
            stated in fitting or accel.is_linear or not rivals
        ):
            return Unit(stated, PER_G[stated], "as stated")
    elif not stated and len(of_like_files) == 1 and of_like_files <= fitting:
        (like,) = of_like_files
        return Unit(like, PER_G[like], "going by gravity")
    elif not stated and HARDEST_G < usual < HARDEST_G * PER_G["m/s2"] and not _is_whole(accel):
        return Unit("m/s2", PER_G["m/s2"], "being too strong for g and too weak for mg")
    return None


def check_strength(accel: Series, like_peak: float, like_dps: float) -> None:
    """Without gravity, a stated unit stands unless the motion fits a hand only in the other one.

    The peaks are the highest of the files with these columns. `like_dps` is 0 if unknown.
    """
    pull = lasting_pull(accel.values)
    if is_about_1(pull.size / PER_G[accel.unit]) and pull.agreement > 0.5:
        return
    (least, most), (slowest, fastest) = _PEAK_G, _DPS_PER_G
    if like_dps:
        least = min(max(least, like_dps / fastest), _GENTLE_G)
        most = min(max(_FIRM_G, like_dps / slowest), most)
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
    if gyro.unit in PER_DPS:
        # Some gyroscopes reach twice as far, but °/s stated as rad/s is by far the likelier then.
        most_dps = _MAX_DPS if gyro.unit == "rad/s" else 2 * _MAX_DPS
        if fastest / PER_DPS[gyro.unit] <= most_dps:
            return Unit(gyro.unit, PER_DPS[gyro.unit], "as stated")
        doubt = f"which is too fast for the stated {gyro.unit}"
    elif _is_whole(gyro) or gyro.unit == "counts" or like_peak > _MAX_DPS:
        doubt = "and may be raw counts"
    elif like_peak > _MAX_RAD_S and not (fastest < _LIVELY_DPS and is_lively(accel_g)):
        return Unit("dps", 1.0, "being too fast for rad/s")
    else:
        doubt = "which may be rad/s or a slow dps"
    raise unit_needed(f"{gyro.name} reach {fastest:,.1f}, {doubt}", "--gyro-unit")


def is_lively(accel_g: Floats) -> bool:
    """Whether the accelerometer shows a gesture, so that the gyroscope must show one too."""
    return bool(np.ptp(np.quantile(accel_g, [0.05, 0.95], axis=0), axis=0).max() > _LIVELY_G)


def _is_whole(series: Series) -> bool:
    """As a sensor's counts are."""
    return np.array_equal(series.values, series.values.round(), equal_nan=True)
