"""Keys, colours and addresses as people type them, in the form that the firmware takes."""

import re

from handwave.errors import HandwaveError
from handwave.outputs import keys

MODIFIERS, KEYS, MEDIA_KEYS = (
    [name for _, text in runs for name in text.split()]
    for runs in (keys.MODIFIERS, keys.KEYS, keys.MEDIA_KEYS)
)
_OTHER_NAMES = {
    "ctrl": "control",
    "alt": "option opt",
    "right_alt": "altgr",
    "gui": "cmd command win windows super meta",
    "enter": "return",
    "escape": "esc",
    "space": "spacebar",
    "delete": "del",
    "page_up": "pgup",
    "page_down": "pgdn",
    "play_pause": "play",
    "next_track": "next",
    "previous_track": "previous prev",
    **{way: f"{way}arrow arrow{way}" for way in ("left", "right", "up", "down")},
    "minus": "-",
    "equals": "=",
    "left_bracket": "[",
    "right_bracket": "]",
    "backslash": "\\",
    "semicolon": ";",
    "quote": "'",
    "backtick": "`",
    "comma": ",",
    "period": ".",
    "slash": "/",
}
_KEY_NAMES = {name.replace("_", ""): name for name in (*MODIFIERS, *KEYS, *MEDIA_KEYS)} | {
    other: name for name, others in _OTHER_NAMES.items() for other in others.split()
}
KEY_CHOICES = (
    "a to z, 0 to 9, f1 to f24, "
    + ", ".join(name for name in KEYS if not re.fullmatch(r".|f\d+", name))
    + f". Join them with + to {', '.join(MODIFIERS)}. Media keys stand alone: "
    + f"{', '.join(MEDIA_KEYS)}."
)

Color = tuple[int, int, int]
# LEDs show dim channels far brighter than a screen does, so the mixed colours are not the web's.
COLORS: dict[str, Color] = {
    "red": (255, 0, 0),
    "orange": (255, 64, 0),
    "yellow": (255, 160, 0),
    "green": (0, 255, 0),
    "cyan": (0, 255, 255),
    "blue": (0, 0, 255),
    "purple": (128, 0, 255),
    "magenta": (255, 0, 255),
    "pink": (255, 48, 96),
    "white": (255, 255, 255),
    "black": (0, 0, 0),
    "off": (0, 0, 0),
}
COLOR_CHOICES = f"{', '.join(COLORS)}, or numbers as in #ff8000 or 255,128,0."

_HIGHEST_PORT = 65535
_WRONG_PORTS = {8123: "Home Assistant's web page", 8883: "for TLS, which the board does not use"}


def parse_keys(text: str) -> str:
    """Such as "Cmd + Page Up", as the firmware's "gui+page_up"."""
    names = []
    text = re.sub(r"(^|\+)\s*\+\s*$", r"\1plus", text)  # as in ctrl++
    for part in text.split("+"):
        one_word = re.sub(r"(?<=\w)[-_ ]+(?=\w)", "", part.strip().lower())
        name = _KEY_NAMES.get(one_word)
        if name is None:
            raise HandwaveError(f"There is no key {part.strip()!r}. The keys are {KEY_CHOICES}")
        names.append(name)
    combination = "+".join(dict.fromkeys(names))
    keys.report_of(combination)  # refuses keys that cannot be pressed together
    return combination


def parse_color(text: str) -> Color:
    plain = text.strip().lower()
    if plain in COLORS:
        return COLORS[plain]
    if found := re.fullmatch(r"#?([0-9a-f]{6})", plain):
        red, green, blue = bytes.fromhex(found[1])
        return red, green, blue
    if found := re.fullmatch(r"\(?(\d{1,3}) *, *(\d{1,3}) *, *(\d{1,3})\)?", plain):
        red, green, blue = map(int, found.groups())
        if max(red, green, blue) <= 255:
            return red, green, blue
    raise HandwaveError(f"There is no colour {text!r}. The colours are {COLOR_CHOICES}")


def parse_broker(text: str) -> tuple[str, int | None]:
    """The host of "HOST[:PORT]", and its port if it has one."""
    found = re.fullmatch(r"(?:mqtt://)?([\w.-]{1,253})(?::(\d{1,5}))?/?", text.strip(), re.ASCII)
    host, digits = found.groups() if found else ("", None)
    port = int(digits) if digits else None
    if not host or not (port is None or 0 < port <= _HIGHEST_PORT):
        raise HandwaveError(
            f"{text!r} is no address of an MQTT broker. Give a name or an IPv4 address, and a port "
            "if it is not 1883, as in homeassistant.local or 192.168.1.10:1884."
        )
    if port in _WRONG_PORTS:
        raise HandwaveError(
            f"Port {port} is {_WRONG_PORTS[port]}. Leave it out to use the broker's usual 1883."
        )
    return host, port
