"""Whole samples from the FIFO of an MPU6050 or one of its relatives."""

from time import sleep_ms, ticks_add, ticks_diff, ticks_ms

from micropython import const

from handwave.errors import HandwaveError
from handwave.sensors import BURST, GAP, SAMPLE_BYTES, SAMPLE_MS, Sensor

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from machine import I2C

    from handwave.sensors.bus import Bus

MPU6050_ID = const(0x68)
PARTS = {
    MPU6050_ID: "MPU6050",
    0x70: "MPU6500",
    0x71: "MPU9250",
    0x73: "MPU9255",
    0x74: "MPU6515",
    0x98: "ICM-20689",
    0xAF: "ICM-20608",
    0x12: "ICM-20602",
    0x19: "MPU6886",
}
ICM20602_FAMILY = (0x12, 0x19)  # these put the temperature in the middle of every sample

_SMPLRT_DIV = const(0x19)
_CONFIG = const(0x1A)
_GYRO_CONFIG = const(0x1B)
_ACCEL_CONFIG = const(0x1C)
_ACCEL_CONFIG2 = const(0x1D)
_FIFO_EN = const(0x23)
_USER_CTRL = const(0x6A)
_PWR_MGMT_1 = const(0x6B)
_PWR_MGMT_2 = const(0x6C)
_FIFO_COUNT = const(0x72)
_FIFO_R_W = const(0x74)
_WHO_AM_I = const(0x75)

_LOW_PASS_20_HZ = const(4)  # the widest filter below half the rate
_WIDEST_RANGE = const(0x18)  # ±16 g, ±2000 °/s
_RESET = const(0x80)
_GYRO_CLOCK = const(0x01)  # and not asleep
_FIFO_RESET = const(0x04)
_FIFO_ON = const(0x40)
_ACCEL_AND_GYRO = const(0x78)  # the gyroscope has a bit for each axis
_ICM20602_ACCEL_AND_GYRO = const(0x18)

_TEMPERATURE_BYTES = const(2)
_SMALL_FIFO = const(512)
_LARGE_FIFO = const(1008)  # the ICM-20602's; the MPU6050 and the MPU6886 have 16 bytes more
_SPARE_SAMPLES = const(3)  # a FIFO with less room may overflow while it is read
_FILTER_MS = const(60)  # until the filters have forgotten the old ranges
_SETTLE_MS = const(100)  # after power-on, a reset or waking
_SILENCE_MS = const(250)
_START_ATTEMPTS = const(3)
_TRIAL_SAMPLES = const(10)
_SETTINGS = (
    (_CONFIG, _LOW_PASS_20_HZ),
    (_SMPLRT_DIV, SAMPLE_MS - 1),
    (_GYRO_CONFIG, _WIDEST_RANGE),
    (_ACCEL_CONFIG, _WIDEST_RANGE),
)
NO_ANSWER = "stopped answering. Check the wiring."


def _find_chips(i2c: "I2C") -> "list[tuple[int, int]]":
    """(address, ID) of whatever answers, known parts first: a clock chip may sit at 0x68 too."""
    answers = []
    for address in (0x68, 0x69):
        try:
            answers.append((address, i2c.readfrom_mem(address, _WHO_AM_I, 1)[0]))
        except OSError:
            pass
    return sorted(answers, key=lambda answer: (answer[1] not in PARTS, answer[0]))


class InvenSense(Sensor):
    """The built-in driver. Once it has started, it allocates only after a fault."""

    retry_ms = 500  # between two searches for a lost sensor
    capacity = BURST  # of `samples`

    def __init__(self, bus: "Bus") -> None:
        self._bus = bus
        self.pins = bus.pins
        self.samples = bytearray(self.capacity * (SAMPLE_BYTES + _TEMPERATURE_BYTES))
        self._pair = bytearray(2)
        self.address = self.chip_id = 0
        self.faults = {"overflow": 0, "silence": 0, "bus": 0}
        self._silent = False
        self._due = ticks_ms()  # the end of our patience if silent; the next step if recovering
        self._recovery: Iterator[int] | None = None
        for wait_ms in self._start_up(_START_ATTEMPTS):
            sleep_ms(wait_ms)

    def _fetch(self) -> int:
        if self._recovery:
            return self._recover(self._recovery)
        try:
            return self._read_fifo()
        except OSError:  # which errno bad wiring gives varies from board to board
            return self._give_up("bus", NO_ANSWER)

    def _read_fifo(self) -> int:
        began = ticks_ms()
        self._i2c.readfrom_mem_into(self.address, _FIFO_COUNT, self._pair)
        queued = self._pair[0] << 8 | self._pair[1]
        # Only the count tells of an overflow: on some chips the flag is stuck. A count of 512 is a
        # full FIFO on a chip that claims a larger one.
        if queued < self._full and queued != _SMALL_FIFO:
            # A part of a sample is one being written or, if it stays, a lost alignment.
            if queued % self._sample_bytes or not queued:
                return self._wait(began)
            self._silent = False
            count = queued // self._sample_bytes
            if count > BURST:
                count = BURST
            self._i2c.readfrom_mem_into(self.address, _FIFO_R_W, self._bursts[count])
            # Another thread may have held us up between the two reads.
            queued += ticks_diff(ticks_ms(), began) // SAMPLE_MS * self._sample_bytes
            if queued < self._full:
                if self._repack:
                    self._repack(self.samples, count)
                return count
        self._restart_fifo()
        self.faults["overflow"] += 1
        return GAP

    def _wait(self, now: "Any") -> int:
        """No whole sample is there. That is a fault if it lasts."""
        if not self._silent:
            self._silent = True
            self._due = ticks_add(now, _SILENCE_MS)
        elif ticks_diff(now, self._due) > 0:
            return self._give_up("silence", "stopped measuring. Check its supply.")
        return 0

    def _give_up(self, fault: str, how: str) -> int:
        """Count a fault, and start the sensor afresh over the next reads."""
        self.faults[fault] += 1
        self.problem = self._about(how)
        self._recovery = self._start_up(-1)
        self._due = ticks_ms()
        return GAP

    def _recover(self, steps: "Iterator[int]") -> int:
        if ticks_diff(ticks_ms(), self._due) >= 0:
            try:
                wait_ms = next(steps)
                self._due = ticks_add(ticks_ms(), wait_ms)
            except StopIteration:
                self._recovery = None
        return 0

    def _start_up(self, attempts: int) -> "Iterator[int]":
        """Yields the milliseconds to wait between its steps. Negative `attempts` never run out."""
        while True:
            try:
                yield from self._configure()
                self.problem, self._silent = None, False
                return
            except OSError:
                failure = HandwaveError(self._about(NO_ANSWER))
            except HandwaveError as error:
                failure = error
            self.problem = str(failure)
            attempts -= 1
            if attempts == 0:
                raise failure
            yield _SETTLE_MS if attempts > 0 else self.retry_ms

    def _configure(self) -> "Iterator[int]":
        self._i2c = self._bus.open()
        self._identify()
        self._write(_PWR_MGMT_1, _RESET)
        yield _SETTLE_MS
        self._switch_on()
        yield _SETTLE_MS
        self._set_up()
        yield _FILTER_MS
        self._restart_fifo()
        if self.chip_id not in PARTS:
            yield from self._try_out()

    def _switch_on(self) -> None:
        self._write(_PWR_MGMT_1, _GYRO_CLOCK)
        self._write(_PWR_MGMT_2, 0)

    def _set_up(self) -> None:
        if self.chip_id != MPU6050_ID:
            self._write(_ACCEL_CONFIG2, _LOW_PASS_20_HZ)  # the relatives filter each sensor apart
        for register, value in _SETTINGS:
            self._write(register, value)
            self._i2c.readfrom_mem_into(self.address, register, self._pair)
            if self._pair[0] != value:
                raise self._unfit("does not keep its settings")

    def _identify(self) -> None:
        answers = _find_chips(self._i2c)
        if self._recovery:  # with the sensor unplugged, a clock chip must not get its settings
            answers = [found for found in answers if found[0] == self.address or found[1] in PARTS]
        if not answers:
            raise HandwaveError(
                f"No sensor at 0x68 or 0x69 on {self._bus.name}. "
                "Check the wiring, or let `handwave doctor` find the pins."
            )
        self.address, self.chip_id = answers[0]
        self.name = PARTS.get(self.chip_id, "unknown")
        self._sample_bytes, self._repack = SAMPLE_BYTES, None
        if self.chip_id in ICM20602_FAMILY:
            from handwave.kernels.mounting import drop_temperature

            self._sample_bytes, self._repack = SAMPLE_BYTES + _TEMPERATURE_BYTES, drop_temperature
        large = self.chip_id == MPU6050_ID or self.chip_id in ICM20602_FAMILY
        self._full = (_LARGE_FIFO if large else _SMALL_FIFO) - _SPARE_SAMPLES * self._sample_bytes
        view = memoryview(self.samples)  # a slice for each length, as slicing later would allocate
        self._bursts = [view[: count * self._sample_bytes] for count in range(BURST + 1)]

    def _try_out(self) -> "Iterator[int]":
        """See that an unknown chip fills its FIFO at the pace of an MPU6050."""
        began = ticks_ms()
        yield _TRIAL_SAMPLES * SAMPLE_MS
        due = min(ticks_diff(ticks_ms(), began) // SAMPLE_MS, _SMALL_FIFO // self._sample_bytes)
        self._i2c.readfrom_mem_into(self.address, _FIFO_COUNT, self._pair)
        count = (self._pair[0] << 8 | self._pair[1]) // self._sample_bytes
        if not due * 3 // 4 <= count <= due * 5 // 4:
            raise self._unfit("does not measure like an MPU6050")
        self._restart_fifo()
        self.warning = (
            f"The sensor has the unknown ID 0x{self.chip_id:02X}, but works like an MPU6500."
        )

    def _restart_fifo(self) -> None:
        self._write(_FIFO_EN, 0)
        self._write(_USER_CTRL, 0)  # a reset is specified only while the FIFO is off
        self._write(_USER_CTRL, _FIFO_RESET)
        self._write(_USER_CTRL, _FIFO_ON)
        newer = self.chip_id in ICM20602_FAMILY
        self._write(_FIFO_EN, _ICM20602_ACCEL_AND_GYRO if newer else _ACCEL_AND_GYRO)
        self._silent = False

    def _write(self, register: int, value: int) -> None:
        self._pair[0], self._pair[1] = register, value
        self._i2c.writeto(self.address, self._pair)  # writeto_mem allocates on newer builds

    def _about(self, how: str) -> str:
        return (
            f"The sensor with ID 0x{self.chip_id:02X} at 0x{self.address:02X} "
            + f"on {self._bus.name} {how}"
        )

    def _unfit(self, how: str) -> HandwaveError:
        return HandwaveError(self._about(how + ". Check its supply, or try another MPU6050."))
