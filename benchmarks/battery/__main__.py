"""`make battery`: modelled days on a battery. docs/battery.md explains it."""

import json
from pathlib import Path

import click

from benchmarks.battery import waking
from benchmarks.battery.model import BATTERY_MAH, CHIPS, PICK_UPS, SCENES, Usage, simulate
from benchmarks.inputs import one_shots
from benchmarks.reporting import Benchmark, Figures, show, show_each


@click.command(cls=Benchmark)
@click.argument("data", nargs=-1, type=Path)
@click.option(
    "--rounds",
    type=click.IntRange(1, PICK_UPS),
    default=2,
    show_default=True,
    help=f"How many of the day's {PICK_UPS} equal rounds of use and rest to simulate.",
)
def main(data: tuple[Path, ...], rounds: int) -> None:
    """Model the days on a battery. With DATA, first measure what sleep costs in gestures."""
    title = "Named from a doze, % of those that an awake board names"
    show_each(data, lambda source: {title: waking.shares(one_shots(source))})
    usages = {name: simulate(scene, rounds) for name, scene in SCENES.items()}
    days = {
        name: {chip: usage.days(CHIPS[chip]) for chip in CHIPS} for name, usage in usages.items()
    }
    show("Share of the time, %", {name: _shares(usage) for name, usage in usages.items()})
    show(f"Days on {BATTERY_MAH} mAh", days)
    click.echo(json.dumps({f"days_{name}": round(row["ESP32"], 2) for name, row in days.items()}))


def _shares(usage: Usage) -> Figures:
    states = usage.chip_s | {"gyroscope": usage.seconds("gyroscope")}
    return {state: 100 * seconds / usage.total_s for state, seconds in states.items()}


if __name__ == "__main__":
    main()
