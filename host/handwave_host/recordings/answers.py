"""The answer sheet: a label for each take, typed beforehand."""

from contextlib import suppress
from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.files import PathLike
from handwave_host.recordings.layout import TIME
from handwave_host.recordings.sheet import LINE, decode, find_header, plain, read_sheet
from handwave_host.take import tidy
from handwave_host.text import quoted

_COLUMNS = "take", "label"
_START_BYTES = 1000  # room for a title and the header


def is_answer_sheet(path: Path) -> bool:
    """One may well lie in the folder of the takes that it labels."""
    with suppress(OSError, HandwaveError), path.open("rb") as file:
        start = decode(path.name, file.read(_START_BYTES))
        # A recording whose header is damaged must not be passed over in silence.
        return TIME not in start.lower() and bool(find_header(path.name, start, _is_just_answers))
    return False


def _is_just_answers(header: list[str]) -> bool:
    return {*map(plain, header)} - {""} == {*_COLUMNS}


def read_answers(path: PathLike) -> dict[str, str]:
    """The label of each take in a `take,label` sheet. A take with an empty label is left out."""
    sheet = read_sheet(Path(path), _COLUMNS, "Start the sheet with the line take,label.")
    columns = sheet.columns(*_COLUMNS)
    answers: dict[str, str] = {}
    for block in sheet.rows():
        rows = block.select(
            take=sheet.words(columns["take"]),
            label=sheet.words(columns["label"]),
            line=LINE,
        ).unique(["take", "label"], keep="first", maintain_order=True)
        for take, text, line in rows.iter_rows():
            label = tidy(text)
            if label and answers.setdefault(take, label) != label:
                raise HandwaveError(
                    f"{path}, line {line}: take {quoted(take)} is {quoted(label)} here and "
                    f"{quoted(answers[take])} above. Keep one answer."
                )
    return answers
