"""A take drawn with text: the path that the hand drew, or else the sensor's traces.

Lines are made of Braille characters, which hold two by four dots each. Colours are ANSI codes,
which `click.echo` leaves out where they would not show.
"""

from collections.abc import Sequence

import click
import numpy as np

from handwave_host.numeric import Floats, Index
from handwave_host.report.hand_path import LEAST_PATH_DEG, Grip, hand_path
from handwave_host.take import STREAM_S, Take

_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])  # of a character, by row and column
_BRAILLE = 0x2800
_SENSORS = (  # the least reach of its traces, so that noise is not drawn large; and their caption
    (0.2, "acceleration ±{:.1f} g"),
    (50, "turning ±{:.0f} °/s"),
)
_COURSE = "green", "cyan", "blue", "magenta", "red"  # of a path, from its start to its end
_AXES = {"x": "red", "y": "green", "z": "blue"}


def draw_take(
    take: Take, grip: Grip | None = None, mirrored: bool = False, width: int = 60, height: int = 14
) -> str:
    """A picture and its caption, in at most `height` lines of `width` characters.

    The least size is 40 by 4. `grip` and `mirrored` are as for `hand_path`.
    """
    width, height = max(width, 40), max(height, 4)
    # Over a stream the integral drifts, and the path would be a scribble.
    path = hand_path(take, mirrored, grip) if take.duration_s <= STREAM_S else None
    if path is None or np.ptp(path, axis=0).max() < LEAST_PATH_DEG:
        return "\n".join(_traces(take, width, height))
    return "\n".join(_path(path, width, height))


def _path(path: Floats, width: int, height: int) -> list[str]:
    spans = np.ptp(path, axis=0)
    room = np.array([2 * width, 4 * (height - 1)]) - 1
    dots = (path - path.min(0) - spans / 2) * [1, -1] * (room / spans.clip(1)).min()
    dots += [-dots[:, 0].min(), room[1] / 2]
    cells = _line(dots, width, height - 1, _COURSE)
    start, end = click.style("●", fg=_COURSE[0]), click.style("■", fg=_COURSE[-1])
    for (x, y), mark in (dots[-1], end), (dots[0], start):
        cells[round(y) // 4][round(x) // 2] = mark
    caption = f"from {start} to {end}, {spans[0]:.0f}° wide, {spans[1]:.0f}° high"
    return [*("".join(row).rstrip() for row in cells), caption]


def _traces(take: Take, width: int, height: int) -> list[str]:
    """A row of panels an axis, and a column a sensor. A sensor's panels share one scale."""
    sensors = np.hsplit(take.samples.astype(float), take.samples.shape[1] // 3)
    columns, rows = width // len(sensors) - 3, (height - 1) // 3
    across = (take.times_s - take.times_s[0]) / (take.duration_s or 1) * (2 * columns - 1)
    lines, caption = [""] * (3 * rows), ""
    for values, (least, scale) in zip(sensors, _SENSORS, strict=False):
        values = values - (values.max(0) + values.min(0)) / 2
        reach = max(least, np.abs(values).max())
        for place, (axis, colour) in enumerate(_AXES.items()):
            down = (1 - values[:, place] / reach) / 2 * (4 * rows - 1)
            panel = _line(np.column_stack([across, down]), columns, rows, [colour])
            for number, row in enumerate(panel):
                name = axis if number == (rows - 1) // 2 else " "
                lines[place * rows + number] += f"{name} {''.join(row)} "
        caption += scale.format(reach).ljust(columns + 2) + " "
    return [line.rstrip() for line in (*lines, caption)]


def _line(dots: Floats, width: int, height: int, colours: Sequence[str]) -> list[list[str]]:
    """Rows of characters with a line through `dots`, which passes through `colours` in turn."""
    along = np.cumsum(np.abs(np.diff(dots, axis=0, prepend=dots[:1])).max(1))
    steps = np.linspace(0, along[-1], int(along[-1]) + 2)
    x, y = (np.interp(steps, along, values).round().astype(int) for values in dots.T)
    bits: Index = np.zeros((height, width), np.intp)
    np.bitwise_or.at(bits, (y // 4, x // 2), _DOTS[y % 4, x % 2])
    shades = np.zeros_like(bits)
    shades[y // 4, x // 2] = np.arange(len(steps)) * len(colours) // len(steps)
    return [
        [
            click.style(chr(_BRAILLE + cell), fg=colours[shade]) if cell else " "
            for cell, shade in zip(*row, strict=True)
        ]
        for row in zip(bits.tolist(), shades.tolist(), strict=True)
    ]
