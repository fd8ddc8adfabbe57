"""Programs for this computer, from conda-forge."""

import os
import subprocess
import sys
from pathlib import Path

from handwave.errors import HandwaveError

_TIMEOUT_S = 600


def fetch(package: str, version: str, prefix: Path) -> None:
    """Install a package, with all that it needs, in the folder `prefix`."""
    command = [sys.executable, "-m", __name__, f"{package}={version}", str(prefix)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=_TIMEOUT_S)
        if done.returncode == 0:
            return
        reason = done.stderr.strip().rpartition("\n")[2]
    except subprocess.TimeoutExpired:
        reason = "no answer"
    raise HandwaveError(
        f"Could not fetch {package} {version} from conda-forge ({reason}). Check the network."
    )


async def _install(wanted: str, prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    records = await solve(
        ["conda-forge"],
        [wanted],
        gateway=Gateway(cache_dir=prefix.parent / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_dir=prefix.parent / "packages", show_progress=False)


if __name__ == "__main__":
    # py-rattler's threads can crash an orderly shutdown, so it gets a process that has none.
    import asyncio

    asyncio.run(_install(sys.argv[1], Path(sys.argv[2])))
    os._exit(0)
