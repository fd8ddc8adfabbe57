"""Real MicroPython for this computer: the unix build, fetched from conda-forge on first use."""

import asyncio
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.cache import cached_folder

VARIABLE = "HANDWAVE_MICROPYTHON"
_OWN_BUILD = f"set {VARIABLE} to a unix build of MicroPython"
_FETCH_TIMEOUT_S = 600


def find_micropython(version: str = "1.29") -> Path:
    """The interpreter that HANDWAVE_MICROPYTHON names, or else conda-forge's build of `version`."""
    if named := os.environ.get(VARIABLE):
        if found := shutil.which(named):
            return Path(found).absolute()
        raise HandwaveError(f"{VARIABLE} is {named}, which is not a program. Correct or unset it.")
    prefix = cached_folder(f"micropython/{version}", lambda folder: _fetch(version, folder))
    return prefix / "bin" / "micropython"


def _fetch(version: str, prefix: Path) -> None:
    if sys.platform == "win32":
        raise HandwaveError("MicroPython's unix build does not run on Windows. Use WSL for this.")
    if importlib.util.find_spec("rattler") is None:
        raise HandwaveError(
            "This needs MicroPython on this computer. Install Handwave with its `sim` extra, "
            f"or {_OWN_BUILD}."
        )
    command = [sys.executable, "-m", __name__, version, str(prefix)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=_FETCH_TIMEOUT_S)
        if done.returncode == 0:
            return
        reason = done.stderr.strip().rpartition("\n")[2]
    except subprocess.TimeoutExpired:
        reason = "no answer"
    raise HandwaveError(
        f"Could not fetch MicroPython {version} from conda-forge ({reason}). Check the network; "
        f"where there is no build for this computer, {_OWN_BUILD}."
    )


async def _install(version: str, prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    records = await solve(
        ["conda-forge"],
        [f"micropython={version}"],
        gateway=Gateway(cache_dir=prefix.parent / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_dir=prefix.parent / "packages", show_progress=False)


if __name__ == "__main__":
    # py-rattler's threads can crash an orderly shutdown, so it gets a process that has none.
    asyncio.run(_install(sys.argv[1], Path(sys.argv[2])))
    os._exit(0)
