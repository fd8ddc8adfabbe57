"""The command and its page, in Chromium, against the virtual board."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from handwave.errors import HandwaveError
from handwave_host.board.monitor import Notice, monitor
from handwave_host.recordings import read_takes, write_takes
from handwave_host.sim.gestures import Ongoing, make_takes
from handwave_host.studio import serving
from handwave_host.tables import load_table

MARKUP = "<b>zig</b> & 'zag'"
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture
def page():
    """A page that fails the test if a script does, or if it asks anything of another host."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The studio's browser test needs `chromium` on PATH: apt-get install chromium.")
    expect.set_options(timeout=40_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=OFFLINE).new_page()
        errors, hosts = [], set()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: hosts.add(re.split("[/:]+", request.url)[1]))
        yield page
        assert (errors, hosts) == ([], {"127.0.0.1"})


@pytest.fixture
def start(folder):
    """`start(http_port)` runs `handwave studio`, and returns the process and its address."""
    with ExitStack() as stack:

        def run(http_port=0):
            options = "--no-browser", "--http-port", str(http_port)
            command = [sys.executable, "-m", "handwave_host", "studio", folder, *options]
            studio = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            stack.callback(studio.terminate)
            return studio, studio.stdout.readline().decode().strip()

        yield run


def go(page, step):
    page.get_by_role("navigation").get_by_role("link", name=step).click()


def perform(page, motion):
    expect(page.locator("#perform")).to_have_attribute("aria-disabled", "false")
    page.select_option("#motion", motion)
    page.click("#perform")
    expect(page.locator("#perform")).to_have_attribute("aria-disabled", "true")


def cards(page, label):
    return page.get_by_role("region", name=label, exact=True).locator(".card")


def type_name(page, name):
    page.get_by_role("dialog").get_by_label("Gesture").fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()


@pytest.mark.usefixtures("interpreter")
def test_the_five_steps(page, start, folder, tmp_path):
    studio, address = start()
    page.goto(address)

    page.get_by_label("Connect: Virtual board").click()
    expect(page.locator("#checks")).to_contain_text("MPU6050, ID 0x68")
    page.get_by_role("link", name="Record a gesture").click()

    expect(page.get_by_text("No takes yet").last).to_be_visible()
    page.get_by_label("Gesture's name").fill("circle")
    page.keyboard.press("Enter")
    for count in (1, 2):
        expect(page.locator("#cue b")).to_have_text("Go")
        perform(page, "circle")
        expect(cards(page, "circle").locator("svg.path")).to_have_count(count)
    page.get_by_role("button", name="Stop").click()
    cards(page, "circle").first.press("Delete")
    expect(cards(page, "circle")).to_have_count(1)
    page.keyboard.press("Control+z")
    expect(cards(page, "circle")).to_have_count(2)

    pile = make_takes(["circle", "zigzag", Ongoing("shake", 5)], 4)
    write_takes(tmp_path / "pile.csv", [replace(take, label="") for take in pile])
    page.set_input_files("#files", tmp_path / "pile.csv")
    expect(page.get_by_role("dialog")).to_contain_text("Imported 12 takes")
    page.keyboard.press("Enter")

    go(page, "Label")
    for asked in range(7):
        expect(page.get_by_role("heading", name=f"Question {asked + 1}:")).to_be_visible()
        name = page.locator(".question small").inner_text().split("-")[0].replace("zigzag", MARKUP)
        known = page.locator(".answers").get_by_role("button", name=name, exact=True)
        if known.count():
            page.keyboard.press(known.get_attribute("aria-keyshortcuts"))
        else:
            page.keyboard.press("n")
            type_name(page, name)
        expect(page.locator(".tally")).to_contain_text(f"{asked + 1} answered")
        if page.locator(".tally").get_by_text("0 deferred", exact=True).count():
            break
    page.reload()
    page.get_by_role("button", name="Save labels and train").click()

    expect(page.locator(".gesture b.clip")).to_have_text([MARKUP, "circle", "shake"])
    expect(page.get_by_role("checkbox").last).to_be_checked()
    page.get_by_role("link", name="Try it").click()

    perform(page, "star")
    expect(page.locator(".verdict h2")).to_have_text("Refused")
    page.get_by_label("Keep this motion as a take of circle").click()
    expect(page.locator("#verdict")).to_contain_text("Kept as a take of “circle”")
    go(page, "Record")
    cards(page, "circle").filter(has_text="circle-3").press("r")
    type_name(page, "star")
    go(page, "Train")
    expect(page.locator(".gesture")).to_have_count(4)
    expect(page.locator(".figures")).to_contain_text(re.compile(r"accuracy\d+(\.\d)? %"))
    go(page, "Try")
    perform(page, "shake")
    expect(page.locator(".verdict")).to_contain_text(re.compile(r"shakeRepeating: \d+ strokes"))

    page.get_by_role("button", name="Deploy").click()
    expect(page.locator("#deployment")).to_contain_text("Deployed and verified")
    expect(page.locator("#deployment pre")).to_contain_text(repr(MARKUP))
    heard = monitor(page.locator("#deployment code").inner_text().split()[-1], seconds=30)
    next(heard)
    perform(page, "zigzag")
    labels = (event["label"] for event in heard if not isinstance(event, Notice))
    assert MARKUP in labels
    heard.close()

    studio.terminate()
    assert studio.wait(30) == 0
    assert not list(folder.glob("*.edits"))
    assert set(load_table(folder / "gestures.hwt").labels) == {"circle", "star", "shake", MARKUP}


def test_a_killed_studio_loses_nothing_and_its_page_goes_on(page, start, folder, takes):
    write_takes(folder / "takes.csv", takes)
    studio, address = start()
    page.goto(f"{address}#record")
    cards(page, "circle").first.press("Delete")
    expect(cards(page, "circle")).to_have_count(3)
    studio.kill()
    expect(page.locator("#banners")).to_contain_text("The studio has stopped")

    start(address.rstrip("/").rpartition(":")[2])
    expect(page.locator("#banners")).not_to_contain_text("The studio has stopped")
    cards(page, "zigzag").first.press("Delete")
    expect(page.locator("#take-count")).to_have_text("6 takes")
    assert len(read_takes(folder)) == 6


def test_it_listens_on_loopback_and_names_a_busy_port(folder):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with pytest.raises(HandwaveError, match="--http-port"), serving(folder, http_port=port):
            pass
    with serving(folder, http_port=0) as studio:
        assert studio.address.startswith("http://127.0.0.1:")
