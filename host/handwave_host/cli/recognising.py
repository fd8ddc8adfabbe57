"""What `classify` and `replay` share."""

from pathlib import Path

import click

from handwave.table import Table
from handwave_host.plausibility import wrong_units
from handwave_host.recordings import require_takes
from handwave_host.tables import load_table
from handwave_host.take import Take
from handwave_host.text import counted, shown


def table_and_takes(table: Path, data: tuple[Path, ...]) -> tuple[Table, list[Take]]:
    loaded, takes = load_table(table), require_takes(data)
    if problem := wrong_units(takes):
        click.echo(shown(problem), err=True)
    if loaded.has_gyro and (bare := sum(not take.has_gyro for take in takes)):
        click.echo(
            f"{table} uses the gyroscope, so expect refusals for {counted(bare, 'take')} without "
            "one. Train on takes without a gyroscope to recognise these.",
            err=True,
        )
    return loaded, takes
