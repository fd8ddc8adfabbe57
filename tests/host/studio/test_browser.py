"""The command and its page, in a browser, against the virtual board."""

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
from handwave.table import STRICTNESS
from handwave_host.board.live import Burst
from handwave_host.board.monitor import Notice, monitor
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.recordings import read_takes, write_takes
from handwave_host.sim.gestures import Ongoing, make_stream, make_takes
from handwave_host.studio import serving
from handwave_host.studio.recorder import Recorder
from handwave_host.tables import load_table

MARKUP = "<b>zig</b> & 'zag'"
PATIENCE_MS = 60_000
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def browser():
    """Chromium, or with HANDWAVE_BROWSER=firefox the Firefox on PATH."""
    name = os.environ.get("HANDWAVE_BROWSER", "chromium")
    if not (program := shutil.which(name) or shutil.which(f"{name}-browser")):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"The studio's browser tests need `{name}` on PATH: apt-get install {name}.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        if name == "firefox":  # a stock Firefox is driven through WebDriver BiDi
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=program)
        else:
            yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def page(browser):
    """A page that fails the test if a script does, or if it asks anything of another host."""
    # Firefox cannot be told which media features to pretend to.
    media = dict.fromkeys(["color_scheme", "reduced_motion", "forced_colors", "contrast"], "null")
    if browser.browser_type.name == "chromium":
        media["reduced_motion"] = "reduce"  # without a graphics card, animation takes a whole core
    page = browser.new_page(viewport={"width": 1024, "height": 700}, **media)
    page.set_default_timeout(PATIENCE_MS)
    errors, hosts = [], set()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: hosts.add(re.split("[/:]+", request.url)[1]))
    yield page
    page.close()
    assert (errors, hosts) == ([], {"127.0.0.1"})


@pytest.fixture
def visit(page, folder):
    """`visit(step)` serves the folder from this process, opens a step, and returns the workshop."""
    with ExitStack() as stack:

        def open_step(step, **options):
            studio = stack.enter_context(serving(folder, http_port=0, **options))
            page.goto(f"{studio.address}#{step}")
            return studio.workshop

        yield open_step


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
    """The step shows only after the click, and until then locators find the last step's parts."""
    link = page.get_by_role("navigation").get_by_role("link", name=step)
    link.click()
    expect(link).to_have_attribute("aria-current", "step")


def perform(page, motion):
    expect(page.locator("#perform")).to_have_attribute("aria-disabled", "false")
    page.select_option("#motion", motion)
    with page.expect_response("**/api/perform"):
        page.press("#motion", "p")


def cards(page, label):
    return page.get_by_role("region", name=label, exact=True).locator(".card")


def type_name(page, name):
    page.get_by_role("dialog").get_by_label("Gesture").fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()


@pytest.mark.usefixtures("interpreter")
def test_the_six_steps(page, start, folder, tmp_path):
    studio, address = start()
    page.goto(address)

    page.get_by_label("Connect: Virtual board").click()
    expect(page.locator("#checks")).to_contain_text("MPU6050, ID 0x68")
    page.get_by_role("link", name="Record a gesture").click()

    expect(page.get_by_text("No takes yet").last).to_be_visible()
    page.get_by_label("Gesture's name").fill("circle")
    page.keyboard.press("Enter")
    expect(page.locator("#cue b")).to_have_text("Go")
    perform(page, "circle")
    expect(cards(page, "circle").locator("svg.path")).to_have_count(1)
    page.get_by_role("button", name="Stop").click()

    unnamed = make_takes(["circle", "zigzag"], 4)
    write_takes(tmp_path / "unnamed.csv", [replace(take, label="") for take in unnamed])
    page.set_input_files("#files", tmp_path / "unnamed.csv")
    expect(page.get_by_role("dialog")).to_contain_text("Imported 8 takes")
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
        if page.locator(".tally").get_by_text("0 still unlabelled", exact=True).count():
            break
    page.reload()
    page.get_by_role("button", name="Save labels and train").click()

    expect(page.locator(".gesture b.clip")).to_have_text([MARKUP, "circle"])
    expect(page.locator(".gesture").first).to_contain_text("4 takes")
    expect(page.locator(".figures")).to_contain_text(re.compile(r"and right\d+(\.\d)? %"))
    page.get_by_role("link", name="Try it").click()

    perform(page, "circle")
    expect(page.locator(".verdict")).to_contain_text(re.compile(r"circleDistance.*\d % as strong"))
    for part in ".verdict", "#perform":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)

    page.get_by_role("link", name="Put it to use").click()
    page.get_by_role("button", name="Deploy").click()
    expect(page.locator("#deployment")).to_contain_text("Deployed and verified")
    heard = monitor(
        page.locator("#deployment code").inner_text().split()[-1], seconds=PATIENCE_MS / 1000
    )
    next(heard)
    perform(page, "zigzag")
    labels = (event["label"] for event in heard if not isinstance(event, Notice))
    assert MARKUP in labels
    heard.close()

    studio.terminate()
    assert studio.wait(PATIENCE_MS / 1000) == 0
    assert set(load_table(folder / "gestures.hwt").labels) == {"circle", MARKUP}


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
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    expect(page.locator("#take-count")).to_have_text("8 takes")


def status(page, step):
    return page.locator(f'nav [href="#{step}"] small')


def hear(shop, *script):
    data = bytes(fifo_bytes(make_stream(script, seed=5).take))
    for at in range(0, len(data), 24):
        shop.live.hear(Burst(at // 12, data[at : at + 24]))


def test_a_toast_undoes_its_own_step_and_the_keys_say_what_they_did(page, visit, folder, takes):
    write_takes(folder / "a.csv", takes[1:])
    shop = visit("record")
    cards(page, "zigzag").first.press("Delete")
    undo = page.locator("#toast").get_by_role("button", name="Undo")
    undo.hover()
    shop.library.record(takes[0], "circle")
    expect(page.locator("#undo")).to_contain_text("Recorded circle-1")
    undo.click()
    expect(page.locator("#take-count")).to_have_text("8 takes")
    go(page, "Train")
    page.keyboard.press("Control+z")
    expect(page.locator("#toast")).to_contain_text("Undone: Recorded circle-1")
    page.keyboard.press("Control+Shift+Z")
    expect(page.locator("#toast")).to_contain_text("Redone: Recorded circle-1")
    assert len(read_takes(folder)) == 8


def double_click(page, target, between):
    """With the page redrawn between the two clicks, as on a quick computer."""
    if os.environ.get("HANDWAVE_BROWSER") == "firefox":
        pytest.skip("Firefox's driver makes two single clicks of it.")
    target.hover()
    for count in 1, 2:
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        between()


def test_a_double_click_deletes_one_take_and_the_focus_stays(page, visit, folder, takes):
    write_takes(folder / "a.csv", takes)
    visit("record")
    count = page.locator("#take-count")
    double_click(
        page, page.get_by_label("Delete c4"), lambda: expect(count).to_have_text("7 takes")
    )
    expect(page.locator(".card:focus")).to_contain_text("c3")
    page.keyboard.press("Space")
    page.locator("#delete-selected").press("Enter")
    expect(page.locator(".card:focus")).to_contain_text("c2")
    assert len(read_takes(folder)) == 6
    page.keyboard.press("r")
    type_name(page, "ring")
    expect(cards(page, "ring")).to_contain_text("c2")


def test_a_double_click_answers_one_question(page, visit, folder, takes):
    write_takes(folder / "a.csv", [replace(take, label="") for take in takes])
    visit("label")
    tally, button = page.locator(".tally"), page.get_by_role("button", name="Not a gesture")
    double_click(page, button, lambda: expect(tally).to_contain_text("1 answered"))
    page.keyboard.press("u")
    expect(tally).to_contain_text("0 answered")
    expect(status(page, "label")).to_have_text("8 unlabelled")


def test_each_status_follows_the_state(page, visit, folder, takes):
    write_takes(folder / "a.csv", takes[:4])
    write_takes(folder / "b.csv", [make_stream([1.0, *["zigzag", 1.5] * 4]).take])
    (folder / "gestures.hwt").write_text("damaged")
    visit("label")
    expect(status(page, "label")).to_have_text("4 unlabelled")
    expect(status(page, "train")).to_have_text("Needs attention")
    go(page, "Try")
    expect(page.locator("#no-table")).to_contain_text("No usable table")
    go(page, "Label")
    page.get_by_role("button", name="Replace it").click()
    expect(status(page, "try")).to_have_text("Ready to try")
    page.get_by_role("button", name="New gesture").click()
    type_name(page, "zig")
    expect(status(page, "label")).to_have_text("3 unlabelled")
    go(page, "Train")
    page.get_by_role("button", name="Save labels").click()
    expect(status(page, "label")).to_have_text("All labelled")
    go(page, "Label")
    expect(page.locator(".tally")).to_contain_text("1 answered3 inferred")


def test_a_drop_asks_about_each_file_and_leads_on_past_a_bad_one(page, visit, folder, takes):
    def log(take):
        return "\n".join(["ax,ay,az", *(",".join(map(str, row[:3])) for row in take.samples)])

    texts = {"a_1.txt": log(takes[0]), "b_1.txt": log(takes[1]), "bad.csv": "\0" * 99}
    for name, text in texts.items():
        (folder.parent / name).write_text(text)
    write_takes(folder / "mine.csv", takes[4:])
    visit("record")
    page.set_input_files("#files", [folder.parent / name for name in texts])
    for name, rate in {"a_1.txt": "50", "b_1.txt": "100"}.items():
        page.get_by_role("dialog", name=name).get_by_label("Samples a second").fill(rate)
        page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="Imported 2 takes")).to_contain_text("bad.csv")
    page.keyboard.press("Enter")
    assert [round(take.rate_hz) for take in read_takes(folder / "imported.csv")] == [50, 100]
    expect(page.locator(".card .picture svg")).to_have_count(6)


def test_the_recorder_keeps_its_name_and_shows_on_every_step(page, visit, folder, takes, until):
    name = "a very long name " * 6 + "end"
    write_takes(folder / "a.csv", [replace(takes[0], label=name, name=name)])
    shop = visit("record")
    assert page.get_by_role("heading", name=name).evaluate("h => h.scrollWidth <= h.clientWidth")
    expect(page.locator(".card .clip")).to_have_attribute("title", name)
    page.get_by_label("Gesture's name").fill(name)
    for kind in "Background", "Repeating":
        page.get_by_label(kind, exact=True).check()
    expect(page.get_by_label("Gesture's name")).to_have_value(name)

    go(page, "Train")
    shop.live.record(Recorder("shake", "repeating"))
    hear(shop, 2.0, Ongoing("shake", 2))
    until(lambda: shop.live.recorder.view()["share"])
    expect(page.locator("#banners")).to_contain_text("Recording shake")
    page.locator("#banners").get_by_role("button", name="Stop").click()
    expect(page.locator("#banners")).not_to_contain_text("Recording shake")
    assert shop.live.recorder is None
    expect(page.locator("#banners")).to_contain_text("The last take was not kept")
    until(lambda: not shop.live.note)  # so a reload does not bring it back
    go(page, "Try")
    expect(page.locator("#banners")).to_be_empty()


def test_a_button_with_the_focus_keeps_its_motion_and_can_be_undone(page, visit, folder, takes):
    write_takes(folder / "a.csv", takes)
    shop = visit("try")
    keep = page.get_by_label("Keep this motion as a take of zigzag")
    keep.wait_for()
    hear(shop, 1.5, "square", 2.5)
    expect(page.locator(".verdict h2")).to_have_text("Refused")
    keep.focus()
    hear(shop, 1.5, "circle", 2.5)
    expect(page.locator(".verdict")).to_contain_text("An earlier motion")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("Recorded zigzag-1")
    expect(page.locator("#verdict")).to_contain_text("Kept as a take of “zigzag”")
    assert read_takes(folder / "takes.csv")[0].id == shop.live.attempts[-1].take.id
    page.click("#undo")
    expect(status(page, "record")).to_have_text("8 takes")


def test_a_pose_and_the_strictness_show_on_try(page, visit, folder, takes):
    poses = [replace(take, kind="pose") for take in make_takes(["face_down"], 3)]
    write_takes(folder / "a.csv", [*takes, *poses])
    shop = visit("train")
    expect(page.locator(".figures")).to_contain_text(re.compile(r"Nearest is right\d"))
    page.get_by_role("radio", name="high").check()
    expect(page.locator(".strictness tr:has(:checked)")).to_contain_text(re.compile(r"high.*\d %"))
    page.reload()
    expect(page.get_by_role("radio", name="high")).to_be_checked()
    table = load_table(folder / "gestures.hwt")
    assert STRICTNESS[table.strictness] == "high"

    go(page, "Try")
    expect(page.locator("#verdict")).to_contain_text(f"limit {table.limit(0):,}")
    expect(status(page, "train")).to_contain_text("right")
    hear(shop, 1.5, "circle", "zigzag", 1.5, "face_down", 1.0)
    expect(page.locator(".verdict")).to_contain_text("face_downYou entered this pose")
    expect(page.locator(".past .hit")).to_have_text(["face_down", "zigzag", "circle"])
    page.get_by_label("Add takes of face_down").click()
    expect(page.get_by_label("Pose", exact=True)).to_be_checked()


def test_every_step_fits_a_phone_and_a_rhythm_is_counted(page, visit, folder, takes):
    shakes = make_takes([Ongoing("shake", 5)], 2, rate_hz=50)
    unnamed = [replace(take, label="") for take in make_takes(["star"], 2)]
    write_takes(folder / "a.csv", [*takes[:3], *shakes, *unnamed])
    page.set_viewport_size({"width": 360, "height": 700})
    shop = visit("train")
    expect(page.get_by_label("Kind of shake")).to_contain_text("repeating (detected)")
    hear(shop, 1.5, Ongoing("shake", 4))
    too_wide = "all => all.filter(it => it.scrollWidth > it.clientWidth).map(it => it.outerHTML)"
    shown = {"Connect": ".wiring", "Record": ".card", "Label": ".answers", "Train": ".strictness"}
    for step, part in (shown | {"Deploy": "#gadget", "Try": ".past"}).items():
        go(page, step)
        expect(page.locator(part).first).to_be_visible()
        assert page.locator("html, .panel, .meters").evaluate_all(too_wide) == []
    expect(page.locator(".verdict")).to_contain_text(re.compile(r"shakeRepeating: \d+ strokes"))


def add_action(page, label, does, value):
    page.get_by_role("button", name="Add an action").click()
    row = page.locator(".action").last
    row.get_by_label("Gesture").select_option(label)
    row.get_by_label("Kind").select_option(label=does)
    row.get_by_label("Value").fill(value)


@pytest.mark.usefixtures("interpreter")
def test_actions_run_on_the_virtual_board_and_an_edit_that_fails_shows(page, visit, folder, takes):
    write_takes(folder / "a.csv", [*takes[:4], *(replace(t, label=MARKUP) for t in takes[4:])])
    visit("deploy", port="virtual")
    panel, deploy = page.locator("#deployment"), page.get_by_role("button", name="Deploy")
    add_action(page, MARKUP, "presses keys", "ctrl+zz")
    expect(panel).to_contain_text("There is no key 'zz'")
    page.get_by_label("Value of action 1").fill("ctrl+z")
    add_action(page, MARKUP, "toggles a pin", "2")
    add_action(page, MARKUP, "shows a colour", "blue")
    expect(panel).to_contain_text("Give the pixels' GPIO")
    page.get_by_label("Pixels' GPIO").fill("5")
    page.get_by_label("Count of pixels").fill("3")
    expect(page.locator("#source")).to_contain_text("Pixels(pin=5, count=3)")
    page.reload()
    expect(page.get_by_label("Value of action 3")).to_have_value("blue")

    deploy.click()
    expect(status(page, "deploy")).to_have_text("Deployed")
    shown = page.locator("#shown")
    expect(shown).to_contain_text("GPIO 2off")
    perform(page, "zigzag")
    expect(shown).to_contain_text(re.compile(r"GPIO 2on.*Keysctrl\+zPrinted.*<b>zig</b>", re.S))
    expect(shown.get_by_title("0, 0, 255")).to_have_count(3)

    program = folder / "main.py"
    program.write_text(edited := program.read_text().replace("for gesture", "1 / 0\nfor gesture"))
    expect(status(page, "deploy")).to_have_text("Changed since")
    deploy.click()
    expect(panel).to_contain_text(re.compile(r'"main.py", line \d+.*ZeroDivisionError', re.S))
    assert program.read_text() == edited
    page.get_by_role("button", name="Unpair").click()
    expect(panel).to_contain_text("has forgotten its host")


def test_the_form_waits_for_what_was_saved_and_lists_new_gestures(page, visit, folder, takes):
    write_takes(folder / "a.csv", takes[:4])
    page.route("**/api/program", lambda _: None)
    shop = visit("deploy")
    expect(status(page, "deploy")).to_have_text("Ready to deploy")
    expect(page.locator("#gadget")).to_be_hidden()
    page.unroute("**/api/program")  # which lets the held request through
    add_action(page, "circle", "toggles a pin", "2")
    shop.library.record(takes[4], "zigzag")
    expect(page.get_by_label("Gesture of action 1")).to_contain_text("zigzag")
    page.keyboard.type("1")
    expect(page.get_by_label("Value of action 1")).to_have_value("21")


def test_a_password_is_typed_once_and_never_shown(page, visit, folder, takes):
    write_takes(folder / "a.csv", takes)
    visit("deploy")
    page.get_by_label("Send every gesture").check()
    for name, text in {
        "MQTT broker": "hub",
        "Wi-Fi network": "n",
        "Wi-Fi password": "s3cret-w",
    }.items():
        page.get_by_label(name).fill(text)
    page.get_by_role("button", name="Write main.py").click()
    expect(page.locator("#source")).to_contain_text("Saved in the folder")
    expect(page.get_by_label("Wi-Fi password")).to_have_attribute("placeholder", "Saved")
    expect(page.get_by_label("Wi-Fi password")).to_have_value("")
    holders = [p.name for p in folder.rglob("*.*") if p.is_file() and b"s3cret" in p.read_bytes()]
    assert holders == ["passwords.json"]


def test_a_device_that_prints_lines_is_asked_about_and_records(printer, page, visit, folder):
    visit("connect", port=printer, baud=9600)
    page.get_by_label("Accelerometer's unit").fill("counts:55")
    page.get_by_role("button", name="Listen again").click()
    expect(page.locator("#checks")).to_contain_text("100 Hz")
    expect(page.locator("#checks")).not_to_contain_text("Hold still")
    page.get_by_role("link", name="Record a gesture").click()
    page.get_by_text("Person and session").click()
    for name, text in {"Person": " Ana", "Session": "mon", "Gesture's name": "circle"}.items():
        page.get_by_label(name, exact=True).fill(text)
    page.keyboard.press("Enter")
    expect(cards(page, "circle").first).to_be_visible()
    go(page, "Deploy")
    expect(page.locator("#deployment")).to_contain_text("only prints samples")
    take = read_takes(folder)[0]
    assert (take.has_gyro, take.user, take.session) == (False, "Ana", "mon")


def test_it_listens_on_loopback_makes_its_folder_and_names_a_busy_port(folder):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with pytest.raises(HandwaveError, match="--http-port"), serving(folder, http_port=port):
            pass
    with serving(folder / "new" / "wand", http_port=0) as studio:
        assert studio.address.startswith("http://127.0.0.1:")
        assert (folder / "new" / "wand").is_dir()
