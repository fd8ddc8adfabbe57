from pathlib import Path

import click


@click.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path | None) -> None:
    """Show the whole job with no hardware. Its files stay in FOLDER, if one is named.

    \b
    Example:
      handwave demo
    """
    import tempfile

    from handwave_host.demo import demo

    with tempfile.TemporaryDirectory() as scratch:
        for line in demo(folder or Path(scratch)):
            click.echo(line)
    click.echo("Simulated motion says nothing of accuracy. With a board, try `handwave doctor`.")
