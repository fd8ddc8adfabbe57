"""Stands in for the module `espnow`.

A message that is sent is shown as "espnow", and one that the host tells as "espnow" is received.
Both are [the other board's address, the message], in hexadecimal.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sim_rig import Rig

    Received = tuple[bytes | None, bytes | None]

MAX_DATA_LEN = 250  # what every version can send and receive
ADDR_LEN = 6

_NOT_INIT = (-12389, "ESP_ERR_ESPNOW_NOT_INIT")
_NOT_FOUND = (-12393, "ESP_ERR_ESPNOW_NOT_FOUND")
_EXIST = (-12395, "ESP_ERR_ESPNOW_EXIST")
_NO_INTERFACE = (-12396, "ESP_ERR_ESPNOW_IF")
_TIMEOUT_MS = 300_000  # of `recv`, unless it is given another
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
        self._peers: list[bytes] = []
        self._received: list[tuple[bytes, bytes]] = []
        rig.listen("espnow", self._receive)

    def active(self, on: object = None) -> bool:
        if on is not None:
            self._active = bool(on)
            if not on:
                self._peers, self._received = [], []
        return self._active

    def add_peer(self, mac: bytes) -> None:
        self._need_start()
        if len(mac) != ADDR_LEN:
            raise ValueError("invalid buffer length")
        if mac in self._peers:
            raise OSError(*_EXIST)
        self._peers.append(bytes(mac))

    def send(self, mac: bytes, message: "str | bytes", sync: bool = True) -> bool:
        self._need_start()
        data = message.encode() if isinstance(message, str) else bytes(message)
        if len(data) > MAX_DATA_LEN:
            raise ValueError("msg too long")
        if mac not in self._peers:
            raise OSError(*_NOT_FOUND)
        if not self._rig.world.wifi_on:
            raise OSError(*_NO_INTERFACE)
        self._rig.show("espnow", [mac.hex(), data.hex()])
        return True

    def recv(self, timeout_ms: int = _TIMEOUT_MS) -> "Received":
        """A negative timeout is for ever."""
        self._need_start()
        clock = self._rig.clock
        end_ms = clock.now_ms() + timeout_ms
        while not self._received and (timeout_ms < 0 or clock.now_ms() < end_ms):
            clock.sleep_ms(_WAIT_MS)
        return self._received.pop(0) if self._received else (None, None)

    def __iter__(self) -> "_ESPNow":
        return self

    def __next__(self) -> "Received":
        return self.recv()

    def _receive(self, told: "list[str]") -> None:
        mac, message = map(bytes.fromhex, told)
        if self._active and self._rig.world.wifi_on:
            self._received.append((mac, message))

    def _need_start(self) -> None:
        if not self._active:
            raise OSError(*_NOT_INIT)
