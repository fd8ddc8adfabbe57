"""The templates of the report and of a notebook's cards. They escape whatever users wrote."""

import functools
import html
import re

import jinja2
from markupsafe import Markup

from handwave_host import text
from handwave_host.report import summary


@functools.cache
def environment() -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.PackageLoader("handwave_host.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(
        percent=summary.percent,
        span=summary.span,
        rate=summary.rate,
        counted=text.counted,
        shown=text.shown,
        first_few=text.first_few,
        number="{:,}".format,
        with_commands=_with_commands,
    )
    return made


def _with_commands(sentence: str) -> Markup:
    """A sentence in which each `handwave` command is set as code."""
    escaped = html.escape(text.shown(sentence))
    return Markup(re.sub(r"`(handwave [^`]*)`", r"<code>\1</code>", escaped))
