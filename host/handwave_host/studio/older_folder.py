"""Takes over what the studio of Handwave 0.1 left pending in a folder."""

from handwave.errors import HandwaveError
from handwave_host.files import spare_name
from handwave_host.recordings import Answers, Library
from handwave_host.recordings.library import LABELLED
from handwave_host.studio.questions import Questions


def take_over(library: Library, questions: Questions) -> list[str]:
    """Write its edits and answers into the files. Returns notes on those that were left out."""
    notes = []
    try:
        notes += library.fold_edits()
        notes += _take_in_answers(library, questions)
    except (HandwaveError, OSError) as error:
        notes.append(library.told(error))
    return notes


def _take_in_answers(library: Library, questions: Questions) -> list[str]:
    journal = Answers(library.root / f"{LABELLED}.csv")
    if not journal.path.exists() or not library.holds(journal.path):
        return []
    contents = library.refresh()
    found = journal.of([*contents.takes.values(), *questions.open_takes(contents).values()])
    for take, label in dict(found).items():
        if not take.label or take.is_inferred:
            library.answer(take, label)
    if len(found) == len(journal.steps()):
        journal.clear()
    elif not contents.problems:  # else their file may yet be mended
        aside = journal.path.rename(spare_name(journal.path))
        return [f"Some older answers are about takes that are gone. They are in {aside.name}."]
    return []
