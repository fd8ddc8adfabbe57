"""Edge Impulse's data acquisition format, in JSON or CBOR, and its files of labels."""

from pathlib import PurePosixPath
from typing import Any

import numpy as np

from handwave.errors import HandwaveError
from handwave_host.recordings.importing import columns
from handwave_host.recordings.importing.sources import Source
from handwave_host.recordings.importing.trace import (
    WRONG_STRUCTURE,
    File,
    NoMotion,
    Series,
    Trace,
    Words,
    is_number,
)
from handwave_host.take import tidy

METADATA = "take", "user", "session", "label_source", "kind"
"""What a take keeps in a sample's metadata."""

_LONGEST_INTERVAL_MS = 1e9


def read(file: File) -> Trace | None:
    source, document = file.source, file.document
    if not isinstance(document, dict) or not ({"payload", "values"} & document.keys()):
        return None
    try:
        payload = document.get("payload", document)
        names = tuple(str(sensor["name"]) for sensor in payload["sensors"])
        units = [columns.unit_named(sensor.get("units") or "") for sensor in payload["sensors"]]
        rows, interval_ms = list(payload["values"]), float(payload.get("interval_ms") or 0)
    except WRONG_STRUCTURE as error:
        raise HandwaveError(
            f"{source.name} lacks its list of sensors or values. Export it again."
        ) from error
    found = [axes for axes in columns.find_axes(names) if len(axes.columns) == 3]
    if not found or not rows:
        raise NoMotion(f"{source.name} has no samples of sensors such as accX, accY, accZ.")
    trace = Trace(source, np.arange(len(rows)) + 1, {}, [], counted_in="sample")
    for index, row in enumerate(rows):
        if not isinstance(row, list) or len(row) != len(names) or not all(map(is_number, row)):
            trace.refuse(index, f"is not {len(names)} numbers. Export the file again.")
    values = np.array(rows, np.float64)
    for axes in found:
        name = ", ".join(names[column] for column in axes.columns)
        series = Series(name, values[:, axes.columns], units[axes.columns[0]] or axes.unit)
        trace.sensors.setdefault(axes.kind or "accel", series)
    if 0 < interval_ms < _LONGEST_INTERVAL_MS:
        times_ms = np.arange(len(rows), dtype=np.float64) * interval_ms
        trace.clocks.append(Series("interval_ms", times_ms, "ms"))
    return trace


def read_labels(source: Source) -> dict[PurePosixPath, Words]:
    """For each file that a `.labels` file lists, its label and notes from each sample onwards."""
    document = File(source).document
    try:
        structured = dict(document.get("structuredLabels", {}))
        words = {path: {"label": _runs(spans)} for path, spans in structured.items()}
        for file in document.get("files", []):
            whole = [{"startIndex": 0, "label": file["label"].get("label", "")}]
            about = file.get("metadata") or {}
            words[file["path"]] = {key: {0: str(about[key])} for key in METADATA if key in about}
            words[file["path"]]["label"] = _runs(file["label"].get("labels", whole))
        return {source.path.parent / path: found for path, found in words.items()}
    except WRONG_STRUCTURE as error:
        raise HandwaveError(
            f"{source.name} is not a list of Edge Impulse's labels. Export it again."
        ) from error


def _runs(spans: list[Any]) -> dict[int, str]:
    """The label from each sample on. Samples between the spans have none."""
    ends = {int(span["endIndex"]) + 1: "" for span in spans if "endIndex" in span}
    starts = {int(span["startIndex"]): tidy(str(span["label"])) for span in spans}
    return dict(sorted(({0: ""} | ends | starts).items()))
