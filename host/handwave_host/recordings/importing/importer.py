"""The steps of an import, from files to takes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from handwave.errors import HandwaveError
from handwave_host.files import PathLike, check_output
from handwave_host.progress import track
from handwave_host.recordings.importing.claims import Claims
from handwave_host.recordings.importing.conversion import clock_of, conclude
from handwave_host.recordings.importing.draft import Draft, settle_units
from handwave_host.recordings.importing.health import check_alive
from handwave_host.recordings.importing.labels import label_by_name
from handwave_host.recordings.importing.layouts.edge_impulse import read_labels
from handwave_host.recordings.importing.outcome import Imported, OptionNeeded, Refusal
from handwave_host.recordings.importing.sensor_files import group_files, read_recording
from handwave_host.recordings.importing.sources import Source, Unpacker, in_memory, on_disk
from handwave_host.recordings.importing.trace import NoMotion, Words
from handwave_host.recordings.layout import named_apart
from handwave_host.recordings.output import replace_takes
from handwave_host.recordings.provenance import labels_written
from handwave_host.recordings.reading import Sources, as_paths
from handwave_host.text import first_few, shown


def import_recordings(
    sources: Sources,
    output: PathLike | None = None,
    *,
    label: str | None = None,
    rate_hz: float | None = None,
    accel_unit: str | None = None,
    gyro_unit: str | None = None,
    label_from: str | None = None,
    axes: int | None = None,
) -> Imported:
    """Read other tools' files, folders or zips, and write their takes to `output` if it is given.

    The options are those of `Claims`, and override what the files say. Raises `OptionNeeded` where
    the files leave a unit or the rate open, and `HandwaveError` for broken files. Either way
    nothing is written.
    """
    claims = Claims(label, label_from, rate_hz, accel_unit, gyro_unit, axes)
    named = as_paths(sources)
    files = on_disk(named)
    if output is not None:
        files = _without_earlier_output(files, Path(output), named)
        check_output(output, files)
    imported = _import(files.values(), lambda _: claims)
    _raise_any(imported.refused)
    if output is None:
        return imported
    written = replace_takes(output, imported.takes)
    return replace(imported, takes=written.takes, set_aside=written.set_aside, kept=written.notes)


def _without_earlier_output(
    files: dict[Path, Source], output: Path, named: list[Path]
) -> dict[Path, Source]:
    """An output that lies in an imported folder is no input to the next run."""
    own = output.resolve()
    if own in map(Path.resolve, named) or not labels_written(output):
        return files
    return {path: source for path, source in files.items() if path.resolve() != own}


def import_dropped(
    files: Iterable[tuple[str, bytes]], claims: Mapping[str, Claims] | None = None
) -> Imported:
    """Import files that come as a name and its bytes. A name may lead through folders.

    What cannot be imported is listed in `refused`, and does not hold up the rest. `claims` answer
    for single recordings, by the `source` of their refusal.
    """
    return _import(in_memory(files), lambda name: (claims or {}).get(name) or Claims())


@dataclass
class _Problems:
    """Everything that stands in the way, so that one run tells it all."""

    found: list[Refusal] = field(default_factory=list)

    @contextmanager
    def noting(self, source: Source) -> Iterator[None]:
        try:
            yield
        except OptionNeeded as error:
            message = shown(f"{source.name}: {error}")
            self.found.append(Refusal(source.name, message, error.options))
        except HandwaveError as error:
            self.found.append(Refusal(source.name, str(error)))

    def by_source(self) -> list[Refusal]:
        """One refusal for each recording, with all that it needs."""
        grouped = defaultdict(list)
        for refusal in self.found:
            grouped[refusal.source].append(refusal)
        return [
            Refusal(
                source,
                "\n".join(dict.fromkeys(refusal.message for refusal in own)),
                tuple(dict.fromkeys(option for refusal in own for option in refusal.options)),
            )
            for source, own in grouped.items()
        ]


def _import(files: Iterable[Source], claims_of: Callable[[str], Claims]) -> Imported:
    problems = _Problems()
    unpacker = Unpacker()
    for file in files:
        with problems.noting(file):
            unpacker.add(file)
    drafts, passed_over = _read(unpacker.found, claims_of, problems)
    _settle_labels(drafts)
    settle_units(drafts, problems.noting)
    conclusions = []
    for draft in track(drafts, "Converting"):
        with problems.noting(draft.source):
            clock = clock_of(draft)
            if draft.has_units:
                conclusions.append(conclude(draft, clock))
    takes = named_apart([take for conclusion in conclusions for take in conclusion.takes])
    return Imported(takes, conclusions, passed_over, problems.by_source())


def _raise_any(refused: list[Refusal]) -> None:
    """Files that need the same options are told as one."""
    alike = defaultdict(list)
    for refusal in refused:
        alike[refusal.options].append(refusal.message)
    lines = first_few(alike.pop((), [])) + [
        first + (f" Likewise for {len(rest):,} more." if rest else "")
        for first, *rest in alike.values()
    ]
    if alike:
        needed = dict.fromkeys(option for options in alike for option in options)
        raise OptionNeeded("\n".join(lines), *needed)
    if lines:
        raise HandwaveError("\n".join(lines))


def _read(
    found: list[Source], claims_of: Callable[[str], Claims], problems: _Problems
) -> tuple[list[Draft], list[str]]:
    """The recordings, and the names of the files that hold none."""
    listed: dict[PurePosixPath, Words] = {}
    for source in found:
        if source.suffix == ".labels":
            with problems.noting(source):
                listed |= read_labels(source)
    recordings, others = group_files([source for source in found if source.suffix != ".labels"])
    drafts, empty = [], []
    for recording in track(recordings, "Reading"):
        source, claims = recording.source, claims_of(recording.source.name)
        with problems.noting(source):
            try:
                trace = read_recording(recording, claims.axes)
            except NoMotion as error:
                if source.path == source.root:
                    raise
                empty.append(Refusal(source.name, str(error)))
                continue
            check_alive(trace)
            drafts.append(Draft(source, trace, claims))
            if source.path in listed:
                trace.words |= listed[source.path]
                drafts[-1].label_origin = "from the file of labels"
    if not drafts and not problems.found:
        nothing = Refusal("", "No recording was found. Name CSV, text or JSON files.")
        problems.found += empty or [nothing]
    return drafts, [source.name for source in others] + [refusal.source for refusal in empty]


def _settle_labels(drafts: list[Draft]) -> None:
    by_name = label_by_name([d.source for d in drafts], [d.claims.label_from for d in drafts])
    for draft, (name, origin) in zip(drafts, by_name, strict=True):
        words = draft.trace.words
        stated = words.get("label", {})
        is_stated = (
            draft.label_origin or any(stated.values()) or (stated and draft.trace.is_handwave)
        )
        if draft.claims.label is not None:
            name, origin = draft.claims.label, "from --label"
        elif is_stated and not draft.claims.label_from:
            draft.label_origin = draft.label_origin or "from the file"
            continue
        words["label"], draft.label_origin = dict.fromkeys([0, *stated], name), origin
        words.pop("label_source", None)
