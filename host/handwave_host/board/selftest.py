"""A test of the firmware on a board that lies still, for all that no simulation can show."""

import base64
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from itertools import zip_longest

import numpy as np

from handwave.errors import HandwaveError
from handwave.event import Event
from handwave.selfcheck import KNOWN
from handwave.sensors import SAMPLE_BYTES
from handwave.sensors.settings import PATH as SETTINGS
from handwave.table import Table, hwt
from handwave_host.board import build
from handwave_host.board.connection import Connection, ConnectionLost, connect
from handwave_host.board.doctor import Check, builtin_checks, micropython
from handwave_host.board.doctor.driver import driver_checks
from handwave_host.board.install import Deployment, install, require_clear_way
from handwave_host.board.live import in_units
from handwave_host.board.onboard import hw_paths as paths
from handwave_host.board.prompts import Say, unheard
from handwave_host.board.repl import PATIENCE_S
from handwave_host.board.sensor_choice import DRIVER_PATH, SensorChoice
from handwave_host.board.transfer import FLASH_S, digests, download, put, upload
from handwave_host.files import PathLike
from handwave_host.learn import replay
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.take import Take
from handwave_host.text import counted, listed

_BOOT = "/boot.py"
_LIBRARY = paths.PACKAGE.rpartition("/")[0]
_MOVED = (paths.PACKAGE, paths.TABLE, paths.PROGRAM, paths.RECORDER)
_COPIED = (SETTINGS, DRIVER_PATH)  # the test needs what they say, and may change it
_ASIDE = ".before-test"
_WOKE, _NOT_YET = f"{paths.SCRATCH}/woke", f"{paths.SCRATCH}/not-yet"
_FEED_BYTES = 128 * SAMPLE_BYTES  # the board has little RAM beside its pipeline
_GRAVITY_ERROR_G = 0.5  # a sensor left at its narrowest range would seem to read 8 g
_FAULTS = {"overflow": "its FIFO overflowed", "reset": "it was reset"}


def selftest(
    table: Table,
    takes: Sequence[Take],
    port: str | None = None,
    *,
    scl: int | None = None,
    sda: int | None = None,
    sensor: PathLike | None = None,
    wake: int | None = None,
    say: Say = unheard,
) -> Generator[Check]:
    """Deploy `table` for a trial, feed `takes` through it, and yield each finding as it comes.

    The board's own files are set aside meanwhile. Whatever restarts the board puts them back, so
    neither Ctrl-C nor a pulled cable leaves the test on it. With `wake`, the GPIO of the sensor's
    INT, that pin must end the deep sleep.
    """
    step = "port"
    try:
        choice = SensorChoice.of(scl, sda, sensor)
        with connect(port, say) as board:
            yield Check(
                step, "ok", f"{board.port} (native USB)" if board.repl.native_usb else board.port
            )
            step = "MicroPython"
            yield micropython.version_check(board.system, board.repl.native_usb)
            step = "deploy"
            require_clear_way(board)
            before, had_library = _state(board), board.call("hw_files.exists", _LIBRARY)
            _set_aside(board)
            yield _deploy(board, table, choice)
            upload(board, {_NOT_YET: b""})
            board.start_afresh()  # only a reset frees the machine code that the deployment tried
            step = "sensor"
            has_driver = choice.apply(board)
            trials: dict[str, Callable[[], Iterator[Check]]] = {
                "fetch": partial(_fetch, board, table),
                "kernels": partial(_kernels, board),
                "events": partial(_events, board, table, takes),
                "sensor": partial(_sensor, board, choice, has_driver, say),
            }
            for step, trial in trials.items():
                yield from _whatever_happens(step, trial)
            if wake is not None:
                [wire] = _whatever_happens("INT", partial(_int_wire, board, wake, has_driver))
                yield wire
                wake = wake if wire.status == "ok" else None
            step = "sleep"
            board.load("hw_selftest")
            board.restart(f"hw_selftest.sleep_and_wake({not has_driver}, {wake})", PATIENCE_S)
            board.repl.await_reboot()  # the one that follows the putting back
        with connect(port, say) as board:
            yield from _sleep(board, has_driver, wake)
            step = "files"
            yield _restored(board, before, had_library)
    except HandwaveError as error:
        yield Check(step, "failed", str(error))


def _whatever_happens(name: str, trial: Callable[[], Iterator[Check]]) -> Iterator[Check]:
    """One trial's failure does not end the others, as long as the board is there."""
    try:
        yield from trial()
    except ConnectionLost:
        raise
    except HandwaveError as error:
        yield Check(name, "failed", str(error))


def _state(board: Connection) -> dict[str, str]:
    touched = (_BOOT, *_MOVED, *_COPIED)
    return digests(board, *touched, *(path + _ASIDE for path in touched))


def _set_aside(board: Connection) -> None:
    existed = {path: board.call("hw_files.exists", path) for path in (_BOOT, *_MOVED, *_COPIED)}
    if existed[_BOOT]:
        board.call("hw_files.copy_whole", _BOOT, _BOOT + _ASIDE)
    call = f"\nrestore{existed, _ASIDE, paths.SCRATCH, _WOKE, _NOT_YET!r}\n"
    put(board, _BOOT, (build.ONBOARD / "hw_restore.py").read_bytes() + call.encode())
    for path in (*_MOVED, *_COPIED):
        if existed[path]:
            how = "os.rename" if path in _MOVED else "hw_files.copy_whole"
            board.call(how, path, path + _ASIDE)


def _deploy(board: Connection, table: Table, choice: SensorChoice) -> Check:
    began, result = time.monotonic(), Deployment(board.port)
    install(board, {paths.TABLE: bytes(hwt.to_bytes(table))}, choice, result)
    files = counted(len(result.copied), "file")
    return Check("deploy", "ok", f"{files} copied and verified in {time.monotonic() - began:.0f} s")


def _fetch(board: Connection, table: Table) -> Iterator[Check]:
    data = download(board, paths.TABLE)
    if data != hwt.to_bytes(table):
        raise HandwaveError("The table came back changed.")
    yield Check("fetch", "ok", f"the table came back whole, {len(data):,} bytes")


def _kernels(board: Connection) -> Iterator[Check]:
    answers = {module: board.call("hw_selftest.kernel_answer", module) for module in KNOWN}
    if wrong := [f"{m} (0x{answer:08X})" for m, answer in answers.items() if answer != KNOWN[m]]:
        raise HandwaveError(f"Wrong answers from {', '.join(wrong)}.")
    yield Check("kernels", "ok", f"known answers from {', '.join(KNOWN)}")


def _events(board: Connection, table: Table, takes: Sequence[Take]) -> Iterator[Check]:
    count = 0
    for take in takes:
        expected = [
            {name: getattr(event, name) for name in Event.FIELDS}
            for _, event in replay(table, [take])
        ]
        board.call("hw_selftest.begin_take")
        data, found = bytes(fifo_bytes(take)), []
        for at in range(0, len(data), _FEED_BYTES):
            is_last = at + _FEED_BYTES >= len(data)
            found += board.call("hw_selftest.feed", is_last, data=data[at : at + _FEED_BYTES])
        if found != expected:
            ours, theirs = next((a, b) for a, b in zip_longest(expected, found) if a != b)
            raise HandwaveError(f"For {take.name}, the board gave {theirs}, and not {ours}.")
        count += len(found)
    text = f"{counted(count, 'event')} from {counted(len(takes), 'take')}, all as on this computer"
    yield Check("events", "ok", text)


def _sensor(board: Connection, choice: SensorChoice, has_driver: bool, say: Say) -> Iterator[Check]:
    if has_driver:
        yield from driver_checks(board, say, with_axes=False)
        return
    for check in builtin_checks(board, choice, say):
        yield check
        if check.status == "failed":
            return
    for fault, what in _FAULTS.items():
        noticed, ms, sample = board.call("hw_selftest.recover", fault)
        if not sample:
            how = "gave no more samples" if noticed else "was not noticed to have a gap"
            yield Check("recovery", "failed", f"After {what}, the sensor {how}.")
            continue
        gravity_g = np.linalg.norm(in_units(base64.b64decode(sample))[0, :3])
        if abs(gravity_g - 1) < _GRAVITY_ERROR_G:
            yield Check("recovery", "ok", f"samples again {ms} ms after {what}")
        else:
            yield Check("recovery", "failed", f"After {what}, the sensor read {gravity_g:.2f} g.")


def _int_wire(board: Connection, gpio: int, has_driver: bool) -> Iterator[Check]:
    if has_driver:
        yield Check("INT", "note", "not tried: with a driver, the board stays awake")
    elif board.call("hw_selftest.int_reaches", gpio):
        yield Check("INT", "ok", f"the sensor's motion interrupt reaches GPIO {gpio}")
    else:
        raise HandwaveError(f"The sensor's INT does not reach GPIO {gpio}. Check that wire.")


def _sleep(board: Connection, has_driver: bool, wake: int | None) -> Iterator[Check]:
    if has_driver:
        yield Check("light sleep", "note", "not tried: with a driver, the board stays awake")
    elif not board.call("hw_files.is_file", paths.SLEEP_RESULT):
        yield Check("light sleep", "failed", "The board restarted or hung in it.")
    elif problem := download(board, paths.SLEEP_RESULT).decode():
        yield Check("light sleep", "failed", problem)
    else:
        yield Check("light sleep", "ok", "chip and sensor slept, and samples came again")
    cause, waker = (b"timer", "its timer") if wake is None else (b"pin", "the sensor's INT")
    if board.call("hw_files.is_file", _WOKE) and download(board, _WOKE) == cause:
        yield Check("deep sleep", "ok", f"the chip woke by {waker}, and the port came back")
    else:
        yield Check("deep sleep", "failed", f"The chip did not wake from it by {waker}.")


def _restored(board: Connection, before: dict[str, str], had_library: bool) -> Check:
    board.call("hw_files.clear_scratch", patience_s=FLASH_S)
    if not had_library and not board.call("os.listdir", _LIBRARY):
        board.call("os.rmdir", _LIBRARY)
    if changed := {path for path, _ in before.items() ^ _state(board).items()}:
        return Check("files", "failed", f"These are not as before: {listed(sorted(changed))}.")
    return Check("files", "ok", "all as they were before the test")
