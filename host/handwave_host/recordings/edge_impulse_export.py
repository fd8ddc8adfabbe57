"""Takes to a folder laid out like Edge Impulse's own export, which its uploader reads."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from handwave.errors import HandwaveError
from handwave_host.files import PathLike, writing
from handwave_host.progress import track
from handwave_host.recordings.gravity import PER_G
from handwave_host.recordings.importing.layouts.edge_impulse import METADATA
from handwave_host.take import Take

_SENSORS = [
    {"name": sensor + axis, "units": unit}
    for sensor, unit in (("acc", "m/s2"), ("gyr", "deg/s"))
    for axis in "XYZ"
]
_SCALES = np.repeat([PER_G["m/s2"], 1], 3)
_UNSIGNED = {"protected": {"ver": "v1", "alg": "none"}, "signature": "0" * 64}
_CATEGORY = "training"
_STEM_CHARS = 40
_LONE_INTERVAL_MS = 20  # a take of one sample has no interval, but the format wants one
_MOST_STRETCH = 50  # a take that is nearly all gaps would fill the disk with invented samples


def write_edge_impulse(folder: PathLike, takes: Sequence[Take]) -> None:
    """Make `folder`, whole or not at all, with a JSON file for each take and `info.labels`."""
    folder = Path(folder)
    check_free(folder)
    with writing(folder), TemporaryDirectory(prefix=".", dir=folder.resolve().parent) as scratch:
        made = Path(scratch, "export")
        (made / _CATEGORY).mkdir(parents=True)
        files = []
        for number, take in enumerate(track(takes, "Writing"), 1):
            # Without info.labels, the uploader takes the name's first part for the label.
            stem = re.sub(r"\W+", "_", take.label)[:_STEM_CHARS] or "unlabeled"
            path = f"{_CATEGORY}/{stem}.{number:0{len(str(len(takes)))}}.json"
            (made / path).write_text(json.dumps(_sample(take)))
            files.append(_entry(take, path))
        (made / "info.labels").write_text(json.dumps({"version": 1, "files": files}, indent=1))
        if folder.exists():
            folder.rmdir()
        made.rename(folder)


def check_free(folder: Path) -> None:
    if folder.suffix.lower() in (".zip", ".csv", ".json"):
        raise HandwaveError(f"The export is a folder. Name it without {folder.suffix}.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise HandwaveError(f"{folder} exists already. Name a new folder for the export.")


def _entry(take: Take, path: str) -> dict[str, object]:
    notes = {key: getattr(take, "name" if key == "take" else key) for key in METADATA}
    return {
        "path": path,
        "category": _CATEGORY,
        "label": {"type": "label", "label": take.label} if take.label else {"type": "unlabeled"},
        "metadata": {key: text for key, text in notes.items() if text},
    }


def _sample(take: Take) -> dict[str, object]:
    """The format has one interval for all samples, so uneven times are evened out."""
    axes, times = take.samples.shape[1], take.times_s - take.times_s[0]
    steps = min(round(take.duration_s * take.rate_hz), _MOST_STRETCH * len(times))
    even = np.linspace(0, take.duration_s, steps + 1)
    values = np.column_stack([np.interp(even, times, axis) for axis in take.samples.T])
    payload = {
        "device_type": "Handwave",
        "interval_ms": round(1000 * take.duration_s / steps, 6) if steps else _LONE_INTERVAL_MS,
        "sensors": _SENSORS[:axes],
        "values": (values * _SCALES[:axes]).round(5).tolist(),
    }
    return _UNSIGNED | {"payload": payload}
