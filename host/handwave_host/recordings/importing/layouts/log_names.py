"""The names that a log prints beside its numbers."""

import re
from itertools import pairwise

from handwave_host.recordings.importing import columns

_UNIT = re.compile(
    r"(?:m/s(?:2|²|/s)|(?:rad(?:ians?)?|deg(?:rees?)?|°)/s(?:ec)?|m?dps|mg|g|ms|us|s)(?![\w:=/])"
)


def printed_names(shape: str) -> list[str]:
    """`Acceleration X:#, Y:#, Z:#m/s2` and `acc:###` each name three columns."""
    names: list[str] = []
    units: list[str] = []
    for before, behind in pairwise(shape.split("#")):
        name = re.sub("['{}]", "", before.removeprefix(units[-1] if units else ""))
        names.append(name.lstrip("])").strip(" \t,;|:=>[("))
        units.append(unit[0] if (unit := _UNIT.match(behind)) else "")
    for at in range(len(names) - 2):
        first, second, third, *after = names[at : at + 4]
        if first[-1:].lower() == "x" and (second.lower(), third.lower()) == ("y", "z"):
            names[at + 1 : at + 3] = first[:-1] + second, first[:-1] + third
        elif first and not second and not third and after != [""]:
            names[at : at + 3] = (f"{first} {axis}" for axis in "xyz")
    names = [_without_preamble(name, shape) for name in names]
    return [f"{n} ({unit})" if n and unit else n for n, unit in zip(names, units, strict=True)]


def _without_preamble(name: str, shape: str) -> str:
    """`imu task: acc_x` is `acc_x`. A bare `x` belongs to the sensor that its line starts with."""
    words = name.split()
    ends = [" ".join(words[start:]) for start in range(len(words))]
    for end in ends:
        if columns.kind_of(end):
            return end
    if words and words[-1].lower() in ("x", "y", "z"):
        starts = (f"{word} {words[-1]}" for word in re.findall(r"\w+", shape)[:1])
        if len(words) == 1:
            return next((start for start in starts if columns.kind_of(start)), name)
        if words[-2].endswith(":") and not columns.is_other_sensor(name):
            return words[-1]
    return next((end for end in reversed(ends) if columns.find_clocks([end])), name)
