"""What the page may ask for and do. Each route is a thin call into the workshop."""

from dataclasses import asdict
from typing import Any, TypeVar

from flask import Blueprint, current_app, request

from handwave.errors import HandwaveError
from handwave_host.studio import recorder
from handwave_host.studio.connection import VIRTUAL
from handwave_host.studio.editor import checked_label
from handwave_host.studio.hand import MOTIONS
from handwave_host.studio.pictures import picture
from handwave_host.studio.snippet import snippet
from handwave_host.studio.uploads import import_files
from handwave_host.studio.workshop import Workshop
from handwave_host.tables import inspect_table
from handwave_host.take import BACKGROUND, INFERRED

T = TypeVar("T")
Json = dict[str, Any]

api = Blueprint("api", __name__, url_prefix="/api")


def _shop() -> Workshop:
    shop: Workshop = current_app.config["WORKSHOP"]
    return shop


def _optional(name: str, kind: type[T]) -> T | None:
    body = request.get_json()
    return None if isinstance(body, dict) and body.get(name) is None else _given(name, kind)


def _given(name: str, kind: type[T]) -> T:
    body = request.get_json()
    if not isinstance(body, dict) or not isinstance(value := body.get(name), kind):
        raise HandwaveError(f"The request lacks a proper “{name}”. Reload the page.")
    return value


def _ids() -> list[str]:
    return list(dict.fromkeys(map(str, _given("ids", list))))


@api.get("/state")
def state() -> Json:
    """Small, and asked for often. The versions in it say when to fetch the larger things again."""
    shop = _shop()
    live, status = shop.live, shop.connection.status
    recording = live.recorder
    return {
        "run": shop.run_id,
        "folder": str(shop.folder.root),
        "board": asdict(status) | shop.connection.pins,
        "traces": live.traces(request.args.get("since", 0, type=int)),
        "hand": {"performing": shop.hand.performing} if status.port == VIRTUAL else None,
        "recording": recording and recording.view(),
        "problems": [*shop.notes, *filter(None, [live.problem, shop.table.problem])],
        "undo": shop.editor.last,
        "training": shop.trainer.stage,
        "foreign": shop.table.foreign,
        "versions": {
            "takes": shop.folder.contents.version if shop.folder.was_read else None,
            "answers": shop.pile.version,
            "findings": shop.trainer.findings["version"],
            "table": shop.table.version,
            "attempts": live.version,
        },
    }


@api.get("/ports")
def ports() -> Json:
    return {"ports": _shop().connection.ports(), "motions": MOTIONS}


@api.post("/connect")
def connect() -> Json:
    pins = _optional("scl", int), _optional("sda", int)
    _shop().live.record(None)
    _shop().connection.connect(_given("port", str), *pins)
    return {}


@api.post("/disconnect")
def disconnect() -> Json:
    _shop().connection.disconnect()
    _shop().live.record(None)
    return {}


@api.post("/resume")
def resume() -> Json:
    _shop().connection.resume()
    return {}


@api.post("/perform")
def perform() -> Json:
    if not (board := _shop().connection.virtual):
        raise HandwaveError("Only the virtual board has a simulated hand. Connect it first.")
    _shop().hand.perform(board, _given("motion", str))
    return {}


@api.post("/record")
def record() -> Json:
    shop, kind = _shop(), _given("kind", str)
    label = BACKGROUND if kind == recorder.BACKGROUND else checked_label(_given("label", str))
    if kind not in recorder.KINDS:
        raise HandwaveError(f"A take is {' or '.join(recorder.KINDS)}.")
    if shop.connection.status.phase != "live":
        raise HandwaveError("No samples are coming in. Connect a board first.")
    if label not in shop.folder.contents.labels:
        shop.trainer.set_repeating(label, kind == recorder.REPEATING)
    shop.live.record(recorder.Recorder(label, kind))
    return {}


@api.post("/stop")
def stop() -> Json:
    _shop().live.record(None)
    return {}


@api.get("/takes")
def takes() -> Json:
    folder = _shop().folder
    contents = folder.contents
    names = {file: folder.name_of(file) for file in {e.file for e in contents.entries.values()}}
    cut = {e.take.name.rpartition("#")[0] for e in contents.entries.values() if e.take.label}
    listed = [
        {
            "id": entry.id,
            "name": entry.take.name,
            "label": take.label,
            "inferred": entry.take.label_source == INFERRED,
            "cut": entry.take.name in cut,
            "seconds": round(entry.take.duration_s, 1),
            "file": names[entry.file],
        }
        for take, entry in contents.takes.items()
        if take.label or entry.motion not in contents.labelled_motion
    ]
    return {"takes": listed, "problems": contents.problems}


@api.post("/pictures")
def pictures() -> Json:
    contents = _shop().folder.contents
    entries = [contents.entries[id] for id in _ids() if id in contents.entries]
    return _shop().pictures.of(entries, contents)


@api.post("/relabel")
def relabel() -> Json:
    _shop().relabel(_ids(), _given("label", str))
    return {}


@api.post("/delete")
def delete() -> Json:
    _shop().editor.delete(_ids())
    return {}


@api.post("/undo")
def undo() -> Json:
    _shop().editor.undo()
    return {}


@api.post("/import")
def import_() -> Json:
    shop, form = _shop(), request.form
    if not (files := request.files.getlist("files")):
        raise HandwaveError("No file came. Drop files, a folder or a zip.")
    summary = import_files(
        files,
        shop.folder,
        shop.editor,
        rate_hz=form.get("--rate", type=float),
        accel_unit=form.get("--accel-unit") or None,
        gyro_unit=form.get("--gyro-unit") or None,
    )
    return {"summary": summary}


@api.get("/question")
def question() -> Json:
    return _shop().pile.view(insist="insist" in request.args)


@api.post("/answer")
def answer() -> Json:
    _shop().pile.answer(_given("motion", str), _optional("label", str))
    return {}


@api.post("/unanswer")
def unanswer() -> Json:
    _shop().pile.undo()
    return {}


@api.post("/save-labels")
def save_labels() -> Json:
    _shop().pile.save()
    return {}


@api.get("/findings")
def findings() -> Json:
    return _shop().trainer.findings


@api.post("/repeating")
def repeating() -> Json:
    _shop().trainer.set_repeating(_given("label", str), _given("repeating", bool))
    return {}


@api.get("/table")
def table() -> Json:
    table = _shop().table.table
    return inspect_table(table) | {"code": snippet(table)} if table else {}


@api.post("/replace-table")
def replace_table() -> Json:
    _shop().table.replace(_given("seen", str))
    return {}


@api.get("/attempts")
def attempts() -> Json:
    shop = _shop()
    tiles = shop.pictures.tiles(shop.folder.root / "takes.csv", shop.folder.contents)
    listed = [
        {
            "id": attempt.id,
            "event": attempt.event and vars(attempt.event),
            "distances": list(attempt.distances.items()),
            "seconds": attempt.take.duration_s,
            "picture": picture(attempt.take, tiles),
            "kept": kept,
        }
        for attempt, kept in shop.live.attempts
    ]
    return {"attempts": listed}


@api.post("/keep")
def keep() -> Json:
    _shop().live.keep(_given("id", str), _given("label", str))
    return {}


@api.post("/deploy")
def deploy() -> Json:
    shop = _shop()
    if not (table := shop.table.refresh()):
        raise HandwaveError("There is no table yet. Record some takes first.")
    shop.live.record(None)
    shop.connection.deploy(table, shop.table.version)
    return {}
