import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from handwave_host.cli import main
from handwave_host.recordings import write_takes
from handwave_host.sim.gestures import make_takes


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """One take in ten is labelled wrongly, so the accuracy is 90 %."""
    takes = make_takes(["circle", "zigzag"], 5, rate_hz=50)
    path = tmp_path_factory.mktemp("data") / "takes.csv"
    write_takes(path, [replace(takes[0], label="zigzag"), *takes[1:]])
    return path


def run(*args):
    return CliRunner().invoke(main, ["evaluate", "--quick", *map(str, args)])


def test_the_text_says_what_was_held_out_and_ends_with_advice(data):
    text = run(data).stdout
    assert text.startswith("Accuracy 90.0 % on 10 held-out takes")
    assert "Held out single takes" in text
    assert text.split("\n\n")[-1].startswith("What to do next")


def test_a_failed_minimum_still_gives_the_json_and_the_report(data, tmp_path):
    result = run(data, "--json", "--min-accuracy", 95, "--report", tmp_path / "out.html")
    assert result.exit_code == 1
    assert "below the minimum of 95 %" in result.stderr
    assert json.loads(result.stdout)["suspects"][0]["looks_like"] == "circle"
    assert "<h1>takes.csv</h1>" in (tmp_path / "out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("least", "code"), [("90", 0), ("0.95", 1), ("95%", 1), ("0.95%", 0), ("nan", 2), ("120", 2)]
)
def test_the_minimum_is_a_percentage_or_a_share(data, least, code):
    assert run(data, "--min-accuracy", least).exit_code == code


def test_a_gesture_that_cannot_be_scored_fails_the_minimum(data, tmp_path):
    write_takes(tmp_path / "more.csv", make_takes(["push"], 1))
    result = run(data, tmp_path, "--min-accuracy", 50)
    assert result.exit_code == 1
    assert "'push' is unknown" in result.stderr


def test_the_report_never_replaces_the_recordings(data):
    before = data.read_bytes()
    assert "one of the inputs" in run(data.parent, "--report", data).stderr
    assert data.read_bytes() == before
