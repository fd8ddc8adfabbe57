"""Decides, as samples come, which stretches of the stream are one-shot gestures.

A candidate that matches a template is held for a while, in case a better match over the same motion
follows. Motion just before or after it, which no other gesture explains, lowers its limit as the
doubts in `doubts` do. When a pause ends a stretch of motion, the whole stretch is tried as well.

Times are in samples. `python -m benchmarks.streams` measures what these numbers trade.
"""

from handwave.event import AMID_MOTION, TOO_LONG, Event
from handwave.kernels.humps import total
from handwave.kernels.search import FAR
from handwave.kernels.stream import CLOCK_MASK
from handwave.oneshot.candidates import LEAD, Candidates
from handwave.oneshot.doubts import doubt
from handwave.oneshot.features import Features
from handwave.oneshot.pauses import Pauses
from handwave.stream import SAMPLE_MS
from handwave.table import NO_PROFILE, Table
from handwave.table.classifier import Classifier
from handwave.table.search import Search
from handwave.viper import const

_STEP = const(4)  # from one decision to the next in motion, and half that just after a match
_HELD = const(5)  # matches at most; the last place is for the whole of a stretch
_SPARE = const(_HELD)  # the place in the list of the match that is being tried
_LONG_AGO = const(1024)

# Each sample earns a credit and each search costs some, which bounds the work at about 11 searches
# a second. The less is left, the clearer a candidate must stand out from the motion before it.
_CREDIT = const(56)
_PRICE = const(3)  # and one more for every 32 samples
_MOST_BEFORE_Q4 = const(24)  # with full credit: the motion before, over the candidate's own

# Shares of the limit. A match is worth its motion, times how far it lies within the first.
_WORTHLESS_Q6 = const(84)
_SURE_Q4 = const(12)  # a match beyond this waits for a calm, or for any longer gesture

# The doubt from the motion around a match.
_BEFORE_Q4 = const(10)  # if there is as much motion before it as within it
_AFTER_Q4 = const(20)  # the same after it
_COMING_TO_REST_Q4 = const(7)  # of its own motion: this much after it casts no doubt
_AFTER = const(16)  # samples over which that is measured; those yet to come count as motion
_ALERT = const(240)  # for so long after a gesture, if no calm comes, that doubt is a quarter

_STOPPED = const(11)  # 48ths of a match's motion, and one more a sample: under it, the hand rests
_STANDS_OUT = const(8)  # times the floor: amid motion, only a peak this high gives a refusal
_GIVE_UP = const(100)  # how long a doubtful match waits for another to explain the motion after it


class Match(Event):
    """A candidate and its verdict, before the motion around it is taken into account."""

    def __init__(self) -> None:
        super().__init__()
        self.ago = self.length = 0  # the samples since its end, and its own
        self.motion = 0  # its mean; 0 for the whole of a stretch, which has no motion around it
        self.worth = 0
        self.before = 0  # the doubt from the motion before it
        self.sure = False  # whether it is well within its limit
        self.ended = False  # whether a calm has followed


class Spotter:
    """Call `advance` after each step of `cuts`, and `drop` each event that `decide` gives.

    With `marked`, the only candidates are the stretches that `cuts` finds.
    """

    def __init__(
        self,
        table: Table,
        cuts: Pauses,
        search: type[Search],
        marked: bool,
        earlier: "Spotter | None",
    ) -> None:
        self.features: Features = earlier.features if earlier else Features()
        self._table, self._cuts, self._stream = table, cuts, cuts.stream
        templates = table.one_shot
        self._classifier = Classifier(table, templates, search(templates, table.metric, table.k))
        self._candidates = Candidates(table, cuts.stream)
        self._spots = bool(templates) and not marked  # whether it looks between the pauses
        self._ceiling = max([table.limit(owner) for owner in templates.owners] or [0])
        self._matches: list[Match] = (
            earlier._matches if earlier else [Match() for _ in range(_SPARE + 1)]
        )
        self.reset()

    def reset(self) -> None:
        self._candidates.reset()
        self.held = 0  # how many of `_matches` are held, oldest first
        self.wait = self._step = self._cuts.wait  # what is left of this step, and all of it
        self._credit = _CREDIT
        self._free = _LONG_AGO  # samples since the end of the last match that was decided
        self._heard = _LONG_AGO  # samples since the end of the last gesture
        self._strokes = False  # whether that was a repeating one
        self._alert = False  # whether the motion has gone on since then

    def gap(self) -> None:
        """Samples were lost. What follows may be the rest of a gesture, and what is held a part."""
        self._pass()
        self._candidates.reset(self._candidates.longest)
        while self.held and not self._matches[self.held - 1].ended:
            self.held -= 1

    def hear(self, ago: int, strokes: bool) -> None:
        """A gesture ended so many samples ago, or with `strokes` a repeating one's last stroke."""
        # Between two steps, the result would depend on the bursts.
        if self.wait == self._step and ago <= self._heard:
            self._heard, self._strokes, self._alert = ago, strokes, True

    def advance(self, count: int) -> None:
        cuts, candidates = self._cuts, self._candidates
        self.wait = count = self.wait - count
        if count and not cuts.ended:
            return
        self._pass()
        calm = cuts.floor * 4 < self._table.start_level  # else a pause is only a lull
        if self._spots and (cuts.peak or cuts.ended or self.held or not calm):
            while candidates.find():
                self._try_all()
            young = self.held and self._matches[self.held - 1].ago < 2 * _STEP
            self.wait = self._step = _STEP >> 1 if young else _STEP
        else:
            candidates.rest(cuts.floor)
            self.wait = self._step = cuts.wait
            self._alert = False
        if cuts.ended:
            self._close(calm)

    def finish(self) -> None:
        """The samples have come to an end, as if rest followed."""
        self._pass()
        if self._spots:
            while self._candidates.find():
                self._try_all()
            self._candidates.close()
            self._try_all()
        self._cuts.close()
        self._close(True)

    def _pass(self) -> None:
        """Count the samples since the last step towards every age."""
        count, self._step = self._step - self.wait, self.wait
        self._candidates.behind += count
        for at in range(self.held):
            self._matches[at].ago += count
        if self._heard < _LONG_AGO:
            self._heard += count
        if self._free < _LONG_AGO:
            self._free += count
        if self._credit < _CREDIT:
            self._credit += count

    # Trying candidates.

    def _try_all(self) -> None:
        """Try the candidates that end at the new valley."""
        candidates, most = self._candidates, _MOST_BEFORE_Q4 * self._credit // _CREDIT
        if self._strokes and self._alert and self._heard < _ALERT:
            most <<= 2
        while self._credit > 0 and candidates.widen(self._free):
            motion = candidates.motion // candidates.length
            if motion >= self._table.start_level and candidates.before << 4 <= motion * most:
                self._credit -= _PRICE + (candidates.length >> 5)
                self._try(motion)

    def _try(self, motion: int) -> None:
        """If the candidate matches, and is worth more than those that it overlaps, hold it."""
        candidates, match = self._candidates, self._matches[_SPARE]
        match.ago, match.length, match.motion = candidates.ago, candidates.length, motion
        if not (self._name(match, self._ceiling) and match.label):
            return
        match.before = candidates.before * _BEFORE_Q4 // motion
        match.worth = _WORTHLESS_Q6 - (match.distance << 6) // (match.limit + 1)
        match.worth *= candidates.motion >> 4
        match.sure, match.ended = match.distance << 4 <= match.limit * _SURE_Q4, False
        at, gain = self.held, match.worth
        while at and self._matches[at - 1].ago < match.ago + match.length:
            at -= 1
            gain -= self._matches[at].worth
        if gain > 0 and at < _HELD - 1:
            self._hold(at)
            candidates.explain()

    def _hold(self, at: int) -> None:
        """Hold the spare match in place `at`, and let go of those from there on."""
        matches = self._matches
        matches[at], matches[_SPARE] = matches[_SPARE], matches[at]
        self.held = at + 1

    def _close(self, calm: bool) -> None:
        """A pause has come. If no part of the motion before it is a gesture, the whole may be."""
        matches, at = self._matches, self.held
        if calm:
            self._candidates.pause()
            for held in range(at):
                matches[held].ended = True
        if at < _HELD and self._cuts.ended and (whole := self._whole(calm or not self._spots)):
            while whole.label and at and not matches[at - 1].sure:  # it replaces doubtful parts
                if matches[at - 1].ago >= whole.ago + whole.length:
                    break
                at -= 1
            self._hold(at)

    def _whole(self, calm: bool) -> Match | None:
        """The verdict on the stretch that has just ended, if it is worth an event."""
        cuts = self._cuts
        length = cuts.length or self._table.longest_samples  # too long a one is judged by its end
        strokes = (self._stream.clock - cuts.first & CLOCK_MASK) - self._heard
        if self._strokes and strokes > 0:  # what is left after them may be a gesture
            match = self.name(cuts.first + strokes, length - strokes)
            return match if match and match.label else None
        match = self.name(cuts.first, length)
        if match and not cuts.length:
            match.label, match.reason = None, TOO_LONG
        elif match and not calm:  # a gesture here would have been a candidate
            match.label, match.reason = None, match.reason or AMID_MOTION
            return match if self.features.peak > _STANDS_OUT * cuts.floor else None
        return match

    def name(self, first: int, length: int) -> Match | None:
        """The verdict on `length` samples from number `first` as one gesture, if they hold one."""
        match = self._matches[_SPARE]
        match.ago = (self._stream.clock - first & CLOCK_MASK) - length
        match.length, match.ended = length - LEAD, True
        match.motion = match.worth = 0
        wanted = self._table.one_shot and not self._is_heard(match)
        return match if wanted and self._name(match, FAR) else None

    def _is_heard(self, match: Match) -> bool:
        """Whether it overlaps a gesture that has had its event."""
        return self._spots and self._heard < match.ago + match.length

    def _name(self, match: Match, ceiling: int) -> bool:
        """Fill in its verdict. False if it is no gesture, or nothing lies within `ceiling`."""
        first = self._stream.clock - match.ago - match.length - LEAD
        if match.ago + match.length > self._stream.known:  # samples were lost within it
            return False
        features = self.features
        if not features.measure(self._stream, first, match.length + LEAD, self._cuts.floor):
            return False
        features.describe(self._table)
        if self._classifier.decide(features.words, match, ceiling) < 0:
            return False
        doubt(match, features, self._table, 0 if match.motion else features.floor)
        match.start_ms = (first + features.first & CLOCK_MASK) * SAMPLE_MS
        match.duration_ms = features.length * SAMPLE_MS
        return True

    # Deciding on the oldest match.

    def decide(self) -> Match | None:
        """The oldest match once it is sure, or a refusal. It is given again until `drop`."""
        while self.held and self.wait == self._step:
            match = self._matches[0]
            if not match.motion:
                if not self._is_heard(match):
                    return match
            elif not self._is_due(match):
                break
            elif self._stands_out(match):
                return match
            elif not (match.ended or match.ago > _GIVE_UP or self.held > 1):
                break
            self.drop(False)
        return None

    def drop(self, heard: bool) -> None:
        """Let go of the oldest match. `heard` says that it was given as an event."""
        matches = self._matches
        if matches[0].label:
            self._free = matches[0].ago
            if heard:
                self.hear(self._free, False)
        for at in range(1, self.held):
            matches[at - 1], matches[at] = matches[at], matches[at - 1]
        self.held -= 1

    def _is_due(self, match: Match) -> bool:
        """Whether it can no longer be the beginning of a longer gesture, or cannot wait."""
        if match.ended or self.held >= _HELD - 1:
            return True
        age = match.ago + match.length
        if match.ago >= _AFTER and age > self._candidates.longest:
            return True
        if not match.sure:
            return False
        profile = self._table.profiles.get(match.nearest or "", NO_PROFILE)
        if match.ago >= _AFTER and age >= profile.longer_samples:
            return True
        if match.ago <= profile.lull_samples:  # a longer gesture may lull for so long
            return False
        seen = match.ago if match.ago < _AFTER else _AFTER
        return 3 * self._after_q4(match, seen) < seen * (_STOPPED + seen)

    def _stands_out(self, match: Match) -> bool:
        """Whether it is still within its limit, after the doubt from the motion around it."""
        seen = match.ago if match.ago < _AFTER else _AFTER
        amid = 0 if match.ended else _AFTER - seen << 4
        if self.held > 1 and self._matches[1].motion:  # the next explains its own motion
            gap = match.ago - self._matches[1].ago - self._matches[1].length
            if gap < seen:
                seen, amid = gap, 0
        amid = (amid + self._after_q4(match, seen)) // _AFTER - _COMING_TO_REST_Q4
        amid = match.before + (amid * _AFTER_Q4 >> 4 if amid > 0 else 0)
        if not self._table.has_gyro:  # everyday motion meets a shape far more often then
            amid += amid >> 1
        if self._alert and self._heard - match.ago - match.length < _ALERT:
            amid >>= 2
        return match.distance * (16 + amid) <= match.limit << 4

    def _after_q4(self, match: Match, count: int) -> int:
        """The motion of the `count` samples after a match, over its own mean."""
        motion = total(0, self._stream.ring, self._stream.clock - match.ago, count)
        return (motion << 4) // match.motion
