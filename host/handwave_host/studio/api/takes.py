"""The folder's takes, their labels and their history."""

import json

from flask import request

from handwave.errors import HandwaveError
from handwave_host.studio.api.common import Json, api, given, optional, parsing, step_view, workshop
from handwave_host.studio.uploads import claims_of, import_files
from handwave_host.take import KINDS, Take


def _ids() -> list[str]:
    return list(dict.fromkeys(map(str, given("ids", list))))


def _takes() -> list[Take]:
    workshop().library.refresh()
    found = [take for id in _ids() if (take := workshop().find(id))]
    if not found or len(found) < len(_ids()):
        raise HandwaveError("That take is no longer in the folder, so nothing was done.")
    return found


@api.get("/takes")
def takes() -> Json:
    shop = workshop()
    contents = shop.library.contents
    names = {file: shop.library.name_of(file) for file in contents.files}
    listed = [
        {
            "id": id,
            "name": take.name,
            "label": take.label,
            "source": take.label_source,
            "unlabelled": 0 if take.label else len(shop.questions.unlabelled_in(take)),
            "seconds": round(take.duration_s, 1),
            "file": names[contents.file_of(id)],
        }
        for id, take in contents.takes.items()
    ]
    return {"takes": listed, "problems": contents.problems}


@api.post("/pictures")
def pictures() -> Json:
    shop = workshop()
    takes = filter(None, map(shop.find, _ids()))
    return {take.id: shop.pictures.of(take, shop.library.contents) for take in takes}


@api.post("/relabel")
def relabel() -> Json:
    takes = _takes()
    with workshop().following_renames():
        return {"step": step_view(workshop().library.relabel(takes, given("label", str)))}


@api.post("/delete")
def delete() -> Json:
    return {"step": step_view(workshop().library.delete(_takes()))}


@api.post("/kind")
def set_kind() -> Json:
    if (kind := given("kind", str)) not in ("", *KINDS):
        raise HandwaveError(f"A gesture is {' or '.join(KINDS)}.")
    return {"step": step_view(workshop().library.set_kind(given("label", str), kind))}


@api.post("/undo")
def undo() -> Json:
    with workshop().following_renames():
        return {"step": step_view(workshop().library.undo(given("step", str)))}


@api.post("/redo")
def redo() -> Json:
    with workshop().following_renames():
        return {"step": step_view(workshop().library.redo(given("step", str)))}


@api.post("/import")
def import_() -> Json:
    if not (files := request.files.getlist("files")):
        raise HandwaveError("No file came. Drop files, a folder or a zip.")
    with parsing():
        answers = json.loads(request.form.get("claims", "{}"))
        claims = {source: claims_of(options) for source, options in answers.items()}
    step, outcome = import_files(files, workshop().library, claims)
    return outcome | {"step": step_view(step)}


@api.get("/question")
def question() -> Json:
    return workshop().questions.view(insist="insist" in request.args)


@api.post("/answer")
def answer() -> Json:
    step = workshop().questions.answer(given("id", str), optional("label", str))
    return {"step": step_view(step)}


@api.post("/save-labels")
def save_labels() -> Json:
    return {"step": step_view(workshop().questions.save())}
