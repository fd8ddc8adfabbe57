"""Replays a flash journal, cutting the power half way through each operation in turn.

Prints, for each cut and then for no cut, what the board would run: the digests of the firmware
that `import handwave` finds, of the table after that import, of main.py and of the settings.
"""

import binascii
import hashlib
import io
import json
import os
import struct
import sys

import vfs
from sim_flash import BLOCK, Flash
from sim_world import World


def digest(path):
    with open(path, "rb") as file:
        return binascii.hexlify(hashlib.sha256(file.read()).digest()).decode()


def digests(folder, prefix=""):
    for name, kind, *_ in os.ilistdir(folder):
        if kind == 0x4000:
            yield from digests(f"{folder}/{name}", f"{prefix}{name}/")
        else:
            yield prefix + name, digest(f"{folder}/{name}")


class WatchedFlash(Flash):
    def readblocks(self, block, buffer, offset=0):
        consulted.add(block)
        super().readblocks(block, buffer, offset)


def boot(image):
    consulted.clear()
    vfs.umount("/")
    vfs.mount(vfs.VfsLfs2(WatchedFlash(image, World().numbers), readsize=256), "/")
    for name in ("handwave", "handwave.errors"):
        sys.modules.pop(name, None)
    found = dict(digests(__import__("handwave").__path__))
    others = [digest(name) for name in ("/gestures.hwt", "/main.py", "/handwave.json")]
    return json.dumps([found] + others)


with open(sys.argv[1], "rb") as before, open(sys.argv[2], "rb") as log:
    flash, journal = bytearray(before.read()), io.BytesIO(log.read())
sys.path[:] = ["", "/lib"]
consulted = set()  # the blocks that the last boot read: while they stay the same, so does a boot
outcome = None
while header := journal.read(8):
    offset, length = struct.unpack("<II", header)
    data = journal.read(length)
    if outcome is None or offset // BLOCK in consulted:
        torn = io.BytesIO(flash)
        torn.seek(offset)
        torn.write(data[: length // 2])
        outcome = boot(torn)
    print(outcome)
    flash[offset : offset + length] = data
    if offset // BLOCK in consulted:
        outcome = None
print(boot(io.BytesIO(flash)))
