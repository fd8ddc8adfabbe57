"""The folder's main.py, and the saved form that it is written from."""

import json
import os
import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from handwave.errors import HandwaveError
from handwave.outputs import PASSWORDS
from handwave.table import Table
from handwave_host.board.passwords import read_passwords
from handwave_host.board.program import MAX_BYTES
from handwave_host.files import Batch, stamp_of
from handwave_host.programs.source import program_source
from handwave_host.programs.writing import password_variable, write_program
from handwave_host.recordings import Library
from handwave_host.recordings.folder import digest
from handwave_host.recordings.layout import PRIVATE
from handwave_host.studio.form import Form

NAME = "main.py"


class ProgramFile:
    """The form is saved as it is typed. main.py is written only when that is asked for."""

    def __init__(self, library: Library) -> None:
        self._library, self._lock = library, threading.Lock()
        self.path = library.root / NAME
        self._passwords = library.root / PASSWORDS
        self._form = library.root / PRIVATE / "actions.json"
        self._note = library.root / PRIVATE / f"{NAME}.written"  # a digest of what it wrote

    @property
    def version(self) -> str:
        return str([*map(stamp_of, (self.path, self._passwords, self._form, self._note))])

    def form(self) -> Form:
        with suppress(ValueError, TypeError, AttributeError):
            return Form(**json.loads(self._text(self._form)))
        return Form()

    def save(self, form: Form) -> None:
        with self._lock, Batch() as batch:
            batch.write(self._inside(self._form), json.dumps(asdict(form)).encode())

    def rename(self, old: str, new: str) -> None:
        form = self.form()
        actions = [[new if label == old else label, *rest] for label, *rest in form.actions]
        if actions != form.actions:
            self.save(Form(actions, form.fields))

    def view(self, table: Table | None) -> dict[str, Any]:
        """For the page, which learns only which passwords there are."""
        form, text = self.form(), self._text(self.path)
        found = {"form": asdict(form), "file": text, "edited": self._is_edited(), "saved": []}
        try:
            found["saved"] = list(self._known_passwords())
            found["source"] = program_source(table, form.gadget()) if table else ""
        except HandwaveError as error:
            found["problem"] = self._library.told(error)
        return found

    def write(self, table: Table, typed: Mapping[str, str]) -> Path | None:
        """`typed` are new passwords. If a person had edited main.py, returns where that now is."""
        with self._lock:
            was_edited = self._is_edited()
            passwords = defaultdict(str, {**self._known_passwords(), **typed})
            gadget, path = self.form().gadget(), self._inside(self.path)
            written = write_program(table, path, gadget, lambda use: passwords[use])
            with Batch() as batch:
                batch.write(self._inside(self._note), digest(written.source).encode())
            if written.kept and not was_edited:
                written.kept.unlink()
            return written.kept if was_edited else None

    def to_deploy(self) -> tuple[Path, str]:
        """main.py and its text."""
        self._inside(self._passwords)
        return self._inside(self.path), self._text(self.path)

    def _is_edited(self) -> bool:
        return self.path.exists() and digest(self._text(self.path)) != self._text(self._note)

    def _known_passwords(self) -> dict[str, str]:
        stored = read_passwords(self._inside(self._passwords))
        known = {
            use: stored.get(use, os.environ.get(password_variable(use))) for use in ("wifi", "mqtt")
        }
        return {use: word for use, word in known.items() if isinstance(word, str)}

    def _text(self, path: Path) -> str:
        with suppress(OSError, HandwaveError), self._inside(path).open("rb") as file:
            return file.read(MAX_BYTES).decode(errors="replace")
        return ""

    def _inside(self, path: Path) -> Path:
        if not self._library.holds(path):
            raise HandwaveError(f"{path} leads out of the folder. Put a copy in its place.")
        return path
