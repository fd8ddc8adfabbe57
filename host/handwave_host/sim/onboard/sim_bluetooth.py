"""Stands in for the module `bluetooth`, as a peripheral. sim_computer is who connects to it."""

import sim_machine
from sim_computer import Computer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from sim_rig import Rig

FLAG_READ, FLAG_WRITE_NO_RESPONSE, FLAG_WRITE, FLAG_NOTIFY, FLAG_INDICATE = 2, 4, 8, 16, 32

_ENOMEM, _EBUSY, _ENODEV, _EINVAL, _ENOTCONN = 12, 16, 19, 22, 128
_ADVERTISEMENT_BYTES = 31
_FIRST_HANDLE = 16  # after the stack's own services

_radio: "Radio"


def attach(rig: "Rig") -> None:
    global _radio
    _radio = Radio(rig)


def BLE() -> "Radio":
    return _radio


class UUID:
    def __init__(self, value: "int | str | bytes") -> None:
        if isinstance(value, int):
            if not 0 <= value <= 0xFFFF:
                raise ValueError("invalid UUID")
            value = value.to_bytes(2, "little")
        elif isinstance(value, str):
            value = bytes(reversed(bytes.fromhex(value.replace("-", ""))))
        self.value = bytes(value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UUID) and other.value == self.value

    def __hash__(self) -> int:
        return hash(self.value)

    def __iter__(self) -> "Any":
        return iter(self.value)


class Attribute:
    """A characteristic, or a descriptor of the characteristic `owner`."""

    def __init__(self, service: UUID, uuid: UUID, flags: int, owner: "int | None") -> None:
        self.service = int.from_bytes(service.value, "little")
        self.uuid = int.from_bytes(uuid.value, "little")
        self.flags, self.owner = flags, owner
        self.value = b""


class Radio:
    def __init__(self, rig: "Rig") -> None:
        self._world = rig.world
        self.settings: dict[str, Any] = {"mac": (0, sim_machine.unique_id()), "gap_name": b"MPY"}
        self.settings.update(bond=False, mitm=False, le_secure=False, io=3, mtu=23, addr_mode=0)
        self.attributes: dict[int, Attribute] = {}
        self.advertisement = b""
        self.connectable = False
        self._handler: Callable[[int, Any], Any] | None = None
        self._computer = Computer(rig, self)

    def raise_event(self, event: int, *data: object) -> "Any":
        """The simulation's own: call the program's handler."""
        return self._handler(event, data) if self._handler else None

    def irq(self, handler: "Callable[[int, Any], Any] | None") -> None:
        self._handler = handler

    def active(self, on: object = None) -> bool:
        if on is not None and bool(on) != bool(self._world.bluetooth_on):
            self._world.bluetooth_on = bool(on)
            self.attributes, self.advertisement, self.connectable = {}, b"", False
            self._computer.radio_switched(bool(on))
        return bool(self._world.bluetooth_on)

    def config(self, name: "str | None" = None, **values: object) -> "Any":
        for key in [name] if name else values:
            if key not in self.settings:
                raise ValueError("unknown config param")
            if key in ("mac", "gap_name"):
                self._need_start()
        self.settings.update(values)
        return self.settings[name] if name else None

    def gap_advertise(
        self,
        interval_us: "int | None",
        adv_data: "bytes | None" = None,
        *,
        resp_data: "bytes | None" = None,
        connectable: bool = True,
    ) -> None:
        self._need_start()
        if max(len(adv_data or b""), len(resp_data or b"")) > _ADVERTISEMENT_BYTES:
            raise OSError(_EINVAL)
        if adv_data is not None:
            self.advertisement = bytes(adv_data)
        self.connectable = bool(interval_us) and connectable

    def gap_disconnect(self, link: int) -> bool:
        self._need_start()
        if link != self._computer.link:
            return False
        self._computer.dismissed = True
        return True

    def gatts_register_services(self, services: "Any") -> "tuple[tuple[int, ...], ...]":
        self._need_start()
        if self.connectable or self._computer.link is not None:
            raise OSError(_EBUSY)
        self.attributes = {}
        handles = []
        for service, characteristics in services:
            own = []
            for uuid, flags, *descriptors in characteristics:
                own.append(owner := self._add(Attribute(service, uuid, flags, None)))
                for uuid, flags in descriptors[0] if descriptors else ():
                    own.append(self._add(Attribute(service, uuid, flags, owner)))
            handles.append(tuple(own))
        return tuple(handles)

    def gatts_read(self, handle: int) -> bytes:
        return self._attribute(handle).value

    def gatts_write(self, handle: int, data: bytes, send_update: bool = False) -> None:
        self._attribute(handle).value = bytes(data)
        if send_update and self._computer.subscribed:
            self._computer.notified(handle, bytes(data))

    def gatts_set_buffer(self, handle: int, length: int, append: bool = False) -> None:
        self._attribute(handle)

    def gatts_notify(self, link: int, handle: int, data: "bytes | None" = None) -> None:
        value = self._attribute(handle).value if data is None else data
        if link != self._computer.link:
            raise OSError(_ENOTCONN)
        world = self._world
        world.notifications += 1
        if 0 <= world.notifications - world.congested_at < world.congested_for:
            raise OSError(_ENOMEM)
        self._computer.notified(handle, value)

    def _add(self, attribute: Attribute) -> int:
        handle = _FIRST_HANDLE + len(self.attributes)
        self.attributes[handle] = attribute
        return handle

    def _attribute(self, handle: int) -> Attribute:
        self._need_start()
        if handle not in self.attributes:
            raise OSError(_EINVAL)
        return self.attributes[handle]

    def _need_start(self) -> None:
        if not self._world.bluetooth_on:
            raise OSError(_ENODEV)
