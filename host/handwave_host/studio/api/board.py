"""Connecting, and what is done with the live samples."""

from typing import TYPE_CHECKING

from handwave.errors import HandwaveError
from handwave_host.studio import recorder
from handwave_host.studio.api.common import Json, api, given, optional, parsing, step_view, workshop
from handwave_host.studio.connection import Phase
from handwave_host.studio.uploads import claims_of
from handwave_host.take import BACKGROUND, POSE, REPEATING, tidy

if TYPE_CHECKING:
    from handwave_host.sim.virtual_board import VirtualBoard


@api.get("/ports")
def ports() -> Json:
    return {"ports": workshop().connection.ports()}


@api.post("/connect")
def connect() -> Json:
    pins = optional("scl", int), optional("sda", int)
    workshop().live.record(None)
    workshop().connection.connect(given("port", str), *pins)
    return {}


@api.post("/listen")
def listen() -> Json:
    with parsing():
        claims = claims_of(given("claims", dict))
    if (baud := given("baud", int)) < 1:
        raise HandwaveError("Give the baud rate that the sketch uses, such as 115200.")
    workshop().live.record(None)
    workshop().connection.listen(given("port", str), baud, claims)
    return {}


@api.post("/disconnect")
def disconnect() -> Json:
    workshop().connection.disconnect()
    workshop().live.record(None)
    return {}


@api.post("/resume")
def resume() -> Json:
    workshop().connection.resume()
    return {}


def _virtual() -> "VirtualBoard":
    if not (board := workshop().connection.virtual):
        raise HandwaveError("Only the virtual board has a simulated hand. Connect it first.")
    return board


@api.post("/perform")
def perform() -> Json:
    workshop().simulated_hand.perform(_virtual(), given("motion", str))
    return {}


@api.post("/hold")
def hold() -> Json:
    with parsing():
        _virtual().world.grounded[given("pin", int)] = given("down", bool)
    return {}


@api.post("/reset")
def reset() -> Json:
    _virtual().reset()
    return {}


@api.post("/record")
def record() -> Json:
    shop, kind = workshop(), given("kind", str)
    label = BACKGROUND if kind == BACKGROUND else shop.library.spelled(given("label", str))
    if kind not in recorder.KINDS:
        raise HandwaveError(f"A take is {' or '.join(recorder.KINDS)}.")
    if kind == POSE and not label:
        raise HandwaveError("Name the pose first. Poses cannot be labelled by their likeness.")
    if shop.connection.status.phase != Phase.LIVE:
        raise HandwaveError("No samples are coming in. Connect a board first.")
    # One-shot is the form's default, so it says nothing of a gesture that has takes already.
    is_said = kind in (REPEATING, POSE) or (label and label not in shop.library.contents.labels)
    user, session = (tidy(optional(name, str) or "") for name in ("user", "session"))
    shop.live.record(recorder.Recorder(label, kind, kind if is_said else "", user, session))
    return {}


@api.post("/stop")
def stop() -> Json:
    workshop().live.record(None)
    return {}


@api.post("/note-shown")
def note_shown() -> Json:
    workshop().live.note = ""
    return {}


@api.get("/attempts")
def attempts() -> Json:
    shop = workshop()
    listed = [
        {
            "id": attempt.id,
            "event": attempt.event and vars(attempt.event),
            "distances": list(attempt.distances.items()),
            "seconds": attempt.take.duration_s,
            "picture": shop.pictures.of(attempt.drawn, shop.library.contents),
            "kept": (take := shop.live.kept(attempt)) and (take.label or "unlabelled"),
        }
        for attempt in shop.live.attempts
    ]
    return {"attempts": listed}


@api.post("/keep")
def keep() -> Json:
    return {"step": step_view(workshop().live.keep(given("id", str), given("label", str)))}
