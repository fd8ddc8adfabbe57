"""Users' text, made fit for a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

_QUOTED_CHARS = 40


def shown(text: str) -> str:
    """`text` with control characters spelled out, so that it cannot drive the terminal."""
    return "".join(repr(c)[1:-1] if c < " " or "\x7f" <= c <= "\x9f" else c for c in text)


def quoted(text: str) -> str:
    """The start of a cell or a name, for a message."""
    return f"'{shown(text[:_QUOTED_CHARS])}{'...' if len(text) > _QUOTED_CHARS else ''}'"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_few(texts: Sequence[str], most: int = 10) -> list[str]:
    """At most `most` of the texts, and a count of the rest if there are several."""
    rest = len(texts) - most
    return [*texts] if rest < 2 else [*texts[:most], f"and {rest:,} more"]


def listed(texts: Sequence[str], most: int = 5) -> str:
    return ", ".join(first_few(texts, most))


def described(event: Mapping[str, Any]) -> str:
    """An event's fields as a line for a person."""
    distance = f"distance {event['distance']}, limit {event['limit']}"
    if event["label"] is None:
        return f"(refused: {event['reason']}; nearest {event['nearest']}, {distance})"
    if event["repeating"]:
        state = "stopped after" if event["stopped"] else "repeating:"
        so_far = (
            f"{counted(event['repetitions'], 'repetition')} in {event['duration_ms'] / 1000:.1f} s"
        )
        return f"{event['label']}  ({state} {so_far})"
    return f"{event['label']}  ({'pose, ' if event.get('pose') else ''}{distance})"
