"""Flash memory in a file, as a block device for littlefs."""

import struct

from sim_layout import POWER_CUT
from sim_machine import halt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BLOCK = 4096
_ERASED = b"\xff" * BLOCK
_COUNT_BLOCKS, _BLOCK_SIZE, _ERASE = 4, 5, 6


class Flash:
    """`journal`, if given, gets every operation: its offset and length ("<II"), then its bytes."""

    def __init__(self, image: "Any", world: "Any", journal: "Any" = None) -> None:
        self._image, self._world, self._journal = image, world, journal
        self._blocks: int = image.seek(0, 2) // BLOCK

    def is_blank(self) -> bool:
        self._image.seek(0)
        return bool(self._image.read(BLOCK) == self._image.read(BLOCK) == _ERASED)

    def readblocks(self, block: int, buffer: bytearray, offset: int = 0) -> None:
        self._image.seek(block * BLOCK + offset)
        self._image.readinto(buffer)

    def writeblocks(self, block: int, data: bytes, offset: int = 0) -> None:
        self._world.flash_operations += 1
        self._image.seek(block * BLOCK + offset)
        if self._world.flash_operations == self._world.cut_at:
            self._image.write(data[: len(data) // 2])
            halt(POWER_CUT)
        self._image.write(data)
        if self._journal:
            self._journal.write(struct.pack("<II", block * BLOCK + offset, len(data)) + data)

    def ioctl(self, operation: int, block: int) -> int:
        if operation == _ERASE:
            self.writeblocks(block, _ERASED)
        return {_COUNT_BLOCKS: self._blocks, _BLOCK_SIZE: BLOCK}.get(operation, 0)
