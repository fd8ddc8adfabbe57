"""Serial logs, as sketches print them."""

import numpy as np
import pytest

from handwave.errors import HandwaveError
from handwave_host.recordings.importing import import_recordings
from tests.host.recordings.importing.motion import (
    MOTION,
    RATE,
    SI,
    SIX,
    THREE,
    assert_imports_as_the_motion,
    assert_is_the_motion,
    printed,
    saved,
)

BOOT = (
    "ets Jun  8 2016 00:22:57\nrst:0x1 (POWERON_RESET),boot:0x13 (SPI_FAST_FLASH_BOOT)\n"
    "configsip: 0, SPIWP:0xee\nload:0x3fff0030,len:1184\nMPU6050 found\n"
)
IDF_BOOT = "I (29) boot: ESP-IDF v5.1 2nd stage 10:00:00\nI (60) boot:  0 nvs 01 02 9000 6000\n"
ADAFRUIT = (
    "Acceleration X: {0}, Y: {1}, Z: {2} m/s^2\nRotation X: {3}, Y: {4}, Z: {5} rad/s\n"
    "Temperature: 25.1 degC\n"
)
LOGS = {
    "tag and tabs": (BOOT + printed("a/g:\t" + SIX.replace(",", "\t")), RATE, 6),
    "tag under a header": ("gx,gy,gz,ax,ay,az\n" + printed("IMU,{3},{4},{5},{0},{1},{2}"), RATE, 6),
    "plotter": (printed("t:{ms},aZ:{2},aY:{1},aX:{0}"), {}, 3),
    "several lines": (BOOT + printed(ADAFRUIT, SI), RATE, 6),
    "tags by sensor": (printed("G: {3} {4} {5} | A: {0} {1} {2}"), RATE, 6),
    "json lines": (printed('{{"millis": {ms}, "ax": {0}, "ay": {1}, "az": {2}}}'), {}, 3),
    "tuples": (printed("({0}, {1}, {2})"), RATE, 3),
    "time first": (printed("{ms};" + SIX.replace(",", ";")).replace(".", ","), {}, 6),
    "a stray empty line": (printed(SIX).replace("\n", "\n\n", 1), RATE, 6),
    "noise at the start": ("\0\x1b[2J\xff\n" + printed(SIX), RATE, 6),
    "torn log": ("9,0.2\n" + printed(SIX) + "0.1,0.", RATE, 6),
    "more numbers than axes": (printed(SIX + ",{0},{2},{1}"), RATE | {"axes": 6}, 6),
    "a unit is no label": (printed(THREE + ",mg", MOTION * 1e3), RATE, 3),
    "ESP-IDF's own time": (
        IDF_BOOT
        + printed(
            "I (1{ms:03}) mpu6050 test: acce_x:{0}, acce_y:{1}, acce_z:{2}\n"
            "I (1{ms:03}) mpu6050 test: gyro_x:{3}, gyro_y:{4}, gyro_z:{5}"
        )
        + "W (1900) wifi: 3 of 4 at 2\n" * 2,
        {},
        6,
    ),
    "ESP-IDF, sensors as tags": (
        printed("I (1{ms:03}) ACC: x={0} y={1} z={2}\nI (1{ms:03}) GYRO: x={3} y={4} z={5}"),
        {},
        6,
    ),
    "ESP-IDF, bare axes": (printed("[0;32mI (1{ms:03}) main: X: {0}, Y: {1}, Z: {2}[0m"), {}, 3),
    "ESP-IDF, bare numbers": (printed("I (1{ms:03}) imu: " + SIX), {}, 6),
    "ESP-IDF, a header": (
        "I (9) app: gx,gy,gz,ax,ay,az\n" + printed("I (1{ms:03}) app: {3},{4},{5}," + THREE),
        {},
        6,
    ),
    "ESP-IDF, a heading": (
        printed("I (1{ms:03}) app: Accel (m/s^2): x={0} y={1} z={2}", SI),
        {},
        3,
    ),
    "a log that starts mid-sample": (
        "G: 9 9 9\n" + printed("A: {0} {1} {2}\nG: {3} {4} {5}"),
        RATE,
        6,
    ),
    "a label in another case": (
        printed(THREE + ",ring").replace("ring", "RING").replace("RING", "ring", 9),
        RATE,
        3,
    ),
    "a date and a clock, no header": (printed("05/03/2024,09:30:10.{ms:03}," + SIX), {}, 6),
    "a terminal's stamps": (printed("[2024-03-05 09:30:10.{ms:03}] acc: " + THREE), {}, 3),
    "Arduino's log": (printed("[ 1{ms:03}][I][main.cpp:42] loop(): acc: " + THREE), {}, 3),
    "Zephyr's log": (printed("[00:00:01.{ms:03},000] <inf> main: ax={0} ay={1} az={2}"), {}, 3),
    "units in full": (
        printed("Accel X: {0} Y: {1} Z: {2} m/s^2\nGyro X: {3} Y: {4} Z: {5} radians/s", SI),
        RATE,
        6,
    ),
    "a line an axis": (
        BOOT + printed(">ax:{0}\n>ay:{1}\n>az:{2}\n>gx:{3}\n>gy:{4}\n>gz:{5}"),
        RATE,
        6,
    ),
    "a line an axis, timed": (
        printed("Time: {ms}\nAccX: {0}\nAccY: {1}\nAccZ: {2}\nTemp: 21.5"),
        {},
        3,
    ),
    "a rule above the samples": ("-,-,-\n" + printed("{0},{1},{2}"), RATE, 3),
}


@pytest.mark.parametrize(("text", "options", "axes"), LOGS.values(), ids=LOGS)
def test_a_log_gives_the_motion(tmp_path, text, options, axes):
    assert_imports_as_the_motion(tmp_path, text, options, axes)


def test_unnamed_numbers_may_start_with_the_gyroscope(tmp_path):
    rest = "".join(f"0.1,0.0{n % 3},0.2,0.1,-0.2,0.97{n % 3}\n" for n in range(40))
    text = rest + printed("{3},{4},{5},{0},{1},{2}")
    (take,) = import_recordings(saved(tmp_path, "ring.txt", text), **RATE).takes
    np.testing.assert_allclose(take.samples[40:], MOTION, atol=0.001)


@pytest.mark.parametrize("message", [BOOT, "Recording 2 of 10\n"])
def test_a_message_with_numbers_ends_a_take(tmp_path, message):
    text = (printed(SIX) + message) * 2
    first, second = import_recordings(saved(tmp_path, "ring.txt", text), **RATE).takes
    assert_is_the_motion(first, 6)
    assert_is_the_motion(second, 6)


def test_the_end_of_a_labelled_line_is_no_message(tmp_path):
    text = (printed(SIX + ",ring,1") + "0.25,ring,1\n") * 2
    with pytest.raises(HandwaveError, match=r"line 42: .* is unlike"):
        import_recordings(saved(tmp_path, "moves.txt", text), **RATE)


def test_printed_names_are_told_without_their_punctuation(tmp_path):
    text = printed("{{'accel': {{'X': {0}, 'Y': {1}, 'Z': {2}}}}}")
    (read,) = import_recordings(saved(tmp_path, "ring.txt", text), **RATE).conclusions
    assert read.accelerometer.startswith("accel: X, accel: Y, accel: Z in g")


def test_a_damaged_line_is_named_rather_than_the_next_which_is_out_of_turn(tmp_path):
    text = printed("A: {0} {1} {2}\nG: {3} {4} {5}").replace("0.0717 -45.0 20.0", "0.0717 -4")
    with pytest.raises(HandwaveError, match=r"line 22: 'G: 0.0717 -4' is unlike"):
        import_recordings(saved(tmp_path, "ring.txt", text), **RATE)
