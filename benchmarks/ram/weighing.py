"""What a Recognizer keeps of the heap, and the heap that a whole program needs."""

import json
from bisect import bisect_left
from pathlib import Path
from typing import NamedTuple

from benchmarks import unix_port
from benchmarks.simulated import DOZEN
from benchmarks.unix_port import ONBOARD
from handwave.errors import HandwaveError
from handwave.table import Table
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.sim.gestures import GESTURES, REPEATING, Ongoing, make_stream

_HEAPS = range(50_000, 300_000, 1000)  # those that are tried


class Kept(NamedTuple):
    """Bytes of heap. Machine code lies elsewhere."""

    total: int
    table: int
    buffers: int  # what a second Recognizer of the same table would add

    @property
    def modules(self) -> int:
        return self.total - self.table - self.buffers


def kept(table: Table, interpreter: Path) -> Kept:
    return Kept(**json.loads(unix_port.run(ONBOARD / "weigh.py", table, interpreter=interpreter)))


class Program:
    """One that listens. If `busy`, it also has an output, and learns another gesture."""

    def __init__(self, table: Table, interpreter: Path, busy: bool = False) -> None:
        self._interpreter = interpreter
        strokes = Ongoing(next(iter(REPEATING)), 5)
        self._files: list[object] = [table, _between_rests(*DOZEN[:3], strokes)]
        if busy:
            untaught = next(label for label in GESTURES if label not in DOZEN)
            self._files += [_between_rests(*[untaught] * 6), b'{"wifi": "secret"}']
        stand_in, *self.heard = self._run("program.py").splitlines()
        self._stand_in = int(stand_in)

    def runs_in(self, heap_bytes: int) -> bool:
        """Whether it hears the same with that heap, beside what the stand-in hardware takes."""
        try:
            printed = self._run("program.py", heap=str(heap_bytes + self._stand_in))
        except HandwaveError:
            return False
        return printed.splitlines()[1:] == self.heard

    def peak(self) -> int:
        """The smallest heap in which it runs, so with the gaps between its objects."""
        return _HEAPS[bisect_left(_HEAPS, True, hi=len(_HEAPS) - 1, key=self.runs_in)]

    def modules(self) -> dict[str, int]:
        """The bytes that each module keeps, by its name."""
        lines = map(str.split, self._run("weigh_modules.py", "program").splitlines())
        weights = (words[1:] for words in lines if words[:1] == ["module"])
        return dict(sorted((name, int(size)) for size, name in weights))

    def _run(self, script: str, *first: str, heap: str = "16M") -> str:
        arguments = *first, *self._files
        return unix_port.run(ONBOARD / script, *arguments, interpreter=self._interpreter, heap=heap)


def _between_rests(*steps: str | Ongoing) -> bytearray:
    return fifo_bytes(make_stream([1.0, *(part for step in steps for part in (step, 1.5))]).take)
