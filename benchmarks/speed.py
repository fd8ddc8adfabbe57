"""Time and memory of the host's commands, and time of the functions behind them.

The takes are simulated: 12 gestures at 100 Hz, about 2 s each. It needs Linux or macOS.
"""

import contextlib
import math
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click
import polars as pl

import handwave_host as hw
from benchmarks.reporting import Benchmark, Figures, show
from benchmarks.simulated import DOZEN
from handwave_host.recordings.layout import ACCEL, GYRO
from handwave_host.sim.gestures import Ongoing, make_stream, make_takes

SIZES, LARGE = (36, 1000), 20_000  # takes
STREAMS = 120  # of a dozen gestures each, which make about an hour
_BRIEF_S = 5  # a command that takes less gets the best of three runs, for a busy machine

# A child's peak memory starts from its parent's, so a small process stands between.
_STOPWATCH = """
import resource, subprocess, sys, time
began = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
if done.returncode:
    sys.exit(done.stderr)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def _run(command: str) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    line = [sys.executable, "-m", "handwave_host", *command.split()]
    seconds, peak = subprocess.check_output([sys.executable, "-c", _STOPWATCH, *line]).split()
    return float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3)


def timed(command: str, function: Callable[[], object] | None = None) -> Figures:
    seconds, megabytes = _run(command)
    if seconds < _BRIEF_S:
        seconds, megabytes = min((seconds, megabytes), _run(command), _run(command))
    figures = {"command, s": seconds, "MB": megabytes}
    if function:
        figures["function, s"] = min(timeit.repeat(function, number=1, repeat=2))
    return figures


def _write_takes(count: int) -> None:
    takes = make_takes(DOZEN, math.ceil(count / len(DOZEN)))[:count]
    hw.write_takes("takes.csv", takes)
    hw.write_takes("pool.csv", [replace(take, label="") for take in takes])
    answers = "".join(f"{take.name},{take.label}\n" for take in takes)
    Path("answers.csv").write_text("take,label\n" + answers)
    log = pl.scan_csv("takes.csv").select(*ACCEL, *GYRO, "label", pl.col("take").rle_id())
    log.sink_csv("log.csv", include_header=False)


def on_takes(count: int) -> dict[str, Figures]:
    _write_takes(count)
    jobs: dict[str, Callable[[], object] | None] = {
        "train takes.csv -o t.hwt": lambda: hw.train(hw.read_takes("takes.csv")),
        "label pool.csv --budget 1 --answers answers.csv -o l.csv": (
            lambda: hw.Labeller(hw.read_takes("pool.csv")).question()
        ),
        "classify t.hwt takes.csv --json": lambda: hw.classify(
            hw.load_table("t.hwt"), hw.read_takes("takes.csv")
        ),
        "import takes.csv -o i.csv": lambda: hw.import_recordings(["takes.csv"]),
        "import log.csv -o j.csv --rate 100 --axes 6": None,
    }
    if count == LARGE:
        return {command: timed(command) for command in jobs}
    jobs["evaluate takes.csv"] = lambda: hw.evaluate(hw.read_takes("takes.csv"))
    jobs["evaluate takes.csv --report r.html"] = None
    return {command: timed(command, function) for command, function in jobs.items()}


def on_streams() -> dict[str, Figures]:
    script = [part for label in DOZEN for part in (label, 1.5)]
    streams = [make_stream([*script], seed).take for seed in range(STREAMS)]
    hw.write_takes("streams.csv", streams)
    recorded_s = sum(take.duration_s for take in streams)
    rows: dict[str, Figures] = {}
    for kind, more in ("one-shot", []), ("repeating", [Ongoing("wave", 6), Ongoing("shake", 6)]):
        hw.save_table("t.hwt", hw.train(make_takes([*DOZEN, *more], 5)).table)
        row = timed(
            "replay t.hwt streams.csv --json",
            lambda: [*hw.replay(hw.load_table("t.hwt"), hw.read_takes("streams.csv"))],
        )
        rows[f"replay with {kind} gestures"] = {
            **row,
            "x real time": recorded_s / row["command, s"],
        }
    return rows | {command: timed(command) for command in ("inspect t.hwt", "--help")}


@click.command(cls=Benchmark, help=__doc__)
@click.option("--large", is_flag=True, help=f"Also {LARGE:,} takes, which needs some minutes.")
def main(large: bool) -> None:
    for count in [*SIZES, LARGE] if large else SIZES:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            show(f"{count:,} takes", on_takes(count), decimals=2)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        show("An hour of streams, and the quickest commands", on_streams(), decimals=2)


if __name__ == "__main__":
    main()
