import json
import re

import pytest
from click.testing import CliRunner

from handwave_host import Notes, record_to_flash
from handwave_host.board.connection import Connection, System, connect
from handwave_host.board.doctor import Check, doctor, micropython
from handwave_host.board.doctor.hardware import drivers
from handwave_host.board.repl import NoPrompt
from handwave_host.cli import main
from handwave_host.sim.gestures import Ongoing, make_takes


def findings(board, **options):
    return {check.name: check for check in doctor(board.port, **options)}


def test_it_finds_the_pins_on_a_bare_board_and_leaves_only_those(make_board):
    board = make_board(chip="ESP32C3", scl=7, sda=6, address=0x69, who_am_i=0x72, fifo_bytes=512)
    said = []
    found = findings(board, say=said.append)
    assert "Trying GPIO 6, 7" in said[0]
    assert {name: check.status for name, check in found.items()} == {
        **dict.fromkeys(["port", "MicroPython", "rate", "noise", "gravity"], "ok"),
        "wiring": "note",
        "sensor": "note",
    }
    assert "0x72 at address 0x69" in found["sensor"].text
    with connect(board.port) as remote:
        assert remote.call("os.listdir") == ["handwave.json"]
        assert json.loads(remote.call("lambda: open('handwave.json').read()")) == {
            "scl": 7,
            "sda": 6,
        }


def test_motion_is_a_note_and_the_program_restarts(deployed):
    deployed.play(make_takes([Ongoing("shake", 5)], 1, rest_s=0), loop=True, rest_s=0)
    result = CliRunner().invoke(main, ["doctor", "--port", deployed.port])
    assert result.exit_code == 0
    assert "The sensor moved" in result.stdout
    assert deployed.hard_resets == 1


@pytest.mark.parametrize(
    ("fault", "check", "words"),
    [
        ({"unplugged": 116}, "wiring", "VCC goes to 3V3"),
        ({"sda_held": -1}, "wiring", "Power-cycle"),
        ({"clock_permille": 600}, "rate", "clock is off"),
        ({"gain_permille": 2000}, "gravity", "not 1 g"),
        ({"noise": 0}, "noise", "never change"),
    ],
)
def test_each_failure_says_what_to_do(make_board, fault, check, words):
    failure = findings(make_board(**fault))[check]
    assert failure.status == "failed"
    assert words in failure.text


def test_a_failure_is_an_exit_status_and_a_message(tmp_path):
    result = CliRunner().invoke(main, ["doctor", "--json", "--port", str(tmp_path / "absent")])
    assert result.exit_code == 1
    assert json.loads(result.stdout)["status"] == "failed"
    assert "There is no port" in result.stderr


def test_a_sensor_that_is_still_resetting_is_found(make_board, monkeypatch):
    board, call = make_board(unplugged=19), Connection.call

    def answer_after_one_scan(self, function, *arguments, **more):
        result = call(self, function, *arguments, **more)
        if function == "hw_doctor.scan":
            board.world.unplugged = 0
        return result

    monkeypatch.setattr(Connection, "call", answer_after_one_scan)
    assert findings(board)["wiring"] == Check("wiring", "ok", "scl=22, sda=21")


def test_a_low_clock_line_is_no_fault_of_the_cable(board):
    board.world.grounded[22] = 1
    assert "SCL is held low" in findings(board)["wiring"].text


@pytest.mark.parametrize(
    ("options", "spared"),
    [
        ({"chip": "ESP32"}, {1, 3, *range(6, 12), 16, 17}),
        ({"chip": "ESP32", "package": 5}, {1, 3, *range(6, 12), 16, 17, 18, 23}),
        ({"chip": "ESP32S2"}, {19, 20, 43, 44}),
        ({"chip": "ESP32S3"}, {19, 20, 43, 44, *range(26, 38)}),
        ({"chip": "ESP32C3"}, {*range(12, 22)}),
        ({"chip": "ESP32C6"}, {12, 13, 16, 17}),
    ],
)
def test_the_search_spares_the_link_and_the_memory(make_board, monkeypatch, options, spared):
    touched, call = set(), Connection.call

    def spy(self, function, *arguments, **more):
        touched.update(arguments[0] if function == "hw_doctor.pulled_up" else ())
        return call(self, function, *arguments, **more)

    monkeypatch.setattr(Connection, "call", spy)
    assert findings(make_board(unplugged=19, **options))["wiring"].status == "failed"
    assert {4, 5} <= touched
    assert not touched & spared


@pytest.mark.parametrize(
    ("chip", "words"),
    [
        ({"address": 0x6B, "id_register": 0, "who_am_i": 0x05}, "0x05 at address 0x6B.*qmi8658.py"),
        ({"address": 0x6A, "id_register": 0x0F, "who_am_i": 0x6C}, "LSM6DSO.*lsm6ds.py"),
        ({"address": 0x68, "id_register": 0, "who_am_i": 0xD1}, "BMI160.*--sensor FILE.py"),
    ],
)
def test_a_sensor_that_needs_a_driver_is_named(make_board, chip, words):
    said = []
    found = findings(make_board(chip="ESP32S3", scl=12, sda=11, **chip), say=said.append)
    assert (found["wiring"].status, said) == ("ok", [])  # a known board's pins need no search
    assert "ESP32-S3-Matrix" in found["wiring"].text
    assert found["sensor"].status == "failed"
    assert re.search(words, found["sensor"].text)
    assert "scl=12, sda=11" in found["sensor"].text
    assert str(drivers()) in found["sensor"].text
    assert (drivers() / "qmi8658.py").is_file()


def test_an_unknown_device_is_given_by_its_address(make_board):
    assert "at 0x4A on scl=22" in findings(make_board(address=0x4A))["wiring"].text


@pytest.mark.parametrize(
    ("heard", "words"),
    [
        (b"ets Jul 29 2019 12:21:46\r\ninvalid header", "GENERIC and.*write-flash 0x1000 "),
        (b"ESP-ROM:esp32c3-api1-20210207\r\nhello", "GENERIC_C3 and.*write-flash 0 "),
        (b"", "press its reset button.*OFFSET is"),
    ],
)
def test_a_port_without_micropython_gets_the_commands_for_its_chip(heard, words):
    check = micropython.absence_check(NoPrompt("my port", heard))
    assert re.search(words, check.text, re.DOTALL)
    assert "esptool --port 'my port' erase-flash" in check.text


@pytest.mark.parametrize(
    ("release", "chip", "status"),
    [("1.26.0", "ESP32S3", "note"), ("1.26.1", "ESP32S3", "ok"), ("1.26.0", "ESP32", "ok")],
)
def test_the_release_whose_printing_hangs_is_pointed_out(release, chip, status):
    system = System(release, f"Generic with {chip}", 11014)
    assert micropython.version_check(system, native_usb=True).status == status


def test_a_board_that_records_to_its_flash_is_pointed_out(board):
    record_to_flash(Notes("circle"), port=board.port)
    assert "record --fetch" in findings(board)["program"].text
