"""What makes a match less likely to be a gesture that was meant.

A doubt of n divides the limit by 1 + n/16, so a close match still passes.
"""

from handwave.event import AMID_MOTION, HELD_OTHERWISE, TOO_FAINT, TOO_FAR, Event
from handwave.kernels.describe import log2_q4, roughness
from handwave.oneshot.features import Features
from handwave.table import NO_PROFILE, Profile, Table, exp2_q4
from handwave.viper import const

_FAINT_BELOW_Q4 = const(13)  # 0.57 of the fainter takes: people vary about that much
_PLAIN_BELOW_Q4 = const(4)  # above the taught roughness, so that a rougher take gains a little
_PLAIN_SHIFT = const(8)  # about as `python -m benchmarks.limits` fits it
_AMID_GAIN = const(160)  # times the floor over the peak, less 16: so from a tenth of the peak
_MOST_AMID_Q4 = const(160)
_TURNED_GAIN = const(24)  # for each unit of the cosine: 29 upside down
_TURNED_SQUARE = const(5)  # at a right angle, and none within 78°
_STRENGTH_REACH_Q4 = const(64)  # from a sixteenth to 16 times


def doubt(event: Event, features: Features, table: Table, floor: int) -> None:
    """Give an event its strength, and lower its limit if it has the marks of another motion.

    The marks are that it is plainer than the gesture was taught, as a part of it would be; much
    fainter; hardly above the `floor` of motion around it; or done with the sensor turned over.
    """
    profile = table.profiles.get(event.nearest or "", NO_PROFILE)
    event.strength = _strength(features, profile) if profile.size_log_q4 else 100
    if event.label is None:
        return
    doubt_q4 = log2_q4(roughness(0, features.words) + 1)
    doubt_q4 = log2_q4(profile.roughness + 1) - doubt_q4 + _PLAIN_BELOW_Q4
    _lower(event, doubt_q4 * doubt_q4 * doubt_q4 >> _PLAIN_SHIFT, TOO_FAR)
    doubt_q4 = profile.faint_log_q4 - features.accel_log_q4 - features.length_log_q4
    _lower(event, doubt_q4 - _FAINT_BELOW_Q4, TOO_FAINT)
    if floor:
        doubt_q4 = _AMID_GAIN * floor // features.peak - 16
        _lower(event, doubt_q4 if doubt_q4 < _MOST_AMID_Q4 else _MOST_AMID_Q4, AMID_MOTION)
    _lower(event, _turned(features, profile), HELD_OTHERWISE)


def _lower(event: Event, doubt_q4: int, reason: str) -> None:
    if doubt_q4 > 0:
        event.limit = (event.limit << 4) // (16 + doubt_q4)
        if event.distance > event.limit and event.label:
            event.label, event.reason = None, reason


def _turned(features: Features, profile: Profile) -> int:
    if not (profile.up_x_q6 or profile.up_y_q6 or profile.up_z_q6):
        return 0
    up = features.up_q12
    cos_q18 = profile.up_x_q6 * up[0] + profile.up_y_q6 * up[1] + profile.up_z_q6 * up[2]
    return _TURNED_SQUARE - (_TURNED_GAIN * cos_q18 >> 18)


def _strength(features: Features, profile: Profile) -> int:
    """How hard a gesture was done, in percent of how it was taught."""
    log_q4 = features.size_log_q4 - profile.size_log_q4
    if abs(log_q4) > _STRENGTH_REACH_Q4:
        log_q4 = _STRENGTH_REACH_Q4 if log_q4 > 0 else -_STRENGTH_REACH_Q4
    return exp2_q4(log_q4 + 8 * 16) * 100 >> 8
