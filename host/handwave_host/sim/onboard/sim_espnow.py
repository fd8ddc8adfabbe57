"""Stands in for the module `espnow`.

A message that is sent is shown as "espnow", and one that the host tells as "espnow" is received.
Both are [the other board's address, the message], in hexadecimal.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from sim_rig import Rig

    Received = tuple[bytes | None, bytes | None]

MAX_DATA_LEN = 250  # what every version can send and receive
ADDR_LEN, KEY_LEN = 6, 16
MAX_TOTAL_PEER_NUM, MAX_ENCRYPT_PEER_NUM = 20, 6

_NOT_INIT = (-12389, "ESP_ERR_ESPNOW_NOT_INIT")
_FULL = (-12392, "ESP_ERR_ESPNOW_FULL")
_NOT_FOUND = (-12393, "ESP_ERR_ESPNOW_NOT_FOUND")
_EXIST = (-12395, "ESP_ERR_ESPNOW_EXIST")
_NO_INTERFACE = (-12396, "ESP_ERR_ESPNOW_IF")
_HEADER_BYTES = 13  # of a message in the receive buffer
_WAIT_MS = 25

_radio: "_ESPNow"


def attach(rig: "Rig") -> None:
    global _radio
    _radio = _ESPNow(rig)


def ESPNow() -> "_ESPNow":
    return _radio


class _ESPNow:
    def __init__(self, rig: "Rig") -> None:
        self._rig = rig
        self._active = False
        self._config = {"rxbuf": 526, "timeout_ms": 300_000}
        self._peers: dict[bytes, tuple[Any, ...]] = {}
        self._received: list[tuple[bytes, bytes]] = []
        self._handler: Callable[[_ESPNow], object] | None = None
        rig.listen("espnow", self._receive)

    def active(self, on: object = None) -> bool:
        if on is not None:
            self._active = bool(on)
            if not on:
                self._peers, self._received = {}, []
        return self._active

    def config(self, name: "str | None" = None, **values: int) -> "int | None":
        self._config.update(values)
        return self._config[name] if name else None

    def set_pmk(self, key: bytes) -> None:
        if len(key) != KEY_LEN:
            raise ValueError("invalid buffer length")

    def add_peer(
        self,
        mac: bytes,
        lmk: "bytes | None" = None,
        channel: int = 0,
        ifidx: int = 0,
        encrypt: bool = False,
    ) -> None:
        self._need_start()
        if len(mac) != ADDR_LEN:
            raise ValueError("invalid buffer length")
        if bytes(mac) in self._peers:
            raise OSError(*_EXIST)
        if len(self._peers) == MAX_TOTAL_PEER_NUM:
            raise OSError(*_FULL)
        self._peers[bytes(mac)] = (bytes(mac), lmk or bytes(KEY_LEN), channel, ifidx, bool(lmk))

    def get_peer(self, mac: bytes) -> "tuple[Any, ...]":
        self._need_start()
        if bytes(mac) not in self._peers:
            raise OSError(*_NOT_FOUND)
        return self._peers[bytes(mac)]

    def get_peers(self) -> "tuple[Any, ...]":
        return tuple(self._peers.values())

    def del_peer(self, mac: bytes) -> None:
        del self._peers[self.get_peer(mac)[0]]

    def send(self, mac: "Any", message: "Any" = None, sync: bool = True) -> bool:
        self._need_start()
        if message is None:
            mac, message = None, mac
        data = message.encode() if isinstance(message, str) else bytes(message)
        if len(data) > MAX_DATA_LEN:
            raise ValueError("msg too long")
        for peer in [self.get_peer(mac)] if mac else self.get_peers():
            if not self._rig.world.wifi_on:
                raise OSError(*_NO_INTERFACE)
            self._rig.show("espnow", [peer[0].hex(), data.hex()])
        return True

    def any(self) -> bool:
        return bool(self._received)

    def recv(self, timeout_ms: "int | None" = None) -> "Received":
        self._need_start()
        left_ms = self._config["timeout_ms"] if timeout_ms is None else timeout_ms
        for_ever = left_ms < 0
        while not self._received and (for_ever or left_ms > 0):
            self._rig.clock.sleep_ms(_WAIT_MS)
            left_ms -= _WAIT_MS
        return self._received.pop(0) if self._received else (None, None)

    irecv = recv

    def irq(self, handler: "Callable[[_ESPNow], object] | None") -> None:
        self._handler = handler

    def __iter__(self) -> "_ESPNow":
        return self

    def __next__(self) -> "Received":
        return self.recv()

    def _receive(self, told: "list[str]") -> None:
        mac, message = map(bytes.fromhex, told)
        held = sum(_HEADER_BYTES + len(waiting) for _, waiting in self._received)
        fits = held + _HEADER_BYTES + len(message) <= self._config["rxbuf"]
        if self._active and self._rig.world.wifi_on and fits:
            self._received.append((mac, message))
            if self._handler:
                self._handler(self)

    def _need_start(self) -> None:
        if not self._active:
            raise OSError(*_NOT_INIT)
