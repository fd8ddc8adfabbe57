"""Poses, from their takes to their events."""

import functools
from dataclasses import replace

import numpy as np
import pytest

from handwave.errors import HandwaveError
from handwave.pipeline import Pipeline
from handwave.stream import SAMPLE_BYTES
from handwave_host.learn import Training, classify, replay, train
from handwave_host.learn.measuring import blank_table
from handwave_host.learn.poses import add_poses
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.learn.search import HostSearch
from handwave_host.sim import recognition
from handwave_host.sim.gestures import Conditions, Ongoing, make_stream, make_takes
from handwave_host.take import Take, by_label
from tests.firmware.scripts import agreed_events, fed

POSES = "flat", "face_down", "pointing_up"


@functools.cache
def mixed():
    table = train(
        make_takes(["circle", "twist", Ongoing("shake", 5), Ongoing("squat", 9)], 3)
    ).table
    add_poses(Training(table), by_label(make_takes(POSES, 3)))
    return table


def rolled(*stops, label="", rate_hz=50):
    """A perfect sensor that rolls through (seconds, degrees) stops."""
    times_s = np.arange(0, stops[-1][0], 1 / rate_hz)
    angles = np.radians(np.interp(times_s, *np.transpose(stops)))
    return Take(label, times_s, np.c_[0 * angles, np.sin(angles), np.cos(angles)], label)


def held(label, degrees):
    return rolled((0, degrees), (2, degrees), label=label)


def taught(*takes, budget=None):
    training = Training(blank_table(takes))
    add_poses(training, by_label(takes), budget)
    return training.table, training


def labels(table, take):
    return [event.label for _, event in replay(table, [take]) if event.label and event.first]


@pytest.mark.parametrize(("tremor_dps", "last"), [(0.7, "pointing_up"), (10, "flat")])
def test_each_entry_gives_one_event_soon(tremor_dps, last):
    script = ["flat", 5.0, "face_down", 9.0, "on_left_side", "face_down", last]
    stream = make_stream(script, 1, conditions=Conditions(tremor_dps=tremor_dps))
    events = [event for _, event in replay(mixed(), [stream.take]) if event.label]
    spans = [span for span in stream.truth if span.label in POSES]
    assert [(event.label, event.pose) for event in events] == [(s.label, True) for s in spans]
    for event, span in zip(events, spans, strict=True):
        assert (event.start_ms + event.duration_ms) / 1000 <= span.start_s + 0.8


def test_gestures_done_in_a_pose_do_not_enter_it_again():
    script = ["flat", "circle", 2.0, "twist", 2.0, Ongoing("shake", 4), 3.0]
    assert labels(mixed(), make_stream(script, 1).take) == ["flat", "circle", "twist", "shake"]


def test_a_pose_waits_while_it_is_to_be_quiet():
    pipeline = Pipeline(taught(held("a", 0))[0], HostSearch)
    samples, poses, events = fifo_bytes(held("", 0)), pipeline.poses, []
    for look in range(8):
        pipeline.stream.take(samples, 10 * look * SAMPLE_BYTES, 10)
        events.append(bool(poses.advance(10, quiet=look < 6)))
    assert events == [False] * 6 + [True, False]


def test_a_quick_turn_over_and_back_enters_the_pose_again():
    table, _ = taught(held("up", 0), held("down", 180))
    assert (
        labels(table, rolled((0, 0), (2, 0), (2.5, 180), (2.7, 180), (3.2, 0), (5, 0)))
        == ["up"] * 2
    )


def test_a_slow_sweep_through_a_pose_does_not_enter_it():
    table, _ = taught(held("side", 90))
    assert not labels(table, rolled((0, 0), (7, 180)))


def test_a_shake_in_step_with_the_looks_is_no_pose():
    table, _ = taught(held("flat", 0))
    take = held("", 0)
    shaking = np.outer(np.sin(2 * np.pi * 5 * take.times_s), [0.5, 0, 0])
    assert not labels(table, replace(take, samples=take.samples + shaking))


def test_a_hand_that_wavers_on_a_border_gives_one_event():
    def wavering(low, high):
        return rolled((0, 0), (1, 0), *[(2 + n, high if n & 2 else low) for n in range(12)])

    assert labels(taught(held("a", 0))[0], wavering(21, 30)) == ["a"]
    two, _ = taught(held("a", 0), held("b", 40))
    assert labels(two, wavering(18, 22)) == ["a"]
    assert labels(two, rolled((0, 0), (1, 0), (2, 30), (4, 30))) == ["a", "b"]


def test_lost_samples_do_not_enter_a_pose_again():
    pipeline, events = Pipeline(taught(held("a", 0))[0], HostSearch), []
    for _ in range(2):
        events += fed(pipeline, fifo_bytes(held("", 0)))
        assert not pipeline.moving()
        pipeline.gap()
        assert pipeline.moving()
    assert len(events) == 1


def test_strictness_sets_how_close_a_posture_must_be():
    table, _ = taught(held("a", 0))
    found = {}
    for strictness in "high", "normal", "low", "off":
        table.choose_strictness(strictness)
        found[strictness] = sum(len(labels(table, held("", d))) for d in (15, 23, 27, 60))
    assert found == {"high": 1, "normal": 2, "low": 3, "off": 3}
    assert classify(table, [held("", 60)])[0].label == "a"


@pytest.mark.parametrize("run", [classify, recognition.classify])
def test_classify_knows_all_three_kinds(run):
    script = ["face_down", "on_left_side", "circle", "zigzag", Ongoing("shake", 4)]
    answers = run(mixed(), make_takes(script, 1, seed=1))
    assert [(event.label, event.pose) for event in answers] == [
        ("face_down", True),
        (None, True),
        ("circle", False),
        (None, False),
        ("shake", False),
    ]


@pytest.mark.parametrize("rate_hz", [9, 100])
def test_the_way_into_a_pose_and_out_of_it_is_not_learned(rate_hz):
    stops = (0, 0), (1, 0), (2, 180), (4, 180), (5, 0), (6, 0)
    table, _ = taught(rolled(*stops, label="down", rate_hz=rate_hz))
    assert [event.label for event in classify(table, [held("", 0), held("", 180)])] == [
        None,
        "down",
    ]


def test_a_pose_may_have_several_postures_within_the_budget():
    takes = [held("side", degrees) for degrees in (90, 92, -90, -88)]
    table, _ = taught(*takes)
    assert len(table.poses) == 2
    assert labels(table, held("", -90)) == labels(table, held("", 90)) == ["side"]
    assert len(taught(*takes, budget=1)[0].poses) == 1


def test_bad_takes_are_named():
    stray, moving = held("up", 178), rolled((0, 0), (2, 180), label="spin")
    good = [held("up", 0), held("up", 3), held("down", 180), held("down", 175)]
    table, posed = taught(*good, stray, moving, held("north", -4))
    assert (posed.set_aside, posed.unusable) == ([(stray, "down")], [moving])
    assert table.labels == ["down", "north", "up"]
    assert "“spin” is not in the table" in posed.advice[0]
    assert "“north” and “up” are tilted alike" in posed.advice[1]


def test_poses_need_gravity():
    with pytest.raises(HandwaveError, match="gravity removed"):
        taught(*make_takes(["flat"], 1, conditions=Conditions(gravity=False)))


def test_micropython_agrees_and_allocates_nothing(micropython, tmp_path):
    take = make_stream(["flat", "face_down", "pointing_up"], 1).take
    assert len(agreed_events(micropython, tmp_path, mixed(), take)) == 3


@pytest.mark.parametrize("gesture", ["circle", "zigzag", "spiral"])
def test_the_rest_around_a_gesture_is_not_learned_as_a_pose(gesture):
    training = train(make_takes([gesture, "face_down"], 3), pose=[gesture, "face_down"])
    assert training.table.labels == ["face_down"]
    assert "leave out --pose" in training.advice[0]
