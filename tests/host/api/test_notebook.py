from dataclasses import replace
from pathlib import Path

import nbformat
import numpy as np
from nbclient import NotebookClient

import handwave_host as hw

EXAMPLE = Path(__file__).parents[3] / "examples/from_arrays_to_a_board.ipynb"


def test_results_are_short_however_large(takes, training, evaluation):
    many = hw.takes_from_arrays([takes[0].samples] * 500, np.arange(500), rate_hz=50)
    hour = hw.Take("hour", np.arange(180_000) / 50, np.resize(takes[0].samples, (180_000, 6)))
    for thing in many, many[1:], hour, training, training.table, evaluation:
        assert len(repr(thing)) < 150
        assert 1000 < len(thing._repr_html_()) < 100_000
    assert repr(takes) == "<18 takes: circle (6), flick (6), zigzag (6)>"
    assert repr(evaluation) == "<Evaluation of 18 held-out takes: 18 right, 0 wrong, 0 refused>"
    answers = hw.classify(training, [*takes[:3], many[0], hour])
    assert repr(answers).startswith("<5 answers: circle (3), flick (1), ")


def test_the_least_takes_draw():
    one = hw.takes_from_arrays([[[0, 0, 1]], np.zeros((1, 6))], rate_hz=50)
    for thing in one, *one:
        assert "<svg" in thing._repr_html_()
        assert "nan" not in thing._repr_html_()


def test_users_text_stays_text(takes):
    marked = [replace(t, label=f"<script>{t.label}", name=f'"><script>{t.name}') for t in takes]
    found = hw.evaluate(marked, quick=True)
    for thing in marked[0], hw.takes_from_frame(hw.to_frame(marked)), found.training, found:
        assert "&lt;script&gt;circle" in thing._repr_html_()
        assert "<script" not in thing._repr_html_()


def test_the_example_goes_from_arrays_to_a_board(tmp_path, interpreter):
    notebook = nbformat.read(EXAMPLE, as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    pages = [output.get("data", {}).get("text/html", "") for output in outputs]
    assert sum("<svg" in page for page in pages) == 3
    assert [output.text for output in outputs if "text" in output] == ["Deployed.\n"]
    assert "<td>circle</td>" in pages[-1]
    assert hw.load_table(tmp_path / "gestures.hwt").labels == ["circle", "flick", "zigzag"]
