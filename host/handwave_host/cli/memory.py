"""Running under a cap on memory, as set with `ulimit -v`."""

import os
import sys
from contextlib import suppress

from handwave.errors import HandwaveError

_LEAST_MB = 700  # of address space: numpy and polars map 450, and abort or hang where that fails
_M_ARENA_MAX = -8  # of glibc's mallopt


def _cap_mb() -> int | None:
    if sys.platform != "linux":  # no other system enforces it
        return None
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if cap == resource.RLIM_INFINITY else cap // 2**20


def fit_under_cap() -> None:
    """Refuse too low a cap, and under any other start fewer threads, as each reserves 64 MB.

    Call it before numpy and polars are imported.
    """
    if (cap := _cap_mb()) is None:
        return
    if cap < _LEAST_MB:
        raise HandwaveError(
            f"Memory is capped at {cap:,} MB, and Handwave needs {_LEAST_MB} MB of address space. "
            "Raise the cap of `ulimit -v`."
        )
    import ctypes  # every command comes here, and few have a cap

    for name in "POLARS_MAX_THREADS", "POLARS_ASYNC_THREAD_COUNT":
        os.environ.setdefault(name, "1")
    with suppress(AttributeError):  # another C library, without such reserves
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def shortage() -> str:
    cap = _cap_mb()
    cure = f", or raise the cap of `ulimit -v` from {cap:,} MB" if cap else ""
    return f"There is not enough memory. Use fewer recordings at a time{cure}."
