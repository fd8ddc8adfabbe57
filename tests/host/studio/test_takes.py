"""The folder's takes: reading, editing, importing, and changes made outside."""

import io
from dataclasses import replace

import pytest

from handwave_host.recordings import fold_edits, read_takes, write_takes
from handwave_host.studio import editor


@pytest.fixture
def page(folder, takes, open_page):
    write_takes(folder / "a.csv", takes[:4])
    write_takes(folder / "b.csv", takes[4:])
    return open_page()


def labels(folder):
    return {take.name: take.label for take in read_takes(folder)}


def ids(page, *names):
    return [page.takes()[name]["id"] for name in names]


def upload(page, files, **options):
    parts = [(io.BytesIO(data), name) for name, data in files.items()]
    return page.client.post("/api/import", data={"files": parts, **options})


def test_commands_see_edits_at_once_and_undo_takes_them_back_in_order(page, folder, takes):
    before = labels(folder)
    page.post("relabel", ids=ids(page, "c1", "z1"), label=" loop ")
    page.shop.editor.record(takes[0], "circle")
    page.post("delete", ids=ids(page, "circle-1", "c2"))
    expected = before | {"c1": "loop", "z1": "loop"}
    del expected["c2"]
    assert labels(folder) == expected
    for told in ["Deleted 2 takes", "Recorded circle-1", "Relabelled 2 takes"]:
        assert page.get("state")["undo"] == told
        page.post("undo")
    assert labels(folder) == before
    assert "nothing to undo" in page.refusal("undo")


def test_undoing_a_recording_leaves_earlier_edits_of_its_file_to_undo(page, folder, takes):
    page.shop.editor.record(takes[0], "circle")
    page.post("relabel", ids=ids(page, "circle-1"), label="loop")
    page.shop.editor.record(takes[1], "circle")
    page.post("undo")
    page.post("undo")
    assert labels(folder / "takes.csv") == {"circle-1": "circle"}


def test_the_next_start_writes_a_killed_studios_edits_into_the_files(page, folder, open_page):
    page.post("delete", ids=ids(page, "c1"))
    again = open_page(running=True)
    again.until(lambda: not list(folder.glob("*.edits")))
    assert "c1" not in again.takes()
    assert "c1," not in (folder / "a.csv").read_text()


def test_a_take_that_changed_outside_is_not_edited_unseen(page, folder, takes):
    seen = ids(page, "c1")
    write_takes(folder / "a.csv", [replace(takes[0], label="theirs"), *takes[1:4]])
    assert "changed elsewhere" in page.refusal("delete", ids=seen)
    assert labels(folder)["c1"] == "theirs"


def test_an_outside_change_overrules_an_edit_and_says_so(page, folder, takes):
    page.post("relabel", ids=ids(page, "c1"), label="mine")
    write_takes(folder / "a.csv", [replace(takes[0], label="theirs"), *takes[1:4]])
    assert page.takes()["c1"]["label"] == "theirs"
    assert "a.csv was changed outside" in page.get("takes")["problems"][0]


def test_an_edit_that_a_command_has_written_cannot_be_undone(page, folder):
    page.post("delete", ids=ids(page, "c1"))
    fold_edits(folder / "a.csv")
    assert "no longer be undone" in page.refusal("undo")


def test_a_bad_file_is_named_and_spoils_no_other(page, folder, takes):
    (folder / "takes.csv").write_text("shopping,list\nmilk,2\n")
    (folder / "sheet.csv").write_text("take,label\nc1,circle\n")
    (folder / "b.csv").unlink()
    page.shop.editor.record(takes[0], "")
    page.shop.editor.record(takes[5], "zigzag")
    assert list(page.takes()) == ["c1", "c2", "c3", "c4", "zigzag-1"]
    [problem] = page.get("takes")["problems"]
    assert problem.startswith("Left out: takes.csv")
    assert (folder / "takes.csv").read_text() == "shopping,list\nmilk,2\n"


def test_a_full_file_is_followed_by_another(page, folder, takes, monkeypatch):
    monkeypatch.setattr(editor, "_FULL_BYTES", 100)
    for take in takes[:2]:
        page.shop.editor.record(take, "loop")
    assert labels(folder / "takes-2.csv") == {"loop-2": "loop"}


def test_links_out_of_the_folder_are_neither_read_nor_written(page, folder, takes):
    outside = folder.parent / "outside.csv"
    write_takes(outside, [replace(takes[0], name="private")])
    before = outside.read_bytes()
    (folder / "takes.csv").symlink_to(outside)
    page.shop.editor.record(takes[1], "circle")
    assert "private" not in page.takes()
    assert "leads out of the folder" in page.get("takes")["problems"][0]
    assert outside.read_bytes() == before


@pytest.mark.parametrize("label", ["x" * 256, "two\nlines", "\ud800", None, 7])
def test_a_bad_label_is_refused(page, folder, label):
    page.refusal("relabel", ids=ids(page, "c1"), label=label)
    assert labels(folder)["c1"] == "circle"


def test_a_take_is_drawn_as_its_path(page):
    [id] = ids(page, "c1")
    assert len(page.post("pictures", ids=[id, "gone"])[id]["path"].split()) > 20


def test_an_import_asks_for_what_it_lacks_and_adds_nothing_twice(page, folder, takes):
    rows = (",".join(f"{value:.3f}" for value in row[:3]) for row in takes[0].samples)
    files = {"../../flick_1.txt": "\n".join(["ax,ay,az", *rows]).encode()}
    asked = upload(page, files).json
    assert asked["options"] == ["--rate"]
    assert asked["error"].startswith("flick_1.txt")
    assert upload(page, files, **{"--rate": "100"}).json["summary"].startswith("Imported 1 take.")
    assert "had 1 already" in upload(page, files, **{"--rate": "100"}).json["summary"]
    assert list(labels(folder / "imported.csv").values()) == ["flick"]
    assert {path.name for path in folder.parent.rglob("*")} == {
        *("wand", "a.csv", "b.csv", "imported.csv")
    }
