"""Labelling in the studio: whatever comes next, what a person said stays."""

from collections import Counter
from dataclasses import replace

import pytest

from handwave_host import label as label_files
from handwave_host.learn.labelling.labeller import Labeller
from handwave_host.recordings import read_takes, write_takes
from handwave_host.sim.gestures import make_stream, make_takes
from handwave_host.studio import questions

NAMES = {"c": "circle", "z": "zigzag"}


@pytest.fixture
def page(folder, takes, open_page):
    write_takes(folder / "mine.csv", [replace(take, label="") for take in takes])
    return open_page()


def answer(page, label=None):
    question = page.get("question?insist")["question"]
    page.post("answer", id=question["id"], label=label or NAMES[question["name"][0]])
    return question


def saved(page):
    """Answer twice and save. Returns the names of the inferred takes."""
    answer(page)
    answer(page)
    page.post("save-labels")
    return [name for name, take in page.takes().items() if take["source"] == "inferred"]


def test_the_takes_are_compared_before_a_question_is_wanted(page, open_page, monkeypatch):
    expected, made = page.get("question"), []
    monkeypatch.setattr(questions, "Labeller", lambda takes: made.append(1) or Labeller(takes))
    running = open_page(running=True)
    running.until(lambda: made)
    assert running.get("question") == expected
    assert len(made) == 1


def test_answers_outlive_the_studio_and_rewrite_no_file_of_the_users(
    page, folder, takes, open_page
):
    before = (folder / "mine.csv").read_bytes()
    answer(page)
    mistaken = answer(page, "oops")

    page = open_page()
    assert page.get("question")["asked"] == 2
    page.post("undo", step=page.get("question")["last"]["id"])
    assert answer(page) == mistaken
    page.post("save-labels")
    view = page.get("question")
    assert (view["asked"], view["inferred"], view["deferred"], view["unsaved"]) == (2, 6, 0, 0)
    assert page.labels() == {take.name: take.label for take in takes}

    answer(page)
    sources = Counter(take.label_source for take in read_takes(folder) if take.label)
    assert sources == {"asked": 3, "inferred": 5}
    assert (folder / "mine.csv").read_bytes() == before


def test_undoing_a_save_keeps_the_answers_and_allows_another(page):
    saved(page)
    assert page.turn() == "Saved the inferred labels of 6 takes"
    view = page.get("question")
    assert (view["asked"], view["unsaved"]) == (2, 6)


def test_a_question_is_answered_once_and_a_skipped_one_stays_away(page, open_page):
    first = answer(page)
    assert "has been labelled" in page.refusal("answer", id=first["id"], label="other")
    skipped = page.get("question")["question"]
    page.post("answer", id=skipped["id"], label=None)
    assert open_page().get("question")["question"]["id"] not in (first["id"], skipped["id"])


def test_answers_stay_when_takes_of_the_same_names_arrive(page, folder, takes):
    asked = answer(page, "mine")
    others = zip(make_takes(["flick"], 8), takes, strict=True)
    write_takes(folder / "a.csv", [replace(new, name=old.name, label="") for new, old in others])
    assert [t["id"] for t in page.takes().values() if t["label"]] == [asked["id"]]
    assert page.get("question")["asked"] == 1


def test_renaming_a_gesture_renames_its_answers_and_vouches_for_no_inference(page):
    saved(page)
    page.post("relabel", ids=page.ids("c1", "c2", "c3", "c4"), label="ring")
    view = page.get("question")
    assert (sorted(view["gestures"]), view["inferred"], view["unsaved"]) == (
        ["ring", "zigzag"],
        6,
        0,
    )


def test_corrections_on_the_page_and_in_an_editor_outlive_another_save(page, folder):
    corrected, cleared, deleted, edited, removed, _ = saved(page)
    page.post("relabel", ids=page.ids(corrected), label="mine")
    page.post("relabel", ids=page.ids(cleared), label="")
    page.post("delete", ids=page.ids(deleted))
    file = folder / "labelled-in-studio.csv"
    text = file.read_text().replace(f"{edited},{NAMES[edited[0]]},", f"{edited},typed,")
    file.write_text("".join(x for x in text.splitlines(True) if not x.startswith(f"{removed},")))
    page.post("save-labels")
    labels = [page.labels().get(name) for name in (corrected, cleared, deleted, edited, removed)]
    assert labels == ["mine", "", None, "typed", ""]
    assert len(page.takes()) == 7


def test_a_save_leaves_the_output_of_the_label_command_alone(page, folder, takes):
    (folder / "sheet.csv").write_text("take,label\n" + "".join(f"{t.name},x\n" for t in takes))
    label_files(folder / "mine.csv", folder / "out.csv", folder / "sheet.csv", 2)
    before = (folder / "out.csv").read_bytes()
    write_takes(folder / "more.csv", make_takes(["circle", "zigzag"], 3, seed=4))
    page.post("save-labels")
    assert (folder / "out.csv").read_bytes() == before
    assert page.get("question")["asked"] == 2


def test_a_stream_is_asked_about_gesture_by_gesture_and_only_once(folder, open_page):
    write_takes(folder / "long.csv", [make_stream([1.0, *["circle", 1.5] * 4]).take])
    page = open_page()
    first = answer(page, "circle")
    assert page.takes()["stream-0"]["unlabelled"] == 3
    page.post("delete", ids=[first["id"]])
    asked = {answer(page, "circle")["id"] for _ in range(3)}
    view = page.get("question?insist")
    assert (view["total"], view["question"], first["id"] in asked) == (3, None, False)
    assert page.takes()["stream-0"]["unlabelled"] == 0


def test_each_gesture_keeps_its_place_as_others_are_answered(page):
    for label in "zig", "arc", "zig", "mid":
        answer(page, label)
    assert page.get("question")["gestures"] == ["zig", "arc", "mid"]


def test_an_answer_still_counts_as_one_after_its_gesture_is_renamed(page):
    id = page.get("question")["question"]["id"]
    page.post("answer", id=id, label="first")
    page.post("relabel", ids=[id], label="second")
    assert (page.get("question")["asked"], page.get("question")["gestures"]) == (1, ["second"])
