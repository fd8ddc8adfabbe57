"""Machine code, translated once into the source of a Python function that counts as it runs.

Registers become local variables, holding unsigned values. Code is cut into traces, each of which
runs straight on until it leaves for another. A trace is translated for one value of the stack
pointer, so addresses on the stack are known in advance. Register windows are not modelled: windowed
code may call the runtime, but no other machine code.

In the translated source, `n` counts instructions, `at` is the number of the next trace, `p` and
`width` describe the latest access to memory, and `m1`, `m2` and `m4` are memory's views by width.
"""

from dataclasses import dataclass, field

from .memory import CODE, SLOT_BITS, STACK, STACK_BYTES, START
from .processor import PROCESSORS, Instruction, Operand, Operation, decode, registers

Value = int | str  # known now, or an expression

# {m} masks to the result's size, and {s} is the sign bit of the first input.
_EXPRESSIONS = {
    "COPY": "{0}",
    "INT_ZEXT": "{0}",
    "INT_SEXT": "({0} ^ {s}) - {s} & {m}",
    "SUBPIECE": "{0} >> 8 * {1} & {m}",
    "INT_ADD": "{0} + {1} & {m}",
    "INT_SUB": "{0} - {1} & {m}",
    "INT_MULT": "{0} * {1} & {m}",
    "INT_2COMP": "-{0} & {m}",
    "INT_NEGATE": "{0} ^ {m}",
    "INT_AND": "{0} & {1}",
    "INT_OR": "{0} | {1}",
    "INT_XOR": "{0} ^ {1}",
    "INT_LEFT": "{0} << {1} & {m}",
    "INT_RIGHT": "{0} >> {1}",
    "INT_SRIGHT": "({0} ^ {s}) - {s} >> {1} & {m}",
    "INT_EQUAL": "{0} == {1}",
    "INT_NOTEQUAL": "{0} != {1}",
    "INT_LESS": "{0} < {1}",
    "INT_LESSEQUAL": "{0} <= {1}",
    "INT_SLESS": "{0} ^ {s} < {1} ^ {s}",
    "INT_SLESSEQUAL": "{0} ^ {s} <= {1} ^ {s}",
    "BOOL_NEGATE": "not {0}",
    "BOOL_AND": "{0} & {1}",
    "BOOL_OR": "{0} | {1}",
}
_WINDOWED = ("entry", "callx8", "retw")
_JUMPS = ("BRANCH", "BRANCHIND", "CALL", "CALLIND", "RETURN")
_STACK_WORDS = range(STACK, STACK + STACK_BYTES, 4)
_LOOK_AHEAD = 4  # instructions; enough to pass viper's test of the flag that a comparison set


@dataclass
class _Trace:
    known: dict[str, int]  # variables whose values are certain here
    indent: str = ""
    lines: list[str] = field(default_factory=list)
    addresses: list[int] = field(default_factory=list)

    def emit(self, line: str) -> None:
        self.lines.append(self.indent + line)

    def fork(self) -> "_Trace":
        return _Trace(dict(self.known), self.indent + " ", self.lines, list(self.addresses))


class Translation:
    """`source` defines `run(views, runtime, limit, *arguments) -> (result, instructions)`.

    It needs the globals `Fault`, `labels` and `hits`: `hits[i]` counts the runs of `paths[i]`.
    With `private_stack` no pointer can reach the stack, whose words become variables too.
    """

    def __init__(self, arch: str, code: bytes, entry: int, private_stack: bool) -> None:
        self.instructions: dict[int, Instruction] = {}
        self.paths: list[list[int]] = []  # the addresses on each way through a trace
        self.labels: dict[tuple[int, int], int] = {}  # by address and stack pointer
        self._arch, self._code, self._private_stack = arch, code, private_stack
        self._processor = processor = PROCESSORS[arch]
        self._sp = self._named(processor.stack_pointer)
        self._used = {self._named(name) for name in (processor.return_address, *processor.outgoing)}

        self._starts = [(entry, STACK + STACK_BYTES)]
        self.labels[self._starts[0]] = 0
        traces = []
        for address, sp in self._starts:  # which grows as traces find others
            trace = _Trace({self._sp: sp})
            self._follow(trace, address, len(code))
            traces.append(trace.lines)

        arguments = [self._named(name) for name in processor.arguments]
        lines = [
            f"def run(views, runtime, limit, {', '.join(f'{name}=0' for name in arguments)}):",
            " m1, m2, m4 = views[1], views[2], views[4]",
            f" n = at = {' = '.join(sorted(self._used - {*arguments}))} = 0",
            f" {self._sp} = {STACK + STACK_BYTES}",
            " while True:",
            "  if n > limit: raise Fault(f'it is still running after {limit:,} instructions')",
            *_dispatch(traces, 0, "  "),
        ]
        self.source = "\n".join(lines)

    def _follow(self, trace: _Trace, address: int | None, most: int) -> None:
        """Translates from an address until the trace leaves, or for `most` instructions."""
        while address is not None:
            joins = (address, trace.known.get(self._sp)) in self.labels and trace.addresses
            if (joins or most <= 0) and self._sp in trace.known:  # an epilogue may compute it
                self._leave(trace, f"at = {self._label(trace, address)}; continue")
                return
            after = self._instruction(trace, address)
            # The jump that follows an auipc needs its value to be known, so they stay together.
            most = max(most - 1, self.instructions[address].text.startswith("auipc"))
            address = after

    def _instruction(self, trace: _Trace, address: int) -> int | None:
        """Translates one instruction. Returns the next one's address, or None after leaving."""
        if address not in self.instructions:
            self.instructions[address] = decode(self._arch, self._code[address - CODE :], address)
        instruction = self.instructions[address]
        after = address + instruction.length
        trace.addresses.append(address)
        temporaries: dict[int, Value] = {}
        for operation in instruction.operations:
            name, output, inputs = operation
            if name == "CALLOTHER" and instruction.text.startswith(_WINDOWED):
                continue
            values = [self._read(trace, operand, temporaries) for operand in inputs]
            if name == "CBRANCH" and inputs[0].space == "ram":
                if isinstance(values[1], str):
                    trace.emit(f"if {values[1]}:")
                    self._follow(trace.fork(), inputs[0].offset, 0 if trace.indent else _LOOK_AHEAD)
                elif values[1]:
                    return self._go(trace, inputs[0].offset)
            elif name in _JUMPS and (name != "BRANCH" or inputs[0].space == "ram"):
                target = inputs[0].offset if name in ("BRANCH", "CALL") else values[0]
                return self._jump(trace, name, target, after)
            elif name == "STORE":
                self._assign(trace, self._cell(trace, values[1], inputs[2].size), values[2])
            elif output and (name == "LOAD" or name in _EXPRESSIONS):
                value = self._evaluate(trace, operation, values, output.size)
                if output.space == "unique":
                    temporaries[output.offset] = value
                    continue
                if operation is not instruction.operations[-1]:
                    _settle(trace, temporaries)
                self._assign(trace, self._register(output.offset), value)
            else:
                trace.emit(f"raise Fault({f'the rig cannot run {instruction.text}'!r})")
                return None
        return after

    def _jump(self, trace: _Trace, kind: str, target: Value, after: int) -> int | None:
        if kind.startswith("CALL"):
            if isinstance(target, str):
                first, second = map(self._named, self._processor.outgoing)
                self._assign(trace, first, f"runtime({target}, {first}, {second})")
                return after
            self._label(trace, after)
        if isinstance(target, int) and target:
            return self._go(trace, target)
        result = self._named(self._processor.arguments[0])
        self._leave(trace, f"if not {target}: return {result}, n")  # the rig calls from address 0
        trace.emit(f"at = labels[{target}, {self._sp}]; continue")
        return None

    def _go(self, trace: _Trace, target: int) -> int:
        if target <= trace.addresses[-1]:  # a loop, where the trace must end
            self._label(trace, target)
        return target

    def _label(self, trace: _Trace, address: int) -> int:
        start = address, trace.known[self._sp]
        if start not in self.labels:
            self.labels[start] = len(self._starts)
            self._starts.append(start)
        return self.labels[start]

    def _leave(self, trace: _Trace, statement: str) -> None:
        trace.emit(f"n += {len(trace.addresses)}; hits[{len(self.paths)}] += 1")
        trace.emit(statement)
        self.paths.append(trace.addresses)

    def _read(self, trace: _Trace, operand: Operand, temporaries: dict[int, Value]) -> Value:
        space, offset, size = operand
        if space == "const":
            return offset & _mask(size)
        if space == "ram":  # a literal beside the code
            return int.from_bytes(self._code[offset - CODE :][:size], "little")
        if space == "unique":
            return temporaries[offset]
        name = self._register(offset)
        value = trace.known.get(name, name)
        return value if size == 4 else _compute("{0} & {m}", [value], size, size)

    def _evaluate(
        self, trace: _Trace, operation: Operation, values: list[Value], size: int
    ) -> Value:
        if operation.name == "LOAD":
            cell = self._cell(trace, values[1], size)
            return trace.known.get(cell, cell)
        if operation.name == "INT_ADD" and 0 in values:
            return values[0] or values[1]
        return _compute(_EXPRESSIONS[operation.name], values, operation.inputs[0].size, size)

    def _cell(self, trace: _Trace, address: Value, width: int) -> str:
        """An expression for a place in memory, which fails if that is no proper place."""
        if (
            self._private_stack
            and width == 4
            and isinstance(address, int)
            and address in _STACK_WORDS
        ):
            return f"stack{address}"
        trace.emit(f"p = {address} - {START}; width = {width}")
        if width > 1:
            trace.emit(f"if p & {width - 1}: raise IndexError")
        index = f"(p & {(1 << SLOT_BITS) - 1}) >> {width // 2}".removesuffix(" >> 0")
        return f"m{width}[p >> {SLOT_BITS}][{index}]"

    def _assign(self, trace: _Trace, name: str, value: Value) -> None:
        trace.emit(f"{name} = {value}")
        trace.known.pop(name, None)
        if isinstance(value, int) and name.isidentifier():
            trace.known[name] = value

    def _register(self, offset: int) -> str:
        self._used.add(name := f"r{offset}")
        return name

    def _named(self, register: str) -> str:
        return f"r{registers(self._arch)[register]}"


def _mask(size: int) -> int:
    return (1 << 8 * size) - 1


def _compute(template: str, values: list[Value], input_size: int, size: int) -> Value:
    expression = template.format(*values, m=_mask(size), s=1 << 8 * input_size - 1)
    if all(isinstance(value, int) for value in values):
        return int(eval(expression))
    return f"({expression})"


def _settle(trace: _Trace, temporaries: dict[int, Value]) -> None:
    """Works out pending expressions now, as a register that they may name is about to change."""
    for offset, value in temporaries.items():
        if isinstance(value, str):
            trace.emit(f"t{offset} = {value}")
            temporaries[offset] = f"t{offset}"


def _dispatch(traces: list[list[str]], first: int, indent: str) -> list[str]:
    """A binary search for trace number `at`, Python having no goto."""
    if len(traces) == 1:
        return [indent + line for line in traces[0]]
    half = len(traces) // 2
    return [
        f"{indent}if at < {first + half}:",
        *_dispatch(traces[:half], first, indent + " "),
        *_dispatch(traces[half:], first + half, indent),
    ]
