from benchmarks import suspects
from handwave_host.sim.gestures import make_takes

TAKES = make_takes(["circle", "zigzag", "check", "flick"], 20)


def test_wrong_labels_are_flagged_and_others_are_not():
    assert suspects.wrong_labels(TAKES, seed=0) == {"wrong labels": 100, "other takes": 0}


def test_each_fault_is_listed_as_what_it_is(monkeypatch):
    monkeypatch.setattr(suspects, "MOST_SPOILED", 6)
    found = dict(suspects.faults(TAKES)["Flagged as what they are, %"])
    assert found.pop("duplicate") >= 50  # rounding can hide a copy whose noise is this slight
    assert found == {"dead sensor": 100, "clipped": 100, "cut short": 100}
