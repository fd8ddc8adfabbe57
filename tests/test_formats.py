"""Files of each released format version open, and give the events that they gave then.

The files in formats/ are never regenerated.
"""

import json
from pathlib import Path

import pytest

from handwave_host import load_table, read_takes, replay, train

each_version = pytest.mark.parametrize(
    "folder", sorted(Path(__file__).with_name("formats").iterdir()), ids=lambda path: path.name
)


@each_version
def test_the_table_gives_the_same_events(folder):
    table, takes = load_table(folder / "gestures.hwt"), read_takes(folder / "takes.csv")
    events = [{"take": take.name} | vars(event) for take, event in replay(table, takes)]
    stored = (folder / "events.jsonl").read_text("utf-8").splitlines()
    assert events == list(map(json.loads, stored))
    assert {event["label"] for event in events} == {None, "circle", "=zig, “zag”", "shake"}


@each_version
def test_the_recording_opens_whole(folder):
    takes = read_takes(folder / "takes.csv")
    assert [
        (t.name, t.label, t.user, t.session, t.label_source, t.samples.shape) for t in takes
    ] == [
        ("circle-1-1", "circle", "simulated", "one", "given", (107, 6)),
        ("zigzag-1-1", "=zig, “zag”", "simulated", "one", "inferred", (101, 6)),
        ("shake-1-1", "shake", "simulated", "one", "asked", (240, 6)),
        ("stream-2", "", "", "", "", (67, 6)),
    ]
    assert train(takes).table.labels == ["=zig, “zag”", "circle", "shake"]
