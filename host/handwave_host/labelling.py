"""What `handwave label` does: recordings in, labelled recordings out, and no answer lost."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handwave.errors import HandwaveError
from handwave_host.files import PathLike, check_output, spare_name
from handwave_host.learn.labeller import Ask, Labeller, TextbookLabeller
from handwave_host.recordings import (
    Answers,
    find_files,
    read_answers,
    read_takes,
    replace_takes,
    require_takes,
)
from handwave_host.recordings.layout import open_recordings
from handwave_host.recordings.reading import Sources, as_paths, is_answer_sheet
from handwave_host.take import ASKED, Take
from handwave_host.text import counted


@dataclass(frozen=True)
class Labelling:
    labeller: Labeller
    notes: list[str]
    """What a person should know about how it went."""


def label(
    data: Sources,
    output: PathLike,
    answers: PathLike | Ask,
    budget: int | None = None,
    textbook: bool = False,
) -> Labelling:
    """Label the recordings in `data` with at most `budget` answers, and write them to `output`.

    `answers` is the path of a `take,label` sheet, or a function that asks a person. A person's
    answers are saved as they come. The same call goes on from them, after an interruption or after
    `output` was written, and counts them against `budget`.
    """
    output = Path(output)
    files = _inputs(data, output)
    check_output(output, files if callable(answers) else [*files, answers])
    sheet = {} if callable(answers) else read_answers(answers)
    takes = require_takes(files)
    labeller = (TextbookLabeller if textbook else Labeller)(takes, budget)
    journal = Answers(output)
    if callable(answers):
        notes = _from_output(labeller, output) + _from_journal(labeller, journal)
        labeller.consult(_saving(answers, journal))
    else:
        notes = _from_sheet(labeller, _with_pieces(sheet, takes, labeller.takes), answers)
    if kept := replace_takes(output, labeller.labelled(), label_source=True):
        notes.append(f"{output} held other takes or labels. That file is now {kept}.")
    if callable(answers):
        journal.clear()
    return Labelling(labeller, notes)


def _inputs(data: Sources, output: Path) -> list[Path]:
    """A folder may also hold the answer sheet, and the output of an earlier run."""
    named = as_paths(data)

    def is_input(path: Path) -> bool:
        if path.resolve() == output.resolve():
            return not open_recordings(path).columns("label_source")
        return not is_answer_sheet(path)

    files = find_files(named)
    return [path for path in files if path in named or is_input(path)] or files


def _with_pieces(sheet: dict[str, str], takes: list[Take], cut: list[Take]) -> dict[str, str]:
    """The sheet, with a stream's answer for each gesture cut from it that has none of its own."""
    whole = {take.name for take in takes}
    streams = {t.name: t.name.rpartition("#")[0].rstrip("#") for t in cut if t.name not in whole}
    return {name: sheet[stream] for name, stream in streams.items() if stream in sheet} | sheet


def _from_sheet(labeller: Labeller, sheet: dict[str, str], path: PathLike) -> list[str]:
    unlabelled = [take for take in labeller.takes if not take.label]
    missing = [take for take in unlabelled if take.name not in sheet]
    if missing and labeller.budget != 0 and not any(t.name in sheet for t in labeller.takes):
        raise HandwaveError(
            f"{path} has a label for none of the takes, which have names such as "
            f"{missing[0].name!r}. To list them, run this command with --budget 0."
        )
    labeller.decide((take, None) for take in missing)

    def look_up(labeller: Labeller, take: Take) -> bool:
        labeller.answer(take, sheet[take.name])
        return True

    labeller.consult(look_up)
    absent = f"Not asked about, as {path} has no label for them: {counted(len(missing), 'take')}."
    return [absent] if missing else []


def _from_output(labeller: Labeller, output: Path) -> list[str]:
    """Take up the answers that an earlier run wrote."""
    try:
        asked = {t.name: t for t in read_takes(output) if t.label and t.label_source == ASKED}
    except HandwaveError:  # it does not exist, or holds no recordings
        return []
    labeller.decide(
        (take, old.label)
        for take in labeller.takes
        if not take.label
        and (old := asked.get(take.name))
        and np.array_equal(take.samples, old.samples)
    )
    kept = (
        f"Kept {counted(labeller.answered, 'answer')} that {output} held. Delete it to start over."
    )
    return [kept] if labeller.answered else []


def _from_journal(labeller: Labeller, journal: Answers) -> list[str]:
    """Take up the answers of an interrupted run, and leave no others in the journal."""
    named = {take.name: take for take in labeller.takes if not take.label}
    saved = {named[name]: label for name, label in journal.about(named.values()).items()}
    labeller.decide(saved.items())
    if len(journal.steps()) == len(saved):
        return []
    aside = journal.path.rename(spare_name(journal.path))
    for take, label in saved.items():
        _save(journal, take, label)
    return [f"{journal.path.name} held answers about other takes. It is now {aside.name}."]


def _saving(ask: Ask, journal: Answers) -> Ask:
    def ask_and_save(labeller: Labeller, take: Take) -> bool:
        before = len(labeller.decisions)
        going = ask(labeller, take)
        if len(labeller.decisions) < before:
            journal.undo()
        elif take in labeller.decisions:
            _save(journal, take, labeller.decisions[take])
        return going

    return ask_and_save


def _save(journal: Answers, take: Take, label: str | None) -> None:
    if label is None:
        journal.skip(take)
    else:
        journal.answer(take, label)
