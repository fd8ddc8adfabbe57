import pytest

from handwave.errors import HandwaveError
from handwave_host.board import linking
from handwave_host.board.build import architecture_of, deployed_files, firmware_files
from handwave_host.board.link import DRIVER


@pytest.mark.parametrize(("mpy", "architecture"), [(11014, "xtensawin"), (12038, "rv32imc")])
def test_the_firmware_compiles_for_each_board(mpy, architecture):
    assert architecture_of(mpy | 1 << 16, "1.29.0") == architecture
    files = firmware_files(architecture)
    assert {f"{module}.mpy" for module in DRIVER} <= files.keys()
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
    assert left_out == {"answer.mpy", "cutter.mpy", "sampler.mpy", "viper.mpy"}
    for name in left_out:
        assert not any(f"handwave.{name[:-4]}".encode() in data for data in files.values())


def link(**sources):
    empty = dict.fromkeys(linking.PARTS, "")
    return linking.linked(empty | {f"handwave.{name}": text for name, text in sources.items()})


def test_constants_become_numbers_and_parts_one_module():
    result = link(
        table="LOW = const(-3)\nHIGH = const(LOW + 8)\ndef f(): return HIGH",
        search="from .table import LOW, f\ndef g(): return LOW ** 2 + f()",
        other="from . import table as t\nfrom .search import g\na, b = t.HIGH, g()",
    )
    core = {}
    exec(result[linking.CORE], core)
    assert (core.keys() - {"__builtins__"}, core["g"]()) == ({"f", "g"}, 14)
    assert result["handwave.table"] == "from handwave.core import f\n"
    assert result["handwave.other"].endswith("from handwave.core import g\na, b = 5, g()")


def test_parts_that_define_one_name_are_not_linked():
    with pytest.raises(ValueError, match="both define _f"):
        link(table="def _f(): pass", search="_f = 1")
