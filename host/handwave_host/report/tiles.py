"""Small pictures of takes and templates, as the points of polylines in a box 100 wide."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from handwave.table import FRAMES
from handwave_host.learn.distance import ZERO, FeatureArray
from handwave_host.numeric import Floats
from handwave_host.report.exemplars import Exemplar
from handwave_host.report.hand_path import LEAST_PATH_DEG, grip_of, hand_path
from handwave_host.take import ONE_SHOT, POSE, Take

_MOST_POINTS = 80  # of a line; three times as many for a long take
_LONGEST_S = 6.0  # of a take that is drawn: more strokes would blur
_LONGEST_GESTURE_S = 5.0  # a longer take of no known kind repeats or is a stream
_BAND = 30  # the height of one sensor's traces
_PATH_SIZE = 84  # which leaves a margin for the dot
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
    """Draws any take as if it were held as `takes` were."""

    def __init__(self, takes: Sequence[Take], has_gyro: bool, mirrored: bool) -> None:
        self._grip = grip_of(takes) if has_gyro else None
        self._mirrored = mirrored

    def of_take(self, take: Take, kind: str = "") -> Tile:
        """Only a one-shot gesture has a path, and only a pose keeps gravity in its traces."""
        first_s = take.times_s[0] + max(0, take.duration_s - _LONGEST_S) / 2
        shown = (take.times_s >= first_s) & (take.times_s <= first_s + _LONGEST_S)
        samples = take.samples[shown] if shown.any() else take.samples
        accel, gyro = samples[:, :3], samples[:, 3:]
        if kind != POSE:
            accel = accel - accel.mean(0)
        most = _MOST_POINTS * (1 if take.duration_s < _LONGEST_S / 2 else 3)
        traces = _traces([accel, gyro] if self._grip else [accel], most)
        is_one_shot = kind == ONE_SHOT if kind else 0 < take.duration_s <= _LONGEST_GESTURE_S
        return Tile(take, self._path(take) if is_one_shot else [], traces)

    def of_template(self, exemplar: Exemplar, kind: str) -> Tile:
        """The picture of its nearest take, but with the frames of a one-shot template as traces."""
        tile = self.of_take(exemplar.take, kind)
        if kind != ONE_SHOT:
            return tile
        return replace(tile, traces=template_traces(exemplar.template, bool(self._grip)))

    def _path(self, take: Take) -> list[str]:
        path = hand_path(take, self._mirrored, self._grip) if self._grip else None
        if path is None or (extent := np.ptp(path, axis=0).max()) < LEAST_PATH_DEG:
            return []
        middle = (path.min(0) + path.max(0)) / 2
        return _points(50 + (path - middle) * [_PATH_SIZE, -_PATH_SIZE] / extent, _MOST_POINTS)


def template_traces(template: FeatureArray, has_gyro: bool) -> list[str]:
    frames = template[:FRAMES].astype(np.float32) - ZERO
    accel, gyro = frames[:, :3], FAINT[1] * frames[:, 3:]
    return _traces([accel, gyro] if has_gyro else [accel], FRAMES)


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
