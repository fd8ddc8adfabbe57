import json
from pathlib import Path

import click

from handwave_host.cli import options
from handwave_host.text import described, shown


@click.command()
@options.table
@options.data
@options.runtime
@options.as_json
def command(table: Path, data: tuple[Path, ...], runtime: str, as_json: bool) -> None:
    """Say what the board would answer, were each take one gesture.

    \b
    Example:
      handwave classify gestures.hwt takes.csv
    """
    from handwave.event import Event
    from handwave_host import learn
    from handwave_host.cli.recognising import table_and_takes
    from handwave_host.sim import recognition

    loaded, takes = table_and_takes(table, data)
    answers = (learn if runtime == "cpython" else recognition).classify(loaded, takes)
    unusable = dict.fromkeys(Event.FIELDS) | {"reason": "too short or without motion"}
    for take, event in zip(takes, answers, strict=True):
        fields = vars(event) if event else unusable
        if as_json:
            click.echo(json.dumps({"take": take.name} | fields))
        else:
            answer = described(fields) if event else f"({fields['reason']})"
            click.echo(shown(f"{take.name}: {answer}"))
