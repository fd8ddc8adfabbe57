"""Which sensor a board is to use: one that the firmware drives, or one with the user's driver."""

import math
from dataclasses import dataclass
from pathlib import Path

from handwave.errors import HandwaveError
from handwave.sensors.settings import DRIVER
from handwave_host.board import settings
from handwave_host.board.connection import BoardError, Connection
from handwave_host.board.program import read_program
from handwave_host.board.transfer import digest, digests, put
from handwave_host.files import PathLike

BUILTIN = "builtin"
"""In place of a driver's file: go back to the sensors that the firmware drives itself."""

DRIVER_PATH = f"/{DRIVER}.py"

_SAMPLE = "three accelerations in g and, with a gyroscope, three rates in °/s"


@dataclass(frozen=True)
class SensorChoice:
    """What a command was told about the sensor. What it was not told, the board remembers."""

    scl: int | None = None
    sda: int | None = None
    file: Path | None = None
    driver: bytes = b""
    builtin: bool = False

    @classmethod
    def of(cls, scl: int | None, sda: int | None, sensor: PathLike | None) -> "SensorChoice":
        """`sensor` is a Python file with a function `read`, or BUILTIN. Pins imply BUILTIN."""
        has_pins = (scl, sda) != (None, None)
        if sensor is None or sensor == BUILTIN:
            return cls(scl, sda, builtin=has_pins or sensor == BUILTIN)
        if has_pins:
            raise HandwaveError(f"{sensor} opens its own pins. Leave out --scl and --sda.")
        return cls(file=Path(sensor), driver=read_program(sensor))

    @property
    def pins(self) -> dict[str, int]:
        """Those that were given, under their names in the board's settings."""
        given = {"scl": self.scl, "sda": self.sda}
        return {name: pin for name, pin in given.items() if pin is not None}

    def apply(self, board: Connection) -> bool:
        """Have the board remember this driver, or none, and say whether it now has one.

        A driver that gives no sample is refused, and the board keeps what it had. So is one whose
        sample cannot be in g.
        """
        present = digests(board, DRIVER_PATH).get(DRIVER_PATH)
        if self.file and present != digest(self.driver):
            from handwave_host.plausibility import HARDEST_G  # numpy is slow to import

            if (size := self.try_out(board)) > HARDEST_G:
                raise HandwaveError(
                    f"read() of {self.file} gave an acceleration of {size:,.1f}, but gravity must "
                    f"read 1. Lay the board down, and run `handwave doctor --sensor {self.file}`."
                )
            put(board, DRIVER_PATH, self.driver)
        elif self.builtin and present:
            settings.remember(board, **self.pins)
            board.call("os.remove", DRIVER_PATH)
        return bool(self.file or present) and not self.builtin

    def try_out(self, board: Connection) -> float:
        """Run this driver from the board's RAM. Returns the size of its first acceleration."""
        board.lend(f"{DRIVER}.py", self.driver)
        try:
            sample = board.call("hw_driver.first_sample", DRIVER)
        except BoardError as error:
            raise driver_fault(error, str(self.file)) from error
        check_sample(sample, str(self.file))
        return math.hypot(*map(float, sample[:3]))


def check_sample(sample: list[str] | None, name: str, count: int | None = None) -> None:
    """`count` is the number of values that it gave before."""
    if sample is None:
        raise HandwaveError(f"{name} has no function read. Add one that returns {_SAMPLE}.")
    if len(sample) not in ((count,) if count else (3, 6)) or not all(
        math.isfinite(float(value)) for value in sample
    ):
        raise HandwaveError(
            f"read() of {name} gave ({', '.join(sample)}). It must return {_SAMPLE}."
        )


def driver_fault(error: BoardError, name: str) -> HandwaveError:
    """An exception in the driver's file, which the user knows as `name`, with the likely cure."""
    cure = {
        "ImportError": "Copy the module that it needs to the board: `mpremote cp MODULE.py :`.",
        "OSError": "Check the wiring, and the pins and the address in that file.",
    }.get(error.kind, f"Its read() must return {_SAMPLE}.")
    summary = error.summary(f"{DRIVER}.py").replace(f"{DRIVER}.py", Path(name).name)
    return HandwaveError(f"The driver {name} fails on the board, with {summary}. {cure}")
