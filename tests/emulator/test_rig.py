import random
import sys
from array import array
from types import ModuleType

import pytest
import unicorn
from unicorn import riscv_const

from emulator import program
from emulator.memory import CODE
from emulator.mpy import compile_source, read_mpy
from emulator.rig import ARCHITECTURES, Fault, Rig
from handwave_host.board.build import firmware_files

SOURCE = '''"""Kernels to try the rig with."""

from handwave.viper import const, micropython, ptr8, ptr16, ptr32

SCALE = const(100_000)
NAMES = ("neither", b"a kernel", 1 << 40)


def plain():
    return 0


@micropython.viper
def distance(a: ptr8, b: ptr16, n: int) -> int:
    """A docstring."""
    total = 0
    for i in range(n):
        d = a[i] - b[i]
        if d < 0:
            d = 0 - d
        total += d
    return total


@micropython.viper
def arithmetic(x: int, y: int, out: ptr32, halves: ptr16, low: ptr8) -> int:
    out[0] = x + y
    out[1] = x - y
    out[2] = x * y
    out[3] = x * SCALE
    out[4] = x << (y & 31)
    out[5] = x >> (y & 31)
    out[6] = uint(x) >> 7
    out[7] = (x & y) ^ (x | int(0x40404040))
    out[8] = int(x < y) + 2 * int(x <= y) + 4 * int(x == y) + 8 * int(uint(x) > uint(y))
    halves[1] = x
    low[1] = y
    return -1


@micropython.viper
def word_at(buffer: ptr8, offset: int) -> int:
    return ptr32(int(buffer) + offset)[0]


@micropython.viper
def poke(buffer: ptr8, index: int):
    buffer[index] = 1


@micropython.viper
def is_high(buffer: ptr8) -> bool:
    return int(buffer) >> 30 != 0


@micropython.viper
def divide(x: int, y: int) -> int:
    return x // y


@micropython.viper
def spin(x: int) -> int:
    if x > 1:
        y = 1
    while x:
        pass
    z = 1
    if x:
        w = z
    return w
'''


@pytest.fixture(params=ARCHITECTURES)
def rig(request):
    return Rig(request.param)


@pytest.fixture
def kernels(rig):
    return rig.load_source(SOURCE)


def test_arithmetic_wraps_at_32_bits(kernels):
    chance = random.Random(0)
    edges = [0, 1, -1, 31, 2**30, 2**31 - 1, -(2**31)]
    values = edges + [chance.randrange(-(2**31), 2**31) for _ in range(8)]
    for x in values:
        for y in values:
            out, halves, low = array("I", [0] * 9), array("H", [7] * 3), bytearray(3)
            assert kernels.arithmetic(x, y, out, halves, memoryview(low)) == -1
            ux, uy = x % 2**32, y % 2**32
            expected = [x + y, x - y, x * y, x * 100_000, x << (y & 31), x >> (y & 31), ux >> 7]
            expected += [(x & y) ^ (x | 0x40404040)]
            expected += [(x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * (ux > uy)]
            assert list(out) == [value % 2**32 for value in expected]
            assert (list(halves), list(low)) == ([7, x % 2**16, 7], [0, y % 256, 0])


def test_buffers_can_lie_above_2_to_the_30(rig):
    assert rig.load_source(SOURCE).is_high(b"") is False
    high = Rig(rig.arch, high=True).load_source(SOURCE)
    assert high.is_high(b"") is True
    assert high.word_at(array("I", [5, 6]), 4) == 6


@pytest.mark.parametrize(
    ("name", "arguments", "complaint"),
    [
        ("word_at", (bytes(8), 2), "byte 2 of `buffer` is misaligned"),
        ("word_at", (memoryview(bytearray(9))[1:], 0), "misaligned"),
        ("word_at", (bytes(7), 4), "byte 4 of `buffer` is outside its 7 bytes"),
        ("word_at", (bytes(8), -4), "byte -4 of `buffer` is outside"),
        ("word_at", (0, 0), "is in no buffer"),
        ("word_at", (array("I", [2**30]), 0), "would allocate"),
        ("word_at", (bytes(4), bytes(4)), "bytes is no integer"),
        ("poke", (bytearray(3), 3), "outside its 3 bytes"),
        ("poke", (bytes(3), 0), "read-only"),
        ("divide", (6, 3), "calls the runtime"),
        ("spin", (1,), "still running"),
        ("spin", (0,), "read before it is set"),
    ],
)
def test_faults(kernels, monkeypatch, name, arguments, complaint):
    monkeypatch.setattr(program, "LIMIT", 10_000)
    with pytest.raises(Fault, match=f"{name} on .*{complaint}"):
        getattr(kernels, name)(*arguments)


def test_what_does_not_compile_for_32_bits_is_a_fault(rig):
    with pytest.raises(Fault, match="ViperTypeError"):
        rig.load_source("@micropython.viper\ndef f(x: int) -> int:\n    return x & 0x40404040")


def test_swapping_counts_by_kernel_and_is_undone(rig, tmp_path, monkeypatch):
    module, user = ModuleType("handwave.kernels.trial"), ModuleType("handwave.user")
    module.__file__ = tmp_path / "trial.py"
    module.__file__.write_text(SOURCE)
    exec(SOURCE, vars(module))
    original = user.distance = module.distance
    monkeypatch.setitem(sys.modules, user.__name__, user)
    arguments = bytes([1, 9]), array("H", [4, 4]), 2

    with rig.swapped(module):
        assert module.distance(*arguments) == user.distance(*arguments) == original(*arguments) == 8
    once, again = rig.kernels["trial.distance"].counts
    assert rig.instructions == {"trial.distance": once + again}
    assert module.distance is user.distance is original
    rig.reset()
    assert not rig.instructions


def test_the_profile_puts_instructions_on_their_lines(rig, kernels):
    kernels.distance(bytes([9] * 100), array("H", [0] * 100), 100)
    title, *rows = rig.profile("source.distance").splitlines()
    costs = {row[23:].strip(): float(row[:11].replace(",", "").strip() or 0) for row in rows}
    assert f"{kernels.distance.counts[0]:,} instructions" in title
    assert sum(costs.values()) == kernels.distance.counts[0]
    assert costs["d = 0 - d"] == 0
    assert costs["total = 0"] < 5
    assert costs["total += d"] in range(400, 1000, 100)


def test_unicorn_gives_the_same_result_and_count_on_risc_v():
    kernel = Rig("rv32imc").load_source(SOURCE).distance
    chance = random.Random(1)
    a, b = chance.randbytes(50), array("H", [chance.randrange(300) for _ in range(50)])

    # One structure serves as function object, context, constants and the runtime's table.
    data, stub, end = 0x1000, 0x1800, 0x1900
    machine = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
    machine.mem_map(data, 0x2000)
    machine.mem_map(CODE & ~0xFFF, 0x2000)
    table = data + 0x100
    constants = [table] * len(compile_source(SOURCE, "rv32imc").constants)
    for address, contents in {
        CODE: kernel.code,
        data: array("I", [0, data, 0, data + 16, *constants]),
        table: array("I", [0, 0, 0, stub, stub]),
        stub: b"\x82\x80",  # ret
        0x1200: array("I", [0x1300, 0x1400, 50]),
        0x1300: a,
        0x1400: b,
    }.items():
        machine.mem_write(address, bytes(contents))
    for name, value in {
        "A0": data,
        "A1": 3,
        "A2": 0,
        "A3": 0x1200,
        "SP": 0x3000,
        "RA": end,
    }.items():
        machine.reg_write(getattr(riscv_const, f"UC_RISCV_REG_{name}"), value)
    executed = []
    machine.hook_add(unicorn.UC_HOOK_CODE, lambda *_: executed.append(1), None, CODE, CODE + 4096)
    machine.emu_start(CODE, end, count=100_000)

    assert kernel(a, b, 50) == machine.reg_read(riscv_const.UC_RISCV_REG_A0)
    assert kernel.counts == [len(executed)]


def test_the_rig_runs_the_code_that_is_shipped(rig):
    """Linking moves the runtime's table among the constants: one load in each kernel's entry."""

    def same(ours, theirs):
        return len(ours) == len(theirs) and sum(map(int.__ne__, ours, theirs)) <= 2

    files = firmware_files(rig.arch).values()
    shipped = [code for file in files for code in read_mpy(file).functions]
    with rig.swapped():
        for name, kernel in rig.kernels.items():
            assert any(same(kernel.code, code) for code in shipped), name
    assert rig.kernels
