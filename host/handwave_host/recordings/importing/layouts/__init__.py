"""The layouts of files that can be read.

A layout's function takes a `File`, and returns its samples as a `Trace`, or None if the file has
another layout. Units, times, takes and labels are settled afterwards, in the same way for all.
"""

from collections.abc import Callable
from dataclasses import dataclass

from handwave_host.recordings.importing.layouts import (
    createai,
    edge_impulse,
    logs,
    sample_rows,
    take_rows,
)
from handwave_host.recordings.importing.sources import DOCUMENTS, WORKBOOKS
from handwave_host.recordings.importing.trace import File, NoMotion, Trace


@dataclass(frozen=True)
class Layout:
    description: str
    read: Callable[[File], Trace | None]


# The first that fits reads the file, so the more particular ones come first.
OF_DOCUMENTS = (
    Layout("Edge Impulse's samples", edge_impulse.read),
    Layout("micro:bit CreateAI's samples", createai.read),
)
OF_TEXTS = (
    Layout("a log of ESP-IDF, Arduino or Zephyr", logs.read_prefixed),
    Layout("a take a row, under names such as ax0, ay0", take_rows.read_named),
    Layout("columns such as ax, ay, az", sample_rows.read),
    Layout("a take a row, without names", take_rows.read_unnamed),
    Layout("lines of numbers", logs.read),
)


def read(file: File) -> Trace:
    name, suffix = file.source.name, file.source.suffix
    if suffix in WORKBOOKS:
        raise NoMotion(f"{name} is a workbook. Save or export it as CSV.")
    layouts = OF_DOCUMENTS if suffix in DOCUMENTS else OF_TEXTS
    for layout in layouts:
        if trace := layout.read(file):
            return trace
    known = "; ".join(layout.description for layout in layouts)
    raise NoMotion(
        f"{name} has no layout that Handwave knows ({known}). Save it as CSV, with a line for "
        "each sample under a header such as time_ms,ax,ay,az."
    )
