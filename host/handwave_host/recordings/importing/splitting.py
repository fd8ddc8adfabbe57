"""Where one take of a recording ends and the next begins."""

import numpy as np

from handwave_host.numeric import Flags, Floats, Index
from handwave_host.recordings.importing.trace import PAUSE_S, SHORTEST_TAKE, Series, Trace
from handwave_host.recordings.layout import MAX_PAUSE_S
from handwave_host.recordings.sheet import MEND

_JITTER_STEPS = 5  # how many usual steps a time may be off, and still be in its place


def find_starts(trace: Trace, clock: Series | None) -> Index:
    """The row at which each take starts: where a word such as its name or label changes, and in a
    file that names no takes, also at a break in the lines or in the times."""
    rows = len(trace.lines)
    is_start = np.zeros(rows, np.bool_)
    is_start[[0, *(row for texts in trace.words.values() for row in texts if 0 < row < rows)]] = (
        True
    )
    if rows < 2:
        return np.flatnonzero(is_start)
    is_named = any(trace.words.get("take", {}).values())
    if not is_named:
        spacing = np.diff(trace.lines)
        after_break = spacing > np.median(spacing)  # an empty line or a message lies between
        if clock:
            is_start[1:] |= _starts_by_time(clock.values, after_break)
        else:
            is_start[_starts_by_breaks(after_break)] = True
    if clock:
        steps_s, longest_s = np.diff(clock.values), MAX_PAUSE_S if is_named else PAUSE_S
        for is_bad, what in (steps_s < 0, "runs backwards"), (steps_s > longest_s, "leaps"):
            trace.refuse_any(np.append(False, is_bad) & ~is_start, f"time {what}. {MEND}")
    return np.flatnonzero(is_start)


def _starts_by_breaks(after_break: Flags) -> list[int]:
    """A break that would cut off a mere scrap is a stray one."""
    rows, breaks = len(after_break) + 1, (np.flatnonzero(after_break) + 1).tolist()
    shortest = min(SHORTEST_TAKE, np.median(np.diff([0, *breaks, rows])) / 2)
    starts = [0]
    for row in breaks:
        if min(row - starts[-1], rows - row) >= shortest:
            starts.append(row)
    return starts


def _starts_by_time(times_s: Floats, after_break: Flags) -> Flags:
    """For each row but the first. A garbled time leaps and comes back, but a new take's time goes
    on from where it leapt to."""
    steps_s = np.diff(times_s)
    usual_s = np.median(np.abs(steps_s))
    is_regular = np.abs(steps_s - usual_s) < (_JITTER_STEPS - 1) * usual_s
    leaps_once = ~is_regular & np.append(is_regular[1:], False) & np.append(True, is_regular[:-1])
    restarts = (steps_s < 0) & (times_s[1:] < times_s[0] + _JITTER_STEPS * usual_s)
    starts: Flags = leaps_once & (after_break | restarts | (steps_s > PAUSE_S))
    return starts
