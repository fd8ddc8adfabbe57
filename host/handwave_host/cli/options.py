"""Arguments and options that several commands share."""

from pathlib import Path

import click

FILE = click.Path(dir_okay=False, path_type=Path)


def _table(_: click.Context, __: click.Parameter, path: Path) -> Path:
    if path.suffix.lower() == ".csv":
        raise click.ClickException(f"{path} is not a Handwave table. Name the .hwt file first.")
    return path


data = click.argument("data", nargs=-1, required=True, type=click.Path(path_type=Path))
table = click.argument("table", type=FILE, callback=_table)
as_json = click.option("--json", "as_json", is_flag=True, help="Print a JSON object a line.")
mirrored = click.option("--mirrored", is_flag=True, help="Flip the drawn paths from left to right.")
runtime = click.option(
    "--runtime",
    type=click.Choice(["cpython", "micropython"]),
    default="cpython",
    show_default=True,
    help="What runs the firmware. Both give the same; micropython needs the `sim` extra.",
)
