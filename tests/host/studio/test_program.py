"""The form of actions, and the main.py that it gives."""

import json

import pytest

from handwave_host import Gadget, program_source
from handwave_host.recordings import write_takes

KEY = ["circle", "keys", "right"]
HOME = {"home": "on", "mqtt": "hub", "wifi": "mine", "mqtt_user": "wand"}


@pytest.fixture
def page(folder, takes, open_page):
    write_takes(folder / "takes.csv", takes)
    page = open_page(running=True)
    page.until(lambda: page.shop.table.is_current and page.shop.trainer.stage != "training")
    return page


def test_the_form_gives_the_program_of_the_same_options_and_outlasts_a_restart(page, open_page):
    fields = {"sleep": "deep", "wake": "4", "button": "0", "pixel_pin": "unused", "wifi": "unused"}
    page.post("form", actions=[KEY, ["zigzag", "ons", " 2"]], fields=fields)
    gadget = Gadget(keys=[("circle", "right")], ons=[("zigzag", 2)], wake=4, button=0)
    table = page.shop.table.table
    assert open_page().shop.program.view(table)["source"] == program_source(table, gadget)


def test_what_cannot_work_is_named_in_the_forms_words_and_writes_nothing(page, folder):
    for actions, fields, words in [
        ([["circle", "toggles", "two"]], {}, "whole number"),
        ([["gone", "keys", "a"]], {}, "no gesture 'gone'"),
        ([KEY], {"chip": "ESP32-S2"}, "no Bluetooth"),
        ([], {"home": "on", "mqtt": "hub"}, "Wi-Fi network's name"),
        ([], {"sleep": "deep"}, "INT"),
    ]:
        page.post("form", actions=actions, fields=fields)
        assert words in page.get("program")["problem"]
        assert words in page.refusal("write-program", passwords={})
    assert "makes no sense" in page.refusal("form", actions=[["circle", "sleep", "1"]], fields={})
    assert not (folder / "main.py").exists()


def test_actions_follow_a_renamed_gesture_but_not_into_another(page):
    def gesture():
        [[label, *action]] = page.get("program")["form"]["actions"]
        assert action == KEY[1:]
        return label

    page.post("form", actions=[KEY], fields={})
    circles = page.ids("c1", "c2", "c3", "c4")
    page.post("relabel", ids=circles, label="ring")
    assert gesture() == "ring"
    page.turn()
    assert gesture() == "circle"
    page.post("relabel", ids=circles[:1], label="loop")
    page.post("relabel", ids=circles[1:], label="zigzag")
    assert gesture() == "circle"


def test_only_a_program_that_a_person_edited_is_kept_as_old(page, folder):
    for keys in "a", "b":
        page.post("form", actions=[["circle", "keys", keys]], fields={})
        assert page.post("write-program", passwords={}) == {"kept": None}
    assert (page.get("program")["edited"], list(folder.glob("*.old*"))) == (False, [])
    (folder / "main.py").write_text("def mine(:")
    assert page.get("program")["edited"]
    assert "cannot compile main.py" in page.refusal("deploy", program=True)
    assert page.post("write-program", passwords={}) == {"kept": "main.py.old"}
    assert (folder / "main.py.old").read_text() == "def mine(:"


def test_a_password_stays_until_another_is_typed_and_never_comes_back(page, folder):
    page.post("form", actions=[], fields=HOME)
    page.post("write-program", passwords={"wifi": "s3cret-one", "mqtt": "s3cret-two"})
    page.post("write-program", passwords={"mqtt": "s3cret-new"})
    stored = json.loads((folder / "passwords.json").read_text())
    assert stored == {"wifi": "s3cret-one", "mqtt": "s3cret-new"}
    assert page.get("program")["saved"] == ["wifi", "mqtt"]
    assert "s3cret" not in str([page.get("program"), page.get("state")])


def test_a_program_that_leads_out_of_the_folder_is_neither_read_nor_written(page, folder):
    (outside := folder.parent / "outside.py").write_text("# private")
    (folder / "main.py").symlink_to(outside)
    assert page.get("program")["file"] == ""
    assert "leads out" in page.refusal("write-program", passwords={})
    assert "leads out" in page.refusal("deploy", program=True)
    assert outside.read_text() == "# private"
