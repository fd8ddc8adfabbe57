"""Damaged files give takes that hold together, or a message: never a crash."""

import os
import random
from contextlib import suppress

import numpy as np
import pytest

from handwave.errors import HandwaveError
from handwave_host.recordings import append_takes, read_answers, read_takes
from handwave_host.recordings.importing import Claims, import_recordings
from handwave_host.recordings.importing.line_reader import LineReader
from tests.host.recordings.importing.motion import COUNTS, FORMATS, RATE, WITH_AXES

ROUNDS = int(os.environ.get("HANDWAVE_FUZZ_ROUNDS", 20))
SCRAPS = [bytes([c]) for c in b',;\t "\n\r#-.:09e[{\0\xff'] + [
    *(b"", b"nan", b"1e999", b"9" * 30, b"null", b"\xef\xbb\xbf", b"ax", "²".encode(), b"\n\n"),
]


def damaged(data, path):
    rng = random.Random(path.name)
    for _ in range(ROUNDS):
        mutant = bytearray(data)
        for _ in range(rng.choice((1, 1, 2, 8))):
            at = rng.randrange(rng.choice((100, len(data))))
            start = rng.randrange(len(data))
            scrap = rng.choice([*SCRAPS, data[start : start + 60]])
            mutant[at : at + rng.choice((0, 0, 1, 1, 5, 80, len(data)))] = scrap
        path.write_bytes(mutant)
        yield path


def assert_sound(takes):
    assert len({take.name for take in takes}) == len(takes)
    for take in takes:
        assert take.samples.shape in ((len(take.times_s), 3), (len(take.times_s), 6))
        assert np.isfinite(take.samples).all()
        assert (np.diff(take.times_s, prepend=take.times_s[0]) >= 0).all()


OPTIONS = {
    "arduino_serial/circle.csv": RATE,
    "raw_counts/circle.txt": COUNTS,
    "spreadsheet/circle.csv": {},
    "phone_app/circle.csv": {},
    "phyphox/export.zip": {},
    "createai/data-samples.json": RATE,
    "date_and_time/circle.csv": {},
    "esp_idf_log/circle.txt": {},
    "ios_sensorlog/circle.csv": {},
    "label_last/moves.csv": COUNTS,
    "take_a_row/circle.csv": WITH_AXES,
    "take_a_row/named.csv": RATE,
    "thousands/circle.csv": {},
    "sensor_logger/Gyroscope.csv": {},
    "edge_impulse_export/training/info.labels": {},
    "edge_impulse_export/training/take7.k2m9.json": {},
}


@pytest.mark.parametrize(("name", "options"), OPTIONS.items(), ids=OPTIONS)
def test_import(tmp_path, name, options):
    source = FORMATS / name
    for file in source.parent.glob("[Tt]*"):  # what the damaged file goes with
        (tmp_path / file.name).write_bytes(file.read_bytes())
    for _ in damaged(source.read_bytes(), tmp_path / source.name):
        with suppress(HandwaveError):
            imported = import_recordings(tmp_path, **options)
            assert_sound(imported.takes)
            assert imported.summary()


@pytest.mark.parametrize("name", ["esp_idf_log/circle.txt", "label_last/moves.csv"])
def test_lines_from_a_serial_port(tmp_path, name):
    data = (FORMATS / name).read_bytes()
    claims = Claims(accel_unit="g", gyro_unit="dps")
    reader = LineReader.study("port", data.decode(), claims)
    reader.settle_gyroscope("")
    for path in damaged(data, tmp_path / "lines"):
        text = path.read_bytes().decode(errors="replace") + "\n"
        _, samples = reader.read(text)  # once it records, no line may stop it
        assert samples.shape[1] == 6
        assert np.isfinite(samples).all()
        with suppress(HandwaveError):
            LineReader.study("port", text, claims)


def test_recordings_and_answers(tmp_path):
    extra = read_takes(FORMATS / "expected.csv")
    for path in damaged((FORMATS / "expected.csv").read_bytes(), tmp_path / "takes.csv"):
        with suppress(HandwaveError):
            assert all(read_answers(path).values())
        try:
            before = read_takes(path)
        except HandwaveError:
            continue
        assert_sound(before)
        before += append_takes(path, extra)
        for old, new in zip(before, read_takes(path), strict=True):
            assert (old.name, old.label) == (new.name, new.label)
            assert np.array_equal(old.samples, new.samples)


def test_journal(tmp_path):
    stored, path = FORMATS.parents[2] / "formats/v1/studio", tmp_path / "takes.csv"
    path.write_bytes((stored / "takes.csv").read_bytes())
    whole = len(read_takes(path))
    for _ in damaged((stored / "takes.csv.edits").read_bytes() * 2, tmp_path / "takes.csv.edits"):
        assert len(read_takes(path)) in (whole, whole - 1)  # the journal deletes one take
