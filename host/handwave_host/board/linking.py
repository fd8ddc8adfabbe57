"""Rewrites the firmware's source so that it takes less of a board's RAM, and does the same.

MicroPython keeps each module's name, path and dictionary for good, and a slot in every importer for
each name. So the modules that every recogniser needs become one, `handwave.core`, and each leaves a
stand-in for programs that import it by its own name. And every `const` becomes its number: what a
script on the board must be able to import is written without `const`.
"""

import ast
from collections.abc import Iterator, Mapping
from importlib.util import resolve_name

CORE = "handwave.core"
PARTS = [  # each after those that it imports
    f"handwave.{name}"
    for name in (
        *("kernels.segment", "kernels.describe", "kernels.search", "kernels.vote"),
        *("table", "event", "segmenter", "features", "search", "judge", "pipeline", "recognizer"),
    )
]
_FOR_THE_COMPILER = ("handwave.viper", "micropython")


def linked(sources: Mapping[str, str]) -> dict[str, str]:
    """Source by module, such as "handwave.kernels.vote" or "handwave.__init__"."""
    trees = {module: ast.parse(source, module) for module, source in sources.items()}
    constants = {
        f"{module}.{name}": value
        for module, tree in trees.items()
        for name, value in _constants(tree).items()
    }
    result = {
        module: ast.unparse(_Rewriter(module, constants).visit(tree))
        for module, tree in trees.items()
    }
    result[CORE] = "\n".join(result[part] for part in PARTS)
    owners: dict[str, str] = {}
    for part in PARTS:
        result[part] = ""
        for name in _defined(trees[part]):
            if owners.setdefault(name, part) != part:
                raise ValueError(f"{owners[name]} and {part} both define {name}. Rename one.")
            if not name.startswith("_"):
                result[part] += f"from {CORE} import {name}\n"
    return result


def _constants(module: ast.Module) -> dict[str, int]:
    values: dict[str, int] = {}
    for statement in module.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("const"), [value])):
                values[name] = eval(ast.unparse(value), {}, values)
    return values


def _defined(module: ast.Module) -> Iterator[str]:
    for statement in module.body:
        match statement:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Assign([ast.Name(name)]):
                yield name


class _Rewriter(ast.NodeTransformer):
    def __init__(self, module: str, constants: dict[str, int]) -> None:
        self._module, self._constants = module, constants
        self._imported: dict[str, str] = {}  # the full name of each

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        package = self._module.rpartition(".")[0]
        source = resolve_name("." * node.level + (node.module or ""), package)
        self._imported |= {each.asname or each.name: f"{source}.{each.name}" for each in node.names}
        names = [each for each in node.names if f"{source}.{each.name}" not in self._constants]
        if not names or source in _FOR_THE_COMPILER or {source, self._module} <= {*PARTS}:
            return ast.Pass()
        return ast.ImportFrom(CORE if source in PARTS else source, names, 0)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        match node:
            case ast.Assign([ast.Name("TYPE_CHECKING")]) | ast.Assign(
                _, ast.Call(ast.Name("const"))
            ):
                return ast.Pass()
        self.generic_visit(node)
        if isinstance(node.value, ast.Tuple) and isinstance(node.targets[0], ast.Tuple):
            # With the brackets that `unparse` adds, `a, b = c, d` would allocate a tuple.
            node.value = ast.Name(ast.unparse(node.value)[1:-1])
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(False) if node.id == "TYPE_CHECKING" else self._number(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return self._number(self.generic_visit(node))

    def _number(self, node: ast.AST) -> ast.AST:
        first, dot, rest = ast.unparse(node).partition(".")
        name = self._imported.get(first, f"{self._module}.{first}") + dot + rest
        if name not in self._constants:
            return node
        return ast.parse(str(self._constants[name]), mode="eval").body  # so -3 gets its brackets
