"""The rows of Handwave's CSV, checked and gathered into takes."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import NoReturn

import numpy as np
import polars as pl
from numpy.typing import NDArray

from handwave.errors import HandwaveError
from handwave_host.recordings.layout import (
    ACCEL,
    COLUMNS,
    GYRO,
    NOTES,
    TIME,
    named_apart,
    refuse_count,
)
from handwave_host.recordings.sheet import LINE, MEND, Sheet, quoted, tidy
from handwave_host.take import Take

_BATCH_CHARS = 4_000_000
MAX_PAUSE_S = 600
PARTLY_FILLED = f"the gyroscope's cells are only partly filled. {MEND}"
_NAME_IT = "If a new take starts here, give it a name of its own under take."


@dataclass
class _Draft:
    """A take as its runs of rows come in. `shift` leads from their lines to the file's."""

    file: str
    shift: int
    notes: dict[str, str] = field(default_factory=dict)
    runs: list[tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.float32]]] = field(
        default_factory=list
    )

    def refuse(self, line: int, problem: str) -> NoReturn:
        raise HandwaveError(f"{self.file}, line {line + self.shift}: {problem}")

    def note(self, line: int, notes: Iterable[str]) -> None:
        for key, text in zip(NOTES, map(tidy, notes), strict=True):
            if text and self.notes.setdefault(key, text) != text:
                self.refuse(line, f"the {key} changes to {quoted(text)} inside a take. {_NAME_IT}")

    def finish(self, name: str) -> Take:
        lines, times, samples = (
            parts[0] if len(parts) == 1 else np.concatenate(parts)
            for parts in zip(*self.runs, strict=True)
        )
        steps = np.diff(times, prepend=times[0])
        blank = np.isnan(samples[:, 3:])
        for bad, problem in (
            (steps < 0, f"time runs backwards. {_NAME_IT}"),
            (steps > MAX_PAUSE_S, f"time jumps by over {MAX_PAUSE_S} s. {_NAME_IT}"),
            (blank != blank[:1, :1], PARTLY_FILLED),
        ):
            if bad.any():
                self.refuse(lines[bad.nonzero()[0][0]], problem)
        if len(times) >= 5 and np.count_nonzero(steps >= 1) > len(times) / 2:
            self.refuse(
                lines[0],
                "this take's samples are seconds apart. If time_s is in another unit, "
                "rename it and convert the file with handwave import.",
            )
        samples = np.ascontiguousarray(samples[:, :3]) if blank.any() else samples
        origin = f"{self.file}, line {lines[0] + self.shift}"
        return Take(name or Path(self.file).stem, times, samples, origin=origin, **self.notes)


def takes_in(sheet: Sheet) -> list[Take]:
    """The takes as the file stores them, without pending edits."""
    return _gather(sheet, [sheet], [sheet.header_line + 1])[0]


def takes_in_each(sheets: Iterable[Sheet]) -> Iterator[list[Take]]:
    """The same for many files. Small ones with one header are parsed as one, ten times faster."""
    for _, alike in groupby(sheets, lambda sheet: (sheet.header, sheet.separator)):
        batch: list[Sheet] = []
        size = 0
        for sheet in alike:
            size += len(sheet.text)
            if batch and size > _BATCH_CHARS:
                yield from _takes_in_batch(batch)
                batch, size = [], len(sheet.text)
            batch.append(sheet)
        yield from _takes_in_batch(batch)


def _takes_in_batch(sheets: list[Sheet]) -> list[list[Take]]:
    if len(sheets) > 1 and not any(sheet.text.count('"') % 2 for sheet in sheets):
        bodies = [sheet.text[sheet.body_start :] + "\n" for sheet in sheets]
        starts = list(accumulate((body.count("\n") for body in bodies[:-1]), initial=2))
        joined = replace(sheets[0], text="".join(bodies), header_start=0, body_start=0)
        with suppress(HandwaveError):  # alone, the file at fault gets its own name and line
            return _gather(joined, sheets, starts)
    return [takes_in(sheet) for sheet in sheets]


def _gather(joined: Sheet, sheets: list[Sheet], starts: list[int]) -> list[list[Take]]:
    """Each sheet's takes, given the line of `joined` at which its rows start."""
    columns = joined.columns(*COLUMNS)
    if 0 < len(missing := [name for name in GYRO if name not in columns]) < 3:
        raise HandwaveError(
            f"{joined.name}, line {joined.header_line}: the header lacks {', '.join(missing)}. "
            "Give all three of the gyroscope's columns, or none."
        )
    axes = ACCEL if missing else ACCEL + GYRO
    words = {n: joined.words(columns[n]) if n in columns else pl.lit("") for n in ("take", *NOTES)}
    changes = [
        pl.col(columns[n]).ne_missing(pl.col(columns[n]).shift()) for n in words if n in columns
    ]
    drafts: list[dict[str, _Draft]] = [{} for _ in sheets]
    names = [""] * len(sheets)
    for block in joined.rows():
        lines = block[LINE].to_numpy(writable=True)
        times = joined.numbers(block, columns[TIME])
        samples = np.stack(
            [joined.numbers(block, columns[a], a in GYRO) for a in axes], 1, dtype="f4"
        )
        is_head = np.diff(np.searchsorted(starts, lines, "right"), prepend=0) > 0
        for change in block.select(changes):
            is_head |= change.to_numpy()
        heads = block.filter(is_head).select(LINE, **words).iter_rows()
        bounds = pairwise([*np.flatnonzero(is_head), len(lines)])
        for (line, name, *notes), (start, end) in zip(heads, bounds, strict=True):
            file = bisect_right(starts, line) - 1
            name = names[file] = name or names[file]
            if name not in drafts[file]:
                refuse_count(joined.name, len(drafts[file]) + 1)
                shift = sheets[file].header_line + 1 - starts[file]
                drafts[file][name] = _Draft(sheets[file].name, shift)
            drafts[file][name].note(line, notes)
            drafts[file][name].runs.append((lines[start:end], times[start:end], samples[start:end]))
    return [named_apart([draft.finish(name) for name, draft in of.items()]) for of in drafts]
