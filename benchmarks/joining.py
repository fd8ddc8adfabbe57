"""Streams that are put together from takes, with the true place of each gesture."""

from collections.abc import Sequence

import numpy as np

from handwave.stream import RATE_HZ
from handwave_host.learn.motifs import take_motion
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.numeric import Floats
from handwave_host.sim.gestures import Span, Stream
from handwave_host.take import COUNTS, Take

# In samples.
_REST = 75
_SETTLING = 5  # between rest and a gesture
_JOINS = 2, 10  # the range of the time between two gestures of a burst
_ONSET = 4  # kept before a take's first motion

_STILL = 1 / 8  # of a take's peak: less motion is rest
_NOISE = np.repeat([0.004, 0.1], 3)  # g and °/s
_SWING_WITHIN = 1 / 3  # of a walking arm's motion stays while the arm makes a gesture
_FADE_S = 0.35, 0.15  # before a gesture, between which the swing fades; it returns likewise


def joined(takes: Sequence[Take], together: int) -> Stream:
    """The takes without the rest at their ends, `together` at a time between simulated calms."""
    random = np.random.default_rng(0)
    known: list[Floats] = []  # straight lines join these samples
    places: list[int] = []
    truth = []

    def put(samples: Floats, after: int) -> None:
        first = places[-1] + after if places else 0
        known.append(samples)
        places.extend(range(first, first + len(samples)))

    for number, take in enumerate(takes):
        samples = _moving_part(take)
        rest = _rest_of(samples)
        if number % together:
            put(samples, int(random.integers(*_JOINS)))
        else:
            put(rest.repeat(_SETTLING if places else _REST, 0), _REST)
            put(samples, _SETTLING)
        truth.append(Span(places[-len(samples)] / RATE_HZ, places[-1] / RATE_HZ, take.label))
        if (number + 1) % together == 0 or number + 1 == len(takes):
            put(rest, _SETTLING)
    put(known[-1], _REST)
    every = np.arange(places[-1])
    whole = np.column_stack([np.interp(every, places, axis) for axis in np.vstack(known).T])
    return _stream(whole + random.normal(size=whole.shape) * _NOISE, truth)


def unbroken(takes: Sequence[Take]) -> Stream:
    """All the takes in one burst, which has already begun when the stream starts."""
    whole = joined(takes, len(takes))
    start_s = whole.truth[0].start_s
    truth = [Span(s.start_s - start_s, s.end_s - start_s, s.label) for s in whole.truth]
    return _stream(whole.take.samples[round(start_s * RATE_HZ) :].astype(float), truth)


def on_foot(stream: Stream, walks: Sequence[Take]) -> Stream:
    """With the swing of a walking arm added."""
    swing = np.vstack([walk - walk.mean(0) for walk in map(_at_board_rate, walks)])
    far, near = _FADE_S
    edges = [
        (s.start_s - far, s.start_s - near, s.end_s + near, s.end_s + far) for s in stream.truth
    ]
    shares = [1, _SWING_WITHIN, _SWING_WITHIN, 1] * len(edges)
    share = np.interp(stream.take.times_s, np.ravel(edges), shares)
    samples = stream.take.samples
    return _stream(samples + np.resize(swing, samples.shape) * share[:, None], stream.truth)


def _moving_part(take: Take) -> Floats:
    motion = take_motion(take, take.has_gyro)
    moving = np.flatnonzero(motion >= _STILL * motion.max())
    return _at_board_rate(take)[max(0, moving[0] - _ONSET) : moving[-1] + 1]


def _rest_of(samples: Floats) -> Floats:
    """One sample at rest in the gesture's mean posture. Some recordings have no gravity."""
    pull = np.r_[samples[:, :3].mean(0), 0, 0, 0][None]
    size = np.linalg.norm(pull)
    return np.asarray(pull / size if size > 1 / 2 else 0 * pull)


def _at_board_rate(take: Take) -> Floats:
    return np.asarray(np.frombuffer(fifo_bytes(take), ">i2").reshape(-1, len(COUNTS)) / COUNTS)


def _stream(samples: Floats, truth: list[Span]) -> Stream:
    times_s = np.arange(len(samples)) / RATE_HZ
    return Stream(Take("stream", times_s, samples.astype(np.float32)), truth)
