"""A folder of recordings as one set of takes, and all that a person can do to them.

A take is known by its id, so its copies are one take. Its label stands in its rows in a CSV file.
Answers and inferred labels go into labelled-in-studio.csv, as copies, so that they rewrite no file
of the user's. Whatever is done is one step of the folder's history.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.recordings import provenance
from handwave_host.recordings.edits import name_or_count, relabelled
from handwave_host.recordings.folder import Contents, Folder
from handwave_host.recordings.history import Edit, History, Marks, Step
from handwave_host.recordings.layout import named_apart
from handwave_host.take import (
    ASKED,
    BACKGROUND,
    CLEARED,
    DELETED,
    INFERRED,
    SKIPPED,
    STREAM_S,
    Authority,
    Take,
    distinct,
    new_label,
    next_name,
    tidy,
)
from handwave_host.text import counted

RECORDED, IMPORTED, LABELLED = "takes", "imported", "labelled-in-studio"
"""The stems of the files that takes are added to."""

_FULL_BYTES = 1_000_000  # a change rewrites its file, so a larger one would make a take wait


class Library(Folder):
    """Takes passed in are known by their ids. They may also be gestures cut from its streams."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.history = History(self.root, self._current, self._revised)
        self._held: tuple[Mapping[Take, str | None], Callable[[], None]] | None = None

    def record(self, take: Take, label: str, kind: str = "") -> Step | None:
        """Add a take under the next free name for its label."""
        with self._editing() as contents:
            label = self.spelled(label)
            used = {take.name for takes in contents.files.values() for take in takes}
            used |= {change.take for step in self.history.steps() for change in step.changes}
            kind = (kind or contents.kinds.get(label, "")) if label != BACKGROUND else ""
            take = replace(take, name=next_name(label, used), label=label, kind=kind)
            return self.history.commit(f"Recorded {take.name}", self._adding(RECORDED, [take]))

    def add(self, takes: Sequence[Take]) -> Step | None:
        """Add the takes that the folder lacks. One that it has unlabelled, or with an inferred
        label, gains the label that it comes with."""
        with self._editing() as contents:
            takes = distinct(takes)
            new = [take for take in takes if take.id not in contents.takes]
            better = [
                take
                for take in takes
                if (old := contents.takes.get(take.id)) and take.authority > old.authority
                if take.label and take.label != old.label and old.label_source != CLEARED
            ]
            edits = self._adding(IMPORTED, new) + self._labelling(better)
            return self.history.commit(f"Imported {counted(len(new or better), 'take')}", edits)

    def relabel(self, takes: Sequence[Take], label: str) -> Step | None:
        """A person says what the takes are. If they are all of one gesture, that is renamed, and
        labels that were inferred or answered stay so."""
        if not takes:
            return None
        with self._editing() as contents:
            ids, old = {take.id for take in takes}, takes[0].label
            whole = [take for take in contents.takes.values() if take.label == old]
            is_all = bool(old) and ids == {take.id for take in whole}
            label = self.spelled(label, but=old if is_all else "")
            renames = is_all and label and not all(take.is_inferred for take in whole)

            def changed(take: Take) -> Take:
                keeps = renames and take.label_source in (ASKED, INFERRED)
                new = replace(take, label=label) if keeps else relabelled(take, label)
                return replace(new, kind=contents.kinds.get(label, take.kind if is_all else ""))

            edits = [
                Edit(file, copy, changed(copy))
                for take in takes
                for file, copy in self._labelled_copies(take) or self._copies(take)[:1]
            ]
            pieces = [take for take in takes if not self._copies(take)]
            source = "" if label else CLEARED  # else the stream's label would hold for them
            edits += self._labelling([replace(changed(p), label_source=source) for p in pieces])
            told = f"Renamed {old} to {label}" if renames else f"Relabelled {name_or_count(takes)}"
            return self.history.commit(told, edits)

    def set_kind(self, label: str, kind: str) -> Step | None:
        with self._editing() as contents:
            takes = [take for take in contents.takes.values() if take.label == label]
            edits = [
                Edit(file, copy, replace(copy, kind=kind))
                for take in takes
                for file, copy in self._labelled_copies(take)
            ]
            told = f"Made {label} {kind}" if kind else f"Left the kind of {label} to training"
            return self.history.commit(told, edits)

    def delete(self, takes: Sequence[Take]) -> Step | None:
        """Remove every copy. A gesture from a stream leaves a mark, or it would be cut anew."""
        with self._editing() as contents:
            ids = {take.id for take in takes}
            streams = [t for t in contents.takes.values() if t.duration_s > STREAM_S]
            streams = [stream for stream in streams if stream.id not in ids]
            edits = [Edit(file, copy, None) for take in takes for file, copy in self._copies(take)]
            pieces = [t for t in takes if "#" in t.name and any(s.holds(t) for s in streams)]
            marks = [replace(piece, label="", label_source=DELETED) for piece in pieces]
            edits += self._adding(LABELLED, marks)
            return self.history.commit(f"Deleted {name_or_count(takes)}", edits)

    def answer(self, take: Take, label: str | None) -> Step | None:
        """A person answers a question about a take that no person has labelled, or skips it."""
        with self._editing() as contents:
            take = contents.takes.get(take.id, take)
            if not _lacks_a_persons_label(take):
                raise HandwaveError(f"{take.name} has been labelled {take.label} meanwhile.")
            if label is None:
                skipped = [replace(take, label_source=SKIPPED)] if _says_nothing(take) else []
                return self.history.commit(f"Skipped {take.name}", self._labelling(skipped))
            take = self._marked(take, new_label(label, contents.labels), ASKED)
            told = f"Answered {take.label} for {take.name}"
            return self.history.commit(told, self._labelling([take]))

    def open_to_inference(self, takes: Iterable[Take]) -> list[Take]:
        """Those about which no person has said anything, as far as Handwave can tell."""
        contents, ours, gone = self.contents, set(), set()
        for path in filter(_is_labelled_file, contents.files):
            written = provenance.labels_written(path)
            ours |= {take for take in contents.files[path] if take.id in written}
            gone |= provenance.deleted(contents.files[path], written)

        def is_open(copy: Take) -> bool:
            if copy.label:
                return copy.is_inferred and copy in ours
            return copy.label_source not in (CLEARED, DELETED)

        return [
            take
            for take in takes
            if take.id not in gone
            and all(is_open(copy) for _, copy in contents.copies.get(take.id, ()))
        ]

    def infer(self, labels: Mapping[Take, str]) -> Step | None:
        """Store inferred labels wherever that overrules no person. An empty one is withdrawn."""
        with self._editing() as contents:
            marked = [
                self._marked(contents.takes.get(take.id, take), label, INFERRED if label else "")
                for take in self.open_to_inference(labels)
                if (label := labels[take]) != contents.takes.get(take.id, take).label
            ]
            told = f"Saved the inferred labels of {counted(len(marked), 'take')}"
            return self.history.commit(told, self._labelling(marked))

    def undo(self, id: str) -> Step:
        with self._editing():
            return self.history.undo(id)

    def redo(self, id: str) -> Step:
        with self._editing():
            return self.history.redo(id)

    def hold_answers(self, answers: Mapping[Take, str | None], then: Callable[[], None]) -> None:
        """Count the answers from now on, but write them only with the folder's next change, and
        `then` call that. So to open a folder changes nothing in it."""
        with self._lock:
            labels = self.contents.labels
            copies = [
                replace(take, label_source=SKIPPED)
                if label is None
                else self._marked(take, new_label(label, labels), ASKED)
                for take, label in answers.items()
                if _lacks_a_persons_label(take) and (label is not None or _says_nothing(take))
            ]
            self._held = answers, then
            self._show_unwritten(copies)

    def spelled(self, label: str, but: str = "") -> str:
        """A typed label as the folder spells it. It may be empty."""
        known = (other for other in self.contents.labels if other != but)
        return new_label(label, known) if tidy(label) else ""

    @contextmanager
    def _editing(self) -> Iterator[Contents]:
        with self._lock:
            self._write_held_answers()
            contents = self.refresh()
            try:
                yield contents
            finally:
                self.refresh()

    def _show_unwritten(self, copies: list[Take]) -> None:
        self._unwritten = {self.root / f"{LABELLED}.csv": copies} if copies else {}
        self._gather(self._files)

    def _write_held_answers(self) -> None:
        if not self._held:
            return
        (answers, then), self._held = self._held, None
        self._show_unwritten([])
        try:
            for take, label in answers.items():
                if _lacks_a_persons_label(self.refresh().takes.get(take.id, take)):
                    self.answer(take, label)
        except (HandwaveError, OSError):
            self.hold_answers(answers, then)
            raise
        then()

    def _marked(self, take: Take, label: str, source: str) -> Take:
        """A take that joins a gesture gets that gesture's kind."""
        kind = self.contents.kinds.get(label, "" if take.label else take.kind)
        return replace(take, label=label, label_source=source, kind=kind)

    def _copies(self, take: Take) -> list[tuple[Path, Take]]:
        copies = self.contents.copies.get(take.id, ())
        return [(file, copy) for file, copy in copies if copy.authority != Authority.DELETED]

    def _labelled_copies(self, take: Take) -> list[tuple[Path, Take]]:
        """The copies that say something about its label. There is seldom more than one."""
        return [
            (file, copy)
            for file, copy in self._copies(take)
            if not _says_nothing(copy) or _is_labelled_file(file)
        ]

    def _labelling(self, takes: Iterable[Take]) -> list[Edit]:
        """Give each take its label where it has one now, or else in a copy."""
        edits, copies = [], []
        for take in takes:
            label, source, kind = Marks.of(take)
            labelled = self._labelled_copies(take)
            edits += [
                Edit(file, copy, replace(copy, label=label, label_source=source, kind=kind))
                for file, copy in labelled
            ]
            if not labelled:
                copies.append(take)
        return edits + self._adding(LABELLED, copies)

    def _adding(self, stem: str, takes: list[Take]) -> list[Edit]:
        """To STEM.csv, or to STEM-2.csv once that is full or if it cannot be read."""
        for number in count(1):
            path = self.root / (f"{stem}-{number}.csv" if number > 1 else f"{stem}.csv")
            is_free = not (path.exists() or path.is_symlink())
            if is_free or (path in self.contents.files and path.stat().st_size < _FULL_BYTES):
                break
        used = (take.name for take in self.contents.files.get(path, ()))
        return [Edit(path, None, take) for take in named_apart(takes, used)]


def _lacks_a_persons_label(take: Take) -> bool:
    return not take.label or take.is_inferred


def _says_nothing(take: Take) -> bool:
    return take.authority == Authority.NOTHING_SAID


def _is_labelled_file(path: Path) -> bool:
    return bool(re.fullmatch(rf"{LABELLED}(-\d+)?\.csv", path.name))
