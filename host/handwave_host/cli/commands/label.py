from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from handwave_host.cli import options
from handwave_host.text import counted, listed, shown

if TYPE_CHECKING:
    from handwave_host.label_files import LabelledFile

_MANY_DEFERRED = 0.2  # of the takes; so many may well hide another gesture


@click.command()
@options.data
@click.option(
    "-o", "--output", type=options.FILE, required=True, metavar="OUT.csv", help="The file to write."
)
@click.option(
    "--budget",
    type=click.IntRange(0),
    metavar="N",
    help="Ask for at most N labels; 2 or 3 a gesture are enough. [default: while questions pay]",
)
@click.option(
    "--answers",
    type=options.FILE,
    metavar="SHEET.csv",
    help="Take the answers from a take,label sheet, not from the keyboard.",
)
@click.option("--textbook", is_flag=True, help="Use ALEC as published; it needs more questions.")
@options.mirrored
def command(
    data: tuple[Path, ...],
    output: Path,
    budget: int | None,
    answers: Path | None,
    textbook: bool,
    mirrored: bool,
) -> None:
    """Label many takes by answering a few questions.

    DATA holds separate takes or long recordings, which are cut into gestures. Labels that it
    already has are used and kept. Each answer is saved at once, and the same command goes on where
    it stopped.

    \b
    Example:
      handwave label unlabelled.csv --budget 20 -o labelled.csv
    """
    from handwave_host.cli.questions import Questions
    from handwave_host.label_files import label_by
    from handwave_host.recordings import Answers

    try:
        done = label_by(data, output, answers or Questions(mirrored), budget, textbook)
    except (KeyboardInterrupt, click.Abort):
        if not answers and Answers(output).steps():
            click.echo("\nYour answers are saved. Run the same command to go on.", err=True)
        raise
    click.echo("\n".join(map(shown, _summary(done, output))))


def _summary(done: "LabelledFile", output: Path) -> list[str]:
    from handwave_host.cli.questions import tally

    labeller = done.labeller
    sizes = Counter(label for label, _ in labeller.labels().values())
    deferred = sizes.pop("", 0) - sum(not take.label for take in labeller.unusable)
    lines = [f"Wrote {output}: {tally(labeller)}."]
    lines += [f"{count:7,}  {name}" for name, count in sorted(sizes.items())]
    if copies := len(labeller.takes) - len({take.id for take in labeller.takes}):
        lines.append(f"Among these are copies of other takes, which train as one: {copies:,}.")
    lines += done.notes + labeller.warnings
    if labeller.unusable:
        lines.append(f"Too short or without motion: {counted(len(labeller.unusable), 'take')}.")
    if outvoted := labeller.outvoted():
        names = listed([take.name for take in outvoted], 10)
        lines.append(f"Labelled otherwise than their look-alikes, so worth a check: {names}.")
    if deferred > _MANY_DEFERRED * len(labeller.takes):
        more = "with a larger --budget" if labeller.answered == labeller.budget else "and go on"
        lines.append(f"The deferred takes may hold more gestures. Run this again {more}.")
    return lines
