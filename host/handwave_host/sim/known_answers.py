"""Rewrites the answers of the board's self-check, after a kernel's results have changed.

    python -m handwave_host.sim.known_answers

They come from CPython and the host's twin of the search, so no viper compiler has a say in them.
"""

import re
from pathlib import Path

from handwave import selfcheck
from handwave.pipeline import Pipeline
from handwave.table import Table
from handwave_host.learn.search import HostSearch


def known_answers() -> dict[str, int]:
    pipeline = Pipeline(Table(), HostSearch)
    return dict(selfcheck.answers(pipeline, HostSearch, repeating=True, mounted=True))


if __name__ == "__main__":
    source = Path(selfcheck.__file__)
    lines = "".join(f'    "{name}": 0x{value:08X},\n' for name, value in known_answers().items())
    text = re.sub(r"KNOWN = \{[^}]*\}", f"KNOWN = {{\n{lines}}}", source.read_text("utf-8"))
    source.write_text(text, "utf-8")
