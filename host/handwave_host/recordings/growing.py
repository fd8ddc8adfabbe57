"""A take that is saved while it is recorded, a piece at a time."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from handwave_host.files import Stamp, locked, stamp_of, writing
from handwave_host.recordings.layout import named_apart
from handwave_host.recordings.parsing import takes_in
from handwave_host.recordings.revision import Revision
from handwave_host.recordings.writing import Dialect
from handwave_host.take import Take


class GrowingTake:
    """After each `add` the file is whole, and holds the take so far.

    The first piece rewrites the file. Later ones are rows at its end, so they cost the same however
    long the file is, unless something else has changed the file meanwhile.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._pieces: list[Take] = []
        self._stored: Take | None = None  # has the name and the notes that the file gives the take
        self._dialect = Dialect([])
        self._left_as: Stamp = None

    def add(self, piece: Take) -> None:
        """The first piece gives the name and the notes. A failure leaves the earlier ones saved."""
        with locked(self._path):
            if self._stored and stamp_of(self._path) == self._left_as:
                self._append(replace(self._stored, times_s=piece.times_s, samples=piece.samples))
            else:
                self._rewrite(_joined([*self._pieces, piece]))
            self._left_as = stamp_of(self._path)
        self._pieces.append(piece)

    def whole(self) -> Take | None:
        """What has been saved, under the name that it has in the file."""
        if not (self._stored and self._pieces):
            return None
        return replace(_joined(self._pieces), name=self._stored.name)

    def _append(self, piece: Take) -> None:
        rows = b"".join(self._dialect.rows_of([piece]))
        with writing(self._path), self._path.open("ab", buffering=0) as file:
            size = file.tell()
            try:
                while rows:
                    rows = rows[file.write(rows) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(size)  # half a row would make the whole file unreadable
                raise

    def _rewrite(self, whole: Take) -> None:
        """Add whatever the file lacks of the take."""
        revision = Revision(self._path)
        takes = {take.name: take for take in takes_in(revision.sheet)}
        start = self._stored and takes.get(self._stored.name)
        if start and whole.holds(start):
            rest = slice(len(start.times_s), None)
            lacking = replace(start, times_s=whole.times_s[rest], samples=whole.samples[rest])
        else:
            [lacking] = named_apart([whole], takes)
        revision.added = [lacking]
        revision.save()
        self._stored, self._dialect = lacking, revision.dialect()


def _joined(pieces: list[Take]) -> Take:
    times_s = np.concatenate([piece.times_s for piece in pieces])
    return replace(pieces[0], times_s=times_s, samples=np.vstack([p.samples for p in pieces]))
