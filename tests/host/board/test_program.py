"""`deploy --program` and `monitor --program`."""

import json
from contextlib import closing

import pytest
from click.testing import CliRunner

from handwave.errors import HandwaveError
from handwave_host.board import ports, program
from handwave_host.board.deploy import deploy
from handwave_host.board.monitor import Notice, program_output
from handwave_host.cli import main

LOOP = "import time\nwhile True: print('>>> \\x1b[2J', 'mine'); time.sleep(0.05)\n"
FAILING = "print('hello')\ndef go():\n    raise ValueError('no\\nway')\ngo()\n"
READ_ALL = "lambda: {n: open(n).read() for n in os.listdir() if n[-3:] == '.py' or n[0] == 'p'}"


@pytest.fixture
def install(deployed, three_gestures, tmp_path, monkeypatch, no_sensor_check):
    def run(source, watch_s=60):
        monkeypatch.setattr(program, "STARTUP_S", watch_s)
        (tmp_path / "gadget.py").write_text(source, "utf-8")
        return deploy(three_gestures, [deployed.port], program=tmp_path / "gadget.py")[0]

    return run


def test_it_starts_with_its_passwords_and_no_old_program_is_lost(
    deployed, install, put, ask, tmp_path
):
    put(deployed, "/main.py", "# written on the board")
    (tmp_path / "passwords.json").write_text('{"wifi": "s3cret"}')
    source = LOOP + "open('passwords.json')"
    first = install("\ufeff" + source, watch_s=0.1)
    assert (first.error, first.running) == (None, True)
    assert "s3cret" not in repr(first)
    kept = first.notes[0].split()[-1].rstrip(".")
    assert install(source, watch_s=0).copied == []
    assert "ran to its end" in install("pass").notes[-1]
    assert ask(deployed, READ_ALL) == {
        kept: "# written on the board",
        "main-previous.py": source,
        "main.py": "pass",
        "passwords.json": '{"wifi": "s3cret"}',
    }


def test_one_that_cannot_start_is_a_failure_with_its_traceback(deployed, install, three_gestures):
    result = install(FAILING)
    assert not result.running
    assert result.error.splitlines()[1:] == [
        "Traceback (most recent call last):",
        '  File "main.py", line 4, in <module>',
        '  File "main.py", line 3, in go',
        "ValueError: no",
        "way",
    ]
    assert result.notes == []  # the starter is not worth keeping

    shown = CliRunner().invoke(main, ["deploy", str(three_gestures), "--port", deployed.port])
    assert shown.exit_code == 0
    assert "started" not in shown.stdout
    assert "\nValueError: no\n" in shown.stderr


def test_a_stalled_computer_does_not_miss_the_traceback(install, stall_often):
    stall_often()
    assert "ZeroDivisionError" in install("import time\ntime.sleep(0.4)\n1 / 0").error


def test_a_label_that_the_table_lacks_is_noted(install, deployed, other_table):
    result = install("if 0 and gesture.label == 'cirlce': pass")
    assert result.error is None
    assert "no gesture 'cirlce'" in result.notes[0]
    [later] = deploy(other_table, [deployed.port])
    assert "no gesture 'cirlce'" in later.notes[0]


def test_one_that_resets_the_board_is_a_failure(install):
    source = "import machine, os\nprint('bye')\nos.remove('main.py')\nmachine.reset()"
    assert "bye\nThe board then restarted" in install(source).error


def test_on_native_usb_a_traceback_that_was_missed_is_brought_back(install, monkeypatch):
    monkeypatch.setattr(ports, "visit", lambda port: ports.Visit(port, 0, True, None))
    monkeypatch.setattr(ports, "note_visit", lambda *_: None)
    assert install(FAILING).error.endswith("ValueError: no\nway")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"x = 1\nif x\n", r'"a b.py", line 2\nSyntaxError'),
        ("x = 1".encode("utf-16"), "UTF-8"),
        (b"#" * 200_001, "over 200,000 bytes"),
    ],
    ids=["syntax", "encoding", "size"],
)
def test_a_bad_file_is_refused_before_any_board_is_touched(three_gestures, tmp_path, data, words):
    (tmp_path / "a b.py").write_bytes(data)
    with pytest.raises(HandwaveError, match=words):
        deploy(three_gestures, ["no port is opened"], program=tmp_path / "a b.py")


def test_bluetooth_on_a_chip_without_it_changes_nothing(make_board, three_gestures, tmp_path):
    (tmp_path / "main.py").write_text("from handwave.outputs.keyboard import Keyboard")
    board = make_board(chip="ESP32S2")
    written = board.world.flash_operations
    [result] = deploy(three_gestures, [board.port], program=tmp_path / "main.py")
    assert "an ESP32S2 lacks. Use one of: ESP32" in result.error
    assert board.world.flash_operations == written


def test_a_running_program_is_shown_undisturbed_and_through_a_pulled_cable(board, put):
    put(board, "/main.py", LOOP)
    with closing(program_output(board.alias, seconds=60)) as items:
        assert "reset button" in next(items).text
        assert ">>> \x1b[2J mine" in items
        board.unplug()
        assert not next(item for item in items if isinstance(item, Notice)).listening
        board.plug_in()
        assert ">>> \x1b[2J mine" in items
    assert board.hard_resets == 1


def test_a_program_that_is_not_running_is_started_and_its_failure_shown(board, put, hear):
    put(board, "/main.py", FAILING)
    hear(board, ">>> ")
    result = CliRunner().invoke(main, ["monitor", "--program", "--port", board.port])
    assert (result.exit_code, "has failed" in result.stderr) == (1, True)
    first, *_, error, last = result.stdout.splitlines()
    assert (first, error, last) == ("hello", "ValueError: no", "way")


def test_a_program_that_ends_well_is_no_failure_and_only_its_words_show(board, put, hear):
    put(board, "/main.py", "print('MicroPython is fun\\n\\nbye', end='')")
    hear(board, ">>> ")
    ended = Notice("The program has ended.", listening=False)
    with closing(program_output(board.port, seconds=60)) as items:
        lines = [item for item in iter(items.__next__, ended) if isinstance(item, str)]
    assert lines == ["MicroPython is fun", "", "bye"]


def test_the_command_prints_only_json_or_safe_text(monkeypatch):
    items = [Notice("Showing", listening=True), "a\x1b[2J"]
    monkeypatch.setattr(
        "handwave_host.board.monitor.program_output", lambda *a, **k: (i for i in items)
    )

    def run(*options):
        return CliRunner().invoke(main, ["monitor", "--program", *options])

    assert json.loads(run("--json").stdout) == {"output": "a\x1b[2J"}
    assert run().stdout == "a\\x1b[2J\n"
    assert "Leave out --scl" in run("--scl", "4").stderr
