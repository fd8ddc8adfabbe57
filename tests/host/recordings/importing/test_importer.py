"""An import as a whole: archives, drops, the command, a second run, and the way out."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from handwave.errors import HandwaveError
from handwave_host import files
from handwave_host.cli import main
from handwave_host.recordings import read_takes, write_takes
from handwave_host.recordings.importing import Claims, import_dropped, import_recordings
from tests.host.recordings.importing.motion import (
    COUNTS,
    EXPECTED,
    FORMATS,
    MOTION,
    MS,
    SI,
    TIMED,
    assert_is_the_motion,
    printed,
    saved,
)


def test_a_zip_writes_nothing_and_is_limited_by_its_unpacked_size(tmp_path, monkeypatch):
    path = tmp_path / "in" / "odd.zip"
    path.parent.mkdir()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("../ring.csv", TIMED + "\n" * 10_000)
    assert import_recordings(path).takes[0].label == "ring"
    assert sorted(tmp_path.rglob("*")) == [path.parent, path]
    monkeypatch.setattr(files, "MAX_BYTES", 5_000)
    with pytest.raises(HandwaveError, match=r"odd\.zip, unpacked: .* over the limit"):
        import_recordings(path)


def test_the_command_says_what_it_concluded_and_spares_its_input(tmp_path):
    source, out = str(saved(tmp_path, "ring.csv", TIMED)), str(tmp_path / "out.csv")
    result = CliRunner().invoke(main, ["import", source, "-o", out, "--label", "=1+1"])
    for fact in ("ax, ay, az in g", "gx, gy, gz in dps", "50 Hz", "=1+1 (1)", "Wrote 1 take"):
        assert fact in result.stdout
    assert read_takes(out)[0].label == "=1+1"
    for words, message in (
        (["-o", source], "one of the inputs"),
        (["-o", out, "--rate", "nan"], "--rate cannot be"),
        (["-o", out, "--accel-unit", "counts:0"], "--accel-unit cannot be"),
    ):
        result = CliRunner().invoke(main, ["import", source, *words])
        assert result.exit_code == 1
        assert message in result.stderr


def test_a_drop_goes_past_bad_files_and_takes_options_for_each():
    def of(path):
        return (FORMATS / path).read_bytes()

    dropped = [
        ("counts.txt", of("raw_counts/circle.txt")),
        ("wave 09:30:10.csv", TIMED.encode()),
        ("wave 09:30:10.csv", TIMED.encode()),
        ("broken.zip", b"PK"),
        ("dead.csv", of("broken/dead-sensor.csv")),
        *((file.name, file.read_bytes()) for file in (FORMATS / "sensor_logger").iterdir()),
    ]
    first = import_dropped(dropped)
    assert [take.label for take in first.takes] == ["wave", "wave", ""]
    assert {r.source: set(r.options) for r in first.refused} == {
        "counts.txt": {"--rate", "--accel-unit", "--gyro-unit"},
        "broken.zip": set(),
        "dead.csv": set(),
    }
    second = import_dropped(dropped, {"counts.txt": Claims(**COUNTS)})
    assert len(second.takes) == 4
    for take in second.takes:
        assert_is_the_motion(take, 6)


def test_takes_go_out_to_edge_impulse_and_come_back(tmp_path):
    uneven = replace(EXPECTED, times_s=EXPECTED.times_s + (MS % 40 > 0) * 0.001)
    takes = [
        replace(uneven, name="../a", label="up/down.1", user="ana"),
        replace(EXPECTED, name="b", label="", samples=EXPECTED.samples[:, :3]),
    ]
    write_takes(tmp_path / "takes.csv", takes)
    words = ["import", f"{tmp_path}/takes.csv", "--to", "edge-impulse", "-o", f"{tmp_path}/up"]
    assert CliRunner().invoke(main, words).exit_code == 0
    listed = json.loads((tmp_path / "up/info.labels").read_text())
    assert [file["label"] for file in listed["files"]] == [
        {"type": "label", "label": "up/down.1"},
        {"type": "unlabeled"},
    ]
    sample = json.loads((tmp_path / "up" / listed["files"][1]["path"]).read_text())
    assert sample["protected"] == {"ver": "v1", "alg": "none"}
    assert sample["payload"]["interval_ms"] == 20
    assert sample["payload"]["sensors"][0] == {"name": "accX", "units": "m/s2"}
    np.testing.assert_allclose(sample["payload"]["values"], SI[:, :3], atol=1e-4)
    back = sorted(import_recordings(tmp_path / "up").takes, key=lambda take: take.name)
    assert [(t.name, t.label, t.user) for t in back] == [(t.name, t.label, t.user) for t in takes]
    np.testing.assert_allclose(back[0].samples, MOTION, rtol=0, atol=2)
    assert "exists already" in CliRunner().invoke(main, words).stderr


def test_a_folder_that_holds_the_output_can_be_imported_again(tmp_path):
    source, out = saved(tmp_path, "ring.csv", TIMED), tmp_path / "out.csv"
    for _ in range(2):
        assert [take.label for take in import_recordings(tmp_path, out).takes] == ["ring"]
    for sources, output in ((tmp_path, source), (out, out)):
        with pytest.raises(HandwaveError, match="one of the inputs"):
            import_recordings(sources, output)


def test_a_corrected_take_that_an_import_replaced_was_not_deleted(tmp_path):
    source, out = saved(tmp_path, "ring.csv", TIMED), tmp_path / "out.csv"
    write_takes(out, [replace(t, label="mine") for t in import_recordings(source, out).takes])
    other = saved(tmp_path, "other.csv", "t,x,y,z\n" + printed("{ms},{2},{1},{0}"))
    assert import_recordings(other, out).set_aside
    assert len(import_recordings([source, other], out).takes) == 2


def test_an_export_is_not_named_like_a_file(tmp_path):
    words = [str(FORMATS / "expected.csv"), "--to", "edge-impulse", "-o", str(tmp_path / "up.zip")]
    assert "is a folder" in CliRunner().invoke(main, ["import", *words]).output
    assert not any(tmp_path.iterdir())
