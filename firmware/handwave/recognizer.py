"""Gestures from a sensor: the driver and the pipeline, wired together."""

from time import sleep_ms

from micropython import const

from handwave.bus import Bus, SharedBus
from handwave.kernels.segment import PEAK
from handwave.mpu6050 import BURST, MPU6050
from handwave.pipeline import Pipeline
from handwave.table import Table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from machine import I2C

    from handwave.event import Event

_MOVING_MS = const(50)
_RESTING_MS = const(170)  # what gathers meanwhile fits one burst


class Recognizer:
    """Names the gestures of `table`, a Table or the path of one. Use `for`, `async for` or `poll`.

    The sensor is on the pins `scl` and `sda`, by default those remembered on the board, or on the
    program's own bus `i2c`. With `refusals`, refused motion gives events too, whose label is None.
    Every event is the same object, filled in anew: keep `event.copy()`.

    Sensor faults do not raise. They drop the gesture under way, and show in `sensor.faults` and
    `sensor.problem` until the sensor is back.
    """

    def __init__(
        self,
        table: "Table | str" = "gestures.hwt",
        *,
        scl: "int | None" = None,
        sda: "int | None" = None,
        i2c: "I2C | None" = None,
        refusals: bool = False,
    ) -> None:
        if isinstance(table, str):
            table = Table.load(table)
        self.table = table
        self.refusals = refusals
        self._pipeline = Pipeline(table)
        bus = Bus(scl, sda) if i2c is None else SharedBus(i2c)
        self.sensor = MPU6050(bus, table.rate_hz, table.accel_range, table.gyro_range)
        self._fed = False
        # No gesture can begin and end within its closing pause, so this delays none.
        pause_ms = table.pause_samples * 1000 // table.rate_hz
        self._resting_ms = max(_MOVING_MS, min(_RESTING_MS, pause_ms))
        if self.sensor.warning:
            print(self.sensor.warning)

    def poll(self) -> "Event | None":
        """The next event, or None if there is none yet. Call it at least twice a second."""
        pipeline = self._pipeline
        count = BURST  # a full burst may have left samples behind
        while True:
            while self._fed:
                event = pipeline.next_event()
                if event is None:
                    self._fed = False
                elif self.refusals or event.label is not None:
                    return event
            if count < BURST:
                return None
            count = self.sensor.read()
            if count > 0:
                pipeline.feed(self.sensor.samples, count)
                self._fed = True
            elif count:
                pipeline.gap()

    def wait_ms(self) -> int:
        """How long the next `poll` can wait without making an event more than 50 ms late."""
        return _MOVING_MS if self._pipeline.segmenter.state[PEAK] else self._resting_ms

    def __iter__(self) -> "Recognizer":
        return self

    def __next__(self) -> "Event":
        while (event := self.poll()) is None:
            sleep_ms(self.wait_ms())
        return event

    def __aiter__(self) -> "Recognizer":
        return self

    async def __anext__(self) -> "Event":
        import asyncio  # costs RAM, so only for programs that use it

        while (event := self.poll()) is None:
            await asyncio.sleep_ms(self.wait_ms())
        return event
