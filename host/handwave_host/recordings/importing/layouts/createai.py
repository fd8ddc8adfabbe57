"""micro:bit CreateAI's download: actions, each with its recordings in g, and no times."""

import numpy as np

from handwave.errors import HandwaveError
from handwave_host.recordings.importing.trace import (
    WRONG_STRUCTURE,
    File,
    ListedTake,
    Sensor,
    Trace,
    is_number,
)
from handwave_host.text import quoted


def read(file: File) -> Trace | None:
    actions = file.document
    if isinstance(actions, dict):  # a project's dataset.json
        actions = actions.get("data")
    if not isinstance(actions, list) or not any(
        isinstance(action, dict) and "recordings" in action for action in actions
    ):
        return None
    try:
        found = [
            (str(action["name"] or ""), number, [list(recording["data"][axis]) for axis in "xyz"])
            for action in actions
            for number, recording in enumerate(action.get("recordings", []), 1)
        ]
    except WRONG_STRUCTURE as error:
        raise HandwaveError(
            f"{file.source.name} lacks an action's name or its x, y and z. Download it again."
        ) from error
    takes = []
    for place, (label, number, axes) in enumerate(found, 1):
        if len({*map(len, axes)}) > 1 or not all(is_number(v) for axis in axes for v in axis):
            raise HandwaveError(
                f"{file.source.name}: in recording {number} of {quoted(label)}, x, y and z "
                "differ in length or hold something that is no number. Download it again."
            )
        takes.append(ListedTake(place, label, np.array(axes, float).T))
    return Trace.of_takes(file.source, takes, {"accel": Sensor("x, y, z", "g")}, "recording")
