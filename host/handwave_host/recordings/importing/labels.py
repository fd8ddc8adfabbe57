"""Labels from the names of files and folders."""

import re
from collections import Counter
from pathlib import PurePosixPath
from string import digits

from handwave_host.recordings.importing.sources import Source
from handwave_host.take import tidy

_SAYS_NOTHING = re.compile(
    r"(?:(?:raw|dataset|data|take|sample|recording|record|rec|log|export|output|capture|file|imu"
    r"|mpu|sensor|serial|putty|teraterm|coolterm|trial|session|untitled|training|testing|test"
    r"|csv|json|download|desktop|document|tmp|temp)s?|[\W\d_])*+"
    r"|\..*|tmp\.?\w{6,10}",  # hidden and temporary folders
    re.IGNORECASE,
)
_SUFFIX = re.compile(r"[ _:-]++\(?\d.*")
_DATE = re.compile(r"[\d_ .-]{6,}")
_MOMENT = r"\d{4}-\d\d-\d\d(?:[T _-]\d\d[:._-]\d\d(?:[:._-]\d\d)?)?|\d\d:\d\d(?::\d\d)?"
_DATED = re.compile(rf"^(?:{_MOMENT})[ _-]*|[ _-]*+(?:MetaWear_|{_MOMENT}).*")


def label_by_name(sources: list[Source], choices: list[str | None]) -> list[tuple[str, str]]:
    """Each recording's label, and where it came from. A choice is `name`, `folder` or None."""
    names = _Names(sources)
    labels = []
    for source, choice in zip(sources, choices, strict=True):
        if (choice or names.likelier(source)) == "folder":
            label, origin = _folder_label(source), "from the folder's name"
        else:
            label, origin = names.file_label(source), "from the name"
            if choice:  # then even a name such as data.csv counts
                label = label or source.path.name.split(".")[0]
        labels.append((tidy(label), origin if label else "give one with --label"))
    return labels


class _Names:
    """What a name means depends on the other names of the same import."""

    def __init__(self, sources: list[Source]) -> None:
        folders = {(source.root, _folder(source.path)) for source in sources}
        self._subfolders = Counter(root for root, folder in folders if root in folder.parents)
        self._has_several_folders = len({folder for _, folder in folders}) > 1
        self._unnumbered = Counter(_stem(source.path).rstrip(digits) for source in sources)

    def likelier(self, source: Source) -> str:
        """`name` or `folder`, whichever is likelier to be the label."""
        folder, label = _folder(source.path), _folder_label(source)
        is_subfolder = source.root in folder.parents
        if self.file_label(source):
            has_siblings = is_subfolder and self._subfolders[source.root] > 1
            return "folder" if has_siblings and label else "name"
        is_meant = is_subfolder or folder == source.root or self._has_several_folders
        says_something = label.isdigit() or not _SAYS_NOTHING.fullmatch(label)
        return "folder" if is_meant and says_something else "name"

    def file_label(self, source: Source) -> str:
        """`circle` of circle.4f2a.csv, circle_01.csv, and of circle1.csv beside circle2.csv."""
        name = _stem(source.path)
        if _SAYS_NOTHING.fullmatch(name):
            return ""
        if _undated(source.path).count(".") > 1:  # as Edge Impulse names files: all is the label
            return name
        unnumbered = name.rstrip(digits)
        name = _SUFFIX.sub("", name)
        if self._unnumbered[unnumbered] > 1 and name.startswith(unnumbered):
            name = unnumbered
        return "" if _SAYS_NOTHING.fullmatch(name) else name


def _folder_label(source: Source) -> str:
    name = _folder(source.path).name.removesuffix(".zip")
    return "" if _DATE.fullmatch(name) else name


def _folder(path: PurePosixPath) -> PurePosixPath:
    """The file's folder, looking past a split into training and testing."""
    is_split = path.parent.name.lower() in ("training", "testing", "train", "test")
    return path.parent.parent if is_split else path.parent


def _stem(path: PurePosixPath) -> str:
    return _undated(path).split(".")[0]


def _undated(path: PurePosixPath) -> str:
    """A file's name without a date before it, and without a date after it and what follows."""
    return _DATED.sub("", path.name)
