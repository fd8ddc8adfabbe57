"""The firmware's heap must not grow unnoticed. `make ram` shows where the bytes go."""

import pytest

from benchmarks.ram.interpreter import can_run_32_bit, micropython_32_bit
from benchmarks.ram.weighing import Program, kept
from benchmarks.simulated import dozen, with_poses, with_repeating
from handwave.table import hwt
from handwave_host.sim.interpreter import find_micropython
from handwave_host.tables import ram_bytes

# By the bits of a word, a little above the figures in docs/speed.md.
MOST_KEPT = {32: 83_000, 64: 115_500}
MOST_AT_THE_PEAK = {32: 140_000, 64: 194_000}


@pytest.fixture
def interpreter(bits):
    if bits == 32 and not can_run_32_bit():
        pytest.skip("the 32-bit MicroPython runs only on Debian for x86-64")
    return micropython_32_bit() if bits == 32 else find_micropython()


@pytest.mark.parametrize("bits", [32, 64])
def test_what_a_dozen_gestures_keep(bits, interpreter):
    assert kept(dozen(), interpreter).total <= MOST_KEPT[bits]


@pytest.mark.parametrize("bits", [32, 64])
def test_the_peak_with_repeating_gestures_an_output_and_a_lesson(bits, interpreter):
    program = Program(with_repeating(), interpreter, busy=True)
    before, after = (set(line.split()) for line in program.heard)
    assert {"circle", "shake"} <= before
    assert "new" in after
    assert program.runs_in(MOST_AT_THE_PEAK[bits])
    assert not program.runs_in(MOST_KEPT[bits])


@pytest.mark.parametrize("bits", [32])
def test_inspect_knows_what_a_table_keeps(interpreter, three_gestures):
    for table in hwt.load(str(three_gestures)), dozen(), with_repeating(), with_poses():
        assert ram_bytes(table) == pytest.approx(kept(table, interpreter).total, rel=0.03)
