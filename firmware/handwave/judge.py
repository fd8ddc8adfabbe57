"""Names a gesture from its features, or refuses it."""

from array import array

from .event import LIKE_BACKGROUND, TOO_FAR, Event
from .kernels import vote as kernel
from .kernels.search import INDEX_BITS
from .search import Search
from .table import BACKGROUND, Table, Templates


class Judge:
    """The vote and the refusal, over the templates of one kind."""

    def __init__(self, table: Table, templates: Templates, search: Search) -> None:
        self._table = table
        self._owners = templates.owners
        self._search = search

    def decide(self, words: "array[int]", event: Event) -> int:
        """Fill in the event's verdict, and return the number of the vote's winner."""
        top = self._search.top
        self._search.find(words)
        match = kernel.vote(top, self._owners, len(top))
        winner = self._owners[match & (1 << INDEX_BITS) - 1]
        event.nearest = self._table.labels[winner]
        event.distance = match >> INDEX_BITS
        event.limit = self._table.limits[winner]
        if event.nearest == BACKGROUND:
            event.reason = LIKE_BACKGROUND
        else:
            event.reason = TOO_FAR if event.distance > event.limit else None
        event.label = None if event.reason else event.nearest
        return winner
