"""A Bluetooth keyboard (HID over GATT), which computers and phones know without a driver."""

import struct
from time import sleep_ms, ticks_diff, ticks_ms

from handwave.errors import HandwaveError
from handwave.outputs import BOND, DEEP_SLEEP, NO_SLEEP, Output
from handwave.outputs.bond import Bond
from handwave.outputs.keys import KEYBOARD, MEDIA, RELEASED, REPORT_MAP, report_of
from handwave.outputs.radio import NAME, SHORT_OF_RAM, Backlog
from handwave.viper import const

try:
    import bluetooth
except ImportError:
    raise HandwaveError("This board has no Bluetooth. A keyboard needs an ESP32, S3, C3 or C6.")

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

_CONNECTED = const(1)
_DISCONNECTED = const(2)
_ENCRYPTION_CHANGED = const(28)
_GET_SECRET = const(29)
_SET_SECRET = const(30)

_READ = const(0x0002)
_WRITE_NO_RESPONSE = const(0x0004)
_NOTIFY = const(0x0010)
_READ_ENCRYPTED = const(0x0202)  # a host that meets this starts to pair
_NO_DISPLAY_OR_KEYS = const(3)

_HID_SERVICE = const(0x1812)
_HID_INFORMATION = const(0x2A4A)
_REPORT_MAP = const(0x2A4B)
_CONTROL_POINT = const(0x2A4C)
_REPORT = const(0x2A4D)
_REPORT_REFERENCE = const(0x2908)
_INPUT = const(1)
_BATTERY_SERVICE = const(0x180F)
_BATTERY_LEVEL = const(0x2A19)
_DEVICE_SERVICE = const(0x180A)
_PNP_ID = const(0x2A50)

# Discoverable and Low Energy only; offers the HID service; looks like a keyboard.
_ADVERTISEMENT = b"\x02\x01\x06" + b"\x03\x03\x12\x18" + b"\x03\x19\xc1\x03"
_COMPLETE_NAME = const(0x09)
_NAME_BYTES = const(18)  # what is left of an advertisement's 31
_ADVERTISE_US = const(30_000)  # the HID profile's pace for a quick reconnection

_SETTLE_MS = const(500)  # a host encrypts the link before its keyboard driver listens
_PAIRING_MS = const(30_000)  # Bluetooth's own limit. Whoever stays longer only blocks the host
_UNPAIR_MS = const(3000)  # longer than a press by accident
_RELEASE_TRIES = const(10)  # with _RELEASE_WAIT_MS, a few connection intervals
_RELEASE_WAIT_MS = const(10)


class Keyboard(Output):
    """Types on the first host that pairs with it, and on no other until `unpair`.

    Holding GPIO `unpair_button` to ground for three seconds also unpairs it.
    """

    def __init__(self, name: str = NAME, unpair_button: "int | None" = None) -> None:
        self._name = name.encode()
        if not 0 < len(self._name) <= _NAME_BYTES:
            raise HandwaveError(f"Give the keyboard a name of 1 to {_NAME_BYTES} bytes.")
        self._button = None
        if unpair_button is not None:
            from handwave.pins import open_button

            self._button, self.pins = open_button(unpair_button), (unpair_button,)
        self._bond = Bond()
        self._backlog = Backlog()
        self._reports: dict[str, tuple[int, bytes]] = {}  # so that a press allocates nothing
        self._link: int | None = None
        self._encrypted = self._settled = False
        self._changed_ms = self._released_ms = ticks_ms()
        self._ble: Any = bluetooth.BLE()
        self._ble.irq(self._on_event)  # first, since starting the radio asks for secrets
        self.wake()

    @property
    def connected(self) -> bool:
        """Whether a key pressed now would reach the host."""
        if not (self._encrypted and self._bond.proven):
            return False
        self._settled = self._settled or ticks_diff(ticks_ms(), self._changed_ms) >= _SETTLE_MS
        return self._settled

    def press(self, keys: str) -> None:
        """Press and release `keys`, such as "right", "ctrl+z" or "volume_up".

        While the host is away, the press waits a few seconds for it and is then dropped.
        """
        report = self._reports.get(keys)
        if not report:
            report = self._reports[keys] = report_of(keys)
        self.wake()
        if not (self._catch_up() and self._type(report)):
            self._backlog.add(report)

    def unpair(self) -> None:
        """Forget the host, so that any can pair. The old one must remove the keyboard too."""
        self.rest()
        self._bond.forget()
        self._backlog = Backlog()
        self.wake()

    def poll(self) -> None:
        self._save()
        self._catch_up()
        now, bond = ticks_ms(), self._bond
        if self._link is not None and not (self._encrypted and bond.proven):
            if bond.refused:
                self.report("Refused a second Bluetooth host. To allow it, run `handwave unpair`.")
            if bond.refused or ticks_diff(now, self._changed_ms) > _PAIRING_MS:
                self._hang_up()
        if self._button is None or self._button():
            self._released_ms = now
        elif bond.host and ticks_diff(now, self._released_ms) >= _UNPAIR_MS:
            self.unpair()
            print("The keyboard is unpaired.")

    def rest(self) -> None:
        self.deepest = DEEP_SLEEP
        self._ble.active(False)
        self._lose_link()  # a radio that stops reports no disconnection
        self._save()

    def wake(self) -> None:
        if self.deepest == NO_SLEEP:
            return
        self._released_ms = ticks_ms()
        ble = self._ble
        ble.active(False)  # an earlier program may have left it connected
        try:
            ble.active(True)
        except OSError as error:
            raise HandwaveError(f"Bluetooth cannot start ({error}). {SHORT_OF_RAM}")
        # With nothing to show or enter a code on, asking for more protection breaks the bond.
        ble.config(gap_name=self._name, bond=True, le_secure=True, mitm=False)
        ble.config(io=_NO_DISPLAY_OR_KEYS)
        self._handles = _register_services(ble)
        self.deepest = NO_SLEEP
        name = bytes((1 + len(self._name), _COMPLETE_NAME)) + self._name
        ble.gap_advertise(_ADVERTISE_US, _ADVERTISEMENT + name)

    def _on_event(self, event: int, data: "Any") -> object:
        bond = self._bond
        if event == _GET_SECRET:
            return bond.get(*data)
        if event == _SET_SECRET:
            return bond.put(*data)
        if event == _CONNECTED:
            self._link, self._changed_ms = data[0], ticks_ms()
        elif event == _ENCRYPTION_CHANGED and data[1]:
            self._encrypted, self._settled, self._changed_ms = True, False, ticks_ms()
        elif event == _DISCONNECTED:
            self._lose_link()
            if self.deepest == NO_SLEEP:
                self._ble.gap_advertise(_ADVERTISE_US)
        return None

    def _lose_link(self) -> None:
        self._link = None
        self._encrypted = self._bond.proven = self._bond.refused = False

    def _catch_up(self) -> bool:
        """Type the presses that wait, and say whether none is left."""
        while report := self._backlog.oldest():
            if not self._type(report):
                return False
            self._backlog.done()
        return True

    def _type(self, report: "tuple[int, bytes]") -> bool:
        if not self.connected:
            return False
        kind, held = report
        typed = False
        try:
            typed = self._notify(kind, held)
        finally:  # after Ctrl-C too
            self._release(kind)
        return typed

    def _release(self, kind: int) -> None:
        for _ in range(_RELEASE_TRIES):
            if self._notify(kind, RELEASED[kind]) or self._link is None:
                return
            sleep_ms(_RELEASE_WAIT_MS)
        self._hang_up()  # a host lets go of a lost keyboard's keys

    def _notify(self, kind: int, report: bytes) -> bool:
        # A bonded host does not subscribe again, and MicroPython does not remember that it has.
        # Unlike gatts_write, gatts_notify sends all the same.
        link = self._link
        if link is None:
            return False
        try:
            self._ble.gatts_notify(link, self._handles[kind], report)
        except OSError:  # the radio's buffers are full, or the host has just gone
            return False
        return True

    def _hang_up(self) -> None:
        self._encrypted = False
        if (link := self._link) is not None:
            try:
                self._ble.gap_disconnect(link)
            except OSError:  # it is ending already
                pass

    def _save(self) -> None:
        try:
            self._bond.save()
        except OSError:
            self.report(f"Cannot write {BOND}, so the pairing will not last. Free some flash.")


def _register_services(ble: "Any") -> "dict[int, int]":
    """Offer the three services that the HID profile requires. Returns each report's handle."""
    uuid = bluetooth.UUID
    report = (uuid(_REPORT), _READ_ENCRYPTED | _NOTIFY, ((uuid(_REPORT_REFERENCE), _READ),))
    hid = (
        (uuid(_HID_INFORMATION), _READ_ENCRYPTED),
        (uuid(_REPORT_MAP), _READ_ENCRYPTED),
        (uuid(_CONTROL_POINT), _WRITE_NO_RESPONSE),
        report,
        report,
    )
    (about, layout, _, keys, keys_id, media, media_id), (level,), (product,) = (
        ble.gatts_register_services(
            (
                (uuid(_HID_SERVICE), hid),
                (uuid(_BATTERY_SERVICE), ((uuid(_BATTERY_LEVEL), _READ | _NOTIFY),)),
                (uuid(_DEVICE_SERVICE), ((uuid(_PNP_ID), _READ),)),
            )
        )
    )
    for handle, value in (
        (about, b"\x11\x01\x00\x02"),  # HID 1.11, no country, normally connectable
        (layout, REPORT_MAP),
        (keys, RELEASED[KEYBOARD]),
        (keys_id, bytes((KEYBOARD, _INPUT))),
        (media, RELEASED[MEDIA]),
        (media_id, bytes((MEDIA, _INPUT))),
        (level, bytes((100,))),  # the board cannot measure its battery
        (product, struct.pack("<BHHH", 1, 0xFFFF, 1, 0x0100)),  # no registered maker; version 1
    ):
        ble.gatts_write(handle, value)
    return {KEYBOARD: keys, MEDIA: media}
