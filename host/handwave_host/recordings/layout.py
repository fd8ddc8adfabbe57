"""The columns of Handwave's CSV, and the names of takes in it."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.recordings.sheet import MEND, Sheet, read_sheet
from handwave_host.take import Take

MAX_TAKES = 200_000
MAX_PAUSE_S = 600  # inside a take

PRIVATE = ".handwave"
"""The hidden folder in which Handwave keeps its own notes on the files beside it."""

NOTES = ("label", "user", "session", "label_source", "kind")
TIME = "time_s"
ACCEL = ("ax_g", "ay_g", "az_g")
GYRO = ("gx_dps", "gy_dps", "gz_dps")
COLUMNS = ("take", "label", "user", "session", TIME, *ACCEL, *GYRO, "label_source", "kind")

PARTLY_FILLED = f"the gyroscope's cells are only partly filled. {MEND}"


def open_recordings(path: Path) -> Sheet:
    if path.suffix.lower() == ".hwt":
        raise HandwaveError(f"{path} is a table. Name a CSV file of recordings in its place.")
    cure = "If another tool wrote the file, convert it with handwave import."
    return read_sheet(path, (TIME, *ACCEL), cure)


def refuse_count(what: str, takes: int) -> None:
    if takes > MAX_TAKES:
        raise HandwaveError(f"{what}: over the limit of {MAX_TAKES:,} takes. Use a part at a time.")


def named_apart(takes: Collection[Take], used: Iterable[str] = ()) -> list[Take]:
    """The takes under distinct names: a second `t1` becomes `t1 (2)`, and an empty name `take`."""
    seen = set(used)
    reserved = seen | {take.name for take in takes}
    copies: dict[str, int] = {}
    result = []
    for take in takes:
        name = take.name or "take"  # in a file, rows without a name continue the take above
        if name in seen:
            stem = re.sub(r" \(\d+\)$", "", name)
            while name in reserved:
                copies[stem] = copies.get(stem, 1) + 1
                name = f"{stem} ({copies[stem]})"
        seen.add(name)
        reserved.add(name)
        result.append(take if name == take.name else replace(take, name=name))
    return result
