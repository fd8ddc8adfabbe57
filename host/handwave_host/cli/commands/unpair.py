import click

from handwave_host.cli import board_options


@click.command()
@board_options.port
def command(port: str | None) -> None:
    """Make a board's Bluetooth keyboard forget its computer or phone.

    Another can then pair with it.

    \b
    Example:
      handwave unpair
    """
    from handwave_host.board.unpair import unpair

    board_options.end_cleanly_when_terminated()
    if unpair(port, say=board_options.say):
        click.echo("Unpaired. Remove the keyboard in the old host's Bluetooth settings too.")
    else:
        click.echo("The board was not paired with any host.")
