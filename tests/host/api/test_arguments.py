import inspect
import pickle
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pytest

import handwave
import handwave_host as hw
from handwave.table import hwt

UNCHECKED = {"__version__", "HandwaveError", "OptionNeeded", "Notice", "GestureClassifier", "Take"}
TAKING_ARGUMENTS = sorted({*hw.__all__} - UNCHECKED)


def test_the_error_and_the_version_are_exported():
    assert hw.HandwaveError is handwave.HandwaveError
    assert hw.__version__ == version("handwave")


@pytest.mark.parametrize("name", TAKING_ARGUMENTS)
def test_every_argument_of_every_name_refuses_a_stray_object(name, takes, training, evaluation):
    function = getattr(hw, name)
    parameters = inspect.signature(function).parameters
    good = {"table": training.table, "takes": takes, "found": evaluation, "notes": hw.Notes()}
    good |= {"points": [[0]], "ask": str, "seconds": 1, "rate_hz": 50, "files": [], "arrays": []}
    good |= {"take": takes[0], "each": 1}
    needed = {key: good.get(key, "x") for key, p in parameters.items() if p.default is p.empty}
    for key in parameters:
        with pytest.raises(hw.HandwaveError, match="<object"):
            function(**needed | {key: object()})
    assert pickle.loads(pickle.dumps(function)) is function


def test_paths_and_frames_stand_for_tables_and_takes(takes, training, tmp_path):
    data, table = tmp_path / "takes.csv", str(tmp_path / "gestures.hwt")
    hw.write_takes(data, hw.to_frame(takes))
    hw.save_table(table, hw.train(str(data), np.int64(24)))
    assert hwt.to_bytes(hw.load_table(table)) == hwt.to_bytes(hw.train(takes, 24).table)
    labels = [take.label for take in takes]
    for given in data, [data], tmp_path, iter(takes), np.array(takes):
        assert [event.nearest for event in hw.classify(table, given)] == labels
    assert [take.name for take, _ in hw.replay(training, takes[0])] == [takes[0].name]
    assert hw.inspect_table(table)["templates"] > 3
    assert len(hw.Labeller(data).takes) == len(takes)
    assert "ctrl" in hw.program_source(table, hw.Gadget(keys={"circle": "ctrl+z"}))


def test_one_port_is_not_its_letters(training, tmp_path):
    port = tmp_path / "COM3"
    for given in str(port), port, [port]:
        [result] = hw.deploy(training, given)
        assert result.port == str(port)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: hw.train([t[0].samples]), "shape .* takes_from_arrays"),
        (lambda t: hw.train(""), "takes must be a list of takes"),
        (lambda t: hw.train([t[0], "a.csv"]), "it holds a take"),
        (lambda t: hw.train(t, k=2.5), r"train\(\): k must be a whole number"),
        (lambda t: hw.train(t, repeating=[3]), "is text, but it holds 3"),
        (lambda t: hw.train(t, templates=3), "Its arguments are takes, max_templates"),
        (lambda t: hw.train(hw.Take("a", [], np.zeros((0, 3)))), "no samples"),
        (lambda t: hw.classify(t, t), "table must be a table"),
        (lambda t: hw.monitor(seconds=np.nan), "seconds must be a number"),
        (lambda t: hw.Labeller(t).answer(t[0], 3), "label must be text"),
        (lambda t: hw.Take("a", [0], [[0, 0, 1]], label=3), "label must be text, not 3"),
        (lambda t: hw.Take("a", [0, 1], [[0, 0, 1], [0, np.nan, 1]]), "NaN or infinity in row 1"),
        (lambda t: hw.Take("a", [1, 0], np.ones((2, 3))), "backwards in row 1"),
        (lambda t: hw.Take("a", [0, 1], [[0, 0, 1], [0]]), "arrays of numbers"),
        (lambda t: hw.Take("a", [[0], [1]], np.ones((2, 3))), "flat list of times"),
        (lambda t: hw.monitor("COM3", 3), "are port, and by keyword seconds"),
        (lambda t: hw.Labeller([]), "no takes to label"),
        (lambda t: hw.Edits("a.csv").relabel(t[0], 3), "label must be text"),
        (lambda t: hw.VirtualBoard(colour=1), "no setting colour"),
    ],
)
def test_a_bad_argument_is_named(takes, call, message):
    with pytest.raises(hw.HandwaveError, match=message):
        call(takes)


@pytest.mark.parametrize("name", ["a.csv", "a.hwt", "a.html"])
def test_a_writer_replaces_its_own_kind_of_file_and_no_other(name, takes, evaluation, tmp_path):
    writers = {
        "a.csv": lambda path: hw.write_takes(path, takes),
        "a.hwt": lambda path: hw.save_table(path, evaluation.training),
        "a.html": lambda path: hw.write_report(path, evaluation),
    }
    own, path = writers.pop(name), tmp_path / "output"
    own(path)
    own(path)
    before = path.read_bytes()
    for other in writers.values():
        with pytest.raises(hw.HandwaveError, match="exists and is not"):
            other(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("function", ["classify", "replay"])
def test_recognition_warns_of_wrong_units(function, takes, training):
    heavy = [replace(take, samples=take.samples * 9.81) for take in takes]
    with pytest.warns(UserWarning, match="too large to be in g.*9.81 m/s²") as warned:
        getattr(hw, function)(training, heavy)
    assert warned[0].filename == __file__
    with pytest.warns(UserWarning, match="time_s in seconds"):
        getattr(hw, function)(training, replace(takes[0], times_s=1000 * takes[0].times_s))


def test_label_asks_a_function_for_labels(takes, tmp_path):
    truth, asked = {take.name: take.label for take in takes}, []
    hw.write_takes(tmp_path / "pile.csv", [replace(take, label="") for take in takes])

    def answer(take):
        asked.append(take)
        return truth[take.name] if len(asked) > 1 else None

    done = hw.label(tmp_path / "pile.csv", tmp_path / "out.csv", answer, budget=5)
    assert (len(asked), repr(done.labeller)) == (6, "<Labeller of 18 takes, with 5 answers>")
    assert {take.name: take.label for take in hw.read_takes(tmp_path / "out.csv")} == truth


def test_a_table_is_inspected_at_its_strictness(takes):
    table = hw.train(takes, strictness="high").table
    limits = {gesture["label"]: gesture["limit"] for gesture in hw.inspect_table(table)["gestures"]}
    assert limits["circle"] == table.limit(0) < table.limits[0]
