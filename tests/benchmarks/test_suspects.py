from benchmarks import suspects
from handwave_host.sim.gestures import make_takes

TAKES = make_takes(["circle", "zigzag", "check", "flick"], 20)


def test_wrong_labels_are_flagged_and_others_are_not():
    assert suspects.wrong_labels(TAKES, seed=0) == {"wrong labels": 100, "sound takes": 0}


def test_each_fault_is_listed_as_what_it_is(monkeypatch):
    monkeypatch.setattr(suspects, "MOST_SPOILED", 6)
    found = suspects.faults(TAKES)["Flagged as what they are, %"]
    assert found == {"dead sensor": 100, "clipped": 100, "cut short": 100, "duplicate": 100}
