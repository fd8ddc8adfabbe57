from functools import partial

import pytest

from handwave.selfcheck import KNOWN
from handwave_host.board import selftest as module
from handwave_host.board.selftest import selftest
from handwave_host.sim.gestures import make_takes

pytestmark = pytest.mark.usefixtures("no_sensor_check")

TAKES = make_takes(["flick", "star"], 1, seed=1, rest_s=0.7)


@pytest.fixture
def files(files):
    return partial(files, but=["handwave.part"])


@pytest.fixture
def owned(make_board, deployed_flash, put):
    """A board with a deployment and programs of its owner's."""
    board = make_board(flash=deployed_flash, int_pin=4)
    put(board, "/boot.py", "print('my boot')")
    put(board, "/main.py", "print('my main')")
    return board


def test_faults_are_reported_and_the_files_come_back(owned, other_table, monkeypatch, files):
    before, replay = files(owned), module.replay
    monkeypatch.setattr(module, "KNOWN", KNOWN | {"vote": 1})
    monkeypatch.setattr(module, "replay", lambda *arguments: list(replay(*arguments))[1:])
    checks = list(selftest(other_table, TAKES, owned.port, scl=22, sda=21, wake=4))
    failed = {check.name: check.text for check in checks if check.status == "failed"}
    assert failed.keys() == {"kernels", "events"}
    assert "vote" in failed["kernels"]
    passed = {check.name for check in checks if check.status == "ok"}
    assert {"fetch", "rate", "recovery", "INT", "light sleep", "deep sleep", "files"} <= passed
    assert files(owned) == before


def test_a_pulled_cable_leaves_nothing_of_the_test(owned, other_table, files):
    before = files(owned)
    for check in selftest(other_table, TAKES, owned.port):
        if check.name == "deploy":
            owned.unplug()
    assert "disconnected" in check.text
    owned.plug_in()
    assert files(owned) == before


@pytest.mark.parametrize("operations", [30, 90, 130, 400])
def test_a_power_cut_leaves_nothing_of_the_test(owned, other_table, operations, files):
    before = files(owned)
    owned.world.cut_at = owned.world.flash_operations + operations
    assert "was reset" in list(selftest(other_table, TAKES, owned.port))[-1].text
    after = files(owned)
    after.pop("/boot.py.before-test", None)
    assert after == before


@pytest.mark.parametrize(
    ("fault", "verdicts"),
    [("no wire", ["failed", "ok"]), ("wire lost", ["ok", "failed"])],
)
def test_the_sensors_int_must_end_the_deep_sleep(
    make_board, other_table, monkeypatch, fault, verdicts
):
    monkeypatch.setattr(module, "_sensor", lambda *_: iter([]))  # five seconds of other checks
    board, checks = make_board(int_pin=-1 if fault == "no wire" else 4), {}
    for check in selftest(other_table, [], board.port, wake=4):
        checks[check.name] = check
        if check.name == "INT":
            board.world.int_pin = -1
    assert [checks[name].status for name in ("INT", "deep sleep")] == verdicts
    assert checks["files"].status == "ok"
