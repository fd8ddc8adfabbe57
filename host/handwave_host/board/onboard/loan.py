"""Firmware modules lent to the board in RAM, so that a bare board's flash stays as it is."""

import binascii
import io
import sys

import vfs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent import forget_firmware

_FILE, _FOLDER = 0x8000, 0x4000
_ENOENT = 2


class _Loan:
    """As much of a filesystem as `import` needs."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}

    def mount(self, read_only: bool, make: bool) -> None:
        pass

    def stat(self, path: str) -> "tuple[int, ...]":
        if path in self.files:
            return (_FILE,) + (0,) * 9
        if any(name.startswith(path + "/") for name in self.files):
            return (_FOLDER,) + (0,) * 9
        raise OSError(_ENOENT)

    def open(self, path: str, mode: str) -> "io.BytesIO":
        return io.BytesIO(self.files[path])


_loan = _Loan()
vfs.mount(_loan, "/.loan")
sys.path.insert(0, "/.loan")
forget_firmware()


def lend(path: str, chunk: str) -> None:
    _loan.files[path] = _loan.files.get(path, b"") + binascii.a2b_base64(chunk)
