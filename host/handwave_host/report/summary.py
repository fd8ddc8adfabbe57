"""An evaluation in words: for the terminal, and sentence by sentence for the page."""

import math
from collections.abc import Iterator

from handwave_host.learn.evaluation import Evaluation
from handwave_host.learn.evaluation.folds import GROUPS
from handwave_host.learn.evaluation.results import Background
from handwave_host.take import ONE_SHOT
from handwave_host.text import counted, listed, shown

_HELD_OUT = {
    "people": "whole people",
    "sessions": "whole sessions",
    "recordings": "whole recordings",
    "takes": "single takes",
    "parts": "parts of one long take",
}
_LEFT_OUT = {
    "duplicate": "duplicated",
    "unusable": "without a gesture",
    "single": "alone under a label",
    "unlabelled": "without a label",
}
_MOST_LISTED = 20


def percent(share: float, places: int = 1) -> str:
    """Only all is 100 %, and only none is 0 %."""
    step = 10.0**-places
    value = min(max(100 * share, step), 100 - step) if 0 < share < 1 else 100 * share
    return f"{value:.{places if 0 < share < 1 else 0}f} %"


def span(interval: tuple[float, float]) -> str:
    low, high = (round(100 * end, 6) for end in interval)
    return f"{math.floor(low)} to {math.ceil(high)} %"


def rate(per_hour: float) -> str:
    return f"{per_hour:,.{1 if 0 < per_hour < 10 else 0}f}"


def method(found: Evaluation) -> Iterator[str]:
    """What was held out, and what was not scored."""
    level = found.split.level
    yield (
        f"Held out {_HELD_OUT[level]} in {len(found.split.folds)} folds, so each take was tested "
        "on a table that had not seen it."
    )
    if level not in GROUPS:
        yield "Expect less on another day: the takes do not name several people or sessions."
    for other, words in _HELD_OUT.items():
        labels = [f"“{label}”" for label in found.gestures if found.split.levels[label] == other]
        if labels and other != level:
            yield f"For {', '.join(labels)}, {words} were held out instead."
    largest = max((score.takes for _, score in found.groups), default=0) / found.score.takes
    if largest > 2 / 3:
        yield (
            f"One fold held out {percent(largest, 0)} of the takes and had few to learn from, "
            "so the estimate is on the low side."
        )
    if found.left_out:
        counts = [f"{counted(n, 'take')} {_LEFT_OUT[why]}" for why, n in found.left_out.items()]
        yield f"Not scored: {'; '.join(counts)}."
    if found.inferred:
        yield (
            f"This holds if the {counted(found.inferred, 'inferred label')} can be trusted. They "
            "were inferred from the same likenesses, so the estimate is on the high side."
        )
    if unscored := [f"“{label}”" for label in found.unscored]:
        yield f"Too few takes to score: {', '.join(unscored)}."


def outcomes(found: Evaluation) -> str:
    score = found.score
    unnoticed = f", of which the board did not even notice {score.missed:,}" if score.missed else ""
    return f"Right {score.right:,}, wrong {score.wrong:,}, refused {score.refused:,}{unnoticed}."


def nearest(found: Evaluation) -> str:
    share = percent(found.score.nearest / found.score.takes)
    return f"If a button marked each take, the nearest gesture would be right for {share}."


def strictness(found: Evaluation) -> list[dict[str, str | bool]]:
    """A row of words for each strictness. `used` marks the table's own."""
    rows: list[dict[str, str | bool]] = []
    for level, setting in enumerate(found.strictness):
        score, untaught, background = setting.score, setting.untaught_refused, setting.background
        rows.append(
            {
                "name": setting.name,
                "used": level == found.training.table.strictness,
                "right": percent(score.accuracy, 0),
                "wrong": percent(score.wrong / score.takes, 0),
                "untaught": "unknown" if untaught is None else percent(untaught, 0),
                "false_per_hour": rate(background.per_hour) if background else "unknown",
            }
        )
    return rows


def false_triggers(background: Background) -> str:
    minutes = 60 * background.hours
    length = f"{minutes:,.0f} min" if minutes >= 2 else f"{60 * minutes:.0f} s"
    return (
        f"{background.triggers.total():,} in {length} of background; "
        f"could be up to {rate(background.most_per_hour)} an hour"
    )


def mistakes(found: Evaluation, label: str) -> list[tuple[str, int]]:
    return [(other, n) for other, n in found.confusion[label].most_common() if other != label]


def as_text(found: Evaluation) -> str:
    parts = _headline, _gestures, _strictness, _sizes, _suspects, _advice
    sections = [part(found) for part in parts]
    return "\n\n".join(filter(None, ("\n".join(map(shown, lines)) for lines in sections)))


def _headline(found: Evaluation) -> Iterator[str]:
    score = found.score
    yield (
        f"Accuracy {percent(score.accuracy)} on {counted(score.takes, 'held-out take')}: found, "
        f"accepted and right (95 % interval: {span(found.interval)})."
    )
    yield outcomes(found)
    yield nearest(found)
    if found.background:
        per_hour = rate(found.background.per_hour)
        yield f"False triggers: {per_hour} an hour ({false_triggers(found.background)})."
    if found.untaught_refused is not None:
        yield f"Untaught gestures refused: {percent(found.untaught_refused, 0)}."
    yield from method(found)
    for names, part in found.groups:
        yield f"  {percent(part.accuracy):>7} of {part.takes:<5,} {listed(names, 3)}"


def _gestures(found: Evaluation) -> Iterator[str]:
    yield "  Takes  Accuracy  Refused  Wrong  Gesture"
    for label, score in found.gestures.items():
        kind = "" if found.kinds[label] == ONE_SHOT else f" ({found.kinds[label]})"
        taken = ", ".join(f"{other} ({count})" for other, count in mistakes(found, label))
        yield (
            f"{score.takes:7,}{percent(score.accuracy):>10}{score.refused:9,}{score.wrong:7,}  "
            f"{label}{kind}{taken and ', taken for '}{taken}"
        )


def _strictness(found: Evaluation) -> Iterator[str]:
    if not found.strictness:
        return
    takes = counted(found.strictness[0].score.takes, "take")
    yield f"Each --strictness, on {takes}, as if a button marked each:"
    yield "  Strictness   Right   Wrong  Untaught refused  False triggers an hour"
    for row in strictness(found):
        line = "  {name:10}{right:>8}{wrong:>8}{untaught:>18}{false_per_hour:>24}".format(**row)
        yield line + "  (this table)" * bool(row["used"])


def _sizes(found: Evaluation) -> Iterator[str]:
    if not found.sizes:
        return
    tried = found.sizes[0].score.takes
    sample = "a sample of " * (tried < found.score.takes)
    yield f"Other --max-templates, on {sample}{counted(tried, 'take')}, as if a button marked each:"
    yield "  Templates   Bytes  Accuracy"
    for size in found.sizes:
        yield f"{size.templates:11,}{size.table_bytes:8,}{percent(size.score.accuracy):>10}"


def _suspects(found: Evaluation) -> Iterator[str]:
    yield (
        f"{counted(len(found.suspects), 'suspect take')}:"
        if found.suspects
        else "No suspect takes."
    )
    for suspect in found.suspects[:_MOST_LISTED]:
        yield f"  {suspect.kind:<12} {suspect.take.name} (“{suspect.take.label}”): {suspect.detail}"
    if len(found.suspects) > _MOST_LISTED:
        yield f"  and {len(found.suspects) - _MOST_LISTED:,} more: --json lists them all."


def _advice(found: Evaluation) -> Iterator[str]:
    yield "What to do next:" if found.advice else "Nothing needs mending."
    yield from (f"  - {line}" for line in found.advice)
