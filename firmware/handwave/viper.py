"""The names that let the firmware's source run on CPython too.

MicroPython's compiler knows `micropython.viper`, `const` and the pointer types by their spelling
and never looks these up. It compiles nothing under `if TYPE_CHECKING` where that is `const(False)`.
"""

import gc
import sys


def const(value: object) -> object:
    return value


class micropython:
    viper = staticmethod(lambda function: function)


ptr8 = ptr16 = ptr32 = object

# Only a board's heap gains by it. In a large process on a computer it takes seconds.
collect = gc.collect if sys.implementation.name == "micropython" else lambda: None
