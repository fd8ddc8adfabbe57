"""What a Recognizer does only at its start. It then unloads this module, and those used here."""

import gc
import os
import sys

from .errors import HandwaveError
from .search import Search
from .table import Table
from .viper import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from machine import I2C, Pin

    from .bus import Bus, SharedBus
    from .feed import Feed
    from .mounting import Mounting
    from .pipeline import Pipeline

_ON_BOARD = sys.implementation.name == "micropython"
_ENOENT = const(2)


class TidyHeap:
    """Within it, garbage is collected early, so that what stays is packed without gaps."""

    def __enter__(self) -> None:
        if _ON_BOARD:
            self._threshold = gc.threshold()
            gc.threshold(2048)

    def __exit__(self, *error: object) -> None:
        if _ON_BOARD:
            gc.threshold(self._threshold)


def unload(*names: str) -> None:
    """Give back the RAM of modules that have done their work. None of them has native code."""
    if _ON_BOARD:
        for name in names:
            if sys.modules.pop("handwave." + name, None):
                delattr(sys.modules["handwave"], name)
        gc.collect()


def load_table(path: str, create: bool) -> Table:
    try:
        os.stat(path)
    except OSError as error:
        if create and error.errno == _ENOENT:
            return Table()
    table = Table.load(path)
    unload("hwt")
    return table


def check_options(table: Table, sensor: "Feed | None", search: "type[Search]") -> None:
    if sensor and table.labels and table.has_gyro and not sensor.has_gyro:
        raise HandwaveError("This table needs a gyroscope. Train one from takes without it.")
    if search is Search and not _ON_BOARD:
        raise HandwaveError("Pass search=HostSearch, from handwave_host.learn.search.")


def check_kernels(pipeline: "Pipeline", mounted: bool) -> None:
    from .selfcheck import check

    check(pipeline, bool(pipeline.tracker), mounted)
    del check
    unload("selfcheck")


def remembered_mounting() -> "Mounting | None":
    from . import settings

    if (axes := settings.mounting()) == "+x+y+z":
        return None
    from .mounting import Mounting

    return Mounting(axes)


def open_bus(scl: "int | None", sda: "int | None", i2c: "I2C | None") -> "Bus | SharedBus":
    from .bus import Bus, SharedBus

    return Bus(scl, sda) if i2c is None else SharedBus(i2c)


def open_button(gpio: int, bus: "Bus | SharedBus | None") -> "Pin":
    from . import wiring

    return wiring.open_button(gpio, bus.pins if bus else ())
