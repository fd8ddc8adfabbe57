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
from handwave_host.numeric import Floats, Longs
from handwave_host.recordings.gravity import gravity_in, unit_by_gravity
from handwave_host.recordings.layout import (
    ACCEL,
    COLUMNS,
    GYRO,
    NOTES,
    RANGE,
    TIME,
    named_apart,
    refuse_count,
)
from handwave_host.recordings.sheet import LINE, MEND, Sheet, quoted
from handwave_host.take import Take, gist, kind_named, spaced, tidy

_BATCH_CHARS = 4_000_000
MAX_PAUSE_S = 600
_SLOWEST_STEP_S = 0.2
_COARSEST_TIME_S = 0.04
_HEAVY_G = 5  # no hand keeps this up
PARTLY_FILLED = f"the gyroscope's cells are only partly filled. {MEND}"
_NAME_IT = "If a new take starts here, give it a name of its own under take."


@dataclass(eq=False)
class _Draft:
    """A take as its runs of rows come in. `shift` leads from their lines to the file's."""

    file: str
    shift: int
    notes: dict[str, str] = field(default_factory=dict)
    runs: list[tuple[Longs, Floats, NDArray[np.float32]]] = field(default_factory=list)

    def refuse(self, line: int, problem: str) -> NoReturn:
        raise HandwaveError(f"{self.file}, line {line + self.shift}: {problem}")

    def note(self, line: int, notes: Iterable[str]) -> None:
        for key, text in zip(NOTES, map(tidy, notes), strict=True):
            text = kind_named(text) if key == "kind" else text
            if text and gist(self.notes.setdefault(key, text)) != gist(text):
                change = f"changes to {quoted(text)} inside a take of {quoted(self.notes[key])}"
                self.refuse(line, f"the {key} {change}. {_NAME_IT}")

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
        if len(times) >= 5 and (problem := _unfit_times(steps[1:])):
            self.refuse(lines[0], f"{problem}. Convert the file with handwave import --rate HZ.")
        samples = samples[:, :3] if blank.any() else samples
        samples = samples.clip(-RANGE[: samples.shape[1]], RANGE[: samples.shape[1]])
        origin = f"{self.file}, line {lines[0] + self.shift}"
        return Take(
            name or Path(self.file).stem, times, samples, origin=origin, cut_out=(), **self.notes
        )


def _unfit_times(steps_s: Floats) -> str:
    if 2 * np.count_nonzero(steps_s > _SLOWEST_STEP_S) > len(steps_s):
        return f"this take's samples are {np.median(steps_s):.3g} seconds apart, going by time_s"
    ticks_s = steps_s[steps_s > 0]
    if 3 * len(ticks_s) < len(steps_s) and (ticks_s > _COARSEST_TIME_S).all():
        return "most of this take's samples repeat the time_s of the one before"
    return ""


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
    for of in drafts:
        _check_unit(list(of.values()))
    return [named_apart([draft.finish(name) for name, draft in of.items()]) for of in drafts]


def _check_unit(drafts: list[_Draft]) -> None:
    """Refuses a file in whose g columns gravity reads 9.81, 1,000 or a sensor's counts."""
    pulls = {
        draft: np.vstack([samples[:, :3] for *_, samples in draft.runs], dtype=float)
        for draft in spaced(drafts, 20)
    }
    heavy = [d for d, accel in pulls.items() if np.linalg.norm(accel, axis=1).mean() > _HEAVY_G]
    for draft in heavy if 2 * len(heavy) > len(pulls) else ():
        gravity = gravity_in(pulls[draft]) or 0
        if unit_by_gravity(gravity) not in ("", "g") or 1000 < gravity < 20_000:
            draft.refuse(
                draft.runs[0][0][0],
                f"gravity reads {gravity:,.1f}, so {', '.join(ACCEL)} are not in g. "
                "Convert the file with handwave import.",
            )
