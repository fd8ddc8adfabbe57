"""The state that the page polls."""

from dataclasses import asdict
from pathlib import Path

from flask import request

from handwave_host.board.holds import HOLD_S
from handwave_host.recordings.history import DONE, UNDONE
from handwave_host.studio.api.common import Json, api, step_view, workshop
from handwave_host.studio.connection import VIRTUAL, Phase
from handwave_host.studio.form import CHOICES
from handwave_host.studio.simulated_hand import MOTIONS
from handwave_host.take import STREAM_S


@api.get("/choices")
def choices() -> Json:
    """What the page's lists offer, and the lengths of takes that it tells of."""
    return CHOICES | {"motions": MOTIONS, "repeating_s": STREAM_S, "hold_s": HOLD_S}


@api.get("/state")
def state() -> Json:
    """Small, and asked for often. The versions in it say when to fetch the larger things again."""
    shop = workshop()
    live, status = shop.live, shop.connection.status
    recording, library, file = live.recorder, shop.library, shop.table
    driver, outputs = shop.connection.driver, shop.connection.outputs
    is_live, is_virtual = status.phase == Phase.LIVE, status.port == VIRTUAL
    is_running = is_virtual and status.phase == Phase.DEPLOYED
    takes = library.contents.version if library.was_read else None
    return {
        "run": shop.run_id,
        "folder": str(library.root),
        "board": asdict(status) | shop.connection.pins | {"driver": driver and Path(driver).name},
        "outputs": outputs.view() if outputs and is_running else None,
        "traces": live.traces(request.args.get("since", 0, type=int)),
        "simulated": {"performing": shop.simulated_hand.performing} if is_virtual else None,
        "recording": recording and recording.view(),
        "problems": [*shop.notes, *filter(None, [live.problem])],
        "recording_note": live.note,
        "moving": is_live and live.awaits_verdict,
        "poses": live.pose_distances if is_live else {},
        "undo": _latest(DONE),
        "redo": _latest(UNDONE),
        "training": shop.trainer.stage,
        "table": {
            "usable": bool(file.table),
            "current": file.is_current,
            "foreign": file.is_foreign,
            "replaceable": file.is_replaceable,
            "problem": file.problem,
            "strictness": file.strictness,
        },
        "versions": {
            "choices": "",
            "takes": takes,
            "findings": shop.trainer.version,
            "table": file.version,
            "program": f"{shop.program.version} {file.version}",
            "attempts": f"{live.version} {takes}",
        },
    }


def _latest(state: str) -> Json | None:
    steps = workshop().library.history.steps(state)
    return step_view(steps[-1]) if steps else None
