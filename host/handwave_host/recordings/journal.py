"""Decisions about takes that wait in a small file beside a CSV: a line of JSON for each step.

`handwave label` keeps its answers in such a journal until it has written its output. Handwave 0.1
also kept edits in one.
"""

import json
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from handwave_host.files import PathLike, locked, read_bytes, replacing
from handwave_host.take import Take, tidy


@dataclass(frozen=True)
class Decision:
    take: str
    was: str
    label: str | None  # None deletes the take, or skips the question
    id: str = ""
    checksum: int = -1  # what Handwave 0.1 wrote in the place of the id


def read_journal(path: Path) -> list[list[Decision]]:
    steps = []
    for line in read_bytes(path).splitlines() if path.exists() else []:
        with suppress(ValueError, TypeError, RecursionError):  # a torn line
            step = [Decision(**decision) for decision in json.loads(line)]
            texts = (text for d in step for text in (d.take, d.was, d.id, d.label or ""))
            if all(isinstance(text, str) for text in texts):
                steps.append(step)
    return steps


class Answers:
    """Answers on their way to `output`, which need not exist. Clear them once it is written."""

    def __init__(self, output: PathLike) -> None:
        self.path = Path(f"{Path(output).resolve()}.answers")

    def steps(self) -> list[list[Decision]]:
        return read_journal(self.path)

    def answer(self, take: Take, label: str | None) -> None:
        step = [Decision(take.name, take.label, label and tidy(label), take.id)]
        with locked(self.path):
            self._save([*self.steps(), step])

    def skip(self, take: Take) -> None:
        self.answer(take, None)

    def undo(self) -> list[Decision]:
        """Take back the last step and return it; it is empty when there was none."""
        with locked(self.path):
            steps = self.steps()
            self._save(steps[:-1])
        return steps[-1] if steps else []

    def about(self, takes: Iterable[Take]) -> dict[str, str | None]:
        """By name, the label of each of `takes` that was answered, or None if skipped."""
        return {take.name: label for take, label in self.of(takes)}

    def of(self, takes: Iterable[Take]) -> list[tuple[Take, str | None]]:
        """The decisions about `takes`, whatever those are called now, oldest first."""
        known: dict[object, Take] = {}
        for take in reversed(list(takes)):
            known[take.id] = known[checksum(take)] = take
        decisions = (decision for step in self.steps() for decision in step)
        return [(found, d.label) for d in decisions if (found := known.get(d.id or d.checksum))]

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)

    def _save(self, steps: list[list[Decision]]) -> None:
        if not steps:
            self.clear()
            return
        with replacing(self.path) as out:
            out.writelines(f"{json.dumps([*map(asdict, step)])}\n".encode() for step in steps)


def checksum(take: Take) -> int:
    """What Handwave 0.1 knew a take by."""
    return zlib.crc32((take.samples + 0).tobytes())  # a spreadsheet drops the sign of -0
