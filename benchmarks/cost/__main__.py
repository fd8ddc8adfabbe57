"""`make cost`: what recognition costs on the boards' processors. docs/speed.md explains it."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any

import click

from benchmarks import unix_port
from benchmarks.inputs import gestures
from benchmarks.reporting import Benchmark, show
from benchmarks.simulated import DOZEN, with_repeating
from emulator.rig import ARCHITECTURES
from handwave.stream import RATE_HZ, SAMPLE_BYTES
from handwave.table import Table
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.sim.gestures import REPEATING, Ongoing, make_stream, make_takes
from handwave_host.take import Take
from handwave_host.text import shown

from . import native
from .accuracy import points_lost
from .workload import EACH, GESTURES, searches, unbroken

MOVING_S = 30
REST_S = 10
_STROKES_S = 3  # of each repeating gesture
_SECOND_BYTES = RATE_HZ * SAMPLE_BYTES
_PEERS = {"search_360": "peer_360", "euclidean_360": "peer_360", "search_default": "peer_default"}
_SHARES = "interpreter_rest", "interpreter_moving", "interpreter_worst"  # of each `second_`

Counts = dict[str, dict[str, int]]  # by architecture and name


@click.command(cls=Benchmark)
@click.argument("data", required=False, type=Path)
def main(data: Path | None) -> None:
    """Count instructions for the recordings in DATA, or for simulated ones."""
    click.echo(f"{shown(str(data or 'Simulated takes'))}: ", nl=False)
    figures = measure(gestures(data) if data else simulated_takes())
    if not data:
        click.echo("\nListening for the same and 6 repeating gestures, which follow one another.")
        strokes = make_stream(Ongoing(label, _STROKES_S) for label in REPEATING).take
        kernels, interpreter = _for_a_second(with_repeating(), fifo_bytes(strokes))
        figures["repeating"] = {**kernels, **interpreter}
    click.echo(json.dumps({"data": str(data or "simulated"), **figures}))


def simulated_takes() -> list[Take]:
    """A dozen gestures, with enough takes of six for the classic table."""
    return make_takes(DOZEN[:GESTURES], EACH * 4 // 3) + make_takes(DOZEN[GESTURES:], EACH // 4)


def measure(takes: Sequence[Take]) -> dict[str, Any]:
    """Print the figures, and return them as they go into the JSON."""
    work = searches(takes)
    click.echo(work.note)
    counts = {arch: native.count(work, arch) for arch in ARCHITECTURES}
    medians, worst = _summary(counts, median), _summary(counts, max)
    ratios = {
        arch: {ours: row[peer] / row[ours] for ours, peer in _PEERS.items()}
        for arch, row in medians.items()
    }
    _show(f"Median of {len(work.takes[: native.QUERIES])} queries", medians)
    _show("The worst of them", worst)
    _show("Times fewer instructions than emlearn", ratios, decimals=2)

    tables = {"360": work.classic, "default": work.default}
    lost = {name: round(points_lost(work, table), 2) for name, table in tables.items()}
    click.echo(
        f"\nAccuracy lost against exhaustive search, {len(work.takes)} queries: "
        f"{lost['360']:.2f} points with 360 templates, {lost['default']:.2f} by default."
    )

    table, moving = unbroken(takes, MOVING_S)
    click.echo(f"\nListening for {len(table.labels)} gestures in {table.template_count} templates.")
    kernels, interpreter = _for_a_second(table, moving)
    by_architecture = {arch: medians[arch] | kernels[arch] for arch in ARCHITECTURES}
    return {**by_architecture, **interpreter, "worst": worst, "points_lost": lost}


def _summary(counts: dict[str, dict[str, list[int]]], of: Callable[[list[int]], float]) -> Counts:
    return {arch: {name: round(of(rows[name])) for name in rows} for arch, rows in counts.items()}


def _for_a_second(table: Table, moving: bytearray) -> tuple[Counts, Mapping[str, int | None]]:
    """The kernels' instructions, and the interpreter's."""
    rest = fifo_bytes(make_stream([float(REST_S)]).take)
    seconds = {arch: list(native.each_second(table, moving, arch)) for arch in ARCHITECTURES}
    kernels = {
        arch: {
            "sample": round(mean(second.for_samples for second in each) / RATE_HZ),
            "second_rest": round(mean(native.seconds(table, rest, arch))),
            "second_moving": round(mean(second.total for second in each)),
            "second_worst": max(each).total,
        }
        for arch, each in seconds.items()
    }
    _show("The kernels' instructions", kernels)
    if not unix_port.can_count():
        click.echo("The interpreter's instructions are not counted: install valgrind for that.")
        return kernels, dict.fromkeys(_SHARES)
    interpreter = _interpreted(table, rest, moving, seconds["xtensawin"])
    _show("The interpreter's instructions", {"this computer": interpreter})
    return kernels, interpreter


def _interpreted(
    table: Table, rest: bytearray, moving: bytearray, seconds: list[native.Second]
) -> dict[str, int]:
    def through(samples: bytes | bytearray) -> int:
        return unix_port.instructions(unix_port.ONBOARD / "listen.py", table, samples)

    start, worst = through(b""), seconds.index(max(seconds)) * _SECOND_BYTES
    counts = (
        (through(rest) - start) // REST_S,
        (through(moving) - start) // len(seconds),
        through(moving[: worst + _SECOND_BYTES]) - through(moving[:worst]),
    )
    return dict(zip(_SHARES, counts, strict=True))


def _show(title: str, columns: Mapping[str, Mapping[str, float]], decimals: int = 0) -> None:
    names = next(iter(columns.values()))
    show(title, {name: {c: columns[c][name] for c in columns} for name in names}, decimals)


if __name__ == "__main__":
    main()
