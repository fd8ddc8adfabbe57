from benchmarks import suspects
from handwave_host.sim.gestures import make_takes

TAKES = make_takes(["circle", "zigzag", "check", "flick"], 20)


def test_wrong_labels_are_flagged_and_others_are_not():
    assert suspects.wrong_labels(TAKES, seed=0) == (100, 0)


def test_each_fault_is_listed_as_what_it_is(monkeypatch):
    monkeypatch.setattr(suspects, "SPOILED", 6)
    assert min(as_such for _, as_such in suspects.faults_found(TAKES).values()) >= 5
