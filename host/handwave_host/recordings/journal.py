"""What a person decides about takes, saved at once beside a file that is slow to rewrite.

A decision names a take by its name and a checksum of its samples, so it never lands on another
take after the file was changed elsewhere.
"""

import json
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.files import PathLike, replacing
from handwave_host.recordings.sheet import read_bytes
from handwave_host.take import GIVEN, Take, gist, tidy

_LOCK_WAIT_S = 120


@dataclass(frozen=True)
class Decision:
    take: str
    checksum: int
    was: str
    label: str | None  # None deletes the take, or skips the question

    def is_about(self, take: Take) -> bool:
        return (self.take, self.checksum) == (take.name, checksum(take))


class Journal:
    """Steps of one or more decisions, a line of JSON each. It keeps nothing in memory."""

    def __init__(self, file: PathLike, suffix: str) -> None:
        self.file = Path(file)
        self.path = Path(f"{self.file.resolve()}{suffix}")

    def steps(self) -> list[list[Decision]]:
        steps = []
        for line in read_bytes(self.path).splitlines() if self.path.exists() else []:
            with suppress(ValueError, TypeError, RecursionError):  # a torn line
                step = [Decision(**decision) for decision in json.loads(line)]
                if all(isinstance(d.take, str) and isinstance(d.label, str | None) for d in step):
                    steps.append(step)
        return steps

    def undo(self) -> list[Decision]:
        """Take back the last step and return it; it is empty when there was none."""
        with locked(self.file):
            *kept, last = self.steps() or [[]]
            self._save(kept)
        return last

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)

    def _add(self, takes: Iterable[Take], label: str | None) -> None:
        label = label and tidy(label)
        step = [Decision(take.name, checksum(take), take.label, label) for take in takes]
        with locked(self.file):
            self._save([*self.steps(), step])

    def _save(self, steps: list[list[Decision]]) -> None:
        if not steps:
            self.clear()
            return
        with replacing(self.path) as out:
            out.writelines(f"{json.dumps([*map(asdict, step)])}\n".encode() for step in steps)


class Answers(Journal):
    """Answers on their way to `output`, which need not exist. Clear them once it is written."""

    def __init__(self, output: PathLike) -> None:
        super().__init__(output, ".answers")

    def answer(self, take: Take, label: str) -> None:
        self._add([take], label)

    def skip(self, take: Take) -> None:
        self._add([take], None)

    def about(self, takes: Iterable[Take]) -> dict[str, str | None]:
        """The label of each of `takes` that was answered, or None if skipped, oldest first."""
        named = {take.name: take for take in takes}
        decisions = (decision for step in self.steps() for decision in step)
        return {d.take: d.label for d in decisions if d.take in named and d.is_about(named[d.take])}


class Edits(Journal):
    """Relabels and deletions that `read_takes` shows at once and `fold_edits` writes to `file`.

    Pass takes as `read_takes(file)` last gave them. Each call is one step to undo.
    """

    def __init__(self, file: PathLike) -> None:
        super().__init__(file, ".edits")

    def relabel(self, takes: Iterable[Take], label: str) -> None:
        self._add(takes, label)

    def delete(self, takes: Iterable[Take]) -> None:
        self._add(takes, None)

    def withdraw(self, step: list[Decision]) -> None:
        """Undo `step`, which need not be the last."""
        with locked(self.file):
            steps = self.steps()[::-1]
            if step not in steps:
                raise HandwaveError(
                    f"Another command has written that change into {self.file.name}, so it can no "
                    "longer be undone."
                )
            steps.remove(step)
            self._save(steps[::-1])


def edited(takes: list[Take], steps: list[list[Decision]]) -> tuple[list[Take], list[Decision]]:
    """One file's takes after the steps, and the decisions that a change to the file overruled."""
    named = {take.name: take for take in takes}
    overruled = []
    for decision, many in ((decision, len(step) > 1) for step in steps for decision in step):
        take, label = named.get(decision.take), decision.label
        expected = {gist(text) for text in (decision.was, label) if text is not None}
        if not take or not decision.is_about(take) or gist(take.label) not in expected:
            overruled.append(decision)
        elif label is None:
            del named[take.name]
        else:
            # Renaming many at once, as a whole gesture, does not vouch for each of them.
            source = take.label_source if many else take.label_source and GIVEN
            source = source if label else ""
            named[take.name] = replace(take, label=label, label_source=source)
    return list(named.values()), overruled


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Keep Handwave's other threads and processes from changing `file` or its journals."""
    from filelock import FileLock, Timeout  # slow to import, and reading needs no lock

    name = f"handwave-{zlib.crc32(bytes(file.resolve())):08x}.lock"
    try:
        with FileLock(Path(tempfile.gettempdir(), name), timeout=_LOCK_WAIT_S):
            yield
    except Timeout as error:
        raise HandwaveError(f"Another Handwave is writing {file}. Let it finish.") from error


def checksum(take: Take) -> int:
    return zlib.crc32((take.samples + 0).tobytes())  # a spreadsheet drops the sign of -0
