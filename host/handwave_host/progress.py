"""How long work reports its progress without knowing who is watching."""

from collections.abc import Callable, Collection, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Display = Callable[[Collection[Any], str], Iterable[Any]]

display: ContextVar[Display] = ContextVar("display", default=lambda items, _: items)
"""Wraps the items of a long loop. The command line sets a progress bar here."""


def track(items: Collection[T], doing: str) -> Iterable[T]:
    return display.get()(items, doing)
