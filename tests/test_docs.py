"""The manual's commands and code are run as they are written, and its links followed."""

import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner

from handwave_host import load_table, replay, write_takes
from handwave_host.cli import main
from handwave_host.demo import ONE_SHOTS, REPEATING, starter_takes
from handwave_host.sim.gestures import Ongoing, make_stream, make_takes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [(language, text) for language, text in found if language in languages]


def run(words):
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@each_page
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert all(f"docs/{page.name}" in PAGES[0].read_text("utf-8") for page in PAGES[1:])


@each_page
def test_every_command_line_is_understood(page):
    for line in re.findall(r"^(?: {4})?(?:\$ )?handwave ([^&\n]*)", page.read_text("utf-8"), re.M):
        name, *words = shlex.split(line, comments=True)
        main.get_command(None, name).make_context(name, words)


@each_page
def test_all_code_compiles(page):
    for _, code in blocks(page, "python"):
        compile(textwrap.dedent(code), page.name, "exec")


@pytest.fixture
def sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "sample"


def test_the_commands_page(sample):
    lines = "".join(text for _, text in blocks(ROOT / "docs/commands.md", "sh")).splitlines()
    shown, *others = [run(shlex.split(line)[1:]) for line in lines]
    assert "virtual ESP32" in shown
    heard = [line.split()[0] for line in shown.splitlines() if line.startswith("   ")]
    assert list(dict.fromkeys(heard)) == [
        "circle",
        "flick",
        "(refused:",
        "zigzag",
        "check",
        "shake",
    ]
    assert len(others) == 4
    assert all("circle" in output for output in others[1:])


def test_the_hosts_api_page(sample):
    sample.mkdir()
    write_takes(sample / "takes.csv", starter_takes())
    write_takes(sample / "motion.csv", [make_stream([1.0, "zigzag", 1.0]).take])
    expected = ["zigzag\n", "True, True", "'label': 'flick'"]
    for (_, code), text in zip(blocks(ROOT / "docs/host-api.md", "python"), expected, strict=True):
        assert text in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_first_gestures(sample, board, mpremote, hear):
    def perform(label):
        board.play(make_takes([label], 4, seed=1, rest_s=0.1), loop=True, rest_s=1.2)

    printed = {}
    for language, text in blocks(ROOT / "docs/first-gestures.md", "sh", "python"):
        if language == "python":
            Path("main.py").write_text(text)
            continue
        for tool, name, *words in map(shlex.split, text.splitlines()):
            if tool == "mpremote":
                mpremote(board, name, *words)
                hear(board, "Lights on")
                continue
            if name == "record":
                perform(words[0])
            port = [] if name in ("train", "evaluate") else ["--port", board.port]
            printed[name] = run([name, *words, *port])
    assert "flick  (distance" in printed["monitor"]
    assert "4 gestures from 12 takes" in printed["train"]
    assert "your own main.py" in printed["deploy"]
    assert Path("report.html").exists()


def test_the_starter_table_knows_its_gestures():
    script = [part for label in ONE_SHOTS for part in (1.0, label)]
    motion = make_stream([*script, 1.0, Ongoing(REPEATING, 3), 1.5], seed=5).take
    events = replay(load_table(ROOT / "templates/starter.hwt"), [motion])
    assert list(dict.fromkeys(event.label for _, event in events)) == [*ONE_SHOTS, REPEATING]
