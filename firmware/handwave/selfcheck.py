"""Runs the kernels on a made-up gesture, and compares what they give with known answers.

Some MicroPython versions have compiled viper wrongly, and wrong code names gestures wrongly
without any other sign.

Each module of kernels has a function here, which runs it and returns its results, and a line in
KNOWN. `python -m tests.firmware.test_selfcheck` rewrites those lines.
"""

from array import array
from binascii import crc32
from collections import OrderedDict

from handwave.errors import HandwaveError
from handwave.oneshot.features import Features
from handwave.stream import SAMPLE_BYTES, Stream
from handwave.table import DTW, EUCLIDEAN, Table, Templates
from handwave.table.search import Search
from handwave.viper import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    Results = list[int | array[int] | bytearray]

KNOWN = OrderedDict((
    ("stream", 0x13912611),
    ("pauses", 0x3281C312),
    ("humps", 0x04A9D184),
    ("describe", 0x24363FF3),
    ("search", 0x0C2BBE69),
    ("vote", 0x19F8B879),
    ("rhythm", 0x02C336DB),
    ("mounting", 0x20457909),
))  # fmt: skip

_SAMPLES = const(72)
_REST = const(24)  # of them, at the start
_TEMPLATES = const(12)
_K = const(3)


def check(*modules: str) -> None:
    """Check these modules of kernels, or all. The error names the first that is wrong."""
    for module, checksum in KNOWN.items():
        if (not modules or module in modules) and answer(module) != checksum:
            raise HandwaveError(
                f"Handwave's self-check failed: its {module} kernels give wrong answers on this "
                "board. Install it with `handwave deploy`, or update MicroPython."
            )


def answer(module: str) -> int:
    """A checksum of what a module of kernels gives on this processor."""
    checksum = 0
    for result in globals()["_run_" + module]():
        checksum = crc32(array("i", [result]) if isinstance(result, int) else result, checksum)
    return checksum & 0x3FFFFFFF


def _run_stream() -> "Results":
    return [_stream().ring]


def _run_pauses() -> "Results":
    from handwave.oneshot.pauses import Pauses

    pauses = Pauses(Table(), _stream())
    pauses.advance(_SAMPLES)
    return [pauses.peak, pauses.floor]


def _run_humps() -> "Results":
    from handwave.kernels import humps

    ring, state = _stream().ring, array("I", [0] * humps.STATE_WORDS)
    left, hump = humps.follow(0, state, ring, 0, _SAMPLES), state[:]
    humps.take_hump(0, state, hump, 1, 1)
    return [left, state, hump, humps.total(0, ring, _REST, _K)]


def _run_describe() -> "Results":
    from handwave.kernels.describe import roughness

    words = _templates().words
    return [words, roughness(0, words)]


def _run_search() -> "Results":
    templates = _templates()
    query = array("I", [word ^ 0x421 for word in _templates(1).words])
    results: Results = []
    for metric in DTW, EUCLIDEAN:
        search = Search(templates, metric, _K)
        search.find(query)
        results.append(search.top)
    return results


def _run_vote() -> "Results":
    from handwave.kernels.vote import vote

    return [vote(array("I", range(_K)), b"\0\1\1", _K)]


def _run_rhythm() -> "Results":
    from handwave.repeating.strokes import Follower
    from handwave.repeating.window import Window, WindowSearch, doubt

    window, search = Window(_stream().ring, 1), WindowSearch(_templates(), _K)
    window.describe(_SAMPLES, _SAMPLES)
    search.find(window.features)
    results: Results = [window.features, search.top, doubt(window.features)]
    follower = Follower(_stream())
    while follower.step(128):
        results += [follower.length, follower.swung[:], follower.paths[:]]
    return results


def _run_mounting() -> "Results":
    from handwave.kernels.mounting import drop_temperature
    from handwave.sensors.mounting import Mounting

    samples = _samples()
    Mounting("-y+z-x").turn(samples, _SAMPLES)
    return [drop_temperature(samples, _SAMPLES // 2), samples]


def _samples() -> bytearray:
    """Rest, and then a triangle wave with another phase and size on each axis."""
    samples = bytearray(_SAMPLES * SAMPLE_BYTES)
    for at in range(_SAMPLES * 6):
        time, axis = at // 6, at % 6
        value = 1100 if axis < 3 else -40
        if time >= _REST:
            value += (abs((time + 3 * axis) % 14 - 7) - 3) * (301 + 90 * axis)
        samples[2 * at], samples[2 * at + 1] = value >> 8 & 0xFF, value & 0xFF
    return samples


def _stream() -> Stream:
    stream = Stream(1)
    stream.take(_samples(), 0, _SAMPLES)
    return stream


def _templates(count: int = _TEMPLATES) -> Templates:
    """Ever shorter stretches of the gesture, with and without the gyroscope."""
    stream, features, table, templates = _stream(), Features(), Table(), Templates()
    table.aligned = 1
    for number in range(count):
        table.has_gyro = number & 1
        features.measure(stream, 0, _SAMPLES - number, 0)
        features.describe(table)
        templates.words.extend(features.words)
        templates.owners.append(number // _K)
    return templates
