from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks import accuracy, limits, rivals, splits
from handwave_host.recordings import write_takes
from handwave_host.sim.gestures import make_takes

TAKES = [
    replace(take, user=user, session=session)
    for seed, (user, session) in enumerate(product(["u1", "u2"], ["mon", "tue"]))
    for take in make_takes(["circle", "zigzag", "twist"], 4, seed, rate_hz=25)
]


def test_the_bulk_dtw_is_the_textbook_recurrence():
    queries, known = np.random.default_rng(0).normal(size=(2, 3, 7, 2)).astype(np.float32)
    found = rivals.warp(queries, known)
    for q, k in product(range(3), repeat=2):
        least = np.full((8, 8), np.inf)
        least[0, 0] = 0
        for i, j in product(range(7), repeat=2):
            cost = np.square(queries[q, i] - known[k, j]).sum()
            least[i + 1, j + 1] = cost + min(least[i, j], least[i, j + 1], least[i + 1, j])
        assert found[q, k] == pytest.approx(least[7, 7], rel=1e-4)


def test_no_split_tests_on_a_session_or_a_person_that_it_trained_on():
    few, people = [*splits.few_takes(TAKES, 3)], [*splits.held_out(TAKES, "user")]
    assert [(len(training), len(tests)) for training, tests in few] == [(9, 12)] * 8
    for training, tests in few:
        assert len({take.user for take in training + tests}) == 1
        assert not {take.session for take in training} & {take.session for take in tests}
    assert [[{t.user for t in side} for side in split] for split in people] == [
        [{"u2"}, {"u1"}],
        [{"u1"}, {"u2"}],
    ]


def test_a_gesture_with_few_takes_keeps_one_to_test():
    training, tests = next(splits.few_takes(TAKES[:12], 5))
    assert (len(training), len(tests)) == (9, 3)


def test_the_command_scores_every_method(tables, monkeypatch):
    monkeypatch.setattr(splits, "ROUNDS", 1)
    for name, value in ("POOLS", 1), ("QUESTIONS", [1]), ("COMPARED", 1):
        monkeypatch.setattr(accuracy, name, value)
    write_takes("takes.csv", TAKES)
    printed = tables(accuracy, "takes.csv").values()
    few, strangers, questions, refusals = (rows["takes.csv"] for rows in printed)
    for figures in few, strangers:
        assert figures.keys() == accuracy.METHODS.keys()
        assert min(figures.values()) > 80
    assert questions["1 asked"] == 100 > questions["1 by ALEC"]
    assert (refusals["off: refused"], refusals["high: refused"]) == (0, 100)


def test_the_fit_of_the_limits_finds_a_power_that_was_put_in():
    rng = np.random.default_rng(0)
    terms = np.zeros((4000, len(limits.TERMS)))
    terms[:, 0], terms[:, 2] = 1, rng.normal(0, 0.5, len(terms))
    logs = rng.uniform(8, 12, len(terms))
    right = logs < 10 + 0.75 * terms[:, 2]
    trials = limits.Trials(terms, logs, right / right.sum(), ~right / (~right).sum(), 0 * logs)
    assert limits.fit([trials], 1)[[0, 2]] == pytest.approx([10, 0.75], abs=0.05)


def test_the_limits_are_fitted_to_recordings(tmp_path, monkeypatch):
    monkeypatch.setattr(splits, "ROUNDS", 2)
    write_takes(tmp_path / "a.csv", make_takes(["circle", "check", "flick"], 6, rate_hz=50))
    result = CliRunner().invoke(limits.main, [str(tmp_path / "a.csv")])
    assert result.stdout.splitlines()[-1].split() == ["mean", "100.0", "100.0"]
