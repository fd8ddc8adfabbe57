"""The start-up check of the kernels. Run as a module, this rewrites the answers that it knows."""

import ast
import platform
import re
import shutil
import subprocess
import sys
from unittest.mock import patch

import pytest

from emulator.mpy import viper_functions
from handwave import selfcheck
from handwave.errors import HandwaveError
from handwave_host.board.build import SOURCE
from handwave_host.learn.search import HostSearch

KERNELS = sorted((SOURCE / "kernels").glob("[a-z]*.py"))
CHECK = """
from handwave.selfcheck import check
check()
print("passed")
"""


def known_answers():
    """From CPython and the host's twin of the search, so that no viper compiler has a say.

    They are in the check's own order, in which a module comes after those that it relies on.
    """
    modules = [name.removeprefix("_run_") for name in vars(selfcheck) if name.startswith("_run_")]
    with patch.object(selfcheck, "Search", HostSearch):
        return {module: selfcheck.answer(module) for module in modules}


def test_the_answers_are_those_of_cpython():
    assert known_answers() == selfcheck.KNOWN, "run: python -m tests.firmware.test_selfcheck"
    assert sorted(selfcheck.KNOWN) == [path.stem for path in KERNELS]


def test_compiled_kernels_give_them(micropython):
    assert micropython(CHECK) == "passed\n"


def test_any_kernel_that_does_nothing_is_caught(micropython):
    names = [
        (path.stem, node.name)
        for path in KERNELS
        for node in viper_functions(ast.parse(path.read_bytes()))
    ]
    # Without these, what follows would never end, or read out of bounds.
    names = [name for name in names if name[1] not in ("store", "sketch", "rank", "trim")]
    missed = micropython(f"""
        import sys
        for module, kernel in {names}:
            for name in [name for name in sys.modules if name.startswith("handwave")]:
                del sys.modules[name]
            home = "handwave.kernels." + module
            __import__(home)
            setattr(sys.modules[home], kernel, lambda *arguments: 0)
            try:
                exec({CHECK!r})
                print(kernel)
            except Exception as error:
                assert module + " kernels" in str(error), (kernel, error)
    """)
    assert missed == ""


@pytest.mark.parametrize("module", ["stream", "describe"])
def test_a_wrong_sign_stops_the_recognizer(micropython, three_gestures, tmp_path, module):
    shutil.copytree(SOURCE, tmp_path / "handwave")  # beside the script, so found first
    kernel = tmp_path / f"handwave/kernels/{module}.py"
    kernel.write_text(kernel.read_text().replace("0 - v", "v"))
    with pytest.raises(HandwaveError, match=f"self-check failed: its {module} kernels.*deploy"):
        micropython(f"""
            import handwave
            handwave.Recognizer({str(three_gestures)!r}, sensor=handwave.Feed(50))
        """)


def test_only_kernels_that_the_board_compiled_cost_a_check_at_the_start(
    micropython, three_gestures, tmp_path
):
    start = f"""
        import sys, handwave
        handwave.Recognizer({str(three_gestures)!r}, sensor=handwave.Feed(50))
        print("handwave.selfcheck" in sys.modules, "handwave.kernels.rhythm" in sys.modules)
    """
    assert micropython(start) == "False False\n"
    shutil.copytree(SOURCE, tmp_path / "handwave")
    assert micropython(start) == "True False\n"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="compiles for x64")
def test_kernels_from_the_oldest_compiler_give_them(micropython, tmp_path):
    shutil.copytree(SOURCE, tmp_path / "handwave")
    for path in KERNELS:
        copy = tmp_path / "handwave/kernels" / path.name
        options = ["--compat", "1.23", "-march=x64", copy]
        subprocess.run([sys.executable, "-m", "mpy_cross", *options], check=True)
        copy.unlink()
    assert micropython(CHECK) == "passed\n"


if __name__ == "__main__":
    file = SOURCE / "selfcheck.py"
    lines = "".join(f'    ("{name}", 0x{value:08X}),\n' for name, value in known_answers().items())
    known = f"KNOWN = OrderedDict((\n{lines}))  # fmt: skip"
    file.write_text(re.sub(r"KNOWN = [^#]*# fmt: skip", known, file.read_text("utf-8")), "utf-8")
