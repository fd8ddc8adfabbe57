"""Follows repeating gestures from window to window: their start, their strokes and their end.

Every half second, the latest window of motion is searched for, which says what gesture it is most
like. That gesture becomes the *rival*, whose taught stroke is then followed through the stream to
see whether the motion really goes that way, and how often. Once its score is high enough, the rival
becomes the *run*, which gives events. A run *claims* the motion that fits it well. Times are in
samples.
"""

from handwave.event import TOO_FAR, Event
from handwave.kernels.rhythm import PAUSE_FRAMES, PHASES, WHOLE
from handwave.kernels.stream import CLOCK_MASK
from handwave.repeating.strokes import Follower
from handwave.repeating.window import FRAME, Window, WindowSearch, doubt, usual_size_q4
from handwave.stream import RATE_HZ, SAMPLE_MS, Stream
from handwave.table import WORDS, Table, exp2_q4
from handwave.table.classifier import Classifier
from handwave.viper import const

TOO_BRIEF = "too few strokes"
HOP = const(25)  # from one window to the next
_NONE = const(-1)

# Each window adds a gain to its gesture's score. Both are in the units of a squared distance.
# `python -m benchmarks.repeating` shows what these numbers are worth.
_EVEN_Q4 = const(11)  # the share of the limit at which a window's distance neither adds nor takes
_DOUBT_Q4 = const(36)  # the weight of its likeness to everyday motion
_FIT = const(432)  # that of its strokes' fit, beyond the half that any motion reaches by warping
_MOST_GAIN = const(150)  # either way, so that no single window starts a gesture or ends it
_ASTRAY = const(-100)  # the gain of a window that is of another gesture, or of none
_CLAIM = const(20)  # a run claims a window that gains this much,
_DROP = const(60)  # unless that is this much less than its usual gain, as another gesture's is
_SETTLING = const(8 * HOP)  # the time in which that usual gain follows a change of pace or grip
_ENOUGH = const(250)  # the score at which a gesture starts
_MOST_SCORE = const(400)  # so that three poor windows end it

_LONG = const(88)  # a rival that lasts 1.76 s may start, as few one-shot gestures do
_SEVERAL = const(27)  # so may one of this many phases: three strokes, less their faint ends
_ROUND = const(6)  # phases: half a stroke, for rounding to whole ones
_LOOK_BACK = const(3)  # strokes, which may have gone by before a window was good enough
_LEAST_FIT = const(20)  # what a step among those must earn, so that a long rest ends them
_MEMORY = const(400)  # the ring holds this much, and the swings that lead up to it
_LEARN_Q8 = const(56)  # how fast the stroke comes to follow the hand that is doing it
_ENDED = const(16)  # more calm than this, and the next event may be the last
_SIZE_STEPS = const(5)  # of a window's size, to a doubling
_UNITY_LOG_Q4 = const(8 << 4)


class _Run:
    """One performance of a gesture, from when it is first suspected."""

    def __init__(self, stream: Stream) -> None:
        self.follower = Follower(stream)
        self.event = Event()
        self.event.repeating = True
        self.gesture = _NONE
        self.started = False
        self.resumed = False  # whether it takes up a gesture that stopped for a pause
        self.score = self.usual_gain = 0
        self.length = 0  # from its start to the last motion that is known to be its own
        self.idle = 0  # since then
        self.phases = 0  # passed within its length
        self.usual_q4 = self.size_q4 = 0  # the size of its windows as taught, and now

    def begin(self, reach: int, sure: int) -> None:
        """Start `sure` samples ago, or at the strokes within `reach` that lead up to then."""
        follower, tally, passed = self.follower, 0, 0
        follower.seek(reach)
        self.idle = reach
        while follower.behind > sure and follower.step(0):
            tally -= _LEAST_FIT
            if follower.passed > passed:  # a change of grip may fit one phase for a long time
                tally += follower.fit - (follower.energy >> 2)
            passed = follower.passed
            if tally <= 0:
                tally = passed = 0
                follower.restart()
                self.idle = follower.behind
        self.length = self.phases = self.score = 0
        self.started = False

    def follow(self, calm: int) -> int:
        """Follow the stream up to its last `calm` samples. Return the strokes' fit, as a gain."""
        follower, total, steps = self.follower, 0, 0
        learn_q8 = _LEARN_Q8 if self.started or not follower.known else 0
        while follower.behind > calm and follower.step(learn_q8):
            total += follower.fit - (follower.energy >> 1)
            steps += 1
        return total * _FIT // (steps * WHOLE) if steps and follower.known else 0

    def claim(self, window: Window, verdict: Event) -> None:
        """Extend the run to the end of the window's motion."""
        event = self.event
        event.label = event.nearest = verdict.label
        event.distance = verdict.distance
        event.limit = verdict.limit
        self.size_q4 += (window.size_q4 - self.size_q4) >> (2 if self.length else 0)
        self.phases = self.follower.passed
        if window.calm < self.idle:
            self.length = self.length + self.idle - window.calm & CLOCK_MASK
            self.idle = window.calm

    @property
    def is_ready(self) -> bool:
        if self.score < _ENOUGH or self.phases + _ROUND < PHASES:
            return False
        return self.resumed or self.length >= _LONG or self.phases >= _SEVERAL

    def report(self, stopped: bool) -> Event:
        event, strokes = self.event, (self.phases + _ROUND) // PHASES
        event.first = not self.started
        if event.first or strokes > event.repetitions:
            event.repetitions = strokes
        event.stopped = stopped
        event.duration_ms = self.length * SAMPLE_MS
        log_q4 = _UNITY_LOG_Q4 + (self.size_q4 - self.usual_q4) // _SIZE_STEPS
        event.strength = 100 * exp2_q4(log_q4) // exp2_q4(_UNITY_LOG_Q4)
        self.started = not stopped
        return event


class Tracker:
    """Tell it with `advance` of the samples that the stream takes, at most `wait` at a time."""

    def __init__(self, table: Table, stream: Stream, earlier: "Tracker | None") -> None:
        self._templates = templates = table.repeating
        self._stream = stream
        self._window: Window = earlier._window if earlier else Window(stream.ring, table.has_gyro)
        self._classifier = Classifier(table, templates, WindowSearch(templates, table.k))
        self._run: _Run = earlier._run if earlier else _Run(stream)  # under way, or stopped lately
        self._rival: _Run = earlier._rival if earlier else _Run(stream)  # may start next
        self._verdict = Event()  # on the latest window
        self._moves = False  # whether that held motion
        self._lead = self._doubt = 0  # for and against it: its distance, and its doubt
        self.closest = Event()  # the nearest window so far, as a refusal, for `classify`
        self.closest.repeating = True
        self.reset()

    def reset(self) -> None:
        self.closest.nearest = None
        self.wait = HOP
        self._elapsed = 0  # since the last window
        self._due = 0  # the time to the next event of a gesture that goes on
        self._examined_ms = _NONE  # the start of the latest one-shot match
        self._run.gesture = self._rival.gesture = _NONE
        self._run.started = False

    def gap(self) -> None:
        """Samples were lost. A gesture that is under way goes on, without the strokes in them."""
        self._rival.gesture = _NONE
        self._run.follower.seek(0)

    @property
    def running(self) -> bool:
        return self._run.started

    @property
    def idle(self) -> int:
        """The samples since the last stroke of the gesture that is running."""
        return self._run.idle + self._elapsed

    def advance(self, samples: int) -> Event | None:
        self._elapsed += samples
        self.wait -= samples
        if self.wait:
            return None
        self.wait = HOP
        return self._look()

    def examine(self, one_shot: Event) -> Event | None:
        """Judge a window now, once for each one-shot match, which may be a repeating stroke."""
        if not one_shot.label or one_shot.start_ms == self._examined_ms:
            return None
        self._examined_ms = one_shot.start_ms
        return self._look()

    def claims(self, one_shot: Event) -> bool:
        """Whether a one-shot match's middle, or a refusal's start, lay in a repeating gesture."""
        at_ms = one_shot.start_ms + (one_shot.duration_ms >> 1 if one_shot.label else 0)
        ago = (self._stream.clock - at_ms // SAMPLE_MS) & CLOCK_MASK
        return self._run.gesture != _NONE and ago > self.idle

    def may_claim(self, calm_followed: bool) -> bool:
        """Whether a one-shot gesture that has just ended may yet prove a repeating one's stroke.

        Only slow strokes have a calm between them.
        """
        rival = self._rival
        if rival.gesture == _NONE:
            return False
        slow = rival.follower.period > RATE_HZ
        return not calm_followed or (slow and rival.idle < PAUSE_FRAMES * FRAME)

    def finish(self) -> Event | None:
        """The samples have come to an end. Call it until it returns None."""
        event = self._look() if self._elapsed else None
        if event:
            return event
        self._rival.gesture = _NONE
        return self._run.report(True) if self._run.started else None

    def _look(self) -> Event | None:
        """Judge the latest window, and return the event that follows from it, if any."""
        run, rival = self._run, self._rival
        self._age(run)
        self._age(rival)
        self._due -= self._elapsed
        gesture = self._name_window()
        claimed = run.started and self._weigh(run, gesture)
        running = run.started and gesture == run.gesture
        if gesture != _NONE and gesture != rival.gesture and not running:
            self._suspect(gesture)
        if rival.gesture != _NONE:
            self._weigh(rival, gesture)
            if claimed or self._is_over(rival, gesture):
                rival.gesture = _NONE
        self._elapsed = 0

        ready = rival.gesture != _NONE and rival.is_ready
        if run.started and (ready or self._is_over(run, gesture)):
            return run.report(True)
        if ready:
            self._run, self._rival = rival, run
            run.gesture = _NONE
            rival.score = _MOST_SCORE
            start = self._stream.clock - rival.idle - rival.length & CLOCK_MASK
            rival.event.start_ms = start * SAMPLE_MS
        elif not claimed or self._due > 0 or self._window.calm > _ENDED:
            return None
        self._due = RATE_HZ - HOP // 2
        return self._run.report(False)

    def _is_over(self, run: _Run, gesture: int) -> bool:
        window = self._window
        stirring = window.length > 0 and window.calm <= _ENDED
        patience = max(RATE_HZ, min(run.follower.period, 2 * RATE_HZ))  # slow strokes pause long
        if stirring and (gesture == run.gesture or not self._moves):  # the next may have begun
            patience *= 2
        return run.score < 0 or run.idle >= patience

    def _age(self, run: _Run) -> None:
        if run.idle > _MEMORY and not run.started:
            run.gesture = _NONE
        else:
            run.idle += self._elapsed

    def _name_window(self) -> int:
        """The gesture that the latest window may be, or _NONE."""
        window, verdict, closest = self._window, self._verdict, self.closest
        self._moves = window.describe(self._stream.clock, self._stream.known)
        if not self._moves:
            return _NONE
        winner = self._classifier.decide(window.features, verdict)
        self._lead = (verdict.limit * _EVEN_Q4 >> 4) - verdict.distance
        self._doubt = doubt(window.features) * _DOUBT_Q4 >> 4
        if closest.nearest is None or verdict.distance < closest.distance:
            closest.nearest = verdict.nearest
            closest.distance = verdict.distance
            closest.limit = max(0, verdict.distance + self._lead - self._doubt)
            closest.reason = verdict.reason or (TOO_BRIEF if self._lead > self._doubt else TOO_FAR)
        return _NONE if verdict.reason or self._lead - self._doubt < _ASTRAY else winner

    def _suspect(self, gesture: int) -> None:
        """Make `gesture` the rival, and count its strokes from where they began."""
        run, rival, template = self._run, self._rival, 0
        while self._templates.owners[template] != gesture:
            template += 1
        rival.follower.load(self._templates.words, template * WORDS)
        rival.usual_q4 = usual_size_q4(self._templates, gesture)
        reach = sure = self._window.calm + self._window.length
        if rival.follower.known:  # it tells where the strokes began better than the window does
            reach += _LOOK_BACK * rival.follower.period
            sure = min(sure, self._window.calm + HOP)
        reach = min(reach, min(self._stream.known, _MEMORY))
        rival.begin(reach if run.gesture == _NONE else min(reach, run.idle), sure)
        rival.gesture = gesture
        rival.resumed = gesture == run.gesture

    def _weigh(self, run: _Run, gesture: int) -> bool:
        """Add the latest window to a run's score. Return whether the run claims its motion."""
        gain = run.follow(self._window.calm if self._window.length else 0)
        if not self._moves:
            return False
        if gesture != run.gesture:
            gain += _ASTRAY
        else:  # without a stroke, the window must speak for both
            gain += (self._lead if run.follower.known else 2 * self._lead) - self._doubt
        step = max(-_MOST_GAIN, min(gain, _MOST_GAIN)) * self._elapsed // HOP
        run.score = min(run.score + step, _MOST_SCORE)
        if run.started:
            run.usual_gain += (gain - run.usual_gain) * self._elapsed // _SETTLING
        else:
            run.usual_gain = gain
        if gesture != run.gesture or gain < _CLAIM or gain < run.usual_gain - _DROP:
            return False
        run.claim(self._window, self._verdict)
        return True
