"""`classify` and `replay` for users, who are warned of takes in wrong units."""

import warnings
from collections.abc import Iterator, Sequence

from handwave.event import Event
from handwave.table import Table
from handwave_host import learn
from handwave_host.api.notebook import Events
from handwave_host.plausibility import wrong_units
from handwave_host.take import Take

_USERS_LINE = 4  # of the stack: above `_check_units`, its caller, and the check of the arguments


def classify(table: Table, takes: Sequence[Take]) -> list[Event | None]:
    """The board's answer to each take, were it one gesture. None for a take that holds none."""
    _check_units(takes)
    return Events(learn.classify(table, takes))


def replay(table: Table, takes: Sequence[Take]) -> Iterator[tuple[Take, Event]]:
    """The board's events, refusals too, as each take streams through it from a fresh state."""
    _check_units(takes)
    return learn.replay(table, takes)


def _check_units(takes: Sequence[Take]) -> None:
    if problem := wrong_units(takes):
        warnings.warn(problem, stacklevel=_USERS_LINE)
