"""Viper functions, compiled by mpy-cross and taken out of the .mpy file (format 6)."""

import ast
import io
import subprocess
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import mpy_cross

from .processor import Fault

FUNCTION_TABLE = "mp_fun_table"
"""The constant through which native code finds the runtime."""

_TABLE, _STR, _BYTES, _INT, _TUPLE = 0, 5, 6, 7, 10  # kinds of constant
_BYTECODE, _VIPER = 0, 2  # kinds of code
_LARGE_HEAP = ("-X", "heapsize=64M")  # a profile compiles a kernel once for each of its lines


class Compiled(NamedTuple):
    functions: list[bytes]  # the viper ones, in the source's order; the file does not name them
    constants: list[int | str | None]  # None stands for any that a kernel has no use for


def viper_functions(module: ast.Module) -> list[ast.FunctionDef]:
    return [
        node
        for node in module.body
        if isinstance(node, ast.FunctionDef)
        and "micropython.viper" in map(ast.unparse, node.decorator_list)
    ]


@lru_cache(maxsize=64)
def compile_source(source: str, arch: str) -> Compiled:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernels.py")
        path.write_text(source, encoding="utf-8")
        compiler = mpy_cross.run(
            f"-march={arch}",
            *_LARGE_HEAP,
            path,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if (complaint := compiler.communicate()[0].strip()) or compiler.returncode:
            raise Fault(f"mpy-cross cannot compile this for {arch}: {complaint}")
        return read_mpy(path.with_suffix(".mpy").read_bytes())


def read_mpy(contents: bytes) -> Compiled:
    file = _Reader(contents)
    if file.read(4)[:2] != b"M\x06":
        raise Fault("The rig reads only format 6 of .mpy files.")
    names, constants = file.number(), file.number()
    for _ in range(names):
        length, is_builtin = divmod(file.number(), 2)
        file.read(0 if is_builtin else length + 1)
    values = [file.constant() for _ in range(constants)]
    functions = file.code().children
    return Compiled([function.code for function in functions if function.kind == _VIPER], values)


class _Code(NamedTuple):
    kind: int
    code: bytes
    children: "list[_Code]"


class _Reader(io.BytesIO):
    def number(self) -> int:
        """Seven bits a byte, the highest first; the top bit says that more follow."""
        value = 0
        while (byte := self.read(1)[0]) & 0x80:
            value = (value | byte & 0x7F) << 7
        return value | byte

    def constant(self) -> int | str | None:
        kind = self.read(1)[0]
        if kind == _TUPLE:
            for _ in range(self.number()):
                self.constant()
        elif kind >= _STR:
            text = self.read(self.number() + (kind in (_STR, _BYTES)))
            return int(text) if kind == _INT else None
        return FUNCTION_TABLE if kind == _TABLE else None

    def code(self) -> _Code:
        header = self.number()
        kind, has_children, code = header & 3, header & 4, self.read(header >> 3)
        if kind != _BYTECODE:
            self.number()  # viper's flags, or where a native function's prelude is
        return _Code(kind, code, [self.code() for _ in range(has_children and self.number())])
