import importlib.util
import sys

import pytest

from handwave.errors import HandwaveError
from handwave_host.sim.interpreter import VARIABLE, find_micropython


def test_a_script_gets_its_arguments_and_the_compiled_firmware(micropython):
    source = "import sys, handwave.errors as e; print(sys.argv[1], e.__file__[-10:])"
    assert micropython(source, "é 1") == "é 1 errors.mpy\n"


def test_a_failing_script_shows_its_traceback(micropython):
    with pytest.raises(HandwaveError, match="ZeroDivisionError"):
        micropython("1 // 0")


def test_the_variable_names_the_interpreter(interpreter, monkeypatch):
    monkeypatch.setenv(VARIABLE, str(interpreter))
    assert find_micropython("0.1") == interpreter


@pytest.mark.parametrize(
    "program", ["absent", "true", sys.executable], ids=["absent", "silent", "CPython"]
)
def test_another_program_in_the_variable_is_refused(program, monkeypatch):
    monkeypatch.setenv(VARIABLE, program)
    with pytest.raises(HandwaveError, match="no MicroPython interpreter"):
        find_micropython()


def test_a_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.delenv(VARIABLE, raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(HandwaveError, match="`sim` extra"):
        find_micropython()
