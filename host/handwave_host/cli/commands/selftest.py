from contextlib import closing
from typing import Any

import click

from handwave_host.cli import board_options, options


@click.command()
@board_options.port
@board_options.sensor
@click.option(
    "--wake",
    type=board_options.PIN,
    metavar="PIN",
    help="The GPIO of the sensor's INT, to try that it ends a deep sleep.",
)
@options.as_json
def command(as_json: bool, **board: Any) -> None:
    """Test the firmware on a board that lies still.

    It tries a deployment, every kernel, the sensor's recovery, recognition and sleep. The board's
    own files are put back afterwards. Paste what it prints into a bug report.

    \b
    Example:
      handwave selftest
    """
    import platform
    from importlib.metadata import version

    from handwave_host.board.selftest import selftest
    from handwave_host.learn import train
    from handwave_host.sim.gestures import Ongoing, make_takes

    board_options.end_cleanly_when_terminated()
    taught: list[str | Ongoing] = ["flick", "circle", "zigzag", Ongoing("shake", 5)]
    table = train(make_takes(taught, 4), repeating=["shake"]).table
    takes = make_takes([*taught, "star"], 1, seed=1, rest_s=0.7)  # the last was never taught
    if not as_json:
        python = f"Python {platform.python_version()} on {platform.platform(terse=True)}"
        click.echo(f"Handwave {version('handwave')}, {python}")
    failed = []
    with closing(selftest(table, takes, say=board_options.say, **board)) as checks:
        for check in checks:
            if as_json:
                board_options.print_json(check)
            else:
                click.echo(board_options.row(check))
            if check.status == "failed":
                failed.append(check.name)
    if failed:
        raise click.ClickException(f"Failed: {', '.join(dict.fromkeys(failed))}. See the report.")
