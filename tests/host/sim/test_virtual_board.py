import subprocess
import sys

import numpy as np
import pytest
import serial

from handwave.errors import HandwaveError
from handwave_host.board.connection import connect
from handwave_host.sim.gestures import make_takes
from handwave_host.sim.playlist import motion_of
from handwave_host.sim.virtual_board import VirtualBoard
from handwave_host.take import Take


def test_mpremote_copies_files_that_outlive_a_reset(make_board, mpremote, until, tmp_path):
    board = make_board(crlf=False)
    (tmp_path / "up").write_bytes(bytes(range(256)) * 8)
    assert mpremote(board, "exec", "import os; print(os.listdir())").strip() == "[]"
    mpremote(board, "cp", tmp_path / "up", ":data", "+", "reset")
    until(lambda: board.hard_resets)  # mpremote does not wait, and its next Ctrl-C can forestall it
    mpremote(board, "cp", ":data", tmp_path / "down")
    assert (tmp_path / "down").read_bytes() == (tmp_path / "up").read_bytes()
    assert board.hard_resets == 1


def test_ctrl_c_stops_main_and_ctrl_d_starts_it_again(board, mpremote):
    program = "import time\nprint('up')\nwhile True: time.sleep(1)"
    mpremote(board, "exec", f"f = open('main.py', 'w'); f.write({program!r}); f.close()")
    with serial.Serial(board.port, timeout=30) as port:
        for key, answer in ((b"\x04", b"up\r\n"), (b"\x03", b">>> "), (b"\x04", b"up\r\n")):
            port.write(key)
            assert port.read_until(answer).endswith(answer)
    assert board.hard_resets == 0


def test_a_watchdog_outlives_a_soft_reset(board, mpremote, until):
    mpremote(board, "exec", "import machine; machine.WDT(timeout=600_000)", "soft-reset")
    assert (board.world.watchdog_ms, board.hard_resets) == (600_000, 0)
    board.world.watchdog_ms = 1
    until(lambda: board.hard_resets == 1)


def test_a_corrupt_flash_is_not_hidden():
    with pytest.raises(HandwaveError, match="cannot boot"), VirtualBoard(flash=bytes(65536)):
        pass


def test_takes_are_joined_without_a_jump_and_rest_is_one_g():
    takes = make_takes(["push", "push_face_down"], 1)
    accel_g = np.frombuffer(motion_of(takes), ">i2").reshape(-1, 6)[:, :3] / 2048
    steps = np.abs(np.diff(accel_g, axis=0, append=accel_g[:1]))
    assert steps.max() <= max(np.abs(np.diff(t.samples[:, :3], axis=0)).max() for t in takes) + 0.01
    assert np.linalg.norm(accel_g[[0, -1]], axis=1) == pytest.approx(1, abs=0.01)


def test_a_take_that_turns_over_rests_at_one_g():
    angles = np.linspace(0, 2 * np.pi, 200)
    samples = np.c_[np.sin(angles), 0 * angles, np.cos(angles)]
    motion = motion_of([Take("over", angles / np.pi, samples)])
    assert np.frombuffer(motion, ">i2")[:3].tolist() == [0, 0, 2048]


def test_the_command_prints_its_port_and_ends_cleanly_even_without_an_input():
    command = ["sh", "-c", 'exec "$0" -m handwave_host board <&-', sys.executable]
    pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            with serial.Serial(process.stdout.readline().strip(), timeout=30) as port:
                port.write(b"6 * 7\r")
                assert port.read_until(b"42").endswith(b"42")
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 0


@pytest.mark.parametrize("chip", ["c3", "ESP32-S3", "ESP32C6"])
def test_another_chip_has_the_sensor_on_its_own_usual_pins(make_board, chip):
    with connect(make_board(chip=chip).port) as remote:
        assert remote.system.chip.name == "ESP32" + chip[-2:].upper()
        scl, sda = remote.system.chip.i2c
        remote.lend_firmware("hw_doctor")
        assert remote.call("hw_doctor.scan", scl, sda) == [0x68]


def test_an_unknown_chip_is_refused():
    with pytest.raises(HandwaveError, match="no chip 'C9'"):
        VirtualBoard(chip="C9")
