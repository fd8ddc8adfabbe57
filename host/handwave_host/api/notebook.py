"""How takes, tables, trainings and evaluations show themselves in a notebook."""

import sys
from collections import Counter
from typing import Any

from handwave.event import Event
from handwave.table import Table
from handwave_host.take import BACKGROUND, Take
from handwave_host.text import counted, listed, shown

_DRAWN = {
    "Take": "handwave_host.take",
    "Table": "handwave.table",
    "Training": "handwave_host.learn.outcome",
    "Evaluation": "handwave_host.learn.evaluation",
}


class Takes(list[Take]):
    """A list of takes that shows a summary, however long it is."""

    def __getitem__(self, at: Any) -> Any:
        found = super().__getitem__(at)
        return Takes(found) if isinstance(at, slice) else found

    def __repr__(self) -> str:
        return _summary(Counter(take.label or "unlabelled" for take in self), "take")

    def _repr_html_(self) -> str:
        return _html(self)


class Events(list[Event | None]):
    """The answers to takes, as a list that shows a summary."""

    def __repr__(self) -> str:
        counts = Counter((event.label or "refused") if event else "no gesture" for event in self)
        return _summary(counts, "answer")


def _summary(counts: Counter[str], noun: str) -> str:
    each = listed([f"{shown(label)} ({count:,})" for label, count in counts.items()], 8)
    return f"<{counted(counts.total(), noun)}{': ' * bool(counts)}{each}>"


def teach_to_draw() -> None:
    """Teach the classes that are imported so far, since importing the others takes time.

    They cannot do this themselves: a Table's every method costs the board RAM, and learning knows
    nothing of pages.
    """
    Table.__repr__ = _table_repr  # type: ignore[method-assign,assignment]
    for name, module in _DRAWN.items():
        if kind := getattr(sys.modules.get(module), name, None):
            kind._repr_html_ = _html


def _table_repr(table: Table) -> str:
    gestures = [shown(label) for label in table.labels if label != BACKGROUND]
    return (
        f"<Table of {counted(len(gestures), 'gesture')} in "
        f"{counted(table.template_count, 'template')}: {listed(gestures, 8)}>"
    )


def _html(thing: Any) -> str:
    from handwave_host.report.cards import as_card  # slow to import, and only notebooks ask

    return as_card(thing)
