"""Runs the recogniser on MicroPython for simulated hours, with random faults."""

import json
from pathlib import Path
from typing import Any

import click

from benchmarks import unix_port
from benchmarks.reporting import Benchmark
from benchmarks.scoring import accepted
from handwave.kernels.stream import CLOCK_MASK
from handwave.stream import RATE_HZ
from handwave_host.learn import train
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.sim.gestures import Ongoing, make_stream, make_takes

SCRIPT = Path(__file__).with_name("onboard") / "soak.py"
_ONE_SHOTS = ["circle", "zigzag", "flick", "push", "star", "twist"]
_SAMPLE_MS = 1000 // RATE_HZ
_REST_S = 3.0


def soak(hours: float, seed: int = 0) -> dict[str, Any]:
    """The counts of a run. A crash, or a gesture from damaged data, raises HandwaveError."""
    shake = Ongoing("shake", 5)
    table = train(make_takes([*_ONE_SHOTS, shake], 4), repeating=["shake"]).table
    gestures: list[str | Ongoing] = [*_ONE_SHOTS, shake]
    take = make_stream([_REST_S, *(s for step in gestures for s in (step, _REST_S))], seed=1).take
    truth = [
        (event.label, event.start_ms // _SAMPLE_MS, event.duration_ms // _SAMPLE_MS)
        for event in accepted(table, take)
        if not event.repeating
    ]
    arguments = table, fifo_bytes(take), json.dumps(truth), round(hours * 3600), seed, CLOCK_MASK
    return dict(json.loads(unix_port.run(SCRIPT, *arguments, heap="1M")))


@click.command(cls=Benchmark, help=__doc__)
@click.argument("hours", type=click.FloatRange(0, min_open=True), default=24)
@click.argument("seed", default=0)
def main(hours: float, seed: int) -> None:
    click.echo(json.dumps(soak(hours, seed)))


if __name__ == "__main__":
    main()
