"""Tells the labels that Handwave wrote into a file from what a person has made of them since.

An editor leaves no trace, so Handwave notes what it wrote, in .handwave/NAME.csv.written. A take
that now has another label was corrected, and one that is missing was deleted.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from handwave_host.files import Batch
from handwave_host.recordings.layout import PRIVATE
from handwave_host.take import CLEARED, GIVEN, INFERRED, Take, by_id, gist

Written = dict[str, list[str]]
"""By a take's id, the labels that it and its copies were written with."""


def labels_written(path: Path) -> Written:
    """Empty if Handwave made no note, and then any label may be a person's."""
    try:
        noted = json.loads(_note(path).read_bytes()) if path.exists() else {}
        return {id: [*map(str, labels)] for id, labels in noted.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def note_written(batch: Batch, path: Path, written: Written) -> None:
    batch.write(_note(path), json.dumps(written).encode())


def labels_of(takes: Iterable[Take]) -> Written:
    return {id: [take.label for take in copies] for id, copies in by_id(takes).items()}


def is_corrected(take: Take, written: Written) -> bool:
    return gist(take.label) not in map(gist, written.get(take.id, [take.label]))


def deleted(takes: Sequence[Take], written: Written) -> set[str]:
    """The ids that a file with these takes has lost. Empty if it has become another file."""
    ids = {take.id for take in takes}
    return written.keys() - ids if ids & written.keys() else set()


def with_corrections_marked(path: Path, takes: list[Take]) -> list[Take]:
    """A file's takes. An inferred label that was changed in an editor is no longer inferred."""
    written = labels_written(path) if any(t.label_source == INFERRED for t in takes) else {}
    return [
        replace(take, label_source=GIVEN if take.label else CLEARED)
        if written and take.label_source == INFERRED and is_corrected(take, written)
        else take
        for take in takes
    ]


def _note(path: Path) -> Path:
    path = path.resolve()
    return path.parent / PRIVATE / f"{path.name}.written"
