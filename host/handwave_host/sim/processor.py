"""The virtual board's processor: one run of MicroPython, from a reset to the next."""

import os
import re
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.sim.onboard.sim_layout import READY

_BOOT = Path(__file__).with_name("onboard") / "sim_boot.py"
_FRIENDLY_BANNER = re.compile(rb"MicroPython [^\n]*\n.*?>>> \r?\n(?=raw REPL)", re.DOTALL)
_RAW_RESET_ANSWER = b"OK\r\n"
_CTRL_A, _CTRL_C = b"\x01", b"\x03"
_RUNNING = "RD"  # a process's states in /proc: on the processor, or waiting for the disk
_BUSY_TICKS = 10  # of processor time, 10 ms each


class Processor:
    """With `raw` it starts in the raw REPL and skips main.py, as after a soft reset from there."""

    def __init__(self, interpreter: Path, heap: str, arguments: list[str], raw: bool) -> None:
        programs = ["boot.py"] if raw else ["boot.py", "main.py"]
        self._process = subprocess.Popen(
            [interpreter, "-X", f"heapsize={heap}", "-i", _BOOT, *arguments, *programs],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            env={},  # without a home, no history file is written
            start_new_session=True,  # Ctrl-C at the host's terminal is not for the board
        )
        assert self._process.stdin
        assert self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._tail = b""
        self._held = b"" if raw else None  # until the raw REPL shows, to drop the other's banner
        if (first := self._output.read(1)) != READY:
            self._input.close()
            complaint = (first + self._output.read()).decode(errors="replace")
            self.stop()
            raise HandwaveError(
                f"{interpreter} cannot boot as a board. It needs ffi and littlefs: {complaint}"
            )
        os.set_blocking(self._input.fileno(), False)
        if raw:
            self.write(_CTRL_A)

    def fileno(self) -> int:
        return self._output.fileno()

    @property
    def left_raw_repl(self) -> bool:
        """Whether its last words were the raw REPL's answer to a soft reset."""
        return self._tail == _RAW_RESET_ANSWER

    def read(self) -> bytes | None:
        """Its output, or None once it has ended."""
        data = self._output.read(4096)
        if not data:
            return None
        self._tail = (self._tail + data)[-len(_RAW_RESET_ANSWER) :]
        if self._held is None:
            return data
        self._held += data
        if b"raw REPL" not in self._held:
            return b""
        data, self._held = _FRIENDLY_BANNER.sub(b"", self._held, count=1), None
        return data

    def write(self, data: bytes) -> None:
        """Input that it has no room for is lost, as on a UART."""
        for part in re.split(b"(\x03)\x03*", data):  # one Ctrl-C does what a run of them would
            if part and not (part == _CTRL_C and self._interrupt()):
                with suppress(BrokenPipeError):
                    self._input.write(part)

    def stop(self, wait: bool = False) -> int:
        """End it, or wait for its own end, and give its exit status."""
        if not wait:
            self._process.kill()
        status = self._process.wait()
        self._input.close()
        self._output.close()
        return status

    def _interrupt(self) -> bool:
        """Raise KeyboardInterrupt in running code, if there is any.

        The unix build catches SIGINT while it runs code and dies of it otherwise, so it is frozen
        between the look and the signal.
        """
        self._await_pause()
        pid = self._process.pid
        os.kill(pid, signal.SIGSTOP)
        os.waitid(os.P_PID, pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        caught = Path(f"/proc/{pid}/status").read_text().partition("SigCgt:")[2].split()[0]
        running = bool(int(caught, 16) >> (signal.SIGINT - 1) & 1)
        if running:
            os.kill(pid, signal.SIGINT)
        os.kill(pid, signal.SIGCONT)
        return running

    def _await_pause(self) -> None:
        """Wait until it sleeps, or proves to be in a busy loop.

        Unlike a board, the unix build raises from inside the signal handler, which can tear its
        own tables apart if it is, say, importing.
        """
        first = None
        while True:
            stat = Path(f"/proc/{self._process.pid}/stat").read_text()
            state, *_, user_ticks, system_ticks = stat.rpartition(")")[2].split()[:13]
            ticks = int(user_ticks) + int(system_ticks)
            first = ticks if first is None else first
            if state not in _RUNNING or ticks - first >= _BUSY_TICKS:
                return
            time.sleep(0.001)
