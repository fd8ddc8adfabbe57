import json
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from handwave_host import inspect_table, load_table, write_takes
from handwave_host.cli import main
from handwave_host.demo import starter_takes
from handwave_host.sim.gestures import GESTURES, Ongoing, make_stream, make_takes
from handwave_host.tables import ram_bytes

ODD = '=1+1 "ring", ○\n\x1b[31m'


def run(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def rows(*args):
    result = run(*args, "--json")
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    takes = [replace(t, label=ODD) if t.label == "circle" else t for t in starter_takes()]
    write_takes(folder / "takes.csv", takes)
    script = [1.0, "circle", 1.0, "star", 1.0, Ongoing("shake", 3), 2.0]
    write_takes(folder / "motion.csv", [make_stream(script, 1).take, make_stream([1.0], 2).take])
    trained = run("train", folder / "takes.csv", "-o", folder / "t.hwt")
    assert "5 gestures from 23 takes" in trained.stdout
    assert "Learned as repeating motion: shake." in trained.stdout
    return folder


def test_classify_gives_a_line_for_every_take(folder):
    lines = rows("classify", folder / "t.hwt", folder / "takes.csv", folder / "motion.csv")
    assert [line["label"] for line in lines[:23:5]] == [ODD, "zigzag", "check", "flick", "shake"]
    assert len(lines) == 25
    assert (lines[-1]["label"], lines[-1]["nearest"], lines[-1]["distance"]) == (None, None, None)


def test_replay_gives_a_line_for_every_event(folder):
    circle, star, *shakes = rows("replay", folder / "t.hwt", folder / "motion.csv")
    assert (circle["take"], circle["label"], star["label"]) == ("stream-1", ODD, None)
    assert 0.9 < circle["start_s"] < 1.2 < 2 < circle["end_s"] < star["start_s"]
    assert {line["label"] for line in shakes} == {"shake"}
    assert [line["stopped"] for line in shakes] == [False] * (len(shakes) - 1) + [True]


@pytest.mark.parametrize("verb", ["classify", "replay"])
@pytest.mark.parametrize("metric", ["dtw", "euclidean"])
def test_both_runtimes_print_the_same(folder, tmp_path, verb, metric):
    run("train", folder / "takes.csv", "-o", tmp_path / "t.hwt", "--metric", metric, "-k", 3)
    write_takes(tmp_path / "all.csv", make_takes(GESTURES, 2, seed=3, rate_hz=50))
    args = verb, tmp_path / "t.hwt", tmp_path / "all.csv", folder / "motion.csv"
    on_cpython = rows(*args)
    assert len(on_cpython) > 70
    assert rows(*args, "--runtime", "micropython") == on_cpython


@pytest.mark.parametrize("args", [["inspect"], ["classify", "takes.csv"], ["replay", "motion.csv"]])
def test_labels_cannot_drive_the_terminal(folder, args):
    text = run(args[0], folder / "t.hwt", *(folder / name for name in args[1:])).stdout
    assert '=1+1 "ring", ○\\n\\x1b[31m' in text


def test_inspect_gives_the_bytes_and_the_ram_of_a_table(folder, three_gestures):
    for path in folder / "t.hwt", three_gestures:  # with a repeating gesture, and without
        table, [about] = load_table(path), rows("inspect", path)
        assert about == inspect_table(table)
        assert (about["bytes"], about["ram_bytes"]) == (path.stat().st_size, ram_bytes(table))


@pytest.mark.parametrize("verb", ["classify", "replay"])
def test_takes_that_lack_the_tables_gyroscope_are_named_as_the_cause(folder, tmp_path, verb):
    [take] = make_takes(["zigzag"], 1)
    write_takes(tmp_path / "bare.csv", [replace(take, samples=take.samples[:, :3])])
    assert "1 take without one" in run(verb, folder / "t.hwt", tmp_path / "bare.csv").stderr
    assert run(verb, folder / "t.hwt", folder / "motion.csv").stderr == ""


def test_train_overwrites_nothing_but_a_table(folder):
    before = (folder / "takes.csv").read_bytes()
    result = run("train", folder / "takes.csv", "-o", folder / "takes.csv")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "is not a table" in result.stderr
    assert (folder / "takes.csv").read_bytes() == before
    assert not list(folder.glob(".*.part"))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["train", "absent.csv", "-o", "new.hwt"], "absent.csv"),
        (["train", "motion.csv", "-o", "new.hwt"], "No take has a gesture's label"),
        (["train", "takes.csv", "-o", "absent/new.hwt"], "Cannot write absent/new.hwt"),
        (["classify", "takes.csv", "t.hwt"], "takes.csv is not a Handwave table"),
        (["inspect", "absent.hwt"], "Cannot read the table absent.hwt"),
        (["demo", "."], "exists already"),
    ],
)
def test_a_failure_is_one_message(folder, monkeypatch, args, message):
    monkeypatch.chdir(folder)
    result = run(*args)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
    assert not (folder / "new.hwt").exists()


def test_every_command_has_an_example_and_help_loads_nothing_heavy():
    for name in main.list_commands(None):
        assert f"handwave {name}" in run(name, "--help").stdout.partition("Example")[2]
    command = [sys.executable, "-X", "importtime", "-m", "handwave_host", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "click" in imported
    for heavy in "numpy", "polars", "serial", "flask", "importlib.metadata":
        assert heavy not in imported
