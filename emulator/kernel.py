"""One viper function, called as MicroPython would call it on a 32-bit board."""

import ast
from array import array
from functools import cached_property

from .memory import CODE, FIRST_FREE_SLOT, HIGH_SLOT, Buffer, Memory, address_of
from .mpy import FUNCTION_TABLE
from .processor import Fault
from .program import Program, signed

# MicroPython's table of runtime functions starts with these objects and these two functions.
_SINGLETONS = None, False, True
_FROM_OBJECT, _TO_OBJECT = 3, 4
_TABLE_ENTRIES = 100
_FUNCTION_WORDS, _MODULE_WORDS = 2, 4  # of those objects; native code reads only the last of each
_OBJECT, _BOOL, _INT, _UINT = range(4)  # viper's types; the pointers follow
_SMALL_INTS = range(-(1 << 30), 1 << 30)
_WORD = 0xFFFFFFFF

_CONTEXT_SLOT, _ARGUMENTS_SLOT, _LOW_SLOT = range(FIRST_FREE_SLOT, FIRST_FREE_SLOT + 3)


class Kernel:
    """A drop-in for a viper function: it takes the same arguments and updates buffers in place.

    `counts` has the instructions of each call. They include the function's own entry and exit, but
    not the interpreter's call or the runtime's conversion of the arguments.
    """

    def __init__(
        self,
        definition: ast.FunctionDef,
        code: bytes,
        constants: list[int | str | None],
        arch: str,
        high: bool,
    ) -> None:
        self.name, self.code, self.arch = definition.name, code, arch
        self.counts: list[int] = []
        self._parameters = [parameter.arg for parameter in definition.args.args]
        self._first_slot = HIGH_SLOT if high else _LOW_SLOT
        self._context = _context(constants)
        self._constants = [*_SINGLETONS, *constants]

    @cached_property
    def program(self) -> Program:
        return Program(self.arch, self.code, CODE, private_stack=True)

    def __call__(self, *arguments: "int | Buffer") -> int | None:
        if len(arguments) != len(self._parameters):
            raise TypeError(
                f"{self.name} takes {len(self._parameters)} arguments, not {len(arguments)}"
            )
        memory = Memory()
        objects: list[object] = [*self._constants, *arguments]
        first = len(self._constants)
        addresses = {
            first + i: memory.place(self._first_slot + i, argument, f"`{self._parameters[i]}`")
            for i, argument in enumerate(arguments)
            if isinstance(argument, array | bytearray | bytes | memoryview)
        }

        def runtime(function: int, word: int, kind: int) -> int:
            if function == _FROM_OBJECT:
                if kind > _UINT and word % 4 == 0 and word // 4 in addresses:
                    return addresses[word // 4]
                return _to_word(_object(word, objects), kind)
            if function == _TO_OBJECT:
                return _to_object(word, kind)
            raise Fault(f"it calls the runtime (function {function}), as `//` or a global name do")

        handles = array("I", map(_handle, range(first, len(objects))))
        function = memory.place(_CONTEXT_SLOT, self._context, "the function object")
        vector = memory.place(_ARGUMENTS_SLOT, handles, "the argument list")
        try:
            result, count = self.program.call(memory, [function, len(handles), 0, vector], runtime)
        except Fault as fault:
            raise Fault(f"{self.name} on {self.arch}: {fault}") from None
        self.counts.append(count)
        returned = _object(result, objects)
        return returned if isinstance(returned, int) else None

    def reset(self) -> None:
        if self.counts:
            self.counts.clear()
            self.program.reset()


def _handle(index: int) -> int:
    """The word for an object in a call's list. As in MicroPython, odd words are small integers."""
    return 4 * index


def _object(word: int, objects: list[object]) -> object:
    return signed(word) >> 1 if word & 1 else objects[word // 4]


def _to_word(value: object, kind: int) -> int:
    if not isinstance(value, int):
        raise Fault(f"a {type(value).__name__} is no integer or buffer that it can take there")
    return bool(value) if kind == _BOOL else value & _WORD


def _to_object(word: int, kind: int) -> int:
    if kind == _OBJECT:
        return word
    if kind == _BOOL:
        return _handle(_SINGLETONS.index(bool(word)))
    value = signed(word) if kind == _INT else word
    if value not in _SMALL_INTS:
        raise Fault(f"it returns {value}, which is beyond ±2^30 and so would allocate")
    return (value << 1 | 1) & _WORD


def _context(constants: list[int | str | None]) -> bytes:
    """What a function reaches from its object: its module's constants, and the runtime's table.

    The address of each runtime function is simply its number.
    """
    module_at = address_of(_CONTEXT_SLOT) + 4 * _FUNCTION_WORDS
    table_at = module_at + 4 * _MODULE_WORDS
    constants_at = table_at + 4 * _TABLE_ENTRIES
    function = [0] * (_FUNCTION_WORDS - 1) + [module_at]
    module = [0] * (_MODULE_WORDS - 1) + [constants_at]
    table = [*map(_handle, range(len(_SINGLETONS))), *range(len(_SINGLETONS), _TABLE_ENTRIES)]
    objects = [
        table_at if constant == FUNCTION_TABLE else _handle(index)
        for index, constant in enumerate(constants, len(_SINGLETONS))
    ]
    return array("I", function + module + table + objects).tobytes()
