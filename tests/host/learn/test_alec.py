import json
from pathlib import Path

import numpy as np
import pytest

from handwave import HandwaveError
from handwave_host import classic_alec

CASES = json.loads(Path(__file__).with_name("alec_vectors.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_textbook_form_is_exact(case):
    calls = []

    def ask(index):
        calls.append(index)
        return case["truth"][index]

    result = classic_alec(np.array(case["points"]), ask, case["radius"], case["budget"])
    assert result.labels == case["labels"]
    assert sorted(result.asked) == case["asked"]
    assert result.asked == calls


@pytest.mark.parametrize("seed", range(20))
def test_any_points_get_labels_that_were_answered_within_the_budget(seed):
    random = np.random.default_rng(seed)
    points = random.integers(0, 4, (random.integers(1, 40), 2))  # many coincide
    truth = random.choice(["a", "b", "c"], len(points)).tolist()
    budget = int(random.integers(1, 12))
    result = classic_alec(points, truth.__getitem__, budget=budget)
    assert len(set(result.asked)) == len(result.asked) <= budget
    assert all(result.labels[at] == truth[at] for at in result.asked)
    assert set(result.labels) == {truth[at] for at in result.asked}


@pytest.mark.parametrize("points", [[1, 2, 3], [[0, np.nan]]])
def test_what_are_no_points_is_refused(points):
    with pytest.raises(HandwaveError, match="finite points"):
        classic_alec(points, str)
