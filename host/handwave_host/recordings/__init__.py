"""Files of recordings: Handwave's CSV, answer sheets, journals and other tools' formats."""

from handwave_host.recordings.answers import read_answers
from handwave_host.recordings.reading import find_files, read_takes
from handwave_host.recordings.writing import append_takes, write_takes

__all__ = ["append_takes", "find_files", "read_answers", "read_takes", "write_takes"]
