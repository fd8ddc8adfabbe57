import json
import re
from functools import partial
from itertools import groupby
from pathlib import Path

import pytest
from click.testing import CliRunner

from handwave.errors import HandwaveError
from handwave.table import Templates, hwt
from handwave_host.board import build, program, transfer
from handwave_host.board.connection import connect
from handwave_host.board.deploy import deploy
from handwave_host.board.fetch import fetch
from handwave_host.board.transfer import digest
from handwave_host.cli import main
from handwave_host.sim.gestures import make_takes
from handwave_host.sim.runtime import run_script


def succeed(table, board, **pins):
    [result] = deploy(table, [board.port], **pins)
    assert result.error is None
    return result


@pytest.fixture(autouse=True)
def brief_watch(monkeypatch):
    monkeypatch.setattr(program, "STARTUP_S", 0.1)


@pytest.fixture
def deployed(deployed, no_sensor_check):
    return deployed


@pytest.fixture
def files(files):
    return partial(files, but=["handwave.json"])


@pytest.fixture
def next_version(monkeypatch):
    """Makes the host's firmware a later one: two files changed and one added."""
    current = build.firmware_files

    def later(architecture):
        files = current(architecture)
        for name in ("errors.mpy", "kernels/vote.mpy"):
            files[name] += b"bytes past the end are not read"
        files["added.mpy"] = files["errors.mpy"]
        return files

    monkeypatch.setattr(build, "firmware_files", later)
    monkeypatch.setattr(build, "starter_program", lambda: b"print('a later starter')")


def test_a_bare_board_names_gestures_after_a_deployment(make_board, three_gestures, hear):
    board = make_board(scl=4, sda=5)
    result = succeed(three_gestures, board, scl=4, sda=5)
    assert {"/gestures.hwt", "/main.py", "/lib/handwave/sensors/invensense.mpy"} <= set(
        result.copied
    )
    assert result.notes == []
    board.play(make_takes(["flick"], 1, seed=3, rest_s=0.1), loop=True, rest_s=1.5)
    hear(board, "flick")


def test_only_what_changed_is_written(deployed, three_gestures, other_table, files):
    assert succeed(three_gestures, deployed).copied == []
    assert deployed.world.flash_operations == 0
    assert succeed(other_table, deployed).copied == ["/gestures.hwt"]
    assert files(deployed)["/gestures.hwt"] == digest(hwt.to_bytes(other_table))


def test_stale_files_go_and_the_users_stay(deployed, three_gestures, files, put):
    put(deployed, "/lib/theirs.py", "")
    put(deployed, "/main.py", build.starter_program().decode() + "# edited\n")
    before = files(deployed)
    put(deployed, "/lib/handwave/event.py", (build.SOURCE / "event.py").read_text())
    result = succeed(three_gestures, deployed)
    assert (result.copied, result.removed) == ([], ["/lib/handwave/event.py"])
    assert result.own_program
    assert files(deployed) == before


def test_only_files_that_a_deployment_wrote_are_removed(deployed, three_gestures, files, put):
    theirs = {f"/lib/handwave/{name}": "mine" for name in ("notes.txt", "own.mpy", "errors.py")}
    for path, text in theirs.items():
        put(deployed, path, text)
    before = files(deployed)
    before["/lib/handwave/errors.py.old"] = before.pop("/lib/handwave/errors.py")
    with pytest.MonkeyPatch.context() as patch:
        current = build.firmware_files
        patch.setattr(build, "firmware_files", lambda a: current(a) | {"gone/soon.mpy": b"x"})
        assert "1 source file" in succeed(three_gestures, deployed).notes[0]
    assert succeed(three_gestures, deployed).removed == ["/lib/handwave/gone/soon.mpy"]
    assert files(deployed) == before


def test_the_first_release_left_no_manifest_and_is_replaced_whole(
    deployed, three_gestures, ask, files
):
    before = files(deployed)
    ask(deployed, "os.rename", "/lib/handwave/deployed.txt", "/lib/handwave/linked.mpy")
    assert succeed(three_gestures, deployed).removed == ["/lib/handwave/linked.mpy"]
    assert files(deployed) == before


def test_a_folder_named_handwave_is_the_users(board, three_gestures, files, put, ask):
    for name in "errors.py", "errors.mpy", "pending.hwt":
        put(board, f"/handwave/{name}", "mine")
    before = files(board)
    assert "/handwave on the board" in deploy(three_gestures, [board.port])[0].error
    ask(board, "hw_install.tidy")  # as `record --to-flash` and `--fetch` do
    assert files(board) == before


def test_a_table_is_fetched_after_a_change_of_folder(deployed, three_gestures, put):
    put(deployed, "/boot.py", "import os; os.chdir('/lib')")
    assert hwt.to_bytes(fetch(deployed.port, "gestures.hwt").table) == three_gestures.read_bytes()


@pytest.mark.parametrize("free", [-6, 2**32 - 6])
def test_a_count_of_free_blocks_that_wrapped_is_none(board, free):
    with connect(board.port) as remote:
        remote.load("hw_files")
        fake = f"type('os', (), dict(statvfs=lambda _: (4096, 4096, 256, {free})))"
        remote.call(f"lambda: setattr(hw_files, 'os', {fake})")
        assert remote.call("hw_files.space") == [4096, 0]


def test_a_table_without_gravity_is_refused(other_table):
    other_table.has_gravity = 0
    with pytest.raises(HandwaveError, match=r"gravity removed.*handwave record"):
        deploy(other_table, ["no port is opened"])


def test_a_table_that_changed_on_the_board_is_kept_and_can_be_fetched(
    deployed, three_gestures, other_table, tmp_path, put
):
    def fetch(*arguments):
        return CliRunner().invoke(main, ["fetch", "--port", deployed.port, *map(str, arguments)])

    put(deployed, "/gestures.hwt", bytes(hwt.to_bytes(other_table)))
    result = succeed(three_gestures, deployed)
    assert f"handwave fetch {result.set_aside}" in result.notes[0]
    out = tmp_path / "out.hwt"
    assert "renamed" in fetch(result.set_aside, "-o", out).stdout
    assert "--force" in fetch("-o", out).stderr
    assert out.read_bytes() == hwt.to_bytes(other_table)
    assert result.set_aside in fetch("-o", out, "--force").stderr
    assert out.read_bytes() == three_gestures.read_bytes()
    assert succeed(other_table, deployed).set_aside is None


def test_a_program_named_handwave_is_pointed_out(board, three_gestures, files, put):
    put(board, "/handwave.py", "")
    assert "/handwave.py" in deploy(three_gestures, [board.port])[0].error
    assert list(files(board)) == ["/handwave.py"]


def test_each_board_gets_a_result(make_board, three_gestures):
    good, unwired = make_board(), make_board(unplugged=19)
    ports = [f"--port={port}" for port in (good.port, good.alias + "2", unwired.port)]
    result = CliRunner().invoke(main, ["deploy", str(three_gestures), "--json", *ports])
    first, second, third = map(json.loads, result.stdout.splitlines())
    assert (first["error"], first["notes"], third["error"]) == (None, [], None)
    assert "There is no port" in second["error"]
    assert "No sensor" in third["notes"][0]
    assert (first["running"], third["running"]) == (True, False)
    assert result.exit_code == 1
    assert "1 of 3 boards failed" in result.stderr


def test_a_full_flash_changes_nothing(deployed, other_table, next_version, files, fill_flash):
    fill_flash(deployed, 10)
    before = files(deployed)
    [result] = deploy(other_table, [deployed.port])
    assert re.search(r"is full. It has \d\d kB free, and needs \d{3} kB", result.error)
    assert "Nothing was changed" in result.error
    assert files(deployed) == before


def test_a_table_too_large_for_the_ram_changes_nothing(
    make_board, deployed_flash, other_table, files
):
    board = make_board(flash=deployed_flash, heap="180K")
    other_table.one_shot = Templates(1024)
    before = files(board)
    assert "ran out of RAM" in deploy(other_table, [board.port])[0].error
    assert files(board) == before


def test_unusable_pins_change_nothing(deployed, other_table, files):
    before = files(deployed)
    assert "flash memory" in deploy(other_table, [deployed.port], scl=6)[0].error
    assert files(deployed) == before


def test_a_damaged_copy_is_never_put_to_use(deployed, other_table, monkeypatch, files):
    before = files(deployed)
    whole = transfer.pieces
    monkeypatch.setattr(transfer, "pieces", lambda data: whole(data[:-1]))
    assert "intact" in deploy(other_table, [deployed.port])[0].error
    assert files(deployed) == before


@pytest.mark.usefixtures("no_sensor_check")
@pytest.mark.parametrize("new_firmware", [False, True])
def test_a_power_cut_at_any_operation_leaves_the_old_or_the_new(
    make_board, deployed_flash, other_table, tmp_path, request, new_firmware, files
):
    def firmware_and_table(found):
        package = {p.removeprefix("/lib/handwave/"): d for p, d in found.items() if "/lib/" in p}
        return [package, found["/gestures.hwt"]]

    board = make_board(flash=deployed_flash, journal=True)
    old = files(board)
    if new_firmware:
        request.getfixturevalue("next_version")
    succeed(other_table, board)
    new = files(board)
    assert (new["/main.py"] != old["/main.py"]) == new_firmware

    (tmp_path / "flash").write_bytes(deployed_flash)
    sweep = Path(__file__).with_name("onboard") / "cut_everywhere.py"
    output = run_script(sweep, tmp_path / "flash", board.journal)
    boots = [json.loads(line) for line in output.splitlines()]
    assert len(boots) == board.world.flash_operations + 1
    states = [boot[:2] for boot in boots]
    assert [state for state, _ in groupby(states)] == [*map(firmware_and_table, (old, new))]
    assert {boot[2] for boot in boots} == {old["/main.py"], new["/main.py"]}
    assert {boot[3] for boot in boots} == {boots[0][3], boots[-1][3]}

    # Real cuts, on either side of the moment of change: the next deployment finishes the job.
    turn = states.index(states[-1]) + 1
    for cut_at in (turn - 2, turn, (turn + len(states)) // 2)[: 2 + new_firmware]:
        board = make_board(flash=deployed_flash, cut_at=cut_at)
        assert "was reset" in deploy(other_table, [board.port])[0].error
        succeed(other_table, board)
        assert files(board) == new
