"""Each of the host's twins gives what the firmware gives, bit for bit."""

import numpy as np
import pytest

from handwave.kernels.stream import MOTION, SLOT
from handwave.offline import take_all
from handwave.oneshot.features import Features
from handwave.oneshot.pauses import Pauses
from handwave.repeating.tracker import HOP
from handwave.stream import SAMPLE_BYTES, Stream
from handwave.table import MAX_SAMPLES, Table
from handwave_host.learn.repeating.windows import windows_of
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.learn.twins.bursts import bursts_of
from handwave_host.learn.twins.features import HostFeatures
from handwave_host.learn.twins.stream import HostStream, floor_of, motion_of
from handwave_host.sim.gestures import Ongoing, make_stream
from handwave_host.sim.motion import Conditions
from handwave_host.take import Take

SHOWN = [name for name in vars(Features()) if name[0] != "_" and name != "frames"]


def recordings():
    """With offsets within and beyond what the board follows, from rest and from mid-motion."""
    script = [0.6, "circle", 1.0, Ongoing("walking", 9), "flick", 1.0]
    for seed, offset_dps in enumerate([0, 5, 25, 60]):
        conditions = Conditions(gyro_offset_dps=offset_dps)
        samples = fifo_bytes(make_stream(script, seed, conditions=conditions).take)
        yield samples
        yield samples[(31 + seed) * SAMPLE_BYTES :]
    for count in 1, 3, 4, 5, 600:
        yield bytearray(np.random.default_rng(count).bytes(count * SAMPLE_BYTES))


@pytest.mark.parametrize("has_gyro", [0, 1])
def test_the_bulk_stream_is_the_boards_bit_for_bit(has_gyro):
    board, bulk, rng = Stream(has_gyro), HostStream(has_gyro), np.random.default_rng(0)
    for samples in recordings():
        board.reset()
        bulk.reset()
        motion, total = motion_of(samples, has_gyro), len(samples) // SAMPLE_BYTES
        while (at := board.clock) < total:
            count = min(total - at, int(rng.integers(1, 40)))
            for stream in board, bulk:
                stream.take(samples, at * SAMPLE_BYTES, count)
            assert (bulk.clock, bulk.known) == (board.clock, board.known)
            for column in *range(6 if has_gyro else 3), MOTION:
                assert bulk.ring[column::SLOT] == board.ring[column::SLOT]
            assert not has_gyro or bulk.gyro_zero == board.gyro_zero
            felt = np.take(board.ring[MOTION::SLOT], range(at, at + count), mode="wrap")
            assert motion[at : at + count].tolist() == felt.tolist()


@pytest.mark.parametrize("has_gyro", [0, 1])
def test_the_floor_is_the_boards(has_gyro):
    cuts = Pauses(Table(), Stream(has_gyro))
    for samples in recordings():
        for count in 15, 40, 130, 300, 700:
            take_all(cuts, part := samples[: count * SAMPLE_BYTES])
            assert floor_of(part, has_gyro) == cuts.floor


@pytest.mark.parametrize("has_gyro", [0, 1])
@pytest.mark.parametrize("strength", [0.01, 0.03, 0.06, 0.2, 1])
def test_the_bursts_are_those_of_the_boards_windows(has_gyro, strength):
    script = [0.6, "circle", 0.3, "flick", 0.5, Ongoing("wave", 3), 0.6, "zigzag", 1.5, "flick"]
    whole = make_stream(script).take
    for first, end in (0, None), (71, None), (150, 533), (90, 141), (90, 100):
        take = Take("", whole.times_s[first:end], strength * whole.samples[first:end])
        ends = [(now - w.calm, w.length) for now, w in windows_of(take, has_gyro, HOP)]
        assert bursts_of(fifo_bytes(take), has_gyro) == [(end - n, end) for end, n in ends]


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
