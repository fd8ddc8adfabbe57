from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from benchmarks import joining, sessions, streams
from handwave_host import write_takes
from handwave_host.sim.gestures import Ongoing, make_stream, make_takes

GESTURES = ["circle", "zigzag", "check", "flick"]


def test_joined_takes_are_scored(tables, monkeypatch):
    monkeypatch.setattr(streams, "ROUNDS", 1)
    write_takes("takes.csv", make_takes(GESTURES, 8))
    write_takes("walk.csv", [make_stream([Ongoing("walking", 20)]).take])
    [rows] = tables(streams, "takes.csv", "--walking=walk.csv", "--everyday=walk.csv").values()
    found = rows["takes.csv"]
    assert found["rests: named"] == 100
    assert min(found["bursts: named"], found["on foot: named"]) > 80
    assert 0 < found["delay, ms"] < 300
    assert found["rests: other"] == found["false an hour"] == 0


def test_an_unbroken_stream_starts_with_its_first_gesture_and_has_no_pause():
    truth = joining.unbroken(make_takes(GESTURES, 2)).truth
    assert truth[0].start_s == 0
    assert all(0 < after.start_s - before.end_s < 0.2 for before, after in pairwise(truth))


def test_a_wrong_mark_counts_as_a_miss_and_a_wrong_event(tables):
    made = make_stream([1.0, *[part for label in GESTURES[:2] * 5 for part in (label, 0.7)]])
    write_takes("stream.csv", [made.take])
    spans = [*made.truth[:-1], replace(made.truth[-1], label="circle")]
    rows = [f"{made.take.name},{span.start_s},{span.end_s},{span.label}\n" for span in spans]
    Path("stream-marks.csv").write_text("take,start_s,end_s,label\n" + "".join(rows))
    [found] = tables(sessions, "stream.csv").values()
    assert found == {"stream.csv": {"named": 75, "other": 25}}
