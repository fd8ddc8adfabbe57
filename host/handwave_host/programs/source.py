"""The text of a program. What users wrote is only ever a literal in it."""

import zlib
from collections.abc import Iterator
from textwrap import indent
from typing import NamedTuple

from handwave.table import Table
from handwave_host.programs.gadget import Gadget, checked, gestures_of
from handwave_host.programs.names import parse_broker, parse_color
from handwave_host.tables import kind_of
from handwave_host.take import REPEATING

_TABLE_ON_BOARD = "gestures.hwt"
_WIDTH = 100
_STEPPING_KEYS = ("volume_up", "volume_down", "brightness_up", "brightness_down")
"""These go on for as long as a repeating gesture does. Any other action happens once."""
_FIRST, _GOING, _STOPPED = "gesture.first", "not gesture.stopped", "gesture.stopped"
_EXAMPLE_BRANCHES = 2  # of a program without any output


class _Output(NamedTuple):
    variable: str
    module: str
    class_name: str
    arguments: list[str]


class _Action(NamedTuple):
    when: str  # _FIRST, _GOING or _STOPPED, which matters only if the gesture repeats
    statement: str


def program_source(table: Table, gadget: Gadget | None = None) -> str:
    """A main.py that does what `gadget` says with the gestures of `table`, and prints each.

    Without a gadget, it has a place for the user's own code. HandwaveError names any choice that
    cannot work, with the valid ones.
    """
    gadget = checked(gadget or Gadget(), table)
    labels = gestures_of(table)
    repeating = [label for label in labels if kind_of(table, label) == REPEATING]
    outputs = list(_outputs(gadget, labels, repeating))
    actions = {label: list(_actions(gadget, label)) for label in labels}
    if not outputs:
        placeholder = _Action(_FIRST, "pass  # your code here")
        actions = {label: [placeholder] for label in labels[:_EXAMPLE_BRANCHES]}
    code = "\n".join([*_setup(gadget, outputs), "", *_loop(gadget, actions, repeating), ""])
    return f"{_heading(code.encode())}\n{code}"


def is_unedited(source: bytes) -> bool:
    """Whether `program_source` wrote exactly this, by the checksum in its first line."""
    heading, _, code = source.partition(b"\n")
    return heading == _heading(code).encode()


def _heading(code: bytes) -> str:
    return (
        f"# Written by `handwave program` ({zlib.crc32(code):08x}). It is yours to keep and edit."
    )


def _setup(gadget: Gadget, outputs: list[_Output]) -> list[str]:
    imports = {f"from handwave.outputs.{out.module} import {out.class_name}" for out in outputs}
    options = _given(button=gadget.button, sleep=gadget.sleep or None, wake=gadget.wake)
    return [
        "import handwave",
        *sorted(imports),
        "",
        f"recognizer = handwave.Recognizer({', '.join([_literal(_TABLE_ON_BOARD), *options])})",
        *map(_attachment, outputs),
    ]


def _loop(gadget: Gadget, actions: dict[str, list[_Action]], repeating: list[str]) -> list[str]:
    body = _choice(
        {
            f"gesture.label == {_literal(label)}": _statements(own, label in repeating)
            for label, own in actions.items()
            if own
        }
    )
    if gadget.mqtt:
        body.append("home.send(gesture)")
    announce = "print(gesture.label)"
    ending = 'print(gesture.label, "stopped after", gesture.repetitions)'
    body += _choice({_FIRST: [announce], _STOPPED: [ending]}) if repeating else [announce]
    return ["for gesture in recognizer:", *_indented(body)]


def _outputs(gadget: Gadget, labels: list[str], repeating: list[str]) -> Iterator[_Output]:
    for pin in gadget.switches:
        yield _Output(f"pin{pin}", "switch", "Switch", [str(pin)])
    if gadget.pixels:
        pin, count = gadget.pixels
        yield _Output("pixels", "pixels", "Pixels", _given(pin=pin, count=count))
    if gadget.keys:
        yield _Output(
            "keyboard", "keyboard", "Keyboard", _given(unpair_button=gadget.unpair_button)
        )
    if gadget.mqtt:
        host, port = parse_broker(gadget.mqtt)
        login = _given(host=host, port=port, wifi=gadget.wifi, user=gadget.mqtt_user)
        gestures = _given(labels=labels, repeating=repeating or None)
        yield _Output("home", "home_assistant", "HomeAssistant", login + gestures)


def _actions(gadget: Gadget, label: str) -> Iterator[_Action]:
    for method, pins in ("toggle", gadget.toggles), ("on", gadget.ons), ("off", gadget.offs):
        yield from (_Action(_FIRST, f"pin{pin}.{method}()") for of, pin in pins if of == label)
    for keys in (keys for of, keys in gadget.keys if of == label):
        when = _GOING if keys in _STEPPING_KEYS else _FIRST
        yield _Action(when, f"keyboard.press({_literal(keys)})")
    for color in (parse_color(color) for of, color in gadget.colors if of == label):
        percent = ", percent=gesture.strength // 2" if gadget.dim_by_strength else ""
        yield _Action(_GOING, f"pixels.show({color}{percent})")
        yield _Action(_STOPPED, "pixels.off()")


def _statements(actions: list[_Action], repeats: bool) -> list[str]:
    if not repeats:
        return [action.statement for action in actions if action.when != _STOPPED]
    lines = []
    for when in _FIRST, _GOING, _STOPPED:
        if statements := [action.statement for action in actions if action.when == when]:
            lines += _choice({when: statements})
    return lines


def _choice(branches: dict[str, list[str]]) -> list[str]:
    """An `if`, with an `elif` for each further condition."""
    lines: list[str] = []
    for condition, statements in branches.items():
        lines += [f"{'elif' if lines else 'if'} {condition}:", *_indented(statements)]
    return lines


def _attachment(output: _Output) -> str:
    start = f"{output.variable} = recognizer.attach("
    line = f"{start}{output.class_name}({', '.join(output.arguments)}))"
    if len(line) <= _WIDTH:
        return line
    arguments = _indented([f"{argument}," for argument in output.arguments])
    return "\n".join([start, *_indented([f"{output.class_name}(", *arguments, ")"]), ")"])


def _indented(lines: list[str]) -> list[str]:
    return [indent(line, "    ") for line in lines]


def _given(**values: object) -> list[str]:
    """Keyword arguments for the values that are not None."""
    return [f"{name}={_literal(value)}" for name, value in values.items() if value is not None]


def _literal(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, str) and '"' not in value:
        return f'"{repr(value)[1:-1]}"'
    return repr(value)
