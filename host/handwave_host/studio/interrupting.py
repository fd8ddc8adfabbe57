"""Lets long work on a background thread be held up or dropped between its steps."""

import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from handwave_host import progress


class Interrupted(Exception):
    """The work is no longer wanted."""


class Requests:
    """Counts the requests being answered. Python runs one thread at a time, so work in the
    background would slow each several times over."""

    def __init__(self) -> None:
        self._open, self._changed = 0, threading.Condition()

    @contextmanager
    def answering(self) -> Iterator[None]:
        with self._changed:
            self._open += 1
        try:
            yield
        finally:
            with self._changed:
                self._open -= 1
                self._changed.notify_all()

    def give_way(self) -> None:
        """Block until none is being answered."""
        with self._changed:
            self._changed.wait_for(lambda: not self._open)


def check_between_steps(is_wanted: Callable[[], bool]) -> None:
    """From now on, this thread's long loops raise Interrupted once `is_wanted` says no."""

    def checked(items: Collection[Any], _: str) -> Iterator[Any]:
        for item in items:
            if not is_wanted():
                raise Interrupted
            yield item

    progress.display.set(checked)
