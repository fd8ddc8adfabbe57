"""Counts the strokes of repeating gestures, such as squats, and keeps a total of each."""

import handwave

totals: dict[str | None, int] = {}

for event in handwave.Recognizer("gestures.hwt"):
    if event.stopped:
        totals[event.label] = totals.get(event.label, 0) + event.repetitions
        print(f"{event.label}: {event.repetitions} done, {totals[event.label]} in all")
    elif event.repeating:
        print(f"{event.label}: {event.repetitions}")
