"""The built-in driver for a battery: it notices motion, and can doze until there is some.

A dozing sensor has its gyroscope off, and its accelerometer in the low-power cycle.
"""

from time import sleep_ms, ticks_diff, ticks_ms

from micropython import const

from handwave.sensors import BURST, SAMPLE_BYTES, SAMPLE_MS
from handwave.sensors.invensense import ICM20602_FAMILY, MPU6050_ID, NO_ANSWER, InvenSense

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from handwave.sensors.bus import Bus

_SMPLRT_DIV = const(0x19)
_ACCEL_CONFIG = const(0x1C)
_ACCEL_CONFIG2 = const(0x1D)
_LP_ACCEL_ODR = const(0x1E)
_MOT_THR = const(0x1F)
_MOT_DUR = const(0x20)
_ACCEL_WOM_X_THR = const(0x20)  # then Y and Z
_INT_PIN_CFG = const(0x37)
_INT_ENABLE = const(0x38)
_INT_STATUS = const(0x3A)  # the acceleration follows it
_ACCEL_INTEL_CTRL = const(0x69)
_USER_CTRL = const(0x6A)
_PWR_MGMT_1 = const(0x6B)
_PWR_MGMT_2 = const(0x6C)

_LATCHED = const(0x20)  # INT stays high until the status is read
_WIDEST_AND_HOLD = const(0x1F)  # ±16 g, and compare with the sample of this moment
_COMPARE_WITH_LAST = const(0xC0)
_NO_FILTER = const(0x01)
_MOTION_BIT = const(0x40)
_MOTION_BITS = const(0xE0)  # the ICM-20602 family has one for each axis
_GYRO_STANDBY = const(0x07)
_CYCLE_5_HZ = const(0x40)  # on an MPU6050
_CYCLE_40_HZ = const(0xC0)
_CYCLE = const(0x28)  # with the thermometer off

_MOTION_MG = const(64)  # ten times the noise in the low-power cycle, which has no filter
_MOTION_COUNTS = const(_MOTION_MG * 2048 // 1000)
_TURN_COUNTS = const(50)  # 3 °/s, which a hand that holds still exceeds and noise does not
_GLANCE_MS = const(140)  # between two looks at a dozing sensor; each wakes the processor
_CYCLES_MS = const(70)  # two cycles and more
_SLOW_CYCLES_MS = const(550)
_COLD = const(4)  # samples: Linux gives a gyroscope 60 or 70 ms to start, and an ICM-20602's 100
_LEAD = const(5)  # samples missed as a rule: half the time between glances, a cycle and a sample


class LowPower(InvenSense):
    """`moved` turns True at any motion, for the caller to clear. Motion also ends a doze."""

    retry_ms = 5000
    capacity = BURST + _LEAD

    def __init__(self, bus: "Bus") -> None:
        self.moved = self.dozing = False
        self._rest = [0] * 6  # the sample at the latest motion
        self._glance = bytearray(1 + SAMPLE_BYTES // 2)  # the status, and the acceleration
        self._cold = 0  # how many of the next samples lack the gyroscope
        self._roused = ticks_ms()
        self._step_mg = 0  # of the motion threshold
        super().__init__(bus)

    def doze(self, slowly: bool = False) -> None:
        """Call it at rest. `slowly` is for a deep sleep: 5 samples a second in place of 40."""
        self._guarded(lambda: self._doze(slowly))

    def rouse(self) -> None:
        if self.dozing:
            self._guarded(self._rouse)

    def signals(self, pin: "Callable[[], object]") -> bool:
        """Whether the motion interrupt of a dozing sensor reaches `pin`."""

        def try_out() -> None:
            for motion_mg in 0, _MOTION_MG:  # noise passes the first
                self.set_threshold(motion_mg)
                self._clear()
                if not motion_mg:
                    sleep_ms(_CYCLES_MS)
                levels.append(bool(pin()))

        levels: list[bool] = []
        self._guarded(try_out)
        return levels == [True, False]

    def _guarded(self, action: "Callable[[], None]") -> None:
        try:
            if not self._recovery:
                action()
        except OSError:
            self._give_up("bus", NO_ANSWER)

    def _give_up(self, fault: str, how: str) -> int:
        self.dozing, self.wait_ms, self._cold = False, InvenSense.wait_ms, 0
        return super()._give_up(fault, how)

    def _doze(self, slowly: bool) -> None:
        if not self.dozing:  # it may have crept almost as far as the threshold
            self._clear()
            for axis in range(3):
                self._rest[axis] = _value(self._glance, 1 + 2 * axis)
        self._start_cycling(slowly)
        self.dozing, self.wait_ms = True, _GLANCE_MS
        # The change of mode may itself pass for motion.
        sleep_ms(_SLOW_CYCLES_MS if slowly else _CYCLES_MS)
        self._clear()
        if self.chip_id == MPU6050_ID and not self._step_mg:
            self._find_step()

    def _start_cycling(self, slowly: bool) -> None:
        write, power_2 = self._write, _GYRO_STANDBY
        write(_USER_CTRL, 0)
        write(_INT_PIN_CFG, _LATCHED)
        if self.chip_id == MPU6050_ID:
            write(_ACCEL_CONFIG, _WIDEST_AND_HOLD)
            write(_MOT_DUR, 1)
            power_2 |= _CYCLE_5_HZ if slowly else _CYCLE_40_HZ
        else:
            write(_ACCEL_CONFIG2, _NO_FILTER)
            write(_ACCEL_INTEL_CTRL, _COMPARE_WITH_LAST)
            if self.chip_id in ICM20602_FAMILY:
                write(_SMPLRT_DIV, 199 if slowly else 24)  # 5 or 40 Hz
            else:
                write(_LP_ACCEL_ODR, 4 if slowly else 7)  # 4 or 31 Hz
        self.set_threshold(_MOTION_MG)
        write(_INT_ENABLE, _MOTION_BITS if self.chip_id in ICM20602_FAMILY else _MOTION_BIT)
        write(_PWR_MGMT_2, power_2)
        write(_PWR_MGMT_1, _CYCLE)

    def _find_step(self) -> None:
        """An MPU6050's documents give both 32 mg and 2 mg. With the smaller, noise is motion."""
        sleep_ms(_CYCLES_MS)
        noisy = self._clear()
        if not self._differs(self._glance, 1, 3):
            self._step_mg = 2 if noisy else 32
            self.set_threshold(_MOTION_MG)
            self._clear()

    def set_threshold(self, mg: int) -> None:
        if self.chip_id in ICM20602_FAMILY:
            for axis in range(3):
                self._write(_ACCEL_WOM_X_THR + axis, mg // 4)
        else:
            step_mg = (self._step_mg or 32) if self.chip_id == MPU6050_ID else 4
            self._write(_MOT_THR, mg // step_mg)

    def _clear(self) -> int:
        """Take a glance, which lets INT fall. Not 0 if the interrupt had found motion."""
        self._i2c.readfrom_mem_into(self.address, _INT_STATUS, self._glance)
        return self._glance[0] & _MOTION_BITS

    def _rouse(self) -> None:
        """It sets every register again, in case a dip in the supply is what looked like motion."""
        self._switch_on()
        self._write(_INT_ENABLE, 0)
        self._set_up()
        self._restart_fifo()
        self._clear()
        self._cold, self._roused = _COLD + (self.chip_id in ICM20602_FAMILY), ticks_ms()
        self.dozing, self.moved, self.wait_ms = False, True, InvenSense.wait_ms

    def _read_fifo(self) -> int:
        if self.dozing:
            if self._clear() or self._differs(self._glance, 1, 3):
                self._rouse()
            return 0
        if self._cold and ticks_diff(ticks_ms(), self._roused) < (self._cold + 2) * SAMPLE_MS:
            return 0
        count = InvenSense._read_fifo(self)  # `super` would allocate
        if count and self._cold:
            if count > self._cold:
                count = self._bridge(count)
            self._cold = 0
        last = (count - 1) * SAMPLE_BYTES
        if count > 0 and self._differs(self.samples, last, 6):
            self.moved = True
            for axis in range(6):
                self._rest[axis] = _value(self.samples, last + 2 * axis)
        return count

    def _differs(self, sample: bytearray, at: int, axes: int) -> bool:
        """Whether the first `axes` of the sample at byte `at` have moved away from rest."""
        for axis in range(axes):
            change = abs(_value(sample, at + 2 * axis) - self._rest[axis])
            if change > (_MOTION_COUNTS if axis < 3 else _TURN_COUNTS):
                return True
        return False

    def _bridge(self, count: int) -> int:
        """Make up what the doze missed, as straight lines from rest to the first true readings."""
        samples, shift = self.samples, _LEAD * SAMPLE_BYTES
        for at in range(count * SAMPLE_BYTES - 1, -1, -1):
            samples[at + shift] = samples[at]
        for axis in range(6):
            missed, rest = _LEAD if axis < 3 else _LEAD + self._cold, self._rest[axis]
            rise = _value(samples, missed * SAMPLE_BYTES + 2 * axis) - rest
            for step in range(missed):
                value, at = rest + rise * (step + 1) // (missed + 1), step * SAMPLE_BYTES + 2 * axis
                samples[at], samples[at + 1] = value >> 8 & 0xFF, value & 0xFF
        return count + _LEAD


def _value(samples: bytearray, at: int) -> int:
    return ((samples[at] << 8 | samples[at + 1]) ^ 0x8000) - 0x8000
