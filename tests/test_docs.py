"""The manual's commands and code are run as they are written, and its links followed."""

import io
import re
import shlex
import shutil
import textwrap
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from handwave_host import append_takes, load_table, replay, write_takes
from handwave_host.cli import main
from handwave_host.demo import ONE_SHOTS, REPEATING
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
    return result.output


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', prose(page)):
        file = page.parent / target if target else page
        assert file.exists(), target
        assert not anchor or anchor in anchors(file), f"{target}#{anchor}"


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
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def follow(page):
    """Run a page's commands and code in turn, and return what each printed."""
    printed = []
    for language, text in blocks(ROOT / "docs" / page, "sh", "console", "python"):
        if language == "python":
            printed.append(execute(text))
        elif language == "console":
            line, expected = text.split("\n", 1)
            assert run(shlex.split(line)[2:]) == expected
        else:
            printed += [run(shlex.split(line)[1:]) for line in re.split("&&|\n", text.strip())]
    return printed


def execute(code):
    with redirect_stdout(io.StringIO()) as printed:
        exec(code, {})
    return printed.getvalue()


def test_the_commands_page(folder):
    shown, *others = follow("commands.md")
    assert "virtual ESP32" in shown
    heard = dict.fromkeys(line.split()[0] for line in shown.splitlines() if line.startswith("   "))
    assert " ".join(heard) == "circle flick (refused: zigzag check shake"
    assert len(others) == 3
    assert all("circle" in output for output in others)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "host-api.md",
            ["zigzag\n", "[1. 1. 1.]", "circle    1.0", "", "True, True", "\nflick\n"],
        ),
        ("importing.md", ["upload"]),
        ("labelling.md", ["0 deferred", "2 gestures from 10 takes"]),
        ("evaluating.md", ["Accuracy 100 %", "Accuracy 100 %", "Wrote gestures.hwt"]),
    ],
)
def test_a_pages_examples(folder, monkeypatch, page, expected):
    def answer(labeller, take):
        labeller.answer(take, take.name.split("-")[0])
        return True

    takes = make_takes(["circle", "zigzag"], 5)
    Path("sample").mkdir()
    for name in "takes.csv", "sample/takes.csv":
        write_takes(name, takes)
    write_takes("pile.csv", [replace(take, label="") for take in takes])
    write_takes("sample/motion.csv", [make_stream([1.0, "zigzag", 1.0]).take])
    shutil.copy(ROOT / "tests/host/recordings/formats/edge_impulse_csv/circle.4f2a.csv", folder)
    monkeypatch.setattr("handwave_host.cli.questions.Questions", lambda _: answer)
    monkeypatch.setattr("builtins.input", lambda _: "circle")
    for printed, text in zip(follow(page), expected, strict=True):
        assert text in printed


def test_first_gestures(folder, board, hear):
    printed = {}
    for language, text in blocks(ROOT / "docs/first-gestures.md", "sh", "python"):
        if language == "python":
            assert "pin2.toggle()" in Path("main.py").read_text()
            Path("main.py").write_text(text)
            continue
        for _, name, *words in map(shlex.split, text.splitlines()):
            if name == "monitor":
                hear(board, "Lights on" if "--program" in words else "flick")
                words += ["--seconds", "0.5"]
            if name == "record":  # in real time, so only one gesture comes from the board
                if words[0] != "flick":
                    append_takes("takes.csv", make_takes([words[0]], 3))
                    continue
                board.play(make_takes(["flick"], 4, seed=1, rest_s=0.1), loop=True, rest_s=1.2)
            port = [] if name in ("train", "program", "evaluate") else ["--port", board.port]
            printed.setdefault(name, []).append(run([name, *words, *port]))
    assert "verified, started main.py" in printed["deploy"][0]
    assert "for 3 gestures" in printed["monitor"][0]
    assert "4 gestures from 12 takes" in printed["train"][-1]
    assert "your own main.py" in printed["deploy"][-1]
    assert Path("report.html").exists()


def test_the_starter_table_knows_its_gestures():
    script = [part for label in ONE_SHOTS for part in (1.0, label)]
    motion = make_stream([*script, 1.0, Ongoing(REPEATING, 3), 1.5], seed=5).take
    events = replay(load_table(ROOT / "templates/starter.hwt"), [motion])
    assert list(dict.fromkeys(event.label for _, event in events)) == [*ONE_SHOTS, REPEATING]
