"""Sheets with a header and a row for each sample, as people and programs save them."""

import numpy as np
import pytest

from handwave_host.recordings.importing import import_recordings
from tests.host.recordings.importing.motion import (
    MOTION,
    MS,
    RATE,
    SIX,
    THREE,
    TIMED,
    assert_imports_as_the_motion,
    assert_is_the_motion,
    in_a_row,
    printed,
    saved,
)

SENSORLOG = (
    "loggingTime,locationTimestamp_since1970,accelerometerAccelerationX,accelerometerAccelerationY,"
    "accelerometerAccelerationZ,gyroRotationX,gyroRotationY,gyroRotationZ,activity\n"
    + printed(
        "2024-01-05 10:00:00.{ms:03} +0100,null," + SIX + ",walking",
        MOTION * ([-1] * 3 + [np.pi / 180] * 3),
    )
)
RADIANS = MOTION * np.repeat([1, np.pi / 180], 3)
SHEETS = {
    "monitor's stamps": ("ax,ay,az\n" + printed("10:00:00.123 -> {0},{1},{2}"), RATE, 3),
    "spaces": ("# time (s)  x (g)  y (g)  z (g)\n" + printed(" {s:5} {0:8} {1:8} {2:8}"), {}, 3),
    "double spaced": ("ax,ay,az\n" + printed("{0},{1},{2}\n"), RATE, 3),
    "empty rows": (TIMED.replace("\n200,", "\n\n,,,\n200,"), {}, 6),
    "torn end": (TIMED + "820,0.1,-", {}, 6),
    "milli-g": ("micros,X_acc,Y_acc,Z_acc\n" + printed("{ms}000,{0},{1},{2}", MOTION * 1e3), {}, 3),
    "wrong unit": ("t,ax (m/s²),ay (m/s²),az (m/s²)\n" + printed("{s},{0},{1},{2}"), {}, 3),
    "time of day": ("time,gFx,gFy,gFz\n" + printed("10:00:00:{ms:03},{0},{1},{2}"), {}, 3),
    "dates": (
        "loggingTime(txt),accelerometerAccelerationX(G),accelerometerAccelerationY(G),"
        "accelerometerAccelerationZ(G),magnetometerX(µT),magnetometerY(µT),magnetometerZ(µT)\n"
        + printed("2024-01-05T10:00:00.{ms:03}+01:00,{0},{1},{2},40,3,1", -MOTION),
        {},
        3,
    ),
    "no gyroscope fitted": ("t,ax,ay,az,gx,gy,gz\n" + printed("{ms},{0},{1},{2},0,0,0"), {}, 3),
    "gyroscope left out": (TIMED, {"axes": 3}, 3),
    "SensorLog without units": (SENSORLOG, {}, 6),
    "a row a sensor": (
        "t,ax,ay,az,gx,gy,gz\n" + printed("{ms},,,,{3},{4},{5}\n{ms},{0},{1},{2},,,"),
        {},
        6,
    ),
    "a late gyroscope": (
        TIMED.replace("0.975,0.0,-0.0,0.0\n", "0.975,null,null,null\n", 1).replace("1.0944", "0.9"),
        {},
        6,
    ),
    "ST's names": (
        "dd/mm/yyyy,hh:mm:ss.ms,magX[mG],magY[mG],magZ[mG],IMU accX[mg],IMU accY[mg],accZ[mg],\n"
        + printed("05/03/2024,09:30:10.{ms:03},40,3,1,{0},{1},{2},", MOTION * 1e3),
        {},
        3,
    ),
    "a clock by its looks": (
        "Datum;Uhrzeit;x;y;z\n" + printed("5.3.2024;9:30:10,{ms:03};{0};{1};{2}"),
        {},
        3,
    ),
    "milliseconds apart": ("date,time,ms,x,y,z\n" + printed("5/3/24,9:30:10,{ms}," + THREE), {}, 3),
    "unpadded milliseconds": ("time,x,y,z\n" + printed("9:3:7.{ms}," + THREE), {}, 3),
    "a row a sensor, named in a column": (
        "t,sensor,x,y,z\n" + printed("{ms},ACC,{0},{1},{2}\n{ms},GYRO,{3},{4},{5}"),
        {},
        6,
    ),
    "a sensor's word in any case": (
        "t,of,x,y,z\n" + printed("{ms},Acc,{0},{1},{2}").replace("Acc", "ACC", 1),
        {},
        3,
    ),
    "a row a sensor, by letter": (
        "x,y,z,type\n" + printed("{3},{4},{5},G\n{0},{1},{2},A"),
        {"rate_hz": 50, "axes": 3},
        3,
    ),
    "rows of another sensor": (
        "t,sensor,x,y,z\n"
        + printed("{ms},TYPE_MAGNETIC_FIELD,9,8,7\n{ms},TYPE_ACCELEROMETER,{0},{1},{2}"),
        {},
        3,
    ),
    "a row of units": (
        "t,ax,ay,az,gx,gy,gz\nms,g,g,g,rad/s,rad/s,rad/s\n" + printed("{ms}," + SIX, RADIANS),
        {},
        6,
    ),
    "Physics Toolbox": ("time,gFx,gFy,gFz,wx,wy,wz\n" + printed("{s}," + SIX, RADIANS), {}, 6),
}


@pytest.mark.parametrize(("text", "options", "axes"), SHEETS.values(), ids=SHEETS)
def test_a_sheet_gives_the_motion(tmp_path, text, options, axes):
    assert_imports_as_the_motion(tmp_path, text, options, axes)


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("time", lambda ms: f'"{600 + ms:,}"'),
        ("time_ms", lambda ms: f'"{12_000 + ms:,}"'),
        ("time_ms", lambda ms: f"{600 + ms:,}".replace(",", ".")),
        ("time_ms", lambda ms: f"{600 + ms:,}".replace(",", "'")),
        ("time_ms", lambda ms: f'"{600 + ms:,.1f}"'),
        ("micros", lambda ms: f'"{(600 + ms) * 1000:,}"'),
        ("time_ms", lambda ms: f"{100.125 + ms:.3f}"),
        ("time (s)", lambda ms: f'"{1 + ms / 1000:.3f}"'.replace(".", ",")),
        (
            "time",
            lambda ms: (
                f"{(12, 1)[ms > 399]}:{'59:59' if ms < 400 else '00:00'}.{(600 + ms) % 1000:03}"
            ),
        ),
    ],
    ids=range(9),
)
def test_times_as_spreadsheets_spell_them(tmp_path, name, spell):
    rows = (f"{spell(int(ms))},{in_a_row(row[:3])}\n" for ms, row in zip(MS, MOTION, strict=True))
    (take,) = import_recordings(saved(tmp_path, "a.csv", f"{name},x,y,z\n" + "".join(rows))).takes
    assert_is_the_motion(take, 3)
