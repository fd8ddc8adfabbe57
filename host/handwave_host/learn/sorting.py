"""Sorts takes by what they teach. `train` and `evaluate` do this once, before all else."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from handwave.errors import HandwaveError
from handwave.table import MAX_GESTURES, MAX_LABEL_BYTES
from handwave_host.learn.cutting import cut_one_shots
from handwave_host.learn.measuring import blank_table
from handwave_host.learn.repeating.teaching import repeating_gestures
from handwave_host.plausibility import sift
from handwave_host.take import (
    BACKGROUND,
    ONE_SHOT,
    POSE,
    REPEATING,
    Take,
    by_label,
    disagreements,
    distinct,
    kinds_of,
    new_label,
)
from handwave_host.text import listed


@dataclass(frozen=True)
class Sorted:
    """Labelled takes that may be learned from: one of each, with streams cut into gestures."""

    takes: list[Take]
    kinds: dict[str, str]
    """Of every gesture."""
    copies: dict[Take, Take] = field(default_factory=dict)
    """Each labelled copy that was left out, and the take that stands for it."""
    unlabelled: list[Take] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    pieces: list[Take] = field(default_factory=list)
    """Those of `takes` that were cut out of longer ones."""

    def of_kind(self, kind: str) -> dict[str, list[Take]]:
        return by_label(take for take in self.takes if self.kinds.get(take.label) == kind)

    @property
    def background(self) -> list[Take]:
        return [take for take in self.takes if take.label == BACKGROUND]


def sort_takes(
    takes: Sequence[Take],
    repeating: Collection[str] = (),
    one_shot: Collection[str] = (),
    pose: Collection[str] = (),
    background: Collection[str] = (),
) -> Sorted:
    """A gesture's kind is what the options say, or else its takes, or else what it seems."""
    named = {REPEATING: repeating, ONE_SHOT: one_shot, POSE: pose, BACKGROUND: background}
    kinds = kinds_of(takes) | _named_kinds(named, takes)
    takes = [replace(t, label=BACKGROUND) if kinds.get(t.label) == BACKGROUND else t for t in takes]
    kept = {take.id: take for take in distinct(takes)}
    sound, warnings = sift([take for take in kept.values() if take.label])
    gestures = [take for take in sound if take.label != BACKGROUND]
    _check({take.label for take in gestures})

    unsaid = [take for take in gestures if take.label not in kinds]
    kinds |= dict.fromkeys(repeating_gestures(unsaid, blank_table(gestures)), REPEATING)
    kinds = {take.label: kinds.get(take.label, ONE_SHOT) for take in gestures}
    cut = cut_one_shots([take for take in gestures if kinds[take.label] == ONE_SHOT])
    usable = distinct(cut) + [take for take in sound if kinds.get(take.label) != ONE_SHOT]
    _check({take.label for take in usable} - {BACKGROUND})  # a stream's pieces may all be deleted
    whole = set(sound)
    return Sorted(
        usable,
        kinds,
        {t: kept[t.id] for t in takes if t.label and not t.is_inferred and kept[t.id] is not t},
        [take for take in kept.values() if not take.label],
        disagreements(takes) + warnings,
        [take for take in usable if take not in whole],
    )


def _named_kinds(named: dict[str, Collection[str]], takes: Sequence[Take]) -> dict[str, str]:
    known = sorted({take.label for take in takes} - {""})
    kinds: dict[str, str] = {}
    for kind, texts in named.items():
        for text in [texts] if isinstance(texts, str) else texts:
            label = new_label(text, known)
            if label not in known or (label == BACKGROUND and kind != BACKGROUND):
                raise HandwaveError(
                    f"--{kind} names “{text}”, which is no gesture of these takes. "
                    f"They have {listed(known) or 'no labels'}."
                )
            if kinds.setdefault(label, kind) != kind:
                raise HandwaveError(
                    f"Both --{kinds[label]} and --{kind} name “{label}”. Leave one of them out."
                )
    return kinds


def _check(labels: set[str]) -> None:
    if not labels:
        raise HandwaveError(
            "No take has a gesture's label. Fill in the label column, or run `handwave label`."
        )
    if len(labels) >= MAX_GESTURES:
        raise HandwaveError(
            f"The takes have {len(labels)} labels, and a table holds {MAX_GESTURES - 1} gestures. "
            "Check that the label column names gestures, not takes."
        )
    for label in labels:
        if len(label.encode()) > MAX_LABEL_BYTES:
            raise HandwaveError(
                f"The label “{label[:40]}…” is over {MAX_LABEL_BYTES} bytes long. Shorten it."
            )
