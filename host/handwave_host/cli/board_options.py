"""What the commands that talk to a board share."""

import dataclasses
import json
import signal
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from handwave_host.text import shown

if TYPE_CHECKING:
    from handwave_host.board.doctor import Check

F = TypeVar("F", bound=Callable[..., Any])

_COLOURS = {"ok": "green", "note": "yellow", "failed": "red"}
PIN = click.IntRange(0, 63)
_REMEMBERED = "[default: the one remembered on the board]"

port = click.option("--port", help="The board's serial port. [default: the only board plugged in]")
button = click.option(
    "--button",
    type=PIN,
    metavar="PIN",
    help="The GPIO of a button to ground, held down during each gesture.",
)


def sensor(function: F) -> F:
    """--scl, --sda and --sensor."""
    scl = click.option("--scl", type=PIN, help=f"The GPIO of the sensor's SCL. {_REMEMBERED}")
    sda = click.option("--sda", type=PIN, help=f"The GPIO of the sensor's SDA. {_REMEMBERED}")
    driver = click.option(
        "--sensor",
        metavar="FILE.py",
        help="A driver for another sensor: a file whose read() returns a sample. The board "
        "remembers it until it is given pins, another file or `builtin`.",
    )
    return scl(sda(driver(function)))


def end_cleanly_when_terminated() -> None:
    """Treat a request to terminate like Ctrl-C, so that the board is left in order."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's `&` has it ignored
    hang_up = getattr(signal, "SIGHUP", None)  # the terminal closes; Windows has no such signal
    if hang_up and signal.getsignal(hang_up) != signal.SIG_IGN:  # as it is under `nohup`
        signal.signal(hang_up, signal.default_int_handler)


def print_json(result: Any) -> None:
    """Print a dataclass as a line."""
    click.echo(json.dumps(dataclasses.asdict(result)))


def row(check: "Check", with_text: bool = True) -> str:
    """A finding as a line of a report."""
    status = click.style(f"{check.status:7}", fg=_COLOURS[check.status])
    return f"{status}{check.name:13}{shown(check.text) if with_text else ''}".rstrip()


def say(text: str) -> None:
    """Print a prompt or a warning, apart from the results."""
    click.echo("\n".join(map(shown, text.split("\n"))), err=True)
