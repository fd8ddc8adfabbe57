"""Which of the firmware's modules a piece of code needs, read from its import statements."""

import ast
import functools
from collections.abc import Iterator
from pathlib import Path

import handwave

_ROOT = Path(handwave.__file__).parents[1]


@functools.cache
def firmware_needed_by(script: Path) -> list[str]:
    """The modules that `script` can import, directly or not, as paths such as "errors.mpy"."""
    found: set[Path] = set()
    waiting = [script]
    while waiting:
        for path in _imported_files(waiting.pop()):
            if path not in found:
                found.add(path)
                waiting.append(path)
    package = _ROOT / handwave.__name__
    return sorted(path.relative_to(package).with_suffix(".mpy").as_posix() for path in found)


@functools.cache
def neighbours_needed_by(script: Path) -> list[str]:
    """The names of the modules in its own folder that `script` can import, directly or not."""
    imported = imported_names(ast.parse(script.read_bytes()))
    paths = {script.with_stem(name.partition(".")[0]) for name in imported}
    found = sorted(filter(Path.exists, paths))
    return [name for path in found for name in (*neighbours_needed_by(path), path.stem)]


def _imported_files(path: Path) -> Iterator[Path]:
    # The package's front imports everything that it names, but only for programs that ask.
    in_functions = path != Path(handwave.__file__)
    for name in imported_names(ast.parse(path.read_bytes()), in_functions):
        parts = name.split(".")
        if parts[0] == handwave.__name__:
            for depth in range(1, len(parts) + 1):
                stem = _ROOT.joinpath(*parts[:depth])
                yield from filter(Path.exists, (stem / "__init__.py", stem.with_suffix(".py")))


def imported_names(node: ast.AST, in_functions: bool = True) -> Iterator[str]:
    """`from a import b` gives "a.b", whether or not that is a module."""
    match node:
        case ast.Import(names=names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(module=module, names=names):
            yield from (f"{module}.{alias.name}" for alias in names)
        case ast.expr() | ast.If(test=ast.Name(id="TYPE_CHECKING")):
            pass
        case ast.FunctionDef() if not in_functions:
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from imported_names(child, in_functions)
