"""Loops the samples through sensor, driver and recogniser, and brings about faults at random.

soak.py TABLE SAMPLES TRUTH SECONDS SEED LAST_CLOCK

TRUTH is JSON: the label, first sample and length of each one-shot gesture in SAMPLES.
LAST_CLOCK is the count of samples at which the stream's clock wraps.
"""

import gc
import json
import random
import sys
from array import array

from sim_chip import Chip
from sim_rig import Rig

from handwave.viper import micropython, ptr8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_USER_CTRL, _FIFO_EN, _FIFO_R_W = 0x6A, 0x23, 0x74
_FIFO_ON, _ALL_AXES = 0x40, 0x78  # in the first two of those
_FIFO_MASK = 1023
_SAMPLE_BYTES, _SAMPLE_MS = 12, 20
_AXES, _RING_WIDTH = 6, 8  # values in a sample, and in its row of the stream's ring
_SLACK = 12  # samples by which a gesture's borders move with the noise floor
_CHECKPOINTS = 8


@micropython.viper
def _copy(to: ptr8, at: int, mask: int, source: ptr8, start: int, wrap: int, count: int) -> int:
    for i in range(count):
        to[(at + i) & mask] = source[(start + i) & wrap]
    return 0


class QuickChip(Chip):
    """Plays samples as they are, and moves them in and out of the FIFO whole."""

    def _measure(self, at_ms: int) -> None:
        self._offset = at_ms // _SAMPLE_MS * _SAMPLE_BYTES % len(self.motion)

    def _publish(self) -> None:
        state = self._state
        if self._registers[_USER_CTRL] & _FIFO_ON and self._registers[_FIFO_EN] == _ALL_AXES:
            end = state.fifo_head + state.fifo_count
            _copy(self._fifo, end, _FIFO_MASK, self.motion, self._offset, -1, _SAMPLE_BYTES)
            state.fifo_count = min(state.fifo_count + _SAMPLE_BYTES, state.fifo_bytes)
            state.fifo_head = end + _SAMPLE_BYTES - state.fifo_count & _FIFO_MASK

    def read(self, register: int, buffer: "Any", count: int) -> None:
        state = self._state
        if register != _FIFO_R_W or state.stall_ms or count > state.fifo_count:
            super().read(register, buffer, count)
            return
        _copy(buffer, 0, -1, self._fifo, state.fifo_head, _FIFO_MASK, count)
        state.fifo_head = state.fifo_head + count & _FIFO_MASK
        state.fifo_count -= count


def cause_a_fault(rig: Rig) -> None:
    world, kind, pick = rig.world, random.randrange(9), random.randint
    if kind == 0:
        world.supply_dip = 1
    elif kind == 1:
        world.unplugged = random.choice((19, 116, 263))
    elif kind == 2:
        world.fail_at = world.transfers + pick(1, 4)
    elif kind == 3:
        world.sda_held = pick(1, 9)
    elif kind == 4:
        world.stolen_bytes = pick(1, 11)
    elif kind == 5:
        world.stall_ms = pick(100, 4000)
    elif kind == 6:
        rig.clock.stall_ms(pick(500, 5000))  # the program is busy, and not even the timer runs
    elif kind == 7:
        rig.clock.sleep_ms(pick(500, 5000))
    else:
        world.overflow_flag = pick(-1, 1)


def verify(event: "Any", ring: "array[int]", samples: bytes, truth: "Any") -> None:
    """The event must come from an unbroken stretch of the samples that is a whole gesture."""
    first, length = event.start_ms // _SAMPLE_MS, event.duration_ms // _SAMPLE_MS
    seen = bytearray(_SAMPLE_BYTES * length)
    for at in range(_AXES * length):
        value = ring[((first + at // _AXES) * _RING_WIDTH + at % _AXES) % len(ring)] ^ 0x8000
        seen[2 * at], seen[2 * at + 1] = value >> 8, value & 0xFF
    # If the samples are not found, the -1 has a shift too.
    start, shift = divmod(samples.find(bytes(seen)), _SAMPLE_BYTES)
    assert not shift, f"damaged data gave {event}"
    assert any(
        label == event.label and abs(start - began) < _SLACK and abs(length - lasted) < _SLACK
        for label, began, lasted in truth
    ), f"no gesture at sample {start} fits {event}"


def main() -> None:
    table, path, truth_json, seconds, seed, last_clock = sys.argv[1:]
    truth, end_ms = json.loads(truth_json), int(seconds) * 1000
    random.seed(int(seed))
    with open(path, "rb") as file:  # noqa: PTH123
        samples = file.read()
    rig = Rig(first_tick_ms=2**30 - end_ms // 2, sensor=QuickChip)
    world, clock = rig.world, rig.clock
    rig.sensor.motion = samples

    from handwave.recognizer import Recognizer

    recognizer = Recognizer(table)
    stream = recognizer.pipeline.stream
    stream.clock = int(last_clock) - end_ms // 60  # it wraps too
    heap = array("I", range(_CHECKPOINTS))
    gestures = repeating = caused = checkpoint = fault_ms = 0
    while checkpoint < _CHECKPOINTS:
        while event := recognizer.poll():
            if event.repeating:
                assert event.label == "shake"
                repeating += event.stopped
            else:
                verify(event, stream.ring, samples, truth)
                gestures += 1
        clock.sleep_ms(recognizer.wait_ms())
        now_ms = clock.now_ms()
        if now_ms >= fault_ms:
            world.unplugged = 0
            cause_a_fault(rig)
            caused += 1
            quick = world.unplugged or not random.randrange(4)  # faults also hit a recovery
            fault_ms = clock.now_ms() + random.randint(50, 2000 if quick else 40000)
        if now_ms * _CHECKPOINTS > (checkpoint + 1) * end_ms and not recognizer.sensor.problem:
            gc.collect()
            heap[checkpoint] = gc.mem_alloc()
            checkpoint += 1
    played = len(truth) * (now_ms // _SAMPLE_MS) * _SAMPLE_BYTES // len(samples)
    counts = {"played": played, "gestures": gestures, "repeating": repeating, "caused": caused}
    print(json.dumps(dict(counts, faults=recognizer.sensor.faults, heap_bytes=list(heap))))


main()
