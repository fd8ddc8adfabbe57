"""Lets long work on a background thread be held up or dropped between its steps."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from handwave_host import progress


class Interrupted(Exception):
    """The work is no longer wanted."""


def check_between_steps(is_wanted: Callable[[], bool]) -> None:
    """From now on, this thread's long loops raise Interrupted once `is_wanted` says no."""

    def checked(items: Collection[Any], _: str) -> Iterator[Any]:
        for item in items:
            if not is_wanted():
                raise Interrupted
            yield item

    progress.display.set(checked)
