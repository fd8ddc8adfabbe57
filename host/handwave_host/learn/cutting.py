"""Streams cut into gestures, and takes cut down to the gesture in them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from handwave import offline
from handwave.oneshot.candidates import LEAD
from handwave.oneshot.features import MIN_MOTION, Features
from handwave.oneshot.pauses import Pauses
from handwave.table import MAX_SAMPLES, Table
from handwave.teach.fitting import set_levels
from handwave_host.learn.measuring import blank_table
from handwave_host.learn.motifs import Span, cores, performances, take_motion
from handwave_host.learn.repeating.windows import is_repeating
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.learn.twins.features import HostFeatures
from handwave_host.learn.twins.stream import HostStream
from handwave_host.numeric import Floats
from handwave_host.progress import track
from handwave_host.take import BACKGROUND, STREAM_S, Take, by_label

_MARGIN_S = 0.4  # of rest kept around a gesture: enough to find the gyroscope's offset again
_LEAD_S = LEAD / Table.rate_hz  # kept before a gesture that other motion runs into
_FEWEST = 3  # performances, for a stream to show what one is
_MOST = 0.6  # of a stream's motion; trimming and the rest between gestures take the remainder
_UNEVEN = 1.45  # times the usual length, or as much shorter: two performances are twice as long
_LONGEST_S = 3  # a usual stretch between pauses that is longer may be several performances


def cut_streams(takes: Sequence[Take]) -> list[Take]:
    """`takes`, with each stream replaced by its gestures: TAKE#1, TAKE#2 and so on.

    A gesture keeps its times in the stream. Background and repeating motion stay whole, and so
    does a stream in which no gesture is found. What has been cut out of a stream is left out.
    """
    names = {take.name for take in takes}
    cut: list[Take] = []
    for take in track(takes, "Cutting streams"):
        is_stream = take.duration_s > STREAM_S and take.label != BACKGROUND
        if is_stream and not is_repeating(take, blank_table([take])):
            cut += _pieces(take, [span for span, _ in _between_pauses(take)], names, _MARGIN_S)
        else:
            cut.append(take)
    return cut


def cut_one_shots(takes: Sequence[Take]) -> list[Take]:
    """As `cut_streams`, for takes that are labelled as one-shot gestures. These need no pauses, and
    a take with other motion around its gesture is replaced by that gesture: TAKE#1.
    """
    names, table = {take.name for take in takes}, blank_table(takes)
    cut: list[Take] = []
    for take in track(takes, "Cutting streams"):
        cut += _performances(take, table, names) if take.duration_s > STREAM_S else [take]
    names |= {take.name for take in cut}
    found = {
        take: span for own in by_label(cut).values() for take, span in cores(own, table).items()
    }
    return [
        piece
        for take in cut
        for piece in (_pieces(take, [found[take]], names, _LEAD_S) if take in found else [take])
    ]


def _performances(stream: Take, table: Table, names: set[str]) -> list[Take]:
    paused = _between_pauses(stream)
    if not _are_performances(paused, take_motion(stream, table.has_gyro)):
        spans = performances(stream, table)
        if len(spans) >= _FEWEST:
            return _pieces(stream, spans, names, _LEAD_S)
    return _pieces(stream, [span for span, _ in paused], names, _MARGIN_S)


def _are_performances(paused: list[tuple[Span, Features]], motion: Floats) -> bool:
    """Whether most of the motion lies between real calms, in stretches of about one length."""
    spans = np.array([span for span, found in paused if 10 * found.floor < found.peak])
    if not len(spans):
        return False
    lengths = np.diff(spans).ravel()
    amounts = np.diff(np.r_[0, motion.cumsum()][spans]).ravel()
    usual = np.quantile(lengths, 0.5, weights=amounts, method="inverted_cdf")
    even = (lengths < _UNEVEN * usual) & (usual < _UNEVEN * lengths)
    return bool(usual <= _LONGEST_S * Table.rate_hz and amounts[even].sum() > _MOST * motion.sum())


def stretches(samples: bytearray, table: Table) -> Iterator[tuple[int, Features]]:
    """Each gesture that the board would find: the number of its first sample, and its measure."""
    cuts = Pauses(table, HostStream(table.has_gyro))
    for first, length in _with_the_last(cuts, samples):
        features = HostFeatures()
        if features.measure(cuts.stream, first, length, cuts.floor):
            yield first + features.first, features


def _with_the_last(cuts: Pauses, samples: bytearray) -> Iterator[tuple[int, int]]:
    yield from offline.stretches(cuts, samples)
    cuts.close()
    yield cuts.first, cuts.length


def _between_pauses(stream: Take) -> list[tuple[Span, Features]]:
    """Each stretch of motion between two pauses, and its measure."""
    samples, table = fifo_bytes(stream), blank_table([stream])
    table.longest_samples = MAX_SAMPLES
    # Nothing says yet how strong the gestures are, so a first pass takes in the faintest motion.
    set_levels(table, 5 * MIN_MOTION)
    peaks = np.array([features.peak for _, features in stretches(samples, table)])
    if len(peaks):  # the median by strength, which any number of twitches leaves alone
        peaks.sort()
        set_levels(table, round(0.6 * peaks[np.searchsorted(peaks.cumsum(), peaks.sum() / 2)]))
    else:
        table.start_level, table.stop_level = Table.start_level, Table.stop_level
    return [((at, at + found.length), found) for at, found in stretches(samples, table)]


def _pieces(stream: Take, spans: list[Span], names: set[str], margin_s: float) -> list[Take]:
    if not spans:
        return [] if stream.has_cut_out(stream) else [stream]
    starts, ends = stream.times_s[0] + np.array(spans).T / Table.rate_hz
    borders = np.r_[-np.inf, (ends[:-1] + starts[1:]) / 2, np.inf]
    firsts = np.searchsorted(stream.times_s, np.maximum(starts - margin_s, borders[:-1]))
    lasts = np.searchsorted(stream.times_s, np.minimum(ends + margin_s / 2, borders[1:]))
    stem = stream.name + "#"
    while any(f"{stem}{number + 1}" in names for number in range(len(spans))):
        stem += "#"
    pieces = [slice(first, last) for first, last in zip(firsts, lasts, strict=True) if first < last]
    cut = [
        replace(stream, name=f"{stem}{n}", times_s=stream.times_s[at], samples=stream.samples[at])
        for n, at in enumerate(pieces, 1)
    ]
    return [piece for piece in cut if not stream.has_cut_out(piece)]
