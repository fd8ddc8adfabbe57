"""The boards' two processors, as Ghidra's SLEIGH specifications describe them."""

import atexit
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import pypcode


class Fault(Exception):
    """Machine code did something that would be wrong on a board."""


@dataclass(frozen=True)
class Processor:
    language: str
    stack_pointer: str
    return_address: str
    arguments: tuple[str, ...]  # as the callee sees them; the first also takes the result
    outgoing: tuple[str, str]  # the first two as viper code passes them to the runtime


PROCESSORS = {
    "xtensawin": Processor(
        "Xtensa:LE:32:default", "a1", "a0", ("a2", "a3", "a4", "a5", "a6", "a7"), ("a10", "a11")
    ),
    "rv32imc": Processor(
        "RISCV:LE:32:RV32IMC", "sp", "ra", ("a0", "a1", "a2", "a3", "a4", "a5"), ("a0", "a1")
    ),
}
"""By mpy-cross's name for the architecture."""


class Operand(NamedTuple):
    space: str  # "const", "register", "ram", or "unique" for a temporary
    offset: int
    size: int


class Operation(NamedTuple):
    name: str
    output: Operand | None
    inputs: list[Operand]


class Instruction(NamedTuple):
    address: int
    length: int
    text: str
    operations: list[Operation]  # its meaning, in p-code


def decode(arch: str, code: bytes, address: int) -> Instruction:
    """The instruction at the start of `code`, which lies at `address`."""
    context, code = _context(arch), code[:4].ljust(8, b"\0")
    shown = context.disassemble(code, address, max_instructions=1).instructions[0]
    operations = [
        Operation(op.opcode.name, op.output and _operand(op.output), [*map(_operand, op.inputs)])
        for op in context.translate(code, address, max_instructions=1).ops[1:]
    ]
    return Instruction(address, shown.length, f"{shown.mnem} {shown.body}", operations)


@cache
def registers(arch: str) -> dict[str, int]:
    """Each register's offset in p-code's register space."""
    return {name: node.offset for name, node in _context(arch).registers.items()}


@cache
def _context(arch: str) -> Any:
    return pypcode.Context(PROCESSORS[arch].language)


# pypcode lists thousands of "leaks" if a context is still alive when Python ends.
atexit.register(_context.cache_clear)


def _operand(node: Any) -> Operand:
    return Operand(node.space.name, node.offset, node.size)
