"""Fits the kinds of everyday motion that the board knows without being shown any.

Every take counts as everyday motion, whatever its label. The output replaces `_EVERYDAY` in
firmware/handwave/repeating/window.py. docs/benchmarks.md names the recordings that it came from.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from sklearn.cluster import KMeans

from benchmarks.reporting import Benchmark
from handwave.kernels.rhythm import POSTURE_FREE
from handwave.repeating.tracker import HOP
from handwave_host.cli import options
from handwave_host.learn.repeating.windows import windows_of
from handwave_host.recordings import require_takes
from handwave_host.take import Take

KINDS = 32  # more would follow everyday motion more closely, but each costs RAM and time
_SLOW_HZ = 12.5  # some sensors are read this slowly, which smooths a step's jolt away
_LINE_BYTES = 18


def fit(takes: Sequence[Take], kinds: int = KINDS) -> bytes:
    """The centres that k-means finds among the posture-free features of the takes' windows."""
    windows = [
        window.features[:POSTURE_FREE]
        for take in [*takes, *map(_slowed, takes)]
        for _, window in windows_of(take, 0, HOP)
    ]
    centres = KMeans(kinds, n_init=3, random_state=0).fit(np.array(windows, float)).cluster_centers_
    return bytes(
        part for centre in sorted(np.rint(centres).astype(int).tolist()) for part in centre
    )


def _slowed(take: Take) -> Take:
    step = min(len(take.samples), max(1, round(take.rate_hz / _SLOW_HZ)))
    count = len(take.samples) // step
    samples = take.samples[: count * step].reshape(count, step, -1).mean(1)
    return replace(take, times_s=take.times_s[: count * step : step], samples=samples)


@click.command(cls=Benchmark, help=__doc__)
@options.data
def main(data: tuple[Path, ...]) -> None:
    fitted = fit(require_takes(data))
    for at in range(0, len(fitted), _LINE_BYTES):
        line = "".join(f"\\x{part:02x}" for part in fitted[at : at + _LINE_BYTES])
        click.echo(f'    b"{line}"')


if __name__ == "__main__":
    main()
