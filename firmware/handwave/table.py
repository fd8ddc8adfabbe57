"""The table: templates, labels and every setting that recognition depends on.

docs/formats.md gives the layout of the file.
"""

import io
import struct
from array import array
from binascii import crc32

from .errors import HandwaveError
from .viper import const

VERSION = const(1)
FRAMES = const(16)
WORDS = const(17)  # of a template: six 5-bit features for each frame, then six traits
MAX_GESTURES = const(255)
MAX_TEMPLATES = const(1024)
MAX_K = const(15)
MAX_LABEL_BYTES = const(255)
MAX_SAMPLES = const(440)  # of a gesture; the ring also holds the calm that ends it
DTW = const(0)
EUCLIDEAN = const(1)
BACKGROUND = "background"
NO_HABIT = (0, 0, 0, 0)

MAGIC = b"\x89HWT"
_START = "<4sHBxHH"  # magic, version, gestures, one-shot templates, repeating templates
_GESTURE = "<HHbbbB"  # limit, habit, bytes of the label that follows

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
)
_SETTINGS = "<" + "h" * len(SETTINGS)


def zeros(typecode: str, length: int) -> "array[int]":
    return array(typecode, bytes(length * struct.calcsize(typecode)))


class Templates:
    """Templates of one kind: WORDS words each, and the number of the gesture that owns each."""

    def __init__(self, count: int = 0) -> None:
        self.words = array("I", range(count * WORDS))  # unlike zeros(), needs no second copy
        self.owners = bytearray(count)

    def __len__(self) -> int:
        return len(self.owners)


class Table:
    """What `train` makes and the board runs. A new one has default settings and no gestures."""

    rate_hz = 50
    accel_range = 3  # as in the sensor's registers: ±16 g
    gyro_range = 3  # ±2000 °/s
    has_gyro = 1
    has_gravity = 1
    metric = DTW
    k = 1
    start_level = 60  # of the segmenter's motion signal
    stop_level = 6
    pause_samples = 11
    longest_samples = 200
    aligned = 0  # whether a gesture is turned until its mean gravity meets `up`
    up_x_q12 = 0
    up_y_q12 = 0
    up_z_q12 = 4096
    accel_log_q4 = 240  # the middle of each trait's range, as log2
    gyro_log_q4 = 240
    length_log_q4 = 92
    size_gain = 3  # trait steps for an octave
    length_gain = 3
    tilt_gain = 0  # trait steps for 1 g

    def __init__(self) -> None:
        self.labels: list[str] = []
        self.limits = array("H")  # a gesture is refused beyond this distance
        # How each one-shot gesture is done: log2 of size times length in Q4, and `up` in Q6.
        self.habits: dict[str, tuple[int, ...]] = {}
        self.one_shot = Templates()
        self.repeating = Templates()

    @classmethod
    def load(cls, path: str) -> "Table":
        try:
            with open(path, "rb") as stream:
                return cls.read(stream, path)
        except OSError as error:
            raise HandwaveError(
                f"Cannot read the table {path} ({error}). Make one with `handwave train`, "
                "and put it on the board with `handwave deploy`."
            )

    @classmethod
    def read(cls, stream: "io.BufferedIOBase", name: str = "The table") -> "Table":
        reader = _Reader(stream, name)
        if stream.read(len(MAGIC)) != MAGIC:
            raise HandwaveError(f"{name} is not a Handwave table. Make one with `handwave train`.")
        stream.seek(0)
        _, version, gestures, one_shot, repeating = reader.unpack(_START)
        if version > VERSION:
            raise HandwaveError(
                f"{name} has format version {version}, newer than the {VERSION} that this "
                "Handwave reads. Update Handwave, or train the table again."
            )
        reader.expect(version == VERSION and one_shot + repeating <= MAX_TEMPLATES)
        table = cls()
        for (setting, lowest, highest), value in zip(SETTINGS, reader.unpack(_SETTINGS)):
            reader.expect(lowest <= value <= highest)
            setattr(table, setting, value)
        table.one_shot = reader.templates(one_shot, gestures)
        table.repeating = reader.templates(repeating, gestures)
        for _ in range(gestures):
            record = reader.unpack(_GESTURE)
            table.labels.append(reader.text(record[-1]))
            table.limits.append(record[0])
            table.habits[table.labels[-1]] = record[1:-1]
        reader.expect(len(table.habits) == gestures)
        checksum = reader.checksum
        reader.expect(reader.unpack("<I")[0] == checksum and not stream.read(1))
        return table

    def write(self, stream: "io.BufferedIOBase") -> None:
        counts = len(self.labels), len(self.one_shot), len(self.repeating)
        parts: list[bytes | bytearray | array[int]] = [
            struct.pack(_START, MAGIC, VERSION, *counts),
            struct.pack(_SETTINGS, *[getattr(self, setting[0]) for setting in SETTINGS]),
        ]
        for templates in self.one_shot, self.repeating:
            parts += [templates.words, templates.owners]
        for label, limit in zip(self.labels, self.limits):
            text = label.encode()
            size, x, y, z = self.habits.get(label, NO_HABIT)
            parts.append(struct.pack(_GESTURE, limit, size, x, y, z, len(text)) + text)
        checksum = 0
        for part in parts:
            stream.write(part)
            checksum = crc32(part, checksum)
        stream.write(struct.pack("<I", checksum))

    @property
    def data(self) -> bytes:
        """The bytes of the file."""
        stream = io.BytesIO()
        self.write(stream)
        return bytes(stream.getvalue())


class _Reader:
    """Reads a table's parts and sums them up. Kernels check nothing, so all is checked here."""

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

    def text(self, length: int) -> str:
        buffer = bytearray(length)
        self.fill(buffer, length)
        try:
            return str(buffer, "utf-8")
        except UnicodeError:
            self.expect(False)
            raise

    def templates(self, count: int, gestures: int) -> Templates:
        templates = Templates(count)
        self.fill(templates.words, count * WORDS * 4)
        self.fill(templates.owners, count)
        if count:
            self.expect(max(templates.owners) < gestures and max(templates.words) >> 30 == 0)
        return templates
