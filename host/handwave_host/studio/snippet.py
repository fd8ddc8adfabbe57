"""The lines of MicroPython that use a table."""

from handwave.table import BACKGROUND, Table
from handwave_host.studio.table_file import NAME
from handwave_host.studio.trainer import repeating_in

_MOST_BRANCHES = 6


def snippet(table: Table) -> str:
    """A main.py with a branch for each of the first gestures. A label is only ever a literal."""
    lines = ["import handwave", "", f"for gesture in handwave.Recognizer({NAME!r}):"]
    labels = [label for label in table.labels if label != BACKGROUND]
    for number, label in enumerate(labels[:_MOST_BRANCHES]):
        repeats = label in repeating_in(table)
        lines += [
            f"    {'elif' if number else 'if'} gesture.label == {label!r}"
            f"{' and gesture.stopped' * repeats}:",
            f"        print({label!r}{', gesture.repetitions' * repeats})",
        ]
    if len(labels) > _MOST_BRANCHES:
        lines += ["    else:", "        print(gesture.label)"]
    return "\n".join(lines) + "\n"
