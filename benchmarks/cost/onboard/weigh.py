"""`weigh.py TABLE` prints the bytes of heap that a Recognizer keeps: in all, for its table, and
for its buffers and objects. The last number is the bytes of a word."""

import gc
import struct
import sys

import stand_in  # noqa: F401


def heap() -> int:
    gc.collect()
    return gc.mem_alloc()


def weigh(path: str) -> None:
    empty = heap()
    import handwave

    first = handwave.Recognizer(path)
    one = heap()
    second = handwave.Recognizer(path)
    two = heap()
    third = handwave.Recognizer(first.table)
    own = heap() - two
    shared = 2 * len(getattr(handwave, "core")._squares)  # noqa: B009
    print(one - empty, two - one - own, own + shared, struct.calcsize("P"))
    del second, third


weigh(sys.argv[1])
