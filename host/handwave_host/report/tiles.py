"""Small pictures of takes and templates, as the points of polylines in a box 100 wide."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from handwave.table import FRAMES
from handwave_host.learn.distance import FeatureArray
from handwave_host.numeric import Floats
from handwave_host.report.exemplars import Exemplar
from handwave_host.report.hand_path import LEAST_PATH_DEG, grip_of, hand_path
from handwave_host.take import Take

_MOST_POINTS = 80
_LONGEST_S = 6.0  # of a take that is drawn: more strokes would blur
_BAND = 30  # the height of one sensor's traces
FAINT = 0.1, 15.0  # in g and °/s: a sensor's noise is not blown up to look like motion


@dataclass(frozen=True)
class Tile:
    take: Take
    path: list[str]
    """No points where a path would say nothing."""
    traces: list[str]
    """x, y and z of each sensor, in bands one below the other."""

    @property
    def height(self) -> int:
        return _BAND * len(self.traces) // 3


class Tiles:
    def __init__(self, takes: Sequence[Take], has_gyro: bool, mirrored: bool) -> None:
        self._grip = grip_of(takes) if has_gyro else None
        self._mirrored = mirrored

    def of_take(self, take: Take, path: bool = True) -> Tile:
        first_s = take.times_s[0] + max(0, take.duration_s - _LONGEST_S) / 2
        shown = (take.times_s >= first_s) & (take.times_s <= first_s + _LONGEST_S)
        samples = take.samples[shown] if shown.any() else take.samples
        sensors = [samples[:, :3] - samples[:, :3].mean(0), samples[:, 3:]]
        most = _MOST_POINTS * (1 if take.duration_s < _LONGEST_S / 2 else 3)
        traces = _traces(sensors[: 2 if self._grip else 1], most)
        return Tile(take, self._path(take) if path else [], traces)

    def of_template(self, exemplar: Exemplar, path: bool = True) -> Tile:
        """A template keeps no timing to draw a path by, so the path is its nearest take's."""
        traces = template_traces(exemplar.template, bool(self._grip))
        return Tile(exemplar.take, self._path(exemplar.take) if path else [], traces)

    def has_paths(self, takes: Sequence[Take]) -> bool:
        return 2 * sum(bool(self._path(take)) for take in takes) > len(takes)

    def _path(self, take: Take) -> list[str]:
        path = hand_path(take, self._mirrored, self._grip) if self._grip else None
        if path is None or (extent := np.ptp(path, axis=0).max()) < LEAST_PATH_DEG:
            return []
        middle = (path.min(0) + path.max(0)) / 2
        return _points(50 + (path - middle) * [84, -84] / extent, _MOST_POINTS)


def template_traces(template: FeatureArray, has_gyro: bool) -> list[str]:
    frames = template[:FRAMES].astype(np.float32) - 16
    return _traces([frames[:, :3], FAINT[1] * frames[:, 3:]][: 1 + has_gyro], FRAMES)


def _traces(sensors: list[NDArray[np.float32]], most: int) -> list[str]:
    lines = []
    for band, values in enumerate(sensors):
        scale = 0.45 * _BAND / max(np.abs(values).max(), FAINT[band])
        across = np.linspace(0, 100, len(values))
        for axis in values.T:
            down = (band + 0.5) * _BAND - scale * axis
            lines.append(" ".join(_points(np.column_stack([across, down]), most)))
    return lines


def _points(points: Floats, most: int) -> list[str]:
    kept = np.linspace(0, len(points) - 1, min(most, len(points))).round().astype(int)
    return [f"{x:.1f},{y:.1f}" for x, y in points[kept].tolist()]
