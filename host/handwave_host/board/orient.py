"""How a board's sensor is mounted, found from one performance of a taught gesture."""

import copy
import itertools
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from handwave.errors import HandwaveError
from handwave.sensors import UNTURNED
from handwave.sensors.mounting import Mounting, is_mounting
from handwave.table import BACKGROUND, FRAMES, NO_PROFILE, Table, Templates
from handwave_host.board import settings
from handwave_host.board.connection import connect
from handwave_host.board.fetch import read_table
from handwave_host.board.live import BoardSensor, TakeCutter
from handwave_host.board.prompts import Say, unheard
from handwave_host.board.recording import PATIENCE_S, gestures
from handwave_host.board.sensor_choice import SensorChoice
from handwave_host.files import PathLike
from handwave_host.learn import classify
from handwave_host.learn.distance import distances, pack, unpack
from handwave_host.take import Take

_SPELLINGS = (
    "".join(sign + axis for sign, axis in zip(signs, order, strict=True))
    for order in itertools.permutations("xyz")
    for signs in itertools.product("+-", repeat=3)
)
MOUNTINGS = tuple(filter(is_mounting, _SPELLINGS))

_TRIED_TEMPLATES = 3  # of each gesture, turned to see how like itself it then looks
_ZERO = 16  # a feature of no motion

# Misfits are in units of the gesture's limit.
_CLEAR_LEAD = 0.5
_TILT_WEIGHT = 3
_SLANT = 0.18  # 35°; at 45° two mountings fit alike


@dataclass(frozen=True)
class Orientation:
    axes: str
    """For `handwave.sensors.mounting.Mounting`."""
    before: str


def orient(
    label: str | None = None,
    *,
    port: str | None = None,
    scl: int | None = None,
    sda: int | None = None,
    sensor: PathLike | None = None,
    say: Say = unheard,
) -> Orientation:
    """Have the gesture `label` of the board's table done once, and remember the mounting there.

    The default is the gesture that tells mountings apart best. `say` gets the prompts. If the
    mounting is in doubt, this raises HandwaveError and the board keeps the one that it had.
    """
    choice = SensorChoice.of(scl, sda, sensor)
    with connect(port, say) as board:
        table = read_table(board)
        chosen = telling_gestures(table)[0] if label is None else label
        how = " for about 5 s" if _owner(table, chosen) in table.repeating.owners else ""
        source = BoardSensor(board, choice)
        before, source.axes = source.axes, UNTURNED
        say(f"Hold the device still, as you do before {chosen}.")
        heard = gestures(
            source.bursts(), TakeCutter(), lambda: say(f"Now do {chosen}{how}."), say, PATIENCE_S
        )
        axes = find_mounting(table, chosen, next(heard))
        settings.remember(board, mounting=axes)
    return Orientation(axes, before)


def set_mounting(axes: str, port: str | None = None, *, say: Say = unheard) -> Orientation:
    """Remember a mounting that is known already, such as "+y-x+z", on a board that may be bare."""
    Mounting(axes)  # raises if it is none
    with connect(port, say) as board:
        before = settings.remembered(board).get("mounting", UNTURNED)
        settings.remember(board, mounting=axes)
    return Orientation(axes, before)


def find_mounting(table: Table, label: str, take: Take) -> str:
    """The mounting in which `take`, in the sensor's own axes, is the table's gesture `label`."""
    owner = _owner(table, label)
    takes = [replace(take, samples=_turned(take.samples, axes)) for axes in MOUNTINGS]
    events = classify(_with_only(table, owner), takes)
    shapes = np.array([event.distance if event else np.inf for event in events])
    shapes = shapes / max(1, table.limits[owner])
    # The features forgive a tilted grip, and so cannot tell which side is up: gravity must.
    taught = _taught_up(table, label)
    tilts = np.array([_tilt(taught, turned.samples[:, :3].mean(0)) for turned in takes])
    misfits = shapes + _TILT_WEIGHT * tilts
    best, second = map(int, misfits.argsort()[:2])
    if shapes[best] > 1 or tilts[best] > _SLANT:
        raise HandwaveError(
            f"That was not like {label} in any mounting. Try again, holding and moving the device "
            "as when it was taught."
        )
    if misfits[second] - misfits[best] < _CLEAR_LEAD:
        better = telling_gestures(table)[0]
        raise HandwaveError(
            f"{label} is too symmetric to tell the mounting: it looks much the same in several. "
            + (f"Use {better}." if better != label else "Teach a lopsided gesture, or use --set.")
        )
    return MOUNTINGS[best]


def telling_gestures(table: Table) -> list[str]:
    """The table's gestures, starting with the one that looks least like itself when turned."""

    def lopsidedness(label: str) -> float:
        owner = table.labels.index(label)
        own = unpack(_with_only(table, owner).one_shot.words)
        if not len(own):
            return -1
        up, apart = _taught_up(table, label), []
        for axes in MOUNTINGS[1:]:
            if _tilt(up, _turned(up, axes)) < 3 * _SLANT:  # gravity rules out the others
                turned = own[:_TRIED_TEMPLATES].copy()
                turned[:, :FRAMES] = _ZERO + _turned(turned[:, :FRAMES] - _ZERO, axes)
                apart.append(distances(turned, own, table.metric).min())
        return float(min(apart, default=np.inf)) / max(1, table.limits[owner])

    labels = [label for label in table.labels if label != BACKGROUND]
    if not labels:
        raise HandwaveError("The board's table has no gesture to go by. Use --set.")
    return sorted(labels, key=lopsidedness, reverse=True)


def _owner(table: Table, label: str) -> int:
    if label == BACKGROUND or label not in table.labels:
        known = ", ".join(telling_gestures(table))
        raise HandwaveError(f"The board's table has no gesture {label!r}. Use one of: {known}.")
    return table.labels.index(label)


def _turned(rows: NDArray[np.float32] | NDArray[np.int16], axes: str) -> NDArray[np.float32]:
    columns = ["xyz".index(axis) for axis in axes[1::2]]
    signs = np.array([int(f"{sign}1") for sign in axes[::2]], np.float32)
    return (rows.reshape(-1, 3)[:, columns] * signs).reshape(rows.shape)


def _taught_up(table: Table, label: str) -> NDArray[np.float32]:
    """Where gravity pointed in a gesture's takes; zero if the table does not say."""
    profile = table.profiles.get(label, NO_PROFILE)
    up = profile.up_x_q6, profile.up_y_q6, profile.up_z_q6
    if not any(up) and table.aligned:
        up = table.up_x_q12, table.up_y_q12, table.up_z_q12
    return np.array(up, np.float32)


def _tilt(a: NDArray[np.float32], b: NDArray[np.float32]) -> float:
    """One less the cosine between two directions."""
    size = np.linalg.norm(a) * np.linalg.norm(b)
    return float(1 - a @ b / size) if size else 0.0


def _with_only(table: Table, owner: int) -> Table:
    """`table` without the templates of other gestures."""

    def own(templates: Templates) -> Templates:
        chosen, kept = np.array(templates.owners) == owner, Templates()
        kept.words = pack(unpack(templates.words)[chosen])
        kept.owners = bytearray([owner] * int(chosen.sum()))
        return kept

    table = copy.copy(table)
    table.one_shot, table.repeating, table.k = own(table.one_shot), own(table.repeating), 1
    return table
