"""What a sensor's samples say of it: its rate, its noise and its gravity."""

import base64
from collections.abc import Iterator

import numpy as np

from handwave.sensors import RATE_HZ
from handwave_host.board.connection import Connection
from handwave_host.board.doctor.check import Check
from handwave_host.board.doctor.hardware import Pins
from handwave_host.board.live import in_units
from handwave_host.numeric import Floats
from handwave_host.text import counted

MEASURE_MS = 1200

_RATE_TOLERANCE = 0.1  # the specification allows 1 to 2 %
_STILL_G, _STILL_DPS = 0.02, 2.0  # several times the specified noise
_GRAVITY_FINE_G, _GRAVITY_USABLE_G = 0.15, 0.5
_OFFSET_DPS = 40  # twice what the specification allows


def measure(board: Connection, pins: Pins) -> Iterator[Check]:
    found = board.call("hw_doctor.measure", *pins, MEASURE_MS)
    where = f"ID 0x{found['id']:02X} at address 0x{found['address']:02X}"
    if found["name"]:
        yield Check("sensor", "ok", f"{found['name']}, {where}")
    else:
        yield Check("sensor", "note", f"Unknown {where}. It will serve if the checks below pass.")

    if gaps := found["gaps"]:
        text = f"Samples were lost {counted(gaps, 'time')}. Check for loose or long wires."
        yield Check("rate", "failed", text)
        return
    samples = in_units(base64.b64decode(found["samples"])).astype(float)
    rate_hz = 1000 * len(samples) / found["ms"]
    text = f"{rate_hz:.0f} Hz when set to {RATE_HZ}"
    if abs(rate_hz / RATE_HZ - 1) > _RATE_TOLERANCE:
        yield Check("rate", "failed", f"{text}. Its clock is off: try another sensor.")
        return
    yield Check("rate", "ok", text)
    yield from at_rest(samples, "Try another sensor.")


def is_still(samples: Floats) -> bool:
    spread = samples.std(axis=0)
    return bool(spread[:3].max() <= _STILL_G and spread[3:].max(initial=0) <= _STILL_DPS)


def at_rest(samples: Floats, cure: str) -> Iterator[Check]:
    """`samples` are in g and °/s, with or without a gyroscope. `cure` is for a failure."""
    spread = samples.std(axis=0)
    if not np.ptp(samples[:, :3], axis=0).any():
        yield Check("noise", "failed", f"The readings never change. {cure}")
        return
    if not is_still(samples):
        text = "The sensor moved, so noise and gravity were not judged. Lay it down for those."
        yield Check("noise", "note", text)
        return
    gyro = f" and {spread[3:].max():.2f} °/s" if len(spread) > 3 else ""
    yield Check("noise", "ok", f"{spread[:3].max() * 1000:.1f} mg{gyro} rms")

    gravity_g = float(np.linalg.norm(samples[:, :3].mean(axis=0)))
    text = f"{gravity_g:.2f} g"
    if abs(gravity_g - 1) > _GRAVITY_USABLE_G:
        yield Check("gravity", "failed", f"{text} at rest, not 1 g. {cure}")
    elif abs(gravity_g - 1) > _GRAVITY_FINE_G:
        yield Check("gravity", "note", f"{text} at rest. Record your takes with this very sensor.")
    else:
        yield Check("gravity", "ok", text)

    offset_dps = np.abs(samples[:, 3:].mean(axis=0)).max(initial=0)
    if offset_dps > _OFFSET_DPS:
        yield Check("gyroscope", "note", f"{offset_dps:.0f} °/s at rest. Was it turning? {cure}")
