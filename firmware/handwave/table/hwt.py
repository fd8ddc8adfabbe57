"""A table's file, whose layout is in docs/formats.md."""

import io
import struct
from binascii import crc32

from handwave.errors import HandwaveError
from handwave.table import (
    DTW,
    EUCLIDEAN,
    MAX_K,
    MAX_SAMPLES,
    MAX_TEMPLATES,
    NO_PROFILE,
    STRICTNESS,
    WORDS,
    Profile,
    Table,
    Templates,
)
from handwave.viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array

VERSION = const(2)
MAGIC = b"\x89HWT"
_START = const("<4sHBx")  # magic, version, gestures
_COUNTS = const("<HHH")  # of templates: one-shot, repeating, poses
_GESTURE = const("<HHbbbHHHHHH")  # limit, and the profile in this order:
_PROFILE = (
    "faint_log_q4",
    "up_x_q6",
    "up_y_q6",
    "up_z_q6",
    "size_log_q4",
    "shortest_samples",
    "longest_samples",
    "roughness",
    "lull_samples",
    "longer_samples",
)

# In the order of the file, where each is a signed 16-bit number: name, lowest, highest.
SETTINGS = (
    ("rate_hz", 50, 50),
    ("accel_range", 3, 3),
    ("gyro_range", 3, 3),
    ("has_gyro", 0, 1),
    ("has_gravity", 0, 1),
    ("metric", DTW, EUCLIDEAN),
    ("k", 1, MAX_K),
    ("start_level", 1, 32767),
    ("stop_level", 0, 32767),
    ("pause_samples", 1, 50),
    ("longest_samples", 1, MAX_SAMPLES),
    ("aligned", 0, 1),
    ("up_x_q12", -4096, 4096),
    ("up_y_q12", -4096, 4096),
    ("up_z_q12", -4096, 4096),
    ("accel_log_q4", 0, 511),
    ("gyro_log_q4", 0, 511),
    ("length_log_q4", 0, 511),
    ("size_gain", 0, 32),
    ("length_gain", 0, 32),
    ("tilt_gain", 0, 32),
    ("strictness", 0, len(STRICTNESS) - 1),
    ("roll_axis", 0, 3),
)
_SETTINGS = "<" + "h" * len(SETTINGS)


def load(path: str) -> Table:
    try:
        with open(path, "rb") as stream:
            return read(stream, path)
    except OSError as error:
        raise HandwaveError(
            f"Cannot read the table {path} ({error}). Make one with `handwave train`, "
            "and put it on the board with `handwave deploy`."
        )


def read(stream: "io.BufferedIOBase", name: str = "The table") -> Table:
    reader = _Reader(stream, name)
    if stream.read(len(MAGIC)) != MAGIC:
        raise HandwaveError(f"{name} is not a Handwave table. Make one with `handwave train`.")
    stream.seek(0)
    _, version, gestures = reader.unpack(_START)
    if version > VERSION:
        raise HandwaveError(
            f"{name} has format version {version}, newer than the {VERSION} that this "
            "Handwave reads. Update Handwave, or train the table again."
        )
    counts_layout, settings_layout, gesture_layout = _COUNTS, _SETTINGS, _GESTURE
    if version < VERSION:
        reader.expect(version == 1)
        from handwave.table.version1 import LAYOUTS, upgrade

        counts_layout, settings_layout, gesture_layout = LAYOUTS
    counts, table = reader.unpack(counts_layout), Table()
    reader.expect(sum(counts) <= MAX_TEMPLATES)
    for (setting, lowest, highest), value in zip(SETTINGS, reader.unpack(settings_layout)):
        reader.expect(lowest <= value <= highest)
        setattr(table, setting, value)
    for kind, count in zip(("one_shot", "repeating", "poses"), counts):
        setattr(table, kind, reader.templates(count, gestures))
    for _ in range(gestures):
        reader.gesture(table, gesture_layout)
    reader.expect(len(table.profiles) == gestures)
    checksum = reader.checksum
    reader.expect(reader.unpack("<I")[0] == checksum and not stream.read(1))
    if version < VERSION:
        upgrade(table)
    return table


def write(table: Table, stream: "io.BufferedIOBase") -> None:
    kinds = table.one_shot, table.repeating, table.poses
    parts: list[bytes | bytearray | memoryview] = [
        struct.pack(_START, MAGIC, VERSION, len(table.labels)),
        struct.pack(_COUNTS, *map(len, kinds)),
        struct.pack(_SETTINGS, *[getattr(table, name) for name, _, _ in SETTINGS]),
    ]
    for templates in kinds:
        parts += [memoryview(templates.words)[: len(templates) * WORDS], templates.owners]
    for label, limit in zip(table.labels, table.limits):
        text, profile = label.encode(), table.profiles.get(label, NO_PROFILE)
        values = [getattr(profile, field) for field in _PROFILE]
        parts.append(struct.pack(_GESTURE, limit, *values) + bytes([len(text)]) + text)
    checksum = 0
    for part in parts:
        stream.write(part)
        checksum = crc32(part, checksum)
    stream.write(struct.pack("<I", checksum))


def to_bytes(table: Table) -> bytes:
    stream = io.BytesIO()
    write(table, stream)
    return bytes(stream.getvalue())


class _Reader:
    """Reads a table's parts and checks them, since the kernels check nothing."""

    def __init__(self, stream: "io.BufferedIOBase", name: str) -> None:
        self._stream = stream
        self._name = name
        self.checksum = 0

    def expect(self, sound: bool) -> None:
        if not sound:
            raise HandwaveError(
                f"{self._name} is damaged or cut short. Train it again, or deploy a good copy."
            )

    def fill(self, buffer: "bytearray | array[int]", size: int) -> None:
        self.expect(self._stream.readinto(buffer) == size)
        self.checksum = crc32(buffer, self.checksum)

    def unpack(self, layout: str) -> tuple[int, ...]:
        buffer = bytearray(struct.calcsize(layout))
        self.fill(buffer, len(buffer))
        return struct.unpack(layout, buffer)

    def gesture(self, table: Table, layout: str) -> None:
        """Add the next gesture's label, limit and profile to `table`."""
        limit, *values, length = self.unpack(layout + "B")
        text, profile = bytearray(length), Profile()
        self.fill(text, length)
        for field, value in zip(_PROFILE, values):
            setattr(profile, field, value)
        self.expect(max(profile.shortest_samples, profile.longest_samples) <= MAX_SAMPLES)
        try:
            table.labels.append(str(text, "utf-8"))
        except UnicodeError:
            self.expect(False)
        table.limits.append(limit)
        table.profiles[table.labels[-1]] = profile

    def templates(self, count: int, gestures: int) -> Templates:
        templates = Templates(count)
        self.fill(templates.words, count * WORDS * 4)
        self.fill(templates.owners, count)
        if count:
            self.expect(max(templates.owners) < gestures and max(templates.words) >> 30 == 0)
        return templates
