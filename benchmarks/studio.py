"""How soon the studio answers with 2,000 takes, while the virtual board streams.

The takes are simulated, or come from DATA. The label of every fifth is taken away.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any
from urllib.request import Request, urlopen

import click

from benchmarks.reporting import Benchmark, show
from handwave_host.recordings import read_takes, write_takes
from handwave_host.sim.gestures import GESTURES, make_takes
from handwave_host.studio.trainer import Stage
from handwave_host.take import Take, spaced

TAKES, SIMULATED_GESTURES = 2000, 10
_UNLABELLED_EVERY = 5
_DRAWINGS = 24  # that the page asks for at a time
_POLL_S = 0.08  # as the page does


class Page:
    """Calls the studio as its page does, and notes the seconds that each action takes."""

    def __init__(self, address: str) -> None:
        self._address = address
        self.seconds: dict[str, float] = {}
        self.polls_s: list[float] = []

    def call(self, path: str, **body: object) -> Any:
        data = json.dumps(body).encode() if body else None
        request = Request(f"{self._address}api/{path}", data, {"Content-Type": "application/json"})
        with urlopen(request) as response:
            return json.load(response)

    def wait(self, is_so: Callable[[Any], object]) -> Any:
        """Poll until the state is as wanted, and return it."""
        while True:
            began = time.perf_counter()
            state = self.call("state")
            self.polls_s.append(time.perf_counter() - began)
            if is_so(state):
                return state
            time.sleep(_POLL_S)

    def wait_for(self, *stages: Stage) -> None:
        self.wait(lambda state: state["training"] in stages)

    def change(self, what: str, path: str, **body: object) -> Any:
        """Change the takes and fetch them again. Returns the step."""
        with self.timing(what):
            step = self.call(path, **body)["step"]
            self.call("takes")
        return step

    @contextmanager
    def timing(self, what: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.seconds[what] = time.perf_counter() - began


def work_calmly(page: Page) -> None:
    with page.timing("reading the takes"):
        page.wait(lambda state: state["versions"]["takes"])
        takes = [take for take in page.call("takes")["takes"] if take["label"]]
    with page.timing(f"{_DRAWINGS} drawings, during training"):
        page.call("pictures", ids=[take["id"] for take in takes[:_DRAWINGS]])
    with page.timing("the first table"):
        page.wait_for(Stage.TESTING, Stage.COMPARING, Stage.DONE)
    with page.timing("its accuracy"):
        page.wait_for(Stage.COMPARING, Stage.DONE)
    with page.timing("the figures of each strictness"):
        page.wait_for(Stage.DONE)
    with page.timing("the first question, once it is prepared"):
        question = page.call("question?insist")["question"]
    with page.timing("an answer and the next question"):
        page.call("answer", id=question["id"], label="new")
        page.call("question?insist")
    page.change("a relabelling", "relabel", ids=[takes[0]["id"]], label="new")
    deletion = page.change("a deletion", "delete", ids=[takes[1]["id"]])
    page.change("undoing it", "undo", step=deletion["id"])
    with page.timing("the new table and its accuracy"):
        page.wait_for(Stage.COMPARING, Stage.DONE)
    page.seconds["a poll, median"] = median(page.polls_s)
    page.seconds["a poll, longest"] = max(page.polls_s)
    traces = page.call("state")["traces"]
    click.echo(f"Of {traces['count']:,} live samples, {traces['lost']} were lost.")


def ask_at_once(page: Page) -> None:
    page.wait(lambda state: state["versions"]["takes"])
    with page.timing("the first question, the moment that the takes are read"):
        page.call("question?insist")


@contextmanager
def studio_of(takes: list[Take], takes_a_file: int) -> Iterator[Page]:
    with tempfile.TemporaryDirectory() as folder:
        for first in range(0, len(takes), takes_a_file):
            write_takes(Path(folder, f"{first:04}.csv"), takes[first : first + takes_a_file])
        options = "--no-browser", "--http-port", "0", "--port", "virtual"
        command = sys.executable, "-m", "handwave_host", "studio", folder, *options
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as studio:
            try:
                assert studio.stdout
                yield Page(studio.stdout.readline().strip())
            finally:
                studio.terminate()


@click.command(cls=Benchmark, help=__doc__)
@click.argument("data", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--takes-a-file", type=click.IntRange(1), default=TAKES, show_default=True)
def main(data: tuple[Path, ...], takes_a_file: int) -> None:
    if data:
        takes = spaced(read_takes(data), TAKES)
    else:
        takes = make_takes(list(GESTURES)[:SIMULATED_GESTURES], TAKES // SIMULATED_GESTURES)
    takes[::_UNLABELLED_EVERY] = [replace(take, label="") for take in takes[::_UNLABELLED_EVERY]]
    seconds: dict[str, float] = {}
    for visit in work_calmly, ask_at_once:
        with studio_of(takes, takes_a_file) as page:
            visit(page)
            seconds |= page.seconds
    show(f"{len(takes):,} takes", {what: {"s": spent} for what, spent in seconds.items()}, 3)


if __name__ == "__main__":
    main()
