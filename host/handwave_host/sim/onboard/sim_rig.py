"""Puts the simulated hardware under a script. Make a Rig before importing the firmware.

rig = Rig(first_tick_ms=2**30 - 1000)
rig.play(open("motion.bin", "rb"), loop=True)  # the bytes of sim.playlist.motion_of(takes)
rig.world.unplugged = 19                       # any number of sim_layout
rig.clock.sleep_ms(500)                        # takes no real time
"""

import os
import sys
from collections import namedtuple

import sim_machine
from sim_chip import Chip
from sim_world import SimulatedClock, World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_Uname = namedtuple("_Uname", ("sysname", "nodename", "release", "version", "machine"))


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
    def __init__(
        self,
        first_tick_ms: int = 0,
        chip: str = "ESP32",
        memory: "bytearray | None" = None,
        clock: "Any" = None,
        sensor: "type[Chip]" = Chip,
    ) -> None:
        world = World(memory)
        self.world, self.blocks = world.numbers, world.blocks
        self.clock = clock or SimulatedClock(first_tick_ms)
        self.sensor = sensor(world, self.clock, None)
        sim_machine.attach(world, self.sensor, self.clock)
        modules: Any = sys.modules
        modules["os"] = _Os(chip)
        if clock is None:
            modules["time"] = _Module(self.clock)

    def play(self, motion: "Any", loop: bool = False) -> None:
        """Move the sensor, from now on, as the open motion file says."""
        self.sensor.motion = motion
        self.world.motion_count = motion.seek(0, 2) // 12
        self.world.motion_loops = loop
        self.world.motion_began_ms = self.clock.now_ms()
