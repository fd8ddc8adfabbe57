"""The Recognizer, which joins a sensor to a pipeline and knows when to poll them."""

import os
import sys
import time
from collections import deque

from handwave.errors import HandwaveError
from handwave.event import Event
from handwave.pipeline import Pipeline
from handwave.sensors import BURST, SAMPLE_MS, open_sensor
from handwave.table import Table, hwt
from handwave.table.search import Search
from handwave.viper import collect, const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from machine import I2C

    from handwave.outputs import Output
    from handwave.sensors import Sensor
    from handwave.teach.lesson import Editor, Lesson
    from handwave.timer import ListeningTimer

    _Output = TypeVar("_Output", bound=Output)

_QUEUED = const(16)  # events that can wait for a slow program; one more drops the oldest
_ENOENT = const(2)
_RAM_IS_FULL = const("The table is unchanged: the RAM is too full to edit it.")


class Recognizer:
    """Names the gestures of `table`, a Table or the path of one. Use `for`, `async for` or `poll`.

    The sensor is on the pins `scl` and `sda`, by default those remembered on the board, or on the
    program's own bus `i2c`; or it is a `Feed`. Its faults do not raise: they drop the gesture under
    way, and show in `sensor.faults` and `sensor.problem`.

    Every event is the same object, filled in anew: keep `event.copy()`.
    """

    _latest_timer: "ListeningTimer | None" = None

    def __init__(
        self,
        table: "Table | str" = "gestures.hwt",
        *,
        scl: "int | None" = None,
        sda: "int | None" = None,
        i2c: "I2C | None" = None,
        sensor: "Sensor | None" = None,
        refusals: bool = False,
        marked: bool = False,
        button: "int | None" = None,
        create: bool = False,
        strictness: "str | None" = None,
        timer: "int | str | None" = "last",
        sleep: bool = False,
        wake: "int | None" = None,
        on_sleep: "Callable[[], object] | None" = None,
        search: "type[Search]" = Search,
    ) -> None:
        if search is Search and sys.implementation.name != "micropython":
            raise HandwaveError("Pass search=HostSearch, from handwave_host.learn.search.")
        if not (isinstance(table, str) or hasattr(table, "labels")):
            raise HandwaveError("Give table as a file's name.")
        if not (sensor is None or hasattr(sensor, "faults")):
            raise HandwaveError("Give sensor as a handwave.Feed(rate_hz), and put samples in that.")
        if self._latest_timer:  # an earlier recogniser must not read a sensor that is being set up
            self._latest_timer.stop()
        self.refusals = refusals
        self.lesson: Lesson | None
        self._search = search
        self._path = table if isinstance(table, str) else None
        collect()  # so that what is kept fills the heap's holes, and leaves its free end whole
        table = _load(table, create) if isinstance(table, str) else table
        if strictness is not None:
            table.choose_strictness(strictness)
        # The large buffers come first, while the heap is still in one piece.
        self._use(Pipeline(table, search, marked or button is not None))
        self._queue: deque[object] = deque((), _QUEUED * len(Event.FIELDS))  # noqa: RUF037
        self._event = Event()
        self._outputs: list[Output] = []
        self._held = self._busy = False
        self._power = self._button = self._timer = None

        collect()
        sleeps, driver = sleep or wake is not None, None
        if sleeps:
            from handwave.sensors.low_power import LowPower

            driver = LowPower
        self.sensor = sensor or open_sensor(scl, sda, i2c, built_in=driver)
        if self.sensor.warning:
            print(self.sensor.warning)
        if table.labels and table.has_gyro and not self.sensor.has_gyro:
            raise HandwaveError("This table needs a gyroscope. Train one from takes without it.")
        if search is Search:
            _check_kernels()
        self._pins = dict.fromkeys(self.sensor.pins, "sensor")
        if button is not None:
            from handwave.pins import open_button

            self._claim(button, "button")
            self._button = open_button(button)
        if sleeps:
            from handwave.power import power_for

            self._claim(wake, "wake pin")
            self._power = power_for(self.sensor, wake, self._outputs, on_sleep)
        self.woken = bool(self._power and self._power.woken)
        # By default there is no timer where it could interrupt the program's use of a bus or feed.
        if timer is not None and not (timer == "last" and (i2c or sensor)):
            from handwave.timer import ListeningTimer

            period_ms = SAMPLE_MS if self._button else self.sensor.wait_ms
            self._timer = Recognizer._latest_timer = ListeningTimer(timer, period_ms)
            self._on_timer = self._listen_meanwhile  # binding it later would allocate

    def attach(self, output: "_Output") -> "_Output":
        """Give an output its turns in `poll`, and its rest in sleep. Returns it."""
        if not hasattr(output, "pins"):
            raise HandwaveError("Attach an output from handwave.outputs.")
        for pin in output.pins:
            self._claim(pin, "output")
        self._outputs.append(output)
        return output

    def _claim(self, pin: "Any", part: str) -> None:
        if pin is not None and (owner := self._pins.setdefault(pin, part)) != part:
            raise HandwaveError(f"GPIO {pin} is the {owner}'s. Use another for the {part}.")

    def poll(self) -> "Event | None":
        """The next event, or None if there is none yet."""
        try:
            if self._timer is not None:
                self._timer.renew(self._on_timer)
            event = self._listen(True)
            if self._outputs and not event:
                self._poll_outputs()
            return event
        except BaseException:
            self.close()
            raise

    # These steps are small, since MicroPython searches the heap for a large function's frame.

    def _poll_outputs(self) -> None:
        for output in self._outputs:
            output.poll()

    def _listen(self, polled: bool = False) -> "Event | None":
        """Queue the events of the samples that have gathered. If `polled`, return the oldest."""
        if self._busy:  # a callback has come in between
            return None
        self._busy = True
        try:
            self._catch_up(polled)
            return self._dequeue() if polled and self._queue else None
        finally:
            self._busy = False

    def _catch_up(self, polled: bool) -> None:
        count = BURST  # after a full burst, more samples may be ready
        while count >= BURST:
            count, stage = self.sensor.read(), self.lesson or self.pipeline
            if count > 0:
                stage.feed(self.sensor.samples, count)
                while event := stage.next_event():
                    self._enqueue(event)
            elif count:
                stage.gap()
        if self.pipeline.marks:
            if self._button:
                self._held = not self._button()
            (self.lesson or self.pipeline).mark(self._held)
        if polled and self._power:
            self._power.update(bool(self._queue), self._held or self.pipeline.moving())

    def _enqueue(self, event: Event) -> None:
        if self.refusals or event.label is not None:
            for field in Event.FIELDS:
                self._queue.append(getattr(event, field))

    def _dequeue(self) -> Event:
        for field in Event.FIELDS:
            setattr(self._event, field, self._queue.popleft())
        return self._event

    def _listen_meanwhile(self) -> None:
        if not self.lesson:  # a lesson calls the program back, which a timer must not do
            self._listen()

    def close(self) -> None:
        """Stop the timer, until the next `poll`."""
        if self._timer:
            self._timer.stop()

    def wait_ms(self) -> int:
        """How long the next `poll` can wait without making an event more than 50 ms late."""
        if self._queue:
            return 0
        longest_ms = self.sensor.wait_ms
        if self._power and self._power.dozing:
            return longest_ms
        wait_ms = (1 if self.pipeline.marks else (self.lesson or self.pipeline).wait) * SAMPLE_MS
        return wait_ms if wait_ms < longest_ms else longest_ms

    def wait(self, patient: bool = False) -> None:
        """Sleep until it is time for the next `poll`. With `sleep=True`, that is a light sleep.

        If `patient`, it waits up to a second longer while the sensor dozes.
        """
        try:
            if patient and self._power:
                self._power.watch_sensor()
            if not (self._power and self._power.nap(self.wait_ms())):
                time.sleep_ms(self.wait_ms())
        except BaseException:
            self.close()
            raise

    def mark(self, held: object) -> None:
        """Say whether a gesture is under way, as a held button does. `poll` gives its event."""
        if not self.pipeline.marks:
            raise HandwaveError("To mark gestures, make the Recognizer with marked=True.")
        if bool(held) != self._held:
            self._held = bool(held)
            self._listen()

    def teach(
        self, label: str, takes: int = 3, on_take: "Callable[[int], object] | None" = None
    ) -> None:
        """Learn `label` from the next `takes` gestures that are alike, and save the table.

        It returns at once: the lesson goes on within `poll`, which gives no events meanwhile.
        After each gesture `on_take` gets the number still wanted, and 0 once the table is saved.
        """
        self.close()  # the timer must not meet arrays that are being moved
        try:
            collect()
            from handwave.teach import make_room

            make_room(self.table.one_shot)
            from handwave.teach.lesson import Lesson

            self.lesson = Lesson(self._editor(), label, takes, on_take, self.sensor.has_gyro)
        except MemoryError:
            raise HandwaveError(_RAM_IS_FULL)

    def stop_teaching(self) -> None:
        """Give up the lesson, if there is one. The table stays as it was."""
        if self.lesson:
            self.lesson.give_up()

    def forget(self, label: str) -> None:
        """Take a gesture out of the table, and save that."""
        self.close()  # the timer must not meet a pipeline that is half replaced
        try:
            self._editor().forget(label)
        except MemoryError:
            raise HandwaveError(_RAM_IS_FULL)

    def _editor(self) -> "Editor":
        from handwave.teach.lesson import Editor

        return Editor(self.pipeline, self._search, self._path, self._use)

    def _use(self, pipeline: Pipeline) -> None:
        self.pipeline, self.table = pipeline, pipeline.table
        self.lesson = None

    def __iter__(self) -> "Recognizer":
        return self

    def __next__(self) -> "Event":
        while (event := self.poll()) is None:
            self.wait(not self.pipeline.marks)
        return event

    __aiter__ = __iter__

    async def __anext__(self) -> "Event":
        import asyncio  # costs RAM, so only for programs that use it

        while (event := self.poll()) is None:
            napped = self._power and self._power.nap(self.wait_ms())
            await asyncio.sleep_ms(0 if napped else self.wait_ms())
        return event


def _load(path: str, create: bool) -> Table:
    try:
        os.stat(path)
    except OSError as error:
        if create and error.errno == _ENOENT:
            return Table()
    return hwt.load(path)


def _check_kernels() -> None:
    """Check the kernels in use, if the board compiled them. A deployment has checked its own."""
    if sys.modules["handwave.kernels"].__file__.endswith(".py"):  # type: ignore[union-attr]
        from handwave.selfcheck import KNOWN, check

        check(*[name for name in KNOWN if "handwave.kernels." + name in sys.modules])
