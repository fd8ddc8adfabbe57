"""`classify` and `replay` on real MicroPython, with the firmware compiled as for a board."""

import copy
import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from handwave.event import Event
from handwave.table import Table, hwt
from handwave.table.editing import for_marked
from handwave_host.learn.sampling import fifo_bytes, gesture_bytes
from handwave_host.sim.runtime import ONBOARD, run_script
from handwave_host.take import Take

_HEAP_MB = 4  # beside the takes
_COPIES = 4  # of the longest take, for which the heap has room as well


def classify(table: Table, takes: Sequence[Take]) -> list[Event | None]:
    """As `handwave_host.classify`."""
    both = (form(take) for take in takes for form in (gesture_bytes, fifo_bytes))
    return [event for _, event in _run("classify", for_marked(table), both)]


def replay(table: Table, takes: Sequence[Take]) -> Iterator[tuple[Take, Event]]:
    """As `handwave_host.replay`."""
    results = _run("replay", table, map(fifo_bytes, takes))
    return ((takes[number], event) for number, event in results if event)


def _run(
    verb: str, table: Table, recordings: Iterable[bytearray]
) -> Iterator[tuple[int, Event | None]]:
    """Each result of sim_recognise.py, after the number of its take."""
    with tempfile.TemporaryDirectory() as scratch:
        table_file, samples_file = Path(scratch, "table"), Path(scratch, "samples")
        sent = copy.copy(table)
        sent.strictness = table.level()  # an override is no part of the file
        table_file.write_bytes(hwt.to_bytes(sent))
        longest = 0
        with samples_file.open("wb") as out:
            for samples in recordings:
                out.write(len(samples).to_bytes(4, "big") + samples)
                longest = max(longest, len(samples))
        heap = f"{_HEAP_MB + _COPIES * longest // 2**20}M"
        printed = run_script(
            ONBOARD / "sim_recognise.py", verb, table_file, samples_file, heap=heap
        )
    for line in printed.split("\n")[:-1]:
        at, values = json.loads(line)
        event = Event()
        vars(event).update(zip(Event.FIELDS, values or (), strict=False))
        yield at, event if values else None
