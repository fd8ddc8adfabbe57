"""Turns what a user passes into what an annotation asks for, or says what is wrong with it."""

import math
import numbers
import os
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import numpy as np
from numpy.typing import ArrayLike

from handwave.errors import HandwaveError as HandwaveError
from handwave.table import Table
from handwave_host.files import PathLike
from handwave_host.tables import load_table
from handwave_host.take import Take

_LISTS = Iterable, Collection, Sequence
_WORDS: dict[object, str] = {
    bool: "True or False",
    int: "a whole number that is not negative",
    float: "a number that is not negative",
    str: "text",
    bytes: "bytes",
    os.PathLike: "a path",
    Callable: "a function",
    Mapping: "a dict",
    Table: "a table, or the path of one",
}
_TAKES = "a list of takes, a data frame or the path of recordings"


class BadArgument(HandwaveError, ValueError, TypeError):
    """It is Python's own two errors too, for callers that expect those, as scikit-learn does."""


class _Unfit(Exception):
    """The value is not of the kind that is asked for."""


def converted(value: object, hint: Any, name: str) -> Any:
    """`value` as a `hint`. `name` says in a message which argument it is."""
    try:
        return _convert(value, hint)
    except _Unfit as unfit:
        [culprit] = unfit.args
        given = f"not {brief(value)}" if culprit is value else f"but it holds {brief(culprit)}"
        is_samples = _is_takes(hint) and isinstance(culprit, np.ndarray | np.number)
        cure = " Make takes of arrays with takes_from_arrays." * is_samples
        raise BadArgument(f"{name} must be {_wanted(hint)}, {given}.{cure}") from None


def brief(value: object) -> str:
    if shape := getattr(value, "shape", None):
        return f"{'an array' if isinstance(value, np.ndarray) else 'a frame'} of shape {shape}"
    if isinstance(value, Table | Take):
        return f"a {type(value).__name__.lower()}"
    return reprlib.repr(value.item() if isinstance(value, np.generic) else value)


def is_frame(value: object) -> bool:
    return hasattr(value, "columns")


def _convert(value: Any, hint: Any) -> Any:
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if hint in (Any, object):
        return value
    if hint == ArrayLike:
        with suppress(TypeError, ValueError):
            return np.asarray(value, float)
    elif kind in (Union, UnionType):
        if os.PathLike[str] in parts and isinstance(value, str) and not value:
            raise _Unfit(value)  # it would mean the whole working folder
        for part in parts:
            with suppress(_Unfit):
                return _convert(value, part)
    elif kind is Table:
        return _table(value)
    elif _is_takes(hint):
        return _takes(value)
    elif kind in _LISTS:
        return [_convert(item, parts[0]) for item in _items(value, parts[0])]
    elif kind is tuple:
        if isinstance(value, tuple | list) and len(value) == len(parts):
            return tuple(map(_convert, value, parts))
    elif kind is Mapping:
        if isinstance(value, Mapping):
            return dict(_convert(item, tuple[*parts]) for item in value.items())  # type: ignore[valid-type]
    elif kind in (int, float):
        is_number = isinstance(value, numbers.Integral if kind is int else numbers.Real)
        if is_number and not isinstance(value, bool) and 0 <= value < math.inf:
            return int(value) if isinstance(value, numbers.Integral) else float(value)
    elif kind is bool:
        if isinstance(value, numbers.Integral | np.bool_) and value in (0, 1):
            return bool(value)
    elif kind is str and isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    elif isinstance(value, kind):
        return value
    raise _Unfit(value)


def _items(value: Any, hint: Any) -> list[Any]:
    """One text or path stands for a list of one, and a dict for its pairs."""
    if isinstance(value, str | os.PathLike):
        return [value]
    if isinstance(value, Mapping):
        if get_origin(hint) is tuple:
            return list(value.items())
        raise _Unfit(value)
    if value is None and hint is str:
        return []
    if isinstance(value, Iterable) and getattr(value, "ndim", None) != 0 and not is_frame(value):
        return list(value)
    raise _Unfit(value)


def _table(value: object) -> Table:
    if isinstance(value, str | os.PathLike):
        return load_table(value)
    # A training and a fitted classifier each hold one.
    for table in value, getattr(value, "table", None), getattr(value, "table_", None):
        if isinstance(table, Table):
            return table
    raise _Unfit(value)


def _takes(value: object) -> list[Take]:
    is_one = isinstance(value, Take) or is_frame(value)
    items: list[Any] = [value] if is_one else _items(value, Take)
    if all(isinstance(item, Take) for item in items):
        for take in items:
            if not len(take.samples):
                raise BadArgument(f"Take {take.name} has no samples. Leave it out.")
        return items
    # Both import polars, which is slow.
    from handwave_host.api.frames import takes_from_frame
    from handwave_host.recordings import read_takes

    if is_frame(value):
        return takes_from_frame(value)
    return read_takes([_convert(item, PathLike) for item in items])


def _is_takes(hint: Any) -> bool:
    return get_origin(hint) in _LISTS and get_args(hint) == (Take,)


def _wanted(hint: Any) -> str:
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if hint == ArrayLike:
        return "an array of numbers"
    if kind in (Union, UnionType):
        if Table in parts:
            return _WORDS[Table]
        unsaid = (NoneType, str) if os.PathLike[str] in parts else (NoneType,)
        return " or ".join(_wanted(part) for part in parts if part not in unsaid)
    if kind in _LISTS:
        return _TAKES if _is_takes(hint) else f"a list in which each is {_wanted(parts[0])}"
    if kind is tuple:
        return f"a pair of {' and '.join(map(_wanted, parts))}"
    return _WORDS.get(kind) or f"{'an' if kind.__name__[0] in 'AEIOU' else 'a'} {kind.__name__}"
