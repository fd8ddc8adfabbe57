"""Days on a battery: the time spent in each state, multiplied by the data sheets' currents."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks import unix_port
from benchmarks.simulated import DOZEN, dozen
from handwave_host.sim.gestures import Ongoing, make_stream
from handwave_host.sim.playlist import motion_of

SCRIPT = Path(__file__).with_name("onboard") / "day.py"
BATTERY_MAH = 500
PICK_UPS, USE_S = 60, 30
_ROUND_S = 24 * 3600 // PICK_UPS


# Of the chip alone in each state, in mA, at 160 MHz with the radio off.
CHIPS = {
    "ESP32": {"awake": 30, "light": 0.8, "deep": 0.010},
    "C3": {"awake": 23, "light": 0.13, "deep": 0.005},
}
# An MPU6050's. Its low-power cycles go by their period in ms, which is 0 during a reset.
_SENSOR_MA = {"gyroscope": 3.8, "cycle 25": 0.14, "cycle 200": 0.02, "cycle 0": 0.5}

# No data sheet gives these three.
_BLUETOOTH_MA = 20  # on top of the processor, as the mean of a connection
_NAP_S = 0.001  # awake, to enter a light sleep and leave it
_BOOT_S = 1.5  # from a deep sleep to the recogniser's start

# Instructions, rounded well up. `python -m benchmarks.battery.instructions` counts the first two,
# and `make cost` the others. A glance is a look for motion, and every nap is taken to end in one.
_POLL, _GLANCE, _SAMPLE, _EVENT = 120_000, 36_000, 40_000, 250_000
_INSTRUCTION_S = 2 / 160e6  # two cycles each, for the flash cache and the branches
_BUS_BYTE_S = 9 / 400e3


@dataclass(frozen=True)
class Scene:
    """`use_s` of motion start each of the day's rounds."""

    options: Mapping[str, object] = field(default_factory=dict)
    keyboard: bool = False
    use_s: int = USE_S


_FOUR_WIRES, _WITH_INT = {"sleep": True}, {"sleep": True, "wake": 4}
SCENES = {
    "awake": Scene(),
    "four_wires": Scene(_FOUR_WIRES),
    "with_int": Scene(_WITH_INT),
    "clicker": Scene(_WITH_INT, keyboard=True),
    "wristband": Scene(_WITH_INT, use_s=_ROUND_S * 2 // 3),  # 16 hours of motion
}


@dataclass(frozen=True)
class Usage:
    """What the firmware did: `ms` in each state, and counts of its work."""

    ms: dict[str, int]
    naps: int
    boots: int
    polls: int
    samples: int
    events: int
    bus_bytes: int

    def seconds(self, state: str) -> float:
        return self.ms.get(state, 0) / 1000

    @property
    def total_s(self) -> float:
        return sum(map(self.seconds, ("awake", "light", "deep")))

    @property
    def work_s(self) -> float:
        """Work takes no simulated time. It comes out of light sleep, as far as there is any."""
        instructions = self.polls * _POLL + self.naps * _GLANCE
        instructions += self.samples * _SAMPLE + self.events * _EVENT
        seconds = instructions * _INSTRUCTION_S + self.bus_bytes * _BUS_BYTE_S + self.naps * _NAP_S
        return min(seconds, self.seconds("light")) + self.boots * _BOOT_S

    @property
    def chip_s(self) -> dict[str, float]:
        """The chip's time in each state, once its work is allowed for."""
        return {
            "awake": self.seconds("awake") + self.work_s,
            "light": max(0, self.seconds("light") - self.work_s),
            "deep": self.seconds("deep"),
        }

    def mean_ma(self, chip: Mapping[str, float]) -> float:
        ma_s = (
            sum(seconds * chip[state] for state, seconds in self.chip_s.items())
            + self.seconds("bluetooth") * _BLUETOOTH_MA
            + sum(self.seconds(state) * ma for state, ma in _SENSOR_MA.items())
        )
        return ma_s / self.total_s

    def days(self, chip: Mapping[str, float]) -> float:
        return BATTERY_MAH / self.mean_ma(chip) / 24


def simulate(scene: Scene, rounds: int = PICK_UPS, round_s: int = _ROUND_S) -> Usage:
    """Run the firmware through `rounds` of the day, which are all alike."""
    steps = [step for label in DOZEN[:5] for step in (Ongoing("fidgeting", 2), 0.8, label, 1.0)]
    times = {"rounds": rounds, "round_ms": 1000 * round_s, "use_ms": 1000 * scene.use_s}
    described = json.dumps({"options": scene.options, "keyboard": scene.keyboard, **times})
    motion = motion_of([make_stream(steps).take], rest_s=0.4)
    printed = unix_port.run(SCRIPT, dozen(), motion, described)
    return Usage(**json.loads(printed.splitlines()[-1]))
