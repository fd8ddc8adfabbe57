"""`--sensor FILE.py`, and the doctor's checks of such a driver."""

from contextlib import closing

import numpy as np
import pytest

from handwave.errors import HandwaveError
from handwave_host.board.deploy import deploy
from handwave_host.board.doctor import doctor, driver, readings
from handwave_host.board.doctor.axes import judge_axes
from handwave_host.board.live import stream_samples
from handwave_host.board.monitor import monitor
from handwave_host.board.sensor_choice import DRIVER_PATH
from handwave_host.sim.gestures import make_takes

ON_THE_BUS = """
import struct
from machine import I2C, Pin
i2c = I2C(0, scl=Pin(22), sda=Pin(21))
for register, value in (0x6B, 1), (0x1A, 3), (0x19, 9), (0x1B, 0x18), (0x1C, 0x18):
    i2c.writeto_mem(0x68, register, bytes([value]))
def read():
    v = struct.unpack(">7h", i2c.readfrom_mem(0x68, 0x3B, 14))
    return [a / 2048 for a in v[:3]] + [g / 16.4 for g in v[4:]]
"""


@pytest.fixture
def file(tmp_path):
    def write(source):
        (tmp_path / "mine.py").write_text(source)
        return tmp_path / "mine.py"

    return write


def first_burst(board, **options):
    with closing(stream_samples(board.port, **options)) as bursts:
        return next(burst for burst in bursts if burst.data)


def test_the_board_remembers_a_driver_until_it_is_told_otherwise(board, file):
    sideways = file("def read(): return 1.0, 0, 0")
    for told, is_driven in [
        ({"sensor": sideways}, True),
        ({}, True),
        ({"sensor": "builtin"}, False),
        ({"sensor": sideways}, True),
        ({"scl": 22}, False),
        ({}, False),
    ]:
        burst = first_burst(board, **told)
        assert (burst.has_gyro, round(burst.samples[0, 0])) == (not is_driven, is_driven)


def test_a_driver_that_fails_is_refused_and_the_old_one_stays(board, file):
    first_burst(board, sensor=file("def read(): return 1.0, 0, 0"))
    for source, words in [
        ("\nimport qmi", r"ImportError in mine.py, line 2: .*'qmi'.*mpremote cp"),
        ("def read():\n    raise OSError(19)", "line 2.*Check the wiring"),
        ("import machine\nmachine.Pin(99)", "ValueError in mine.py, line 2"),
        ("def sample(): pass", "no function read"),
        ("def read(): return 1, 2", r"gave \(1.0, 2.0\)"),
        ("def read(): return 0, 0, float('nan')", "nan"),
        ("def read(): return (0, 0, 1), (0, 0, 0)", r"gave .*\(0, 0, 1\), .*must return three"),
        ("def read(): return {'x': 1}", "gave .*'x': 1.*must return three"),
        ("def read(): return 0, 0, 9.8", r"9\.8, but gravity must read 1.*doctor --sensor"),
    ]:
        with pytest.raises(HandwaveError, match=words):
            first_burst(board, sensor=file(source))
    assert first_burst(board).samples[0, 0] == 1


def test_a_deployed_board_names_gestures_through_a_driver(three_gestures, file, deployed):
    [result] = deploy(three_gestures, [deployed.port], sensor=file(ON_THE_BUS))
    assert (result.error, result.notes) == (None, [])
    with closing(monitor(deployed.port, seconds=60)) as items:
        assert next(items).listening
        deployed.play(make_takes(["flick"], 1, seed=3, rest_s=0.1), loop=True, rest_s=1)
        assert any(isinstance(item, dict) and item["label"] == "flick" for item in items)
    assert not deployed.world.registers[0x23]  # the firmware's own driver would fill the FIFO


@pytest.mark.parametrize(
    ("body", "check", "status", "words"),
    [
        ("return n(), n(), 1 + n()", "axes", "note", "Without a gyroscope"),
        ("return n(), n(), 1, n(), n(), n()", "axes", "note", "turn the board"),
        ("return n(), n(), 9.8", "units", "failed", "m/s²: divide by 9.8"),
        ("return n(), n(), 1003", "units", "failed", "mg: divide by 1000"),
        ("return n(), n(), 16384", "units", "failed", "counts"),
        ("return n(), n(), n()", "units", "failed", "with gravity"),
        ("return 0, 0, 1", "rate", "failed", "0 new samples"),
        ("time.sleep_ms(30); return n(), n(), 1", "rate", "failed", "read() takes"),
    ],
)
def test_the_doctor_checks_rate_and_units(
    board, file, monkeypatch, body, check, status, words, ask
):
    monkeypatch.setattr(readings, "MEASURE_MS", 200)
    monkeypatch.setattr(driver, "BEGIN_S", 0.1)
    source = f"import random, time\nn = lambda: random.random() / 99\ndef read(): {body}"
    last = doctor(board.port, sensor=file(source))[-1]
    assert (last.name, last.status) == (check, status)
    assert words in last.text
    assert ask(board, "hw_files.exists", DRIVER_PATH) == (status != "failed")


def test_the_doctor_judges_the_new_driver_and_keeps_the_old_if_it_fails(board, file):
    first_burst(board, sensor=file("def read(): return 1.0, 0, 0"))
    wrong = file("import random\ndef read(): return random.random() / 99, 0, 9.8")
    assert doctor(board.port, sensor=wrong)[-1].name == "units"
    assert first_burst(board).samples[0, 0] == 1


def turned_by_hand(seed, axes=(0, 1, 2)):
    """Twelve seconds of turning to and fro about each of `axes` in turn, on a forearm of 25 cm."""
    random, times_s = np.random.default_rng(seed), np.arange(600) / 50
    rates = np.zeros((600, 3))
    for axis, part in zip(axes, np.array_split(np.arange(600), len(axes)), strict=True):
        period_s = random.uniform(2, 4)
        swing = np.radians(random.uniform(50, 80)) * 2 * np.pi / period_s
        envelope = np.sin(np.linspace(0, np.pi, len(part))) ** 0.5
        rates[part, axis] = swing * envelope * np.cos(2 * np.pi * times_s[part] / period_s)
    up = [np.array([0.0, 0, 1])]
    if 2 in axes:  # it is stood on its edge for the last part
        rates[350:400, 1] += np.pi * np.sin(np.linspace(0, np.pi, 50)) ** 2
    for rate in (rates[1:] + rates[:-1]) / 2:
        for _ in range(4):
            step = up[-1] + np.cross(up[-1], rate) / 200
            up.append(step / np.linalg.norm(step))
    arm = np.array([0.25, 0, 0])
    own = np.cross(np.gradient(rates, times_s, axis=0), arm) + np.cross(rates, np.cross(rates, arm))
    accel_g = np.array(up[::4]) + own / 9.81 + random.normal(0, 0.015, (600, 3))
    return times_s, np.hstack([accel_g, np.degrees(rates) + random.normal(0, 2, (600, 3))])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("columns", "gains", "words"),
    [
        (range(6), 1, None),
        ([1, 2, 0, 4, 5, 3], [1, -1, -1, 1, -1, -1], None),  # only mounted otherwise
        (range(6), [1, 1, -1, 1, 1, -1], "left-handed, a mirror image"),
        ([1, 0, 2, 4, 3, 5], 1, "left-handed, a mirror image"),
        ([0, 1, 2, 4, 3, 5], [1, 1, 1, -1, 1, 1], "Return gy, -gx, gz"),
        (range(6), [1, 1, 1, *[np.pi / 180] * 3], "rad/s"),
        (range(6), [1, 1, 1, 16.4, 16.4, 16.4], "times what they are"),
    ],
)
def test_turning_tells_the_handedness_and_the_rates_unit(seed, columns, gains, words):
    times_s, samples = turned_by_hand(seed)
    verdict = judge_axes(times_s, samples[:, list(columns)] * gains)
    assert verdict.is_settled
    assert words in verdict.fault if words else verdict.fault is None


def test_a_turn_about_one_axis_does_not_vouch_for_the_others():
    times_s, samples = turned_by_hand(0, axes=[0])
    verdict = judge_axes(times_s, samples * [1, 1, 1, 1, -1, 1])
    assert (verdict.has_turned, verdict.is_settled, verdict.fault) == (True, False, None)


def test_brisk_gestures_raise_no_false_alarm():
    for take in make_takes(["flick", "circle", "zigzag", "twist", "star"], 4, rate_hz=50):
        assert judge_axes(take.times_s, take.samples.astype(float)).fault is None
