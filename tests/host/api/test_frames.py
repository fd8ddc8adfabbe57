from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import handwave_host as hw
from handwave_host.board.monitor import Notice

each_library = pytest.mark.parametrize("library", ["pandas", "polars"])


def contents(takes):
    return [
        (t.name, t.label, t.user, t.kind, t.times_s.tolist(), t.samples.tolist()) for t in takes
    ]


@each_library
def test_takes_come_back_whole(takes, library):
    odd = replace(takes[0], name="007", label="", samples=takes[0].samples[:, :3], kind="pose")
    given = [odd, *takes[1:]]
    assert contents(hw.takes_from_frame(hw.to_frame(given, library))) == contents(given)


def test_a_frame_and_a_file_agree(takes, tmp_path):
    hw.write_takes(path := tmp_path / "takes.csv", takes)
    assert list(hw.to_frame(path).columns) == list(pd.read_csv(path).columns)
    read = pd.read_csv(path)
    assert contents(hw.takes_from_frame(read)) == contents(hw.read_takes(path))


def test_a_frame_may_be_indexed_interleaved_and_numbered(takes):
    frame = hw.to_frame(takes[1:3]).sort_values("time_s").rename(columns=str.upper)
    frame["LABEL"] = frame["LABEL"].map({"circle": 3})  # floats, with gaps
    frame["USER"] = frame["USER"].astype("category")
    expected = [replace(takes[1], label="3"), replace(takes[2], label="")]
    found = hw.takes_from_frame(frame.set_index(["TAKE", "TIME_S"]))
    assert sorted(contents(found)) == contents(expected)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: f.drop(columns="ax_g"), "lacks ax_g"),
        (lambda f: f.drop(columns="gz_dps"), "lacks gz_dps"),
        (lambda f: f.drop(columns="take"), "label changes from “circle” to “flick”"),
        (lambda f: f.assign(AX_G=0), "two columns named ax_g"),
        (lambda f: f.assign(ay_g="a"), "ay_g is of the type"),
        (lambda f: f.assign(time_s=pd.to_timedelta(f.time_s, "s")), "as seconds"),
        (lambda f: f.assign(gx_dps=np.nan), "circle-1 has NaN"),
        (lambda f: f[::-1], "backwards"),
    ],
)
def test_a_faulty_frame_is_refused(takes, spoil, message):
    with pytest.raises(hw.HandwaveError, match=message):
        hw.train(spoil(hw.to_frame(takes)))


@each_library
def test_events_come_back_whole(takes, training, library):
    still = hw.Take("still", np.arange(50) / 50, np.tile([0, 0, 1], (50, 1)))
    given = [still, *takes[:3]]
    events = hw.classify(training, given)
    events[1].label, events[1].reason = None, "too far"
    frame = hw.to_frame(zip(given, events, strict=True), library)
    assert frame["truth"].to_list() == [take.label for take in given]
    assert repr(hw.events_from_frame(frame)) == repr(list(events))
    monitored = [Notice("Listening", True), vars(events[2])]
    assert repr(hw.events_from_frame(hw.to_frame(monitored, library))) == repr(events[2:3])
    assert hw.events_from_frame(hw.to_frame([], library)) == []


@each_library
def test_an_evaluations_rows_give_its_score(evaluation, library):
    first, second, third, *rest = evaluation.answers
    spoiled = replace(first, label=None, found=False), replace(second, label=None)
    found = replace(evaluation, answers=[*spoiled, replace(third, label="other"), *rest])
    frame = hw.to_frame(found, library)
    assert hw.score_from_frame(frame) == found.score
    assert (found.score.wrong, found.score.missed, frame["right"].sum()) == (1, 1, len(rest))
