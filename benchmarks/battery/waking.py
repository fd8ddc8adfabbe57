"""Of the gestures that an awake board names, how many a sleeping one names, on any recordings."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import unix_port
from benchmarks.reporting import Figures
from benchmarks.splits import few_takes
from handwave.errors import HandwaveError
from handwave.sensors import SAMPLE_BYTES
from handwave_host.learn import train
from handwave_host.sim.onboard.sim_layout import MOTION_HZ
from handwave_host.sim.playlist import motion_of
from handwave_host.take import Take

SCRIPT = Path(__file__).with_name("onboard") / "waking.py"
MODES = ("without INT", "with INT", "picked up")
TAUGHT = 5  # takes of each gesture
TESTED = 15  # takes for each table
ONSET = 0.1  # of the largest change in acceleration
LEAD_S, TAIL_S = 1, 2  # of rest around a take
MPU6050 = 0x68  # its ID


def shares(takes: list[Take], sensor_id: int = MPU6050) -> Figures:
    """For each mode, the percentage that it names of the takes that are named awake."""
    counts: Counter[str] = Counter()
    for training, others in few_takes(takes, TAUGHT):
        table, tests = train(training).table, others[:TESTED]
        motion, spans = _motion(tests)
        right = {}
        for mode in "awake", *MODES:
            printed = unix_port.run(SCRIPT, table, motion, spans, mode, sensor_id)
            heard = zip(tests, map(json.loads, printed.splitlines()), strict=True)
            right[mode] = {take for take, labels in heard if take.label in labels}
            counts[mode] += len(right[mode] & right["awake"])
    if not counts["awake"]:
        raise HandwaveError("An awake board names none of these takes. Check their labels.")
    return {mode: 100 * counts[mode] / counts["awake"] for mode in MODES}


def abrupt(take: Take) -> Take:
    """Without the hand's stirring before the gesture, which would wake the board in good time."""
    accel = take.samples[:, :3]
    away = np.linalg.norm(accel - accel[0], axis=1)
    first = max(0, int(np.argmax(away >= away.max() * ONSET)) - 1)
    return replace(take, times_s=take.times_s[first:], samples=take.samples[first:])


def _motion(takes: list[Take]) -> tuple[bytearray, bytes]:
    """The takes end to end, and the JSON that tells the script where each lies."""
    motion, spans = bytearray(), []
    for take in map(abrupt, takes):
        count = round((LEAD_S + take.duration_s + TAIL_S) * MOTION_HZ)
        spans.append((len(motion) // SAMPLE_BYTES, count, LEAD_S * 1000))
        motion += motion_of([take], 2 * LEAD_S)[: count * SAMPLE_BYTES]
    return motion, json.dumps(spans).encode()
