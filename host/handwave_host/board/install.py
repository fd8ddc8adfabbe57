"""Replacing the files on a connected board, so that no failure loses anything."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from handwave.errors import HandwaveError
from handwave.outputs import PASSWORDS
from handwave.sensors import UNTURNED
from handwave.table import Table, hwt
from handwave_host.board import build, settings
from handwave_host.board.connection import BoardError, Connection, ConnectionLost, System
from handwave_host.board.mistakes import require_chip_for
from handwave_host.board.onboard.hw_paths import (
    MANIFEST,
    PACKAGE,
    PENDING_TABLE,
    PROGRAM,
    RECORDER,
    SCRATCH,
    STAGED_PACKAGE,
    TABLE,
)
from handwave_host.board.sensor_choice import SensorChoice
from handwave_host.board.transfer import FLASH_S, digest, digests, require_intact, upload
from handwave_host.text import counted

PASSWORDS_FILE = f"/{PASSWORDS}"
_PREVIOUS_PROGRAM = "main-previous.py"
_NAME_DIGITS = 6  # of its digest, in the name of a file that is set aside
_SPARE_BLOCKS = 10  # for the settings, copies that are set aside, and folders that outgrow theirs
_FOLDER_BLOCKS = 2  # on littlefs

_DIGEST_SETTINGS = {TABLE: "table", PROGRAM: "program", PASSWORDS_FILE: "passwords"}
"""Where the board remembers what a deployment put at these paths, to tell it from the user's."""


@dataclass
class Deployment:
    """What happened on one board. `error` is None on success. Paths are the board's."""

    port: str
    error: str | None = None
    system: System | None = None
    copied: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    own_program: bool = False
    running: bool = False
    """Whether main.py was left running. One of the user's is watched for its first seconds."""
    set_aside: str | None = None
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Plan:
    """How a board's files differ from those that it is to have."""

    wanted: dict[str, bytes]
    present: dict[str, str]
    """The digests of what it has."""
    stale: list[str]
    """The files of an earlier firmware that this one lacks."""

    @cached_property
    def changed(self) -> list[str]:
        return [p for p, data in self.wanted.items() if self.present.get(p) != digest(data)]

    @cached_property
    def sources(self) -> list[str]:
        """Source files, as from `mip`, which `import` would prefer to the compiled ones."""
        return [p for p in self.present if p.removesuffix(".py") + ".mpy" in self.wanted]

    @cached_property
    def carried_over(self) -> list[str]:
        """The package is replaced whole or not at all, so its unchanged files may go along."""
        if not any(map(_in_package, self.changed + self.stale + self.sources)):
            return []
        return [path for path in self.wanted if _in_package(path) and path not in self.changed]


def install(
    board: Connection, files: dict[str, bytes], choice: SensorChoice, out: Deployment
) -> None:
    """Put the firmware on the board, with `files` at their paths: a table, and perhaps more."""
    out.system = board.system
    if PROGRAM in files:
        require_chip_for(files[PROGRAM], board.system.chip)
    require_clear_way(board)
    _stop_recording(board, out)
    remembered = settings.remembered(board)
    present = digests(board, PACKAGE, *_DIGEST_SETTINGS)
    # A main.py is ours if it is the starter, of this version or as an earlier one left it.
    starter = build.starter_program()
    has_starter = present.get(PROGRAM) in (None, digest(starter), remembered.get("starter"))
    out.own_program = PROGRAM in files or not has_starter
    plan = _plan(board, files if out.own_program else files | {PROGRAM: starter}, present)

    with _undone_on_failure(board):
        _stage(board, plan)
        board.call("hw_install.rehearse", choice.scl, choice.sda, patience_s=FLASH_S)
        board.call("forget_firmware")  # it may have left too little RAM, and is about to move
        choice.apply(board)
        for path, setting in _DIGEST_SETTINGS.items():
            if path in plan.changed and path in present and not (path == PROGRAM and has_starter):
                _keep_old(board, path, present[path], present[path] == remembered.get(setting), out)
    _commit(board, plan, out)

    news = {_DIGEST_SETTINGS[path]: digest(data) for path, data in files.items()}
    if not out.own_program:
        news["starter"] = digest(starter)
    settings.remember(board, **news, **choice.pins)
    out.running = _check_sensor(board, hwt.read(io.BytesIO(files[TABLE]), TABLE), out)
    if TABLE in plan.changed and (axes := remembered.get("mounting", UNTURNED)) != UNTURNED:
        out.notes.append(
            f"The board keeps its mounting {axes}. If this table's takes come from another "
            "device, run `handwave orient` again."
        )


def _plan(board: Connection, files: dict[str, bytes], present: dict[str, str]) -> _Plan:
    package = build.deployed_files(board.system.architecture)
    wanted = {f"{PACKAGE}/{name}": data for name, data in package.items()} | files
    if present.get(PACKAGE + MANIFEST) == digest(wanted[PACKAGE + MANIFEST]):
        return _Plan(wanted, present, stale=[])
    deployed = board.call("hw_install.deployed", patience_s=FLASH_S)
    return _Plan(wanted, present, stale=sorted(set(deployed) - wanted.keys()))


def require_clear_way(board: Connection) -> None:
    """Nothing may hide the firmware. A deployment that was cut short is finished or undone."""
    if obstacle := board.call("hw_install.obstacle"):
        raise HandwaveError(
            f"{obstacle} on the board at {board.port} would hide the firmware from "
            "`import handwave`. Rename or remove it."
        )
    board.call("hw_install.tidy", patience_s=FLASH_S)


def _stop_recording(board: Connection, out: Deployment) -> None:
    if board.call("hw_files.exists", RECORDER):
        board.call("hw_recorder_setup.stop", patience_s=FLASH_S)
        out.notes.append(
            "The board was recording to its flash, and has stopped. What it recorded waits for "
            "`handwave record --fetch`."
        )


@contextmanager
def _undone_on_failure(board: Connection) -> Iterator[None]:
    try:
        yield
    except ConnectionLost:
        raise
    except HandwaveError as error:
        board.start_afresh()  # the RAM may be too full to tidy up
        board.call("hw_install.tidy", patience_s=FLASH_S)
        if isinstance(error, BoardError) and error.flash_is_full:
            raise HandwaveError(f"{error} Nothing was changed.") from error
        raise


def _stage(board: Connection, plan: _Plan) -> None:
    """Put what changed, and the rest of the package if need be, in the board's scratch folder."""
    if staged := plan.changed + plan.carried_over:
        _check_room(board, {path: len(plan.wanted[path]) for path in staged})
    if plan.carried_over:
        board.call("hw_install.stage_unchanged", plan.carried_over, patience_s=FLASH_S)
        copies = {_staged(path): plan.wanted[path] for path in plan.carried_over}
        require_intact(board, copies, digests(board, STAGED_PACKAGE))
    upload(board, {_staged(path): plan.wanted[path] for path in plan.changed})


def _commit(board: Connection, plan: _Plan, out: Deployment) -> None:
    """Put the staged files to use."""
    if not (plan.changed or plan.carried_over):
        return
    others = [path for path in (PASSWORDS_FILE, PROGRAM) if path in plan.changed]
    board.call("hw_install.commit", others, patience_s=FLASH_S)
    in_place = {path: plan.wanted[path] for path in plan.changed + plan.carried_over}
    roots = {PACKAGE if _in_package(path) else path for path in in_place}
    require_intact(board, in_place, digests(board, *roots))
    out.copied, out.removed = plan.changed, [*plan.stale]
    if plan.sources:
        _dispose_of_sources(board, {path: plan.present[path] for path in plan.sources}, out)


def _staged(path: str) -> str:
    if path == TABLE:
        return STAGED_PACKAGE + PENDING_TABLE
    return STAGED_PACKAGE + path.removeprefix(PACKAGE) if _in_package(path) else SCRATCH + path


def _check_room(board: Connection, sizes: dict[str, int]) -> None:
    """The staged files must fit, and a staged package must then also fit in place of the old."""
    block, free = board.call("hw_files.space", patience_s=FLASH_S)

    def blocks(files: dict[str, int]) -> int:
        """However small, a file takes a block of its own."""
        folders = {PurePosixPath(path).parent for path in files}
        return sum(size // block + 1 for size in files.values()) + _FOLDER_BLOCKS * len(folders)

    new = blocks({path: size for path, size in sizes.items() if _in_package(path)})
    old = blocks(board.call("hw_files.sizes", PACKAGE, patience_s=FLASH_S)) if new else 0
    growth = max(0, new - old) if old else 0
    needed = blocks(sizes) + growth + _SPARE_BLOCKS
    if needed > free:
        raise HandwaveError(
            f"The flash of the board on {board.port} is full. It has {free * block // 1024} kB "
            f"free, and needs {needed * block // 1024} kB to hold the new files beside the old. "
            "Delete files from it. Nothing was changed."
        )


def _keep_old(board: Connection, path: str, sha: str, was_deployed: bool, out: Deployment) -> None:
    """Copy a file that is about to be replaced, if the board may have the only one."""
    old = PurePosixPath(path)
    if not was_deployed:
        name = f"{'learned' if path == TABLE else old.stem}-{sha[:_NAME_DIGITS]}{old.suffix}"
    elif path == PROGRAM:
        name = _PREVIOUS_PROGRAM
    else:
        return
    board.call("hw_files.copy_whole", path, f"/{name}", patience_s=FLASH_S)
    if path == TABLE:
        out.set_aside = name
        out.notes.append(
            "The board's table was not the one last deployed, so it may hold gestures learned "
            f"there. It is kept on the board: get it with `handwave fetch {name} -o learned.hwt`."
        )
    else:
        out.notes.append(f"The board's old {old.name} is kept there as {name}.")


def _dispose_of_sources(board: Connection, sources: dict[str, str], out: Deployment) -> None:
    """The commit has added .old to the names of `sources`. Delete those that were not edited."""
    ours = {digest(path.read_bytes()) for path in (*build.SOURCE.rglob("*.py"), build.MIP_KERNELS)}
    renamed = digests(board, *(f"{path}.old" for path in sources))
    unedited = [path for path, sha in sources.items() if sha in ours]
    for path in unedited:
        if renamed.get(f"{path}.old") == sources[path]:
            board.call("os.remove", f"{path}.old")
            out.removed.append(path)
    if kept := len(sources) - len(unedited):
        out.notes.append(
            f"{counted(kept, 'source file')} in {PACKAGE} would have hidden the compiled firmware. "
            "Each is kept there, with .old added to its name."
        )


def _check_sensor(board: Connection, table: Table, out: Deployment) -> bool:
    """Whether a recogniser could start. If not, the files are still worth having there."""
    try:
        warning, has_gyro = board.call("hw_install.check_sensor")
    except BoardError as error:
        out.notes.append(str(error))
        return False
    out.notes += [warning] if warning else []
    if lacks_gyro := bool(table.labels and table.has_gyro and not has_gyro):
        out.notes.append(
            "This table needs a gyroscope, and the board's driver gives none. Record with this "
            "board, and train from those takes."
        )
    return not lacks_gyro


def _in_package(path: str) -> bool:
    return path.startswith(f"{PACKAGE}/")
