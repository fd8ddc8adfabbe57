"""A folder that the studio of Handwave 0.1 left when it was killed. It is never regenerated."""

import shutil
from pathlib import Path

import pytest

from handwave_host.recordings import read_takes
from handwave_host.recordings.importing import import_recordings
from handwave_host.take import distinct

FOLDER = Path(__file__).parents[2] / "formats" / "v1" / "studio"
SHOWN = {
    **{"c1": "loop", "c2": "circle", "c3": "circle", "c4": "circle"},
    **{f"z{number}": "zigzag" for number in range(1, 5)},
    **{"check-1": "tick", "check-3": "check", "shake-1": "shake", "shake-2": "shake", "long": ""},
}


def files(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(autouse=True)
def copy(folder):
    shutil.copytree(FOLDER, folder, dirs_exist_ok=True)


def test_commands_see_its_pending_edits_and_write_nothing(folder):
    assert {take.name: take.label for take in distinct(read_takes(folder))} == SHOWN
    imported = import_recordings(folder / "takes.csv").takes
    assert [t.label for t in imported] == [t.label for t in read_takes(folder / "takes.csv")]
    assert files(folder) == files(FOLDER)


def test_the_studio_shows_its_edits_and_answers_and_writes_them_with_a_change(folder, open_page):
    page = open_page()
    assert page.labels() == SHOWN | {"long#4": "flick"}
    asked = {name for name, take in page.takes().items() if take["source"] == "asked"}
    assert asked == {"c3", "z3", "c4", "long#4"}
    assert page.get("state")["problems"] == page.get("takes")["problems"] == []
    assert files(folder) == files(FOLDER)
    page.post("save-labels")
    assert [take.label for take in distinct(read_takes(folder))].count("flick") == 4
    changed = {name for name, data in files(FOLDER).items() if files(folder).get(name) != data}
    assert changed == {f"labelled-in-studio.csv{end}" for end in ("", ".edits", ".answers")}


def test_a_file_takes_in_its_edits_when_it_is_first_changed(folder, open_page):
    library = open_page().shop.library
    library.relabel([t for t in library.contents.takes.values() if t.name == "check-3"], "mine")
    assert not (folder / "takes.csv.edits").exists()
    labels = {take.name: take.label for take in distinct(read_takes(folder))}
    assert labels == SHOWN | {"check-3": "mine", "long#4": "flick"}


def test_a_change_from_outside_overrules_a_pending_edit(folder, open_page):
    file = folder / "takes.csv"
    file.write_text(file.read_text().replace("check-1,check", "check-1,theirs"))
    page = open_page()
    assert page.labels()["check-1"] == "theirs"
    assert "1 older edit" in page.get("state")["problems"][0]


def test_answers_about_takes_that_are_gone_are_set_aside(folder, open_page):
    (folder / "long.csv").unlink()
    page = open_page()
    assert ".answers.old" in page.get("state")["problems"][0]
    page.post("save-labels")
    assert "long#4" in (folder / "labelled-in-studio.csv.answers.old").read_text()


def test_its_table_stays_in_use_and_hands_on_what_was_marked_repeating(folder, open_page):
    page = open_page(running=True)
    page.trained()
    assert files(folder) == files(FOLDER)
    page.post("replace-table", seen=page.get("state")["versions"]["table"])
    assert {row["label"]: row["kind"] for row in page.trained()["gestures"]}["shake"] == "repeating"
