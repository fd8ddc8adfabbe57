"""Takes from arrays of samples and their labels."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from handwave_host.api.arguments import BadArgument, brief, is_frame
from handwave_host.take import MAX_RATE_HZ, MIN_RATE_HZ, Take

_SHAPES = (
    "Give a list with an array of shape (samples, 3) or (samples, 6) for each take, or one array "
    "of shape (takes, samples, 3 or 6)."
)


def takes_from_arrays(
    arrays: Any, labels: Any = None, *, rate_hz: float, users: Any = None, sessions: Any = None
) -> list[Take]:
    """A take for each (n, 3) or (n, 6) array in g and °/s, sampled at `rate_hz`.

    `labels`, `users` and `sessions` have an entry for each array. Numbers among them become text,
    and a missing label leaves its take unlabelled. The arrays are copied.
    """
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        raise BadArgument(
            f"rate_hz cannot be {rate_hz:g}. Give the samples in a second, from {MIN_RATE_HZ} to "
            f"{MAX_RATE_HZ}."
        )
    samples = [_samples(array, number) for number, array in enumerate(each_take(arrays))]
    notes = [
        [""] * len(samples) if given is None else map(as_text, one_each(given, len(samples), name))
        for name, given in {"labels": labels, "users": users, "sessions": sessions}.items()
    ]
    takes, counts = [], Counter[str]()
    for number, (rows, label, user, session) in enumerate(zip(samples, *notes, strict=True)):
        counts[stem := label or "take"] += 1
        times_s, name = np.arange(len(rows)) / rate_hz, f"{stem}-{counts[stem]}"
        takes.append(Take(name, times_s, rows, label, user, session, origin=f"Array {number}"))
    return takes


def each_take(arrays: Any) -> list[Any]:
    """The entries of a list, a series or a 3-D array."""
    if is_frame(arrays):
        raise BadArgument(
            "A data frame with a row for each sample must first go through takes_from_frame."
        )
    is_flat = len(getattr(arrays, "shape", [0])) not in (1, 3)
    if is_flat or not _is_list(arrays):
        raise BadArgument(f"The takes cannot be {brief(arrays)}. {_SHAPES}")
    return list(arrays)


def one_each(values: Any, count: int, name: str) -> list[Any]:
    """`values` as a list, which has an entry for each of `count` takes."""
    is_list = _is_list(values) and len(getattr(values, "shape", [0])) == 1
    entries = list(values) if is_list else []
    if not is_list or any(map(_is_list, entries)):
        raise BadArgument(f"{name} must be a flat list, one for each take, not {brief(values)}.")
    if len(entries) != count:
        raise BadArgument(f"There are {count:,} takes, and {name} has {len(entries):,} entries.")
    return entries


def as_text(value: object) -> str:
    """A cell as text. A missing one is empty, and 3.0 is 3: a gap makes floats of a column."""
    if value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT")):
        return ""
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value) if is_whole else value)  # type: ignore[call-overload]


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _samples(array: Any, number: int) -> Any:
    try:
        values = np.asarray(_in_order(array) if is_frame(array) else array)
        if values.dtype.kind not in "iufO":
            raise TypeError
        samples = values.astype(np.float32)
    except (TypeError, ValueError):
        raise BadArgument(f"Array {number} holds more than rows of numbers. {_SHAPES}") from None
    if samples.ndim != 2 or samples.shape[1] not in (3, 6) or not len(samples):
        is_turned = samples.ndim == 2 and len(samples) in (3, 6)
        cure = "A sample must be a row, so transpose it." if is_turned else _SHAPES
        raise BadArgument(f"Array {number} has the shape {samples.shape}. {cure}")
    return samples


def _in_order(frame: Any) -> Any:
    """The sensor's columns of a frame, if it names them as a recording does. Otherwise, all."""
    from handwave_host.recordings.layout import ACCEL, GYRO  # slow to import
    from handwave_host.recordings.sheet import plain

    names = {plain(str(name)): name for name in frame.columns}
    axes = [names[axis] for axis in ACCEL + GYRO if axis in names]
    return frame[axes] if axes else frame
