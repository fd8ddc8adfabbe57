from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from handwave.errors import HandwaveError
from handwave_host.recordings import (
    Answers,
    Edits,
    Library,
    append_takes,
    fold_edits,
    history,
    read_takes,
    sheet,
    writing,
)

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


def test_edits_reach_the_file_at_once_and_touch_no_other_cell(path):
    a, b, _ = read_takes(path)
    Edits(path).relabel([a], "=1+1")
    Edits(path).delete([b])
    assert labels(path.parent) == {"a": "=1+1", "c": "wave"}
    assert fold_edits(path) == []
    assert path.read_text().splitlines()[1:] == [
        "a,'=1+1,0.00,1,0,0,given,x",
        ",'=1+1,0.02,1,0,0,given,y",
        "c,wave,0.00,3,0,0,asked,w",
    ]


@pytest.mark.parametrize(
    "text", [TEXT, "\ufeffMine\r\n" + TEXT.replace(",", ";").replace("\n", "\r\n")]
)
@pytest.mark.parametrize("block_chars", [1, 4_000_000])
def test_undo_puts_rows_back_where_they_were(path, text, block_chars, monkeypatch):
    monkeypatch.setattr(sheet, "_BLOCK_CHARS", block_chars)
    path.write_bytes(text.encode())
    a, b, c = read_takes(path)
    Edits(path).delete([b])
    Edits(path).delete([c])
    Edits(path).undo()
    Edits(path).undo()
    assert path.read_bytes() == text.encode()
    Edits(path).delete([a, c])
    Edits(path).undo()
    assert labels(path) == {"a": "ring", "b": "wave", "c": "wave"}
    Edits(path).redo()
    assert labels(path) == {"b": "wave"}


def test_deleting_one_copy_leaves_the_other(path):
    [twin] = append_takes(path, read_takes(path)[:1])
    Edits(path).delete([twin])
    assert list(labels(path)) == ["a", "b", "c"]
    Edits(path).undo()
    assert list(labels(path)) == ["a", "b", "c", "a (2)"]


def test_a_take_renamed_in_an_editor_is_still_known_to_the_history(path):
    Edits(path).relabel(read_takes(path)[2:], "mine")
    path.write_text(path.read_text().replace("c,mine", "see,mine"))
    Edits(path).undo()
    assert labels(path)["see"] == "wave"


def test_the_history_forgets_its_oldest_steps(path, monkeypatch):
    monkeypatch.setattr(history, "MOST_STEPS", 2)
    for _ in range(3):
        Edits(path).delete(read_takes(path)[:1])
    assert [len(Edits(path).undo()) for _ in range(3)] == [1, 1, 0]
    assert len(list(path.parent.glob(".handwave/history/*"))) == 4


def test_undo_takes_back_a_whole_step_even_after_an_append(path):
    a, b, c = read_takes(path)
    Edits(path).delete([b, c])
    append_takes(path, [replace(a, name="b")])
    assert [decision.take for decision in Edits(path).undo()] == ["b", "c"]
    assert Edits(path).undo() == []
    assert {t.name: t.id for t in read_takes(path)} == {
        "a": a.id,
        "b (2)": b.id,
        "c": c.id,
        "b": a.id,
    }


def test_a_change_during_a_rewrite_is_not_overwritten(path, monkeypatch):
    def interrupted(dialect, takes):
        path.write_text(TEXT + "d,,0,1,1,1,,\n")
        return []

    monkeypatch.setattr(writing.Dialect, "rows_of", interrupted)
    with pytest.raises(HandwaveError, match="Another program changed"):
        Edits(path).delete(read_takes(path)[:1])
    assert (list(labels(path)), Edits(path).undo()) == (["a", "b", "c", "d"], [])


def test_a_file_without_names_or_labels_can_be_labelled_and_emptied(path):
    path.write_text("time_s,ax_g,ay_g,az_g\n0,0,0,1\n")
    Edits(path).relabel(read_takes(path), "ring")
    assert labels(path) == {"takes": "ring"}
    Edits(path).delete(read_takes(path))
    assert labels(path) == {}


def test_answers_survive_a_torn_line_and_fit_only_their_takes(path):
    a, b, c = read_takes(path)
    answers = Answers(path.with_name("out.csv"))
    answers.answer(b, "ring")
    answers.skip(a)
    answers.path.write_bytes(answers.path.read_bytes() + b'[{"take": "c", "che')
    answers.answer(c, "wave")
    assert list(answers.about([a, b, c]).items()) == [("b", "ring"), ("a", None), ("c", "wave")]
    assert answers.about([replace(a, name="b")]) == {"b": None}


def test_writers_at_once_lose_nothing(path):
    a = read_takes(path)[0]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: append_takes(path, [a]), range(4)))
    assert len(labels(path)) == 7


def test_a_relabelled_file_is_not_parsed_again_and_yet_known_as_it_is(path, monkeypatch):
    def seen(library):
        return [(t.name, t.label, t.label_source, t.kind) for t in library.refresh().takes.values()]

    library = Library(path.parent)
    a, b, _ = library.refresh().takes.values()
    monkeypatch.setattr(library, "_read", None)
    for change in (
        lambda: library.relabel([a], "'=odd"),
        lambda: library.set_kind("wave", "repeating"),
        lambda: library.relabel([b], ""),
        lambda: library.undo(library.history.steps()[0].id),
    ):
        assert change()
        assert seen(library) == seen(Library(path.parent))


def test_changed_files_are_known_without_reading_them_again(path, monkeypatch):
    path.with_name("more.csv").write_text("take,label,time_s,ax_g,ay_g,az_g\nd,wave,0,4,0,0\n")
    library = Library(path.parent)
    d, a, b, c = library.refresh().takes.values()
    with monkeypatch.context() as patch:
        patch.setattr(Library, "_read", None)
        library.relabel([b, d], "sweep")
        version = library.contents.version
        library.undo(library.delete([b, d]).id)
        assert library.contents.version == version
        library.delete([a, d])
    assert [(t.name, t.label) for t in library.contents.takes.values()] == [
        (b.name, "sweep"),
        (c.name, "wave"),
    ]
    assert library.contents.version == Library(path.parent).refresh().version
