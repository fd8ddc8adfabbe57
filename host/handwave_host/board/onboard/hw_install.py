"""Replaces firmware and table so that a power cut leaves both old or both new.

No rename can replace a folder. But `import` looks in / before /lib, so one rename of the finished
package to /handwave makes it the firmware in use. It carries its table, which it puts in place
itself if the power fails next (see the package's __init__). Under its cover /lib/handwave is
brought up to date, and then the cover is taken away.

After a cut in a rename from one folder to another, littlefs cannot find the entry that followed
the source until something is written. So nothing is moved out of /, where that may be /lib.
"""

import os
import sys

import hw_files as files
from hw_paths import MANIFEST, PACKAGE, PENDING_TABLE, SCRATCH, STAGED_PACKAGE, TABLE

_COVER = "/handwave"
_ENOENT = 2


def _is_covered() -> bool:
    return files.exists(_COVER + MANIFEST)


def obstacle() -> "str | None":
    """Something of the user's that `import handwave` would find instead of the firmware."""
    for path in (_COVER + ".py", _COVER + ".mpy", _COVER):
        if files.exists(path) and not (path == _COVER and _is_covered()):
            return path
    return None


def deployed() -> "list[str]":
    """The paths of the package's files that a deployment wrote."""
    names = files.read(PACKAGE + MANIFEST).decode().split("\n")
    if names == [""]:  # version 0.1.0 left no manifest, and wrote nothing else than these
        return [path for path in files.paths(PACKAGE) if path.endswith(".mpy")]
    return [path for path in files.paths(PACKAGE) if path[len(PACKAGE) + 1 :] in names]


def tidy() -> None:
    """Finish a deployment that had taken effect, and clear away one that had not."""
    if _is_covered() or not files.exists(_COVER):
        try:
            os.rename(_COVER + PENDING_TABLE, TABLE)  # even a failing rename mends littlefs
        except OSError as error:
            if error.errno != _ENOENT:
                raise
    files.clear_scratch()
    if _is_covered() and _update_under_cover():
        os.rename(_COVER, SCRATCH)
        files.clear_scratch()


def _update_under_cover() -> bool:
    """Make the package a copy of its cover, and say whether that worked."""
    wanted = {PACKAGE + path[len(_COVER) :]: sha for path, sha in files.digests(_COVER).items()}
    for path in deployed():
        if path not in wanted:
            os.remove(path)
    files.make_parent(PACKAGE + MANIFEST)
    files.prune(PACKAGE)
    present = files.digests(PACKAGE)
    for path in wanted:
        source = spare = path[: -len(".mpy")] + ".py"
        if source in present:  # `import` would prefer it
            while spare in present:
                spare += ".old"
            os.rename(source, spare)
        if present.get(path) != wanted[path]:
            files.copy(_COVER + path[len(PACKAGE) :], path)
    return bool(files.digests(*wanted) == wanted)


def stage_unchanged(paths: "list[str]") -> None:
    for path in paths:
        files.copy(path, STAGED_PACKAGE + path[len(PACKAGE) :])


def rehearse(scl: "int | None", sda: "int | None") -> None:
    """Try what is about to be used, so that a fault shows while the old is still there."""
    if files.exists(STAGED_PACKAGE + MANIFEST):
        sys.path.insert(0, SCRATCH)
    __import__("handwave.recognizer")
    from handwave.pipeline import Pipeline
    from handwave.selfcheck import check
    from handwave.sensors.bus import choose_pins
    from handwave.table import hwt

    staged = STAGED_PACKAGE + PENDING_TABLE
    Pipeline(hwt.load(staged if files.exists(staged) else TABLE))
    choose_pins(scl, sda)
    check()


def commit(others: "list[str]") -> None:
    """Put the staged package and table to use, and then the staged files `others`, in order."""
    has_package = files.exists(STAGED_PACKAGE + MANIFEST)
    if has_package and files.exists(PACKAGE):
        os.rename(STAGED_PACKAGE, _COVER)
    else:
        if files.exists(STAGED_PACKAGE + PENDING_TABLE):
            os.rename(STAGED_PACKAGE + PENDING_TABLE, TABLE)
        if has_package:
            files.make_parent(PACKAGE)
            os.rename(STAGED_PACKAGE, PACKAGE)
    for path in others:
        os.rename(SCRATCH + path, path)
    tidy()


def check_sensor() -> "tuple[str | None, bool]":
    """Its warning, and whether it has a gyroscope. No kernel is loaded a second time for this:
    only a reset frees machine code."""
    from handwave.sensors import UNTURNED, open_sensor

    sensor = open_sensor(mounting=UNTURNED)
    return sensor.warning, sensor.has_gyro
