import errno
import os
import threading
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import serial

from handwave.errors import HandwaveError
from handwave_host.board import build, ports, repl, transfer
from handwave_host.board.connection import BoardError, ConnectionLost, connect

HOSTILE = "a \"b\" 'c', \\ \r\n\x00\x03\x04 ü 円 🪄 ');import os;os.remove('x')# @hw rst:0x"


@pytest.fixture
def silent_port(monkeypatch):
    """A terminal with nothing behind it: its name, and our end."""
    monkeypatch.setattr(repl, "KNOCK_S", 0.26)  # one knock
    ours, theirs = os.openpty()
    yield os.ttyname(theirs), ours
    os.close(ours)
    os.close(theirs)


def test_any_text_and_any_byte_pass_whole(board):
    with connect(board.port) as remote:
        assert remote.call("lambda text: [text, len(text)]", HOSTILE) == [HOSTILE, len(HOSTILE)]
        every_byte = bytes(range(256))
        assert remote.call("list", data=every_byte) == list(every_byte)
        assert remote.call("list", data=b"") == []


def test_stray_output_is_skipped_and_a_damaged_message_dropped(board):
    with connect(board.port) as remote:
        assert remote.call("""lambda: print('hi\\n@hw 00000000 ["result", 1]') or 2""") == 2
        assert remote.damaged_lines == 1


def test_the_link_outlives_an_error_and_an_abandoned_stream(board):
    with connect(board.port) as remote:
        with pytest.raises(BoardError, match="ZeroDivisionError"):
            remote.call("lambda: 1 // 0")
        naps = "lambda: (__import__('time').sleep_ms(5) for _ in range(10**6))"
        assert next(remote.stream(naps)) is None
        assert remote.call("abs", -3) == 3
    assert board.hard_resets == 1


def test_a_board_that_resets_on_open_and_boots_slowly_is_reached(
    make_board, deployed_flash, monkeypatch
):
    monkeypatch.setattr(repl, "KNOCK_S", 60)  # so that a busy computer does not matter
    board = make_board(flash=deployed_flash, resets_on_open=True, boot_s=2)
    with connect(board.port) as remote:
        assert remote.system.architecture
        assert board.hard_resets == 1


def test_a_program_is_stopped_while_it_starts_or_spins(deployed, ask, put):
    for _ in range(5):
        assert ask(deployed, "abs", -1) == 1
    put(deployed, "/main.py", "while True: pass")
    assert ask(deployed, "abs", -1) == 1


def test_a_stalled_computer_is_not_taken_for_a_silent_board(make_board, stall_often):
    board = make_board(resets_on_open=True, boot_s=0.3)
    stall_often()
    with connect(board.port) as remote:
        assert remote.call("lambda: __import__('time').sleep_ms(400) or 1") == 1


def test_no_answer_overflows_the_buffer_of_a_stalled_computer(board):
    many, large = {f"/many/{number:020}": b"" for number in range(48)}, bytes(range(256)) * 40
    with connect(board.port) as remote:
        transfer.upload(remote, many | {"/large": large})
        assert transfer.download(remote, "/large") == large
        assert transfer.digests(remote, "/many").keys() == many.keys()
        assert 2000 < max(map(len, board.printed.split(repl.END))) < 4000


def test_a_board_that_hangs_is_given_up(board):
    with pytest.raises(ConnectionLost, match="stopped answering"), connect(board.port) as remote:
        remote.call("lambda: __import__('time').sleep(60)", patience_s=0.1)


def test_only_firmware_that_the_board_lacks_crosses_the_cable(deployed, put, monkeypatch):
    put(deployed, "/lib/handwave/sensors/bus.mpy", "of another version")
    with connect(deployed.port) as remote:
        monkeypatch.setattr(remote, "lend", lend := Mock(wraps=remote.lend))
        remote.lend_firmware("hw_doctor")
        assert [call.args[0] for call in lend.mock_calls] == ["handwave/sensors/bus.mpy"]
        assert remote.call("hw_doctor.scan", 22, 21) == [0x68]


def test_a_programs_watchdog_does_not_cut_us_off(board, put, until):
    program = "import machine, time\nmachine.WDT(timeout=59_000)\nwhile 1: time.sleep(.05)"
    put(board, "/boot.py", program)  # and a boot.py that never returns
    until(lambda: board.world.watchdog_ms == 59_000)
    with connect(board.port) as remote:
        assert board.world.watchdog_ms == 3_600_000
        assert remote.call("abs", -1) == 1


def test_a_program_that_has_filled_the_heap_does_not_lock_us_out(make_board, put, ask, until):
    board = make_board(heap="160K")
    hog = "import machine\np, kept = machine.Pin(2, 3), None\np(1)\nwhile 1: kept = [kept]"
    put(board, "/main.py", hog)
    until(lambda: board.world.outputs[2])
    assert ask(board, "abs", -1) == 1


def test_a_micropython_that_is_too_old_gets_as_far_as_being_told_so(board, put, monkeypatch):
    put(board, "/boot.py", "import sys; sys.modules['vfs'] = None")  # new in 1.23
    monkeypatch.setattr(build, "_FORMAT", (7, 0))
    with connect(board.port) as remote, pytest.raises(HandwaveError, match="too old"):
        remote.call("hw_files.exists", "/")


def test_an_exception_on_the_board_has_its_file_and_line(board, put):
    put(board, "/boot.py", "")
    source = (build.ONBOARD / "hw_files.py").read_text().splitlines()
    line = 1 + source.index('    os.rename(SCRATCH + "/copy", target)')
    with connect(board.port) as remote, pytest.raises(BoardError) as raised:
        remote.call("hw_files.copy_whole", "/boot.py", "/missing/copy")
    assert f"OSError in hw_files, line {line}" in str(raised.value)
    assert "in copy_whole" in raised.value.traceback


def test_the_firmwares_tracebacks_have_lines_too(ask, deployed):
    with pytest.raises(BoardError, match=r"TypeError in handwave.chips, line \d+"):
        ask(deployed, "lambda: __import__('handwave.chips').chips.chip_of(b'')")


def test_a_sleeping_board_is_reached_by_its_reset_button(board, put, until, monkeypatch):
    put(board, "/main.py", "import machine, os\nos.remove('main.py')\nmachine.deepsleep()")
    until(lambda: board.world.power)
    monkeypatch.setattr(repl, "KNOCK_S", 0.2)
    with pytest.raises(HandwaveError, match="press its reset button"), connect(board.port):
        pass
    said = []

    def press(text):
        monkeypatch.undo()
        said.append(text)
        board.reset()

    with connect(board.port, press) as remote:
        assert remote.call("abs", -1) == 1
    assert "press its reset button" in said[0]


def test_a_board_in_light_sleep_is_reached_without_a_reset(board, put, ask, until, monkeypatch):
    monkeypatch.setattr(repl, "KNOCK_S", 60)
    naps = "import machine, time\nwhile 1: machine.lightsleep(250); time.sleep_ms(2)"
    put(board, "/main.py", naps)
    until(lambda: board.world.power)
    assert ask(board, "abs", -1) == 1
    assert board.hard_resets == 2


def test_a_device_that_reads_nothing_is_only_silent(silent_port, monkeypatch):
    monkeypatch.setattr(repl, "PATIENCE_S", 0.2)
    monkeypatch.setattr(repl, "_BYTES_A_MS", 100_000)
    with pytest.raises(HandwaveError, match="is silent"), connect(silent_port[0]):
        pass


def test_a_port_that_was_just_in_use_gets_time_to_come_back(board, ask, monkeypatch):
    monkeypatch.setattr(repl, "RETURN_S", 60)
    ask(board, "abs", 0)
    board.unplug()
    threading.Timer(0.6, board.plug_in).start()
    assert ask(board, "abs", -1) == 1


@pytest.mark.parametrize(("vendor", "followed"), [(ports.ESPRESSIF, True), (0x10C4, False)])
def test_a_renamed_native_port_is_found_by_its_serial_number(
    monkeypatch, tmp_path, vendor, followed
):
    old = str(tmp_path / "ACM0")
    ours, other = (SimpleNamespace(device=old, vid=vendor, serial_number=n) for n in "AB")
    other.device = "ACM1"
    monkeypatch.setattr(ports, "comports", lambda: [other, ours])
    ports.note_visit(ports.visit(old), old)
    ours.device = "ACM2"
    assert ports.find_port(old) == ("ACM2" if followed else old)
    monkeypatch.setattr(ports, "_RECENT_S", 0)
    assert ports.find_port(old) == old


def test_a_reset_or_a_pulled_cable_is_noticed(board):
    with pytest.raises(ConnectionLost, match="was reset"), connect(board.port) as remote:
        remote.call("machine.reset")
    with pytest.raises(ConnectionLost, match="disconnected"), connect(board.port) as remote:  # noqa: PT012
        board.unplug()
        remote.call("describe")


def test_a_busy_or_missing_port_is_named(board, monkeypatch):
    monkeypatch.setattr(repl, "RETURN_S", 0)
    with serial.Serial(board.port, exclusive=True):  # noqa: SIM117
        with pytest.raises(HandwaveError, match=f"{board.port} is busy"), connect(board.port):
            pass
    with pytest.raises(HandwaveError, match="There is no port"), connect(board.alias + "2"):
        pass


def test_the_studios_name_for_the_virtual_board_gets_the_way_to_one():
    with pytest.raises(HandwaveError, match="Run `handwave board`"), connect("virtual"):
        pass


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (serial.SerialException(errno.EACCES, "denied"), "No permission to open COM3"),
        (serial.SerialException("could not open port: PermissionError(13, ...)"), "COM3 is busy"),
        (serial.SerialException("could not open port: FileNotFoundError(2, ...)"), "no port COM3"),
    ],
)
def test_other_reasons_for_a_closed_port(monkeypatch, error, words):
    def refuse(*args, **options):
        raise error

    monkeypatch.setattr(serial, "serial_for_url", refuse)
    assert words in str(ports.why_closed("COM3"))


@pytest.mark.parametrize(
    ("output", "words"),
    [(b"", "is silent"), (b"waiting for download", "boot loader"), (b"\xff hi", "talks, but")],
)
def test_a_board_without_a_prompt_is_diagnosed(silent_port, output, words):
    port, ours = silent_port
    opened = repl.Repl(port)
    os.write(ours, output)
    with pytest.raises(HandwaveError, match=words):
        opened.interrupt()
    opened.close()


def test_control_lines_move_in_a_safe_order(silent_port, monkeypatch):
    changes = []
    opened = repl.Repl(silent_port[0])
    for line in ("rts", "dtr"):
        setter = lambda _, level, line=line: changes.append((line, level))  # noqa: E731
        monkeypatch.setattr(serial.Serial, line, property(None, setter))
    with pytest.raises(HandwaveError):
        opened.interrupt()
    opened.close()
    pulse_reset, leave_running = [("dtr", False), ("rts", False)], [("rts", False), ("dtr", False)]
    assert changes == pulse_reset + leave_running


def test_the_only_board_is_found(monkeypatch):
    plugged = [SimpleNamespace(device="builtin", vid=None)]
    monkeypatch.setattr(ports, "comports", lambda: plugged)
    with pytest.raises(HandwaveError, match="No board found"):
        ports.find_port()
    for device, vid in (("unknown", 0x1234), ("cp210x", 0x10C4)):
        plugged.append(SimpleNamespace(device=device, vid=vid))
        assert ports.find_port() == device
    plugged.append(SimpleNamespace(device="native", vid=0x303A))
    with pytest.raises(HandwaveError, match="cp210x, native"):
        ports.find_port()
