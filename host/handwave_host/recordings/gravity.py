"""Gravity in an accelerometer's samples, which shows their unit."""

import numpy as np

from handwave_host.numeric import Floats

PER_G = {"g": 1.0, "mg": 1000.0, "m/s2": 9.80665}

_SPAN = 150  # samples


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
    lasting, agreement = lasting_pull(accel)
    is_steady = np.quantile(np.abs(calm - level), 0.75) < 0.05 * level
    if is_steady and 0.4 * level < lasting < 2 * level:
        return level
    return lasting if agreement > 0.75 else None


def lasting_pull(accel: Floats) -> tuple[float, float]:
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
