"""Gravity in an accelerometer's samples, which shows their unit."""

from typing import NamedTuple

import numpy as np

from handwave_host.numeric import Floats

PER_G = {"g": 1.0, "mg": 1000.0, "m/s2": 9.80665}

_COUNTS_PER_G = 1000, 20_000  # sensors count 1,024 to 16,384
_ABOUT_1 = 0.6, 1.6  # takes in a poor calibration, but not the next range's factor of 2
_FEWEST_SAMPLES = 8
_SPAN_SAMPLES = 150  # a few seconds, in which a hand seldom turns right round
_CALM_SPREAD = 0.05  # of gravity: how much the calmest samples may differ in size
_CLEAR_AGREEMENT = 0.75


class Pull(NamedTuple):
    """The mean acceleration of a few seconds."""

    size: float
    agreement: float
    """From 0 to 1: how well the samples point one way."""


def gravity_in(accel: Floats) -> float | None:
    """The size of gravity in the sensor's own unit, if the samples clearly show it.

    Without gravity, calm samples are near zero or of any size, and the motion points every way.
    """
    if len(accel) < _FEWEST_SAMPLES:
        return None
    sizes = np.linalg.norm(accel, axis=1)
    change = np.linalg.norm(np.gradient(accel, axis=0), axis=1)
    calm = sizes[change <= np.quantile(change, 0.25)]
    level, pull = float(np.median(calm)), lasting_pull(accel)
    is_steady = np.quantile(np.abs(calm - level), 0.75) < _CALM_SPREAD * level
    if is_steady and 0.4 * level < pull.size < 2 * level:
        return level
    return pull.size if pull.agreement > _CLEAR_AGREEMENT else None


def lasting_pull(accel: Floats) -> Pull:
    sizes = np.linalg.norm(accel, axis=1, keepdims=True)
    directions = accel / np.where(sizes, sizes, 1)
    without_spikes = directions * np.minimum(sizes, np.quantile(sizes, 0.95))
    both = np.stack([without_spikes, directions], axis=1)
    spans = np.array_split(both, max(len(accel) // _SPAN_SAMPLES, 1))
    return Pull(*np.median([np.linalg.norm(span.mean(0), axis=1) for span in spans], 0).tolist())


def unit_by_gravity(gravity: float | None) -> str:
    """The unit in which gravity has about that size. Empty if there is none."""
    return next((n for n, size in PER_G.items() if gravity and is_about_1(gravity / size)), "")


def is_in_another_unit(gravity: float) -> bool:
    """Whether gravity of this size is in a known unit other than g, or in a sensor's counts."""
    fewest, most = _COUNTS_PER_G
    return unit_by_gravity(gravity) not in ("", "g") or fewest < gravity < most


def is_about_1(value: float) -> bool:
    low, high = _ABOUT_1
    return low < value < high
