import json
import threading
from contextlib import closing

import pytest
from click.testing import CliRunner

from handwave.errors import HandwaveError
from handwave.table import hwt
from handwave_host.board import repl
from handwave_host.board.monitor import Notice, monitor
from handwave_host.cli import main
from handwave_host.sim.gestures import make_takes
from handwave_host.tables import load_table

LABEL = "a \"b\", 'c'\r\n\x04\x1b[2J ü 円 🪄"


def test_events_and_refusals_pass_whole_and_the_program_restarts(
    three_gestures, hear, deployed, put
):
    table = load_table(three_gestures)
    table.labels[table.labels.index("flick")] = LABEL
    put(deployed, "/gestures.hwt", bytes(hwt.to_bytes(table)))
    put(deployed, "/main.py", "print('mine')")
    with closing(monitor(deployed.port, seconds=60)) as items:
        assert next(items).listening
        deployed.play(make_takes(["flick", "star"], 1, seed=3, rest_s=0.1), rest_s=1)
        accepted, refused = next(items), next(items)
    assert accepted["label"] == LABEL
    assert accepted["distance"] <= accepted["limit"]
    assert refused["label"] is None
    assert refused["nearest"] in table.labels
    assert refused["reason"]
    hear(deployed, "mine")


def test_it_follows_the_sensor_and_the_board_through_faults(deployed):
    stop = threading.Event()
    items = monitor(deployed.alias, seconds=60, stop=stop)

    def expect(words):
        assert any(words in item.text for item in items)

    expect("Listening")
    deployed.world.unplugged = 116
    expect("Check the wiring")
    deployed.world.unplugged = 0
    expect("is back")
    deployed.reset()
    expect("Lost the board")
    expect("Listening")
    deployed.unplug()
    expect("Lost the board")
    deployed.plug_in()
    expect("Listening")
    stop.set()
    assert list(items) == []


def test_a_board_that_stays_away_is_a_failure(monkeypatch, deployed):
    monkeypatch.setattr(repl, "RETURN_S", 0)
    items = monitor(deployed.alias, seconds=0.3)
    next(items)
    deployed.unplug()
    with pytest.raises(HandwaveError, match=deployed.alias):
        list(items)


def test_another_version_of_the_firmware_is_pointed_out(put, deployed):
    for outdated in False, True:
        with closing(monitor(deployed.port)) as items:
            assert ("another version" in next(items).text) == outdated
        put(deployed, "/lib/handwave/deployed.txt", "# earlier")


def test_a_bare_board_is_told_to_deploy(board):
    with pytest.raises(HandwaveError, match="handwave deploy"):
        next(monitor(board.port))


def test_the_command_prints_only_json_or_safe_text(monkeypatch):
    event = dict(label=LABEL, nearest=LABEL, distance=3, limit=9, stopped=False, repeating=False)  # noqa: C408
    refusal = event | {"label": None, "reason": "too far"}
    ended = event | {"repeating": True, "stopped": True, "repetitions": 7, "duration_ms": 3500}
    items = [Notice("Listening", listening=True), event, refusal, ended]
    monkeypatch.setattr("handwave_host.board.monitor.monitor", lambda *a, **k: (i for i in items))

    def lines(*options):
        return CliRunner().invoke(main, ["monitor", *options]).stdout.splitlines()

    assert [*map(json.loads, lines("--json"))] == [event, refusal, ended]
    assert [*map(json.loads, lines("--json", "--no-refusals"))] == [event, ended]
    accepted, refused, stopped = lines()
    assert "stopped after 7 repetitions in 3.5 s" in stopped
    assert "\\x1b[2J ü 円 🪄" in accepted
    assert "refused: too far; nearest a" in refused
