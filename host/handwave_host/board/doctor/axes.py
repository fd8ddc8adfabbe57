"""Whether a gyroscope agrees with its accelerometer, from a board that is turned by hand.

While a sensor turns at the rate ω, the gravity g that it reads changes by g x ω. That holds only
in right-handed axes that both parts share, and it gives the unit of ω. Each of the 48 ways to
swap and negate the gyroscope's axes is fitted, so that a mistake can be named.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from handwave_host.numeric import Floats

_SPAN = 20  # samples, or 0.4 s, over which the change of gravity is taken
_GENTLE = 0.25  # of gravity; a span with more acceleration than this is left out
_LEAST_TURN = 0.2  # radians in a span, against the noise and the hand's own acceleration
_LEAST_SPANS = 40  # one starts at every sample

# A misfit is the share of gravity's change that an arrangement leaves unexplained. With a fit
# of 0.2 taken for good, everyday motion begins to give false faults.
_GOOD_FIT, _BAD_FIT, _LEAD = 0.15, 0.4, 0.08
_GAIN_TOLERANCE = 1.5

_ARRANGEMENTS = np.array(
    [
        np.eye(3)[list(order)] * np.array(signs)[:, None]
        for order in itertools.permutations(range(3))
        for signs in itertools.product((1, -1), repeat=3)
    ]
)
"""The first changes nothing."""


@dataclass(frozen=True)
class Verdict:
    has_turned: bool = False
    fault: str | None = None
    is_settled: bool = False
    """Whether just one arrangement fits, so that more turning would tell no more."""
    fits: bool = False
    """Whether the axes as they are explain the turning so far."""


def judge_axes(times_s: Floats, samples: Floats) -> Verdict:
    """`samples` come about 50 times a second, and their rates are meant to be in °/s."""
    changes, parts = _spans(times_s, samples)
    if len(changes) < _LEAST_SPANS:
        return Verdict(has_turned=bool(len(changes)))
    predicted = np.einsum("aij,nijk->ank", _ARRANGEMENTS, parts).reshape(len(_ARRANGEMENTS), -1)
    observed = changes.ravel()
    agreement = np.maximum(predicted @ observed, 0)
    power = np.maximum((predicted**2).sum(axis=1), np.finfo(float).tiny)
    misfits = 1 - agreement**2 / power / (observed @ observed)
    best, second = misfits.argsort()[:2]
    if misfits[best] > _GOOD_FIT:
        return Verdict(has_turned=True)
    is_settled = bool(misfits[second] > misfits[best] + _LEAD)
    faults = [_unit_fault(power[best] / agreement[best])]
    if misfits[0] > _BAD_FIT:
        faults.append(_axes_fault(_ARRANGEMENTS[best] if is_settled else None))
    elif best:  # another arrangement fits better, but not clearly
        is_settled = False
    fault = " ".join(filter(None, faults)) or None
    fits = bool(misfits[0] <= _GOOD_FIT)
    return Verdict(has_turned=True, fault=fault, is_settled=is_settled, fits=fits)


def _spans(times_s: Floats, samples: Floats) -> tuple[Floats, Floats]:
    """For each span of gentle turning: how gravity changed, and the part of that change which
    the gyroscope's column j would explain as a turn about axis i."""
    if len(samples) <= _SPAN:
        return np.zeros((0, 3)), np.zeros((0, 3, 3, 3))
    sizes = np.linalg.norm(samples[:, :3], axis=1)
    gravity = np.median(sizes) or 1.0  # a sensor may die, and give zeros
    up, rates = samples[:, :3] / gravity, np.radians(samples[:, 3:])
    speeds = np.einsum("nik,nj->nijk", np.cross(up[:, None], np.eye(3)), rates)
    steps = (speeds[1:] + speeds[:-1]) / 2 * np.diff(times_s)[:, None, None, None]
    parts = sliding_window_view(steps, _SPAN, axis=0).sum(axis=-1)
    changes = up[_SPAN:] - up[:-_SPAN]
    jolts = sliding_window_view(np.abs(sizes / gravity - 1), _SPAN + 1).max(axis=1)
    used = (jolts < _GENTLE) & (np.linalg.norm(changes, axis=1) > _LEAST_TURN)
    return changes[used], parts[used]


def _unit_fault(gain: float) -> str | None:
    if 1 / _GAIN_TOLERANCE < gain < _GAIN_TOLERANCE:
        return None
    if 1 / _GAIN_TOLERANCE < np.degrees(gain) < _GAIN_TOLERANCE:
        return "The rates are in rad/s, not °/s: multiply them by 57.296."
    return f"The rates are about {gain:.3g} times what they are in °/s. Check their scale."


def _axes_fault(arrangement: Floats | None) -> str:
    if arrangement is None:
        return (
            "The gyroscope's axes disagree with the accelerometer's, or both are left-handed. Run "
            "this again and turn the board about all three axes, to learn which."
        )
    if np.array_equal(arrangement, -np.eye(3)):
        return (
            "The axes are left-handed, a mirror image of the real ones. Negate one axis, the same "
            "in the accelerations and in the rates."
        )
    rates = ", ".join(
        f"{'-' * bool(row.sum() < 0)}g{'xyz'[np.abs(row).argmax()]}" for row in arrangement
    )
    return f"The gyroscope's axes are not the accelerometer's. Return {rates} for gx, gy, gz."
