"""Learns a repeating gesture's stroke, by running the board's follower over its takes."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from handwave.kernels.rhythm import CENTRE, PHASES, STEP
from handwave.repeating.strokes import PACE_WORD, PERIOD_BITS, STROKE_WORD, Follower
from handwave.repeating.tracker import HOP
from handwave.stream import RATE_HZ, SAMPLE_BYTES
from handwave.table import WORDS, zeros
from handwave_host.learn.distance import pack
from handwave_host.learn.repeating.periods import periods_of
from handwave_host.learn.repeating.windows import play
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.learn.twins.stream import HostStream
from handwave_host.numeric import Flags, Floats
from handwave_host.take import Take, spaced

_PERIOD_PERCENTILE = 35  # a period is more often read at its double than at its half
_MOST_TAKES = 8  # so that each gives four strokes
_MOST_STROKES = 32  # over all takes; more no longer move the average
_FAINT = 0.5  # of the usual swing's length
_LEAST_FAINT = 16  # counts: the sensor's noise
_ROUNDS = 2  # of averaging; with one, everyday motion fits the stroke more often
_PRIOR = 0.3  # a phase that no swing was matched to stays as it was


class _Steps(NamedTuple):
    """What the follower made of some takes, with a row for each of its steps."""

    swings: Floats
    lengths: Floats
    phases: Floats
    fits: Floats


def learn_stroke(takes: Sequence[Take], has_gyro: int) -> "array[int]":
    """A template's words with the stroke and the pace filled in, as far as the takes show them."""
    words = zeros("I", WORDS)
    periods = {take: found for take in takes if (found := periods_of(take, has_gyro)).any()}
    if not periods:
        return words
    every = np.concatenate(list(periods.values()))
    words[PACE_WORD] = period = int(np.percentile(every[every > 0], _PERIOD_PERCENTILE))
    some = spaced(list(periods), _MOST_TAKES)
    length = _MOST_STROKES // len(some) * period
    pieces = [_steadiest(fifo_bytes(take), periods[take] > 0, period, length) for take in some]

    first = _follow(pieces, words, has_gyro)
    faint = max(_LEAST_FAINT, round(_FAINT * np.median(first.lengths)))
    words[PACE_WORD] |= faint << PERIOD_BITS
    if len(first.swings) >= 2 * PHASES:
        stroke = _commonest(first.swings)
        for _ in range(_ROUNDS):
            _store(stroke, words)
            stroke = _average(_follow(pieces, words, has_gyro), stroke)
        _store(stroke, words)
    return words


def _steadiest(samples: bytearray, repeats: Flags, period: int, most: int) -> bytearray:
    """The `most` samples of a take in which it `repeats` most often."""
    end = (np.convolve(repeats, np.ones(max(1, (most - period) // HOP))).argmax() + 1) * HOP
    start = max(0, min(int(end), len(samples) // SAMPLE_BYTES) - most)
    return samples[start * SAMPLE_BYTES : (start + most) * SAMPLE_BYTES]


def _follow(pieces: list[bytearray], words: "array[int]", has_gyro: int) -> _Steps:
    steps = []
    for samples in pieces:
        stream = HostStream(has_gyro)
        follower = Follower(stream)
        follower.load(words, 0)
        for _ in play(samples, stream, 5 * RATE_HZ):
            while follower.step(0):
                phase = min(range(PHASES), key=follower.paths.__getitem__)
                steps.append((follower.swung[:], follower.length, phase, follower.fit))
    swings, lengths, phases, fits = (np.array(column, float) for column in zip(*steps, strict=True))
    return _Steps(swings - CENTRE, lengths, phases, fits)


def _commonest(swings: Floats) -> Floats:
    """The PHASES swings in a row that most others in a row are like.

    Each row loses its mean first, or a slow change of posture would be like itself all along.
    """
    rows = sliding_window_view(swings, PHASES, axis=0).swapaxes(1, 2)
    rows = rows - rows.mean(1, keepdims=True)
    flat = rows.reshape(len(rows), -1)
    half_of_the_strokes = max(2, len(rows) // PHASES // 2)
    return np.asarray(rows[np.sort(flat @ flat.T)[:, -half_of_the_strokes:].sum(1).argmax()])


def _average(steps: _Steps, stroke: Floats) -> Floats:
    """Each phase as the mean of the swings matched to it. Strokes that fit well weigh the most."""
    weights = np.square(np.convolve(steps.fits, np.ones(PHASES), "same").clip(1))
    shares = (steps.phases == np.arange(PHASES)[:, None]) * weights / weights.max()
    return np.asarray((shares @ steps.swings + _PRIOR * stroke) / (shares.sum(1)[:, None] + _PRIOR))


def _store(stroke: Floats, words: "array[int]") -> None:
    words[STROKE_WORD:PACE_WORD] = pack(np.rint(stroke / STEP).clip(-15, 15).astype(np.int16) & 31)
