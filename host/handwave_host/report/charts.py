"""The report's charts, as inline SVG. No user's text passes through the plotting library."""

import colorsys
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pygal
from markupsafe import Markup
from numpy.typing import ArrayLike

from handwave_host.learn.evaluation import Evaluation
from handwave_host.learn.evaluation.answers import Answer
from handwave_host.numeric import Index

INK, MUTED, RULE = "#1f2933", "#616e7c", "#e4e7eb"
RIGHT, WRONG, UNTAUGHT = "#1f7a8c", "#c8452d", "#b7791f"

Ticks = Mapping[float, str]

_OCTAVES = np.linspace(-2, 2, 81)  # of the limits, from the table's own
_LIMIT_TICKS: Ticks = {-2: "0.25, strict", -1: "0.5", 0: "1", 1: "2", 2: "4, lenient"}
_LIMITS = "Limits, as a multiple of the table's"


def colours(labels: Sequence[str]) -> dict[str, str]:
    """The golden angle keeps any number of hues apart."""
    hues = (0.54 + 0.382 * np.arange(len(labels))) % 1
    shades = np.array([colorsys.hls_to_rgb(hue, 0.5, 0.55) for hue in hues])
    brightest = np.resize([0.45, 0.53, 0.38], len(labels))  # or greens would fade into the page
    shades *= np.minimum(1, brightest / (shades @ [0.3, 0.59, 0.11]))[:, None]
    codes = np.rint(255 * shades).astype(np.uint8)
    return {label: f"#{code.tobytes().hex()}" for label, code in zip(labels, codes, strict=True)}


def size_chart(found: Evaluation) -> Markup:
    octaves = np.log2([size.templates for size in found.sizes])
    low, high = np.array([size.score.interval() for size in found.sizes]).T
    across = {at: f"{size.templates:,}" for at, size in zip(octaves, found.sizes, strict=True)}
    own = math.log2(found.training.table.template_count)
    chart = _Chart("Templates in the table", across, _shares(min(0.8, low.min())), own)
    chart.line("band", np.r_[octaves, octaves[::-1]], np.r_[low, high[::-1]])
    chart.line("right", octaves, [size.score.accuracy for size in found.sizes], dots=True)
    return chart.svg()


def refusal_chart(found: Evaluation) -> Markup:
    chart = _Chart(_LIMITS, _LIMIT_TICKS, _shares(0), 0)
    right = [answer for answer in found.answers if answer.nearest == answer.take.label]
    wrong = [answer for answer in found.answers if answer.nearest != answer.take.label]
    if found.untaught:
        chart.line("untaught", _OCTAVES, _accepted(found.untaught) / len(found.untaught))
    chart.line("wrong", _OCTAVES, _accepted(wrong) / len(found.answers))
    chart.line("right", _OCTAVES, _accepted(right) / len(found.answers))
    return chart.svg()


def trigger_chart(events: Sequence[Answer], hours: float) -> Markup:
    """Its scale is of log(1 + rate), so that none is on it too."""
    per_hour = _accepted(events) / hours
    decades = math.ceil(math.log10(max(10, per_hour.max())))
    up = {math.log1p(rate): f"{rate:,}" for rate in (0, *(10**n for n in range(decades + 1)))}
    chart = _Chart(_LIMITS, _LIMIT_TICKS, up, 0)
    chart.line("wrong", _OCTAVES, np.log1p(per_hour))
    return chart.svg()


def _accepted(answers: Sequence[Answer]) -> Index:
    return np.searchsorted(np.sort([answer.reach for answer in answers]), 2**_OCTAVES, "right")


def _shares(lowest: float) -> Ticks:
    step = 5 if lowest >= 0.8 else 10 if lowest >= 0.5 else 20
    return {n / 100: f"{n} %" for n in range(int(100 * lowest) // step * step, 101, step)}


class _Chart:
    """Lines between ticks, with a mark at `own`, the table's place. report.css styles them."""

    def __init__(self, title: str, across: Ticks, up: Ticks, own: float) -> None:
        self._kinds: list[str] = []
        self._chart = pygal.XY(
            width=480,
            height=290,
            margin=10,
            margin_right=30,
            css=[],
            js=[],
            no_prefix=True,
            show_legend=False,
            truncate_label=-1,
            x_title=title,
            x_labels=[{"value": at, "label": text} for at, text in across.items()],
            y_labels=[{"value": at, "label": text} for at, text in up.items()],
        )
        self._chart.uuid = ""  # the same evaluation gives the same page
        self.line("own", [own, own], [min(up), max(up)])

    def line(self, kind: str, x: ArrayLike, y: ArrayLike, dots: bool = False) -> None:
        self._kinds.append(kind)
        self._chart.add(kind, [*map(tuple, np.column_stack([x, y]).tolist())], show_dots=dots)

    def svg(self) -> Markup:
        root: Any = self._chart.render_tree()
        for group in root.iter("g"):
            for number, kind in enumerate(self._kinds):
                if f"serie-{number}" in group.get("class", "").split():
                    group.set("class", f"series {kind}")
        [drawing] = root.findall("g")  # without the library's scripts and styles
        inner = pygal.etree.etree.tostring(drawing, encoding="unicode")
        return Markup(
            f'<svg class="chart" viewBox="{root.get("viewBox")}" role="img">{inner}</svg>'
        )
