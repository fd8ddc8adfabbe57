"""The folder's unlabelled motion, and the questions that label it."""

import threading
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from handwave.errors import HandwaveError
from handwave_host.learn.cutting import cut_streams
from handwave_host.learn.labeller import Labeller
from handwave_host.recordings import Answers
from handwave_host.studio.editor import Editor, checked_label
from handwave_host.studio.folder import Contents, Entry, Folder, motion_of, stamp_of
from handwave_host.studio.pictures import picture, tiles_for
from handwave_host.take import ASKED, DEFERRED, INFERRED, Take
from handwave_host.text import counted

_STEM = "labelled-in-studio"
_LOOK_ALIKES = 6


class Pile:
    """Answers go to a journal at once. `save` writes labelled copies, and keeps the originals."""

    def __init__(self, folder: Folder, editor: Editor) -> None:
        self._folder, self._editor = folder, editor
        self._lock = threading.Lock()
        self._journal = Answers(folder.root / f"{_STEM}.csv")
        self._contents: Contents | None = None
        self._labeller: Labeller | None = None
        self._inferred: dict[str, Entry] = {}
        self._tiles = tiles_for([])

    @property
    def version(self) -> str:
        """Empty unless answers are waiting to be saved."""
        return str(stamp_of(self._journal.path) or "")

    def view(self, insist: bool = False) -> dict[str, Any]:
        """The question and the counts. With `insist`, also a question that is worth little."""
        with self._lock:
            if not (labeller := self._current()):
                return {"pile": 0}
            take = _question(labeller, insist)
            labels = {t: found for t, found in labeller.labels().items() if not t.label}
            sources = Counter(source for _, source in labels.values())
            alike = labeller.look_alikes(take, _LOOK_ALIKES) if take else []
            last = next(reversed(labeller.decisions.items()), None)
            return {
                "pile": len(labels),
                "asked": sources[ASKED],
                "inferred": sources[INFERRED],
                "deferred": sources[DEFERRED],
                "gestures": labeller.gestures(),
                "counts": list(Counter(label for label, _ in labels.values()).items()),
                "question": take and self._card(take, ""),
                "look_alikes": [self._card(t, t.label or labels[t][0]) for t in alike],
                "more": bool(take or _question(labeller, insist=True)),
                "last": last and {"name": last[0].name, "label": last[1]},
                "unsaved": len(self._changes(labeller)),
            }

    def answer(self, motion: str, label: str | None) -> None:
        """None skips the question."""
        with self._lock:
            labeller = self._current()
            takes = labeller.takes if labeller else []
            take = next((t for t in takes if not t.label and motion_of(t) == motion), None)
            if not labeller or not take:
                raise HandwaveError("That take was labelled elsewhere. Here is the next question.")
            label = label and checked_label(label)
            labeller.decide([(take, label)])
            try:
                if label is None:
                    self._journal.skip(take)
                else:
                    self._journal.answer(take, label)
            except HandwaveError:
                labeller.undo()
                raise

    def undo(self) -> None:
        with self._lock:
            if not (labeller := self._current()) or not labeller.decisions:
                raise HandwaveError("There is no answer to undo.")
            self._journal.undo()
            self._tell(labeller)

    def save(self) -> None:
        with self._lock:
            self._folder.refresh()
            labeller = self._current()
            unmatched = len(self._journal.steps()) > (len(labeller.decisions) if labeller else 0)
            if labeller and (changes := self._changes(labeller)):
                old = [entry for take in changes if (entry := self._inferred.get(motion_of(take)))]
                told = f"Saved the labels of {counted(len(changes), 'take')}"
                self._editor.add(changes, _STEM, told, instead=old)
            if not (unmatched and self._folder.contents.problems):  # their file may yet be mended
                self._journal.clear()
            self._contents = None

    def _changes(self, labeller: Labeller) -> list[Take]:
        """Copies of the takes whose label is not yet in a file."""
        changes = []
        for take, (label, source) in labeller.labels().items():
            if not take.label:
                old = self._inferred.get(motion_of(take))
                if (label, source) != ((old.take.label, INFERRED) if old else ("", DEFERRED)):
                    changes.append(replace(take, label=label, label_source=source))
        return changes

    def _card(self, take: Take, label: str) -> dict[str, Any]:
        about = {"motion": motion_of(take), "name": take.name, "seconds": take.duration_s}
        return about | {"label": label, "picture": picture(take, self._tiles)}

    def _current(self) -> Labeller | None:
        self._folder.path(self._journal.path.name)
        contents = self._folder.contents
        if contents is not self._contents:
            self._labeller = self._start(contents)
            self._contents = contents
        return self._labeller

    def _start(self, contents: Contents) -> Labeller | None:
        self._inferred = {
            entry.motion: entry
            for entry in contents.entries.values()
            if entry.take.label and entry.take.label_source == INFERRED
        }
        pieces = cut_streams([take for take in contents.takes if not take.label])
        pile = {
            m: take for take in pieces if (m := motion_of(take)) not in contents.labelled_motion
        }
        if not pile and not self._inferred:
            return None
        labeller = Labeller([*(take for take in contents.takes if take.label), *pile.values()])
        self._tiles = tiles_for([take for take in labeller.takes if not take.label])
        self._tell(labeller)
        return labeller

    def _tell(self, labeller: Labeller) -> None:
        """Give `labeller` the answers in the journal, and no others."""
        named = defaultdict(list)
        for take in (take for take in labeller.takes if not take.label):
            named[take.name].append(take)
        decisions = (decision for step in self._journal.steps() for decision in step)
        labeller.decisions.clear()
        labeller.decide((t, d.label) for d in decisions for t in named[d.take] if d.is_about(t))


def _question(labeller: Labeller, insist: bool) -> Take | None:
    labeller.budget = labeller.answered + 1 if insist else None
    return labeller.question()
