from pathlib import Path
from typing import Any

import click

from handwave_host.cli import import_options
from handwave_host.text import counted, shown


@click.command("import")
@click.argument(
    "sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    help="The CSV file to write, or for Edge Impulse the folder to make.",
)
@click.option("--label", help="Give every take this label.")
@click.option(
    "--label-from",
    type=click.Choice(["name", "folder"]),
    help="Label each take by its file's name, or by its folder's.",
)
@import_options.claims
@click.option(
    "--to",
    type=click.Choice(["handwave", "edge-impulse"]),
    default="handwave",
    show_default=True,
    help="Whose layout to write.",
)
def command(sources: tuple[Path, ...], output: Path, to: str, **claims: Any) -> None:
    """Convert other tools' recordings to Handwave's CSV, or back.

    A SOURCE is a file, folder or zip from Edge Impulse, CreateAI, phyphox, MetaWear, a phone app, a
    spreadsheet or a serial monitor. The options override what the files claim.

    \b
    Examples:
      handwave import export.zip -o takes.csv
      handwave import circle.txt wave.txt --rate 119 -o takes.csv
      handwave import takes.csv --to edge-impulse -o upload
    """
    from handwave_host.recordings.edge_impulse_export import check_free, write_edge_impulse
    from handwave_host.recordings.importing import import_recordings

    if to == "edge-impulse":
        check_free(output)
        imported = import_recordings(sources, **claims)
        write_edge_impulse(output, imported.takes)
    else:
        imported = import_recordings(sources, output, **claims)
    click.echo(imported.summary())
    for line in f"Wrote {counted(len(imported.takes), 'take')} to {output}.", *imported.kept:
        click.echo(shown(line))
