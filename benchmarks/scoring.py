"""A table's events in a stream, set against what really happened."""

from collections.abc import Sequence

from handwave.event import Event
from handwave.table import Table
from handwave_host.learn import replay
from handwave_host.sim.gestures import Span
from handwave_host.take import Take


def accepted(table: Table, *streams: Take) -> list[Event]:
    return [event for _, event in replay(table, streams) if event.label]


def found(events: Sequence[Event], truth: Sequence[Span]) -> dict[Span, Event]:
    """Each gesture that holds the middle of an event with its label, and the first such event."""
    return {
        span: event
        for event in reversed(events)
        for span in truth
        if span.label == event.label
        and span.start_s <= (event.start_ms + event.duration_ms / 2) / 1000 <= span.end_s
    }


def events_an_hour(table: Table, takes: Sequence[Take]) -> float:
    return 3600 * len(accepted(table, *takes)) / sum(take.duration_s for take in takes)
