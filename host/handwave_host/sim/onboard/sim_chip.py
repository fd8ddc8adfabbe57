"""An MPU6050 at the level of its registers, after the register map, revision 4.2.

Where the documents leave a behaviour open, this takes the one that is harder on a driver.
Nothing here allocates, so that the firmware can run on it with the heap locked.
"""

from array import array
from random import getrandbits

from micropython import const
from sim_layout import COUNTS_PER_G, MOTION_HZ

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sim_world import RealClock, SimulatedClock, World

_SMPLRT_DIV = const(0x19)
_CONFIG = const(0x1A)
_GYRO_CONFIG = const(0x1B)
_ACCEL_CONFIG = const(0x1C)
_ACCEL_CONFIG2 = const(0x1D)
_FIFO_EN = const(0x23)
_INT_STATUS = const(0x3A)
_DATA = const(0x3B)
_USER_CTRL = const(0x6A)
_PWR_MGMT_1 = const(0x6B)
_FIFO_COUNT = const(0x72)
_FIFO_R_W = const(0x74)
_WHO_AM_I = const(0x75)

_RESET_MS = const(50)
_ROOM_TEMPERATURE = const(-3920)  # 25 °C
_FIFO_EN_BITS = b"\x08\x08\x08\x80\x40\x20\x10"  # of ax ay az temperature gx gy gz
_AVERAGED = b"\x01\x01\x01\x01\x02\x04\x08\x01"  # motion samples, for each low-pass setting
# At the finest ranges: about 10 mg and 1.5 °/s, and noise of 2 mg and 0.1 °/s rms.
_OFFSETS = (160, -110, 200, 190, -130, 70)
_NOISE_BITS = b"\x06\x06\x06\x05\x05\x05"


class Chip:
    def __init__(self, world: "World", clock: "RealClock | SimulatedClock", motion: "Any") -> None:
        self._state = world.numbers
        self._registers = world.blocks["registers"]
        self._fifo = world.blocks["fifo"]
        self._clock = clock
        self.motion = motion
        self._window = bytearray(12 * max(_AVERAGED))
        self._values = array("i", (0,) * 7)
        self._counts_read = 0

    def answers(self) -> bool:
        """Catch up with the clock, and say whether the chip acknowledges its address."""
        now = self._clock.now_ms()
        if self._state.supply_dip:
            self._state.supply_dip = 0
            self._reset()
        self._run_until(now)
        return bool(now >= self._state.ready_ms)

    def read(self, register: int, buffer: "Any", count: int) -> None:
        state, registers = self._state, self._registers
        if register == _FIFO_R_W and state.stall_ms:
            self._clock.sleep_ms(state.stall_ms)
            state.stall_ms = 0
            self.answers()
        for i in range(count):
            if register == _FIFO_R_W:
                buffer[i] = self._pop()
                continue
            if register == _FIFO_COUNT:
                self._latch_count()
            buffer[i] = state.who_am_i if register == _WHO_AM_I else registers[register]
            if register == _INT_STATUS:
                if state.overflow_flag >= 0:
                    buffer[i] = buffer[i] & ~0x10 | state.overflow_flag << 4
                registers[register] = 0
            register = register + 1 & 0x7F

    def write(self, register: int, value: int) -> None:
        registers = self._registers
        if register == _PWR_MGMT_1 and value & 0x80:
            self._reset()
            self._state.ready_ms = self._clock.now_ms() + _RESET_MS
        elif registers[_PWR_MGMT_1] & 0x40 and register != _PWR_MGMT_1:
            pass  # asleep
        elif register == _USER_CTRL:
            if value & 0x04 and not (value | registers[register]) & 0x40:
                self._state.fifo_count = 0
            registers[register] = value & ~0x07
        elif not (_INT_STATUS <= register < _DATA + 14 or register >= _FIFO_COUNT):
            registers[register] = value

    def _reset(self) -> None:
        for register in range(128):
            self._registers[register] = 0
        self._registers[_PWR_MGMT_1] = 0x40 if self._state.who_am_i == 0x68 else 0x01
        self._state.fifo_count = 0

    def _run_until(self, now_ms: int) -> None:
        state, registers = self._state, self._registers
        if registers[_PWR_MGMT_1] & 0x40:
            state.sampled_ms, state.sampled_us = now_ms, 0
            return
        base_us = 1000 if 0 < registers[_CONFIG] & 7 < 7 else 125
        period_us = base_us * (1 + registers[_SMPLRT_DIV]) * 1000 // state.clock_permille
        at_us = state.sampled_ms * 1000 + state.sampled_us
        due = (now_ms * 1000 - at_us) // period_us
        # Older samples than these would leave no trace.
        kept = min(due, state.fifo_bytes // 2 + 1 if registers[_USER_CTRL] & 0x40 else 1)
        at_us += (due - kept) * period_us
        for _ in range(kept):
            at_us += period_us
            self._measure(at_us // 1000)
            self._publish()
        state.sampled_ms, state.sampled_us = at_us // 1000, at_us % 1000

    def _measure(self, at_ms: int) -> None:
        state, registers, window = self._state, self._registers, self._window
        moving = self._read_motion(at_ms)
        accel_filter = _CONFIG if state.who_am_i == 0x68 else _ACCEL_CONFIG2
        for axis in range(6):
            gyro = axis >= 3
            value = COUNTS_PER_G * 8 if axis == 2 else 0
            if moving:
                averaged = _AVERAGED[registers[_CONFIG if gyro else accel_filter] & 7]
                value = 0
                for back in range(averaged):
                    i = len(window) - 12 * (back + 1) + 2 * axis
                    value += ((window[i] << 8 | window[i + 1]) ^ 0x8000) - 0x8000
                value = value * 8 // averaged
            value = value * state.gain_permille // 1000
            if state.noise:
                bits = _NOISE_BITS[axis]
                value += _OFFSETS[axis] + getrandbits(bits) - getrandbits(bits)
            value >>= registers[_GYRO_CONFIG if gyro else _ACCEL_CONFIG] >> 3 & 3
            self._values[axis + gyro] = max(-32768, min(32767, value))
        self._values[3] = _ROOM_TEMPERATURE

    def _read_motion(self, at_ms: int) -> bool:
        state = self._state
        count = state.motion_count
        if not count:
            return False
        index = max(0, at_ms - state.motion_began_ms) * MOTION_HZ // 1000
        index = index % count if state.motion_loops else min(index, count - 1)
        self.motion.seek(12 * state.motion_first + max(0, 12 * (index + 1) - len(self._window)))
        self.motion.readinto(self._window)
        return True

    def _publish(self) -> None:
        registers = self._registers
        queued = registers[_FIFO_EN] if registers[_USER_CTRL] & 0x40 else 0
        for i in range(7):
            high, low = self._values[i] >> 8 & 0xFF, self._values[i] & 0xFF
            registers[_DATA + 2 * i], registers[_DATA + 2 * i + 1] = high, low
            if queued & _FIFO_EN_BITS[i]:
                self._push(high)
                self._push(low)
        registers[_INT_STATUS] |= 0x01

    def _push(self, byte: int) -> None:
        state = self._state
        self._fifo[state.fifo_head + state.fifo_count & 1023] = byte
        if state.fifo_count < state.fifo_bytes:
            state.fifo_count += 1
        else:
            state.fifo_head = state.fifo_head + 1 & 1023
            self._registers[_INT_STATUS] |= 0x10

    def _pop(self) -> int:
        state = self._state
        if state.fifo_count:
            state.fifo_last = self._fifo[state.fifo_head]
            state.fifo_head = state.fifo_head + 1 & 1023
            state.fifo_count -= 1
        return int(state.fifo_last)

    def _latch_count(self) -> None:
        state = self._state
        while state.stolen_bytes and state.fifo_count:
            state.stolen_bytes -= 1
            self._pop()
        count = state.fifo_count
        self._counts_read += 1
        if state.torn_every and self._counts_read % state.torn_every == 0 and count >= 12:
            count -= 1 + self._counts_read % 11
        self._registers[_FIFO_COUNT], self._registers[_FIFO_COUNT + 1] = count >> 8, count & 0xFF
