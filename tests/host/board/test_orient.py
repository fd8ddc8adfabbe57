from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from handwave.errors import HandwaveError
from handwave_host.board.live import stream_samples
from handwave_host.board.monitor import Notice, monitor
from handwave_host.board.orient import MOUNTINGS, find_mounting, orient, telling_gestures
from handwave_host.learn import train
from handwave_host.sim.gestures import make_takes
from handwave_host.sim.motion import Conditions


def mounted(take, axes):
    """`take` as a sensor reads it whose `axes` lie along the table's x, y and z."""
    samples = np.empty_like(take.samples)
    for column in range(samples.shape[1]):
        sign, axis = axes[2 * (column % 3) :][:2]
        samples[:, column // 3 * 3 + "xyz".index(axis)] = int(sign + "1") * take.samples[:, column]
    return replace(take, samples=samples)


@pytest.fixture(scope="module")
def table():
    return train(make_takes(["tap", "lift", "check", "zigzag"], 4)).table


def test_all_24_mountings_are_found(table):
    for axes, take in zip(MOUNTINGS, make_takes(["check"], 24, seed=5), strict=True):
        assert find_mounting(table, "check", mounted(take, axes)) == axes


def test_a_table_without_a_gyroscope_serves_too():
    table = train(make_takes(["check", "zigzag"], 4, conditions=Conditions(gyro=False))).table
    [take] = make_takes(["check"], 1, seed=5)
    assert find_mounting(table, "check", mounted(take, "-z+x-y")) == "-z+x-y"


@pytest.mark.parametrize("label", ["tap", "lift"])
def test_a_symmetric_gesture_is_refused_and_another_named(table, label):
    assert label not in telling_gestures(table)[:2]
    with pytest.raises(HandwaveError, match=r"too symmetric.*Use (check|zigzag)"):
        find_mounting(table, label, make_takes([label], 1, seed=5)[0])


def test_another_motion_or_name_is_refused(table):
    [star] = make_takes(["star"], 1)
    with pytest.raises(HandwaveError, match="not like check"):
        find_mounting(table, "check", star)
    with pytest.raises(HandwaveError, match="Use one of"):
        find_mounting(table, "star", star)


def test_an_oriented_board_records_and_recognises_in_the_tables_axes(make_board, deployed_flash):
    board, axes = make_board(flash=deployed_flash), "-z+x-y"
    flick = [mounted(take, axes) for take in make_takes(["flick"], 1, seed=3, rest_s=0.1)]
    board.play(flick, rest_s=60)

    def do_it_when_told(text):
        if text.startswith("Now do"):
            board.play(flick, loop=True, rest_s=1)

    found = orient("flick", port=board.port, say=do_it_when_told)
    assert (found.axes, found.before) == (axes, "+x+y+z")
    with closing(monitor(board.port, seconds=60)) as items:
        assert next(items).listening
        board.play(flick, loop=True, rest_s=1)
        assert any(item["label"] == "flick" for item in items if not isinstance(item, Notice))
    board.play(flick, rest_s=60)
    with closing(stream_samples(board.port)) as bursts:
        assert next(burst for burst in bursts if burst.data).samples[0, 2] > 0.8
