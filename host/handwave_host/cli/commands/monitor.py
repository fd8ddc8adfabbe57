import json
from contextlib import closing, suppress

import click

from handwave_host.cli import board_options, options
from handwave_host.text import described, shown


@click.command()
@board_options.port
@board_options.pins
@click.option(
    "--seconds",
    type=click.FloatRange(0, min_open=True),
    help="Listen for this long. [default: until Ctrl-C]",
)
@click.option(
    "--refusals/--no-refusals",
    default=True,
    help="Show refused motion too; in JSON its label is null. [default: shown]",
)
@board_options.button
@options.as_json
def command(
    port: str | None,
    scl: int | None,
    sda: int | None,
    seconds: float | None,
    refusals: bool,
    button: int | None,
    as_json: bool,
) -> None:
    """Show the gestures that a board recognises, as they come.

    The board's own program is stopped meanwhile, and restarted afterwards.

    \b
    Example:
      handwave monitor --seconds 30
    """
    from handwave_host.board.monitor import Notice, monitor

    board_options.end_cleanly_when_terminated()
    items = monitor(port, seconds=seconds, scl=scl, sda=sda, button=button)
    with suppress(KeyboardInterrupt), closing(items):
        for item in items:
            if isinstance(item, Notice):
                board_options.say(item.text)
            elif refusals or item["label"] is not None:
                click.echo(json.dumps(item) if as_json else shown(described(item)))
