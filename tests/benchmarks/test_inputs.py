from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks import accuracy, inputs, repeating, reporting, sessions, streams, suspects
from handwave.errors import HandwaveError
from handwave_host import write_takes
from handwave_host.sim.gestures import Span, make_takes

TAKES = make_takes(["circle"], 2, rate_hz=25)
NAME = TAKES[0].name


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_takes("a.csv", TAKES)


def test_marks_are_read_as_a_spreadsheet_saves_them_and_put_in_order():
    sheet = f"Marks\nLabel;Take;Start_s;End_s\nFlick;{NAME};2,5;3\n\nflick;{NAME};1;2"
    Path("a-marks.csv").write_text(sheet)
    marks = inputs.read_marks(Path("a.csv"), TAKES)
    assert marks == {NAME: [Span(1, 2, "Flick"), Span(2.5, 3, "Flick")]}


@pytest.mark.parametrize("row", ["1,2,", "1,0.5,flick"])
def test_a_mark_needs_a_label_and_a_length(row):
    Path("a-marks.csv").write_text(f"take,start_s,end_s,label\n{NAME},{row}")
    with pytest.raises(HandwaveError, match=r"the mark at 1\.0 s of"):
        inputs.read_marks(Path("a.csv"), TAKES)


@pytest.mark.parametrize(
    ("sheet", "complaint"),
    [
        (f"take,reps\n{NAME},3", "the header lacks count"),
        (f"take,count\n{NAME},many", "line 2: count is .many., not a number"),
        ("take,count\nother,3", "not in the recordings: .?other"),
    ],
)
def test_a_faulty_sheet_is_refused(sheet, complaint):
    Path("a-counts.csv").write_text(sheet)
    with pytest.raises(HandwaveError, match=complaint):
        inputs.read_counts(Path("a.csv"), TAKES)


@pytest.mark.parametrize(
    ("benchmark", "words", "complaint"),
    [
        (accuracy, [], "needs 2 one-shot gestures"),
        (streams, ["--walking", "missing.csv"], "missing.csv"),
        (sessions, [], "a-marks.csv"),
        (repeating, [], "needs over 2 takes"),
        (suspects, [], "needs 8 labelled takes"),
    ],
)
def test_unfit_recordings_give_a_message(benchmark, words, complaint):
    result = CliRunner().invoke(benchmark.main, ["a.csv", *words], catch_exceptions=False)
    assert result.exit_code
    assert complaint in result.stderr


def test_a_mean_leaves_out_the_sets_that_lack_the_figure(capsys):
    figures = {"a": {"x": 1, "y": 10}, "b": {"x": 2}}
    reporting.show_each(map(Path, figures), lambda source: {"Title": figures[source.name]})
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[3:]]
    assert rows == [["a", "1.0", "10.0"], ["b", "2.0"], ["mean", "1.5", "10.0"]]
