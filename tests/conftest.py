"""Fixtures for tests that need real MicroPython."""

import textwrap

import pytest

from handwave_host.sim.interpreter import find_micropython
from handwave_host.sim.runtime import run_script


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
