"""The table and the program, and putting them on a board."""

from contextlib import suppress

from handwave.errors import HandwaveError
from handwave.table import Table
from handwave_host.board.program import read_program
from handwave_host.studio.api.common import Json, api, given, optional, parsing, workshop
from handwave_host.studio.form import Form
from handwave_host.studio.trainer import Stage
from handwave_host.tables import inspect_table


@api.get("/findings")
def findings() -> Json:
    return workshop().trainer.findings


@api.get("/table")
def table() -> Json:
    table = workshop().table.table
    return inspect_table(table) if table else {}


@api.post("/strictness")
def set_strictness() -> Json:
    workshop().table.set_strictness(given("name", str))
    return {}


@api.post("/replace-table")
def replace_table() -> Json:
    workshop().replace_table(given("seen", str))
    return {}


@api.get("/program")
def program() -> Json:
    return workshop().program.view(workshop().table.table)


@api.post("/form")
def save_form() -> Json:
    with parsing():
        form = Form(given("actions", list), given("fields", dict))
    workshop().program.save(form)
    return {}


@api.post("/write-program")
def write_program() -> Json:
    typed = {use: str(word) for use, word in given("passwords", dict).items()}
    kept = workshop().program.write(_current_table(), typed)
    return {"kept": kept and kept.name}


@api.post("/deploy")
def deploy() -> Json:
    """With `program`, the folder's main.py goes along."""
    shop, table = workshop(), _current_table()
    path, source = shop.program.to_deploy() if optional("program", bool) else (None, None)
    if path:
        read_program(path)  # a fault in it is no reason to let go of the board
    if path and (board := shop.connection.virtual):
        with suppress(HandwaveError):  # wire the virtual sensor's INT as the form says
            wake = shop.program.form().gadget().wake
            board.world.int_pin = -1 if wake is None else wake
    shop.live.record(None)
    shop.connection.deploy(table, path, {"table": shop.table.version, "source": source})
    return {}


@api.post("/unpair")
def unpair() -> Json:
    workshop().live.record(None)
    workshop().connection.unpair()
    return {}


def _current_table() -> Table:
    shop = workshop()
    if not (table := shop.table.refresh()):
        raise HandwaveError("There is no table yet. Record some takes first.")
    is_behind = shop.trainer.stage == Stage.TRAINING or not shop.table.is_current
    if is_behind and not shop.table.is_foreign:
        raise HandwaveError("The table is not up to date with the takes yet. Try again shortly.")
    return table
