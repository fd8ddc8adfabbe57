"""The edits that Handwave 0.1 kept in a journal, NAME.csv.edits, until it wrote them into the CSV.

Every reader applies such a journal in memory. Only a change to the CSV writes the edits into it.
"""

from dataclasses import replace
from io import BytesIO
from pathlib import Path

from handwave_host.files import PathLike, locked, read_bytes
from handwave_host.recordings.journal import Decision, checksum, read_journal
from handwave_host.recordings.parsing import takes_in
from handwave_host.recordings.revision import Revision
from handwave_host.take import GIVEN, Take, gist


def edits_path(file: Path) -> Path:
    return Path(f"{file.resolve() if file.is_symlink() else file}.edits")


def edited(takes: list[Take], steps: list[list[Decision]]) -> tuple[list[Take], list[Decision]]:
    """One file's takes after the steps, and the decisions that a change to the file overruled."""
    named = {take.name: take for take in takes}
    overruled = []
    for step in steps:
        for decision in step:
            take, label = named.get(decision.take), decision.label
            if not take or not _still_fits(decision, take):
                overruled.append(decision)
            elif label is None:
                del named[take.name]
            else:
                # Renaming many at once, as a whole gesture, does not vouch for each of them.
                source = GIVEN if take.label_source and len(step) == 1 else take.label_source
                named[take.name] = replace(take, label=label, label_source=source if label else "")
    return list(named.values()), overruled


def fold_edits(path: PathLike) -> list[Decision]:
    """Write into a file the edits that Handwave 0.1 left in a journal beside it.

    Returns the edits left out because the take had been changed by other means since.
    """
    path = Path(path)
    if not edits_path(path).exists():
        return []
    with locked(path):
        revision, overruled = _as_revision(path)
        if revision.changed:
            revision.save()
        edits_path(path).unlink(missing_ok=True)
    return overruled


def overruled_edits(path: Path) -> list[Decision]:
    """What `fold_edits` would return. It writes nothing."""
    if not edits_path(path).exists():
        return []
    _, overruled = _as_revision(path)
    return overruled


def read_edited(path: Path) -> bytes:
    """A file's bytes as `fold_edits` would leave them. It writes nothing."""
    if not edits_path(path).exists():
        return read_bytes(path)
    revision, _ = _as_revision(path)
    revision.write(out := BytesIO())
    return out.getvalue()


def _as_revision(path: Path) -> tuple[Revision, list[Decision]]:
    revision = Revision(path)
    stored = takes_in(revision.sheet)
    takes, overruled = edited(stored, read_journal(edits_path(path)))
    kept = {take.name: take for take in takes}
    revision.changed = {take: kept.get(take.name) for take in {*stored} - {*takes}}
    return revision, overruled


def _still_fits(decision: Decision, take: Take) -> bool:
    labels = {gist(label) for label in (decision.was, decision.label) if label is not None}
    return checksum(take) == decision.checksum and gist(take.label) in labels
