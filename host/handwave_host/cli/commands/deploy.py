from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from handwave_host.cli import board_options, options
from handwave_host.text import counted, shown

if TYPE_CHECKING:
    from handwave_host.board.deploy import Deployment


@click.command()
@options.table
@click.option(
    "--port",
    "ports",
    multiple=True,
    help="A board's serial port; repeat it for several. [default: the only board plugged in]",
)
@click.option(
    "--program",
    type=options.FILE,
    metavar="FILE.py",
    help="Install this as main.py, with the passwords.json that it uses, and see that it starts.",
)
@board_options.sensor
@options.as_json
def command(table: Path, ports: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Put the firmware and TABLE on a board, verify them and start it.

    The table becomes /gestures.hwt. Without --program, a main.py of your own stays as it is, and a
    board without one gets a starter that prints each gesture. A program that is replaced, or a
    table that has learned gestures on the board, is kept there under another name.

    \b
    Example:
      handwave deploy gestures.hwt
      handwave deploy gestures.hwt --program main.py
    """
    from handwave_host.board.deploy import deploy

    board_options.end_cleanly_when_terminated()
    results = deploy(table, ports, say=board_options.say, **given)
    for result in results:
        if as_json:
            board_options.print_json(result)
        elif not result.error:
            click.echo(shown(_summary(result, given["program"])))
        for note in result.notes:
            board_options.say(f"{result.port}: {note}")
    if failures := [_with_port(result.error, result.port) for result in results if result.error]:
        count = [f"{len(failures)} of {len(results)} boards failed."] if len(results) > 1 else []
        raise click.ClickException("\n".join(count + failures))


def _summary(result: "Deployment", program: Path | None) -> str:
    steps = [f"copied {counted(len(result.copied), 'file')}" if result.copied else "up to date"]
    if result.removed:
        steps.append(f"removed {len(result.removed)} stale")
    steps.append("verified")
    if result.running:
        usual = "your own main.py" if result.own_program else "the starter main.py"
        steps.append(f"started {program or usual}")
    return f"{result.port}: {', '.join(steps)}."


def _with_port(message: str, port: str) -> str:
    return message if port in message else f"{port}: {message}"
