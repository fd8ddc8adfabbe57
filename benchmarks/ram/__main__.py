"""`make ram`: the heap that the firmware needs."""

from pathlib import Path

import click

from benchmarks.ram.interpreter import can_run_32_bit, micropython_32_bit
from benchmarks.ram.weighing import Program, kept
from benchmarks.reporting import Benchmark, Figures, show
from benchmarks.simulated import dozen, with_poses, with_repeating
from handwave_host.sim.interpreter import find_micropython
from handwave_host.tables import ram_bytes

_TABLES = {
    "12 one-shot gestures": dozen,
    "and 3 poses": with_poses,
    "and 6 repeating gestures": with_repeating,
}


@click.command(cls=Benchmark)
def main() -> None:
    """Weigh the firmware on MicroPython's unix builds."""
    interpreters = {"32-bit": micropython_32_bit()} if can_run_32_bit() else {}
    interpreters["64-bit"] = find_micropython()
    for build, interpreter in interpreters.items():
        busy = Program(with_repeating(), interpreter, busy=True)
        modules = {name: {"bytes": size} for name, size in busy.modules().items()}
        show(f"{build}: kept by each module", modules, decimals=0)
        show(f"{build}: kept by a recogniser", _kept(interpreter), decimals=0)
        programs = {
            "12 one-shot gestures": Program(dozen(), interpreter),
            "and 6 repeating gestures": Program(with_repeating(), interpreter),
            "and an output and a lesson": busy,
        }
        peaks = {name: {"bytes": program.peak()} for name, program in programs.items()}
        show(f"{build}: the smallest heap that runs", peaks, decimals=0)
    estimates = {name: {"bytes": ram_bytes(table())} for name, table in _TABLES.items()}
    show("What `handwave inspect` estimates to be kept with 32 bits", estimates, decimals=0)
    if not can_run_32_bit():
        click.echo("\nA board is nearer the 32-bit build, which runs only on Debian for x86-64.")


def _kept(interpreter: Path) -> dict[str, Figures]:
    heaps = {name: kept(table(), interpreter) for name, table in _TABLES.items()}
    return {name: heap._asdict() | {"modules": heap.modules} for name, heap in heaps.items()}


if __name__ == "__main__":
    main()
