"""A virtual ESP32: real MicroPython behind a pseudo-terminal, with flash and a sensor."""

import ctypes
import json
import mmap
import re
import select
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, Self

from handwave.errors import HandwaveError
from handwave_host.board.chips import chip_named
from handwave_host.sim.interpreter import find_micropython
from handwave_host.sim.onboard import sim_layout as layout
from handwave_host.sim.playlist import REST_S, motion_of
from handwave_host.sim.processor import Processor
from handwave_host.take import Take

if TYPE_CHECKING:
    from handwave_host.sim.cable import Cable

_TICK_S = 0.02  # between two looks for requests, and at the watchdog
_AFTER_CRASH_S = 0.1  # a program that crashes at every boot must not take a whole core
_PRINTED_BYTES = 16_384
_RESET_CAUSES = {layout.HARD_RESET: layout.SOFTWARE_RESET, layout.WOKEN: layout.DEEPSLEEP_RESET}
_ROM_OUTPUT = (
    b"\xe0\x00\xfc\x80ets Jul 29 2019 12:21:46\r\n\r\nrst:0xc (SW_CPU_RESET),boot:0x13\r\n"
)


class _World(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int32) for name, _ in layout.NUMBERS),
        *((name, ctypes.c_uint8 * size) for name, size in layout.BLOCKS),
    )


def _shared_world(file: Path, settings: dict[str, int]) -> Any:
    """The memory of `sim_layout`, in a file that the interpreter maps too."""
    with file.open("w+b") as shared:
        shared.truncate(layout.SIZE)
        world = _World.from_buffer(mmap.mmap(shared.fileno(), layout.SIZE))
    for name, value in (dict(layout.NUMBERS) | settings).items():
        setattr(world, name, value)
    return world


class VirtualBoard:
    """A board with bare MicroPython, for as long as the `with` block lasts. It needs Linux.

        with VirtualBoard(takes) as board:
            deploy("gestures.hwt", [board.port])
            board.world.unplugged = 19

    The sensor plays `takes` in a loop. It is on the usual pins of `chip`, unless `scl` and `sda`
    say otherwise. `world` has the numbers of `onboard/sim_layout.py`, which set the sensor's make,
    its wiring and its faults. Each is also a keyword here, for its first value.

    These keywords are for tests:

    flash           an image to start from, such as another board's `flash_image()`
    journal         keep every flash operation in the file `board.journal`
    crlf            end lines in CR LF as a board does, but unlike one in binary output too
    resets_on_open  reset when the port is opened, as boards with a USB-serial chip may
    boot_s          stay deaf for this long after a hard reset
    """

    def __init__(
        self,
        takes: Sequence[Take] = (),
        *,
        chip: str = "ESP32",
        heap: str = "512K",
        flash_kb: int = 2048,
        flash: bytes | None = None,
        journal: bool = False,
        crlf: bool = False,
        resets_on_open: bool = False,
        boot_s: float = 0.0,
        **world: int,
    ) -> None:
        if sys.platform != "linux":
            raise HandwaveError("The virtual board needs Linux. On Windows, use WSL.")
        if unknown := world.keys() - dict(layout.NUMBERS).keys():
            raise HandwaveError(f"The virtual board has no setting {min(unknown)}.")
        model = chip_named(chip)
        world = dict(zip(("scl", "sda"), model.i2c, strict=True)) | world
        self._interpreter = find_micropython()
        self._chip, self._heap, self._crlf = model.name, heap, crlf
        self._resets_on_open, self._boot_s = resets_on_open, boot_s
        self._epoch_ms = time.monotonic_ns() // 1_000_000  # the interpreter's ticks use this clock

        self._scratch = tempfile.TemporaryDirectory(prefix="handwave-board-")
        self._folder = Path(self._scratch.name)
        self.alias = str(self._folder / "port")
        """A name for the port that stays the same when the cable is plugged in again."""
        self.journal = self._folder / "journal"
        if journal:
            self.journal.touch()
        (self._folder / "flash").write_bytes(flash or b"\xff" * (flash_kb * 1024))
        for name in "motion", "shown", "told":
            (self._folder / name).touch()
        self.world = _shared_world(self._folder / "world", world)
        self.play(takes, loop=True)

        self.port = ""
        self.hard_resets = 0
        self.printed = b""
        """The end of its output since the last hard reset, whether or not anyone has read it."""
        self._cable: Cable | None = None
        self._processor: Processor | None = None
        self._boots_at = 0.0
        self._last_byte = b""
        self._requests: SimpleQueue[tuple[Callable[[], None], threading.Event]] = SimpleQueue()
        self._stopping = threading.Event()
        self._ended: Future[None] = Future()

    def __enter__(self) -> Self:
        threading.Thread(target=self._supervise, name="virtual board", daemon=True).start()
        self.plug_in()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self.wait()

    def wait(self) -> None:
        """Block for as long as the board runs."""
        self._ended.result()

    def play(self, takes: Sequence[Take], loop: bool = False, rest_s: float = REST_S) -> float:
        """Move the sensor through `takes`, from now on. Returns the seconds of one round."""
        motion = motion_of(takes, rest_s)
        self.world.motion_count = 0
        with (self._folder / "motion").open("ab") as file:
            self.world.motion_first = file.tell() // layout.SAMPLE_BYTES
            file.write(motion)
        self.world.motion_loops = loop
        self.world.motion_began_ms = self._now_ms()
        self.world.motion_count = samples = len(motion) // layout.SAMPLE_BYTES
        return samples / layout.MOTION_HZ

    def press(self, gpio: int, seconds: float = 0.2) -> None:
        """Hold down a button between `gpio` and ground, and return when it is released."""
        self.world.grounded[gpio] = 1
        try:
            time.sleep(seconds)
        finally:
            self.world.grounded[gpio] = 0

    def pins(self) -> dict[int, int]:
        """The level of each GPIO that the program has made an output."""
        modes, levels = self.world.modes, self.world.outputs
        return {gpio: levels[gpio] for gpio, mode in enumerate(modes) if mode == layout.PIN_OUT}

    def shown(self, kind: str) -> list[tuple[int, Any]]:
        """What a simulated part has done so far, through all resets, each with its time in ms."""
        *lines, _unfinished = (self._folder / "shown").read_bytes().split(b"\n")
        return [(ms, value) for ms, of, value in map(json.loads, lines) if of == kind]

    def follow(self, every_s: float) -> Iterator[list[tuple[int, str, Any]]]:
        """While the board runs, what its parts have done since the last look: (ms, kind, value)."""
        unfinished = b""
        with (self._folder / "shown").open("rb") as file:
            while not wait([self._ended], every_s).done:
                *lines, unfinished = (unfinished + file.read()).split(b"\n")
                yield list(map(json.loads, lines))

    def tell(self, kind: str, value: object = None) -> None:
        """Act on a simulated part from outside. It is lost if the board restarts first."""
        with (self._folder / "told").open("a") as file:
            file.write(json.dumps([kind, value]) + "\n")

    def flash_image(self) -> bytes:
        return (self._folder / "flash").read_bytes()

    def reset(self) -> None:
        """Press the reset button. The sensor runs on as it was."""
        self._request(self._hard_reset)

    def unplug(self) -> None:
        """Pull the USB cable of a board that also has a battery: the port vanishes."""
        self._request(self._unplug)

    def plug_in(self) -> None:
        """Plug the cable in again. `port` may change; `alias` does not."""
        self._request(self._plug_in)

    def _request(self, action: Callable[[], None]) -> None:
        """Have the board's thread do it. Only that thread touches the cable and the processor."""
        done = threading.Event()
        self._requests.put((action, done))
        while not done.wait(_TICK_S):
            if self._ended.done():
                self.wait()
                return

    def _supervise(self) -> None:
        try:
            try:
                while not self._stopping.is_set():
                    self._step()
            finally:
                self._halt()
                self._unplug()
                self._scratch.cleanup()
        except Exception as error:
            self._ended.set_exception(error)
        else:
            self._ended.set_result(None)

    def _step(self) -> None:
        if self._processor is None and time.monotonic() >= self._boots_at:
            self._boot(raw=False)
        while not self._requests.empty():
            action, done = self._requests.get()
            action()
            done.set()
        ends = [end for end in (self._cable, self._processor) if end]
        ready = select.select(ends, [], [], _TICK_S)[0]
        if self._processor and self._processor in ready:
            self._pass_output(self._processor)
        if self._cable and self._cable in ready:
            data, opened = self._cable.read()
            if opened and self._resets_on_open:
                self._hard_reset()
            elif self._processor and self.world.power == layout.AWAKE:
                self._processor.write(data)
        watchdog_starved = 0 < self.world.watchdog_ms < self._now_ms() - self.world.watchdog_fed_ms
        if watchdog_starved and self.world.power == layout.AWAKE:
            self._hard_reset(layout.WDT_RESET)

    def _pass_output(self, processor: Processor) -> None:
        if (data := processor.read()) is None:
            self._restart(processor)
        else:
            self._send(data)

    def _restart(self, processor: Processor) -> None:
        """The interpreter has ended, and its exit status says what kind of reset that was."""
        status, self._processor = processor.stop(wait=True), None
        if status == 0:
            self.world.reset_cause = layout.SOFT_RESET
            self._send(b"MPY: soft reboot\r\n")
            self._boot(raw=processor.left_raw_repl)
            return
        if status == layout.POWER_CUT:
            self.world.supply_dip = 1
        elif status not in _RESET_CAUSES:
            self._send(b"Guru Meditation Error: MicroPython ended with status %d\r\n" % status)
            time.sleep(_AFTER_CRASH_S)
        self._hard_reset(_RESET_CAUSES.get(status, layout.PWRON_RESET))

    def _send(self, data: bytes) -> None:
        if self._crlf and data:
            before, self._last_byte = self._last_byte, data[-1:]
            data = re.sub(rb"(?<=[^\r])\n", b"\r\n", before + data)[len(before) :]
        self.printed = (self.printed + data)[-_PRINTED_BYTES:]
        if self._cable:
            self._cable.write(data)

    def _hard_reset(self, cause: int = layout.PWRON_RESET) -> None:
        self._halt()
        self.world.reset_cause, self.world.power = cause, layout.AWAKE
        self.world.modes[:] = self.world.outputs[:] = bytes(len(self.world.modes))
        self.world.watchdog_ms = 0
        self.printed = b""
        self.hard_resets += 1
        self._send(_ROM_OUTPUT)
        self._boots_at = time.monotonic() + self._boot_s
        if not self._boot_s:
            self._boot(raw=False)

    def _boot(self, raw: bool) -> None:
        arguments = [str(self._folder), str(self._epoch_ms), self._chip]
        self._processor = Processor(self._interpreter, self._heap, arguments, raw)

    def _halt(self) -> None:
        if self._processor:
            self._processor.stop()
        self._processor = None

    def _plug_in(self) -> None:
        from handwave_host.sim.cable import Cable  # needs termios, which not every system has

        self._unplug()
        self._cable = Cable(Path(self.alias))
        self.port = self._cable.port

    def _unplug(self) -> None:
        if self._cable:
            self._cable.close()
        self._cable = None

    def _now_ms(self) -> int:
        return time.monotonic_ns() // 1_000_000 - self._epoch_ms
