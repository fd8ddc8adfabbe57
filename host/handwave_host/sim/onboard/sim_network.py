"""Stands in for the module `network`. Wi-Fi joins any network while `world.wifi_nearby` is set.

Sockets are the computer's own, and work whatever this module says.
"""

import sim_machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sim_rig import Rig

STA_IF = 0
STAT_IDLE, STAT_CONNECTING, STAT_GOT_IP, STAT_NO_AP_FOUND = 1000, 1001, 1010, 201

_JOIN_MS = 1000
_ADDRESSES = ("127.0.0.1", "255.0.0.0", "127.0.0.1", "127.0.0.1")  # own, mask, gateway and DNS

_station: "_Station"


def attach(rig: "Rig") -> None:
    global _station
    _station = _Station(rig)


def WLAN(interface: int = STA_IF) -> "_Station":
    return _station


class _Station:
    """Each `connect` is shown as "wifi", with the network's name and password."""

    def __init__(self, rig: "Rig") -> None:
        self._rig = rig
        self._config: dict[str, Any] = {"mac": sim_machine.unique_id(), "channel": 1}
        self._wanted = False  # from `connect` until `disconnect`
        self._joining_since_ms = 0
        sim_machine.before_sleep.append(self._join_anew)

    def active(self, on: object = None) -> bool:
        if on is not None:
            self._rig.world.wifi_on = bool(on)
            self._wanted &= bool(on)
        return bool(self._rig.world.wifi_on)

    def connect(self, ssid: str, key: "str | None" = None) -> None:
        self._need_radio()
        if self._wanted and not self.isconnected():
            raise OSError("Wifi Internal State Error")
        self._config["ssid"], self._wanted = ssid, True
        self._join_anew()
        self._rig.show("wifi", [ssid, key])

    def disconnect(self) -> None:
        self._need_radio()
        self._wanted = False

    def status(self) -> int:
        if not self._wanted:
            return STAT_IDLE
        if not self._rig.world.wifi_nearby:
            self._join_anew()
            return STAT_NO_AP_FOUND
        joined = self._rig.clock.now_ms() - self._joining_since_ms >= _JOIN_MS
        return STAT_GOT_IP if joined else STAT_CONNECTING

    def isconnected(self) -> bool:
        return self.status() == STAT_GOT_IP

    def ifconfig(self) -> "tuple[str, ...]":
        return _ADDRESSES if self.isconnected() else ("0.0.0.0",) * len(_ADDRESSES)

    def config(self, name: "str | None" = None, **values: object) -> "Any":
        self._config.update(values)
        if name and name not in self._config:
            raise ValueError("unknown config param")
        return name and self._config[name]

    def _join_anew(self) -> None:
        self._joining_since_ms = self._rig.clock.now_ms()

    def _need_radio(self) -> None:
        if not self.active():
            raise OSError("Wifi Not Started")
