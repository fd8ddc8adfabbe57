"""The firmware, compiled to .mpy files for a board's processor."""

import functools
import hashlib
import subprocess
import tempfile
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import mpy_cross

import handwave
from handwave.errors import HandwaveError
from handwave_host.board.onboard.hw_paths import MANIFEST
from handwave_host.cache import cached_folder

SOURCE = Path(handwave.__file__).parent
FOR_THE_HOST = ("offline", "recording")
"""Modules that only the host's commands run, and bring along. They are not installed."""

ONBOARD = Path(__file__).with_name("onboard")
ONBOARD_MODULES = frozenset(path.stem for path in ONBOARD.glob("hw_*.py"))
"""What the host's commands run on a board."""

MIP_KERNELS = ONBOARD / "mip_kernels.py"
"""The one source file that `mip` installs and that is not in SOURCE."""

_FORMAT = (6, 3)  # of the .mpy files of MicroPython 1.23 and later
_ARCHITECTURES = (
    *(None, "x86", "x64", "armv6", "armv6m", "armv7m", "armv7em", "armv7emsp", "armv7emdp"),
    *("xtensa", "xtensawin", "rv32imc", "rv64imc"),
)


def architecture_of(mpy: int, release: str) -> str:
    """The architecture to compile for, given a MicroPython's `sys.implementation._mpy`."""
    found, number = (mpy & 0xFF, mpy >> 8 & 3), mpy >> 10 & 0xF
    if found < _FORMAT:
        raise HandwaveError(
            f"MicroPython {release} is too old. Update it from micropython.org/download."
        )
    if found > _FORMAT or number >= len(_ARCHITECTURES):
        raise HandwaveError(
            f"MicroPython {release} is newer than this Handwave can compile for. "
            "Update Handwave, or install MicroPython 1.29."
        )
    if (architecture := _ARCHITECTURES[number]) is None:
        raise HandwaveError(
            f"This build of MicroPython {release} cannot run native code, which an ESP32-C3 or C6 "
            "can from 1.24. Update MicroPython from micropython.org/download."
        )
    return architecture


@functools.cache
def build_firmware(architecture: str) -> Path:
    """A folder that holds the package `handwave`, compiled for "xtensawin", "rv32imc", "x64"..."""
    return _compiled("firmware", SOURCE.rglob("*.py"), SOURCE.parent, architecture)


@functools.cache
def onboard_module(name: str, architecture: str) -> bytes:
    """One of ONBOARD_MODULES, compiled."""
    folder = _compiled("onboard", [ONBOARD / f"{name}.py"], ONBOARD, architecture)
    return (folder / f"{name}.mpy").read_bytes()


def firmware_files(architecture: str) -> dict[str, bytes]:
    """The compiled firmware by path inside the package, such as "kernels/__init__.mpy"."""
    package = build_firmware(architecture) / SOURCE.name
    paths = sorted(package.rglob("*.mpy"))
    return {path.relative_to(package).as_posix(): path.read_bytes() for path in paths}


def deployed_files(architecture: str) -> dict[str, bytes]:
    """Those of `firmware_files` that a program on the board can need, and their manifest."""
    files = firmware_files(architecture)
    files = {name: data for name, data in files.items() if not name.startswith(FOR_THE_HOST)}
    edition = hashlib.sha256(repr(files).encode()).hexdigest()
    manifest = MANIFEST.removeprefix("/")
    return files | {manifest: "\n".join([f"# {edition}", manifest, *files]).encode()}


def starter_program() -> bytes:
    """The main.py that a board gets if it has none. A wheel carries it here."""
    packaged = Path(__file__).with_name("starter") / "main.py"
    return (packaged if packaged.exists() else SOURCE.with_name("main.py")).read_bytes()


def complaint_about(source: bytes, name: str) -> str:
    """What MicroPython's compiler says against a user's file, with the line; or nothing."""
    with tempfile.TemporaryDirectory() as folder:
        return _compile(source, name, Path(folder, "out.mpy"), "xtensawin")


class _Source(NamedTuple):
    """All that decides what a file is compiled to."""

    path: str
    module: str
    """For tracebacks. A board has a module's name in RAM anyway, but not its path."""
    text: bytes

    @classmethod
    def read(cls, path: Path, root: Path) -> "_Source":
        name = path.relative_to(root).as_posix()
        module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        return cls(name, module, path.read_bytes())


def _compiled(kind: str, paths: Iterable[Path], root: Path, architecture: str) -> Path:
    """A folder with each of `paths` compiled, in its place under `root`."""
    files = [_Source.read(path, root) for path in sorted(paths)]
    digest = hashlib.sha256(repr((version("mpy-cross"), files)).encode()).hexdigest()

    def fill(folder: Path) -> None:
        for file in files:
            target = (folder / file.path).with_suffix(".mpy")
            target.parent.mkdir(parents=True, exist_ok=True)
            if complaint := _compile(file.text, file.module, target, architecture):
                raise HandwaveError(
                    f"mpy-cross cannot compile {file.path} for {architecture}: {complaint}"
                )

    return cached_folder(f"{kind}/{architecture}-{digest[:16]}", fill)


def _compile(source: bytes, name: str, target: Path, architecture: str) -> str:
    """Returns the compiler's complaint. Tracebacks will give `name`, and the line's number."""
    copy = target.with_suffix(".py")
    copy.write_bytes(source)
    arguments = (f"-march={architecture}", "-s", name, copy.name)
    compiler = mpy_cross.run(
        *arguments, cwd=copy.parent, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    # Some faults in native code are only printed.
    complaint: str = compiler.communicate()[0].decode(errors="replace").strip()
    copy.unlink()
    complaint = complaint.replace(f'File "{copy.name}"', f'File "{name}"')
    return complaint or (f"status {compiler.returncode}" if compiler.returncode else "")
