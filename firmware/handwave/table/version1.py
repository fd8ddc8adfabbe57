"""Fills in what a table of format version 1 lacks. Newer tables never import this."""

from handwave.table import FRAMES, MAX_SAMPLES, WORDS, Table, exp2_q4
from handwave.viper import const

LAYOUTS = "<HH", "<21h", "<HHbbb"  # of the counts, the settings and a gesture: each was shorter

_ACCEL = const(0)  # the lowest bit of each trait
_GYRO = const(5)
_LENGTH = const(10)
_LEEWAY_Q4 = const(3)  # a template is often an average of takes, and its traits are coarse


def upgrade(table: Table) -> None:
    """Estimate each one-shot gesture's lengths and size from the traits of its templates."""
    owners = table.one_shot.owners
    for owner in set(owners):
        profile = table.profiles[table.labels[owner]]
        words = table.one_shot.words
        traits = [words[at * WORDS + FRAMES] for at in range(len(owners)) if owners[at] == owner]
        lengths = _logs(traits, _LENGTH, table.length_log_q4, table.length_gain)
        profile.shortest_samples = min(MAX_SAMPLES, exp2_q4(max(0, min(lengths) - _LEEWAY_Q4)))
        profile.longest_samples = min(MAX_SAMPLES, exp2_q4(max(lengths) + _LEEWAY_Q4))
        sizes = _logs(traits, _ACCEL, table.accel_log_q4, table.size_gain)
        sizes += _logs(traits, _GYRO, table.gyro_log_q4, table.size_gain)
        profile.size_log_q4 = sum(sizes) // len(sizes)


def _logs(traits: "list[int]", bit: int, middle_q4: int, gain: int) -> "list[int]":
    logs = [middle_q4 + ((word >> bit & 31) - 16) * 16 // max(1, gain) for word in traits]
    return [max(0, min(24 * 16, log)) for log in logs]  # so that their powers stay small integers
