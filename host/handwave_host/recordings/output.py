"""A command's output file, written again without losing what a person has done to it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.files import Batch, PathLike, locked, spare_name
from handwave_host.recordings import provenance
from handwave_host.recordings.layout import COLUMNS, named_apart, open_recordings
from handwave_host.recordings.pending_edits import fold_edits
from handwave_host.recordings.reading import read_file
from handwave_host.recordings.sheet import plain
from handwave_host.recordings.writing import write_to
from handwave_host.take import GIVEN, Take, by_id, distinct
from handwave_host.text import counted


class EarlierOutput:
    """What a file holds from an earlier run, and what a person has changed in it since."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.takes: list[Take] = []
        self._holds_only_takes = not (self.path.is_file() and self.path.stat().st_size)
        with suppress(HandwaveError):  # it does not exist, or holds no recordings
            self.takes = read_file(self.path)
            self._holds_only_takes = {*map(plain, open_recordings(self.path).header)} <= {*COLUMNS}
        self.written = provenance.labels_written(self.path)
        self.deleted = provenance.deleted(self.takes, self.written)
        self.corrected = {t.id: t for t in self.takes if provenance.is_corrected(t, self.written)}
        self._old = {take.id: take for take in distinct(self.takes)}
        self._names = {take.name for take in self.takes}

    def is_deleted(self, take: Take) -> bool:
        """One whose name is still there has only had its samples changed."""
        return take.id in self.deleted and take.name not in self._names

    def amended(self, takes: Iterable[Take]) -> list[Take]:
        """`takes`, with the corrections and deletions that were made in the file."""
        return [self._amended(take) for take in takes if not self.is_deleted(take)]

    def loses_nothing_to(self, takes: Sequence[Take]) -> bool:
        """Whether nothing that a person may have made is lost if `takes` replace the file."""

        def keeps(new: Take, old: Take) -> bool:
            is_guess = old.is_inferred and old.id in self.written
            notes = ("user", "session", "kind", *(() if is_guess else ("label",)))
            return all(getattr(old, note) in ("", getattr(new, note)) for note in notes)

        copies = by_id(takes)
        kept = (any(keeps(new, old) for new in copies.get(old.id, ())) for old in self.takes)
        return self._holds_only_takes and all(kept)

    def _amended(self, take: Take) -> Take:
        """`take` with the kind that it has in the file, and any label that a person gave it."""
        if not (old := self.corrected.get(take.id) or self._old.get(take.id)):
            return take
        take = replace(take, kind=old.kind) if old.kind and not take.kind else take
        # Where no note says what was written, a given label may well be a correction.
        is_given = old.id not in self.written and old.label and old.label_source in ("", GIVEN)
        outranks = is_given and old.authority > take.authority
        if take.id not in self.corrected and not outranks:
            return take
        source = old.label_source or (GIVEN if old.label and take.label_source else "")
        return replace(take, label=old.label, label_source=source)


@dataclass(frozen=True)
class Replaced:
    takes: list[Take]
    """As the file now has them."""
    set_aside: Path | None
    """A copy of the old file, if that held anything which the new one lacks."""
    notes: list[str]
    """Sentences for the person, about what was kept."""


def replace_takes(path: PathLike, takes: list[Take], label_source: bool = False) -> Replaced:
    """`write_takes` for a command's output. Labels that a person has corrected in the file stay,
    and takes that they deleted stay away. Two commands that write one file take turns."""
    path = Path(path)
    with suppress(HandwaveError):  # the file is then set aside as it is
        fold_edits(path)
    with locked(path), Batch() as batch:
        old, takes = EarlierOutput(path), named_apart(takes)
        final, notes, aside = old.amended(takes), [], None
        if count := sum(take.id in old.corrected for take in final):
            notes.append(f"Kept {counted(count, 'label')} that you corrected in {path}.")
        if count := len(old.deleted - {take.id for take in final}):
            notes.append(f"Left out {counted(count, 'take')} that you deleted from {path}.")
        if not old.loses_nothing_to(final):
            batch.write(aside := spare_name(path), path.read_bytes())
            notes.append(f"{path} held other takes or labels. That file is now {aside}.")
        # A person's changes must still stand out at the next run.
        ids = {take.id for take in final}
        theirs = (old.corrected.keys() & ids) | (old.deleted - ids)
        written = provenance.labels_of(final) | {id: old.written[id] for id in sorted(theirs)}
        with batch.open(path) as out:
            write_to(out, final, label_source)
        provenance.note_written(batch, path, written)
    return Replaced(final, aside, notes)
