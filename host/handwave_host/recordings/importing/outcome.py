"""What an import concluded, or what it must be told."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from handwave.errors import HandwaveError
from handwave_host.take import Take
from handwave_host.text import counted, first_few, listed, shown

_MOST_LABELS = 64  # that a summary lists


class OptionNeeded(HandwaveError):
    """The files do not settle something. `options` name what would, such as `--rate`."""

    def __init__(self, message: str, *options: str) -> None:
        super().__init__(message)
        self.options = options


@dataclass(frozen=True)
class Refusal:
    """Why a recording was not imported. `options` name what would settle it, if anything would."""

    source: str
    message: str
    options: tuple[str, ...] = ()


@dataclass(frozen=True)
class Conclusion:
    """How one recording was read. The texts are for people, and say where each fact came from."""

    source: str
    accelerometer: str
    gyroscope: str
    time: str
    labels: str
    notes: tuple[str, ...]
    takes: list[Take]


@dataclass(frozen=True)
class Imported:
    takes: list[Take]
    conclusions: list[Conclusion]
    passed_over: list[str]
    refused: list[Refusal]
    """Only `import_dropped` goes on past these."""
    set_aside: Path | None = None
    """Where the file that the output replaced is kept, if it held other takes."""
    kept: list[str] = field(default_factory=list)
    """Sentences on what was kept of the file that the output replaced, such as corrections."""

    def __repr__(self) -> str:
        return (
            f"<Imported {counted(len(self.takes), 'take')} from "
            f"{counted(len(self.conclusions), 'recording')}, with {len(self.refused):,} refused>"
        )

    def summary(self) -> str:
        """The conclusions as lines of text, with recordings that were read alike together."""
        alike: dict[tuple[str, ...], list[Conclusion]] = {}
        for c in self.conclusions:
            alike.setdefault((c.accelerometer, c.gyroscope, c.time, c.labels), []).append(c)
        lines = []
        for (accelerometer, gyroscope, time, labels), group in alike.items():
            takes = [take for conclusion in group for take in conclusion.takes]
            notes = [
                f"{c.source}: {note}" if len(group) > 1 else note for c in group for note in c.notes
            ]
            lines += [
                group[0].source + (f" and {len(group) - 1:,} more" if len(group) > 1 else ""),
                f"  accelerometer  {accelerometer}",
                f"  gyroscope      {gyroscope}",
                f"  rate           {median(take.rate_hz for take in takes):.4g} Hz, {time}",
                f"  takes          {len(takes):,} of {_span(take.duration_s for take in takes)} s",
                f"  labels         {_tally(takes)}; {labels}",
                *(f"  note           {note}" for note in first_few(notes)),
            ]
        if self.passed_over:
            files = counted(len(self.passed_over), "file")
            lines.append(f"Passed over {files}: {listed(self.passed_over, 10)}")
        return "\n".join(map(shown, lines))


def _span(values: Iterable[float]) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(f"{value:,.1f}" for value in (ordered[0], ordered[-1])))


def _tally(takes: list[Take]) -> str:
    counts = Counter(take.label or "unlabelled" for take in takes)
    return listed([f"{label} ({n:,})" for label, n in sorted(counts.items())], _MOST_LABELS)
