"""Takes, events and evaluations as data frames of pandas or polars, and back."""

import importlib
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handwave.errors import HandwaveError
from handwave.event import Event
from handwave_host.api.arguments import BadArgument, brief, converted, is_frame
from handwave_host.api.arrays import as_text
from handwave_host.learn.evaluation import Evaluation
from handwave_host.learn.evaluation.results import Score
from handwave_host.numeric import Index
from handwave_host.recordings.layout import ACCEL, GYRO, NOTES, TIME, named_apart, refuse_count
from handwave_host.recordings.sheet import plain
from handwave_host.take import Take, respelled

Frame = Any
"""A DataFrame of pandas or of polars."""

_ABOUT_A_TAKE = {"take": "name", "user": "user", "session": "session"}


def to_frame(what: Any, library: str = "pandas") -> Frame:
    """Takes, events or an evaluation as a data frame of `library`, which is pandas or polars.

    Takes give a row for each sample, with the columns of a recording. Events, as `classify`,
    `replay` and `monitor` give them, have a row each. An evaluation gives a row for each take
    that was held out.
    """
    if library not in ("pandas", "polars"):
        raise BadArgument(f"The library must be pandas or polars, not {brief(library)}.")
    try:
        make = importlib.import_module(library).DataFrame
    except ImportError:
        raise HandwaveError(
            'pandas is not installed. Run `pip install pandas`, or pass library="polars".'
        ) from None
    if isinstance(what, Evaluation):
        return make(_answer_columns(what))
    if isinstance(what, str | os.PathLike):
        what = converted(what, Sequence[Take], "to_frame(): what")
    is_list = isinstance(what, Iterable) and not isinstance(what, Mapping | np.ndarray)
    items = list(what) if is_list and not is_frame(what) else [what]
    if items and all(isinstance(item, Take) for item in items):
        notes, numbers = _take_columns(named_apart(items))
        rows = np.repeat(np.arange(len(items)), [len(take.samples) for take in items])
        if library == "polars":
            return make(notes)[rows].with_columns(**numbers)
        return make(notes).take(rows).reset_index(drop=True).assign(**numbers)
    return make(_event_columns(items))


def takes_from_frame(frame: Frame) -> list[Take]:
    """The takes in a data frame that has a row for each sample, and the columns of a recording."""
    columns = _columns(frame, (TIME, *ACCEL))
    if has_gyro := any(name in columns for name in GYRO):
        _columns(frame, GYRO)
    times_s = _numbers(columns, TIME).astype(float)
    axes = ACCEL + GYRO if has_gyro else ACCEL
    samples = np.stack([_numbers(columns, name) for name in axes], 1, dtype=np.float32)
    runs: dict[str, list[tuple[Index, dict[str, str]]]] = {}
    texts = {key: columns[key] for key in ("take", *NOTES) if key in columns}
    for rows, notes in _runs(texts, len(times_s)):
        runs.setdefault(notes.pop("take", "") or "take", []).append((rows, notes))
    refuse_count("The data frame", len(runs))

    takes = []
    for name, own in runs.items():
        rows = np.concatenate([rows for rows, _ in own])
        values = samples[rows]
        values = values[:, :3] if np.isnan(values[:, 3:]).all() else values
        notes = {key: _only(name, key, [said[key] for _, said in own]) for key in own[0][1]}
        takes.append(Take(name, times_s[rows], values, cut_out=(), **notes))
    return respelled(takes)


def events_from_frame(frame: Frame) -> list[Event | None]:
    """The event in each row of a frame that `to_frame` made, or None where a take had none."""
    columns = _columns(frame, Event.FIELDS)
    events: list[Event | None] = []
    for row in zip(*(columns[field].to_list() for field in Event.FIELDS), strict=True):
        event, cells = Event(), dict(zip(Event.FIELDS, row, strict=True))
        is_event = bool(as_text(cells["distance"]))
        for field, cell in cells.items() if is_event else ():
            default = getattr(event, field)
            try:
                value = as_text(cell) or None if default is None else type(default)(cell)
            except (TypeError, ValueError):
                raise BadArgument(f"An event's {field} cannot be {brief(cell)}.") from None
            setattr(event, field, value)
        events.append(event if is_event else None)
    return events


def score_from_frame(frame: Frame) -> Score:
    """The score of any rows of an evaluation's frame, such as those of one person."""
    columns = _columns(frame, ("label", "answer", "nearest", "found"))
    label, answer, nearest = (
        np.array([*map(as_text, columns[name].to_list())], object)
        for name in ("label", "answer", "nearest")
    )
    if not len(label):
        raise BadArgument("The data frame has no rows, so it has no score.")
    right, refused = int((answer == label).sum()), int((answer == "").sum())
    missed = int((_numbers(columns, "found") == 0).sum())
    wrong = len(label) - right - refused
    return Score(len(label), right, refused, wrong, int((nearest == label).sum()), missed)


def _take_columns(takes: Sequence[Take]) -> tuple[dict[str, list[str]], dict[str, NDArray[Any]]]:
    """The notes of each take, and the numbers of each sample."""
    notes = {"take": [take.name for take in takes]}
    for key in NOTES:
        said = [getattr(take, key) for take in takes]
        if any(said) or key in ("label", *_ABOUT_A_TAKE):
            notes[key] = said
    axes = ACCEL + GYRO if any(take.has_gyro for take in takes) else ACCEL
    times_s = np.concatenate([take.times_s for take in takes])
    samples, start = np.full((len(axes), len(times_s)), np.nan, np.float32), 0
    for take in takes:
        count, width = take.samples.shape
        samples[:width, start : start + count] = take.samples.T
        start += count
    return notes, {TIME: times_s, **dict(zip(axes, samples, strict=True))}


def _event_columns(items: Sequence[Any]) -> dict[str, list[Any]]:
    """`take` and `truth` are a take's name and label, where the events come paired with takes."""
    from handwave_host.board.monitor import Notice

    items = [item for item in items if not isinstance(item, Notice)]
    columns: dict[str, list[Any]] = {}
    if items and all(map(_is_take_and_event, items)):
        columns["take"] = [take.name for take, _ in items]
        columns["truth"] = [take.label for take, _ in items]
        items = [event for _, event in items]
    rows = [vars(item) if isinstance(item, Event) else item for item in items]
    for row in rows:
        if row is not None and not (isinstance(row, Mapping) and row.keys() >= {*Event.FIELDS}):
            raise BadArgument(f"to_frame() needs takes, events or an evaluation, not {brief(row)}.")
    return columns | {field: [row and row[field] for row in rows] for field in Event.FIELDS}


def _is_take_and_event(item: object) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], Take)


def _answer_columns(found: Evaluation) -> dict[str, list[Any]]:
    answers = found.answers
    suspects = {suspect.take.name: suspect.kind for suspect in found.suspects}
    return {
        **{key: [getattr(a.take, note) for a in answers] for key, note in _ABOUT_A_TAKE.items()},
        "fold": [a.fold for a in answers],
        "label": [a.take.label for a in answers],
        "answer": [a.label for a in answers],
        "nearest": [a.nearest for a in answers],
        "right": [a.label == a.take.label for a in answers],
        "found": [a.found for a in answers],
        "suspect": [suspects.get(a.take.name) for a in answers],
    }


def _columns(frame: Frame, needed: Collection[str]) -> dict[str, Any]:
    """A frame's series by their plain names. The named levels of an index count as columns."""
    if not is_frame(frame) or not hasattr(frame, "shape"):
        raise BadArgument(f"This needs a DataFrame of pandas or polars, not {brief(frame)}.")
    levels = filter(None, frame.index.names) if hasattr(frame, "index") else ()
    columns = {plain(str(name)): frame.index.get_level_values(name) for name in levels}
    names = [plain(str(name)) for name in frame.columns]
    if twice := [name for name in (*needed, *GYRO, "take", *NOTES) if names.count(name) > 1]:
        raise BadArgument(f"The data frame has two columns named {twice[0]}. Drop one.")
    columns |= {name: frame[given] for name, given in zip(names, frame.columns, strict=True)}
    if missing := [name for name in needed if name not in columns]:
        raise BadArgument(
            f"The data frame lacks {', '.join(missing)}. It needs the columns {', '.join(needed)}."
        )
    return columns


def _numbers(columns: Mapping[str, Any], name: str) -> NDArray[Any]:
    values: NDArray[Any] = columns[name].to_numpy()
    if values.dtype.kind not in "biuf":
        cure = "Give it as seconds." if name == TIME else "Convert it to numbers."
        raise BadArgument(f"The column {name} is of the type {columns[name].dtype}. {cure}")
    return values


def _runs(columns: Mapping[str, Any], count: int) -> Iterable[tuple[Index, dict[str, str]]]:
    """Each stretch of rows in which these columns stay the same, with their texts."""
    is_first = np.arange(count) == 0
    cells = {}
    for name, series in columns.items():
        if hasattr(series, "factorize"):
            codes, values = series.factorize(use_na_sentinel=False)
            values = values.to_list()
        else:
            codes, values = series.rle_id().to_numpy(), series.rle().struct["value"].to_list()
        is_first[1:] |= codes[1:] != codes[:-1]
        cells[name] = codes, [*map(as_text, values)]
    for start, end in pairwise([*np.flatnonzero(is_first), count]):
        said = {name: texts[at[start]] for name, (at, texts) in cells.items()}
        yield np.arange(start, end), said


def _only(name: str, key: str, texts: Sequence[str]) -> str:
    said = list(dict.fromkeys(filter(None, texts)))
    if len(said) > 1:
        raise BadArgument(
            f"The {key} changes from “{said[0]}” to “{said[1]}” inside the take “{name}”. "
            "Give each take a name of its own, in a column called take."
        )
    return said[0] if said else ""
