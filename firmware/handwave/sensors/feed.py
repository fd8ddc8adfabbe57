"""Samples from any other sensor, brought to the rate and the units of a table."""

from handwave.errors import HandwaveError
from handwave.sensors import GAP, RATE_HZ, SAMPLE_BYTES, Sensor
from handwave.sensors.units import UnitCheck
from handwave.viper import const

_ROOM = const(50)  # samples; with the longest marked gesture, they still fit the ring
_NOT_GIVEN = const(-0x3FFFFFFF)
_AXES = const(6)


class Feed(Sensor):
    """For `Recognizer(sensor=...)`: `put` a sample `rate_hz` times a second, and `poll` as usual.

    A faster sensor is averaged and a slower one interpolated. It holds a second of samples.
    If they seem to be in another unit, it prints so once, and says so in `problem`.
    """

    name = "Feed"
    _ACCEL_UNIT, _GYRO_UNIT = "mg", "thousandths of a degree a second"

    def __init__(self, rate_hz: int, has_gyro: bool = True) -> None:
        if not (isinstance(rate_hz, int) and 8 <= rate_hz <= 1000):
            raise HandwaveError("Give rate_hz as a whole number from 8 to 1000.")
        self.has_gyro = has_gyro
        self.faults = {"overflow": 0, "gap": 0}
        self.samples = bytearray(_ROOM * SAMPLE_BYTES)
        self._filling = bytearray(_ROOM * SAMPLE_BYTES)
        self._rate_hz = rate_hz
        self._new, self._old, self._sums = [0] * _AXES, [0] * _AXES, [0] * _AXES
        self._units = UnitCheck(has_gyro, self._ACCEL_UNIT, self._GYRO_UNIT)
        self._count = 0  # of the samples in `_filling`
        self._summed = 0  # the ticks in `_sums`
        self._lost = False  # whether the next `read` must tell of a gap
        self._follows = False  # whether `_old` is the sample before the next

    def put(
        self, ax: int, ay: int, az: int, gx: int = 0, gy: int = 0, gz: int = _NOT_GIVEN
    ) -> None:
        """Acceleration with gravity in mg, and rate of turn in thousandths of a degree a second."""
        new = self._new
        new[0], new[1], new[2] = _from_mg(ax), _from_mg(ay), _from_mg(az)
        if self.has_gyro:
            if gz == _NOT_GIVEN:
                raise HandwaveError("Put all six values, or make the Feed with has_gyro=False.")
            new[3], new[4], new[5] = _from_mdps(gx), _from_mdps(gy), _from_mdps(gz)
        self._resample()
        self._new, self._old = self._old, new
        self._follows = True

    def gap(self) -> None:
        """Say that samples were lost, so that the gesture under way is dropped."""
        self._lose("gap")

    def _fetch(self) -> int:
        if self._units.is_due:
            self.problem = self._units.judge()
        if self._lost:
            self._lost = False
            return GAP
        # No branch and no call here, so that a timer's `put` cannot come in between.
        count = self._count
        self.samples, self._filling = self._filling, self.samples
        self._count = 0
        return count

    def _lose(self, fault: str) -> None:
        if not self._lost:
            self.faults[fault] += 1
        self._lost, self._follows, self._count = True, False, 0

    def _resample(self) -> None:
        """Add the new sample to the table's samples that it overlaps in time.

        Time is counted in ticks: a sensor's sample lasts RATE_HZ, and a table's `_rate_hz`.
        """
        new, sums, rate_hz = self._new, self._sums, self._rate_hz
        old = self._old if self._follows and rate_hz < RATE_HZ else new
        left = RATE_HZ
        while left:
            ticks = min(left, rate_hz - self._summed)
            left -= ticks
            self._summed += ticks
            for axis in range(_AXES):
                sums[axis] += (new[axis] + (old[axis] - new[axis]) * left // RATE_HZ) * ticks
            if self._summed == rate_hz:
                self._store()

    def _store(self) -> None:
        if self._count == _ROOM:
            self._lose("overflow")
        at, sums = self._count * SAMPLE_BYTES, self._sums
        for axis in range(_AXES):
            sums[axis] //= self._rate_hz
        self._units.see(sums)
        for axis in range(_AXES):
            self._filling[at + 2 * axis] = sums[axis] >> 8 & 0xFF
            self._filling[at + 2 * axis + 1] = sums[axis] & 0xFF
            sums[axis] = 0
        self._summed = 0
        self._count += 1


def _from_mg(mg: int) -> int:
    return (max(-15_999, min(15_999, int(mg))) * 256 + 62) // 125  # 2048 counts a g


def _from_mdps(mdps: int) -> int:
    return (max(-1_998_000, min(1_998_000, int(mdps))) * 41 + 1250) // 2500  # 16.4 a °/s
