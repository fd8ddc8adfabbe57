"""Stands in for the module `esp32`: the pins that wake a chip, as each chip offers them."""

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# `ways` names its `wake_on_` functions, and `powered` its pins that stay so in deep sleep.
Model = namedtuple("Model", ("ways", "powered", "timers", "has_bluetooth"))

_EVERY_WAY = "ext0", "ext1", "gpio"
_MODELS = {
    "ESP32S2": Model(_EVERY_WAY, range(22), 4, False),
    "ESP32S3": Model(_EVERY_WAY, range(22), 4, True),
    "ESP32C3": Model(("gpio",), range(6), 2, True),
    "ESP32C6": Model(("ext1", "gpio"), range(8), 2, True),
}
_CLASSIC = Model(_EVERY_WAY, (0, 2, 4, 12, 13, 14, 15, 25, 26, 27) + tuple(range(32, 40)), 4, True)
_REASONS = {"ext0": 2, "ext1": 3, "gpio": 7}  # of `machine.wake_reason`


def model_of(chip: str) -> Model:
    """For a name such as "ESP32C3" or "ESP32-S2FN4R2"."""
    for name, model in _MODELS.items():
        if chip.replace("-", "").startswith(name):
            return model
    return _CLASSIC


class Esp32:
    WAKEUP_ALL_LOW, WAKEUP_ANY_HIGH = False, True

    def __init__(self, model: Model) -> None:
        self._powered = model.powered
        self._armed: dict[str, tuple[Any, bool]] = {}
        for way in model.ways:
            setattr(self, "wake_on_" + way, getattr(self, "_" + way))

    def _ext0(self, pin: "Any", level: bool) -> None:
        self._arm("ext0", () if pin is None else (pin,), level)

    def _ext1(self, pins: "Any", level: bool) -> None:
        self._arm("ext1", pins, level)

    def _gpio(self, pins: "Any", level: bool) -> None:
        self._arm("gpio", pins, level)

    def _arm(self, way: str, pins: "Any", level: bool) -> None:
        if any(pin.number not in self._powered for pin in pins or ()):
            raise ValueError("invalid pin")
        self._armed.pop(way, None)
        if pins:
            self._armed[way] = tuple(pins), bool(level)

    def is_armed(self) -> bool:
        return bool(self._armed)

    def wake_reason(self) -> int:
        """That of an armed pin which is at its level now, or else 0."""
        for way in self._armed:
            pins, level = self._armed[way]
            high = 0
            for pin in pins:
                high |= pin()
            if high == level:
                return _REASONS[way]
        return 0
