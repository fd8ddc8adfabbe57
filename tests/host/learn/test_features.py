import numpy as np
import pytest

from handwave.oneshot.features import Features
from handwave.stream import SAMPLE_BYTES, Stream
from handwave.table import MAX_SAMPLES, Table
from handwave_host.learn.features import HostFeatures
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.sim.gestures import Ongoing, make_stream

SHOWN = [name for name in vars(Features()) if name[0] != "_" and name != "frames"]


def shown(features):
    return {name: getattr(features, name) for name in SHOWN}


def any_table(has_gyro, rng):
    table, up = Table(), rng.normal(size=3)
    table.has_gyro, table.aligned, table.roll_axis = has_gyro, *rng.integers([2, 4]).tolist()
    table.up_x_q12, table.up_y_q12, table.up_z_q12 = map(round, 4096 * up / np.linalg.norm(up))
    table.size_gain, table.length_gain, table.tilt_gain = rng.integers(12, size=3).tolist()
    return table


@pytest.mark.parametrize("has_gyro", [0, 1])
def test_the_hosts_features_are_the_boards_bit_for_bit(has_gyro):
    """On rest, gestures and noise over the whole range, at every place in the ring."""
    rng, stream, board, host = (
        np.random.default_rng(0),
        Stream(has_gyro),
        Features(),
        HostFeatures(),
    )
    script = [4.0, "circle", 1.0, Ongoing("walking", 5), "flick", 3.0]
    samples = fifo_bytes(make_stream(script, 0).take) + rng.bytes(600 * SAMPLE_BYTES)
    outcomes = []
    for at in range(0, len(samples) // SAMPLE_BYTES - 4, 4):
        stream.take(samples, at * SAMPLE_BYTES, 4)
        length = min(stream.clock, round(MAX_SAMPLES ** rng.random()))
        stretch = stream, stream.clock - length, length, int(rng.choice([0, 3, 30, 3000]))
        outcomes.append(board.measure(*stretch))
        assert host.measure(*stretch) == outcomes[-1]
        if outcomes[-1]:
            table = any_table(has_gyro, rng)
            board.describe(table)
            host.describe(table)
            host.copy().describe(any_table(has_gyro, rng))
            assert shown(host) == shown(board)
    assert outcomes.count(True) > 150
    assert outcomes.count(False) > 50
