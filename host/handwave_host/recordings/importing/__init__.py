"""Other tools' recordings to Handwave's takes."""

from handwave_host.recordings.importing.importer import import_recordings
from handwave_host.recordings.importing.outcome import Conclusion, Imported, OptionNeeded

__all__ = ["Conclusion", "Imported", "OptionNeeded", "import_recordings"]
