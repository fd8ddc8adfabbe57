"""How a benchmark shows its figures and its errors."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import click

from handwave.errors import HandwaveError
from handwave_host.text import shown

Figures = Mapping[str, float]
"""A row of a table, by the names of the columns."""


class Benchmark(click.Command):
    """A command that shows a HandwaveError as one line."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HandwaveError as error:
            raise click.ClickException(shown(str(error))) from error


def means(rows: Iterable[Figures]) -> dict[str, float]:
    """The mean of each figure, over the rows that have it."""
    columns = defaultdict(list)
    for row in rows:
        for name, figure in row.items():
            columns[name].append(figure)
    return {name: fmean(figures) for name, figures in columns.items()}


def show(title: str, rows: Mapping[str, Figures], decimals: int = 1) -> None:
    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    lines = [["", *names]] + [
        [shown(heading), *(f"{row[name]:,.{decimals}f}" if name in row else "" for name in names)]
        for heading, row in rows.items()
    ]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    click.echo(f"\n{title}")
    for heading, *cells in lines:
        click.echo("  ".join([heading.ljust(first), *map(str.rjust, cells, widths)]))


def show_each(data: Iterable[Path], measure: Callable[[Path], Mapping[str, Figures]]) -> None:
    """Print tables with a row for each set of recordings, and their mean.

    `measure` gives one set's row of each table, by the table's title.
    """
    tables: dict[str, dict[str, Figures]] = defaultdict(dict)
    for source in data:
        click.echo(f"Measuring {shown(str(source))}", err=True)
        for title, figures in measure(source).items():
            if figures:
                tables[title][str(source)] = figures
    for title, rows in tables.items():
        show(title, rows | {"mean": means(rows.values())} if len(rows) > 1 else rows)
