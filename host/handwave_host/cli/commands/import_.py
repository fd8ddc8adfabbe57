from pathlib import Path
from typing import Any

import click

from handwave_host.cli import options
from handwave_host.text import counted


@click.command("import")
@click.argument(
    "sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("-o", "--output", required=True, type=options.FILE, help="The CSV file to write.")
@click.option("--label", help="Give every take this label.")
@click.option(
    "--label-from",
    type=click.Choice(["name", "folder"]),
    help="Label each take by its file's name, or by its folder's.",
)
@click.option("--rate", "rate_hz", type=float, metavar="HZ", help="Samples a second.")
@click.option("--accel-unit", metavar="UNIT", help="g, mg, m/s2, or counts:N for N counts per g.")
@click.option("--gyro-unit", metavar="UNIT", help="dps, rad/s, or counts:N for N counts per dps.")
def command(sources: tuple[Path, ...], output: Path, **claims: Any) -> None:
    """Convert other tools' recordings to Handwave's CSV.

    A SOURCE is a file, folder or zip from Edge Impulse, phyphox, Sensor Logger, a phone app, a
    spreadsheet or a serial monitor. The options override what the files claim.

    \b
    Examples:
      handwave import export.zip -o takes.csv
      handwave import circle.txt wave.txt --rate 119 -o takes.csv
    """
    from handwave_host.recordings.importing import import_recordings

    imported = import_recordings(sources, output, **claims)
    click.echo(imported.summary())
    click.echo(f"Wrote {counted(len(imported.takes), 'take')} to {output}.")
    if imported.set_aside:
        click.echo(f"{output} held other takes or labels. That file is now {imported.set_aside}.")
