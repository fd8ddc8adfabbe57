import signal
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

import click

from handwave_host.cli import board_options

if TYPE_CHECKING:
    from handwave_host.sim.virtual_board import VirtualBoard

_DATA = click.Path(path_type=Path)
_SECONDS = click.FloatRange(0, 3600)
_BUTTONS = "Type `reset`, or `press GPIO [SECONDS]` for a button to ground."


@click.command()
@click.option(
    "--play",
    multiple=True,
    type=_DATA,
    metavar="DATA",
    help="Recordings for the sensor to play in a loop. Without any, it lies still.",
)
@click.option(
    "--int-pin",
    type=board_options.PIN,
    metavar="GPIO",
    help="Wire the sensor's INT to this pin, for `wake=`.",
)
@click.option(
    "--chip", default="ESP32", metavar="NAME", help="Have the pins of this chip, such as ESP32-C3."
)
@click.argument("more", nargs=-1, type=_DATA, metavar="")
def command(play: tuple[Path, ...], int_pin: int | None, chip: str, more: tuple[Path, ...]) -> None:
    """Run a virtual ESP32 until interrupted, and print its port.

    It starts as bare MicroPython, with an MPU6050 on the chip's usual pins: scl=22 and sda=21 on a
    classic ESP32. It needs Linux and the `sim` extra. While it runs, type `reset` to press its
    reset button, or `press 0 1.5` to hold GPIO 0 to ground for 1.5 s. It shows what its program
    does with pins, pixels and keys.

    \b
    Example:
      handwave board --play takes.csv
    """
    if more and not play:
        raise click.UsageError("Put --play before the recordings.")

    from handwave_host.sim.outputs import changes
    from handwave_host.sim.virtual_board import VirtualBoard

    takes = []
    if play:
        from handwave_host.recordings import require_takes  # slower to import than all the rest

        takes = require_takes([*play, *more])
    board_options.end_cleanly_when_terminated()
    wiring: dict[str, Any] = {} if int_pin is None else {"int_pin": int_pin}
    with suppress(KeyboardInterrupt), VirtualBoard(takes, chip=chip, **wiring) as board:
        click.echo(board.port)
        click.echo(f"Try `handwave doctor --port {board.port}`. Ctrl-C ends the board.", err=True)
        click.echo(_BUTTONS, err=True)
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # in the background, reading would stop it
        if sys.stdin:  # a service may be started without one
            Thread(target=_press_as_typed, args=[board], daemon=True).start()
        for change in changes(board):
            click.echo(change, err=True)


def _press_as_typed(board: "VirtualBoard") -> None:
    # Unbuffered, since Python cannot end while a thread holds a buffer's lock.
    with suppress(OSError), open(sys.stdin.fileno(), "rb", 0, closefd=False) as typed:
        for line in typed:
            try:
                match line.decode(errors="replace").lower().split():
                    case ["reset"]:
                        board.reset()
                    case ["press", gpio, *seconds] if len(seconds) < 2:
                        board.press(board_options.PIN(gpio), *map(_SECONDS, seconds))
                    case [_, *_]:
                        click.echo(_BUTTONS, err=True)
            except click.BadParameter as error:
                click.echo(error.message, err=True)
