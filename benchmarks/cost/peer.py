"""The peer: emlearn's k-NN in C, compiled for the boards' processors and run on the same rig.

Debian's Xtensa compiler is for the lx106, which lacks the ESP32's zero-overhead loop. That loop
would save the peer about one instruction in nine.
"""

import shutil
import subprocess
import tempfile
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from emulator.memory import CODE, FIRST_FREE_SLOT, SLOT_BITS, STACK, STACK_BYTES, Memory
from emulator.processor import Fault
from emulator.program import Program, signed
from handwave.errors import HandwaveError

LEVELS = ("-Os", "-O2")


class Answer(NamedTuple):
    label: int
    instructions: int


class _Toolchain(NamedTuple):
    prefix: str
    package: str  # Debian's
    options: tuple[str, ...] = ()


_TOOLCHAINS = {
    "xtensawin": _Toolchain("xtensa-lx106-elf", "gcc-xtensa-lx106"),
    "rv32imc": _Toolchain(
        "riscv64-unknown-elf", "gcc-riscv64-unknown-elf", ("-march=rv32imc", "-mabi=ilp32")
    ),
}
_HEADERS = {
    "stdio.h": "",
    "stdlib.h": "",
    "string.h": "void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);",
}
_LAYOUT = f"""SECTIONS {{
    . = {CODE};
    .image : {{ *(.literal* .text* .rodata* .srodata* .data* .sdata* .sbss* .bss*) }}
}}"""
_DEFAULT_CLASSES = 10  # emlearn's own limit, which is raised only where the labels need it
_DISTANCE_BYTES = 8
_ELF_ENTRY = slice(24, 28)


def has_compiler(arch: str) -> bool:
    return shutil.which(f"{_TOOLCHAINS[arch].prefix}-gcc") is not None


def peer_count(
    arch: str,
    templates: ArrayLike,
    labels: ArrayLike,
    query: ArrayLike,
    k: int,
    levels: tuple[str, ...] = LEVELS,
) -> Answer:
    """emlearn's label for a query, and its instructions at the best of the optimisation levels.

    `templates` has a row of 16-bit features for each, and `labels` are numbers from 0.
    """
    rows, numbers, features = (np.asarray(x, "<i2") for x in (templates, labels, query))
    buffers: dict[str, bytes | bytearray] = {
        "the templates": rows.tobytes(),
        "the labels": numbers.tobytes(),
        "the query": features.tobytes(),
        "the distances": bytearray(_DISTANCE_BYTES * len(rows)),
        "the sizes": np.array([*rows.shape, k], "<i2").tobytes(),
    }
    results = []
    for level in levels:
        image, program = _build(arch, level, max(_DEFAULT_CLASSES, int(numbers.max()) + 1))
        memory = Memory()
        memory.place(CODE >> SLOT_BITS, bytearray(image), "the program")
        memory.place(STACK >> SLOT_BITS, bytearray(STACK_BYTES), "the stack")
        arguments = [
            memory.place(slot, buffer, name)
            for slot, (name, buffer) in enumerate(buffers.items(), FIRST_FREE_SLOT)
        ]
        label, instructions = program.call(memory, arguments)
        if signed(label) < 0:
            raise Fault(f"emlearn refuses k = {k} with these {len(rows)} templates and labels.")
        results.append(Answer(label, instructions))
    return min(results, key=lambda result: result.instructions)


@cache
def _build(arch: str, level: str, classes: int) -> tuple[bytes, Program]:
    prefix, package, options = _TOOLCHAINS[arch]
    if not has_compiler(arch):
        raise HandwaveError(
            f"Counting emlearn's instructions needs the cross compiler {prefix}-gcc. "
            f"On Debian or Ubuntu: sudo apt install {package}"
        )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in {**_HEADERS, "layout.ld": _LAYOUT}.items():
            (folder / file).write_text(text)
        compiler = [
            *(f"{prefix}-gcc", level, *options, f"-DEML_NEIGHBORS_MAX_CLASSES={classes}"),
            *("-ffreestanding", "-fbuiltin", "-fno-tree-loop-distribute-patterns"),
            *("-I.", f"-I{distribution('emlearn').locate_file('emlearn')}"),
            *("-nostdlib", "-Tlayout.ld", "-Wl,--entry=predict,--no-warn-rwx-segments"),
            *(str(Path(__file__).with_suffix(".c")), "-lgcc", "-o", "peer.elf"),
        ]
        for command in compiler, [f"{prefix}-objcopy", "-O", "binary", "peer.elf", "peer.bin"]:
            subprocess.run(command, cwd=folder, check=True)
        entry = int.from_bytes((folder / "peer.elf").read_bytes()[_ELF_ENTRY], "little")
        image = (folder / "peer.bin").read_bytes()
    return image, Program(arch, image, entry, private_stack=False)
