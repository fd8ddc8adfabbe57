"""The recordings that a reader supplies, and the sheets beside them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from handwave.errors import HandwaveError
from handwave_host.learn.sorting import sort_takes
from handwave_host.recordings import require_takes
from handwave_host.recordings.sheet import read_sheet
from handwave_host.sim.gestures import Span
from handwave_host.take import BACKGROUND, ONE_SHOT, STREAM_S, Take, by_label, gist, tidy
from handwave_host.text import listed

Command = Callable[..., None]

_FEWEST_EACH = 4  # takes of a gesture: three to teach, and one to test


def recordings_option(name: str, description: str) -> Callable[[Command], Command]:
    """An option that may be repeated, and gives the command the takes in those files."""
    return click.option(
        name, multiple=True, type=Path, metavar="DATA", help=description, callback=_read_option
    )


def _read_option(_: click.Context, __: click.Parameter, paths: tuple[Path, ...]) -> list[Take]:
    try:
        return require_takes(paths) if paths else []
    except HandwaveError as error:
        raise click.BadParameter(str(error)) from error


everyday_option = recordings_option("--everyday", "Recordings of motion that must not fire.")


def gestures(source: Path) -> list[Take]:
    """The takes in a file or folder that a person has labelled with a gesture."""
    takes = [take for take in require_takes([source]) if not take.is_inferred]
    return [take for take in takes if take.label not in ("", BACKGROUND)]


def one_shots(source: Path) -> list[Take]:
    """Those of one-shot gestures, without any that are long streams."""
    material = sort_takes(gestures(source))
    takes = [take for take in material.takes if material.kinds.get(take.label) == ONE_SHOT]
    takes = [take for take in takes if take.duration_s <= STREAM_S]
    if not 2 <= len(by_label(takes)) <= len(takes) / _FEWEST_EACH:
        raise HandwaveError(
            f"{source} needs 2 one-shot gestures, with {_FEWEST_EACH} takes of each."
        )
    return takes


def read_marks(source: Path, takes: Sequence[Take]) -> dict[str, list[Span]]:
    """The gestures in each take of NAME.csv, in the order of time, from NAME-marks.csv."""
    sheet = _beside(source, "marks")
    rows = list(_rows(sheet, takes, {"start_s": float, "end_s": float, "label": str}))
    spelled = {gist(tidy(row["label"])): tidy(row["label"]) for row in reversed(rows)}
    marks = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["start_s"]):
        span = Span(row["start_s"], row["end_s"], spelled[gist(tidy(row["label"]))])
        if not span.label or span.end_s <= span.start_s:
            raise HandwaveError(
                f"{sheet}: the mark at {span.start_s} s of {row['take']} needs a label, and an end "
                "after its start."
            )
        marks[row["take"]].append(span)
    return marks


def read_counts(source: Path, takes: Sequence[Take]) -> dict[str, int]:
    """The strokes in each take of NAME.csv, from NAME-counts.csv if there is one."""
    sheet = _beside(source, "counts")
    rows = _rows(sheet, takes, {"count": float}) if sheet.exists() else []
    return {row["take"]: round(row["count"]) for row in rows}


def _beside(source: Path, kind: str) -> Path:
    return source.resolve().with_name(f"{source.resolve().stem}-{kind}.csv")


def _rows(path: Path, takes: Sequence[Take], kinds: dict[str, type]) -> Iterator[dict[str, Any]]:
    """The rows of a sheet that has a column `take`, and these others of numbers or of text."""
    names = ("take", *kinds)
    sheet = read_sheet(path, names, f"Start the sheet with the line {','.join(names)}.")
    for block in sheet.rows():
        cells = block.select(
            **{
                name: sheet.numbers(block, at) if kinds.get(name) is float else sheet.words(at)
                for name, at in sheet.columns(*names).items()
            }
        )
        if unknown := set(cells["take"]) - {take.name for take in takes}:
            raise HandwaveError(
                f"{path} names takes that are not in the recordings: {listed(sorted(unknown))}."
            )
        yield from cells.iter_rows(named=True)
