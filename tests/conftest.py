"""Fixtures for tests that need real MicroPython or a virtual board."""

import subprocess
import sys
import textwrap
import time
from contextlib import ExitStack

import pytest

from handwave.table import hwt
from handwave_host.board.connection import connect
from handwave_host.board.transfer import upload
from handwave_host.sim.interpreter import find_micropython
from handwave_host.sim.runtime import run_script
from handwave_host.sim.virtual_board import VirtualBoard


@pytest.fixture(scope="session")
def interpreter():
    """The path of the current MicroPython."""
    return find_micropython()


@pytest.fixture(scope="session", params=["1.29", "1.28"])
def each_interpreter(request):
    """The path of each MicroPython that the firmware is tested on."""
    return find_micropython(request.param)


@pytest.fixture
def micropython(each_interpreter, tmp_path, monkeypatch):
    """`micropython(source, *args, heap=...)` runs source text in `tmp_path`, on each version."""
    monkeypatch.chdir(tmp_path)

    def run(source, *args, **options):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(source), encoding="utf-8")
        return run_script(script, *args, interpreter=each_interpreter, timeout_s=120, **options)

    return run


@pytest.fixture
def make_board():
    """`make_board(takes, **options)` starts a VirtualBoard that lasts as long as the test."""
    with ExitStack() as boards:
        yield lambda *takes, **options: boards.enter_context(
            VirtualBoard(*takes, **{"crlf": True, "flash_kb": 1024} | options)
        )


@pytest.fixture
def board(make_board):
    """A virtual board with bare MicroPython."""
    return make_board()


@pytest.fixture(scope="session")
def three_gestures(tmp_path_factory):
    """The path of a table of the simulated gestures flick, circle and zigzag."""
    from handwave_host.learn import train
    from handwave_host.sim.gestures import make_takes

    path = tmp_path_factory.mktemp("tables") / "three.hwt"
    path.write_bytes(hwt.to_bytes(train(make_takes(["flick", "circle", "zigzag"], 4)).table))
    return path


@pytest.fixture(scope="session")
def deployed_flash(three_gestures):
    """For `make_board(flash=...)`: firmware, `three_gestures` and the starter program."""
    from handwave_host.board.deploy import deploy

    with VirtualBoard(flash_kb=1024) as board:
        [result] = deploy(three_gestures, [board.port])
        assert result.error is None
        return board.flash_image()


@pytest.fixture
def mpremote():
    """`mpremote(board, *args)` runs the unmodified tool and returns its output."""

    def run(board, *args):
        command = [sys.executable, "-m", "mpremote", "connect", board.port, *map(str, args)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=30)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def hear(until):
    """`hear(board, text)` waits until the board has printed `text` since its last reset."""
    return lambda board, text: until(lambda: text.encode() in board.printed)


@pytest.fixture
def ask():
    """`ask(board, "lambda x: ...", x)` calls a function on the board, and restarts its program."""

    def call(board, function, *arguments):
        with connect(board.alias) as remote:
            return remote.call(function, *arguments)

    return call


@pytest.fixture
def put():
    """`put(board, "/lib/a.py", text_or_bytes)` writes a file there, and restarts its program."""

    def write(board, path, data):
        with connect(board.alias) as remote:
            upload(remote, {path: data.encode() if isinstance(data, str) else data})

    return write


@pytest.fixture
def until():
    """`until(condition)` waits until that function gives something true, and returns it."""

    def wait(condition, within_s=60):
        deadline = time.monotonic() + within_s
        while not (result := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return result

    return wait
