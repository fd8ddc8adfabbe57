"""Real MicroPython for this computer: the unix build, fetched from conda-forge on first use."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.cache import cached_folder
from handwave_host.sim import conda

VARIABLE = "HANDWAVE_MICROPYTHON"
_OWN_BUILD = f"set {VARIABLE} to a unix build of MicroPython"


def find_micropython(version: str = "1.29") -> Path:
    """The interpreter that HANDWAVE_MICROPYTHON names, or else conda-forge's build of `version`."""
    if named := os.environ.get(VARIABLE):
        found = shutil.which(named)
        if not found or not _is_micropython(found):
            raise HandwaveError(
                f"{VARIABLE} is {named}, which is no MicroPython interpreter. Correct or unset it."
            )
        return Path(found).absolute()
    prefix = cached_folder(f"micropython/{version}", lambda folder: _fetch(version, folder))
    return prefix / "bin" / "micropython"


def _is_micropython(program: str) -> bool:
    command = [program, "-c", "import sys; print(sys.implementation.name)"]
    answer = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout
    return answer.strip() == b"micropython"


def _fetch(version: str, prefix: Path) -> None:
    if sys.platform == "win32":
        raise HandwaveError("MicroPython's unix build does not run on Windows. Use WSL for this.")
    if importlib.util.find_spec("rattler") is None:
        raise HandwaveError(
            "This needs MicroPython on this computer. Install Handwave with its `sim` extra, "
            f"or {_OWN_BUILD}."
        )
    try:
        conda.fetch("micropython", version, prefix)
    except HandwaveError as error:
        advice = f"Where there is no build for this computer, {_OWN_BUILD}."
        raise HandwaveError(f"{error} {advice}") from error
