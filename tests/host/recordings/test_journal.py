from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from handwave.errors import HandwaveError
from handwave_host.recordings import Answers, Edits, append_takes, fold_edits, read_takes, writing
from handwave_host.recordings.importing import import_recordings

TEXT = """take,label,time_s,ax_g,ay_g,az_g,label_source,mine
a,ring,0.00,1,0,0,inferred,x
,,0.02,1,0,0,,y
b,wave,0.00,2,-0.0,0,asked,z
c,wave,0.00,3,0,0,asked,w
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "takes.csv").write_text(TEXT)
    return tmp_path / "takes.csv"


def labels(path):
    return {take.name: take.label for take in read_takes(path)}


def test_edits_show_at_once_and_fold_in_without_touching_other_cells(path):
    a, b, _ = read_takes(path)
    Edits(path).relabel([a], "=1+1")
    Edits(path).delete([b])
    assert path.read_text() == TEXT
    assert labels(path.parent) == {"a": "=1+1", "c": "wave"}
    assert fold_edits(path) == []
    assert path.read_text().splitlines()[1:] == [
        "a,'=1+1,0.00,1,0,0,given,x",
        ",'=1+1,0.02,1,0,0,given,y",
        "c,wave,0.00,3,0,0,asked,w",
    ]
    assert list(path.parent.iterdir()) == [path]


def test_undo_takes_back_a_whole_step_even_after_an_append(path):
    a, b, c = read_takes(path)
    Edits(path).delete([b, c])
    append_takes(path, [replace(a, name="b")])
    assert [decision.take for decision in Edits(path).undo()] == ["b", "c"]
    assert Edits(path).undo() == []
    assert list(labels(path)) == ["a", "b", "c", "b (2)"]


def test_a_change_from_outside_overrules_an_edit(path):
    Edits(path).relabel(read_takes(path), "mine")
    path.write_text(TEXT.replace("ring", "theirs").replace(",3,", ",9,").replace("-0.0", "0"))
    assert [decision.take for decision in fold_edits(path)] == ["a", "c"]
    assert labels(path) == {"a": "theirs", "b": "mine", "c": "wave"}


def test_a_change_during_a_rewrite_is_not_overwritten(path, monkeypatch):
    Edits(path).delete(read_takes(path)[:1])
    monkeypatch.setattr(writing, "_write", lambda *_: path.write_text(TEXT + "d,,0,1,1,1,,\n"))
    with pytest.raises(HandwaveError, match="Another program changed"):
        fold_edits(path)
    assert list(labels(path)) == ["b", "c", "d"]


def test_a_file_without_names_or_labels_can_be_labelled_and_emptied(path):
    path.write_text("time_s,ax_g,ay_g,az_g\n0,0,0,1\n")
    Edits(path).relabel(read_takes(path), "ring")
    fold_edits(path)
    assert labels(path) == {"takes": "ring"}
    Edits(path).delete(read_takes(path))
    fold_edits(path)
    assert labels(path) == {}


def test_answers_survive_a_torn_line_and_fit_only_their_takes(path):
    a, b, c = read_takes(path)
    answers = Answers(path.with_name("out.csv"))
    answers.answer(b, "ring")
    answers.skip(a)
    answers.path.write_bytes(answers.path.read_bytes() + b'[{"take": "c", "che')
    answers.answer(c, "wave")
    assert list(answers.about([a, b, c]).items()) == [("b", "ring"), ("a", None), ("c", "wave")]
    assert answers.about([replace(a, name="b")]) == {}


def test_an_import_sees_pending_edits(path):
    path.write_text(TEXT.replace("0.00,2", "0.00,1").replace("0.00,3", "0.00,1"))
    Edits(path).delete(read_takes(path)[1:])
    assert [take.name for take in import_recordings(path).takes] == ["a"]


def test_writers_at_once_lose_nothing(path):
    a = read_takes(path)[0]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: append_takes(path, [a]), range(4)))
    assert len(labels(path)) == 7


def test_renaming_a_gesture_does_not_turn_inferred_labels_into_given_ones(path):
    Edits(path).relabel(read_takes(path), "all")
    fold_edits(path)
    assert [take.label_source for take in read_takes(path)] == ["inferred", "asked", "asked"]
