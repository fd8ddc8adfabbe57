"""What the studio of Handwave 0.1 left pending in a folder.

It counts at once, but is written into the files only when a person changes something.
"""

from handwave.errors import HandwaveError
from handwave_host.files import spare_name
from handwave_host.recordings import Answers, Library
from handwave_host.recordings.library import LABELLED
from handwave_host.recordings.pending_edits import overruled_edits
from handwave_host.studio.questions import Questions
from handwave_host.text import counted


def take_over(library: Library, questions: Questions) -> list[str]:
    """Returns notes on the edits and answers that are left out."""
    notes = []
    try:
        for path in library.refresh().files:
            if overruled := overruled_edits(path):
                notes.append(
                    f"{library.name_of(path)} was changed outside the studio. The file stands, "
                    f"and {counted(len(overruled), 'older edit')} of its takes gave way."
                )
        notes += _hold_answers(library, questions)
    except (HandwaveError, OSError) as error:
        notes.append(library.told(error))
    return notes


def _hold_answers(library: Library, questions: Questions) -> list[str]:
    journal = Answers(library.root / f"{LABELLED}.csv")
    if not journal.path.exists() or not library.holds(journal.path):
        return []
    contents = library.refresh()
    found = journal.of([*contents.takes.values(), *questions.open_takes(contents).values()])
    are_all_found = len(found) == len(journal.steps())
    are_some_lost = not are_all_found and not contents.problems  # else a file may yet be mended
    aside = spare_name(journal.path)

    def put_journal_away() -> None:
        if are_all_found:
            journal.clear()
        elif are_some_lost and journal.path.exists():
            journal.path.rename(aside)

    library.hold_answers(dict(found), put_journal_away)
    note = f"Some older answers are about takes that are gone. They will be kept in {aside.name}."
    return [note] if are_some_lost else []
