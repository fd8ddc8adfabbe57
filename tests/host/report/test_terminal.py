from dataclasses import replace

import click
import numpy as np
import pytest

from handwave_host.report.hand_path import grip_of
from handwave_host.report.terminal import draw_take
from handwave_host.sim.gestures import Ongoing, make_takes
from handwave_host.take import Take

SWIPE, CIRCLE, PUSH, SHAKE = make_takes(["swipe_right", "circle", "push", Ongoing("wave")], 1)
GRIP = grip_of([SWIPE, CIRCLE])


def drawn(take, **options):
    return click.unstyle(draw_take(take, GRIP, **options)).split("\n")


def column_of(mark, lines):
    return max(line.find(mark) for line in lines[:-1])


def test_a_swipe_to_the_right_runs_to_the_right_unless_mirrored():
    plain, mirrored = drawn(SWIPE), drawn(SWIPE, mirrored=True)
    assert column_of("■", plain) - column_of("●", plain) > 40
    assert column_of("●", mirrored) - column_of("■", mirrored) > 40


def test_a_circle_is_round_and_hollow():
    *picture, _ = drawn(CIRCLE, width=80, height=16)
    assert all(picture)
    assert max(map(len, picture)) == pytest.approx(2 * len(picture), rel=0.3)
    assert " " * 15 in picture[7].strip()


@pytest.mark.parametrize("take", [PUSH, SHAKE])
def test_traces_stand_in_for_a_path_that_says_nothing(take):
    assert drawn(take)[-1].split()[::3] == ["acceleration", "turning"]


def test_without_a_gyroscope_there_are_three_traces():
    lines = drawn(replace(CIRCLE, samples=CIRCLE.samples[:, :3]))
    assert [line[0] for line in lines[:-1] if line[:1].strip()] == ["x", "y", "z"]
    assert "turning" not in lines[-1]


@pytest.mark.parametrize(("width", "height"), [(40, 4), (61, 11), (200, 50)])
@pytest.mark.parametrize(
    "take", [SWIPE, CIRCLE, PUSH, Take("one sample", np.zeros(1), np.zeros((1, 6), np.float32))]
)
def test_the_picture_fits_its_room(take, width, height):
    lines = drawn(take, width=width, height=height)
    assert len(lines) <= height
    assert max(map(len, lines)) <= width
