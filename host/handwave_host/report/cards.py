"""Takes, tables, trainings and evaluations as small pieces of HTML, for a notebook."""

from collections.abc import Sequence

import numpy as np

from handwave.table import Table
from handwave_host.learn.distance import unpack
from handwave_host.learn.evaluation import Evaluation
from handwave_host.learn.outcome import Training
from handwave_host.numeric import Floats
from handwave_host.report import summary
from handwave_host.report.rendering import environment
from handwave_host.report.tiles import FAINT, Tile, Tiles, template_traces
from handwave_host.tables import inspect_table
from handwave_host.take import Take, by_label, spaced

_MOST_ROWS = 20  # gestures
_ROW = 5  # pictures
_MOST_POINTS = 600  # of one take's trace
_UNITS = "g", "°/s"


def as_card(thing: Sequence[Take] | Take | Table | Training | Evaluation) -> str:
    match thing:
        case Take():
            return _take(thing)
        case Table():
            return _table(thing, None)
        case Training():
            return _table(thing.table, thing)
        case Evaluation():
            return _evaluation(thing)
    return _takes(thing)


def _takes(takes: Sequence[Take]) -> str:
    groups = by_label(takes)
    drawn = {label: spaced(own, _ROW) for label, own in list(groups.items())[:_MOST_ROWS]}
    rows = [(label, len(groups[label]), [*map(_tile, own)]) for label, own in drawn.items()]
    return _render("takes", len(takes), rows, len(groups) - len(rows))


def _take(take: Take) -> str:
    across = 100 * (take.times_s - take.times_s[0]) / (take.duration_s or 1)
    panels = []
    for sensor, values in enumerate(np.hsplit(take.samples, 1 + take.has_gyro)):
        low, high = min(values.min(), -FAINT[sensor]), max(values.max(), FAINT[sensor])
        lines = [_line(across, 100 * (high - axis) / (high - low)) for axis in values.T]
        panels.append((_UNITS[sensor], low, high, lines))
    return _render("take", take, panels, _tile(take).path)


def _line(x: Floats, y: Floats) -> str:
    """Through the extremes of each stretch, so that a long take keeps its peaks."""
    parts = np.array_split(np.arange(len(y)), min(len(y), _MOST_POINTS // 2))
    kept = np.unique([(part[y[part].argmin()], part[y[part].argmax()]) for part in parts])
    return " ".join(f"{x[at]:.2f},{y[at]:.1f}" for at in kept)


def _tile(take: Take) -> Tile:
    return Tiles([take], take.has_gyro, mirrored=False).of_take(take)


def _table(table: Table, training: Training | None) -> str:
    pictures: dict[str, list[list[str]]] = {label: [] for label in table.labels}
    for owner, features in zip(table.one_shot.owners, unpack(table.one_shot.words), strict=True):
        if owner < _MOST_ROWS and len(own := pictures[table.labels[owner]]) < _ROW:
            own.append(template_traces(features, bool(table.has_gyro)))
    return _render("table", inspect_table(table), pictures, training, _MOST_ROWS)


def _evaluation(found: Evaluation) -> str:
    """Of many gestures, the matrix holds those that fare worst."""
    worst = sorted(found.gestures, key=lambda label: found.gestures[label].accuracy)[:_MOST_ROWS]
    rows = [label for label in found.gestures if label in worst]
    answers = {answer for label in rows for answer in found.confusion[label]}
    columns = rows + sorted(answers - set(rows))
    return _render("evaluation", found, rows, columns, " ".join(summary.method(found)))


def _render(macro: str, *arguments: object) -> str:
    return str(getattr(environment().get_template("cards.html").module, macro)(*arguments))
