"""The questions of `handwave label`, put to a person at a terminal."""

import shutil
import sys
from string import ascii_lowercase, ascii_uppercase

import click

from handwave.errors import HandwaveError
from handwave_host.learn.labelling.labeller import Labeller
from handwave_host.report.hand_path import Grip, grip_of
from handwave_host.report.terminal import draw_take
from handwave_host.take import BACKGROUND, DEFERRED, GIVEN, SOURCES, Take
from handwave_host.text import shown

_COMMANDS = {
    "n": "new gesture",
    "b": "background",
    "s": "skip",
    "u": "undo",
    "m": "mirror",
    "q": "stop",
}
_KEYS = "1234567890" + ascii_lowercase + ascii_uppercase
_TALLEST, _WIDEST = 18, 100  # the picture, in characters


class Questions:
    """An `Ask` that draws the take and waits for one key."""

    def __init__(self, mirrored: bool = False) -> None:
        self._mirrored = mirrored
        self._grip: Grip | None = None
        self._notice = ""

    def __call__(self, labeller: Labeller, take: Take) -> bool:
        if not (sys.stdin and sys.stdin.isatty()):
            raise HandwaveError(
                "There is no terminal to ask questions at. Run the command in one, or pass "
                "--answers with a take,label sheet."
            )
        keys = keys_for(labeller.gestures())
        while True:
            screen = self._screen(labeller, take, keys)
            click.clear()
            click.echo(screen, err=True)
            self._notice = ""
            match key := _key():
                case "q":
                    return False
                case "m":
                    self._mirrored = not self._mirrored
                case "s":
                    labeller.skip(take)
                    return True
                case "u" if labeller.undo():
                    return True
                case "u":
                    self._notice = "There is nothing to undo."
                case _:
                    label = _typed() if key == "n" else (keys | {"b": BACKGROUND}).get(key, "")
                    if self._answer(labeller, take, label):
                        return True

    def _answer(self, labeller: Labeller, take: Take, label: str) -> bool:
        if not label:
            return False
        try:
            labeller.answer(take, label)
        except HandwaveError as error:
            self._notice = str(error)
        return take in labeller.decisions

    def _screen(self, labeller: Labeller, take: Take, keys: dict[str, str]) -> str:
        width, height = shutil.get_terminal_size()
        self._grip = self._grip or grip_of(labeller.takes)
        of = f" of {labeller.budget}" if labeller.budget else ""
        title = click.style(f"Question {labeller.answered + 1}{of}", bold=True)
        if not self._notice and labeller.decisions:
            last, label = next(reversed(labeller.decisions.items()))
            self._notice = f"Last: {last.name} is {label or 'skipped'}."
        above = [f"{title}   {tally(labeller)}", _caption(take), ""]
        below = ["", *_menu(keys, width), *_menu(_COMMANDS, width), shown(self._notice)]
        room = min(_TALLEST, height - len(above) - len(below) - 1)
        picture = draw_take(take, self._grip, self._mirrored, min(width - 1, _WIDEST), room)
        return "\n".join([*above, picture, *below])


def tally(labeller: Labeller) -> str:
    counts = labeller.counts()
    sources = [source for source in SOURCES if source != GIVEN or counts[GIVEN]]
    return ", ".join(f"{counts[s]:,} {'deferred' if s == DEFERRED else s}" for s in sources)


def keys_for(gestures: list[str]) -> dict[str, str]:
    """A key for each gesture while keys last. One named by a letter or a digit gets that."""
    keys: dict[str, str] = {}
    for gesture in gestures:
        wanted = [gesture, gesture.upper()] if len(gesture) == 1 and gesture in _KEYS else []
        if free := [key for key in (*wanted, *_KEYS) if key not in keys and key not in _COMMANDS]:
            keys[free[0]] = gesture
    return keys


def _key() -> str:
    try:
        return click.getchar() or "q"  # nothing comes from a terminal that was closed
    except EOFError:
        return "q"


def _typed() -> str:
    return str(click.prompt("Name (nothing to go back)", "", show_default=False, err=True)).strip()


def _caption(take: Take) -> str:
    """Such as `s#2 (ana, mon): 1.2 s at 0:07.5`."""
    who = ", ".join(filter(None, [take.user, take.session]))
    minutes, seconds = divmod(round(float(take.times_s[0]), 1), 60)
    at = f" at {minutes:.0f}:{seconds:04.1f}" if minutes or seconds or "#" in take.name else ""
    return shown(f"{take.name}{f' ({who})' if who else ''}: {take.duration_s:.1f} s{at}")


def _menu(choices: dict[str, str], width: int) -> list[str]:
    lines: list[str] = []
    for key, meaning in choices.items():
        item = f"{click.style(f'[{key}]', bold=True)} {shown(meaning)}"
        if lines and len(click.unstyle(lines[-1] + item)) + 2 < width:
            lines[-1] += f"  {item}"
        else:
            lines.append(item)
    return lines
