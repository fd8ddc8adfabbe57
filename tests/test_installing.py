"""Handwave outside the checkout, and without what only Unix has."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

from handwave_host import write_takes
from handwave_host.sim.gestures import make_takes

ROOT = Path(__file__).parents[1]
CHECKOUT_ONLY = re.compile(r"\b(docs|examples|templates|benchmarks)/|\w\.md\b|README|`make ")
DRIVERS_CITED = """
from handwave_host.board.doctor.hardware import FOREIGN_SENSORS, drivers
for sensor in FOREIGN_SENSORS:
    if sensor.example:
        print(drivers() / sensor.example)
"""
WITHOUT_THE_EXTRA = """
import sys
sys.modules["rattler"] = None
from handwave_host.cli import main
main()
"""
WITHOUT_UNIX = """
import importlib, pkgutil, sys
# These choose a back end for each system, and the one for this system needs the modules.
import mpremote.transport_serial, serial.tools.list_ports
sys.modules.update(dict.fromkeys(["termios", "pty", "fcntl"]))

import handwave_host
from handwave_host.cli import main
for line in sys.argv[1:]:
    assert not main(line.split(), standalone_mode=False), line
for module in pkgutil.walk_packages(handwave_host.__path__, "handwave_host."):
    if not module.name.endswith(("__main__", ".cable")):
        importlib.import_module(module.name)
"""


def python(*args, cwd, **environment):
    environment = {k: v for k, v in os.environ.items() if k != "HANDWAVE_MICROPYTHON"} | environment
    done = subprocess.run(
        [sys.executable, *map(str, args)], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_plain_install_runs_the_demo_and_carries_every_file(tmp_path):
    pip = "--quiet", "--no-deps", "--no-build-isolation", "--no-index"
    python("-m", "pip", "wheel", *pip, ROOT, cwd=tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    python("-m", "pip", "install", *pip, "--target", site, wheel, cwd=tmp_path)

    outside = {"cwd": tmp_path, "PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    check = (
        "from handwave_host.board import build; print(build.SOURCE);"
        "print(len(build.firmware_files('xtensawin')) > 9);"
        "print(b'Recognizer' in build.starter_program())"
    )
    assert python("-c", check, **outside).split() == [str(site / "handwave"), "True", "True"]
    shown = python("-c", WITHOUT_THE_EXTRA, "demo", **outside)
    assert "runs on CPython" in shown
    assert "   zigzag  (distance" in shown
    for page in "studio/static/index.html", "report/templates":
        assert (site / "handwave_host" / page).exists()
    cited = python("-c", DRIVERS_CITED, **outside).splitlines()
    assert cited
    assert all(Path(path).is_file() and Path(path).is_relative_to(site) for path in cited)


def test_no_message_cites_a_file_that_only_the_checkout_has():
    for path in (*ROOT.glob("host/**/*.py"), *ROOT.glob("firmware/**/*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        # The docstring of a command is its help. Others are for readers of the source.
        is_command = path.parent.name == "commands"
        unseen = {node.value for node in nodes if isinstance(node, ast.Expr) and not is_command}
        texts = [str(n.value) for n in nodes if isinstance(n, ast.Constant) and n not in unseen]
        assert not [text for text in texts if CHECKOUT_ONLY.search(text)], path
    for path in *ROOT.glob("host/**/*.html"), *ROOT.glob("host/**/*.js"):
        assert not CHECKOUT_ONLY.search(path.read_text("utf-8")), path


def test_commands_need_no_unix_terminal(tmp_path, board):
    takes = make_takes(["circle", "flick"], 3, rate_hz=50)
    write_takes(tmp_path / "a.csv", takes)
    board.play(takes[3:], loop=True, rest_s=1.2)
    commands = (
        "import a.csv -o b.csv",
        "label b.csv --budget 0 -o c.csv",
        "train c.csv -o t.hwt",
        "inspect t.hwt",
        "classify t.hwt a.csv",
        "replay t.hwt a.csv",
        "evaluate a.csv --quick --report r.html",
        f"doctor --port {board.port}",
        f"record flick --takes 1 -o d.csv --port {board.port}",
        f"deploy t.hwt --port {board.port}",
        f"monitor --seconds 0.1 --port {board.port}",
    )
    python("-c", WITHOUT_UNIX, *commands, cwd=tmp_path)
    assert {"t.hwt", "r.html", "d.csv"} <= {path.name for path in tmp_path.iterdir()}
