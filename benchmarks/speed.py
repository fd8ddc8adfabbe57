"""Time and memory of the host's commands, and time of the functions behind them.

    python -m benchmarks.speed [--large]

The takes are simulated: 12 gestures at 100 Hz, about 2 s each. It needs Linux or macOS.
"""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

import handwave_host as hw
from handwave_host.sim.gestures import GESTURES, Ongoing, make_stream, make_takes

_LABELS = list(GESTURES)[:12]
_STREAM_ROUNDS = 120  # about an hour

# A child's peak memory starts from its parent's, so a small process stands between.
_STOPWATCH = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def _command(*words: object) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    line = [sys.executable, "-m", "handwave_host", *map(str, words)]
    seconds, peak = subprocess.check_output([sys.executable, "-c", _STOPWATCH, *line]).split()
    return float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3)


def _row(work: str, words: list[object], function: Callable[[], object] | None = None) -> float:
    seconds, megabytes = _command(*words)
    if seconds < 5:  # the best of three, for a busy machine
        seconds = min(seconds, _command(*words)[0], _command(*words)[0])
    inside = ""
    if function:
        inside = f"{min(timeit.repeat(function, number=1, repeat=2)):10.2f}"
    click.echo(f"{work:48}{seconds:9.2f}{megabytes:7.0f}{inside}")
    return seconds


def _write(folder: Path, count: int) -> None:
    takes = make_takes(_LABELS, -(-count // len(_LABELS)))[:count]
    hw.write_takes(folder / "takes.csv", takes)
    hw.write_takes(folder / "pile.csv", [replace(take, label="") for take in takes])
    (folder / "sheet.csv").write_text(
        "take,label\n" + "".join(f"{take.name},{take.label}\n" for take in takes)
    )


def _takes(folder: Path, count: int) -> None:
    _write(folder, count)
    data, pile, table = folder / "takes.csv", folder / "pile.csv", folder / "t.hwt"

    def row(work: str, words: list[object], function: Callable[[], object]) -> None:
        _row(f"{work}, {count:,} takes", words, function if count <= 1000 else None)

    row("train", ["train", data, "-o", table], lambda: hw.train(hw.read_takes(data)))
    row(
        "label: one question, and written",
        ["label", pile, "--budget", 1, "--answers", folder / "sheet.csv", "-o", folder / "l.csv"],
        lambda: hw.Labeller(hw.read_takes(pile)).question(),
    )
    row(
        "classify",
        ["classify", table, data, "--json"],
        lambda: hw.classify(hw.load_table(table), hw.read_takes(data)),
    )
    row("import", ["import", data, "-o", folder / "i.csv"], lambda: hw.import_recordings([data]))
    if count <= 1000:
        row("evaluate", ["evaluate", data], lambda: hw.evaluate(hw.read_takes(data)))
        _row(
            f"evaluate --report, {count:,} takes", ["evaluate", data, "--report", folder / "r.html"]
        )


def _streams(folder: Path) -> None:
    data, table = folder / "stream.csv", folder / "t.hwt"
    script = [part for label in _LABELS for part in (label, 1.5)]
    streams = [make_stream([*script], seed).take for seed in range(_STREAM_ROUNDS)]
    hw.write_takes(data, streams)
    recorded_s = sum(take.duration_s for take in streams)
    for kind, more in ("one-shot", []), ("mixed", [Ongoing("wave", 6), Ongoing("shake", 6)]):
        hw.save_table(table, hw.train(make_takes([*_LABELS, *more], 5)).table)
        seconds = _row(
            f"replay {recorded_s / 60:.0f} min, {kind} table",
            ["replay", table, data, "--json"],
            lambda: list(hw.replay(hw.load_table(table), hw.read_takes(data))),
        )
        click.echo(f"  {recorded_s / seconds:,.0f} times real time")
    _row("inspect", ["inspect", table], lambda: hw.inspect_table(hw.load_table(table)))


@click.command(help=__doc__)
@click.option("--large", is_flag=True, help="Also 20,000 takes, which needs some minutes.")
def main(large: bool) -> None:
    click.echo(f"{'':48}command s     MB  function s")
    _row("--help", ["--help"])
    for count in [20_000] * large + [36, 1000]:
        with tempfile.TemporaryDirectory() as scratch:
            _takes(Path(scratch), count)
    with tempfile.TemporaryDirectory() as scratch:
        _streams(Path(scratch))


if __name__ == "__main__":
    main()
