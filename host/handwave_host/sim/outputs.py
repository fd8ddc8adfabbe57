"""What a virtual board's program has done with its pins, its pixels and its Bluetooth keyboard."""

from collections.abc import Iterator

from handwave.outputs import keys
from handwave_host.sim.virtual_board import VirtualBoard
from handwave_host.text import listed

_LOOK_S = 0.1  # a pin that changes and changes back within this goes unseen
_MODIFIERS, _KEYS, _MEDIA_KEYS = (
    {first + n: name for first, text in runs for n, name in enumerate(text.split())}
    for runs in (keys.MODIFIERS, keys.KEYS, keys.MEDIA_KEYS)
)


def pixels(board: VirtualBoard) -> dict[int, list[tuple[int, ...]]]:
    """Each strip's colours as (red, green, blue), by its GPIO."""
    return {pin: list(map(tuple, colors)) for _, (pin, colors) in board.shown("pixels")}


def keys_pressed(board: VirtualBoard) -> list[tuple[int, str]]:
    """Each press that the simulated computer has heard, as (the board's ms, such as "ctrl+z")."""
    reports = board.shown("report")
    return [(ms, held) for ms, (_, kind, report) in reports if (held := _held(kind, report))]


def keyboard_connected(board: VirtualBoard) -> bool:
    """Whether the simulated computer is listening to the board."""
    news = [what for _, (_, what) in board.shown("bluetooth")]
    return bool(board.world.bluetooth_on and news and news[-1] in ("paired", "reconnected"))


def changes(board: VirtualBoard) -> Iterator[str]:
    """A line for each thing that its outputs do, for as long as the board runs."""
    states: dict[str, str] = {}
    for news in board.follow(_LOOK_S):
        now = {f"GPIO {pin}": "high" if high else "low" for pin, high in board.pins().items()}
        for _, kind, value in news:
            match kind, value:
                case "report", [_, report_id, report] if held := _held(report_id, report):
                    yield f"Keys: {held}"
                case "bluetooth", [_, what]:
                    yield f"Bluetooth: {what}"
                case "pixels", [pin, colors]:
                    shades = dict.fromkeys(f"#{bytes(color).hex()}" for color in colors)
                    now[f"Pixels on GPIO {pin}"] = listed(list(shades))
        yield from (f"{part}: {state}" for part, state in now.items() if states.get(part) != state)
        states |= now


def _held(report_id: int, hexadecimal: str) -> str:
    """The keys that a report holds down, such as "ctrl+z". It is empty for a release."""
    report = bytes.fromhex(hexadecimal)
    if report_id == keys.MEDIA:
        usage = int.from_bytes(report, "little")
        return _MEDIA_KEYS.get(usage, hex(usage)) if usage else ""
    modifiers = [name for bit, name in _MODIFIERS.items() if int.from_bytes(report[:1]) >> bit & 1]
    others = [_KEYS.get(usage, hex(usage)) for usage in report[-keys.MOST_KEYS :] if usage]
    return "+".join(modifiers + others)
