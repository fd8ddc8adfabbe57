import subprocess
import sys

import pytest

from handwave.errors import HandwaveError
from handwave_host.board.build import architecture_of, deployed_files, firmware_files
from handwave_host.board.imports import firmware_needed_by


@pytest.mark.parametrize(("mpy", "architecture"), [(11014, "xtensawin"), (12038, "rv32imc")])
def test_the_firmware_compiles_for_each_board(mpy, architecture):
    assert architecture_of(mpy | 1 << 16, "1.29.0") == architecture
    files = firmware_files(architecture)
    assert {data[2] >> 2 & 0xF for data in files.values()} == {0, mpy >> 10}


@pytest.mark.parametrize(
    ("mpy", "words"),
    [(0x306, "C3 or C6 can from 1.24"), (10758, "too old"), (0, "too old"), (10247, "newer")],
)
def test_a_micropython_that_cannot_run_it_is_explained(mpy, words):
    with pytest.raises(HandwaveError, match=words):
        architecture_of(mpy, "1.x")


def test_a_deployment_holds_all_that_its_modules_import():
    files = deployed_files("xtensawin")
    left_out = firmware_files("xtensawin").keys() - files.keys()
    assert "offline.mpy" in left_out
    for name in left_out:
        assert not any(f"handwave.{name[:-4]}".encode() in data for data in files.values())


def test_a_script_needs_what_it_can_import_and_no_more(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os\n"
        "if TYPE_CHECKING:\n    from handwave.recognizer import Recognizer\n"
        "def later():\n    from handwave.sensors import settings\n"
    )
    needed = firmware_needed_by(script)
    assert {"__init__.mpy", "errors.mpy", "sensors/settings.mpy"} <= set(needed)
    assert "recognizer.mpy" not in needed


def test_deploy_and_monitor_start_without_numpy():
    code = (
        "import sys, handwave_host.board.deploy, handwave_host.board.monitor; print(*sys.modules)"
    )
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
