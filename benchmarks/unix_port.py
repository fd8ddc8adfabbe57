"""Runs a benchmark's script on MicroPython's unix build, and counts the instructions it takes."""

import contextlib
import shlex
import shutil
import tempfile
from pathlib import Path

from handwave.errors import HandwaveError
from handwave.table import Table, hwt
from handwave_host.sim.interpreter import find_micropython
from handwave_host.sim.runtime import run_script

ONBOARD = Path(__file__).with_name("onboard")


def run(
    script: Path, *arguments: object, interpreter: Path | None = None, heap: str = "16M"
) -> str:
    """What the script prints. It gets a table or bytes as the path of a file that holds them."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # it may write files
        words = [_word(argument, Path(folder, str(at))) for at, argument in enumerate(arguments)]
        return run_script(script, *words, interpreter=interpreter, heap=heap)


def _word(argument: object, path: Path) -> object:
    content = hwt.to_bytes(argument) if isinstance(argument, Table) else argument
    if not isinstance(content, bytes | bytearray):
        return argument
    path.write_bytes(content)
    return path


def can_count() -> bool:
    return shutil.which("valgrind") is not None


def instructions(script: Path, *arguments: object, heap: str = "16M") -> int:
    """Those of the interpreter and its libraries, on this computer, without the kernels'."""
    if not can_count():
        raise HandwaveError("This needs valgrind. On Debian or Ubuntu: sudo apt install valgrind")
    with tempfile.TemporaryDirectory() as folder:
        profile, counted = Path(folder, "profile"), Path(folder, "counted")
        callgrind = [str(shutil.which("valgrind")), "--tool=callgrind", "--compress-strings=no"]
        callgrind += [f"--callgrind-out-file={profile}", str(find_micropython())]
        counted.write_text(f'#!/bin/sh\nexec {shlex.join(callgrind)} "$@"')
        counted.chmod(0o700)
        run(script, *arguments, interpreter=counted, heap=heap)
        return outside_kernels(profile.read_text())


def outside_kernels(profile: str) -> int:
    """The instructions in a callgrind profile that belong to a file, as no kernel's do."""
    total, in_file, of_call = 0, False, False
    for line in profile.splitlines():
        if line.startswith("ob="):
            in_file = line != "ob=???"
        elif in_file and not of_call and line.startswith(tuple("0123456789+-*")):
            total += int(line.split()[1])
        of_call = line.startswith("calls=")  # the next line then repeats the callee's cost
    return total
