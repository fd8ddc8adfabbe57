"""An evaluation as one HTML file, which needs no network and runs no script."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from handwave_host.files import PathLike, refuse_other_kind, replacing
from handwave_host.learn.evaluation import Evaluation, Suspect
from handwave_host.learn.evaluation.suspects import CLIPPED, KINDS
from handwave_host.report import summary
from handwave_host.report.exemplars import exemplars
from handwave_host.report.rendering import environment
from handwave_host.report.tiles import Tile, Tiles
from handwave_host.tables import inspect_table
from handwave_host.take import BACKGROUND, REPEATING, by_label, spaced

_ROW = 8  # tiles, or half as many of a repeating gesture's wider ones
_MOST_TEMPLATES = 2 * _ROW  # drawn of one gesture
_MOST_SUSPECTS = 12  # drawn of one kind; the rest are listed
_FIRST_HUE, _GOLDEN_ANGLE = 215, 137.5  # in degrees: this step keeps any number of hues apart


@dataclass(frozen=True)
class _Gesture:
    label: str
    kind: str
    hue: float
    take_count: int
    template_count: int
    takes: list[Tile]
    templates: list[Tile]
    typical: Tile

    @property
    def has_paths(self) -> bool:
        """Whether most of its takes draw a path. If not, all are shown as traces."""
        return 2 * sum(bool(tile.path) for tile in self.takes) > len(self.takes)


def write_report(
    path: PathLike, found: Evaluation, title: str = "Takes", mirrored: bool = False
) -> None:
    """Write an evaluation as one HTML page. `mirrored` flips the paths from left to right."""
    refuse_other_than_page(path)
    html = as_html(found, title, mirrored)
    with replacing(path) as out:
        out.write(html.encode(errors="replace"))


def refuse_other_than_page(path: PathLike) -> None:
    refuse_other_kind(path, lambda start: b"<html" in start.lower(), "a report", "report.html")


def as_html(found: Evaluation, title: str, mirrored: bool = False) -> str:
    """`title` names the recordings."""
    table = found.training.table
    about = inspect_table(table)
    performed = [take for take in found.takes if take.label != BACKGROUND]
    tiles = Tiles(performed, bool(table.has_gyro), mirrored)

    drawn: list[tuple[Suspect, Tile]] = []
    listed: list[Suspect] = []
    for kind in KINDS:
        suspects = [suspect for suspect in found.suspects if suspect.kind == kind]
        listed += suspects[_MOST_SUSPECTS:]
        drawn += [
            (suspect, tiles.of_take(suspect.take, found.kinds.get(suspect.take.label, "")))
            for suspect in suspects[:_MOST_SUSPECTS]
        ]

    template = environment().get_template("report.html")
    return template.render(
        title=title,
        found=found,
        table=table,
        about=about,
        gestures={gesture.label: gesture for gesture in _gestures(found, about, tiles)},
        drawn=drawn,
        listed=listed,
        summary=summary,
    )


def _gestures(found: Evaluation, about: dict[str, Any], tiles: Tiles) -> Iterator[_Gesture]:
    # A clipped take is still a fair picture of its gesture.
    doubted = {suspect.take.name for suspect in found.suspects if suspect.kind != CLIPPED}
    template_counts = {gesture["label"]: gesture["templates"] for gesture in about["gestures"]}
    takes_of = by_label(take for take in found.takes if take.label != BACKGROUND)
    labels = sorted(template_counts.keys() & takes_of.keys(), key=str.casefold)
    for number, label in enumerate(labels):
        takes, kind = takes_of[label], found.kinds[label]
        sound = [take for take in takes if take.name not in doubted] or takes
        examples = spaced(sound, _ROW // 2 if kind == REPEATING else _ROW)
        nearest = exemplars(found.training.table, takes, kind == REPEATING)[:_MOST_TEMPLATES]
        yield _Gesture(
            label,
            kind,
            hue=(_FIRST_HUE + _GOLDEN_ANGLE * number) % 360,
            take_count=len(takes),
            template_count=template_counts[label],
            takes=[tiles.of_take(take, kind) for take in examples],
            templates=[tiles.of_template(exemplar, kind) for exemplar in nearest],
            typical=tiles.of_take(nearest[0].take if nearest else examples[0], kind),
        )
