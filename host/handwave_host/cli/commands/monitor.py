import json
from contextlib import closing, suppress
from typing import Any

import click

from handwave_host.cli import board_options, options
from handwave_host.text import counted, shown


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
@options.as_json
def command(
    port: str | None,
    scl: int | None,
    sda: int | None,
    seconds: float | None,
    refusals: bool,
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
    items = monitor(port, seconds=seconds, scl=scl, sda=sda)
    with suppress(KeyboardInterrupt), closing(items):
        for item in items:
            if isinstance(item, Notice):
                click.echo(shown(item.text), err=True)
            elif refusals or item["label"] is not None:
                click.echo(json.dumps(item) if as_json else shown(_described(item)))


def _described(event: dict[str, Any]) -> str:
    distance = f"distance {event['distance']}, limit {event['limit']}"
    if event["label"] is None and event["nearest"] is None:
        return f"(refused: {event['reason']})"
    if event["label"] is None:
        return f"(refused: {event['reason']}; nearest {event['nearest']}, {distance})"
    if event["stopped"]:
        return f"{event['label']}  (stopped after {counted(event['repetitions'], 'repetition')})"
    return f"{event['label']}  ({'repeating, ' if event['repeating'] else ''}{distance})"
