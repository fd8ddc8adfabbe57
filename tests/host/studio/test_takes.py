"""The folder's takes: reading, editing, importing, and changes made outside."""

from dataclasses import replace

import pytest

from handwave_host.recordings import library, read_takes, write_takes
from handwave_host.sim.gestures import make_takes
from handwave_host.take import Take

EXTRA = make_takes(["circle"], 2, seed=9)


@pytest.fixture
def page(folder, takes, open_page):
    write_takes(folder / "a.csv", takes[:4])
    write_takes(folder / "b.csv", takes[4:])
    return open_page()


def labels(folder):
    return {take.name: take.label for take in read_takes(folder)}


def test_commands_see_edits_at_once_and_undo_and_redo_outlive_the_studio(page, folder, open_page):
    before = {path: path.read_bytes() for path in folder.glob("*.csv")}
    page.post("relabel", ids=page.ids("c1", "z1"), label=" loop ")
    page.shop.library.record(EXTRA[0], "Circle")
    page.post("delete", ids=page.ids("circle-1", "c2"))
    after = labels(folder)
    assert (after["c1"], after["z1"], len(after), "c2" in after) == ("loop", "loop", 7, False)
    steps = ["Deleted 2 takes", "Recorded circle-1", "Relabelled 2 takes"]
    assert [open_page().turn() for _ in steps] == steps
    assert {path: path.read_bytes() for path in before} == before
    assert page.get("state")["undo"] is None
    assert [open_page().turn("redo") for _ in steps] == steps[::-1]
    assert labels(folder) == after


def test_an_undo_takes_back_the_step_that_it_names_or_nothing(page, folder):
    deletion = page.post("delete", ids=page.ids("c1"))["step"]["id"]
    recording = page.shop.library.record(EXTRA[0], "circle").id
    page.post("undo", step=deletion)
    assert "undone already" in page.refusal("undo", step=deletion)
    page.post("relabel", ids=page.ids("circle-1"), label="loop")
    assert "circle-1 has been changed since" in page.refusal("undo", step=recording)
    assert labels(folder).items() >= {"c1": "circle", "circle-1": "loop"}.items()


def test_a_deleted_takes_name_is_not_given_to_the_next(page, folder):
    page.shop.library.record(EXTRA[0], "circle")
    page.post("delete", ids=page.ids("circle-1"))
    assert page.shop.library.record(EXTRA[1], "circle").told == "Recorded circle-2"


def test_a_second_delete_of_one_take_deletes_no_other(page):
    seen = page.ids("c1")
    page.post("delete", ids=seen)
    assert "no longer in the folder" in page.refusal("delete", ids=seen)
    assert len(page.takes()) == 7


def test_a_change_from_outside_stands_and_does_not_bar_earlier_steps(page, folder, takes):
    page.post("delete", ids=page.ids("z1"))
    step = page.post("relabel", ids=page.ids("c1"), label="mine")["step"]
    write_takes(folder / "a.csv", [replace(takes[0], label="theirs"), *takes[1:4]])
    assert "cannot be undone" in page.refusal("undo", step=step["id"])
    assert page.turn() == "Deleted z1"
    assert page.labels()["c1"] == "theirs"


def test_copies_are_one_card_and_one_relabelling_settles_them(page, folder, takes):
    write_takes(folder / "c.csv", [replace(takes[0], name="twin", label="other")])
    assert len(page.takes()) == 8
    [problem] = page.get("takes")["problems"]
    assert problem.startswith("c1 (a.csv, line 2) and twin (c.csv, line 2) are one recording")
    page.post("relabel", ids=page.ids("c1"), label="circle")
    assert page.get("takes")["problems"] == []
    page.post("delete", ids=page.ids("c1"))
    assert len(read_takes(folder)) == 7


def test_a_bad_file_is_named_and_spoils_no_other(page, folder, takes):
    (folder / "takes.csv").write_text("shopping,list\nmilk,2\n")
    (folder / "sheet.csv").write_text("take,label\nc1,circle\n")
    (folder / "b.csv").unlink()
    page.shop.library.record(takes[0], "")
    page.shop.library.record(takes[5], "zigzag")
    assert list(page.takes()) == ["c1", "c2", "c3", "c4", "zigzag-1"]
    [problem] = page.get("takes")["problems"]
    assert problem.startswith("Left out: takes.csv")
    assert (folder / "takes.csv").read_text() == "shopping,list\nmilk,2\n"


def test_a_full_file_is_followed_by_another(page, folder, takes, monkeypatch):
    monkeypatch.setattr(library, "_FULL_BYTES", 100)
    for take in takes[:2]:
        page.shop.library.record(take, "loop")
    assert labels(folder / "takes-2.csv") == {"loop-2": "loop"}


def test_links_out_of_the_folder_are_neither_read_nor_written(page, folder, takes):
    outside = folder.parent / "outside.csv"
    write_takes(outside, [replace(takes[0], name="private")])
    before = outside.read_bytes()
    (folder / "takes.csv").symlink_to(outside)
    page.shop.library.record(takes[1], "circle")
    assert "private" not in page.takes()
    assert "leads out of the folder" in page.get("takes")["problems"][0]
    assert outside.read_bytes() == before


@pytest.mark.parametrize("label", ["x" * 256, "two\nlines", "\ud800", None, 7])
def test_a_bad_label_is_refused(page, folder, label):
    page.refusal("relabel", ids=page.ids("c1"), label=label)
    assert labels(folder)["c1"] == "circle"


@pytest.mark.parametrize("label", ["big\u00a0loop", "大\u3000丸", "می\u200cروم"])
def test_a_label_with_an_unusual_space_is_ordinary_text(page, folder, label):
    page.post("relabel", ids=page.ids("c1"), label=label)
    assert labels(folder)["c1"] == label


def test_every_take_is_drawn_also_without_a_gyroscope_or_with_one_sample(page, folder):
    flat = replace(EXTRA[0], name="flat", samples=EXTRA[0].samples[:, :3])
    write_takes(folder / "c.csv", [flat, Take("dot", [0], EXTRA[1].samples[:1])])
    ids = page.ids("c1", "flat", "dot")
    circle, flat, dot = map(page.post("pictures", ids=[*ids, "gone"]).get, ids)
    assert len(circle["path"].split()) > 20
    assert (flat["path"], len(flat["traces"]), len(dot["traces"])) == ("", 3, 6)


def test_a_pose_is_drawn_with_gravity(page, folder):
    poses = [replace(take, kind="pose") for take in make_takes(["flat", "face_down"], 1)]
    write_takes(folder / "c.csv", poses)
    ids = page.ids(*(take.name for take in poses))
    pictures = map(page.post("pictures", ids=ids).get, ids)
    up, down = (float(picture["traces"][2].split()[0].partition(",")[2]) for picture in pictures)
    assert up < 5 < 25 < down


def log(take, scale=1):
    rows = (",".join(f"{scale * value:.3f}" for value in row[:3]) for row in take.samples)
    return "\n".join(["ax,ay,az", *rows]).encode()


def test_an_import_asks_file_by_file_and_a_bad_file_holds_up_no_other(page, folder):
    files = {"../../flick_1.txt": log(EXTRA[0]), "wave_1.txt": log(EXTRA[1]), "bad.csv": b"\0" * 99}
    outcome = page.upload(files, **{"wave_1.txt": {"--rate": "50"}})
    asked = {refusal["source"].split("/")[-1]: refusal["options"] for refusal in outcome["refused"]}
    assert (outcome["added"], asked) == (1, {"flick_1.txt": ["--rate"], "bad.csv": []})
    [source] = (refusal["source"] for refusal in outcome["refused"] if refusal["options"])
    page.upload(files, **{source: {"--rate": "100"}})
    rates = {take.label: round(take.rate_hz) for take in read_takes(folder / "imported.csv")}
    assert rates == {"wave": 50, "flick": 100}
    assert [path.name for path in folder.parent.iterdir()] == ["wand"]


def test_nothing_is_imported_twice_renamed_relabelled_doubled_or_clipped(page, folder, tmp_path):
    samples = EXTRA[0].samples.copy()
    samples[30, 0] = 20
    write_takes(tmp_path / "hard.csv", [replace(EXTRA[0], name="hard", samples=samples)])
    hard = (tmp_path / "hard.csv").read_bytes()
    assert page.upload({"one.csv": hard, "two.csv": hard})["added"] == 1
    page.post("relabel", ids=page.ids("hard"), label="mine")
    again = page.upload({"three.csv": hard, "b2.csv": (folder / "b.csv").read_bytes()})
    assert (again["found"], again["added"], page.labels()["hard"]) == (5, 0, "mine")
