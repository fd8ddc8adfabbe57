"""Files and folders of Handwave's CSV to takes."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.files import PathLike, refuse_size
from handwave_host.progress import track
from handwave_host.recordings.answers import is_answer_sheet
from handwave_host.recordings.journal import read_journal
from handwave_host.recordings.layout import named_apart, open_recordings
from handwave_host.recordings.parsing import takes_in_each
from handwave_host.recordings.pending_edits import edited, edits_path
from handwave_host.recordings.provenance import with_corrections_marked
from handwave_host.take import CLEARED, DELETED, STREAM_S, Authority, Take, respelled

Sources = PathLike | Iterable[PathLike]


def read_takes(sources: Sources) -> list[Take]:
    """The takes in CSV files and folders of them, in order, under distinct names.

    Labels that differ only in their words' letter case or spacing are spelled as the first.
    """
    paths = as_paths(sources)
    named = set(paths)
    files = [path for path in find_files(paths) if path in named or not is_answer_sheet(path)]
    return named_apart(merged([take for takes in read_each(files) for take in takes]))


def read_each(files: Sequence[Path]) -> Iterator[list[Take]]:
    """Each file's takes, under the names that it gives them."""
    # Journals first: an edit that is folded in meanwhile does no harm when applied again.
    journals = [read_journal(edits_path(path)) for path in files]
    stored = takes_in_each(map(open_recordings, track(files, "Reading")))
    for path, takes, steps in zip(files, stored, journals, strict=True):
        current, _ = edited(takes, steps)
        yield with_corrections_marked(path, current)


def read_file(path: Path) -> list[Take]:
    return next(read_each([path]))


def merged(takes: Sequence[Take]) -> list[Take]:
    """Takes from several files as one set. Labels get one spelling, and a stream knows which of
    its gestures are takes of their own or were deleted."""
    pieces = [take for take in takes if "#" in take.name]
    kept = (take for take in takes if take.authority != Authority.DELETED)
    return respelled(_with_cuts(t, pieces) if t.duration_s > STREAM_S else t for t in kept)


def _with_cuts(stream: Take, pieces: list[Take]) -> Take:
    # The stream's own label holds for a gesture about which no person has said otherwise.
    spans = tuple(
        (piece.times_s[0], piece.times_s[-1])
        for piece in pieces
        if piece.label_source in (CLEARED, DELETED) or piece.authority >= stream.authority
        if stream.holds(piece)
    )
    return replace(stream, cut_out=spans) if spans else stream


def require_takes(sources: Sources) -> list[Take]:
    """`read_takes` for work that needs at least one."""
    paths = as_paths(sources)
    if takes := read_takes(paths):
        return takes
    raise HandwaveError(f"There are no samples in {', '.join(map(str, paths))}. Record some first.")


def find_files(sources: Sources, suffixes: Collection[str] = (".csv",)) -> list[Path]:
    """The files named, and those with one of `suffixes` anywhere in the folders named, once each.

    Hidden files and folders are passed over.
    """
    files: dict[Path, Path] = {}
    for source in as_paths(sources):
        if not source.exists():
            raise HandwaveError(f"{source} does not exist. Check the path.")
        found = sorted(walk(source, suffixes)) if source.is_dir() else [source]
        if not found:
            raise HandwaveError(
                f"{source} holds no {', '.join(suffixes)} file. Name a folder of recordings."
            )
        for path in found:
            files.setdefault(path.resolve(), path)
    refuse_size("The recordings", sum(path.stat().st_size for path in files.values()))
    return list(files.values())


def as_paths(sources: Sources) -> list[Path]:
    return [*map(Path, [sources] if isinstance(sources, str | os.PathLike) else sources)]


def walk(folder: Path, suffixes: Collection[str] = (".csv",)) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_hidden(name)]
        paths = (Path(parent, name) for name in names if not is_hidden(name))
        yield from (path for path in paths if path.suffix.lower() in suffixes and path.is_file())


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))
