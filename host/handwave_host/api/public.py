"""Functions and classes as `handwave_host` offers them: their arguments are checked and converted.

The code behind them may therefore trust its annotations.
"""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, get_type_hints

from handwave_host.api import notebook
from handwave_host.api.arguments import BadArgument, converted
from handwave_host.take import Take

_PACKAGE = "handwave_host"
# A Take is built by users too, but checks itself.
_BUILT_BY_USERS = "Claims", "Edits", "Gadget", "Labeller", "Notes", "VirtualBoard"


def published(thing: Any) -> object:
    notebook.teach_to_draw()
    if inspect.isfunction(thing):
        function = checked(thing, thing.__name__)
        function.__module__ = _PACKAGE  # where pickle will look for it
        return function
    if inspect.isclass(thing) and thing.__name__ in _BUILT_BY_USERS:
        methods = {
            name: checked(method, f"{thing.__name__}.{name}".removesuffix(".__init__"))
            for name, method in inspect.getmembers(thing, inspect.isfunction)
            if name == "__init__" or not name.startswith("_")
        }
        about = {"__module__": _PACKAGE, "__doc__": thing.__doc__}
        return type(thing.__name__, (thing,), methods | about)
    return thing


def checked(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    """`function`, with each argument converted to what its annotation says."""
    signature, hints = inspect.signature(function), get_type_hints(function)
    for key, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            hints[key] = Mapping[str, hints[key]]  # type: ignore[valid-type]

    @functools.wraps(function)
    def call(*args: object, **kwargs: object) -> Any:
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise BadArgument(f"{name}(): {error}. {_arguments(signature)}") from None
        for key, value in bound.arguments.items():
            if key in hints:
                bound.arguments[key] = converted(value, hints[key], f"{name}(): {key}")
        result = function(*bound.args, **bound.kwargs)
        return notebook.Takes(result) if hints.get("return") == list[Take] else result

    return call


def _arguments(signature: inspect.Signature) -> str:
    given = [p for p in signature.parameters.values() if p.name != "self"]
    in_order = ", ".join(p.name for p in given if p.kind is p.POSITIONAL_OR_KEYWORD)
    named = ", ".join(p.name for p in given if p.kind is p.KEYWORD_ONLY)
    return f"Its arguments are {in_order or 'none'}" + (
        f", and by keyword {named}." if named else "."
    )
