"""Relabelling and deleting the takes of one file, from Python."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from handwave_host.files import PathLike
from handwave_host.recordings.history import DONE, UNDONE, Change, Edit, History, Step
from handwave_host.recordings.reading import read_file
from handwave_host.take import CLEARED, GIVEN, Take, new_label
from handwave_host.text import counted


def relabelled(take: Take, label: str) -> Take:
    """`take` after a person has given it `label`, which may be empty."""
    if not label:
        return replace(take, label="", label_source=CLEARED if take.is_inferred else "")
    # A file that does not note where its labels come from gains no column for it.
    return replace(take, label=label, label_source=GIVEN if take.label_source else "")


def name_or_count(takes: Sequence[Take]) -> str:
    return takes[0].name if len(takes) == 1 else counted(len(takes), "take")


class Edits:
    """Relabels and deletes takes of one file, as `read_takes(file)` last gave them.

    Each call changes the file at once, and is one step to undo.
    """

    def __init__(self, file: PathLike) -> None:
        self.file = Path(file).resolve()
        self._history = History(self.file.parent)

    def relabel(self, takes: Iterable[Take], label: str) -> None:
        label = label and new_label(label)
        found = self._stored(takes)
        edits = [Edit(self.file, take, relabelled(take, label)) for take in found]
        self._history.commit(f"Relabelled {name_or_count(found)}", edits)

    def delete(self, takes: Iterable[Take]) -> None:
        found = self._stored(takes)
        self._history.commit(
            f"Deleted {name_or_count(found)}", (Edit(self.file, t, None) for t in found)
        )

    def undo(self) -> list[Change]:
        """Take back the file's last step. Returns its changes, or none if there was no step."""
        return self._last(DONE, self._history.undo)

    def redo(self) -> list[Change]:
        return self._last(UNDONE, self._history.redo)

    def _last(self, state: str, turn: Callable[[str], Step]) -> list[Change]:
        steps = self._history.steps(state)
        own = [step for step in steps if {c.file for c in step.changes} == {self.file.name}]
        return turn(own[-1].id).changes if own else []

    def _stored(self, takes: Iterable[Take]) -> list[Take]:
        """The takes with their labels spelled as in the file."""
        stored = {(take.id, take.name): take for take in read_file(self.file)}
        return [stored.get((take.id, take.name), take) for take in takes]
