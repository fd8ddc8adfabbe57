"""Scripts run on real MicroPython, with the firmware compiled as it is for a board."""

import functools
import subprocess
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.board.build import architecture_of, build_firmware
from handwave_host.files import PathLike
from handwave_host.sim.interpreter import find_micropython

ONBOARD = Path(__file__).with_name("onboard")


def run_script(
    script: PathLike,
    *args: object,
    interpreter: Path | None = None,
    heap: str = "16M",
    timeout_s: float | None = None,
) -> str:
    """Run `script` and return what it printed. A failure raises HandwaveError with the traceback.

    The script can import `handwave`, its own neighbours, and the simulated hardware in `onboard`.
    """
    interpreter = interpreter or find_micropython()
    path = f"{_firmware_for(interpreter)}:{ONBOARD}:.frozen"
    command = [str(part) for part in (interpreter, "-X", f"heapsize={heap}", script, *args)]
    return _run(command, {"MICROPYPATH": path}, timeout_s)


@functools.cache
def _firmware_for(interpreter: Path) -> Path:
    code = "from sys import implementation as i; print(i._mpy, '%d.%d' % i.version[:2])"
    mpy, release = _run([str(interpreter), "-c", code], {}, timeout_s=30).split()
    return build_firmware(architecture_of(int(mpy), release))


def _run(command: list[str], environment: dict[str, str], timeout_s: float | None) -> str:
    done = subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout_s
    )
    if done.returncode:
        complaint = (done.stdout[-1000:] + done.stderr).decode(errors="replace").strip()
        raise HandwaveError(f"MicroPython stopped with status {done.returncode}: {complaint}")
    return done.stdout.decode()
