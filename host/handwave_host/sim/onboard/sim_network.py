"""Stands in for the module `network`. Wi-Fi joins any network while `world.wifi_nearby` is set.

Sockets are the computer's own, and work whatever this module says.
"""

import sim_machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sim_rig import Rig

STA_IF, AP_IF = 0, 1
STAT_IDLE, STAT_CONNECTING, STAT_GOT_IP = 1000, 1001, 1010
STAT_NO_AP_FOUND, STAT_WRONG_PASSWORD = 201, 202

_JOIN_MS = 1000
_ADDRESSES = ("127.0.0.1", "255.0.0.0", "127.0.0.1", "127.0.0.1")
_settings = {"hostname": "mpy-esp32", "country": "XX"}


def attach(rig: "Rig") -> None:
    WLAN.rig = rig
    sim_machine.before_sleep.append(WLAN(STA_IF).lose_network)


def hostname(name: "str | None" = None) -> "str | None":
    return _setting("hostname", name)


def country(code: "str | None" = None) -> "str | None":
    return _setting("country", code)


def _setting(name: str, value: "str | None") -> "str | None":
    if value is None:
        return _settings[name]
    _settings[name] = value
    return None


class _Interface:
    def __init__(self, number: int) -> None:
        self.active = self.wanted = False
        self.since_ms = 0
        mac = sim_machine.unique_id()
        self.config: dict[str, Any] = {"mac": mac[:-1] + bytes((mac[-1] + number,)), "channel": 1}


_interfaces = (_Interface(STA_IF), _Interface(AP_IF))


class WLAN:
    """Each `connect` is shown as "wifi", with the network's name and password."""

    IF_STA, IF_AP = STA_IF, AP_IF
    PM_NONE, PM_PERFORMANCE, PM_POWERSAVE = 0, 1, 2
    rig: "Rig"

    def __init__(self, interface: int = STA_IF) -> None:
        self._state = _interfaces[interface]

    def active(self, on: object = None) -> bool:
        if on is not None:
            self._state.active = bool(on)
            self._state.wanted &= bool(on)
            self.rig.world.wifi_on = any(interface.active for interface in _interfaces)
        return self._state.active

    def connect(self, ssid: str, key: "str | None" = None, *, bssid: object = None) -> None:
        self._need_radio()
        if self._state.wanted and not self.isconnected():
            raise OSError("Wifi Internal State Error")
        self._state.config["ssid"], self._state.wanted = ssid, True
        self.lose_network()
        self.rig.show("wifi", [ssid, key])

    def disconnect(self) -> None:
        self._need_radio()
        self._state.wanted = False

    def lose_network(self) -> None:
        """The simulation's own: the driver starts to join anew."""
        self._state.since_ms = self.rig.clock.now_ms()

    def status(self, what: "str | None" = None) -> int:
        if what == "rssi":
            return -50
        if not self._state.wanted:
            return STAT_IDLE
        if not self.rig.world.wifi_nearby:
            self.lose_network()
            return STAT_NO_AP_FOUND
        joined = self.rig.clock.now_ms() - self._state.since_ms >= _JOIN_MS
        return STAT_GOT_IP if joined else STAT_CONNECTING

    def isconnected(self) -> bool:
        return self.status() == STAT_GOT_IP

    def scan(self) -> "list[object]":
        self._need_radio()
        return []

    def ifconfig(self, addresses: object = None) -> "tuple[str, ...]":
        return _ADDRESSES if self.isconnected() else ("0.0.0.0",) * len(_ADDRESSES)

    def ipconfig(self, name: "str | None" = None, **_: object) -> object:
        address, mask, gateway, _dns = self.ifconfig()
        return name and {"addr4": (address, mask), "gw4": gateway, "dhcp4": True}[name]

    def config(self, name: "str | None" = None, **values: object) -> "Any":
        self._state.config.update(values)
        if name and name not in self._state.config:
            raise ValueError("unknown config param")
        return name and self._state.config[name]

    def _need_radio(self) -> None:
        if not self._state.active:
            raise OSError("Wifi Not Started")
