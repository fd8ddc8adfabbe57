"""Files of recordings: Handwave's CSV, answer sheets, journals and other tools' formats."""

from handwave_host.recordings.answers import read_answers
from handwave_host.recordings.journal import Answers, Decision, Edits
from handwave_host.recordings.reading import find_files, read_takes, require_takes
from handwave_host.recordings.writing import append_takes, fold_edits, replace_takes, write_takes

__all__ = [
    "Answers",
    "Decision",
    "Edits",
    "append_takes",
    "find_files",
    "fold_edits",
    "read_answers",
    "read_takes",
    "replace_takes",
    "require_takes",
    "write_takes",
]
