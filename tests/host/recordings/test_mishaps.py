"""A full disk, a kill between two files, and two commands that write one file."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

from handwave.errors import HandwaveError
from handwave_host.recordings import (
    Answers,
    Library,
    append_takes,
    read_takes,
    replace_takes,
    write_takes,
)
from handwave_host.recordings.importing import import_recordings
from handwave_host.sim.gestures import make_takes

TAKES = make_takes(["circle", "zigzag"], 3, rate_hz=25)
BOTH = [TAKES[0], TAKES[3]]  # one of each file

ACTIONS = {
    "record": lambda library: library.record(TAKES[5], "wave"),
    "relabel": lambda library: library.relabel(BOTH, "wave"),
    "delete": lambda library: library.delete(BOTH),
    "undo": lambda library: library.undo(library.history.steps()[-1].id),
    "append": lambda library: append_takes(library.root / "a.csv", TAKES[5:]),
    "replace": lambda library: replace_takes(library.root / "a.csv", TAKES[5:]),
    "answer": lambda library: Answers(library.root / "a.csv").answer(TAKES[5], "wave"),
}


@pytest.fixture
def library(tmp_path):
    write_takes(tmp_path / "a.csv", TAKES[:3])
    write_takes(tmp_path / "b.csv", TAKES[3:5])
    library = Library(tmp_path)
    library.delete([TAKES[1], TAKES[4]])
    return library


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def failing(function, after, error):
    calls = count()

    def fail(*args):
        if next(calls) >= after:
            raise error
        return function(*args)

    return fail


@pytest.mark.parametrize("action", ACTIONS)
def test_a_disk_that_fills_at_any_write_changes_nothing(library, monkeypatch, action):
    before, fsync = files(library.root), os.fsync
    full = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    messages = []
    for room in count():
        monkeypatch.setattr(os, "fsync", failing(fsync, room, full))
        try:
            ACTIONS[action](library)
            break
        except HandwaveError as error:
            messages.append(str(error))
        assert files(library.root) == before
    assert {message.partition(". ")[2] for message in messages} == {
        "Free some space, and try again."
    }
    assert files(library.root) != before


@pytest.mark.parametrize("renames", range(1, 5))
def test_a_step_that_a_kill_cut_short_can_be_undone(library, monkeypatch, renames):
    before = [(take.id, take.label) for take in read_takes(library.root)]
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", failing(Path.replace, renames, KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            library.delete(BOTH)
    ACTIONS["undo"](Library(library.root))
    assert [(take.id, take.label) for take in read_takes(library.root)] == before


@pytest.mark.parametrize(("make", "message"), [(os.mkfifo, "is a pipe"), (os.mkdir, "is a folder")])
def test_an_output_that_is_no_file_is_not_replaced(library, make, message):
    make(output := library.root / "out")
    with pytest.raises(HandwaveError, match=message):
        write_takes(output, TAKES)
    with pytest.raises(HandwaveError, match=message):
        import_recordings(library.root / "a.csv", output)
    assert not output.is_file()


def test_of_several_commands_that_write_one_file_none_is_lost(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda take: replace_takes(tmp_path / "out.csv", [take]), TAKES))
    assert {take.id for take in read_takes(tmp_path.glob("out.csv*"))} == {t.id for t in TAKES}


def test_a_correction_outlives_another_import_and_a_new_label_still_arrives(tmp_path):
    source, output = tmp_path / "source.csv", tmp_path / "out.csv"
    write_takes(source, TAKES[:3])
    import_recordings(source, output, label="ring")
    first, *others = read_takes(output)
    write_takes(output, [replace(first, label="mine"), *others])
    for label in "ring", "ring", "loop":
        import_recordings(source, output, label=label)
        assert [take.label for take in read_takes(output)] == ["mine", label, label]
