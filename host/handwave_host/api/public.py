"""Functions and classes as `handwave_host` offers them: their arguments are checked and converted.

The code behind them may therefore trust its annotations.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, get_type_hints

from handwave_host.api import notebook
from handwave_host.api.arguments import BadArgument, converted
from handwave_host.take import Take

_PACKAGE = "handwave_host"
_BUILT_BY_USERS = "Claims", "Gadget", "Labeller", "Notes"  # a Take checks itself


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

    @functools.wraps(function)
    def call(*args: object, **kwargs: object) -> Any:
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            known = ", ".join(key for key in signature.parameters if key != "self")
            raise BadArgument(f"{name}(): {error}. Its arguments are {known}.") from None
        for key, value in bound.arguments.items():
            if key in hints:
                bound.arguments[key] = converted(value, hints[key], f"{name}(): {key}")
        result = function(*bound.args, **bound.kwargs)
        return notebook.Takes(result) if hints.get("return") == list[Take] else result

    return call
