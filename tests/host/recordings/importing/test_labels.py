"""Where the labels of imported takes come from."""

import shutil

import pytest

from handwave_host.recordings.importing import import_recordings
from tests.host.recordings.importing.motion import (
    ACCEL_ROW,
    FORMATS,
    RATE,
    SIX,
    THREE,
    TIMED,
    WITH_AXES,
    assert_is_the_motion,
    numbered,
    printed,
    saved,
)


@pytest.mark.parametrize(
    ("names", "label_from", "labels"),
    [
        ("ring_01.csv,wave1.csv,wave2.csv,figure8.csv", None, "figure8,ring,wave,wave"),
        ("ring/ana.csv,wave/ana.csv,3/take1.csv", None, "3,ring,wave"),
        ("ana/ring.csv,bo/ring.csv", "name", "ring,ring"),
        ("training/ring.1.csv,testing/digit_3.2.csv", None, "digit_3,ring"),
        ("ring/Accelerometer.csv,wave/Raw Data.csv", None, "ring,wave"),
        ("ring/1/Accelerometer.csv,wave/1/Accelerometer.csv", None, "ring,wave"),
        ("data.csv,2024-01-05.csv", None, ","),
    ],
)
def test_labels_come_from_names_or_folders(tmp_path, names, label_from, labels):
    for name in names.split(","):
        saved(tmp_path / "data", name, TIMED)
    saved(tmp_path / "data", "README.txt", "Recorded on Tuesday.")
    imported = import_recordings(tmp_path / "data", label_from=label_from)
    assert ",".join(take.label for take in imported.takes) == labels
    assert "README.txt" in imported.summary()


LABELLED = {
    "word last": ("{0},{1},{2},LABEL", RATE),
    "word first": ("LABEL," + SIX, RATE),
    "person, word, time": ("33,LABEL,{ms}000000,{0},{1},{2};", {}),
    "tabs, quotes and a take": ('{ms}\t{0}\t{1}\t{2}\t"LABEL"\t7', {}),
    "spaces": ("{0} {1}  {2} LABEL", RATE),
    "a clock first": ("2024-03-05T09:30:10.{ms:03}Z,{0},{1},{2},LABEL", {}),
    "a log's prefix": ("I (1{ms:03}) imu: {0},{1},{2},LABEL", {}),
}


@pytest.mark.parametrize(("line", "options"), LABELLED.values(), ids=LABELLED)
def test_labels_among_unnamed_numbers(tmp_path, line, options):
    labels = ["ring2", "up→e\u0301"]
    text = "".join(printed(line.replace("LABEL", label)) for label in labels)
    takes = import_recordings(saved(tmp_path, "all.csv", text), **options).takes
    assert [take.label for take in takes] == ["ring2", "up→é"]
    assert_is_the_motion(takes[1], takes[1].samples.shape[1])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (printed(SIX + ",1") + printed(SIX + ",0"), RATE),
        (printed(THREE + ",1,5") + printed(THREE + ",0,6"), RATE),
        (f"{ACCEL_ROW},1\n{ACCEL_ROW},0\n", WITH_AXES),
        (f"1,{ACCEL_ROW}\n0,{ACCEL_ROW}\n", WITH_AXES),
        (numbered("{}{}", "aX aY aZ") + f",target\n{ACCEL_ROW},1\n{ACCEL_ROW},0\n", RATE),
    ],
    ids=range(5),
)
def test_labels_that_are_numbers(tmp_path, text, options):
    takes = import_recordings(saved(tmp_path, "all.csv", text), **options).takes
    assert [take.label for take in takes] == ["1", "0"]
    assert_is_the_motion(takes[1], takes[1].samples.shape[1])


@pytest.mark.parametrize("folder", [".import-k2m9", "tmpk_2m9abc", "ana/Downloads"])
def test_a_folder_that_names_nothing_gives_no_label(tmp_path, folder):
    files = shutil.copytree(FORMATS / "sensor_logger", tmp_path / "tmp" / folder).iterdir()
    assert import_recordings(sorted(files)).takes[0].label == ""


def test_a_gesture_may_be_named_much_like_a_sensor(tmp_path):
    for name in ("accelerate", "gyrate"):
        saved(tmp_path, f"drive/{name}.csv", "t,x,y,z\n" + printed("{ms},{0},{1},{2}"))
    takes = import_recordings(tmp_path / "drive").takes
    assert [take.label for take in takes] == ["accelerate", "gyrate"]
