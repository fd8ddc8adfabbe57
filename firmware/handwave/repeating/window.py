"""The features of a window of repeating motion. They do not depend on where a stroke begins."""

from array import array

from handwave.kernels import rhythm as kernel
from handwave.kernels.stream import RING, SLOT
from handwave.table import WORDS, Templates, zeros
from handwave.table.search import Search
from handwave.viper import const

FRAME = const(4)  # samples
_FRAMES = const(24)  # of a window
SAMPLES = const(_FRAMES * FRAME)
_FEWEST_FRAMES = const(6)
_STALE = const(44)  # samples of rest, after which earlier windows have said all about a motion

_REST_ENERGY = const(30)  # a frame's, of 0.04 g or 20 °/s
_SIZE = const(0)  # its place among the features

# The posture-free features of the 32 commonest kinds of everyday motion, from walking and stairs
# to running and handling things. `python -m benchmarks.everyday` fits them.
_EVERYDAY = bytearray(
    b"\x04\x0c\x12\x09\x0c\x11\x06\x05\x11\x11\x0a\x16\x06\x06\x15\x0f\x0e\x17"
    b"\x06\x07\x12\x0b\x0e\x15\x07\x08\x15\x0b\x10\x17\x09\x0a\x14\x13\x10\x15"
    b"\x09\x0b\x12\x0e\x12\x14\x0b\x07\x11\x16\x0b\x15\x0b\x09\x11\x14\x10\x14"
    b"\x0b\x09\x16\x11\x13\x17\x0b\x0c\x10\x12\x11\x12\x0c\x0a\x0f\x16\x0d\x13"
    b"\x0c\x0a\x12\x11\x12\x14\x0c\x0d\x0f\x05\x0a\x0e\x0c\x0d\x13\x0a\x11\x13"
    b"\x0d\x05\x14\x12\x0b\x19\x0d\x07\x14\x0c\x10\x18\x0d\x08\x13\x13\x11\x16"
    b"\x0d\x0b\x12\x07\x0d\x11\x0d\x0b\x15\x0d\x13\x15\x0d\x0d\x11\x0e\x13\x12"
    b"\x0d\x0f\x10\x0a\x11\x0f\x0e\x09\x12\x15\x0d\x15\x0f\x09\x0f\x14\x07\x12"
    b"\x11\x0b\x10\x14\x12\x13\x11\x0d\x15\x0a\x12\x13\x11\x0e\x10\x0d\x11\x10"
    b"\x11\x0f\x13\x08\x10\x0f\x11\x10\x13\x06\x0c\x0d\x12\x0f\x0f\x08\x0e\x0c"
    b"\x12\x11\x0f\x05\x0b\x09\x17\x06\x13\x17\x10\x18"
)
_UNLIKE = const(100)  # a squared distance from those, beyond which hardly any of that motion lies


def doubt(features: "array[int]") -> int:
    """How much a window is like everyday motion, in any posture: from 0 to 100."""
    return _UNLIKE - kernel.nearest_kind(0, 0, features, _EVERYDAY, len(_EVERYDAY), _UNLIKE)


def usual_size_q4(templates: Templates, gesture: int) -> int:
    """The mean size of a gesture's templates."""
    total = count = 0
    for template in range(len(templates.owners)):
        if templates.owners[template] == gesture:
            total += templates.words[template * WORDS] & 31
            count += 1
    return (total << 4) // count


class Window:
    """The latest unbroken motion in the last two seconds of the stream's ring."""

    def __init__(self, ring: "array[int]", has_gyro: int) -> None:
        if len(ring) != RING:
            raise ValueError("not a ring")
        self.features = zeros("B", kernel.FEATURES)
        self.length = 0  # the samples of the motion
        self.calm = 0  # the samples of rest that follow it
        self._ring = ring
        self._channels = 6 if has_gyro else 3
        self._recipe = kernel.recipe(has_gyro)
        self._frames = zeros("H", _FRAMES * SLOT)
        self._measures = zeros("I", kernel.MEASURES)

    @property
    def size_q4(self) -> int:
        return self.features[_SIZE] << 4

    def describe(self, end: int, known: int) -> bool:
        """Look at the `known` samples before number `end`. False if they hold no fresh motion."""
        self.length = 0
        if not kernel.stirs(0, self._ring, self._channels, end, min(known - 1, _STALE * 3 // 2)):
            return False
        frames, measures = self._frames, self._measures
        odd = end % FRAME  # samples that fill no frame yet
        count = min(_FRAMES, (known - odd) // FRAME)
        kernel.frame(0, self._ring, frames, self._channels, end - odd, count)
        burst = kernel.last_burst(0, frames, measures, self._channels, count)
        first, stop = burst & 0xFF, burst >> 8
        moving = stop - first
        self.length = moving * FRAME
        self.calm = (count - stop) * FRAME + odd
        if moving < _FEWEST_FRAMES or self.calm > _STALE:
            return False
        share_q16 = (65536 + moving // 2) // moving
        energy = kernel.measure(share_q16, 0, frames, measures, burst, 0)
        if self._channels == 6:
            energy += kernel.measure(share_q16, 0, frames, measures, burst, 3) >> 4
        if energy < moving * _REST_ENERGY:
            return False
        kernel.quantise(0, 0, measures, self._recipe, self.features, len(self._recipe) // 4)
        return True


class WindowSearch(Search):
    """The exact Euclidean search among repeating templates, for a window's `features`."""

    def __init__(self, templates: Templates, k: int) -> None:
        if len(templates.words) != len(templates) * WORDS:
            raise ValueError("not whole templates")
        self.top = zeros("I", k)
        self._templates = templates

    def find(self, query: "array[int]", ceiling: int = 0) -> bool:
        """It is cheap enough to ignore `ceiling`."""
        if len(query) != kernel.FEATURES:
            raise ValueError("not a window")
        templates, top = self._templates, self.top
        kernel.scan(0, 0, query, templates.words, len(templates), top, len(top))
        return len(templates) > 0
