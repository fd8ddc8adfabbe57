"""The table and the findings follow the takes."""

import threading
from dataclasses import replace

from handwave.table import STRICTNESS, hwt
from handwave_host.learn import train
from handwave_host.learn.evaluation import Trials
from handwave_host.recordings import read_takes, write_takes
from handwave_host.sim.gestures import Ongoing, make_stream, make_takes
from handwave_host.studio.trainer import Stage
from handwave_host.studio.workshop import Workshop
from handwave_host.tables import load_table, save_table


def test_the_table_follows_the_takes_and_is_the_one_that_train_makes(folder, open_page):
    wrong = replace(make_takes(["zigzag"], 1, seed=1)[0], name="odd", label="circle")
    write_takes(folder / "takes.csv", [*make_takes(["circle", "zigzag"], 7), wrong])
    page = open_page(running=True)
    [suspect] = page.trained()["suspects"]
    assert (suspect["name"], suspect["looks_like"]) == ("odd", "zigzag")
    assert [page.get("findings")["gestures"][0]["example"]] == page.ids("circle-0-7")
    page.post("relabel", ids=[suspect["id"]], label="zigzag")
    found = page.trained()
    assert (found["accuracy"], found["suspects"]) == ("100 %", [])
    assert (folder / "gestures.hwt").read_bytes() == hwt.to_bytes(train(read_takes(folder)).table)


def test_a_table_from_outside_is_used_and_replaced_only_once_seen(folder, takes, open_page):
    write_takes(folder / "takes.csv", takes)
    page, file = open_page(running=True), folder / "gestures.hwt"
    page.trained()
    seen = page.get("state")["versions"]["table"]
    save_table(file, theirs := train(takes, k=3, metric="euclidean").table)
    page.post("delete", ids=[page.takes()["c1"]["id"]])
    page.trained()
    assert "changed again" in page.refusal("replace-table", seen=seen)
    assert file.read_bytes() == hwt.to_bytes(theirs)
    assert page.get("table")["settings"]["metric"] == "euclidean"

    state = page.get("state")
    assert state["table"]["foreign"]
    page.post("replace-table", seen=state["versions"]["table"])
    assert file.read_bytes() == hwt.to_bytes(train(read_takes(folder)).table)
    assert not page.get("state")["table"]["foreign"]
    assert (folder / "gestures.hwt.old").read_bytes() == hwt.to_bytes(theirs)


def test_a_damaged_table_is_left_alone_until_it_is_replaced(folder, takes, open_page):
    write_takes(folder / "takes.csv", takes)
    (folder / "gestures.hwt").write_text("my notes")
    page = open_page(running=True)
    page.trained()
    state = page.get("state")
    assert "gestures.hwt" in state["table"]["problem"]
    assert (folder / "gestures.hwt").read_text() == "my notes"
    page.post("replace-table", seen=state["versions"]["table"])
    assert page.get("state")["table"]["current"]
    assert (folder / "gestures.hwt.old").read_text() == "my notes"


def test_the_studio_knows_its_table_after_a_restart_and_drops_deleted_gestures(
    folder, takes, open_page
):
    write_takes(folder / "takes.csv", takes)
    with Workshop(folder).running() as first:
        open_page().until(lambda: first.table.is_current)
    write_takes(folder / "takes.csv", takes[:4])
    page = open_page(running=True)
    page.trained()
    assert load_table(folder / "gestures.hwt").labels == ["circle"]
    page.post("delete", ids=page.ids("c1", "c2", "c3", "c4"))
    page.trained()
    assert (page.get("table"), page.get("state")["table"]["usable"]) == ({}, False)
    assert "no table" in page.refusal("deploy")


def test_a_gestures_kind_is_stored_with_its_takes(folder, open_page):
    write_takes(folder / "takes.csv", make_takes([Ongoing("shake", 2.5)], 2))
    page = open_page(running=True)
    assert page.trained()["gestures"][0]["kind"] == "one-shot"
    page.post("kind", label="shake", kind="repeating")
    page.post("relabel", ids=[take["id"] for take in page.takes().values()], label="rattle")
    assert page.trained()["gestures"][0]["kind"] == "repeating"
    assert (folder / "gestures.hwt").read_bytes() == hwt.to_bytes(train(read_takes(folder)).table)


def test_the_headline_is_of_the_table_that_learned_from_inferred_labels(folder, open_page):
    takes = make_takes(["circle", "zigzag"], 6)
    sources = ["asked", *["inferred"] * 5] * 2
    write_takes(folder / "a.csv", map(lambda t, s: replace(t, label_source=s), takes, sources))
    found = open_page(running=True).trained()
    assert (found["score"]["takes"], found["accuracy"]) == (12, "100 %")
    assert "10 inferred labels" in found["proviso"]


def test_a_suspect_in_a_labelled_stream_can_be_seen_and_mended(folder, open_page):
    script = [1.0, *["circle", 1.5] * 4, "zigzag", 1.5, *["circle", 1.5] * 3]
    stream = replace(make_stream(script).take, label="circle")
    write_takes(folder / "a.csv", [stream, *make_takes(["zigzag"], 7)])
    before = (folder / "a.csv").read_bytes()
    page = open_page(running=True)
    [suspect] = page.trained()["suspects"]
    assert page.post("pictures", ids=[suspect["id"]])[suspect["id"]]["path"]
    for action, label in ("relabel", "zigzag"), ("relabel", ""), ("delete", ""):
        page.post(action, ids=[suspect["id"]], label=label)
        assert page.trained()["suspects"] == []
        training = train(read_takes(folder))
        assert training.takes == {"circle": 7, "zigzag": 7 + bool(label)}
        assert (training.set_aside, (folder / "a.csv").read_bytes()) == ([], before)
        page.turn()
    assert [found["id"] for found in page.trained()["suspects"]] == [suspect["id"]]


def test_the_accuracy_shows_before_each_strictness_is_tried(folder, takes, open_page, monkeypatch):
    write_takes(folder / "takes.csv", takes)
    seen, try_each = threading.Event(), Trials.try_each_strictness
    monkeypatch.setattr(Trials, "try_each_strictness", lambda it: seen.wait(60) and try_each(it))
    page = open_page(running=True)
    early, version = page.trained(), page.get("state")["versions"]["findings"]
    seen.set()
    assert (early["accuracy"], early["strictness"]) == ("100 %", [])
    assert len(page.trained([Stage.DONE])["strictness"]) == len(STRICTNESS)
    assert page.get("state")["versions"]["findings"] != version


def test_training_waits_while_a_request_is_answered(folder, takes, open_page, monkeypatch):
    page, waiting = open_page(running=True), threading.Event()
    page.trained()
    changed = page.shop.requests._changed
    wait = changed.wait
    monkeypatch.setattr(changed, "wait", lambda *time: waiting.set() or wait(*time))

    def add_takes_and_look():
        write_takes(folder / "takes.csv", takes)
        return [waiting.wait(60), page.shop.table.table]

    monkeypatch.setattr(page.shop.connection, "ports", add_takes_and_look)
    assert page.get("ports")["ports"] == [True, None]
    assert page.trained()["accuracy"]


def test_the_strictness_is_stored_in_the_table_and_outlasts_training(folder, takes, open_page):
    write_takes(folder / "takes.csv", takes)
    with Workshop(folder).running() as first:
        open_page().until(lambda: first.table.is_current)
        first.table.set_strictness("high")
    assert load_table(folder / "gestures.hwt").strictness == STRICTNESS.index("high")
    page = open_page(running=True)
    page.post("delete", ids=page.ids("c1"))
    rows = page.trained([Stage.DONE])["strictness"]
    assert [row["name"] for row in rows if row["used"]] == ["high"]
    wanted = train(read_takes(folder), strictness="high").table
    assert (folder / "gestures.hwt").read_bytes() == hwt.to_bytes(wanted)
    assert page.get("table")["gestures"][0]["limit"] == wanted.limit(0) < wanted.limits[0]
    assert "off, low, normal or high" in page.refusal("strictness", name="harsh")

    save_table(folder / "gestures.hwt", train(takes, k=3).table)
    assert "that the studio has trained" in page.refusal("strictness", name="low")
