"""The interpreter's instructions for the work of a dozing board, which model.py rounds up."""

from pathlib import Path

import click

from benchmarks import unix_port
from benchmarks.reporting import Benchmark
from benchmarks.simulated import dozen

SCRIPT = Path(__file__).with_name("onboard") / "dozing.py"
TIMES = 500


def count(polls: int = 0, glances: int = 0) -> int:
    return unix_port.instructions(SCRIPT, dozen(), polls, glances, heap="256K")


@click.command(cls=Benchmark, help=__doc__)
def main() -> None:
    start = count()
    click.echo(f"A poll:            {(count(polls=TIMES) - start) // TIMES:8,}")
    click.echo(f"A look for motion: {(count(glances=TIMES) - start) // TIMES:8,}")


if __name__ == "__main__":
    main()
