"""Mistakes that a program's text shows before it runs."""

import ast
from collections.abc import Collection, Iterator

from handwave.chips import CHIPS, Chip, objection
from handwave.errors import HandwaveError
from handwave.outputs.keys import report_of
from handwave_host.board.imports import imported_names
from handwave_host.text import listed

_KEYBOARD = "handwave.outputs.keyboard.Keyboard"
_NEED_BLUETOOTH = ("bluetooth.", "handwave.outputs.keyboard.")
_PIN_ARGUMENTS = {
    "handwave.outputs.switch.Switch": (0, "pin"),
    "handwave.outputs.pixels.Pixels": (0, "pin"),
    _KEYBOARD: (1, "unpair_button"),
}
"""Where an output takes its GPIO, by position and by name."""


def pin_problem(chip: Chip, pin: int, wakes: bool = False) -> str | None:
    """Why `pin` cannot serve an output or a button, or wake the chip, with those that can."""
    valid = [
        gpio
        for gpio in (chip.wake_pins if wakes else range(chip.gpios))
        if not objection(chip, gpio) or (wakes and gpio in chip.input_only)
    ]
    if pin in valid:
        return None
    reason = objection(chip, pin) or "cannot wake it"
    return f"GPIO {pin} of an {chip.name} {reason}. Choose from {', '.join(map(str, valid))}."


def require_chip_for(source: bytes, chip: Chip) -> None:
    """Refuse a program that is sure to ask for Bluetooth or a pin that `chip` cannot give."""
    statements = _parsed(source).body
    names = _imports(statements)
    if not chip.bluetooth and any(f"{name}.".startswith(_NEED_BLUETOOTH) for name in names):
        able = ", ".join(other.name for other in CHIPS if other.bluetooth)
        raise HandwaveError(
            f"The program uses Bluetooth, which an {chip.name} lacks. Use one of: {able}."
        )
    outputs = {name.rpartition(".")[2]: _PIN_ARGUMENTS[name] for name in names & {*_PIN_ARGUMENTS}}
    for statement in statements:
        for node in ast.walk(statement) if isinstance(statement, ast.Assign | ast.Expr) else ():
            match node:
                case ast.Call(func=ast.Name(id=kind)) if kind in outputs:
                    pin = _argument(node, *outputs[kind])
                    if isinstance(pin, int) and (problem := pin_problem(chip, pin)):
                        raise HandwaveError(f"Line {node.lineno} of the program: {problem}")


def doubts_about(source: bytes, labels: Collection[str]) -> list[str]:
    """Labels and keys that would let a program start, and fail it only when a gesture comes."""
    tree = _parsed(source)
    has_keyboard = _KEYBOARD in _imports(tree.body)
    teaches = any(isinstance(n, ast.Attribute) and n.attr == "teach" for n in ast.walk(tree))
    doubts = []
    for node in ast.walk(tree):
        match node:
            case ast.Compare(left=ast.Attribute(attr="label"), comparators=[other]) if not teaches:
                known = listed([repr(label) for label in labels])
                doubts += [
                    (node.lineno, f"The table has no gesture {label!r}. It has {known}.")
                    for label in _texts(other)
                    if label not in labels
                ]
            case ast.Call(func=ast.Attribute(attr="press"), args=[argument]) if has_keyboard:
                for keys in _texts(argument):
                    try:
                        report_of(keys)
                    except HandwaveError as error:
                        doubts.append((node.lineno, str(error)))
    return [f"Line {line} of the program: {text}" for line, text in sorted(doubts)]


def _parsed(source: bytes) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):  # MicroPython accepts a little more
        return ast.parse("")


def _imports(statements: list[ast.stmt]) -> set[str]:
    imports = (node for node in statements if isinstance(node, ast.Import | ast.ImportFrom))
    return {name for node in imports for name in imported_names(node)}


def _argument(call: ast.Call, position: int, name: str) -> object:
    """Its value, if it is written out."""
    given = [*call.args[position:][:1], *(word.value for word in call.keywords if word.arg == name)]
    return next((node.value for node in given if isinstance(node, ast.Constant)), None)


def _texts(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.Constant(value=str(text)):
            yield text
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
            yield from (text for item in items for text in _texts(item))
