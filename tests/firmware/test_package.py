"""Installing with mip. Running this file as a script does what `make mip` does."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from handwave_host.board.build import MIP_KERNELS, SOURCE, architecture_of, build_firmware
from handwave_host.board.deploy import deploy
from handwave_host.cache import cached_folder
from handwave_host.sim.gestures import make_takes

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "package.json"
BUILD = runpy.run_path(str(ROOT / "mip/package.py"))


def test_the_package_is_up_to_date():
    files = BUILD["generated_files"]()
    kept = [PACKAGE, *ROOT.glob("mip/*/*.mpy")]
    assert {p.relative_to(ROOT).as_posix(): p.read_bytes() for p in kept} == files, "run: make mip"


def test_mip_installs_a_firmware_that_names_gestures(make_board, mpremote, three_gestures):
    board = make_board(make_takes(["flick"], 1, seed=3), flash_kb=2048)
    program = "import handwave; print(next(handwave.Recognizer()).label)"
    steps = "mip", "install", PACKAGE, "+", "cp", three_gestures, ":gestures.hwt", "+"
    assert mpremote(board, *steps, "exec", program).split()[-1] == "flick"
    [later] = deploy(three_gestures, [board.port])  # which finds nothing of the user's to keep
    assert (later.error, later.notes) == (None, [])


@pytest.mark.parametrize(
    ("mpy", "folder"), [(11014, "/xtensawin"), (12038 | 1 << 16, "/rv32imc"), (10247, ""), (0, "")]
)
def test_each_board_takes_the_kernels_for_its_processor(monkeypatch, mpy, folder):
    monkeypatch.setattr(sys.implementation, "_mpy", mpy, raising=False)
    names = runpy.run_path(str(MIP_KERNELS), {"__path__": "kernels"})
    assert names["__path__"] == "kernels" + folder


def test_micropython_imports_the_kernels_from_that_folder(micropython, tmp_path):
    mpy = int(micropython("import sys; print(sys.implementation._mpy)"))
    compiled = build_firmware(architecture_of(mpy, "")) / "handwave/kernels"
    kernels = shutil.copytree(SOURCE, tmp_path / "handwave") / "kernels"
    shutil.copytree(compiled, kernels / "xtensawin")  # this computer plays an ESP32
    choice = MIP_KERNELS.read_text().replace("{10:", f"{{{mpy >> 10 & 0xF}:")
    (kernels / "__init__.py").write_text(choice)
    script = "import handwave.selfcheck as s; s.check(); import handwave.kernels.vote as v"
    assert micropython(script + "; print(v.__file__)").endswith("xtensawin/vote.mpy\n")


@pytest.mark.parametrize("release", ["1.23.0", "1.24.1.post3", "1.25.0.post2"])
def test_older_compilers_accept_all_that_a_board_compiles(release, tmp_path):
    def fetch(folder):
        options = "--quiet", "--no-deps", "--target", folder, f"mpy-cross=={release}"
        subprocess.run([sys.executable, "-m", "pip", "install", *options], check=True)

    compiler = next(cached_folder(f"mpy-cross/{release}", fetch).glob("mpy_cross/mpy-cross*"))
    compiler.chmod(0o755)
    listed = [path for _, path in json.loads(PACKAGE.read_text())["urls"]]
    sources = [ROOT / path for path in listed if path.endswith(".py") and "/kernels/" not in path]
    sources += [*ROOT.glob("examples/**/*.py"), *ROOT.glob("host/*/board/onboard/*.py")]
    complaints = [
        subprocess.run([compiler, "-o", tmp_path / "out.mpy", path], capture_output=True).stderr
        for path in [*sources, ROOT / "firmware/main.py"]
    ]
    assert b"".join(complaints).decode() == ""


if __name__ == "__main__":
    BUILD["main"]()
