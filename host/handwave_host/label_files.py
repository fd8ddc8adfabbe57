"""What `handwave label` does: recordings in, labelled recordings out, and no answer lost."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.files import PathLike, check_output, spare_name
from handwave_host.learn.cutting import cut_streams
from handwave_host.learn.labelling.labeller import Ask, Labeller, TextbookLabeller
from handwave_host.recordings import (
    Answers,
    find_files,
    read_answers,
    replace_takes,
    require_takes,
)
from handwave_host.recordings.answers import is_answer_sheet
from handwave_host.recordings.layout import open_recordings
from handwave_host.recordings.output import EarlierOutput
from handwave_host.recordings.reading import Sources, as_paths
from handwave_host.take import ASKED, Take
from handwave_host.text import counted


@dataclass(frozen=True)
class LabelledFile:
    labeller: Labeller
    notes: list[str]
    """What a person should know about how it went."""


def label(
    data: Sources,
    output: PathLike,
    answers: PathLike | Callable[[Take], str | None],
    budget: int | None = None,
    textbook: bool = False,
) -> LabelledFile:
    """Label the recordings in `data` with at most `budget` answers, and write them to `output`.

    `answers` is the path of a `take,label` sheet, or a function that is given a take and returns
    its label, or None to skip it. A function's answers are saved as they come. The same call goes
    on from them, after an interruption or after `output` was written, and counts them against
    `budget`. Corrections in `output` stay.
    """
    asking = _asking(answers) if callable(answers) else answers
    return label_by(data, output, asking, budget, textbook)


def _asking(answer_to: Callable[[Take], object]) -> Ask:
    def ask(labeller: Labeller, take: Take) -> bool:
        answer = answer_to(take)
        labeller.decide([(take, None if answer in (None, "") else str(answer))])
        return True

    return ask


def label_by(
    data: Sources, output: PathLike, answers: PathLike | Ask, budget: int | None, textbook: bool
) -> LabelledFile:
    """`label`, for someone who may also undo and stop."""
    output = Path(output)
    files = _inputs(data, output)
    check_output(output, files if callable(answers) else [*files, answers])
    sheet = {} if callable(answers) else read_answers(answers)
    takes, earlier, journal = require_takes(files), EarlierOutput(output), Answers(output)
    labeller = (TextbookLabeller if textbook else Labeller)(_amended(takes, earlier), budget)
    if callable(answers):
        notes = _from_output(labeller, earlier) + _from_journal(labeller, journal)
        labeller.consult(_saving(answers, journal))
    else:
        notes = _from_sheet(labeller, _with_pieces(sheet, takes, labeller.takes), answers, earlier)
    del earlier  # which holds all the samples once more, and writing reads them anew
    written = replace_takes(output, labeller.labelled(), label_source=True)
    if callable(answers):
        journal.clear()
    return LabelledFile(labeller, notes + written.notes)


def _amended(takes: list[Take], earlier: EarlierOutput) -> list[Take]:
    """The takes with what a person has corrected in the earlier output, so that it spreads.

    A corrected answer is left out here. It is still an answer, and counts against the budget.
    """
    if any("#" in take.name for take in earlier.corrected.values()) or earlier.deleted:
        takes = cut_streams(takes)
    kept = [take for take in takes if not earlier.is_deleted(take)]
    pairs = zip(kept, earlier.amended(kept), strict=True)
    return [old if new.label_source == ASKED and not old.label else new for old, new in pairs]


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


def _from_sheet(
    labeller: Labeller, sheet: dict[str, str], path: PathLike, earlier: EarlierOutput
) -> list[str]:
    by_id = {take.id: sheet[take.name] for take in reversed(labeller.takes) if take.name in sheet}
    missing = [take for take in labeller.open_takes() if take.id not in by_id]
    if missing and labeller.budget != 0 and not by_id:
        raise HandwaveError(
            f"{path} has a label for none of the takes, which have names such as "
            f"{missing[0].name!r}. To list them, run this command with --budget 0."
        )
    labeller.decide((take, None) for take in missing)
    labeller.decide(_answers_among(earlier.corrected.values(), labeller))

    labeller.consult(_asking(lambda take: by_id[take.id]))
    absent = f"Not asked about, as {path} has no label for them: {counted(len(missing), 'take')}."
    return [absent] if missing else []


def _answers_among(takes: Iterable[Take], labeller: Labeller) -> list[tuple[Take, str]]:
    asked = {take.id: take.label for take in takes if take.label and take.label_source == ASKED}
    return [(take, asked[take.id]) for take in labeller.open_takes() if take.id in asked]


def _from_output(labeller: Labeller, earlier: EarlierOutput) -> list[str]:
    """Take up the answers that an earlier run wrote."""
    labeller.decide(_answers_among(earlier.takes, labeller))
    kept = f"Kept {counted(labeller.answered, 'answer')} that {earlier.path} held."
    return [f"{kept} Delete it to start over."] if labeller.answered else []


def _from_journal(labeller: Labeller, journal: Answers) -> list[str]:
    """Take up the answers of an interrupted run, and leave no others in the journal."""
    saved = dict(journal.of(labeller.open_takes()))
    labeller.decide(saved.items())
    if len(journal.steps()) == len(saved):
        return []
    aside = journal.path.rename(spare_name(journal.path))
    for take, label in saved.items():
        journal.answer(take, label)
    return [f"{journal.path.name} held answers about other takes. It is now {aside.name}."]


def _saving(ask: Ask, journal: Answers) -> Ask:
    def ask_and_save(labeller: Labeller, take: Take) -> bool:
        before = len(labeller.decisions)
        going = ask(labeller, take)
        if len(labeller.decisions) < before:
            journal.undo()
        elif take in labeller.decisions:
            journal.answer(take, labeller.decisions[take])
        return going

    return ask_and_save
