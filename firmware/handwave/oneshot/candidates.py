"""The stretches of the stream that may be gestures: each runs from one valley to a later one.

A hand slows between two gestures, even where it does not stop.
"""

from handwave.kernels.humps import ENDED, RIPPLE, STATE_WORDS, TAIL, follow, take_hump
from handwave.stream import Stream
from handwave.table import Table, zeros
from handwave.viper import const

LEAD = const(3)  # samples that belong to a candidate before its first hump, since motion lags
_KEPT = const(20)  # humps; a long gesture on a noisy accelerometer has nearly so many
_PAUSE = const(16)  # samples of calm that no gesture has within it
_LEAD_IN = const(24)  # samples in which a slow gesture may have begun unnoticed
_MEMORY = const(30)  # samples over which the motion before a hump is averaged
_UNSEEN = const(6)  # samples after a start, within which motion was already under way

# A kept hump's words: the four from `take_hump`, and the mean motion before it.
_SAMPLES = const(0)
_SUM = const(1)
_LULL = const(2)
_LULL_SUM = const(3)
_BEFORE = const(4)
_WORDS = const(5)


class Candidates:
    """After each `find`, each `widen` gives a longer candidate that ends at the new valley."""

    def __init__(self, table: Table, stream: Stream) -> None:
        self._stream = stream
        self._state = zeros("I", STATE_WORDS)
        self._humps = zeros("I", _KEPT * _WORDS)
        self._start_level = table.start_level
        # In samples: from under half of the shortest take to half as much again as the longest.
        known = [profile for profile in table.profiles.values() if profile.longest_samples]
        self._shortest = min([profile.shortest_samples * 7 >> 4 for profile in known] or [0])
        longest = max([profile.longest_samples * 3 >> 1 for profile in known] or [0])
        self.longest = min(longest, table.longest_samples)
        self.length = self.motion = 0  # the candidate's samples, and the sum of their motion
        self.ago = 0  # samples since its end
        self.before = 0  # the mean motion before it, but for that of gestures
        self._newest = self._at = 0  # in `_humps`: the latest, and the candidate's first
        self._left = 0  # how many humps `widen` has yet to take in
        self.reset()

    def reset(self, deaf: int = _UNSEEN) -> None:
        """Start afresh. No candidate begins in the next `deaf` samples, unless after a `pause`."""
        for word in range(STATE_WORDS):
            self._state[word] = 0
        self._state[RIPPLE] = self._start_level >> 3
        self.behind = 0  # the samples that `find` has yet to see; the caller adds to it
        self._unexplained = self._known = 0  # a mean of the motion so far, and its samples
        self._count = 0  # of the humps at which a candidate may begin
        self._deaf = deaf

    def pause(self) -> None:
        """No candidate reaches back beyond here."""
        self._count = self._deaf = 0

    def rest(self, motion: int) -> None:
        """Call it instead of `find` while all is calm. It skips what cannot lead into a gesture."""
        if self.behind > _LEAD_IN:
            self._pass(self.behind - _LEAD_IN, (self.behind - _LEAD_IN) * motion)
            self.behind = _LEAD_IN

    def explain(self) -> None:
        """The candidate is taken for a gesture, so its motion casts no doubt on the next."""
        self._unexplained = self.before

    def find(self) -> bool:
        """Follow the stream to its next valley. False if there is none yet."""
        state, behind = self._state, self.behind
        self.behind = follow(0, state, self._stream.ring, self._stream.clock - behind, behind)
        if state[ENDED]:
            self._keep(state[TAIL])
            return True
        return False

    def close(self) -> None:
        """The samples have come to an end, and so has the hump under way."""
        self._keep(0)

    def _keep(self, tail: int) -> None:
        """Keep the hump that has ended. Its last `tail` samples already belong to the next."""
        humps = self._humps
        self._at = self._newest = at = (self._newest + _WORDS) % (_KEPT * _WORDS)
        take_hump(0, self._state, humps, at, tail)
        self._pass(humps[at + _LULL], humps[at + _LULL_SUM])
        humps[at + _BEFORE] = self._unexplained
        lull = humps[at + _LULL]
        if lull >= _PAUSE and humps[at + _LULL_SUM] * 2 < lull * self._start_level:
            self.pause()
        if self._count < _KEPT and not self._deaf:
            self._count += 1
        self._pass(humps[at + _SAMPLES], humps[at + _SUM])
        self._left, self.ago = self._count, self.behind + tail
        self.length = self.motion = 0

    def _pass(self, samples: int, motion: int) -> None:
        """Add samples, and the sum of their motion, to the running mean of unexplained motion."""
        known = self._known
        self._unexplained = (self._unexplained * known + motion) // (known + samples or 1)
        self._known = known + samples if known + samples < _MEMORY else _MEMORY
        self._deaf = self._deaf - samples if self._deaf > samples else 0

    def widen(self, reach: int) -> bool:
        """Take in another hump. False if there is none that begins within `reach` samples."""
        humps = self._humps
        while self._left:
            at = self._at
            if self._left < self._count:
                self.length += humps[at + _LULL]
                self.motion += humps[at + _LULL_SUM]
                self._at = at = (at - _WORDS) % (_KEPT * _WORDS)
            self._left -= 1
            self.length += humps[at + _SAMPLES]
            self.motion += humps[at + _SUM]
            self.before = humps[at + _BEFORE]
            if self.length > self._shortest:
                return self.length <= self.longest and self.ago + self.length <= reach
        return False
