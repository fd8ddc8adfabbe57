"""The simulated tables on which time and RAM are measured."""

from functools import cache

from handwave.table import Table
from handwave_host.learn import train
from handwave_host.sim.gestures import GESTURES, POSES, REPEATING, Ongoing, make_takes

DOZEN = list(GESTURES)[:12]
_TAKES_EACH = 10  # more than a table keeps of a gesture


@cache
def dozen() -> Table:
    return train(make_takes(DOZEN, _TAKES_EACH, rate_hz=Table.rate_hz)).table


@cache
def with_repeating() -> Table:
    """The dozen, and six repeating gestures."""
    takes = make_takes(DOZEN, _TAKES_EACH, rate_hz=Table.rate_hz)
    takes += make_takes([Ongoing(label, 6) for label in REPEATING], 3, rate_hz=Table.rate_hz)
    return train(takes, repeating=REPEATING).table


@cache
def with_poses() -> Table:
    """The dozen, and three poses."""
    poses = list(POSES)[:3]
    return train(make_takes(DOZEN + poses, _TAKES_EACH, rate_hz=Table.rate_hz), pose=poses).table
