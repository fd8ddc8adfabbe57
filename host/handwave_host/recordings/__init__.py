"""Files of recordings: Handwave's CSV, edits and their history, and other tools' formats.

Reading goes from `sheet` (cells) through `parsing` (takes) to `reading` (files and folders).
`writing` makes new files, and `revision` changes one in place. `history` makes such changes steps
that can be undone, for `edits` (one file) and `library` (a folder). `importing` reads other tools'
files.
"""

from handwave_host.recordings.answers import read_answers
from handwave_host.recordings.edits import Edits
from handwave_host.recordings.journal import Answers
from handwave_host.recordings.library import Library
from handwave_host.recordings.output import replace_takes
from handwave_host.recordings.pending_edits import fold_edits
from handwave_host.recordings.reading import find_files, read_takes, require_takes
from handwave_host.recordings.revision import append_takes
from handwave_host.recordings.writing import write_takes

__all__ = [
    "Answers",
    "Edits",
    "Library",
    "append_takes",
    "find_files",
    "fold_edits",
    "read_answers",
    "read_takes",
    "replace_takes",
    "require_takes",
    "write_takes",
]
