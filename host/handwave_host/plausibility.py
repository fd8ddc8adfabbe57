"""Whether a hand could have made a take's samples, if they are in g and °/s.

A wrong unit leaves a gesture's shape intact, so training and evaluation both succeed, and the table
then fails on the board. Hard real motion comes close to some wrong units, so a take is only called
odd on clear evidence, and one that shows nothing either way goes with the others of its file.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from handwave.errors import HandwaveError
from handwave_host.numeric import Floats
from handwave_host.take import BACKGROUND, Take, remembered, spaced
from handwave_host.text import counted, listed


@dataclass(frozen=True)
class Oddity:
    """What is wrong with a take, and the option of `handwave import` that mends it."""

    reason: str
    option: str
    unit: str = "counts:N"
    """What to give that option."""
    where: str = ", where N is the acceleration that the file shows at rest, such as 9.81"


HEAVY = Oddity("the acceleration is too large to be in g", "--accel-unit")
LIGHT = Oddity("gravity is too small to be in g", "--accel-unit")
SLOW = Oddity(
    "the gyroscope is too slow for the motion, as if in rad/s", "--gyro-unit", "rad/s", ""
)
FAST = Oddity(
    "the gyroscope is too fast for the motion, as if in counts",
    "--gyro-unit",
    where=", where N is the counts per °/s (131, 65.5, 32.8 or 16.4 on an MPU6050)",
)

Evidence = dict[Oddity, bool]
"""Whether a take has each oddity. One that the take cannot show is left out."""

_FEWEST_SAMPLES = 5
_ENOUGH_TAKES = 60  # to show the units of them all
_SLOWEST_HZ = 1  # times in milliseconds give less, at any rate that Handwave reads
_TELLING_SHARE = 0.2  # of a file's takes must be odd before they speak for the silent ones

_ABOUT_1_G = 0.6, 1.7  # takes in a poor calibration, but not the next range's factor of 2
HARDEST_G = 6.0  # as a take's median; jumping jacks and tennis strokes reach 4.5
_SHAKE_G = 3.5  # the most that a hand keeps up without turning
_ARM_G = 1 / 9.81  # for each (rad/s)², at the end of an arm and what it holds: 1 m
_REST_S, _REST_SAMPLES = 0.25, 3
_REST_SPREAD = 0.05  # of gravity
_LEAST_GRAVITY = 0.08  # m/s² divided once too often gives 0.1; below lies a sensor's offset

_CURVED_G, _CURVED_SHARE = 0.08, 0.25  # the swing across the main direction of motion
# Hands turn by 25 to 1,200 °/s for each g that they swing, so rad/s gives 0.4 to 21.
_SLOWEST_DPS_PER_G, _FASTEST_DPS_PER_G = 12, 1200
_NOISE_DPS = 0.2
_SMOOTH_STEPS = 1.4  # the variance of a signal's steps over its own, which is 2 for noise
_FAST_DPS = 700  # a twist about the vertical swings nothing, but is slower than this
_RAIL_DPS, _RAIL_SHARE = 1999, 0.15  # no hand stays at the end of the range for longer


def sift(takes: Sequence[Take]) -> tuple[list[Take], list[str]]:
    """The takes that may be learned from, and sentences that name the others.

    Raises HandwaveError if most of the gestures' takes are odd.
    """
    odd = odd_takes(takes)
    if problem := _most_are_odd(takes, odd):
        raise HandwaveError(problem)
    return [take for take in takes if take not in odd], [
        f"Skipped {told}. Record such takes again, or put them in a file of their own and "
        f"convert it with `handwave import {oddity.option}`."
        for oddity, told in describe(odd).items()
    ]


def wrong_units(takes: Sequence[Take]) -> str:
    """What is wrong with the units of most takes, and the cure. Empty if nothing is."""
    some = spaced(takes, _ENOUGH_TAKES)
    slow = [take for take in some if 0 < take.rate_hz < _SLOWEST_HZ]
    if 2 * len(slow) > len(some):
        return (
            f"{slow[0].name_and_origin} has {slow[0].rate_hz:.2g} samples a second. "
            "Give time_s in seconds."
        )
    return _most_are_odd(some, odd_takes(some))


def _most_are_odd(takes: Sequence[Take], odd: dict[Take, Oddity]) -> str:
    gestures = [take in odd for take in takes if take.label != BACKGROUND]
    if 2 * sum(gestures) <= len(gestures):
        return ""
    oddity = Counter(odd.values()).most_common(1)[0][0]
    first = next(take for take in odd if odd[take] == oddity)
    cure = (
        f"Convert the file with `handwave import FILE {oddity.option} {oddity.unit} -o NEW.csv`"
        f"{oddity.where}."
        if _file_of(first)
        else "Give accelerations in g (1 g is 9.81 m/s²), and rates in °/s (1 rad/s is 57.3 °/s)."
    )
    return (
        f"The units are wrong in {len(odd):,} of {counted(len(takes), 'take')}, such as "
        f"{first.name_and_origin}: {oddity.reason}. {cure}"
    )


def _file_of(take: Take) -> str:
    """Empty for a take that came from arrays or a data frame."""
    return take.origin.rpartition(", ")[0]


def describe(odd: dict[Take, Oddity]) -> dict[Oddity, str]:
    """For each oddity, words that count and name its takes."""
    names = defaultdict(list)
    for take, oddity in odd.items():
        names[oddity].append(take.name_and_origin)
    return {
        oddity: f"{counted(len(some), 'take')} in which {oddity.reason}: {listed(some)}"
        for oddity, some in names.items()
    }


def odd_takes(takes: Sequence[Take]) -> dict[Take, Oddity]:
    """The takes whose units cannot be g and °/s, in their order."""
    files = defaultdict(list)
    for take in takes:
        files[_file_of(take)].append(take)
    found: dict[Take, Oddity] = {}
    for of_file in files.values():
        evidence = [_evidence(take) for take in of_file]
        # A wrong gyroscope also makes the acceleration look unexplained, so it is named first.
        for oddity in SLOW, FAST, HEAVY, LIGHT:
            shown = [of_take.get(oddity) for of_take in evidence]
            is_usual = shown.count(True) > max(shown.count(False), _TELLING_SHARE * len(shown))
            for take, has_it in zip(of_file, shown, strict=True):
                can_have_it = take.has_gyro or oddity in (HEAVY, LIGHT)
                if has_it or (has_it is None and is_usual and can_have_it):
                    found.setdefault(take, oddity)
    return {take: found[take] for take in takes if take in found}


@remembered
def _evidence(take: Take) -> Evidence:
    if len(take.samples) < _FEWEST_SAMPLES:
        return {}
    samples = take.samples.astype(float)
    accel, gyro, count = samples[:, :3], samples[:, 3:], len(samples)
    sizes = np.sort(np.sqrt(np.einsum("ij,ij->i", accel, accel)))
    usual_g, mean_g = sizes[count // 2], sizes.sum() / count
    pull_g = math.hypot(*np.einsum("ij->j", accel)) / count  # the size of the mean acceleration
    swing_g = math.sqrt(max(sizes @ sizes / count - pull_g**2, 0))  # the spread about that mean
    turning_dps = math.sqrt(np.einsum("ij,ij", gyro, gyro) / count)
    found = _of_gyroscope(accel, gyro, turning_dps, swing_g) if turning_dps else {}

    low, high = _ABOUT_1_G
    # Besides gravity, only turning makes a lasting pull. It also allows for a harder shake.
    whirl_g = _ARM_G * math.radians(turning_dps) ** 2
    is_unexplained = found.get(SLOW) is False and (
        pull_g > high + whirl_g or mean_g > _SHAKE_G + whirl_g
    )
    if usual_g < high:
        found[HEAVY] = False
    elif usual_g > HARDEST_G or is_unexplained or min(pull_g, _resting_g(take)) > high:
        found[HEAVY] = True
    if usual_g > low:
        found[LIGHT] = False
    elif pull_g > mean_g / 2 and max(_LEAST_GRAVITY, pull_g / high) < _resting_g(take) < low:
        found[LIGHT] = True
    return found


def _resting_g(take: Take) -> float:
    """The least that the accelerometer reads while it is at rest; 0 if it never is."""
    width = max(_REST_SAMPLES, round(_REST_S * take.rate_hz))
    if width > len(take.samples):
        return 0
    accel = take.samples[:, :3]
    # A reading that stays at its largest is held at the end of the sensor's range, not at rest.
    is_held = (np.abs(accel) == np.abs(accel).max(0)) & (np.ptp(accel, axis=0) > 0)
    windows = sliding_window_view(np.where(is_held, np.nan, accel), width, 0)[:: 1 + width // 4]
    levels, spreads = np.linalg.norm([windows.mean(2), windows.std(2)], axis=2)
    resting = levels[spreads < _REST_SPREAD * levels]
    return float(resting.min()) if len(resting) else 0


def _of_gyroscope(accel: Floats, gyro: Floats, turning_dps: float, swing_g: float) -> Evidence:
    found = {}
    if turning_dps < _FAST_DPS / 2:
        found[FAST] = False
    elif turning_dps > max(_FAST_DPS, _FASTEST_DPS_PER_G * swing_g) or (
        np.mean(np.abs(gyro).max(1) >= _RAIL_DPS) > _RAIL_SHARE
    ):
        found[FAST] = True
    if turning_dps > _SLOWEST_DPS_PER_G * max(swing_g, 1):
        found[SLOW] = False
    elif turning_dps < _SLOWEST_DPS_PER_G * swing_g and _curves(accel) and _moves(gyro):
        found[SLOW] = True
    return found


def _curves(accel: Floats) -> bool:
    """A hand can push along a line and hardly turn, but no more than that."""
    _, across, along = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(accel.T))))
    return bool(across > max(_CURVED_G, _CURVED_SHARE * along))


def _moves(gyro: Floats) -> bool:
    """Whether it shows more than noise."""
    variance, of_steps = gyro.var(0).sum(), np.diff(gyro, axis=0).var(0).sum()
    return bool(variance > _NOISE_DPS**2 and of_steps < _SMOOTH_STEPS * variance)
