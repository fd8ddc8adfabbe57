"""Stands in for `umqtt.simple`, which the ESP32's images have and the unix build lacks.

It speaks MQTT 3.1.1 on a real socket, without TLS, and blocks where the original does.
"""

import socket
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_CONNECT, _CONNACK, _PUBLISH, _PUBACK = 0x10, 0x20, 0x30, 0x40
_SUBSCRIBE, _SUBACK, _PINGREQ, _PINGRESP, _DISCONNECT = 0x82, 0x90, 0xC0, 0xD0, 0xE0
_CLEAN_SESSION, _WILL, _LOGIN = 0x02, 0x04, 0xC0
_REFUSED = 0x80


class MQTTException(Exception):
    pass


def _bytes(text: "str | bytes") -> bytes:
    """Like the original, it counts a str's characters for its bytes."""
    return (text.encode() if isinstance(text, str) else bytes(text))[: len(text)]


def _field(text: "str | bytes") -> bytes:
    return struct.pack("!H", len(text)) + _bytes(text)


class MQTTClient:
    def __init__(
        self,
        client_id: bytes,
        server: str,
        port: int = 0,
        user: "bytes | None" = None,
        password: "Any" = None,
        keepalive: int = 0,
    ) -> None:
        self.client_id, self.server, self.port = client_id, server, port or 1883
        self.user, self.pswd, self.keepalive = user, password, keepalive
        self.sock: Any = None
        self.cb: Any = None
        self.pid = 0
        self._will_flags, self._will = 0, b""

    def set_callback(self, callback: "Callable[[bytes, bytes], object]") -> None:
        self.cb = callback

    def set_last_will(self, topic: bytes, msg: bytes, retain: bool = False, qos: int = 0) -> None:
        self._will_flags, self._will = _WILL | qos << 3 | retain << 5, _field(topic) + _field(msg)

    def connect(self, clean_session: bool = True, timeout: "Any" = None) -> int:
        self.sock = socket.socket()
        self.sock.settimeout(timeout)
        self.sock.connect(socket.getaddrinfo(self.server, self.port)[0][-1])
        login = _field(self.user) + _field(self.pswd) if self.user else b""
        flags = self._will_flags | bool(login) * _LOGIN | clean_session * _CLEAN_SESSION
        header = _field(b"MQTT") + struct.pack("!BBH", 4, flags, self.keepalive)
        self._send(_CONNECT, header + _field(self.client_id) + self._will + login)
        kind, _, resumed, refusal = self.sock.read(4)
        assert kind == _CONNACK
        if refusal:
            raise MQTTException(refusal)
        return int(resumed)

    def disconnect(self) -> None:
        self._send(_DISCONNECT)
        self.sock.close()

    def ping(self) -> None:
        self._send(_PINGREQ)

    def publish(self, topic: bytes, msg: bytes, retain: bool = False, qos: int = 0) -> None:
        assert qos < 2
        body = _field(topic) + (self._next_id() if qos else b"") + _bytes(msg)
        self._send(_PUBLISH | qos << 1 | retain, body)
        if qos:
            self._await(_PUBACK)

    def subscribe(self, topic: bytes, qos: int = 0) -> None:
        assert self.cb, "Subscribe callback is not set"
        self._send(_SUBSCRIBE, self._next_id() + _field(topic) + bytes((qos,)))
        if self._await(_SUBACK)[-1] == _REFUSED:
            raise MQTTException(_REFUSED)

    def wait_msg(self) -> "int | None":
        first = self.sock.read(1)
        self.sock.setblocking(True)
        if first is None:
            return None
        if not first:
            raise OSError(-1)
        kind: int = first[0]
        if kind == _PINGRESP:
            self._read_body()
            return None
        if kind & 0xF0 == _PUBLISH:
            body = self._read_body()
            end = 2 + int.from_bytes(body[:2], "big")
            packet_id = body[end : end + 2] if kind & 6 else b""
            self.cb(body[2:end], body[end + len(packet_id) :])
            if packet_id:
                self._send(_PUBACK, packet_id)
        return kind

    def check_msg(self) -> "int | None":
        self.sock.setblocking(False)
        return self.wait_msg()

    def _next_id(self) -> bytes:
        self.pid += 1
        return struct.pack("!H", self.pid)

    def _await(self, kind: int) -> bytes:
        while self.wait_msg() != kind:
            pass
        return self._read_body()

    def _send(self, kind: int, body: bytes = b"") -> None:
        header, size = bytearray((kind,)), len(body)
        while size > 0x7F:
            header.append(size & 0x7F | 0x80)
            size >>= 7
        self.sock.write(header + bytes((size,)) + body)

    def _read_body(self) -> bytes:
        size = shift = 0
        while True:
            digit = self.sock.read(1)[0]
            size, shift = size | (digit & 0x7F) << shift, shift + 7
            if digit <= 0x7F:
                return bytes(self.sock.read(size)) if size else b""
