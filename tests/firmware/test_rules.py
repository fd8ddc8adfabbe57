"""What the firmware's source must avoid, for the board's sake and for its older compilers'."""

import ast
import subprocess
import sys

import pytest

from emulator.mpy import viper_functions
from handwave import sensors, stream, table
from handwave.kernels import describe, humps, pauses, rhythm, search, vote
from handwave.kernels import stream as ring
from handwave.oneshot import candidates
from handwave_host.board.build import SOURCE

FILES = sorted(SOURCE.parent.rglob("*.py"))
KERNEL_FILES = [path for path in FILES if viper_functions(ast.parse(path.read_bytes()))]


def floats(module):
    """Each float allocates."""
    for node in ast.walk(module):
        match node:
            case ast.Constant(float()) | ast.Name("float") | ast.ImportFrom("math"):
                yield node
            case ast.alias("math") | ast.BinOp(op=ast.Div()) | ast.AugAssign(op=ast.Div()):
                yield node


def negations(module):
    """From 1.23 to 1.28, viper's -x and ~x also change x if it is in a register."""
    for kernel in viper_functions(module):
        for node in ast.walk(kernel):
            if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub | ast.Invert):
                yield node


def indexes_in_registers(module):
    """In 1.26 and 1.27 on RISC-V, p[i] multiplies i if that is one of the first three locals."""
    for kernel in viper_functions(module):
        names = [node for node in ast.walk(kernel) if isinstance(node, ast.Name)]
        stored = [node for node in names if isinstance(node.ctx, ast.Store)]
        stored.sort(key=lambda node: (node.lineno, node.col_offset))
        parameters = kernel.args.args
        first = [*dict.fromkeys([p.arg for p in parameters] + [node.id for node in stored])][:3]
        bytewise = [p.arg for p in parameters if ast.unparse(p.annotation) == "ptr8"]
        for node in ast.walk(kernel):
            match node:
                case ast.Subscript(pointer, ast.Name(index)) if index in first:
                    if ast.unparse(pointer) not in bytewise:
                        yield node


@pytest.mark.parametrize("rule", [floats, negations, indexes_in_registers])
def test_the_firmware_keeps_the_rule(rule):
    broken = [
        f"{path}:{node.lineno}" for path in FILES for node in rule(ast.parse(path.read_bytes()))
    ]
    assert not broken, rule.__doc__


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        *((floats, line) for line in ("n = 0.5", "n /= 2", "n = n / 2", "import math", "float(n)")),
        *((negations, line) for line in ("n = -n", "n = ~n")),
        *((indexes_in_registers, line) for line in ("p[n] = 0", "for i in range(n): p[i] = 0")),
    ],
)
def test_a_breach_is_found(rule, line):
    assert list(rule(ast.parse(f"@micropython.viper\ndef f(p: ptr16, n: int):\n {line}")))


def test_the_numbers_that_must_be_restated_agree():
    """Viper can use no other module's constants, and recognition may not import the sensors."""
    for kernel in describe, humps, pauses:
        assert (kernel._SLOT, kernel._MOTION) == (ring.SLOT, ring.MOTION)
        assert kernel._RING_MASK == rhythm._RING_MASK == ring.RING - 1
    assert vote._INDEX_BITS == rhythm._INDEX_BITS == search.INDEX_BITS
    assert vote._NONE >> search.INDEX_BITS == rhythm._FAR == search.FAR
    assert (search._FRAMES, rhythm._WORDS) == (table.FRAMES, table.WORDS)
    for word in "_SAMPLES", "_SUM", "_LULL", "_LULL_SUM":
        assert getattr(candidates, word) == getattr(humps, word)
    for name in "RATE_HZ", "SAMPLE_MS", "SAMPLE_BYTES":
        assert getattr(sensors, name) == getattr(stream, name)
    assert table.Table.rate_hz == stream.RATE_HZ


def oldest_compiler_on(path, folder):
    options = ["--compat", "1.23", "-march=xtensawin", "-o", folder / "out.mpy"]
    done = subprocess.run([sys.executable, "-m", "mpy_cross", *options, path], capture_output=True)
    return (done.stdout + done.stderr).decode()


@pytest.mark.parametrize("path", KERNEL_FILES, ids=lambda path: path.name)
def test_no_conditional_jump_is_too_long_for_xtensa(path, tmp_path):
    """Up to 1.25, one beyond 2 kB gives bad code and only a printed complaint."""
    assert oldest_compiler_on(path, tmp_path) == ""


def test_a_long_jump_is_found(tmp_path):
    path = tmp_path / "long.py"
    path.write_text("@micropython.viper\ndef f(n: int):\n while n:\n" + "  n -= 1\n" * 400)
    assert "out of range" in oldest_compiler_on(path, tmp_path)
