from contextlib import suppress
from pathlib import Path

import click

from handwave_host.cli import board_options

_DATA = click.Path(path_type=Path)


@click.command()
@click.option(
    "--play",
    multiple=True,
    type=_DATA,
    metavar="DATA",
    help="Recordings for the sensor to play in a loop. Without any, it lies still.",
)
@click.argument("more", nargs=-1, type=_DATA, metavar="")
def command(play: tuple[Path, ...], more: tuple[Path, ...]) -> None:
    """Run a virtual ESP32 until interrupted, and print its port.

    It starts as bare MicroPython, with an MPU6050 on scl=22 and sda=21. It needs Linux and the
    `sim` extra.

    \b
    Example:
      handwave board --play takes.csv
    """
    if more and not play:
        raise click.UsageError("Put --play before the recordings.")

    from handwave_host.recordings import require_takes
    from handwave_host.sim.virtual_board import VirtualBoard

    takes = require_takes([*play, *more]) if play else []
    board_options.end_cleanly_when_terminated()
    with suppress(KeyboardInterrupt), VirtualBoard(takes) as board:
        click.echo(board.port)
        click.echo(f"Try `handwave doctor --port {board.port}`. Ctrl-C ends the board.", err=True)
        board.wait()
