import json
from contextlib import suppress

import numpy as np
import pytest

from handwave.errors import HandwaveError
from handwave_host.board.connection import ConnectionLost
from handwave_host.board.deploy import deploy
from handwave_host.board.flash_takes import fetch_takes, record_to_flash, takes_in
from handwave_host.board.orient import set_mounting
from handwave_host.board.recording import Notes
from handwave_host.learn import classify
from handwave_host.recordings import read_takes
from handwave_host.sim.gestures import make_takes
from handwave_host.tables import load_table

LABEL = 'a "b", 円'
PROGRAM = "print('mine')\r\n"


def test_takes_outlive_a_power_cut_and_a_broken_fetch(
    board, three_gestures, ask, hear, until, tmp_path, put
):
    out = tmp_path / "takes.csv"
    put(board, "/main.py", PROGRAM)
    record_to_flash(Notes(LABEL, "ana"), port=board.port)
    board.play(make_takes(["flick"], 1, seed=3, rest_s=0.1), loop=True, rest_s=1)
    hear(board, "Recorded 1")
    resets = board.hard_resets
    board.world.cut_at = board.world.flash_operations + 3  # while the second is written
    until(lambda: board.hard_resets > resets)
    board.play([])

    with pytest.raises(ConnectionLost):  # between saving the takes and deleting them
        fetch_takes(out, port=board.port, review=lambda _: not board.unplug())
    board.plug_in()
    assert fetch_takes(out, port=board.port) == []
    [take] = read_takes(out)
    assert (take.label, take.user) == (LABEL, "ana")
    assert classify(load_table(three_gestures), [take])[0].label == "flick"
    found = ask(board, "lambda: [os.listdir('/'), open('main.py').read()]")
    assert found == [["main.py"], PROGRAM]


def test_a_full_flash_keeps_what_it_has_in_the_tables_axes(board, ask, hear, tmp_path, fill_flash):
    set_mounting("+x-y-z", board.port)
    record_to_flash(Notes("background"), 0.3, port=board.port)
    hear(board, "Recorded 1")
    fill_flash(board, 7)
    hear(board, "flash is full")
    said = []
    [take] = fetch_takes(tmp_path / "takes.csv", port=board.port, say=said.append)
    assert "is full" in said[0]
    assert len(take.times_s) == 15
    assert np.allclose(take.samples[:, 2], -1, atol=0.1)
    assert ask(board, "lambda: sorted(os.listdir('/'))") == ["big", "handwave.json"]


def test_a_deployment_ends_the_recording_and_leaves_the_takes(
    three_gestures, hear, tmp_path, deployed
):
    record_to_flash(Notes(), 0.1, port=deployed.port)
    hear(deployed, "Recorded 1")
    [result] = deploy(three_gestures, [deployed.port])
    assert (result.own_program, result.copied) == (False, [])
    assert "record --fetch" in result.notes[0]
    assert len(fetch_takes(tmp_path / "takes.csv", port=deployed.port)) == 1
    with pytest.raises(HandwaveError, match="holds no takes"):
        fetch_takes(tmp_path / "takes.csv", port=deployed.port)


def test_takes_share_one_file_and_those_of_the_first_release_are_fetched_too(
    board, ask, put, hear, tmp_path
):
    old = {"label": "old", "user": "", "session": "", "mounting": "+x+y+z"}
    put(board, "/handwave.takes/000001", json.dumps(old).encode() + b"\n" + bytes(range(120)))
    put(board, "/handwave.takes/part", "{")
    for label in "ab":
        record_to_flash(Notes(label, kind="repeating"), 0.2, port=board.port)
        hear(board, "Recorded 1")
    assert ask(board, "os.listdir", "/handwave.takes") == ["000001", "log", "part"]
    takes = fetch_takes(tmp_path / "takes.csv", port=board.port)
    assert [*dict.fromkeys((take.label, take.kind, len(take.times_s)) for take in takes)] == [
        ("old", "", 10),
        ("a", "repeating", 10),
        ("b", "repeating", 10),
    ]


def test_a_damaged_log_gives_takes_or_a_message():
    head = {"label": "a", "mounting": "+y-x+z", "size": 24, "stream": "0", "first": 0}
    log = b"".join(json.dumps(head | {"first": n}).encode() + b"\n" + bytes(24) for n in (0, 2))
    assert [len(take.times_s) for take in takes_in([log], print)] == [4]
    random = np.random.default_rng(0)
    for _ in range(500):
        damaged = bytearray(log[: random.integers(len(log) // 2, 2 * len(log))])
        damaged[random.integers(len(damaged))] = random.choice(list(b'\0\n"{}[:,-.09e\xff'))
        with suppress(HandwaveError):
            assert all(take.has_gyro for take in takes_in([bytes(damaged)], print))
