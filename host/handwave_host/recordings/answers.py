"""The answer sheet: a label for each take, typed beforehand."""

from pathlib import Path

from handwave.errors import HandwaveError
from handwave_host.files import PathLike
from handwave_host.recordings.sheet import LINE, quoted, read_sheet
from handwave_host.take import tidy


def read_answers(path: PathLike) -> dict[str, str]:
    """The label of each take in a `take,label` sheet. A take with an empty label is left out."""
    sheet = read_sheet(Path(path), ("take", "label"), "Start the sheet with the line take,label.")
    columns = sheet.columns("take", "label")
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
