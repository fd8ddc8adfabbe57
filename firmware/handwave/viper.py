"""The names that viper code uses, so that the same source runs on CPython.

MicroPython's compiler knows `micropython.viper`, `const` and the pointer types by their spelling
and never looks these up.
"""


def const(value: int) -> int:
    return value


class micropython:
    viper = staticmethod(lambda function: function)


ptr8 = ptr16 = ptr32 = object
