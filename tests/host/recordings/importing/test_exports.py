"""The files that other tools export."""

import json
import shutil
from dataclasses import replace

import cbor2
import pytest

from handwave.errors import HandwaveError
from handwave_host.recordings import read_takes
from handwave_host.recordings.importing import import_recordings
from tests.host.recordings.importing.motion import (
    COUNTS,
    FORMATS,
    MOTION,
    MS,
    RATE,
    THREE,
    assert_is_the_motion,
    in_a_row,
    printed,
    saved,
)


@pytest.mark.parametrize(
    ("source", "options", "axes", "label"),
    [
        ("expected.csv", {}, [6], "circle"),
        ("edge_impulse_csv", {}, [6, 3], "circle"),
        ("edge_impulse_export", {}, [3], "circle"),
        ("phyphox", {"label": "x"}, [3, 3, 3], "x"),
        ("sensor_logger", {}, [6], "sensor_logger"),
        ("arduino_serial", RATE, [6, 6, 6], "circle"),
        ("raw_counts", COUNTS, [6], "circle"),
        ("spreadsheet", {}, [6], "circle"),
        ("phone_app", {}, [3], "circle"),
        ("createai", RATE, [3], "circle"),
        ("take_a_row/named.csv", RATE | {"label": "circle"}, [6, 6], "circle"),
        ("take_a_row/circle.csv", RATE | {"axes": 3}, [3, 3], "circle"),
        ("label_last", COUNTS, [6, 6], "circle"),
        ("metawear", {}, [6], "circle"),
        ("ios_sensorlog", {}, [6], "circle"),
        ("date_and_time", {}, [6], "circle"),
        ("esp_idf_log", {}, [6], "circle"),
        ("thousands", {}, [6], "circle"),
    ],
)
def test_each_tools_files_give_the_motion(source, options, axes, label):
    takes = import_recordings(FORMATS / source, **options).takes
    for take, width in zip(takes, axes, strict=True):
        assert_is_the_motion(take, width)
        assert take.label == label


@pytest.mark.parametrize("source", ["edge_impulse_export", "phyphox", "sensor_logger", "metawear"])
def test_a_zip_gives_what_its_folder_gives(tmp_path, source):
    archive = shutil.make_archive(tmp_path / "export", "zip", FORMATS, source)
    import_recordings(archive, tmp_path / "out.csv")
    zipped, plain = read_takes(tmp_path / "out.csv"), import_recordings(FORMATS / source).takes
    assert [(t.id, t.label) for t in zipped] == [(t.id, t.label) for t in plain]


def test_sensor_logger_on_ios_adds_gravity_and_turns_the_sign(tmp_path):
    shutil.copytree(FORMATS / "sensor_logger", tmp_path / "ring-2024-01-05_10-00-00")
    (folder,) = tmp_path.iterdir()
    (folder / "TotalAcceleration.csv").rename(folder / "Magnetometer.csv")
    saved(folder, "Metadata.csv", "version,platform,standardisation\n3,ios,false\n")
    (take,) = import_recordings(sorted(folder.iterdir())).takes
    take = replace(take, samples=take.samples * [-1, -1, -1, 1, 1, 1])
    assert_is_the_motion(take, 6)
    assert take.label == "ring"


def test_files_named_for_their_sensor_pair_up(tmp_path):
    saved(tmp_path, "ring_acc.csv", "t,x,y,z\n" + printed("{s},{0},{1},{2}"))
    gyro = saved(tmp_path, "ring_gyro.csv", "t,x,y,z\n" + printed("{s},{3},{4},{5}"))
    (take,) = import_recordings(tmp_path).takes
    assert_is_the_motion(take, 6)
    with pytest.raises(HandwaveError, match="has no accelerometer"):
        import_recordings(gyro)


def test_edge_impulse_cbor_with_several_labels(tmp_path):
    document = json.loads((FORMATS / "edge_impulse_export/training/take7.k2m9.json").read_text())
    document["payload"]["values"] *= 2
    (tmp_path / "x.cbor").write_bytes(cbor2.dumps(document))
    spans = [
        {"label": "a", "startIndex": 0, "endIndex": 40},
        {"label": "b", "startIndex": 41, "endIndex": 81},
    ]
    listed = {"path": "x.cbor", "label": {"type": "multi-label", "labels": spans}}
    saved(tmp_path, "info.labels", json.dumps({"version": 1, "files": [listed]}))
    takes = import_recordings(tmp_path / "x.cbor").takes
    assert [take.label for take in takes] == ["a", "b"]
    assert_is_the_motion(takes[1], 3)


def test_metawears_files_are_joined_by_the_time_of_day(tmp_path):
    name = "ring{}_MetaWear_2024-03-05T09.30.00.000_0A1B2C3D4E5F_{}Hz_1.4.4.csv"
    header = "epoc (ms),elapsed (s),x-axis ({0}),y-axis ({0}),z-axis ({0})\n"
    early = "1709627400900,0,0,0,0\n" + "".join(
        f"1709627401{ms:03},{(ms + 100) / 1000},{in_a_row(row[3:])}\n"
        for ms, row in zip(MS, MOTION, strict=True)
    )
    saved(tmp_path, name.format("", "Gyroscope_25.000"), header.format("deg/s") + early)
    text = printed("1709627401{ms:03},{s}," + THREE)
    saved(tmp_path, name.format(" ", "Accelerometer_12.500"), header.format("g") + text)
    saved(tmp_path, name.format("", "Magnetometer_20.000"), header.format("T") + text)
    imported = import_recordings(sorted(tmp_path.iterdir()))
    (take,) = imported.takes
    assert_is_the_motion(take, 6)
    assert (take.label, len(imported.passed_over)) == ("ring", 1)


def test_createai_keeps_each_recording_apart_and_names_a_broken_one(tmp_path):
    data = dict(zip("xyz", MOTION.T[:3].tolist(), strict=True))
    actions = [
        {"ID": 1, "name": "ring", "recordings": [{"ID": 2, "data": data}] * 2},
        {"ID": 3, "name": "not yet", "recordings": []},
    ]
    path = saved(tmp_path, "dataset.json", json.dumps({"data": actions}))
    assert [take.label for take in import_recordings(path, **RATE).takes] == ["ring", "ring"]
    data["z"].pop()
    with pytest.raises(HandwaveError, match="recording 1 of 'ring'"):
        import_recordings(saved(tmp_path, "a.json", json.dumps(actions)), **RATE)
