"""Puts the simulated hardware under a script. Make a Rig before importing the firmware.

rig = Rig(first_tick_ms=2**30 - 1000)
rig.play(open("motion.bin", "rb"), loop=True)  # the bytes of sim.playlist.motion_of(takes)
rig.world.unplugged = 19                       # any number of sim_layout
rig.clock.sleep_ms(500)                        # takes no real time
"""

import json
import os
import sys
import time
from collections import namedtuple

import sim_image
import sim_machine
from sim_chip import Chip
from sim_clock import SimulatedClock
from sim_esp32 import Esp32, model_of
from sim_layout import SAMPLE_BYTES
from sim_world import World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_Uname = namedtuple("_Uname", ("sysname", "nodename", "release", "version", "machine"))
_LISTEN_MS = 10


class Woken(BaseException):
    """A deep sleep has ended. Under a bare Rig this takes the place of the restart."""


def _raise_woken(status: int) -> None:
    raise Woken


class _Module:
    """Stands in for a module: older versions cannot import an object's own methods."""

    def __init__(self, source: object) -> None:
        for name in dir(source):
            if not name.startswith("_"):
                setattr(self, name, getattr(source, name))


class _Os(_Module):
    """The module `os`, with the `uname` that the unix build lacks."""

    def __init__(self, chip: str) -> None:
        super().__init__(os)
        release = ".".join(str(part) for part in sys.implementation.version[:3])
        self.uname = lambda: _Uname(
            "esp32", "esp32", release, release, "Virtual board with " + chip
        )


class Rig:
    """`to_host` and `from_host` are the virtual board's open files for `show` and `listen`."""

    to_host: "Any" = None
    from_host: "Any" = None

    def __init__(
        self,
        first_tick_ms: int = 0,
        chip: str = "ESP32",
        memory: "bytearray | None" = None,
        clock: "Any" = None,
        sensor: "type[Chip]" = Chip,
        restart: "Callable[[int], object]" = _raise_woken,
    ) -> None:
        self.model = model_of(chip)
        self.shown: list[tuple[int, str, object]] = []
        self._listeners: dict[str, Callable[[Any], object]] = {}
        world = World(memory)
        self.world, self.blocks = world.numbers, world.blocks
        self.clock = clock or SimulatedClock(first_tick_ms)
        self.sensor = sensor(world, self.clock, None)
        esp32 = Esp32(self.model)
        sim_machine.attach(self.model.timers, world, self.sensor, self.clock, esp32, restart)
        modules: Any = sys.modules
        modules["os"], modules["esp32"], modules["time"] = _Os(chip), _Module(esp32), _Module(time)
        for name in self.clock.TIME:
            setattr(modules["time"], name, getattr(self.clock, name))
        sim_image.attach(self)

    def play(self, motion: "Any", loop: bool = False) -> None:
        """Move the sensor, from now on, as the open motion file says."""
        self.sensor.motion = motion
        self.world.motion_count = motion.seek(0, 2) // SAMPLE_BYTES
        self.world.motion_loops = loop
        self.world.motion_began_ms = self.clock.now_ms()

    def show(self, kind: str, value: object) -> None:
        """Note what a simulated part does, for `VirtualBoard.shown` or else in `shown`."""
        note = self.clock.now_ms(), kind, value
        if self.to_host:
            self.to_host.write(json.dumps(note).encode() + b"\n")
        else:
            self.shown.append(note)

    def listen(self, kind: str, handler: "Callable[[Any], object]") -> None:
        """Have `handler` called, as by an interrupt, with each value that is told of `kind`."""
        if self.from_host and not self._listeners:
            self.clock.every(_LISTEN_MS, self._hear_host)
        self._listeners[kind] = handler

    def tell(self, kind: str, value: object) -> None:
        if handler := self._listeners.get(kind):
            handler(value)

    def _hear_host(self) -> None:
        while line := self.from_host.readline():
            self.tell(*json.loads(line))
