import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from handwave_host.cli import options
from handwave_host.programs.names import COLOR_CHOICES, KEY_CHOICES
from handwave_host.text import shown


class Pair(click.ParamType[tuple[Any, Any]]):
    """Two values around a separator. A label may hold it too, and keys may end in it: ctrl+=."""

    name = "pair"

    def __init__(self, first: type, separator: str, second: type, example: str) -> None:
        self._first, self._separator, self._second = first, separator, second
        self._example = example

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[Any, Any]:
        try:
            at = value.rindex(self._separator, 0, -1)
            first, second = value[:at], value[at + 1 :]
            return self._first(first), self._second(second)
        except ValueError:
            self.fail(f"{value!r} has the wrong form. Write it as in {self._example}.", param, ctx)


def _action(option: str, name: str, metavar: str, example: str, help: str) -> Callable[[Any], Any]:
    kind = Pair(str, "=", int if metavar == "PIN" else str, f"circle={example}")
    return click.option(
        option, name, type=kind, multiple=True, metavar=f"LABEL={metavar}", help=help
    )


@click.command(epilog=f"KEYS: {KEY_CHOICES}\n\nCOLOR: {COLOR_CHOICES}")
@options.table
@click.option("-o", "--output", required=True, type=options.FILE, help="The program to write.")
@_action("--key", "keys", "KEYS", "ctrl+z", "Press keys, as a Bluetooth keyboard.")
@click.option("--unpair-button", type=int, metavar="PIN", help="Held for 3 s, forgets the pairing.")
@_action("--toggle", "toggles", "PIN", "2", "Switch a GPIO from off to on, or back.")
@_action("--on", "ons", "PIN", "2", "Switch a GPIO on.")
@_action("--off", "offs", "PIN", "2", "Switch a GPIO off.")
@click.option(
    "--pixels", type=Pair(int, ":", int, "5:12"), metavar="PIN:COUNT", help="The NeoPixels."
)
@_action("--color", "colors", "COLOR", "red", "Show a colour on the NeoPixels.")
@click.option("--dim-by-strength", is_flag=True, help="A harder gesture gives a brighter colour.")
@click.option("--mqtt", metavar="HOST[:PORT]", help="Send gestures to Home Assistant's broker.")
@click.option("--mqtt-user", metavar="NAME", help="Log in to the broker under this name.")
@click.option("--wifi", metavar="NAME", help="The Wi-Fi network that reaches the broker.")
@click.option("--button", type=int, metavar="PIN", help="A gesture lasts while this is held.")
@click.option("--sleep", is_flag=True, help="Save the battery while the board lies still.")
@click.option("--wake", type=int, metavar="PIN", help="Sleep deeply; the sensor's INT is here.")
@click.option("--chip", metavar="NAME", help="Check the pins and the radio, as for ESP32-C3.")
def command(table: Path, output: Path, **choices: Any) -> None:
    """Write a program for the board that acts on TABLE's gestures.

    Repeat an option for each gesture. Passwords are asked for, or come from HANDWAVE_WIFI_PASSWORD
    and HANDWAVE_MQTT_PASSWORD, and go into passwords.json beside the program.

    \b
    Example:
      handwave program gestures.hwt -o main.py --key flick=right --key circle=left
    """
    from handwave.outputs import PASSWORDS
    from handwave_host.board.passwords import read_passwords
    from handwave_host.programs.gadget import Gadget
    from handwave_host.programs.writing import password_variable, write_program
    from handwave_host.tables import load_table

    gadget = Gadget(**choices)

    def ask(purpose: str) -> str | None:
        if password_variable(purpose) in os.environ:
            return None
        whose = f"Wi-Fi network {gadget.wifi}" if purpose == "wifi" else f"user {gadget.mqtt_user}"
        stored = str(read_passwords(output.with_name(PASSWORDS)).get(purpose) or "")
        keep = f" (Enter keeps the one in {PASSWORDS})" if stored else ""
        answer = _secret(shown(f"Password of the {whose}{keep}"))
        return stored if answer == "" else answer

    written = write_program(load_table(table), output, gadget, ask)
    lines = [f"Wrote {output}."]
    if written.kept:
        lines.append(f"The program that had this name is now {written.kept}.")
    if written.passwords:
        lines.append(f"The passwords are in {written.passwords}. Keep that file to yourself.")
    deploy = shlex.join(["handwave", "deploy", table.as_posix(), "--program", output.as_posix()])
    lines.append(f"Put it on the board with: {deploy}")
    click.echo("\n".join(map(shown, lines)))


def _secret(question: str) -> str | None:
    """The answer, which is not shown. None if nobody is there, or they would rather not say."""
    if sys.stdin.isatty():
        try:
            return str(click.prompt(question, "", hide_input=True, show_default=False, err=True))
        except click.Abort:
            return None
    click.echo(f"{question}:", err=True)
    line = sys.stdin.readline()
    return line.rstrip("\r\n") if line else None
