"""The board's part in `handwave selftest`. It runs the firmware that the test has deployed."""

import binascii
import gc
from time import sleep_ms, ticks_diff, ticks_ms

import hw_files as files
import machine
from hw_paths import SLEEP_RESULT, TABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from handwave.sensors import Sensor
    from handwave.sensors.low_power import LowPower

_AWAY_MS = 2200  # the largest FIFO holds 1.7 s
_RECOVERY_MS = 5000
_SLEEP_MS = 300
_AWAIT_INT_MS = 2000  # in a deep sleep, the sensor measures 4 or 5 times a second
_RESET = b"\x6b\x80"  # to the sensor's register PWR_MGMT_1

_held: "dict[str, Any]" = {}


def kernel_answer(module: str) -> int:
    from handwave.selfcheck import answer

    return answer(module)


def recover(fault: str) -> "tuple[bool, int, str]":
    """Bring about a fault. Returns whether it was noticed, the ms until samples came again, and
    one of those in base64, which is empty if none came."""
    from handwave.sensors import open_sensor
    from handwave.sensors.bus import Bus

    sensor: Any = open_sensor()
    if fault == "reset":
        Bus().open().writeto(sensor.address, _RESET)
    else:
        sleep_ms(_AWAY_MS)
    return _await_samples(sensor)


def _await_samples(sensor: "Sensor") -> "tuple[bool, int, str]":
    from handwave.sensors import SAMPLE_BYTES, SAMPLE_MS

    began, noticed, sample = ticks_ms(), False, b""
    while not sample and ticks_diff(ticks_ms(), began) < _RECOVERY_MS:
        count = sensor.read()
        noticed = noticed or count < 0
        if noticed and count > 0:
            sample = bytes(sensor.samples[:SAMPLE_BYTES])
        sleep_ms(SAMPLE_MS)
    return noticed, ticks_diff(ticks_ms(), began), binascii.b2a_base64(sample).decode().strip()


def begin_take() -> None:
    from handwave.pipeline import Pipeline
    from handwave.table import hwt

    _held.clear()
    gc.collect()
    _held["pipeline"] = Pipeline(hwt.load(TABLE))


def feed(is_last: bool, samples: bytes) -> "list[dict[str, object]]":
    """The events of some whole samples, which go in as a sensor's bursts would."""
    from handwave.sensors import BURST, SAMPLE_BYTES

    pipeline, data, events = _held["pipeline"], bytearray(samples), []
    for at in range(0, len(data), BURST * SAMPLE_BYTES):
        burst = data[at : at + BURST * SAMPLE_BYTES]
        pipeline.feed(burst, len(burst) // SAMPLE_BYTES)
        ends = is_last and at + len(burst) == len(data)
        while event := pipeline.next_event() or (ends and pipeline.finish()):
            events.append({name: getattr(event, name) for name in event.FIELDS})
    return events


def _dozing_sensor() -> "LowPower":
    from handwave.sensors.bus import Bus
    from handwave.sensors.low_power import LowPower

    sensor = LowPower(Bus())
    sleep_ms(sensor.wait_ms)
    sensor.read()
    sensor.doze()
    return sensor


def try_light_sleep() -> None:
    """Doze, sleep lightly and wake, with the sensor lying still. Raises if anything goes wrong."""
    from handwave.errors import HandwaveError

    sensor, began = _dozing_sensor(), ticks_ms()
    machine.lightsleep(_SLEEP_MS)
    if ticks_diff(ticks_ms(), began) < _SLEEP_MS // 2:
        raise HandwaveError("The chip woke from light sleep at once. Reset it, and try again.")
    sensor.read()
    if not sensor.dozing:
        raise HandwaveError(sensor.problem or "The sensor woke by itself. Let it lie still.")
    sensor.rouse()
    sleep_ms(sensor.wait_ms)
    if sensor.read() <= 0:
        raise HandwaveError("The sensor gave no samples after its doze. Try another.")


def int_reaches(gpio: int) -> bool:
    from handwave.power import wake_pin

    return _dozing_sensor().signals(wake_pin(gpio))


def _wake_by_noise(gpio: int) -> None:
    """As before any deep sleep, but the sensor takes its own noise for motion."""
    from handwave.power import wake_on, wake_pin

    sensor = _dozing_sensor()
    sensor.doze(slowly=True)
    wake_on(wake_pin(gpio))
    sensor.set_threshold(0)


def sleep_and_wake(lightly_too: bool, wake: "int | None") -> None:
    """Ends in a restart. A native USB port may not outlast sleep, so the result goes to a file."""
    try:
        _held.clear()
        result = ""
        try:
            if lightly_too:
                try_light_sleep()
        except Exception as error:
            result = str(error) or type(error).__name__
        files.make_parent(SLEEP_RESULT)
        with open(SLEEP_RESULT, "w") as file:
            file.write(result)
        if wake is not None:
            _wake_by_noise(wake)
        machine.deepsleep(_SLEEP_MS if wake is None else _AWAIT_INT_MS)
    finally:
        machine.reset()
