import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from handwave_host.cli import board_options, import_options, options
from handwave_host.cli.board_options import say
from handwave_host.text import counted

if TYPE_CHECKING:
    from handwave_host.board.recording import Review
    from handwave_host.take import Take

_TAKES = 5
_BACKGROUND_S = 60
_PICTURE_COLUMNS, _PICTURE_LINES = 60, 14
_TEXT_LINES = 4  # of prompts, which must stay in sight with the picture


@click.command()
@click.argument("label", default="")
@click.option("-o", "--output", type=options.FILE, help="The CSV file to make or add to.")
@click.option("--takes", type=click.IntRange(1), help=f"How many gestures. [default: {_TAKES}]")
@click.option("--seconds", type=float, help="Record one stream of this length instead.")
@click.option("--one-shot", is_flag=True, help="The gesture happens once, however long it takes.")
@click.option(
    "--repeating", is_flag=True, help="It goes on and on: record long takes, by default one."
)
@click.option("--pose", is_flag=True, help="It is a way of holding the device still.")
@board_options.button
@click.option("--user", default="", help="Who makes the gestures.")
@click.option("--session", default="", help="A name for this sitting.")
@click.option("--to-flash", is_flag=True, help="Have the board record by itself, on a battery.")
@click.option("--fetch", is_flag=True, help="Get what the board has recorded by itself.")
@board_options.port
@board_options.sensor
@click.option("--serial", metavar="PORT", help="Record from any device that prints its samples.")
@click.option(
    "--baud", type=click.IntRange(1), default=115_200, show_default=True, help="For --serial."
)
@import_options.claims
def command(
    label: str,
    output: Path | None,
    takes: int | None,
    seconds: float | None,
    one_shot: bool,
    repeating: bool,
    pose: bool,
    button: int | None,
    user: str,
    session: str,
    to_flash: bool,
    fetch: bool,
    serial: str | None,
    baud: int,
    **board: Any,
) -> None:
    """Record takes of the gesture LABEL, or a stream of motion.

    Each take is drawn, for you to keep or redo. Where the input is no terminal, all are kept.
    The label `background` records a minute of everyday motion that must not fire.

    \b
    Example:
      handwave record circle -o takes.csv
      handwave record --seconds 120 -o pile.csv
      handwave record "face down" --pose -o takes.csv
      handwave record circle --serial /dev/ttyACM0 -o takes.csv
      handwave record circle --to-flash
      handwave record --fetch -o takes.csv
    """
    from handwave_host.board import flash_takes, recording
    from handwave_host.take import BACKGROUND, ONE_SHOT, POSE, REPEATING, STREAM_S, tidy

    _refuse_together("seconds", "takes", "button")
    _refuse_together("to_flash", "takes", "output", "fetch")
    _refuse_together("fetch", "label", "takes", "seconds", "button", "user", "session")
    _refuse_together("fetch", "one_shot", "repeating", "pose", "scl", "sda", "sensor")
    _refuse_together("pose", "one_shot", "repeating")
    _refuse_together("repeating", "one_shot")
    _refuse_together("serial", "port", "scl", "sda", "sensor", "button", "to_flash", "fetch")
    claims = {name: board.pop(name) for name in import_options.NAMES}
    if serial:
        from handwave_host.board.serial_lines import serial_sensor
        from handwave_host.recordings.importing import Claims

        board = {"source": serial_sensor(serial, Claims(**claims), baud=baud, say=say)}
    elif hints := _given(*claims, "baud"):
        raise click.UsageError(f"{hints[0]} goes only with --serial. Add that, or drop it.")
    kind = ONE_SHOT if one_shot else REPEATING if repeating else POSE if pose else ""
    notes = recording.Notes(tidy(label), user.strip(), session.strip(), kind)
    if kind and notes.label in ("", BACKGROUND):
        raise click.UsageError(f"Name the gesture, as in `handwave record NAME --{kind}`.")
    if (takes, seconds, button) == (None, None, None):
        if notes.label == BACKGROUND:
            seconds = _BACKGROUND_S
        elif repeating:
            seconds = STREAM_S
    board_options.end_cleanly_when_terminated()
    if to_flash:
        room = flash_takes.record_to_flash(notes, seconds, button=button, say=say, **board)
        _explain_flash(room // flash_takes.TAKE_BYTES, room // flash_takes.SECOND_BYTES, seconds)
        return
    if output is None:
        raise click.UsageError("Name the file to record into, as in -o takes.csv.")
    try:
        if fetch:
            review = _reviewer("d", "drop")
            kept = flash_takes.fetch_takes(output, port=board["port"], review=review, say=say)
        elif seconds is not None:
            kept = [recording.record_stream(output, notes, seconds, say=say, **board)]
        else:
            review, takes = _reviewer("r", "redo"), takes or _TAKES
            kept = recording.record(
                output, notes, takes, button=button, review=review, say=say, **board
            )
    except KeyboardInterrupt:
        left = f"What was saved is in {output}." if output.exists() else "Nothing was saved."
        left = "The takes are still on the board." if fetch else left
        raise click.ClickException(f"Stopped. {left}") from None
    click.echo(f"Added {counted(len(kept), 'take')} to {output}.")


def _given(*names: str) -> list[str]:
    """How the user typed those of these options that were typed."""
    context = click.get_current_context()
    return [
        parameter.get_error_hint(context)
        for parameter in context.command.params
        if parameter.name in names
        and context.get_parameter_source(parameter.name) == click.core.ParameterSource.COMMANDLINE
    ]


def _refuse_together(name: str, *others: str) -> None:
    if (one := _given(name)) and (rest := _given(*others)):
        raise click.UsageError(f"{one[0]} does not go with {rest[0]}. Drop one.")


def _reviewer(key: str, verb: str) -> "Review | None":
    """Draws a take and asks whether to keep it. None where nobody is there to answer."""
    from handwave_host.report.hand_path import grip_of
    from handwave_host.report.terminal import draw_take

    kept: list[Take] = []

    def review(take: "Take") -> bool:
        columns, lines = shutil.get_terminal_size()
        grip = grip_of([*kept, take])
        width, height = min(_PICTURE_COLUMNS, columns), min(_PICTURE_LINES, lines - _TEXT_LINES)
        click.echo(draw_take(take, grip, width=width, height=height), err=True)
        say(f"{take.label or 'Unlabelled'}, {take.duration_s:.1f} s.  Enter keep   {key} {verb}")
        while (answer := _key()) not in ("\r", "\n", " ", "k", "y", "n", key):
            pass
        if answer in ("n", key):
            return False
        kept.append(take)
        return True

    return review if sys.stdin.isatty() else None


def _key() -> str:
    if not (key := click.getchar()):  # the terminal was closed
        raise KeyboardInterrupt
    return key[0].lower()


def _explain_flash(room_takes: int, room_s: int, seconds: float | None) -> None:
    if seconds is None:
        what = f"each gesture, with room for about {counted(room_takes, 'take')}"
    else:
        what = f"{seconds:g} s each time it starts, with room for about {room_s:,} s"
    click.echo(
        f"The board now records {what}.\n"
        "Run it on a battery and move. Then plug it in and run\n"
        "  handwave record --fetch -o takes.csv\n"
        "which also gives the board its own program back."
    )
