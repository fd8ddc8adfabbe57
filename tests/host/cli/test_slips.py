"""A slip at the keyboard or in a file either does no harm or gets one message."""

import errno
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pytest
from click.testing import CliRunner

from handwave import HandwaveError
from handwave_host import Take, read_takes, save_table, train, write_takes
from handwave_host.cli import main
from handwave_host.recordings import Edits
from handwave_host.sim.gestures import Ongoing, make_stream, make_takes

TAKES = make_takes(["circle", "flick"], 3)
READERS = [
    "train bad.csv -o out.hwt",
    "classify good.hwt bad.csv",
    "replay good.hwt bad.csv",
    "label bad.csv -o out.csv",
    "evaluate bad.csv",
]


@pytest.fixture(scope="module")
def table():
    return train(TAKES).table


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, table):
    monkeypatch.chdir(tmp_path)
    write_takes("good.csv", TAKES)
    save_table("good.hwt", table)


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def refusal(line):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(line)
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    return result.stderr


def scaled(per_g):
    return [replace(take, samples=take.samples * np.repeat([per_g, 1], 3)) for take in TAKES]


def timed(change):
    return [replace(take, times_s=change(take.times_s)) for take in TAKES]


@pytest.mark.parametrize(
    ("takes", "message"),
    [
        ([], "no samples in bad.csv"),
        (scaled(9.81), "bad.csv, line 2: gravity reads 9."),
        (scaled(1000), "are not in g"),
        (scaled(16384), "are not in g"),
        (timed(lambda s: 1000 * s), "bad.csv, line 2: this take's samples are 10 seconds apart"),
        (timed(np.floor), "bad.csv, line 2: most of this take's samples repeat the time_s"),
        (timed(np.zeros_like), "repeat the time_s"),
    ],
)
def test_every_command_refuses_recordings_that_it_would_misread(takes, message):
    write_takes("bad.csv", takes)
    for line in READERS:
        assert message in refusal(line)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("classify good.csv good.hwt", "Name the .hwt file first"),
        ("train good.hwt -o good.csv", "good.hwt is a table"),
        ("evaluate good.csv --report good.hwt", "is not a report"),
        ("evaluate good.csv --report none/report.html", "Cannot write none/report.html"),
        ("label . -o good.csv", "one of the inputs"),
    ],
)
def test_arguments_in_the_wrong_place_change_nothing(line, message):
    assert message in refusal(line)


def test_a_full_disk_is_one_message(monkeypatch):
    def echo(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(click, "echo", echo)
    assert "No space left" in refusal("inspect good.hwt")


@pytest.mark.parametrize("command", ["import", "label"])
def test_an_output_that_held_other_takes_is_kept(command):
    write_takes("other.csv", make_takes(["zigzag"], 2))
    before = Path("good.csv").read_bytes()
    assert "now good.csv.old" in run(f"{command} other.csv -o good.csv").stdout
    assert ".old" not in run(f"{command} other.csv -o good.csv").stdout
    assert Path("good.csv.old").read_bytes() == before
    assert len(read_takes("good.csv")) == 2


def test_labelling_into_the_input_folder_can_be_run_again():
    Path("sheet.csv").write_text("take,label\n")
    assert run("label . -o out.csv").stdout == run("label . -o out.csv").stdout
    assert len(read_takes("out.csv")) == len(TAKES)


def test_labels_differ_by_more_than_the_case_of_a_word():
    typed = ["Big circle", "BIG  CIRCLE", "Background", "a", "A", "signA", "signa"]
    rows = "".join(f"{number},{label},0,0,0,{number / 9}\n" for number, label in enumerate(typed))
    Path("typed.csv").write_text("take,label,time_s,ax_g,ay_g,az_g\n" + rows)
    takes = read_takes("typed.csv")
    assert [take.label for take in takes] == [*["Big circle"] * 2, "background", *typed[3:]]
    Edits("typed.csv").relabel(takes[1:2], "ring")
    assert read_takes("typed.csv")[1].label == "ring"


def test_values_beyond_the_sensors_range_are_clamped():
    Path("wild.csv").write_text("time_s,ax_g,ay_g,az_g,gx_dps,gy_dps,gz_dps\n0,1e25,0,1,-9e9,0,0")
    assert read_takes("wild.csv")[0].samples.tolist() == [[16, 0, 1, -2000, 0, 0]]


def test_a_take_is_made_of_lists_too_but_not_of_any_shape():
    assert Take("t", [0, 1], [[0, 0, 1]] * 2).rate_hz == 1
    with pytest.raises(HandwaveError, match="3 or 6 numbers"):
        Take("t", [0, 1], np.zeros((3, 2)))


def test_train_tells_what_it_cut_and_what_became_of_the_background():
    assert run("train good.csv -o out.hwt").stdout.count("\n") == 1
    stream = replace(make_stream([1.0, *["zigzag", 1.0] * 5]).take, label="zigzag")
    walk = replace(make_stream([Ongoing("walking", 5)], seed=1).take, label="idle")
    write_takes("more.csv", [stream, walk])
    told = run("train good.csv more.csv -o out.hwt --one-shot zigzag --background idle").stdout
    assert "Cut 5 takes out of longer recordings: 5 of “zigzag”." in told
    assert "Used 1 take as background, which needed no template." in told


def test_inspect_gives_the_true_size_of_a_table_in_an_earlier_format():
    old = (Path(__file__).parents[2] / "formats/v1/gestures.hwt").read_bytes()
    Path("old.hwt").write_bytes(old)
    assert f" {len(old):,} bytes" in run("inspect old.hwt").stdout


def test_inspect_tells_of_one_shot_gestures_only_if_there_are_any():
    save_table("shake.hwt", train(make_takes(["shake"], 1)).table)
    assert "one-shot gesture may last" in run("inspect good.hwt").stdout
    assert "one-shot" not in run("inspect shake.hwt").stdout


def test_train_tells_of_a_take_that_costs_it_the_gyroscope():
    write_takes("phone.csv", [replace(TAKES[0], name="p1", samples=TAKES[0].samples[:, :3])])
    assert "as these lack one: p1." in run("train good.csv phone.csv -o out.hwt").stdout
    assert "gyroscope" not in run("train good.csv -o out.hwt").stdout
