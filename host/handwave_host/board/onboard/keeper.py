"""Sets a board to record to its flash, and back. It builds on the installer."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from installer import _SCRATCH, _chunks, _exists, _make_folder, _remove

_RECORDER = "/handwave.recorder"
_TAKES = "/handwave.takes"
_PROGRAM = "/main.py"
_FIRST_LINE = (
    b'exec(open("/handwave.recorder/handwave/start.py").read())'
    b"  # `handwave record --fetch` removes this line\n"
)


def _set_first_line(wanted: bool) -> None:
    """Rewrite main.py whole or not at all. The program itself never leaves that file."""
    program = b"".join(_chunks(_PROGRAM)) if _exists(_PROGRAM) else b""
    # An editor may have changed the line's end, or put something above it.
    lines = [line for line in program.split(b"\n") if line.strip() != _FIRST_LINE.strip()]
    changed = (_FIRST_LINE if wanted else b"") + b"\n".join(lines)
    if changed == program:
        return
    if not changed:
        os.remove(_PROGRAM)
        return
    _make_folder(_SCRATCH)
    with open(_SCRATCH + _PROGRAM, "wb") as file:
        file.write(changed)
    os.rename(_SCRATCH + _PROGRAM, _PROGRAM)
    _remove(_SCRATCH)


def start_recording() -> None:
    """Put the staged recorder in place."""
    _make_folder(_TAKES)
    os.rename(_SCRATCH, _RECORDER)
    _set_first_line(True)


def stop_recording() -> None:
    _set_first_line(False)
    _remove(_RECORDER)


def recorded() -> "list[str]":
    return sorted(name for name in os.listdir(_TAKES) if name.isdigit()) if _exists(_TAKES) else []


def forget_recorded() -> None:
    """All go at once, so that no part of a stream is left to be fetched again."""
    if _exists(_TAKES):
        os.rename(_TAKES, _SCRATCH)
        _remove(_SCRATCH)
