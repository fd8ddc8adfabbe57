"""An MPU6050, an MPU6500 or an ICM-20602 at the level of its registers, after their register maps.

Where the documents leave a behaviour open, this takes the one that is harder on a driver.
Nothing here allocates, so that the firmware can run on it with the heap locked.
"""

from array import array
from random import getrandbits, seed

from micropython import const
from sim_layout import COUNTS_PER_G, MOTION_HZ, SAMPLE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sim_clock import Clock
    from sim_world import World

_SMPLRT_DIV = const(0x19)
_CONFIG = const(0x1A)
_GYRO_CONFIG = const(0x1B)
_ACCEL_CONFIG = const(0x1C)
_ACCEL_CONFIG2 = const(0x1D)
_LP_ACCEL_ODR = const(0x1E)
_MOT_THR = const(0x1F)
_MOT_DUR = const(0x20)  # on the MPU6050
_ACCEL_WOM_X_THR = const(0x20)  # on the ICM-20602, with Y and Z after it
_FIFO_EN = const(0x23)
_INT_PIN_CFG = const(0x37)
_INT_ENABLE = const(0x38)
_INT_STATUS = const(0x3A)
_DATA = const(0x3B)
_ACCEL_INTEL_CTRL = const(0x69)
_USER_CTRL = const(0x6A)
_PWR_MGMT_1 = const(0x6B)
_PWR_MGMT_2 = const(0x6C)
_FIFO_COUNT = const(0x72)
_FIFO_R_W = const(0x74)
_SAMPLE_REGISTERS = const(14)  # from _DATA: acceleration, temperature and rates
_LAST_REGISTER = const(0x7F)

_DEVICE_RESET = const(0x80)  # of PWR_MGMT_1
_SLEEP = const(0x40)
_CYCLE = const(0x20)
_GYRO_STANDBY = const(0x07)  # of PWR_MGMT_2
_FIFO_ON = const(0x40)  # of USER_CTRL
_FIFO_RESET = const(0x04)
_SELF_CLEARING = const(0x07)
_MOTION = const(0x40)  # of INT_ENABLE and INT_STATUS
_OVERFLOW = const(0x10)
_DATA_READY = const(0x01)
_X_MOTION = const(0x80)  # on the ICM-20602, with Y and Z below it
_ACTIVE_LOW = const(0x80)  # of INT_PIN_CFG
_LATCH = const(0x20)
_WAKE_ON_MOTION = const(0xC0)  # of ACCEL_INTEL_CTRL
_FILTER = const(0x07)  # of CONFIG and ACCEL_CONFIG2 (low-pass), and of ACCEL_CONFIG (high-pass)
_HOLD = const(7)  # the MPU6050's high-pass filter then compares with one sample

_MPU6050, _MPU6500, _ICM20602 = range(3)
_FAMILIES = {0x68: _MPU6050, 0x12: _ICM20602, 0x19: _ICM20602}
# By family.
_POWER_AT_RESET = (0x40, 0x01, 0x41)
_GYRO_START_MS = (60, 70, 100)  # what Linux allows; it reads _UNSETTLED meanwhile
_FIFO_EN_BITS = (  # of ax ay az temperature gx gy gz
    b"\x08\x08\x08\x80\x40\x20\x10",
    b"\x08\x08\x08\x80\x40\x20\x10",
    b"\x08\x08\x08\x18\x10\x10\x10",
)
_UNSETTLED = const(16000)
_MPU6050_CYCLE_MS = (800, 200, 50, 25)

_RESET_MS = const(50)
_RING = const(1023)  # masks a place in the FIFO's memory
_FINEST = const(8)  # counts at the finest range, for one at the widest
_WOM_STEP_MG = const(4)  # of the motion threshold, but on the MPU6050
_ROOM_TEMPERATURE = const(-3920)  # 25 °C
_AVERAGED = b"\x01\x01\x01\x01\x02\x04\x08\x01"  # motion samples, for each low-pass setting
# At the finest ranges: about 10 mg and 1.5 °/s, and noise of 2 mg and 0.1 °/s rms.
_OFFSETS = (160, -110, 200, 190, -130, 70)
_NOISE_BITS = b"\x06\x06\x06\x05\x05\x05"

seed(1)  # so that a run on the simulated clock has the same noise each time


class Chip:
    def __init__(self, world: "World", clock: "Clock", motion: "Any") -> None:
        self._state = world.numbers
        self._registers = world.blocks["registers"]
        self._fifo = world.blocks["fifo"]
        self._reference = world.blocks["reference"]
        self._clock = clock
        self.motion = motion
        self._window = bytearray(SAMPLE_BYTES * max(_AVERAGED))
        self._values = array("i", (0, 0, 0, _ROOM_TEMPERATURE, 0, 0, 0))  # as in the registers
        self._counts_read = 0

    def answers(self) -> bool:
        """Catch up with the clock, and say whether the chip acknowledges its address."""
        now = self._clock.now_ms()
        if self._state.supply_dip:
            self._state.supply_dip = 0
            self._reset()
        self._run_until(now)
        return bool(now >= self._state.ready_ms)

    def interrupt_level(self) -> int:
        """The level of INT. Unless it is latched, its pulses are too short to be seen."""
        self.answers()
        registers = self._registers
        wiring = registers[_INT_PIN_CFG]
        raised = registers[_INT_STATUS] & registers[_INT_ENABLE] and wiring & _LATCH
        return int(bool(raised) != bool(wiring & _ACTIVE_LOW))

    def ms_to_sample(self) -> int:
        due_us = self._state.sampled_us + self._period_us()
        return max(1, int(self._state.sampled_ms + (due_us + 999) // 1000 - self._clock.now_ms()))

    def cycle_ms(self) -> int:
        """The period of the accelerometer's low-power cycle, or 0 if it is not in that."""
        registers, family = self._registers, self._family()
        if registers[_PWR_MGMT_1] & (_SLEEP | _CYCLE) != _CYCLE:
            return 0
        if family == _MPU6050:
            return _MPU6050_CYCLE_MS[registers[_PWR_MGMT_2] >> 6]
        if family == _MPU6500:
            return 4096 >> min(11, registers[_LP_ACCEL_ODR] & 15)
        return 1 + registers[_SMPLRT_DIV]

    def gyro_is_on(self) -> bool:
        registers = self._registers
        stands_by = registers[_PWR_MGMT_2] & _GYRO_STANDBY == _GYRO_STANDBY
        return not (registers[_PWR_MGMT_1] & (_SLEEP | _CYCLE) or stands_by)

    def read(self, register: int, buffer: "Any", count: int) -> None:
        state, registers = self._state, self._registers
        if register == _FIFO_R_W:
            self._read_fifo(buffer, count)
            return
        for i in range(count):
            if register == _FIFO_COUNT:
                self._latch_count()
            buffer[i] = state.who_am_i if register == state.id_register else registers[register]
            if register == _INT_STATUS:
                if state.overflow_flag >= 0:
                    buffer[i] = buffer[i] & ~_OVERFLOW | state.overflow_flag * _OVERFLOW
                registers[register] = 0
            register = register + 1 & _LAST_REGISTER

    def write(self, register: int, value: int) -> None:
        registers = self._registers
        if not self.gyro_is_on():
            self._state.gyro_ready_ms = self._clock.now_ms() + _GYRO_START_MS[self._family()]
        if register == _PWR_MGMT_1 and value & _DEVICE_RESET:
            self._reset()
            self._state.ready_ms = self._clock.now_ms() + _RESET_MS
        elif registers[_PWR_MGMT_1] & _SLEEP and register != _PWR_MGMT_1:
            pass  # asleep, it keeps no setting
        elif register == _USER_CTRL:
            if value & _FIFO_RESET and not (value | registers[register]) & _FIFO_ON:
                self._state.fifo_count = 0
            registers[register] = value & ~_SELF_CLEARING
        elif not (_INT_STATUS <= register < _DATA + _SAMPLE_REGISTERS or register >= _FIFO_COUNT):
            registers[register] = value

    def _family(self) -> int:
        return _FAMILIES.get(self._state.who_am_i, _MPU6500)

    def _period_us(self) -> int:
        registers = self._registers
        base_us = 1000 if 0 < registers[_CONFIG] & _FILTER < _FILTER else 125
        period_us = 1000 * self.cycle_ms() or base_us * (1 + registers[_SMPLRT_DIV])
        return int(period_us * 1000 // self._state.clock_permille)

    def _reset(self) -> None:
        for register in range(_LAST_REGISTER + 1):
            self._registers[register] = 0
        self._registers[_PWR_MGMT_1] = _POWER_AT_RESET[self._family()]
        self._state.fifo_count = 0

    def _run_until(self, now_ms: int) -> None:
        state, registers = self._state, self._registers
        if registers[_PWR_MGMT_1] & _SLEEP:
            state.sampled_ms, state.sampled_us = now_ms, 0
            return
        period_us = self._period_us()
        at_us = state.sampled_ms * 1000 + state.sampled_us
        due = (now_ms * 1000 - at_us) // period_us
        # Older samples than these would leave no trace.
        kept = min(due, state.fifo_bytes // 2 + 1 if registers[_USER_CTRL] & _FIFO_ON else 1)
        if registers[_INT_ENABLE] & _MOTION:
            kept = due
        at_us += (due - kept) * period_us
        for _ in range(kept):
            at_us += period_us
            self._measure(at_us // 1000)
            self._publish()
            self._detect_motion()
        state.sampled_ms, state.sampled_us = at_us // 1000, at_us % 1000

    def _measure(self, at_ms: int) -> None:
        moving, values = self._read_motion(at_ms), self._values
        accel_filter = _CONFIG if self._state.who_am_i == 0x68 else _ACCEL_CONFIG2
        self._sense(0, moving, accel_filter, self._range(_ACCEL_CONFIG))
        if not self.gyro_is_on():
            values[4] = values[5] = values[6] = 0
        elif at_ms < self._state.gyro_ready_ms:
            values[4] = values[5] = values[6] = _UNSETTLED
        else:
            self._sense(3, moving, _CONFIG, self._range(_GYRO_CONFIG))

    def _sense(self, first_axis: int, moving: bool, low_pass: int, widening: int) -> None:
        """Work out the three values of one sensor. `low_pass` is the register of its filter."""
        window, values = self._window, self._values
        gain_permille, noise = self._state.gain_permille, self._state.noise
        cycling = self._registers[_PWR_MGMT_1] & _CYCLE  # then no filter runs: 6 mg of noise, rms
        averaged = 1 if cycling else _AVERAGED[self._registers[low_pass] & _FILTER]
        newest = len(window) - SAMPLE_BYTES
        for axis in range(first_axis, first_axis + 3):
            if moving:
                at, total = newest + 2 * axis, 0
                for _ in range(averaged):
                    total += (window[at] << 8 | window[at + 1]) ^ 0x8000
                    at -= SAMPLE_BYTES
                value = (total - 0x8000 * averaged) * _FINEST // averaged
            else:
                value = COUNTS_PER_G * _FINEST if axis == 2 else 0
            value = value * gain_permille // 1000
            if noise:
                bits = _NOISE_BITS[axis] + (2 if cycling else 0)
                value += _OFFSETS[axis] + getrandbits(bits) - getrandbits(bits)
            value >>= widening
            values[axis + (axis >= 3)] = -32768 if value < -32768 else min(value, 32767)

    def _range(self, register: int) -> int:
        """From 0, the finest, to 3. Each is twice as wide as the one before."""
        return int(self._registers[register]) >> 3 & 3

    def _read_motion(self, at_ms: int) -> bool:
        """Fill the window with the motion's samples up to `at_ms`, if there is any motion."""
        state = self._state
        count = state.motion_count
        if not count:
            return False
        index = max(0, at_ms - state.motion_began_ms) * MOTION_HZ // 1000
        index = index % count if state.motion_loops else min(index, count - 1)
        first = state.motion_first + max(0, index + 1 - len(self._window) // SAMPLE_BYTES)
        self.motion.seek(SAMPLE_BYTES * first)
        self.motion.readinto(self._window)
        return True

    def _publish(self) -> None:
        """Put the values in their registers and in the FIFO, whose oldest bytes may make way."""
        state, registers = self._state, self._registers  # a tuple of four would allocate
        fifo, values = self._fifo, self._values
        queued = registers[_FIFO_EN] if registers[_USER_CTRL] & _FIFO_ON else 0
        bits = _FIFO_EN_BITS[self._family()]
        head = state.fifo_head
        end = head + state.fifo_count
        for i in range(7):
            high = registers[_DATA + 2 * i] = values[i] >> 8 & 0xFF
            low = registers[_DATA + 2 * i + 1] = values[i] & 0xFF
            if queued & bits[i]:
                fifo[end & _RING], fifo[end + 1 & _RING] = high, low
                end += 2
        if end - head > state.fifo_bytes:
            head = end - state.fifo_bytes
            registers[_INT_STATUS] |= _OVERFLOW
        state.fifo_head, state.fifo_count = head & _RING, end - head
        registers[_INT_STATUS] |= _DATA_READY

    def _detect_motion(self) -> None:
        """Compare each axis with the sample before, or with the one that an MPU6050 holds."""
        registers, reference, family = self._registers, self._reference, self._family()
        if family == _MPU6050:
            detects = registers[_ACCEL_CONFIG] & _FILTER and registers[_MOT_DUR]
            holds, step_mg = registers[_ACCEL_CONFIG] & _FILTER == _HOLD, self._state.threshold_mg
        else:
            detects = registers[_ACCEL_INTEL_CTRL] & _WAKE_ON_MOTION == _WAKE_ON_MOTION
            holds, step_mg = False, _WOM_STEP_MG
        counts_per_g = COUNTS_PER_G * _FINEST >> self._range(_ACCEL_CONFIG)
        for axis in range(3):
            if detects:
                before = ((reference[2 * axis] << 8 | reference[2 * axis + 1]) ^ 0x8000) - 0x8000
                steps = registers[_ACCEL_WOM_X_THR + axis if family == _ICM20602 else _MOT_THR]
                if abs(self._values[axis] - before) * 1000 >= steps * step_mg * counts_per_g:
                    flag = _X_MOTION >> axis if family == _ICM20602 else _MOTION
                    registers[_INT_STATUS] |= flag & registers[_INT_ENABLE]
            if not holds:
                reference[2 * axis] = registers[_DATA + 2 * axis]
                reference[2 * axis + 1] = registers[_DATA + 2 * axis + 1]

    def _read_fifo(self, buffer: "Any", count: int) -> None:
        """Once it is empty, the last byte that was read comes again."""
        state, fifo = self._state, self._fifo
        if state.stall_ms:
            self._clock.stall_ms(state.stall_ms)
            state.stall_ms = 0
            self.answers()
        head, held, byte = state.fifo_head, state.fifo_count, state.fifo_last
        for i in range(count):
            if i < held:
                byte = fifo[head + i & _RING]
            buffer[i] = byte
        state.fifo_last = byte
        self._drop(count)

    def _drop(self, count: int) -> int:
        """Take up to `count` bytes out of the FIFO, and say how many it had."""
        state = self._state
        count = min(count, state.fifo_count)
        state.fifo_head = state.fifo_head + count & _RING
        state.fifo_count -= count
        return count

    def _latch_count(self) -> None:
        state = self._state
        if state.stolen_bytes:
            state.stolen_bytes -= self._drop(state.stolen_bytes)
        count = state.fifo_count
        self._counts_read += 1
        if state.torn_every and self._counts_read % state.torn_every == 0 and count >= SAMPLE_BYTES:
            count -= 1 + self._counts_read % (SAMPLE_BYTES - 1)
        self._registers[_FIFO_COUNT], self._registers[_FIFO_COUNT + 1] = count >> 8, count & 0xFF
