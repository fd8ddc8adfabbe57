"""A user's file as the sensor, and the examples of such files on chips that answer like theirs."""

import shutil
import textwrap
from pathlib import Path

import pytest

from handwave.errors import HandwaveError
from handwave_host.sim.gestures import make_takes
from handwave_host.sim.playlist import motion_of
from tests.firmware.scripts import LISTENING, reports

EXAMPLES = Path(__file__).parents[2] / "examples/sensors"
LABELS = ["circle", "zigzag", "flick"]
PRELUDE = """
import json, struct, sys
from sim_chip import Chip
from sim_rig import Rig

class Foreign(Chip):
    '''It measures only once it is switched on, and in the ranges that it was given.'''

    def answers(self):
        if self._state.supply_dip:
            self._state.supply_dip, self.written = 0, {}
        return True

    def write(self, register, value):
        self.written[register] = value

    def read(self, register, buffer, count):
        values = (0,) * 6
        if self._read_motion(self._clock.now_ms()):
            counts = struct.unpack(">6h", self._window[-12:])
            g, dps = [c / 2048 for c in counts[:3]], [c / 16.4 for c in counts[3:]]
            values = self.counts(register, g, dps)
        struct.pack_into("<6h", buffer, 0, *map(round, values))

class qmi8658(Foreign):
    def counts(self, register, g, dps):
        written = self.written
        assert register == 0x35 and written[0x02] & 0x40 and written[0x08] & 3 == 3
        per_g, per_dps = 16384 >> (written[0x03] >> 4), 2048 >> (written[0x04] >> 4)
        return [v * per_g for v in g] + [v * per_dps for v in dps]

class lsm6ds(Foreign):
    def counts(self, register, g, dps):
        accel, gyro = self.written[0x10], self.written[0x11]
        assert register == 0x22 and accel >> 4 and gyro >> 4
        mg, mdps = (0.061, 0.488, 0.122, 0.244)[accel >> 2 & 3], 8.75 * (1 << (gyro >> 2 & 3))
        return [v * 1000 / mdps for v in dps] + [v * 1000 / mg for v in g]

rig = Rig(2**30 - 3000, sensor=globals()[sys.argv[2]])
world, clock = rig.world, rig.clock
world.address = 0x6B

import handwave
from handwave.sensors import open_sensor, settings
settings.remembered_driver = lambda: "driver"

def play():
    rig.play(open("motion", "rb"))
"""


@pytest.fixture
def run(micropython, three_gestures, tmp_path):
    def run(source, example="lsm6ds", driver=None):
        shutil.copy(EXAMPLES / f"{example}.py", tmp_path / "driver.py")
        if driver:
            (tmp_path / "driver.py").write_text(driver)
        (tmp_path / "motion").write_bytes(motion_of(make_takes(LABELS, 1, seed=3)))
        output = micropython(PRELUDE + LISTENING + textwrap.dedent(source), three_gestures, example)
        return reports(output)

    return run


@pytest.mark.parametrize("example", ["qmi8658", "lsm6ds"])
def test_each_example_gives_true_units_and_names_gestures(run, example):
    [sample, [found, problem]] = run(
        """
        import io
        rig.play(io.BytesIO(struct.pack(">6h", 1000, -2000, 30000, 100, -200, 30000) * 9))
        sensor = open_sensor()
        clock.sleep_ms(20)
        sensor.read()
        report(*struct.unpack_from(">6h", sensor.samples))
        recognizer = handwave.Recognizer(sys.argv[1])
        play()
        report(listen(recognizer, 25, away_s=4), recognizer.sensor.problem)
        """,
        example,
    )
    assert sample == pytest.approx([1000, -2000, 30000, 100, -200, 30000], rel=0.006)
    assert (found, problem) == (LABELS, None)


def test_late_reads_are_bridged_up_to_a_limit(run):
    [[bridged, line], [late]] = run(
        """
        sensor = open_sensor()
        sensor.read()
        total = 0
        for _ in range(100):
            clock.sleep_ms(70)
            total += (count := sensor.read())
        report(total, [struct.unpack_from(">h", sensor.samples, 12 * i)[0] for i in range(count)])
        clock.sleep_ms(400)
        report(sensor.read())
        """,
        driver="import time\ndef read(): return time.ticks_ms() / 10000 % 1, 0, 1",
    )
    assert (bridged, late) == (350, -1)
    assert line == sorted(set(line))


def test_the_mounting_applies_and_three_values_mean_no_gyroscope(run):
    [sample, [message]] = run(
        """
        sensor = open_sensor(mounting="+y-x+z")
        sensor.read()
        report(*struct.unpack_from(">3h", sensor.samples))
        try:
            handwave.Recognizer(sys.argv[1])
        except handwave.HandwaveError as error:
            report(str(error))
        """,
        driver="def read(): return 1, 0, 0",
    )
    assert (sample, "needs a gyroscope" in message) == ([0, -2048, 0], True)


def test_a_sensor_that_was_unplugged_is_set_up_again(run):
    [[problem], [found, after, faults]] = run("""
        recognizer = handwave.Recognizer(sys.argv[1])
        world.unplugged = 19
        listen(recognizer, 3)
        report(recognizer.sensor.problem)
        world.unplugged = 0
        listen(recognizer, 2)
        play()
        sensor = recognizer.sensor
        report(listen(recognizer, 16), sensor.problem, sensor.faults["driver"])
    """)
    assert "driver.py" in problem
    assert (found, after, faults) == (LABELS, None, 1)


@pytest.mark.parametrize(
    ("driver", "words"),
    [
        ("def read(:", "cannot start .SyntaxError"),
        ("import absent", "cannot start .*absent"),
        ("def reed(): pass", "cannot start .*'read'"),
        ("def read(): pass", "gave no sample .TypeError"),
        ("def read(): return (0, 0, 1), (0, 0, 0)", "gave no sample"),
        ("def read(): return 0, 0, 1, 25", "4 values"),
        ("def read(): return 0, 0, float('nan')", "gave no sample"),
    ],
)
def test_a_faulty_file_is_named(run, driver, words):
    with pytest.raises(HandwaveError, match=f"The driver driver.py .*{words}"):
        run("open_sensor()", driver=driver)


def test_metres_a_second_squared_are_noticed(run):
    [message] = run(
        "listen(handwave.Recognizer(sys.argv[1]), 9)",
        driver="def read(): return 0, 0, 9.8, 0, 0, 0",
    )
    assert "far more than 1 g at rest. Give acceleration in g" in message
