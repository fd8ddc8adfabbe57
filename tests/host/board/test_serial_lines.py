"""Recording from a sketch that prints its samples, played on a pseudo-terminal."""

import os
import select
import threading
import tty
from contextlib import contextmanager
from itertools import count

import numpy as np
import pytest
from click.testing import CliRunner

from handwave import HandwaveError
from handwave_host import Notes, OptionNeeded, classify, read_takes, record, train
from handwave_host.board import serial_lines
from handwave_host.board.resampling import Resampler
from handwave_host.board.serial_lines import measured_rate, serial_sensor
from handwave_host.cli import main
from handwave_host.recordings.importing import Claims
from handwave_host.recordings.importing.line_reader import LineReader
from handwave_host.sim.gestures import make_takes

(CIRCLE,) = make_takes(["circle"], 1, seed=5, rest_s=2)
MOTION = np.vstack([CIRCLE.samples, CIRCLE.samples[-150:][::-1]]).astype(float)
SI = np.repeat([9.80665, np.pi / 180], 3)
SIX = "{0},{1},{2},{3},{4},{5}"
ADAFRUIT = (
    "Acceleration X: {0}, Y: {1}, Z: {2} m/s^2\r\nRotation X: {3}, Y: {4}, Z: {5} rad/s\r\n"
    "Temperature: 25.1 degC\r\n"
)


def printed(line, scale=1, first=0, length=None):
    rows = (MOTION * scale).round(3).tolist()
    numbers = range(first, first + (length or len(rows)))
    return "".join(line.format(*rows[n % len(rows)], ms=10 * n) + "\r\n" for n in numbers)


@contextmanager
def sketch(line, scale=1, start="", per_step=24, end="\r\n"):
    """A port on which samples come several times faster than life, unless `per_step` is 2."""
    master, slave = os.openpty()
    tty.setraw(slave)
    os.set_blocking(master, False)
    stop = threading.Event()

    def play():
        for first in count(0, per_step):
            text = start * (first % 120 == 0) + printed(line, scale, first, per_step)
            data = text.replace("\r\n", end).encode()
            while data and not stop.is_set():
                if select.select([], [master], [], 0.05)[1]:
                    data = data[os.write(master, data) :]
            if stop.wait(0.02):
                os.close(master)
                return

    player = threading.Thread(target=play)
    player.start()
    try:
        yield os.ttyname(slave), stop
    finally:
        stop.set()
        player.join()
        os.close(slave)


@pytest.fixture(autouse=True)
def brief_study(monkeypatch):
    monkeypatch.setattr(serial_lines, "_STUDY_EVERY_S", 0.1)
    monkeypatch.setattr(serial_lines, "_MEASURED_S", 0.5)


@pytest.fixture(scope="module")
def table():
    takes = make_takes(["circle", "zigzag", "check"], 4)
    return train(takes).table


@pytest.mark.parametrize(
    ("line", "scale", "options", "axes"),
    [
        ("{0}\t{1}\t{2}", SI, ["--rate", "100"], 3),
        ("{ms}," + SIX, 1, [], 6),
        (ADAFRUIT, SI, ["--rate", "100"], 6),
        (
            "I ({ms}) imu: a/g: {0:.0f} {1:.0f} {2:.0f} {3:.0f} {4:.0f} {5:.0f}",
            np.repeat([2048, 16.4], 3),
            ["--accel-unit", "counts:2048", "--gyro-unit", "counts:16.4"],
            6,
        ),
    ],
    ids=["data forwarder", "timed", "several lines", "counts in a log"],
)
def test_takes_are_cut_from_printed_lines(tmp_path, table, line, scale, options, axes):
    out = tmp_path / "takes.csv"
    with sketch(line, scale, "\0\xffbattery at 93 %\r\n0.1,0.\r\n") as (port, _):
        words = ["record", "circle", "--serial", port, "--takes", "2", "-o", str(out), *options]
        result = CliRunner().invoke(main, words)
    assert result.exit_code == 0, result.output
    assert "100 Hz" in result.stderr
    takes = read_takes(out)
    assert [take.name for take in takes] == ["circle-1", "circle-2"]
    for take in takes:
        assert (take.samples.shape[1], round(take.rate_hz)) == (axes, 50)
        swing = np.ptp(MOTION[:, :axes], axis=0)
        np.testing.assert_allclose(np.ptp(take.samples, axis=0), swing, rtol=0.1)
    if axes == 6:
        assert [event.label for event in classify(table, takes)] == ["circle"] * 2


def test_a_rate_that_nothing_states_is_measured():
    with sketch("{0},{1},{2}", per_step=2) as (port, _), serial_sensor(port) as sensor:
        assert 8 < sensor.rate_hz < 110  # a busy computer slows the sketch
        assert not next(sensor.bursts()).has_gyro


def test_a_given_rate_is_held_against_the_lines():
    said = []
    with (
        sketch("{0},{1},{2}", per_step=2) as (port, _),
        serial_sensor(port, Claims(rate_hz=400), say=said.append) as sensor,
    ):
        assert sensor.rate_hz == 400
    assert said[1:] == sensor.summary
    assert "samples come a second; check it" in said[-1]


def test_lines_may_end_in_a_return_alone():
    with sketch("{ms},{0},{1},{2}", end="\r") as (port, _), serial_sensor(port) as sensor:
        assert sensor.rate_hz == pytest.approx(100)


def test_the_rate_ignores_a_backlog_messages_and_a_pause():
    line = "1,2,3\n"
    heard = [(0.0, line * 9), (5.0, line * 300)]
    heard += [(5 + n / 10 + 0.004 * (n % 3), line * 6 + "ok\n") for n in range(1, 30)]
    text = "".join(text for _, text in heard)
    lines = np.flatnonzero([row != "ok" for row in text.splitlines()]) + 1
    assert measured_rate(heard, lines) == pytest.approx(60, rel=0.01)
    assert measured_rate(heard[:6], lines) == 0


@pytest.mark.parametrize("rate_hz", [9, 62.5, 400])
@pytest.mark.parametrize("is_timed", [False, True])
def test_any_rate_in_any_pieces_gives_the_same_motion(rate_hz, is_timed):
    times = np.arange(int(4 * rate_hz)) / rate_hz
    resampler, found = Resampler(rate_hz), []
    for part in np.array_split(times, 17):
        samples = np.sin(part)[:, None] * np.ones(3, np.float32)
        for first, lost, values in resampler.feed(part + 77 if is_timed else None, samples):
            assert (first, lost) == (len(found), 0)
            found += list(values[:, 0])
    assert len(found) > 190
    np.testing.assert_allclose(found, np.sin(np.arange(len(found)) / 50), atol=0.005)


def test_a_clock_that_restarts_counts_as_lost_samples():
    times = np.r_[np.arange(50), np.arange(50)] / 50
    (_, _, before), (first, lost, after) = Resampler(50).feed(times, np.ones((100, 3), np.float32))
    assert lost > 0
    assert (len(before), len(after), first) == (50, 50, 50 + lost)


def test_a_sample_may_be_split_between_reads_and_a_header_may_name_it():
    reader = LineReader.study("port", printed(ADAFRUIT, SI), Claims())
    reader.settle_accelerometer()
    reader.settle_gyroscope(printed(ADAFRUIT, SI))
    lines = printed(ADAFRUIT, SI, 190, 30).replace("\r", "").splitlines(keepends=True)
    read = [reader.read("".join(lines[at : at + 5]))[1] for at in range(0, len(lines), 5)]
    np.testing.assert_allclose(np.vstack(read), MOTION[190:220], atol=0.05)

    text = printed("{3},{4},{5},{0},{1},{2}").replace("\r", "")
    reader = LineReader.study("port", "gx,gy,gz,ax,ay,az\n" + text, Claims())
    reader.settle_accelerometer()
    reader.settle_gyroscope(text)
    np.testing.assert_allclose(reader.read(text)[1], MOTION, atol=0.001)


@pytest.mark.parametrize(
    ("scale", "options"),
    [(SI, {"--gyro-unit"}), (np.repeat([8192, 65.5], 3), {"--accel-unit", "--gyro-unit"})],
)
def test_an_open_unit_is_asked_for(monkeypatch, scale, options):
    monkeypatch.setattr(serial_lines, "_CLEAR_GESTURE_S", 0)
    with (
        sketch("{ms}," + SIX, scale) as (port, _),
        pytest.raises(OptionNeeded) as raised,
        serial_sensor(port),
    ):
        pass
    assert set(raised.value.options) == options


def test_a_port_without_samples_is_explained(monkeypatch):
    monkeypatch.setattr(serial_lines, "_START_S", 0.5)
    with (
        sketch("\xfe\x1b?x") as (port, _),
        pytest.raises(HandwaveError, match=r"no steady samples.*--baud"),
        serial_sensor(port),
    ):
        pass


def test_a_dead_sensor_is_named():
    with pytest.raises(HandwaveError, match="only zeros"):
        LineReader.study("port", "0,0,0\n" * 50, Claims()).settle_accelerometer()


def test_a_pulled_cable_keeps_the_takes_so_far(tmp_path):
    with sketch("{ms},{0},{1},{2}") as (port, stop), pytest.raises(HandwaveError, match="Lost"):
        record(
            tmp_path / "takes.csv",
            Notes("circle"),
            99,
            source=serial_sensor(port),
            say=lambda text: "circle-2" in text and stop.set(),
            review=lambda take: True,
        )
    assert len(read_takes(tmp_path / "takes.csv")) >= 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--serial", "{tmp}/none"], "There is no port"),
        (["--serial", "{tmp}/none", "--button", "4"], "does not go with"),
        (["--rate", "50"], "only with --serial"),
    ],
)
def test_wrong_options(tmp_path, words, message):
    words = [word.format(tmp=tmp_path) for word in words]
    result = CliRunner().invoke(main, ["record", "-o", str(tmp_path / "a.csv"), *words])
    assert result.exit_code
    assert message in result.stderr
