"""Arguments and options that several commands share."""

from pathlib import Path

import click

FILE = click.Path(dir_okay=False, path_type=Path)

data = click.argument("data", nargs=-1, required=True, type=click.Path(path_type=Path))
table = click.argument("table", type=FILE)
as_json = click.option("--json", "as_json", is_flag=True, help="Print a JSON object a line.")
runtime = click.option(
    "--runtime",
    type=click.Choice(["cpython", "micropython"]),
    default="cpython",
    show_default=True,
    help="What runs the firmware. Both give the same; micropython needs the `sim` extra.",
)
