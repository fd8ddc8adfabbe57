from collections import Counter

import numpy as np
import pytest

from handwave_host.learn.evaluation.folds import split
from handwave_host.take import Take


def takes_of(*rows, each=3, seconds=1):
    """A row is a label, a user and a session."""
    times_s = np.linspace(0, seconds, 30)
    return [
        Take(f"{row}-{n}", times_s, np.zeros((30, 3), np.float32), *row)
        for row in rows
        for n in range(each)
    ]


def held_out(dealt):
    return Counter(take for fold in dealt.folds for take in fold.test)


@pytest.mark.parametrize("people", [2, 5, 12])
def test_no_person_is_on_both_sides(people):
    takes = takes_of(*[(g, f"p{p}", s) for g in "ab" for p in range(people) for s in "xy"])
    dealt = split(takes)
    assert (dealt.level, len(dealt.folds)) == ("people", min(people, 5))
    assert held_out(dealt) == Counter(takes)
    for fold in dealt.folds:
        assert {t.user for t in fold.test} == set(fold.groups)
        assert {t.user for t in fold.train}.isdisjoint(fold.groups)
        assert len(fold.train) + len(fold.test) == len(takes)


def test_one_person_however_spelt_gives_way_to_sessions():
    dealt = split(takes_of(("a", "ana", "mon"), ("a", "Ana ", "tue"), ("a", "", "wed")))
    assert dealt.level == "sessions"
    assert [fold.groups for fold in dealt.folds] == [["mon"], ["tue"], ["wed"]]


def test_a_session_for_each_gesture_is_not_held_out():
    dealt = split(takes_of(("a", "", "1"), ("b", "", "2")))
    assert (dealt.level, len(dealt.folds)) == ("takes", 3)
    assert all([t.label for t in fold.test] == ["a", "b"] for fold in dealt.folds)


def test_every_fold_can_learn_every_gesture():
    rows = [(g, "", f"{g}{n}") for g in "abcdefg" for n in range(2)]
    dealt = split(takes_of(*rows, ("rare", "", "a0")))
    assert (dealt.levels["a"], dealt.levels["rare"]) == ("sessions", "takes")
    assert all(len({t.label for t in fold.train}) == 8 for fold in dealt.folds)


def test_a_lone_take_is_trained_on_and_never_tested():
    (lone,) = takes_of(("b",), each=1)
    dealt = split([*takes_of(("a",)), lone])
    assert lone not in held_out(dealt)
    assert all(lone in fold.train for fold in dealt.folds)
    assert split([lone]).folds == []


def test_a_lone_long_take_is_held_out_in_parts():
    dealt = split(takes_of(("a",)) + takes_of(("background",), each=1, seconds=60))
    parts = [take for take in held_out(dealt) if take.label == "background"]
    assert (dealt.level, dealt.levels["background"], len(parts)) == ("takes", "parts", 3)
    assert len({time_s for part in parts for time_s in part.times_s}) == 30


def test_people_who_share_only_some_gestures_get_a_fold_each():
    pairs = {"ana": "ab", "ben": "bc", "cai": "ac"}
    takes = takes_of(*[(label, user) for user, labels in pairs.items() for label in labels])
    dealt = split(takes + takes_of(("background", "dee"), ("background", "eli"), each=20))
    assert sorted(fold.groups for fold in dealt.folds) == [["ana"], ["ben"], ["cai"]]
