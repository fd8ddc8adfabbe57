from array import array
from collections.abc import Callable
from typing import TypeAlias, TypeVar

_F = TypeVar("_F", bound=Callable[..., int])

ptr8: TypeAlias = bytearray
ptr16: TypeAlias = array[int]
ptr32: TypeAlias = array[int]

def const(value: int) -> int: ...

class micropython:
    @staticmethod
    def viper(function: _F) -> _F: ...
