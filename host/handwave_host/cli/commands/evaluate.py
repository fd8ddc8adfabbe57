import json
from pathlib import Path
from typing import Any

import click

from handwave_host.cli import options
from handwave_host.cli.commands import train


def share(text: str) -> float:
    """Reading 0.9 as 0.9 % would let every table pass."""
    try:
        number = float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise click.BadParameter(f"{text!r} is not an accuracy. Give one such as 90 or 0.9.")
    return number / 100 if number > 1 or "%" in text else number


@click.command(params=[p for p in train.command.params if p.name not in ("data", "output")])
@options.data
@click.option("--report", type=options.FILE, metavar="OUT.html", help="Also write a page to read.")
@click.option(
    "--min-accuracy",
    type=share,
    metavar="PERCENT",
    help="Fail if the accuracy is lower: 90, 90% or 0.9. A refused take counts as a miss.",
)
@click.option(
    "--quick", is_flag=True, help="Do not try untaught gestures, or other strictnesses and sizes."
)
@options.mirrored
@options.as_json
def command(
    data: tuple[Path, ...],
    report: Path | None,
    min_accuracy: float | None,
    mirrored: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Estimate accuracy on new takes, and say how to improve it.

    Whole people or sessions are held out where DATA names them. Give the same options as you
    give to train.

    \b
    Examples:
      handwave evaluate takes.csv --report report.html
      handwave evaluate takes.csv --min-accuracy 90 && handwave train takes.csv -o gestures.hwt
    """
    from handwave_host.files import check_output
    from handwave_host.learn.evaluation import evaluate
    from handwave_host.recordings import find_files, require_takes
    from handwave_host.report.summary import as_text, percent

    if report:
        from handwave_host.report import page  # slow to import

        check_output(report, find_files(data))
        page.refuse_other_than_page(report)
    found = evaluate(require_takes(data), **settings)
    click.echo(json.dumps(found.as_dict()) if as_json else as_text(found))
    if report:
        page.write_report(report, found, ", ".join(path.resolve().name for path in data), mirrored)
        click.echo(f"Wrote {report}.", err=True)
    if min_accuracy is not None and found.score.accuracy < min_accuracy - 1e-9:
        raise click.ClickException(
            f"The accuracy, {percent(found.score.accuracy, 2)}, is below the minimum of "
            f"{100 * min_accuracy:g} %. Follow the advice, and evaluate again."
        )
    if min_accuracy and found.unscored:
        raise click.ClickException(
            f"The accuracy of {', '.join(map(repr, found.unscored))} is unknown, so the minimum "
            "cannot be checked. Record at least 3 takes of each gesture."
        )
