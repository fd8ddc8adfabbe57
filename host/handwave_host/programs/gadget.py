"""What a program is to do, and whether a board can do it."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from handwave import chips
from handwave.errors import HandwaveError
from handwave.table import BACKGROUND, Table
from handwave_host.board.chips import chip_named
from handwave_host.board.mistakes import pin_problem
from handwave_host.programs.names import parse_broker, parse_color, parse_keys
from handwave_host.text import listed

_MAX_PIXELS = 1000  # 30 ms to send, and 3 kB of the board's RAM
_MAX_NETWORK_BYTES = 32  # Wi-Fi's own limit
_WAKE = "the sensor's INT"

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Gadget:
    """The options of `handwave program`. An action is a pair of a label and what it does."""

    keys: Sequence[tuple[str, str]] = ()
    toggles: Sequence[tuple[str, int]] = ()
    ons: Sequence[tuple[str, int]] = ()
    offs: Sequence[tuple[str, int]] = ()
    pixels: tuple[int, int] | None = None  # (pin, count)
    colors: Sequence[tuple[str, str]] = ()
    dim_by_strength: bool = False
    mqtt: str | None = None  # HOST[:PORT]
    mqtt_user: str | None = None
    wifi: str | None = None
    button: int | None = None
    unpair_button: int | None = None
    sleep: bool = False
    wake: int | None = None
    chip: str | None = None  # such as "ESP32-C3"; without it, whatever some chip can do passes

    @property
    def switches(self) -> list[int]:
        return sorted({pin for _, pin in (*self.toggles, *self.ons, *self.offs)})

    @property
    def passwords(self) -> list[str]:
        """Which of the passwords "wifi" and "mqtt" the program needs."""
        return [name for name, used in (("wifi", self.wifi), ("mqtt", self.mqtt_user)) if used]


def gestures_of(table: Table) -> list[str]:
    return [label for label in table.labels if label != BACKGROUND]


def checked(gadget: Gadget, table: Table) -> Gadget:
    """`gadget` with labels and keys as the board spells them. Raises if it cannot work."""

    def spelled(actions: Sequence[tuple[str, T]]) -> list[tuple[str, T]]:
        return [(_gesture(label, gestures_of(table)), action) for label, action in actions]

    gadget = replace(
        gadget,
        keys=[(label, parse_keys(keys)) for label, keys in spelled(gadget.keys)],
        toggles=spelled(gadget.toggles),
        ons=spelled(gadget.ons),
        offs=spelled(gadget.offs),
        colors=spelled(gadget.colors),
        sleep=gadget.sleep or gadget.wake is not None,
    )
    _check_partners(gadget)
    _check_values(gadget)
    _check_clashes(gadget)
    _check_chip(gadget)
    return gadget


def _gesture(typed: str, gestures: list[str]) -> str:
    """The table's own spelling of a label, which may have been typed in another case."""

    def plain(text: str) -> str:
        return unicodedata.normalize("NFC", text).strip().casefold()

    if typed in gestures:
        return typed
    alike = [label for label in gestures if plain(label) == plain(typed)]
    if len(alike) == 1:
        return alike[0]
    choices = listed([repr(label) for label in gestures], most=len(gestures))
    raise HandwaveError(f"The table has no gesture {typed!r}. Its gestures are {choices}.")


def _check_partners(gadget: Gadget) -> None:
    """Refuse an option that does nothing without another."""
    mqtt, wifi = gadget.mqtt is not None, gadget.wifi is not None
    for given, option, present, other in (
        (gadget.colors, "--color", gadget.pixels, "--pixels PIN:COUNT"),
        (gadget.pixels, "--pixels", gadget.colors, "--color LABEL=COLOR"),
        (gadget.dim_by_strength, "--dim-by-strength", gadget.pixels, "--pixels PIN:COUNT"),
        (mqtt, "--mqtt", wifi, "--wifi NAME"),
        (wifi, "--wifi", mqtt, "--mqtt HOST"),
        (gadget.mqtt_user is not None, "--mqtt-user", mqtt, "--mqtt HOST"),
        (gadget.unpair_button is not None, "--unpair-button", gadget.keys, "--key LABEL=KEYS"),
    ):
        if given and not present:
            raise HandwaveError(f"{option} does nothing alone. Add {other}.")


def _check_values(gadget: Gadget) -> None:
    for _, color in gadget.colors:
        parse_color(color)
    if gadget.mqtt is not None:
        parse_broker(gadget.mqtt)
    if gadget.pixels:
        _, count = gadget.pixels
        if not 1 <= count <= _MAX_PIXELS:
            raise HandwaveError(f"Give from 1 to {_MAX_PIXELS} pixels, not {count}.")
    if gadget.wifi is not None and not 1 <= len(utf8(gadget.wifi)) <= _MAX_NETWORK_BYTES:
        raise HandwaveError(
            f"A Wi-Fi network's name has 1 to {_MAX_NETWORK_BYTES} bytes. Check {gadget.wifi!r}."
        )
    if gadget.mqtt_user is not None and not utf8(gadget.mqtt_user):
        raise HandwaveError("The MQTT user's name is empty. Leave it out for no login.")


def utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise HandwaveError("A name or password is not UTF-8. Type it in again.") from None


def _check_clashes(gadget: Gadget) -> None:
    """Refuse two actions of one gesture that undo each other, and two uses of one pin."""
    switched = [
        (label, f"GPIO {pin}") for label, pin in (*gadget.toggles, *gadget.ons, *gadget.offs)
    ]
    seen = set()
    for label, part in (*switched, *((label, "the pixels") for label, _ in gadget.colors)):
        if (label, part) in seen:
            raise HandwaveError(f"{label!r} sets {part} twice. Keep one of the two.")
        seen.add((label, part))
    uses: dict[int, str] = {}
    for pin, use in _pins(gadget):
        if uses.setdefault(pin, use) != use:
            raise HandwaveError(f"GPIO {pin} is for {uses[pin]} and for {use}. Give each its own.")


def _pins(gadget: Gadget) -> Iterator[tuple[int, str]]:
    yield from ((pin, "a switch") for pin in gadget.switches)
    pixels_pin, _ = gadget.pixels or (None, 0)
    for pin, use in (
        (pixels_pin, "the pixels"),
        (gadget.button, "the button"),
        (gadget.unpair_button, "the button that unpairs"),
        (gadget.wake, _WAKE),
    ):
        if pin is not None:
            yield pin, use


def _check_chip(gadget: Gadget) -> None:
    """Refuse what the named chip cannot do or, if none is named, what no chip can."""
    candidates = chips.CHIPS if gadget.chip is None else [chip_named(gadget.chip)]
    objections = [next(_objections(gadget, chip), None) for chip in candidates]
    if all(objections):
        raise HandwaveError(objections[0])


def _objections(gadget: Gadget, chip: chips.Chip) -> Iterator[str]:
    if gadget.keys and not chip.bluetooth:
        able = ", ".join(other.name for other in chips.CHIPS if other.bluetooth)
        yield f"An {chip.name} has no Bluetooth, so it cannot press keys. These can: {able}."
    for pin, use in _pins(gadget):
        if problem := pin_problem(chip, pin, wakes=use == _WAKE):
            yield problem
