"""A simulated hand for the virtual board, so that the studio can be tried without hardware."""

import time
from itertools import count
from typing import TYPE_CHECKING

from handwave_host.sim import gestures
from handwave_host.sim.gestures import (
    BACKGROUNDS,
    GESTURES,
    POSES,
    Conditions,
    Ongoing,
    make_stream,
)
from handwave_host.take import BACKGROUND, ONE_SHOT, POSE, REPEATING

if TYPE_CHECKING:
    from handwave_host.sim.virtual_board import VirtualBoard

_RESTING = "flat"  # the pose that the hand comes from and goes back to

MOTIONS = {
    ONE_SHOT: [name for name, gesture in GESTURES.items() if not gesture.roll_deg],
    REPEATING: list(gestures.REPEATING),
    POSE: [name for name in POSES if name != _RESTING],
    BACKGROUND: list(BACKGROUNDS),
}

# The board's sensor has its own offsets, and a fresh grip would be a jolt before each gesture.
_STEADY = Conditions(grip_deg=0, accel_offset=False, gyro_offset_dps=0)
_ONGOING_S = 8.0
_REST_S = 0.6


class SimulatedHand:
    def __init__(self) -> None:
        self._seeds = count(1)
        self._motion, self._until = "", 0.0

    @property
    def performing(self) -> str:
        return self._motion if time.monotonic() < self._until else ""

    def perform(self, board: "VirtualBoard", motion: str) -> None:
        """Each time a little differently. One motion ends before the next is taken on."""
        if not self.performing:
            item = motion if motion in GESTURES or motion in POSES else Ongoing(motion, _ONGOING_S)
            back = [_RESTING] if motion in POSES else []
            script: list[str | Ongoing | float] = [_REST_S, item, _REST_S, *back]
            take = make_stream(script, next(self._seeds), conditions=_STEADY).take
            self._until = time.monotonic() + board.play([take], rest_s=0)
            self._motion = motion
