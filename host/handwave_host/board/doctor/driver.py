"""Checks of a user's driver: its rate, its units and the handedness of its axes."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from handwave.sensors import RATE_HZ, SAMPLE_MS
from handwave.sensors.settings import DRIVER
from handwave_host.board.connection import BoardError, Connection
from handwave_host.board.doctor import readings
from handwave_host.board.doctor.axes import Verdict, judge_axes
from handwave_host.board.doctor.check import Check
from handwave_host.board.prompts import Say
from handwave_host.board.sensor_choice import DRIVER_PATH, SensorChoice, check_sample, driver_fault
from handwave_host.board.transfer import put
from handwave_host.numeric import Floats
from handwave_host.take import MIN_RATE_HZ

TURN_S = 15.0
"""How long a person gets to turn the board, from when it is first seen to turn."""

BEGIN_S = 4.0
"""How long they get to begin."""

_SLOW_READ_MS = SAMPLE_MS / 2  # the recogniser needs the rest
_FINE_HZ = 0.8 * RATE_HZ  # at rest, a coarse sensor repeats some samples by chance
_USUAL_G = (0.5, 2.5)  # the median size of a sample, also for a hand that moves
_OTHER_UNITS = {"m/s²": 9.80665, "mg": 1000.0}
_OTHER_UNITS_G = 1.65  # less than _USUAL_G allows, or 2048 counts would pass for mg
_TURN_STEP_S = 0.5  # between two looks at the turning


@dataclass
class _Samples:
    """The driver's own numbers, gathered as they are needed."""

    items: Iterator[tuple[int, int, list[str]]]
    name: str
    times_ms: list[int] = field(default_factory=list)
    reads_us: list[int] = field(default_factory=list)
    rows: list[list[float]] = field(default_factory=list)

    def gather(self, ms: float) -> Floats:
        """Those of the next `ms`, but at least two."""
        start = len(self.rows)
        while len(self.rows) < start + 2 or self.times_ms[-1] < self.times_ms[start] + ms:
            time_ms, read_us, sample = next(self.items)
            check_sample(sample, self.name, len(self.rows[0]) if self.rows else None)
            self.times_ms.append(time_ms)
            self.reads_us.append(read_us)
            self.rows.append([*map(float, sample)])
        return np.array(self.rows[start:])


def new_driver_checks(board: Connection, choice: SensorChoice, say: Say) -> Iterator[Check]:
    """The board remembers the driver only if it passes, since no later command checks it."""
    choice.try_out(board)
    passes = True
    for check in driver_checks(board, say, name=str(choice.file)):
        passes = passes and check.status != "failed"
        yield check
    if passes:
        put(board, DRIVER_PATH, choice.driver)


def driver_checks(
    board: Connection, say: Say, with_axes: bool = True, name: str = DRIVER_PATH
) -> Iterator[Check]:
    """Check the board's driver, which the user knows as `name`. `say` asks to turn the board."""
    try:
        samples = _Samples(board.stream("hw_driver.samples", DRIVER, SAMPLE_MS), name)
        rest = samples.gather(readings.MEASURE_MS)
        has_gyro = rest.shape[1] > 3
        parts = "with a gyroscope" if has_gyro else "without a gyroscope"
        yield Check("driver", "ok", f"{name}, {parts}")
        for check in _at_rest(samples, rest):
            yield check
            if check.status == "failed":
                return
        if with_axes and has_gyro:
            say(
                "Now turn the board slowly. Tip it forward and back, then from side to side, and "
                "then hold it upright and turn it like a wheel."
            )
            yield _axes(samples, rest)
        elif with_axes:
            yield Check("axes", "note", "Without a gyroscope, their handedness cannot be checked.")
    except BoardError as error:
        raise driver_fault(error, name) from error


def _at_rest(samples: _Samples, rest: Floats) -> Iterator[Check]:
    yield _rate(samples, rest)
    yield _units(rest)
    yield from readings.at_rest(rest, "Check the ranges and scales that the driver sets.")


def _rate(samples: _Samples, rest: Floats) -> Check:
    read_ms = float(np.median(samples.reads_us)) / 1000
    if read_ms > _SLOW_READ_MS:
        return Check(
            "rate",
            "failed" if read_ms > SAMPLE_MS else "note",
            f"read() takes {read_ms:.0f} ms, of the {SAMPLE_MS} between two samples. Take any "
            "waiting out of it, and run the bus at 400 kHz.",
        )
    # The share of fresh samples, so that a board that falls behind is not held against the sensor.
    fresh_hz = RATE_HZ * np.diff(rest, axis=0).any(axis=1).mean()
    text = f"{fresh_hz:.0f} new samples a second when read {RATE_HZ} times"
    if fresh_hz >= _FINE_HZ:
        return Check("rate", "ok", f"{text}, in {read_ms:.1f} ms each")
    cure = f"Switch the sensor on, and set its output rate to {2 * RATE_HZ} Hz or more."
    return Check("rate", "failed" if fresh_hz < MIN_RATE_HZ else "note", f"{text}. {cure}")


def _units(rest: Floats) -> Check:
    size = float(np.median(np.linalg.norm(rest[:, :3], axis=1)))
    least, most = _USUAL_G
    if least <= size <= most:
        return Check("units", "ok", "accelerations in g")
    text = f"Gravity reads {size:,.2f}, not 1."
    for unit, per_g in _OTHER_UNITS.items():
        if least <= size / per_g <= _OTHER_UNITS_G:
            return Check("units", "failed", f"{text} That is {unit}: divide by {per_g:g}.")
    if size < least:
        return Check("units", "failed", f"{text} Give the acceleration in g, with gravity in it.")
    return Check("units", "failed", f"{text} Divide by the sensor's counts for 1 g.")


def _axes(samples: _Samples, rest: Floats) -> Check:
    """Listen until the turning has settled it, or the time is up."""
    offset = np.zeros(rest.shape[1])
    if readings.is_still(rest):
        offset[3:] = rest[:, 3:].mean(axis=0)
    verdict, left_s, has_begun = Verdict(), BEGIN_S, False
    while left_s > 0 and not verdict.is_settled:
        samples.gather(1000 * _TURN_STEP_S)
        verdict = judge_axes(np.array(samples.times_ms) / 1000, np.array(samples.rows) - offset)
        left_s -= _TURN_STEP_S
        if verdict.has_turned and not has_begun:
            left_s, has_begun = TURN_S, True
    if verdict.fault:
        return Check("axes", "failed", verdict.fault)
    if verdict.is_settled:
        return Check("axes", "ok", "right-handed, and the rates are in °/s")
    found = "Handedness and the rates' unit were not judged"
    if verdict.fits:
        found = "All is right as far as the board was turned"
    cure = "Run this again, and turn the board slowly about all three axes when it says so."
    return Check("axes", "note", f"{found}. {cure}")
