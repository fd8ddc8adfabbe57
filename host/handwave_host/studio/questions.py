"""The questions that label the folder's unlabelled takes."""

import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from handwave.errors import HandwaveError
from handwave_host.learn.cutting import cut_streams
from handwave_host.learn.labelling.labeller import Labeller
from handwave_host.recordings import Library
from handwave_host.recordings.folder import Contents
from handwave_host.recordings.history import Step
from handwave_host.studio.interrupting import Interrupted, check_between_steps
from handwave_host.studio.pictures import Drawer
from handwave_host.take import ASKED, INFERRED, SKIPPED, STREAM_S, Take

_LOOK_S = 0.1


class Questions:
    """Keeps no answer itself: each goes into the library at once, and is read back from there."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._lock = threading.Lock()
        self._cutting = threading.Lock()
        self._cuts: dict[str, list[Take]] = {}  # the gestures in each stream
        self._labeller: Labeller | None = None
        self._compared: object = None  # what the labeller was made of
        self._seen: Contents | None = None  # the folder when it was last told the answers
        self._drawer = Drawer([])
        self._skipped: set[str] = set()  # inferred takes, whose files cannot also say "skipped"

    def unlabelled_in(self, take: Take) -> list[Take]:
        """An unlabelled take itself or, of a stream, the gestures that are not yet takes."""
        if take.duration_s <= STREAM_S:
            return [take]
        with self._cutting:
            if take.id not in self._cuts:
                self._cuts[take.id] = cut_streams([replace(take, cut_out=())])
        pieces = (take if piece.id == take.id else piece for piece in self._cuts[take.id])
        return [piece for piece in pieces if not take.has_cut_out(piece)]

    def keep_ready(self, stop: threading.Event, has_to_wait: Callable[[], bool]) -> None:
        """Compare the takes whenever some lack a label, so that no question waits for that."""
        check_between_steps(lambda: not stop.is_set())
        while not stop.wait(_LOOK_S):
            if has_to_wait():
                continue
            with self._lock, suppress(Interrupted, HandwaveError):  # `view` tells of the error
                contents = self._library.contents
                if contents is not self._seen and not all(t.label for t in contents.takes.values()):
                    self._current(contents)

    def view(self, insist: bool = False) -> dict[str, Any]:
        """The question and the counts. With `insist`, also a question that is worth little."""
        with self._lock:
            contents = self._library.contents
            if not (labeller := self._current(contents)):
                return {"total": 0}
            take = labeller.question(insist)
            proposed = self._proposed(labeller)
            stored = {take: contents.takes.get(take.id, take) for take in labeller.open_takes()}
            labels = {take: now.label for take, now in stored.items()} | proposed
            asked = sum(now.label_source == ASKED for now in stored.values() if now.label)
            counts = Counter(labels.values())
            deferred = counts.pop("", 0)
            alike = labeller.look_alikes(take) if take else []
            answers = [step for step in self._library.history.steps() if _is_answer(step)]
            return {
                "total": len(labels),
                "asked": asked,
                "inferred": len(labels) - asked - deferred,
                "deferred": deferred,
                "gestures": _in_order(labeller, answers),
                "counts": list(counts.items()),
                "question": take and self._card(take, ""),
                "look_alikes": [self._card(t, labels.get(t, t.label)) for t in alike],
                "more": bool(take or labeller.question(insist=True)),
                "last": {"id": answers[-1].id, "told": answers[-1].told} if answers else None,
                "unsaved": sum(label != stored[take].label for take, label in proposed.items()),
                "warnings": [self._library.told(warning) for warning in labeller.warnings],
            }

    def answer(self, id: str, label: str | None) -> Step | None:
        """None skips the question."""
        with self._lock:
            takes = self.open_takes(self._library.refresh())
            if not (take := takes.get(id)):
                raise HandwaveError("That take was changed elsewhere. Here is the next question.")
            if not (step := self._library.answer(take, label)):
                self._skipped.add(id)
            return step

    def save(self) -> Step | None:
        """Store the labels that the answers infer."""
        with self._lock:
            labeller = self._current(self._library.refresh())
            return self._library.infer(self._proposed(labeller)) if labeller else None

    def open_takes(self, contents: Contents) -> dict[str, Take]:
        """By id, the takes that have been or could be asked about."""
        unlabelled = (take for take in contents.takes.values() if not take.label)
        pieces = (piece for take in unlabelled for piece in self.unlabelled_in(take))
        found = {piece.id: contents.takes.get(piece.id, piece) for piece in pieces}
        found |= {id: take for id, take in contents.takes.items() if take.label}
        return {
            i: t for i, t in found.items() if not t.label or t.label_source in (ASKED, INFERRED)
        }

    def _current(self, contents: Contents) -> Labeller | None:
        """A labeller that knows the folder's answers, or None if no take is open to a question.

        Comparing the takes is slow, so it is done again only if more than answers have changed.
        """
        self._seen = contents
        if not (takes := self.open_takes(contents)):
            return None
        given = [take for take in contents.takes.values() if take.label and take.id not in takes]
        compared = set(takes), {(take.id, take.label, take.cut_out) for take in given}
        if not self._labeller or compared != self._compared:
            blank = [replace(takes[id], label="", label_source="") for id in sorted(takes)]
            self._labeller = Labeller([*sorted(given, key=lambda take: take.id), *blank])
            self._compared, self._drawer = compared, Drawer(blank)
        skipped = self._skipped | {id for id, t in takes.items() if t.label_source == SKIPPED}
        said: dict[str, str | None] = dict.fromkeys(skipped)
        said |= {id: t.label for id, t in takes.items() if t.label and not t.is_inferred}
        self._labeller.decisions.clear()
        self._labeller.decide((t, said[t.id]) for t in self._labeller.open_takes() if t.id in said)
        return self._labeller

    def _proposed(self, labeller: Labeller) -> dict[Take, str]:
        labels = labeller.labels()
        return {t: labels[t][0] for t in self._library.open_to_inference(labeller.open_takes())}

    def _card(self, take: Take, label: str) -> dict[str, Any]:
        about = {"id": take.id, "name": take.name, "seconds": take.duration_s}
        return about | {"label": label, "picture": self._drawer.picture(take)}


def _is_answer(step: Step) -> bool:
    return all(c.after and c.after.label_source in (ASKED, SKIPPED) for c in step.changes)


def _in_order(labeller: Labeller, answers: list[Step]) -> list[str]:
    """The gestures, with new ones last and as they were first answered, so each keeps its key."""
    given = {take.label for take in labeller.takes}
    answered = (change.after.label for step in answers for change in step.changes if change.after)
    places = {label: at for at, label in enumerate(dict.fromkeys(answered)) if label not in given}
    return sorted(labeller.gestures(), key=lambda label: (places.get(label, -1), label.casefold()))
