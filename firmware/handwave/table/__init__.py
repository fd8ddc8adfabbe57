"""The table: templates, labels and every setting that recognition depends on."""

import struct
from array import array

from handwave.errors import HandwaveError
from handwave.viper import const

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
STRICTNESS = ("off", "low", "normal", "high")
OFF = const(0)
NORMAL = const(2)
LIMIT_SCALES_Q4 = (22, 22, 16, 12)  # what each strictness multiplies the limits by


def zeros(typecode: str, length: int) -> "array[int]":
    return array(typecode, bytes(length * struct.calcsize(typecode)))


def exp2_q4(log_q4: int) -> int:
    """The inverse of the kernel `log2_q4`."""
    return (16 + (log_q4 & 15)) << (log_q4 >> 4) >> 4


class Templates:
    """Templates of one kind: WORDS words each, and the number of the gesture that owns each.

    On the board, a lesson leaves spare words after the last template.
    """

    sketches: "array[int] | None" = None  # made by the board's first search, and shared by all
    lent = False  # whether a newer table has put its own templates in the spare words

    def __init__(self, count: int = 0) -> None:
        self.words = array("I", range(count * WORDS))  # unlike zeros(), needs no second copy
        self.owners = bytearray(count)

    def __len__(self) -> int:
        return len(self.owners)


class Profile:
    """How a one-shot gesture was done in its takes. The defaults stand for unknown."""

    faint_log_q4 = 0  # log2 of size times length, for one of the fainter takes
    up_x_q6 = 0  # the direction of gravity, if it was always held in the same way
    up_y_q6 = 0
    up_z_q6 = 0
    size_log_q4 = 0  # log2 of its usual size, at which an event's strength is 100
    shortest_samples = 0  # without the rest around it
    longest_samples = 0
    roughness = 0  # how much its features change from frame to frame, in all
    # If a longer gesture begins like this one: how long that pauses there, and lasts in all.
    lull_samples = MAX_SAMPLES
    longer_samples = MAX_SAMPLES


NO_PROFILE = Profile()


class Table:
    """What `train` makes and the board runs. A new one has default settings and no gestures."""

    rate_hz = 50
    accel_range = 3  # as in the sensor's registers: ±16 g
    gyro_range = 3  # ±2000 °/s
    has_gyro = 1
    has_gravity = 1
    metric = DTW
    k = 1
    start_level = 60  # of the stream's motion signal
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
    roll_axis = 0  # 1 to 3: a gesture done upside down first gets half a turn about x, y or z
    strictness = NORMAL  # its place in STRICTNESS

    def __init__(self) -> None:
        self.labels: list[str] = []
        self.limits = array("H")  # a gesture is refused beyond this distance
        self.profiles: dict[str, Profile] = {}  # of the one-shot gestures, by label
        self.one_shot = Templates()
        self.repeating = Templates()
        self.poses = Templates()
        self.override: int | None = None  # a program's own strictness, which is never saved

    @property
    def template_count(self) -> int:
        return len(self.one_shot) + len(self.repeating) + len(self.poses)

    def choose_strictness(self, name: "str | None") -> None:
        """Override the stored strictness with one of STRICTNESS, or with None go back to it."""
        self.override = None if name is None else strictness_level(name)

    def level(self) -> int:
        """The strictness in force, as its place in STRICTNESS."""
        return self.strictness if self.override is None else self.override

    def limit(self, owner: int) -> int:
        """A gesture's limit at the strictness in force."""
        return self.limits[owner] * LIMIT_SCALES_Q4[self.level()] >> 4


def strictness_level(name: str) -> int:
    if name not in STRICTNESS:
        raise HandwaveError(f"The strictness must be off, low, normal or high, not {name!r}.")
    return STRICTNESS.index(name)
