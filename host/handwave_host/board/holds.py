"""Cuts takes of a pose, which are the stillness after a motion and not the motion itself."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from handwave_host.board.live import RATE_HZ, Burst, joined
from handwave_host.take import Take

HOLD_S = 2.0
"""How long a pose is held for a take. A shorter rest on the way into it is passed over."""

_STEADY_G = 0.12  # about 7° of tilt, and more than a hand trembles
_LEFT_G = 0.35  # about 20°: a pose must be left this far before it counts as taken up again
_SAME_G = 0.77  # about 45°: a hold further from the first is the device put down between takes
_START_S = 0.5  # of stillness, which shows how the device lies at the start

ELSEWHERE = "That is another posture than the first take's, so it counts as rest."


class HoldCutter:
    """Like TakeCutter, but a take is the first steady HOLD_S after the device has been turned.

    So neither the way that it lay at the start nor one long hold is taken again and again.
    """

    def __init__(self) -> None:
        self._recent: list[Burst] = []
        self._rest_g: NDArray[np.float32] | None = None
        self._pose_g: NDArray[np.float32] | None = None
        self._has_left = False
        self._was_away = self._is_back = False  # from the pose, since the last take

    @property
    def ready(self) -> bool:
        return self._rest_g is not None

    @property
    def moving(self) -> bool:
        """Whether the device has been turned, and a hold is awaited."""
        return self._has_left

    @property
    def holding(self) -> bool:
        """Whether that hold would be a take, and not the device on its way back to rest."""
        return self._has_left and (self._pose_g is None or self._is_back)

    def feed(self, burst: Burst) -> list[Take | str]:
        if self._pose_g is not None and burst.data:
            is_away = bool(np.linalg.norm(burst.samples[-1, :3] - self._pose_g) > _SAME_G)
            self._was_away |= is_away
            self._is_back = self._was_away and not is_away
        if self._rest_g is not None and not self._has_left:
            away_g = np.linalg.norm(burst.samples[:, :3] - self._rest_g, axis=1)
            self._has_left = bool((away_g > _LEFT_G).any())
            return []
        hold = self._steady(burst, HOLD_S if self.ready else _START_S)
        if hold is None:
            return []
        was_ready, mean_g = self.ready, hold.samples[:, :3].mean(axis=0)
        self._rest_g, self._has_left, self._recent = mean_g, False, []
        if not was_ready:
            return []
        if self._pose_g is None:
            self._pose_g = mean_g
        self._was_away = bool(np.linalg.norm(mean_g - self._pose_g) > _SAME_G)
        return [ELSEWHERE if self._was_away else hold]

    def _steady(self, burst: Burst, seconds: float) -> Take | None:
        """The `seconds` that end with `burst`, if the device was held still in them."""
        self._recent = [burst] if burst.lost else [*self._recent, burst]
        start = self._recent[0].first
        if burst.end - start < RATE_HZ * seconds:
            return None
        take = joined([replace(part, first=part.first - start) for part in self._recent])
        del self._recent[0]
        accel_g = take.samples[:, :3]
        wobble_g = np.linalg.norm(accel_g - accel_g.mean(axis=0), axis=1).max()
        return take if wobble_g <= _STEADY_G else None
