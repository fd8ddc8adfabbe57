"""The form that says what each gesture does, and the gadget that it describes."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from handwave.chips import CHIPS
from handwave.errors import HandwaveError
from handwave_host.programs.gadget import Gadget
from handwave_host.programs.names import COLORS, KEYS, MEDIA_KEYS

CHOICES: dict[str, object] = {
    "keys": [*MEDIA_KEYS, *(key for key in KEYS if len(key) > 1)],
    "colors": list(COLORS),
    "chips": [chip.name for chip in CHIPS],
}

_PIN_ACTIONS = "toggles", "ons", "offs"


@dataclass(frozen=True)
class Form:
    """As the person typed it, so it may be unfinished. A part that is not in use is ignored."""

    actions: list[list[str]] = field(default_factory=list)
    """Each is a label, the name of a Gadget's list of actions, and a key, colour or GPIO."""
    fields: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        texts = [*self.fields.values(), *(text for action in self.actions for text in action)]
        kinds = {does for _, does, _ in self.actions}
        if kinds - {"keys", "colors", *_PIN_ACTIONS} or any(type(t) is not str for t in texts):
            raise ValueError("not a form")

    def gadget(self) -> Gadget:
        """Raises HandwaveError, in the form's words, for a field that is missing or wrong."""
        given = defaultdict(str, self.fields)
        options: dict[str, Any] = defaultdict(list)
        for label, does, value in self.actions:
            if does in _PIN_ACTIONS:
                options[does].append((label, _number(value, f"the GPIO that {label} switches")))
            else:
                what = "keys" if does == "keys" else "colour"
                options[does].append((label, _filled(value, f"the {what} for {label}")))
        if "colors" in options:
            pin = _number(given["pixel_pin"], "the pixels' GPIO")
            options["pixels"] = pin, _number(given["pixel_count"], "the count of pixels")
            options["dim_by_strength"] = bool(given["dim_by_strength"])
        if "keys" in options and given["unpair_button"]:
            options["unpair_button"] = _number(given["unpair_button"], "the unpair button's GPIO")
        if given["button"]:
            options["button"] = _number(given["button"], "the button's GPIO")
        if given["home"]:
            options["mqtt"] = _filled(given["mqtt"], "the MQTT broker's address")
            options["wifi"] = _filled(given["wifi"], "the Wi-Fi network's name")
            options["mqtt_user"] = given["mqtt_user"] or None
        if given["sleep"] == "deep":
            options["wake"] = _number(given["wake"], "the GPIO that the sensor's INT is wired to")
        return Gadget(**options, sleep=bool(given["sleep"]), chip=given["chip"] or None)


def _filled(text: str, what: str) -> str:
    if not text.strip():
        raise HandwaveError(f"Give {what}.")
    return text


def _number(text: str, what: str) -> int:
    try:
        return int(_filled(text, what))
    except ValueError:
        raise HandwaveError(f"Give {what} as a whole number, not as “{text}”.") from None
