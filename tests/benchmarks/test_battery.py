"""The battery's model, on a short stretch of the day."""

import pytest

from benchmarks import splits
from benchmarks.battery import waking
from benchmarks.battery.model import CHIPS, SCENES, Usage, simulate
from handwave_host.sim.gestures import make_takes


def test_each_state_is_weighed_by_its_current():
    ms = {
        "awake": 10_000,
        "light": 30_000,
        "deep": 60_000,
        "gyroscope": 40_000,
        "cycle 200": 60_000,
    }
    usage = Usage(ms, naps=0, boots=0, polls=0, samples=0, events=0, bus_bytes=400_000 // 9)
    chip_ma, sensor_ma = 0.11 * 30 + 0.29 * 0.8 + 0.6 * 0.01, 0.4 * 3.8 + 0.6 * 0.02
    assert usage.mean_ma(CHIPS["ESP32"]) == pytest.approx(chip_ma + sensor_ma, rel=1e-4)


@pytest.mark.parametrize(("scene", "days"), [("four_wires", 14), ("with_int", 60)])
def test_a_battery_lasts(scene, days):
    usage = simulate(SCENES[scene], rounds=1)
    assert usage.total_s == pytest.approx(1440, abs=1)
    assert usage.events >= 3
    assert days <= usage.days(CHIPS["ESP32"]) < 1.3 * days


def test_a_clicker_keeps_its_radio_on_only_until_it_rests():
    usage = simulate(SCENES["clicker"], rounds=1, round_s=200)
    assert usage.seconds("bluetooth") == pytest.approx(150, abs=5)
    assert usage.boots == 1


@pytest.mark.parametrize("sensor_id", [0x68, 0x19])
def test_gestures_straight_from_a_doze_are_named(sensor_id, monkeypatch):
    monkeypatch.setattr(splits, "ROUNDS", 1)
    shares = waking.shares(make_takes(["flick", "circle", "zigzag"], 10), sensor_id)
    assert shares["picked up"] == shares["with INT"] == 100
    assert shares["without INT"] >= 75  # a flick can be mostly over before the board looks
