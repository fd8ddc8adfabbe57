"""Simulated takes and streams of named gestures, for the demo, the starter table and tests.

    takes = make_takes(["circle", "zigzag", "shake"], each=5)
    stream = make_stream([1.0, "circle", 0.5, Ongoing("shake", 6, per_s=3), 1.0], seed=1)

Simulated motion exercises the code. It is no evidence of accuracy on real hands.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from handwave.errors import HandwaveError
from handwave_host.numeric import Floats
from handwave_host.sim import motion
from handwave_host.sim.motion import AHEAD, ASIDE, LIFT, RIGHT, ROLL, STEP_S, UP, steps
from handwave_host.sim.motion import Conditions as Conditions
from handwave_host.take import BACKGROUND, Take

_TYPICAL = Conditions()


@dataclass(frozen=True)
class _OneShot:
    seconds: float
    strokes: list[Floats]
    roll_deg: float = 0  # how the device is held before, during and after
    again_after_s: float = 0


@dataclass(frozen=True)
class _Rhythm:
    per_s: float
    harmonics: dict[int, tuple[float, float, float, float]]  # by column, as in `motion.repeat`


class _Part(NamedTuple):
    """A stretch of a path. Rest has no label, and only a repeating gesture counts strokes."""

    path: Floats
    label: str = ""
    strokes: int = 0


def _drawn(points: Floats) -> Floats:
    """Points to the right and up, as rows of a path."""
    return np.pad(points, ((0, 0), (0, 4)))


def _lines(*corners: tuple[float, float]) -> list[Floats]:
    """Straight strokes through corners, in degrees to the right and up."""
    return [_drawn(np.array(ends, float)) for ends in pairwise([(0, 0), *corners])]


def _arc(radius_deg: float, start: float, end: float) -> list[Floats]:
    """One round stroke between two hours of a clock face."""
    angles = np.linspace(start, end, 400) * np.pi / 6
    return [_drawn(radius_deg * np.column_stack([np.sin(angles), np.cos(angles)]))]


def _eight(width_deg: float, height_deg: float, across: int, down: int) -> list[Floats]:
    angles = np.linspace(0, 2 * np.pi, 400)
    return [_drawn(np.sin(np.outer(angles, [across, down])) * [width_deg / 2, height_deg / 2])]


def _along(column: int, *stops: float) -> list[Floats]:
    return [np.outer(ends, np.eye(6)[column]) for ends in pairwise([0, *stops])]


GESTURES = {
    "circle": _OneShot(1.2, _arc(20, 0, 12)),
    "triangle": _OneShot(1.2, _lines((22, -38), (-22, -38), (0, 0))),
    "zigzag": _OneShot(1.3, _lines((40, 0), (0, -35), (40, -35), (0, 0))),
    "check": _OneShot(0.9, _lines((12, -16), (40, 30), (42, 0))),
    "square": _OneShot(1.5, _lines((35, 0), (35, -35), (0, -35), (0, 0))),
    "swipe_left": _OneShot(0.5, _lines((-60, 0))),
    "swipe_right": _OneShot(0.5, _lines((60, 0))),
    "swipe_up": _OneShot(0.8, _lines((0, 45), (0, 0))),
    "swipe_down": _OneShot(0.8, _lines((0, -45), (0, 0))),
    "flick": _OneShot(0.5, _lines((0, 14), (0, -14), (0, 0))),
    "twist": _OneShot(0.9, _along(ROLL, 70, -50, 0)),
    "push": _OneShot(0.8, _along(AHEAD, 0.28, 0)),
    "pull": _OneShot(0.8, _along(AHEAD, -0.28, 0)),
    "lift": _OneShot(0.9, _along(LIFT, 0.3, 0)),
    "slide": _OneShot(0.9, _along(ASIDE, 0.3, 0)),
    "arch": _OneShot(0.8, _arc(25, 9, 15)),
    "eight": _OneShot(1.7, _eight(26, 48, 2, 1)),
    "infinity": _OneShot(1.7, _eight(56, 24, 1, 2)),
    "spiral": _OneShot(1.8, _arc(22, 0, -12) + _arc(11, 0, -12)),
    "star": _OneShot(1.7, _lines((14, 42), (28, 0), (-8, 26), (36, 26), (0, 0))),
    "heart": _OneShot(
        1.6, _lines((-22, 28)) + _arc(11, 9, 15) + _arc(11, 9, 15) + _lines((-22, -28))
    ),
    "cross": _OneShot(1.2, _lines((-35, -35), (0, -35), (-35, 0))),
    "letter_a": _OneShot(0.8, _lines((16, 42), (32, 0))),
    "letter_b": _OneShot(1.6, _lines((0, 48)) + _arc(12, 0, 6) + _arc(12, 0, 6)),
    "letter_d": _OneShot(1.1, _lines((0, 42)) + _arc(21, 0, 6)),
    "letter_l": _OneShot(1.2, _lines((0, -42), (30, -42), (0, 0))),
    "letter_m": _OneShot(1.3, _lines((5, 40), (22, 12), (39, 40), (44, 0))),
    "letter_n": _OneShot(1.4, _lines((0, 40), (32, 0), (32, 40), (0, 0))),
    "letter_s": _OneShot(1.6, _arc(12, 2, -6) + _arc(12, 0, 8) + _lines((21, 36))),
    "letter_v": _OneShot(0.8, _lines((18, -42), (36, 0))),
    "letter_w": _OneShot(1.3, _lines((12, -38), (24, -8), (36, -38), (48, 0))),
    # These differ from another only in size, direction or tilt.
    "small_circle": _OneShot(1.2, _arc(10, 0, 12)),
    "large_circle": _OneShot(1.2, _arc(32, 0, 12)),
    "circle_back": _OneShot(1.2, _arc(20, 12, 0)),
    "tilt_left": _OneShot(1.0, _along(ROLL, -55, 0)),
    "tilt_right": _OneShot(1.0, _along(ROLL, 55, 0)),
    "push_on_side": _OneShot(0.8, _along(AHEAD, 0.28, 0), roll_deg=90),
    "push_face_down": _OneShot(0.8, _along(AHEAD, 0.28, 0), roll_deg=180),
    # These are very short.
    "tap": _OneShot(0.12, _along(LIFT, -0.006, 0)),
    "double_tap": _OneShot(0.12, _along(LIFT, -0.006, 0), again_after_s=0.1),
}
"""The one-shot gestures, by label."""

REPEATING = {
    "shake": _Rhythm(3.5, {AHEAD: (0, 0.035, 0, 0.002), UP: (0, 3, 0, 0)}),
    "wave": _Rhythm(1.8, {RIGHT: (0, 20, 0, 0), ROLL: (0, 14, 0, 0), UP: (0, 0, -1, 0)}),
    "stir": _Rhythm(1.4, {AHEAD: (0.07, 0, 0, 0), ASIDE: (0, 0.07, 0, 0), ROLL: (0, 6, 0, 0)}),
    "squat": _Rhythm(0.5, {LIFT: (-0.25, 0, 0.02, 0), UP: (14, 0, 0, 0)}),
    "hammer": _Rhythm(2.2, {UP: (14, 0, 0, 2.5)}),
    "wring": _Rhythm(2.0, {ROLL: (0, 40, 0, 0)}),
}
"""The repeating gestures, by label. A stroke of one is a whole cycle, there and back."""

POSES = {
    "flat": (0, 0),
    "face_down": (0, 180),
    "pointing_up": (90, 0),
    "pointing_down": (-90, 0),
    "on_left_side": (0, -90),
    "on_right_side": (0, 90),
    "raised": (45, 0),
}
"""The poses, by label: degrees up, and of roll."""

_POSE_S = 2.0  # for which a take holds one
_TURN_S, _SETTLE_S = 2.0, 1.0  # for the hand to change its hold, and to rest before it goes on

BACKGROUNDS = ("walking", "fidgeting", "restless")
"""Everyday motion: a rhythm, small moves between lulls, and large ones that never stop."""

_WALKING = _Rhythm(
    0.9, {UP: (0, 16, 0, 0), RIGHT: (0, 7, 0, 0), ROLL: (4, 0, 0, 0), LIFT: (0, 0, 0.02, 0)}
)
_WIDEST_SHIFT_M, _WIDEST_TURN_DEG = 0.35, 70  # of a stroke, from its middle
_ROAMING = np.array([16, 12, 20, 0.05, 0.04, 0.04])  # rms


@dataclass(frozen=True)
class Ongoing:
    """A repeating gesture or a background that lasts `seconds`.

    `per_s` is in strokes a second, and is adjusted so that a whole number fit. Without it, the
    pace is near the motion's usual one.
    """

    label: str
    seconds: float = 10.0
    per_s: float | None = None


@dataclass(frozen=True)
class Span:
    """What really happened in a part of a stream. `count` is a repeating gesture's strokes."""

    start_s: float
    end_s: float
    label: str
    count: int = 0


@dataclass(frozen=True)
class Stream:
    take: Take
    truth: list[Span]


def make_takes(
    labels: Iterable[str | Ongoing],
    each: int,
    seed: int = 0,
    rate_hz: float = 100,
    conditions: Conditions = _TYPICAL,
    rest_s: float = 0.4,
) -> list[Take]:
    """`each` labelled takes of every label in turn, with rest at both ends and a fresh grip.

    The takes of one seed share a sensor. A take does not depend on what else is asked for.
    """
    takes = []
    rest = _still(rest_s)
    for item in labels:
        name = item if isinstance(item, str) else item.label
        for number in range(1, each + 1):
            random = RandomState([seed, zlib.crc32(name.encode()), number])
            path, label, _ = _perform(item, conditions, random)
            path = _join([rest, path, rest])
            path += _posture(item)
            sensed = motion.sense(path, rate_hz, conditions, random, RandomState(seed))
            takes.append(Take(f"{name}-{seed}-{number}", *sensed, label=label))
    return takes


def make_stream(
    script: Iterable[str | Ongoing | float],
    seed: int = 0,
    rate_hz: float = 100,
    conditions: Conditions = _TYPICAL,
) -> Stream:
    """One unbroken, unlabelled take of a script's motions. A number is that many seconds of rest.

    Before a pose, or a gesture that holds the device differently, the hand turns it and settles.
    The truth lists that turn as background.
    """
    random = RandomState([seed, 0])
    parts = [_Part(np.zeros((2, 6)))]
    posture = np.zeros(6)
    for item in script:
        if not isinstance(item, str | Ongoing):
            parts.append(_Part(_still(item)))
            continue
        if (change := _posture(item) - posture).any():
            turn = np.outer(motion.ease(np.linspace(0, 1, steps(_TURN_S))), change)
            parts += [_Part(turn, BACKGROUND), _Part(_still(0 if item in POSES else _SETTLE_S))]
            posture += change
        parts.append(_perform(item, conditions, random))

    paths = [part.path for part in parts]
    edges_s = (np.cumsum([0, *map(len, paths)]) * STEP_S).tolist()
    truth = [
        Span(start_s, end_s, part.label, part.strokes)
        for (start_s, end_s), part in zip(pairwise(edges_s), parts, strict=True)
        if part.label
    ]
    sensed = motion.sense(_join(paths), rate_hz, conditions, random, RandomState(seed))
    return Stream(Take(f"stream-{seed}", *sensed), truth)


def _perform(item: str | Ongoing, conditions: Conditions, random: RandomState) -> _Part:
    if isinstance(item, str):
        if gesture := GESTURES.get(item):
            return _Part(_one_shot(gesture, conditions, random), item)
        if item in POSES:
            return _Part(_still(_POSE_S), item)
        item = Ongoing(item)
    if item.label in REPEATING:
        return _repeat(REPEATING[item.label], item, conditions, random)
    if item.label == "walking":
        return _Part(_repeat(_WALKING, item, conditions, random).path, BACKGROUND)
    if item.label not in BACKGROUNDS:
        raise HandwaveError(
            f"The simulator cannot perform {item.label!r} that way. Its one-shot gestures are "
            f"{', '.join(GESTURES)}; its ongoing ones are {', '.join([*REPEATING, *BACKGROUNDS])}; "
            f"its poses are {', '.join(POSES)}."
        )
    n = steps(item.seconds)
    path = motion.wander(n, 6, 0.1, 1, random) + 0.15 * motion.wander(n, 6, 1, 3, random)
    if item.label == "fidgeting":
        path *= 0.4 * motion.ease(0.3 + 0.5 * motion.wander(n, 1, 0, 0.4, random))
    return _Part(path * _ROAMING * conditions.size * motion.fade(n, 0.6), BACKGROUND)


def _one_shot(gesture: _OneShot, conditions: Conditions, random: RandomState) -> Floats:
    path = motion.one_shot(gesture.strokes, gesture.seconds, conditions, random)
    if not gesture.again_after_s:
        return path
    gap = _still(gesture.again_after_s * random.uniform(0.7, 1.3))
    return _join([path, gap, motion.one_shot(gesture.strokes, gesture.seconds, conditions, random)])


def _repeat(rhythm: _Rhythm, item: Ongoing, conditions: Conditions, random: RandomState) -> _Part:
    pace = conditions.speed * np.exp(0.08 * conditions.variation * random.randn())
    per_s = item.per_s or rhythm.per_s * pace
    count = max(1, round(per_s * item.seconds))
    harmonics = np.array([rhythm.harmonics.get(column, (0, 0, 0, 0)) for column in range(6)]).T
    # Faster strokes are shorter, and slower ones longer as far as the arm reaches.
    shift_m, turn_deg = np.abs(harmonics[:, AHEAD:]).max(), np.abs(harmonics).max()
    reach = min(_WIDEST_SHIFT_M / max(shift_m, 1e-9), _WIDEST_TURN_DEG / turn_deg)
    size = min((rhythm.per_s / per_s) ** 1.5, reach)
    path = motion.repeat(harmonics * size, count, item.seconds, conditions, random)
    return _Part(path, item.label, count)


def _still(seconds: float) -> Floats:
    return np.zeros((steps(seconds), 6))


def _posture(item: str | Ongoing) -> Floats:
    """How the device is held for `item`, as a row of a path."""
    row = np.zeros(6)
    if isinstance(item, str):
        row[[UP, ROLL]] = (0, GESTURES[item].roll_deg) if item in GESTURES else POSES.get(item, 0)
    return row


def _join(paths: list[Floats]) -> Floats:
    """Paths end to end, each going on from the pose that the one before left."""
    return np.cumsum(np.vstack([np.diff(path, axis=0, prepend=0) for path in paths]), axis=0)
