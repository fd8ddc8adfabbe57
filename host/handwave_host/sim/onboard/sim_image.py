"""The modules of an ESP32's image that few programs use. Each is loaded at its first use."""

import sys

import vfs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sim_rig import Rig

_FOLDER = __file__.rpartition("/")[0]
_MOUNT = "/.image"


class _Unloaded:
    """Stands in for the module `name` until something is asked of it. sim_NAME.py is its source."""

    def __init__(self, name: str, rig: "Rig") -> None:
        self._source, self._rig = "sim_" + name, rig

    def __getattr__(self, name: str) -> "Any":
        return getattr(self.load(), name)

    def load(self) -> "Any":
        if self._source not in sys.modules:
            # By now the board's own flash may have taken the place of the computer's files.
            vfs.mount(vfs.VfsPosix(_FOLDER), _MOUNT)  # type: ignore[attr-defined]
            sys.path.insert(0, _MOUNT)
            try:
                module = __import__(self._source)
            finally:
                sys.path.remove(_MOUNT)
                vfs.umount(_MOUNT)
            if hasattr(module, "attach"):
                module.attach(self._rig)
        return sys.modules[self._source]


class _Umqtt(_Unloaded):
    """The package, whose one module is `simple`."""

    @property
    def simple(self) -> "Any":
        return self.load()


def attach(rig: "Rig") -> None:
    rig.world.bluetooth_on = rig.world.wifi_on = False  # as after any reset
    modules: Any = sys.modules
    for name in "bluetooth", "espnow", "neopixel", "network":
        modules[name] = _Unloaded(name, rig)
    modules["umqtt"] = modules["umqtt.simple"] = _Umqtt("umqtt", rig)
    if not rig.model.has_bluetooth:
        del modules["bluetooth"]
