from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from handwave.table import BACKGROUND, STRICTNESS, hwt
from handwave_host.cli import options
from handwave_host.text import counted, listed, shown

if TYPE_CHECKING:
    from handwave_host.learn import Training


@click.command()
@options.data
@click.option("-o", "--output", type=options.FILE, required=True, help="The table to write.")
@click.option(
    "--max-templates",
    type=click.IntRange(1),
    help="With room for every take, all are kept. [default: 8 a gesture, 512 at most]",
)
@click.option("-k", type=int, help="How many templates vote. [default: chosen from the takes]")
@click.option(
    "--metric",
    type=click.Choice(["dtw", "euclidean"]),
    default="dtw",
    show_default=True,
    help="dtw forgives uneven timing; euclidean is the exact textbook k-NN.",
)
@click.option(
    "--repeating",
    multiple=True,
    metavar="LABEL",
    help="Learn this gesture as a repeating motion, even from short takes.",
)
@click.option(
    "--one-shot",
    multiple=True,
    metavar="LABEL",
    help="Learn this gesture as done once, even from a stream that does it again and again.",
)
@click.option("--pose", multiple=True, metavar="LABEL", help="Learn this as a held posture.")
@click.option(
    "--background",
    multiple=True,
    metavar="LABEL",
    help="This label, such as idle, is no gesture but motion that must not fire.",
)
@click.option(
    "--strictness",
    type=click.Choice(STRICTNESS, case_sensitive=False),
    default="normal",
    show_default=True,
    help="How close a match must be. With off, a marked gesture always gets the nearest name.",
)
def command(data: tuple[Path, ...], output: Path, **settings: Any) -> None:
    """Make a table from files or folders of labelled recordings.

    \b
    Example:
      handwave train takes.csv -o gestures.hwt
    """
    from handwave_host.files import check_output
    from handwave_host.learn import train
    from handwave_host.recordings import require_takes
    from handwave_host.tables import save_table

    check_output(output)
    takes = require_takes(data)
    training = train(takes, **settings)
    save_table(output, training.table)
    for line in _told(training, output):
        click.echo(shown(line))
    used = [take for take in takes if take.label in training.takes]
    if 0 < len(lacking := [take.name for take in used if not take.has_gyro]) < len(used):
        click.echo(shown(f"The table ignores the gyroscope, as these lack one: {listed(lacking)}."))


def _told(training: "Training", output: Path) -> Iterator[str]:
    table = training.table
    yield (
        f"Wrote {output}: {counted(len(training.takes), 'gesture')} from "
        f"{counted(training.takes.total(), 'take')}, "
        f"{counted(table.template_count, 'template')}, "
        f"{len(hwt.to_bytes(table)):,} bytes."
    )
    for templates, kind in (table.repeating, "repeating motion"), (table.poses, "poses"):
        if labels := [x for x in training.takes if table.labels.index(x) in templates.owners]:
            yield f"Learned as {kind}: {', '.join(labels)}."
    if training.pieces:
        cut = Counter(take.label for take in training.pieces)
        counts = [f"{count:,} of “{label}”" for label, count in cut.items()]
        yield f"Cut {counted(cut.total(), 'take')} out of longer recordings: {listed(counts)}."
    if training.background:
        yield f"Used {counted(len(training.background), 'take')} as background" + (
            "." if BACKGROUND in table.labels else ", which needed no template."
        )
    if training.unlabelled:
        yield f"Skipped {counted(len(training.unlabelled), 'unlabelled take')}."
    if training.unusable:
        names = [f"{take.name} ({take.origin})" for take in training.unusable]
        why = "too short or without motion" + ", or not held still" * bool(table.poses)
        skipped = counted(len(names), "take")
        yield f"Skipped {skipped}, {why}: {listed(names)}."
    if training.set_aside:
        names = [f"{take.name} ({take.label}, like {like})" for take, like in training.set_aside]
        yield f"Set aside {counted(len(names), 'take')} that may be mislabelled: {listed(names)}."
    yield from training.advice
