"""The rows of Handwave's CSV, checked and gathered into takes."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import NamedTuple, NoReturn

import numpy as np
import polars as pl

from handwave.errors import HandwaveError
from handwave_host.numeric import Floats, Longs
from handwave_host.recordings.gravity import gravity_in, is_in_another_unit
from handwave_host.recordings.layout import (
    ACCEL,
    COLUMNS,
    GYRO,
    MAX_PAUSE_S,
    NOTES,
    PARTLY_FILLED,
    TIME,
    named_apart,
    refuse_count,
)
from handwave_host.recordings.sheet import LINE, Sheet
from handwave_host.take import Samples, Take, clamped, gist, kind_named, spaced, tidy
from handwave_host.text import quoted

_BATCH_CHARS = 4_000_000  # of small files that are parsed as one
_FEWEST_SAMPLES = 5  # that show a take's rate
_SLOWEST_STEP_S = 0.2  # well below the lowest rate, so time_s is not in seconds
_COARSEST_TICK_S = 0.04  # of a clock whose repeated times still place the samples well enough
_WEIGHED_TAKES = 20  # of a file, to tell whether it is in g
_HEAVY_G = 5  # no hand keeps this up
_NAME_IT = "If a new take starts here, give it a name of its own under take."


class _Run(NamedTuple):
    """Rows of one take that follow each other. Blank cells of the gyroscope are NaN."""

    lines: Longs
    times_s: Floats
    samples: Samples


@dataclass(eq=False)
class _TakeRows:
    """A take as its rows come in. They need not all stand together."""

    file: str
    notes: dict[str, str] = field(default_factory=dict)
    runs: list[_Run] = field(default_factory=list)

    def add(self, run: _Run, notes: Iterable[str]) -> None:
        self.runs.append(run)
        for key, cell in zip(NOTES, notes, strict=True):
            text = kind_named(cell) if key == "kind" else tidy(cell)
            if text and gist(self.notes.setdefault(key, text)) != gist(text):
                change = f"changes to {quoted(text)} inside a take of {quoted(self.notes[key])}"
                self.refuse(run.lines[0], f"the {key} {change}. {_NAME_IT}")

    def joined(self) -> _Run:
        if len(self.runs) > 1:
            self.runs = [_Run(*map(np.concatenate, zip(*self.runs, strict=True)))]
        return self.runs[0]

    def as_take(self, name: str) -> Take:
        lines, times_s, samples = self.joined()
        steps_s, blank = times_s[1:] - times_s[:-1], np.isnan(samples[:, 3:])
        for bad, their_lines, problem in (
            (steps_s < 0, lines[1:], f"time runs backwards. {_NAME_IT}"),
            (steps_s > MAX_PAUSE_S, lines[1:], f"time jumps by over {MAX_PAUSE_S} s. {_NAME_IT}"),
            (blank != blank[:1, :1], lines, PARTLY_FILLED),
        ):
            if bad.any():
                self.refuse(their_lines[bad.nonzero()[0][0]], problem)
        if len(times_s) >= _FEWEST_SAMPLES and (problem := _unfit_times(steps_s)):
            self.refuse(lines[0], f"{problem}. Convert the file with handwave import --rate HZ.")
        return Take(
            name or Path(self.file).stem,
            times_s,
            clamped(samples[:, :3] if blank.any() else samples),
            origin=f"{self.file}, line {lines[0]}",
            cut_out=(),
            **self.notes,
        )

    def refuse(self, line: int, problem: str) -> NoReturn:
        raise HandwaveError(f"{self.file}, line {line}: {problem}")


@dataclass
class _FileRows:
    """A file's takes as its rows come in."""

    name: str
    line_offset: int
    """Leads from a line of the text that is parsed, which may join many files, to this file's."""
    takes: dict[str, _TakeRows] = field(default_factory=dict)
    latest: str = ""

    def add(self, take: str, run: _Run, notes: Iterable[str]) -> None:
        """Rows without a name continue the take above."""
        take = self.latest = take or self.latest
        if take not in self.takes:
            refuse_count(self.name, len(self.takes) + 1)
            self.takes[take] = _TakeRows(self.name)
        self.takes[take].add(run._replace(lines=run.lines + self.line_offset), notes)

    def as_takes(self) -> list[Take]:
        _check_unit(spaced(list(self.takes.values()), _WEIGHED_TAKES))
        return named_apart([rows.as_take(name) for name, rows in self.takes.items()])


def takes_in(sheet: Sheet) -> list[Take]:
    """The takes as the file stores them, without the edits that Handwave 0.1 left pending."""
    file = _FileRows(sheet.name, 0)
    _gather(sheet, [file], [0])
    return file.as_takes()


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
    # A quote that one file leaves open would swallow the next file.
    if len(sheets) > 1 and not any(sheet.text.count('"') % 2 for sheet in sheets):
        bodies = [sheet.text[sheet.body_start :].removesuffix("\n") + "\n" for sheet in sheets]
        joined = replace(sheets[0], text="".join(bodies), header_start=0, body_start=0)
        lengths = (body.count("\n") for body in bodies[:-1])
        starts = list(accumulate(lengths, initial=joined.header_line + 1))
        files = [
            _FileRows(sheet.name, sheet.header_line + 1 - start)
            for sheet, start in zip(sheets, starts, strict=True)
        ]
        with suppress(HandwaveError):  # parsed alone, the file at fault is named with its own line
            _gather(joined, files, starts)
            return [file.as_takes() for file in files]
    return [takes_in(sheet) for sheet in sheets]


def _gather(sheet: Sheet, files: list[_FileRows], starts: list[int]) -> None:
    """Hand the sheet's rows to the files, each of which starts at one of the lines `starts`."""
    columns = sheet.columns(*COLUMNS)
    axes = ACCEL + _gyro_axes(sheet)
    words = {n: sheet.words(columns[n]) if n in columns else pl.lit("") for n in ("take", *NOTES)}
    changes = [
        pl.col(columns[n]).ne_missing(pl.col(columns[n]).shift()) for n in words if n in columns
    ]
    for block in sheet.rows():
        lines = block[LINE].to_numpy()
        times_s = sheet.numbers(block, columns[TIME])
        readings = [sheet.numbers(block, columns[axis], blanks=axis in GYRO) for axis in axes]
        samples = np.stack(readings, axis=1, dtype=np.float32)
        starts_run = np.diff(np.searchsorted(starts, lines, "right"), prepend=0) > 0
        for change in block.select(changes):
            starts_run |= change.to_numpy()
        first_rows = block.filter(starts_run).select(LINE, **words).iter_rows()
        bounds = pairwise([*np.flatnonzero(starts_run), len(lines)])
        for (line, take, *notes), (start, end) in zip(first_rows, bounds, strict=True):
            run = _Run(lines[start:end], times_s[start:end], samples[start:end])
            files[bisect_right(starts, line) - 1].add(take, run, notes)


def _gyro_axes(sheet: Sheet) -> tuple[str, ...]:
    present = sheet.columns(*GYRO)
    if present and (missing := [name for name in GYRO if name not in present]):
        raise HandwaveError(
            f"{sheet.name}, line {sheet.header_line}: the header lacks {', '.join(missing)}. "
            "Give all three of the gyroscope's columns, or none."
        )
    return GYRO if present else ()


def _unfit_times(steps_s: Floats) -> str:
    if 2 * np.count_nonzero(steps_s > _SLOWEST_STEP_S) > len(steps_s):
        return f"this take's samples are {np.median(steps_s):.3g} seconds apart, going by time_s"
    ticks_s = steps_s[steps_s > 0]
    if 3 * len(ticks_s) < len(steps_s) and (ticks_s > _COARSEST_TICK_S).all():
        return "most of this take's samples repeat the time_s of the one before"
    return ""


def _check_unit(takes: list[_TakeRows]) -> None:
    """Refuses takes in whose g columns gravity reads 9.81, 1,000 or a sensor's counts.

    This cannot wait for the check before training: by then the samples have been clamped.
    """
    accels = {take: take.joined().samples[:, :3].astype(float) for take in takes}
    heavy = [take for take in takes if np.linalg.norm(accels[take], axis=1).mean() > _HEAVY_G]
    if 2 * len(heavy) <= len(takes):
        return
    for take in heavy:
        if (gravity := gravity_in(accels[take])) and is_in_another_unit(gravity):
            take.refuse(
                take.joined().lines[0],
                f"gravity reads {gravity:,.1f}, so {', '.join(ACCEL)} are not in g. "
                "Convert the file with handwave import.",
            )
