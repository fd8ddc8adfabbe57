"""The search for a sensor: on which pins it is, and what it is."""

import itertools
import time
from collections.abc import Iterable
from dataclasses import dataclass

from handwave.chips import Chip, chip_of, objection
from handwave.errors import HandwaveError
from handwave_host.board.connection import BoardError, Connection
from handwave_host.board.doctor.check import Check
from handwave_host.board.doctor.hardware import (
    BOARD_PINS,
    FOREIGN_SENSORS,
    ForeignSensor,
    Pins,
    drivers,
)
from handwave_host.board.prompts import Say

_INVENSENSE_ADDRESSES, _WHO_AM_I = (0x68, 0x69), 0x75
_RESET_S = 0.1  # for so long, a sensor that has been reset may not answer
_COPIES_IDS = range(0x70, 0x80)  # the MPU6500's relatives, and the copies of them


@dataclass(frozen=True)
class Find:
    """A sensor. Unless it is `foreign`, the firmware's driver is worth a try."""

    pins: Pins
    address: int
    chip_id: int
    foreign: ForeignSensor | None = None


def search(board: Connection, scl: int | None, sda: int | None, say: Say) -> tuple[Find, Check]:
    """Try the expected pins, those of common boards, and then all with pull-up resistors.

    Finding nothing raises HandwaveError.
    """
    chip = chip_of("ESP32PICO") if board.call("hw_doctor.is_pico") else board.system.chip
    expected = Pins(*board.call("hw_doctor.choose_pins", scl, sda))
    prober = _Prober(board, chip)
    find = prober.on_expected_pins(expected) or prober.on_usual_pins() or prober.on_any_pins(say)
    warnings = [f"The search also drove GPIO {prober.driven}."] if prober.driven else []
    if not find:
        cause = prober.faults.get(expected) or _nothing_found(expected, prober.strangers)
        raise HandwaveError(" ".join([cause, *warnings]))

    text, remarks = str(find.pins), []
    if find.pins != expected and not find.foreign:
        text += ", now remembered on the board"
    if find.pins != chip.i2c and (product := BOARD_PINS.get(chip.name, {}).get(find.pins)):
        remarks.append(f"Those are the pins of the {product}.")
    if find.pins != expected and (scl, sda) != (None, None):
        warnings.insert(0, "Nothing answered on the pins given.")
    if remarks or warnings:
        text = " ".join([f"{text}.", *remarks, *warnings])
    return find, Check("wiring", "note" if warnings else "ok", text)


def advice_for(find: Find) -> str:
    assert find.foreign
    name = find.foreign.names[find.chip_id]
    if find.foreign.example:
        first = f"Copy {drivers() / find.foreign.example}, set its pins to {find.pins}"
    else:
        first = (
            f"Write a FILE.py whose read() calls your driver for it on {find.pins}, like "
            f"those in {drivers()}"
        )
    return (
        f"The sensor with ID 0x{find.chip_id:02X} at address 0x{find.address:02X} is the {name}, "
        f"which needs a driver. {first}, and run "
        f"`handwave doctor --sensor {find.foreign.example or 'FILE.py'}`."
    )


class _Prober:
    """Asks pairs of pins who is there. It writes no register."""

    def __init__(self, board: Connection, chip: Chip) -> None:
        self._board, self._chip = board, chip
        self._tried: set[Pins] = set()
        self.driven = ""
        """The GPIOs that were tried only because they have a pull-up resistor."""
        self.faults: dict[Pins, str] = {}
        self.strangers: dict[Pins, list[int]] = {}
        """The addresses that answered, where none was a sensor's that we know."""

    def on_expected_pins(self, pins: Pins) -> Find | None:
        """Twice, since the program that we stopped may just have reset the sensor."""
        if find := self._first([pins]):
            return find
        time.sleep(_RESET_S)
        self._tried.remove(pins)
        return self._first([pins])

    def on_usual_pins(self) -> Find | None:
        usual = [Pins(*self._chip.i2c), *BOARD_PINS.get(self._chip.name, {})]
        high = self._pulled_up(itertools.chain(*usual))
        return self._first(pins for pins in usual if set(pins) <= set(high))

    def on_any_pins(self, say: Say) -> Find | None:
        high = self._pulled_up(range(self._chip.gpios))
        pairs = [*itertools.starmap(Pins, itertools.permutations(high, 2))]
        if not self._tried.issuperset(pairs):
            self.driven = ", ".join(map(str, high))
            say(
                f"No sensor on the usual pins. Trying GPIO {self.driven}, which have pull-up "
                "resistors. Whatever else is wired to them may react."
            )
        return self._first(pairs)

    def _first(self, pairs: Iterable[Pins]) -> Find | None:
        for pins in pairs:
            if pins in self._tried:
                continue
            self._tried.add(pins)
            try:
                if find := self._probe(pins):
                    return find
            except BoardError as error:  # a line is held low, or the chip lacks that pin
                self.faults[pins] = str(error)
            self._board.call("hw_doctor.release", pins)
        return None

    def _probe(self, pins: Pins) -> Find | None:
        addresses = self._board.call("hw_doctor.scan", *pins)

        def read(at: tuple[int, ...], register: int) -> list[tuple[int, int]]:
            ids = (
                (address, self._board.call("hw_doctor.read", address, register))
                for address in addresses
                if address in at
            )
            return [(address, value) for address, value in ids if value is not None]

        invensense = read(_INVENSENSE_ADDRESSES, _WHO_AM_I)
        for address, chip_id in invensense:
            if chip_id in _COPIES_IDS or self._board.call("hw_doctor.is_driven", chip_id):
                return Find(pins, address, chip_id)
        for foreign in FOREIGN_SENSORS:
            for address, chip_id in read(foreign.addresses, foreign.register):
                if chip_id in foreign.names:
                    return Find(pins, address, chip_id, foreign)
        if invensense:  # an unknown ID, which may be a copy's
            return Find(pins, *invensense[0])
        if addresses:
            self.strangers[pins] = addresses
        return None

    def _pulled_up(self, gpios: Iterable[int]) -> list[int]:
        """Those that have a resistor, and that are neither the link's nor the memory's."""
        chip = self._chip
        free = [
            gpio
            for gpio in sorted(set(gpios))
            if not (objection(chip, gpio) or gpio in chip.uart or gpio in chip.psram)
        ]
        return list(self._board.call("hw_doctor.pulled_up", free))


def _nothing_found(expected: Pins, strangers: dict[Pins, list[int]]) -> str:
    text = (
        f"No sensor at 0x68 or 0x69 on {expected}, nor on other likely pins. Check that "
        "VCC goes to 3V3 and GND to GND and that the header is soldered, or pass --scl and --sda."
    )
    for pins, addresses in strangers.items():
        text += (
            f" Something unknown answers at {', '.join(f'0x{at:02X}' for at in addresses)} on "
            f"{pins}. If that is your sensor, give its driver with --sensor FILE.py."
        )
    return text
