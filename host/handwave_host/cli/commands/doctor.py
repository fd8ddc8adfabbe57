from typing import Any

import click

from handwave_host.cli import board_options, options


@click.command()
@board_options.port
@board_options.sensor
@options.as_json
def command(as_json: bool, **board: Any) -> None:
    """Check the port, MicroPython, the wiring and the sensor.

    It works on bare MicroPython, finds the sensor's pins and remembers them on the board. It
    names a sensor that needs a driver; with --sensor, it checks that driver's rate, units and axes.

    \b
    Example:
      handwave doctor
    """
    from handwave_host.board.doctor import doctor

    board_options.end_cleanly_when_terminated()
    checks = doctor(say=board_options.say, **board)
    for check in checks:
        if as_json:
            board_options.print_json(check)
        else:
            click.echo(board_options.row(check, with_text=check.status != "failed"))
    if failures := [check.text for check in checks if check.status == "failed"]:
        raise click.ClickException(" ".join(failures))
