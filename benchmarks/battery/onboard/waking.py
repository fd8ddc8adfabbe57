"""`waking.py TABLE MOTION SPANS MODE SENSOR_ID` prints, for each take, the labels that it gave.

SPANS is a JSON file: each take's first sample and count in MOTION, and its lead of rest in ms.
"""

import json
import sys

from sim_layout import MOTION_HZ
from sim_rig import Rig

_POSE_SAMPLES = 10  # the sensor stays at the last
_REST_MS = 6000
_PHASE_MS = 47  # takes start at all moments between two glances
_PICKED_UP_MS = 1000  # before the take


def main(table: str, motion: str, spans: str, mode: str, sensor_id: str) -> None:
    rig = Rig()
    world, clock = rig.world, rig.clock
    world.who_am_i, world.int_pin = int(sensor_id), 4
    rig.sensor.motion = open(motion, "rb")  # noqa: PTH123, SIM115

    from handwave.recognizer import Recognizer

    recognizer = Recognizer(table, sleep=mode != "awake", wake=4 if mode == "with INT" else None)

    def listen(until_ms: int) -> "list[str | None]":
        labels = []
        while clock.now_ms() < until_ms:
            if event := recognizer.poll():
                labels.append(event.label)
            recognizer.wait(patient=until_ms - clock.now_ms() > _PICKED_UP_MS)
        return labels

    listen(10_000)  # the time awake after a reset
    for number, (first, count, lead_ms) in enumerate(json.load(open(spans))):  # noqa: PTH123, SIM115
        world.motion_first, world.motion_count = first, _POSE_SAMPLES
        listen(clock.now_ms() + _REST_MS)
        while mode != "awake" and not rig.sensor.cycle_ms():
            listen(clock.now_ms() + 1)
        began = clock.now_ms() + number * _PHASE_MS % 1000
        world.motion_count, world.motion_began_ms = count, began
        listen(began + lead_ms - _PICKED_UP_MS)
        if mode == "picked up":
            recognizer.sensor.rouse()  # type: ignore[attr-defined]
        print(json.dumps(listen(began + count * 1000 // MOTION_HZ)))


main(*sys.argv[1:])
