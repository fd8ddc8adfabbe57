"""Edge Impulse's data acquisition format, in JSON or CBOR, and its files of labels."""

import json
from pathlib import PurePosixPath
from typing import Any

import cbor2
import numpy as np

from handwave.errors import HandwaveError
from handwave_host.recordings.importing import columns
from handwave_host.recordings.importing.sources import Source
from handwave_host.recordings.importing.trace import NoMotion, Series, Trace
from handwave_host.recordings.sheet import decode
from handwave_host.take import tidy

_WRONG_STRUCTURE = (KeyError, TypeError, ValueError, AttributeError, OverflowError)


def read_acquisition(source: Source) -> Trace:
    document = _load(source)
    if not isinstance(document, dict) or not ({"payload", "values"} & document.keys()):
        raise NoMotion(f"{source.name} is not Edge Impulse's format. Export the recording as CSV.")
    try:
        payload = document.get("payload", document)
        names = tuple(sensor["name"] + "" for sensor in payload["sensors"])
        units = [columns.unit_named(sensor.get("units") or "") for sensor in payload["sensors"]]
        rows, interval_ms = list(payload["values"]), float(payload.get("interval_ms") or 0)
    except _WRONG_STRUCTURE as error:
        raise HandwaveError(
            f"{source.name} lacks its list of sensors or values. Export it again."
        ) from error
    found = [axes for axes in columns.find_axes(names) if len(axes.columns) == 3]
    if not found or not rows:
        raise NoMotion(f"{source.name} has no samples of sensors such as accX, accY, accZ.")
    trace = Trace(source, np.arange(len(rows)) + 1, {}, [], counted_in="sample")
    for index, row in enumerate(rows):
        if not isinstance(row, list) or len(row) != len(names) or not all(map(_is_number, row)):
            trace.refuse(index, f"is not {len(names)} numbers. Export the file again.")
    values = np.array(rows, np.float64)
    for axes in found:
        name = ", ".join(names[column] for column in axes.columns)
        series = Series(
            name,
            values[:, axes.columns],
            units[axes.columns[0]] or axes.unit,
        )
        trace.sensors.setdefault(axes.kind or "accel", series)
    if 0 < interval_ms < 1e9:
        trace.clocks.append(
            Series("interval_ms", np.arange(len(rows), dtype=np.float64) * interval_ms, "ms")
        )
    return trace


def read_labels(source: Source) -> dict[PurePosixPath, dict[int, str]]:
    """For each file that a `.labels` file lists, its label from each sample onwards."""
    document = _load(source)
    try:
        spans = dict(document.get("structuredLabels", {}))
        for file in document.get("files", []):
            whole = [{"startIndex": 0, "label": file["label"].get("label", "")}]
            spans[file["path"]] = file["label"].get("labels", whole)
        return {source.path.parent / path: _runs(parts) for path, parts in spans.items()}
    except _WRONG_STRUCTURE as error:
        raise HandwaveError(
            f"{source.name} is not a list of Edge Impulse's labels. Export it again."
        ) from error


def _runs(spans: list[Any]) -> dict[int, str]:
    ends = {int(span["endIndex"]) + 1: "" for span in spans if "endIndex" in span}
    starts = {int(span["startIndex"]): tidy(str(span["label"])) for span in spans}
    return dict(sorted(({0: ""} | ends | starts).items()))


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e30


def _load(source: Source) -> Any:
    try:
        if source.suffix == ".cbor":
            return cbor2.loads(source.read())
        return json.loads(decode(source.name, source.read()))
    except (ValueError, cbor2.CBORError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError):
            problem = f"{source.name}, line {error.lineno}: is not JSON ({error.msg})"
        else:
            problem = f"{source.name} is damaged"
        raise HandwaveError(f"{problem}. Export it again.") from error
