"""Other tools' recordings to Handwave's takes.

`importer` has the steps. `sources` finds the files, and `sensor_files` groups them by recording.
One of the `layouts` reads each file into a `trace`, which holds its samples as it states them. Then
`labels`, `units`, `clock` and `splitting` settle what they mean, `health` refuses what is broken,
and `conversion` makes the takes.
"""

from handwave_host.recordings.importing.claims import Claims
from handwave_host.recordings.importing.importer import import_dropped, import_recordings
from handwave_host.recordings.importing.outcome import Conclusion, Imported, OptionNeeded, Refusal

__all__ = [
    "Claims",
    "Conclusion",
    "Imported",
    "OptionNeeded",
    "Refusal",
    "import_dropped",
    "import_recordings",
]
