"""Files dropped on the page, imported into the folder."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from werkzeug.datastructures import FileStorage

from handwave.errors import HandwaveError
from handwave_host.recordings.importing import import_recordings
from handwave_host.studio.editor import Editor
from handwave_host.studio.folder import Folder, motion_of
from handwave_host.text import counted


def import_files(
    files: Iterable[FileStorage], folder: Folder, editor: Editor, **options: Any
) -> str:
    """Add the takes that the folder lacks, and return a summary. Raises as `import_recordings`."""
    with tempfile.TemporaryDirectory(prefix=".import-", dir=folder.root) as scratch:
        dropped = Path(scratch, "files")  # a name that the importer does not take for a label
        dropped.mkdir()

        def plain(text: str) -> str:
            return re.sub(re.escape(str(dropped)) + r"[/\\]?", "", text)

        for file in files:
            path = dropped.joinpath(*_parts(file.filename or ""))
            path.parent.mkdir(parents=True, exist_ok=True)
            file.save(path)
        try:
            imported = import_recordings(sorted(dropped.iterdir()), **options)
        except HandwaveError as error:
            error.args = (plain(str(error)),)
            raise
    known = {(entry.motion, entry.take.label) for entry in folder.refresh().entries.values()}
    new = [take for take in imported.takes if (motion_of(take), take.label) not in known]
    if new:
        editor.add(new, "imported", f"Imported {counted(len(new), 'take')}")
    lines = [f"Imported {counted(len(new), 'take')}."]
    if old := len(imported.takes) - len(new):
        lines[0] += f" The folder had {old:,} already."
    return "\n".join([*lines, plain(imported.summary())])


def _parts(name: str) -> list[str]:
    """Names may be labels, so they are kept, but for whatever would lead to another folder."""
    return [part for part in re.split(r"[/\\:\0]", name) if part.strip(". ")] or ["file"]
