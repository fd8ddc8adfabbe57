"""Makes the manual's two pictures: the real studio in Chromium, with the simulated hand."""

import io
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Locator, Page, expect, sync_playwright

from handwave_host.recordings import write_takes
from handwave_host.sim.gestures import make_takes
from handwave_host.studio import serving

FRAME_S = 0.12  # if a screenshot takes longer, the film runs faster than life
COLOURS = 255  # a GIF has 256, and one stands for "unchanged"
PATIENCE_S = 60


class Film:
    """Screenshots of a page. What happens between two calls is cut out."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._shots: list[bytes] = []

    def roll(self, seconds: float) -> None:
        for _ in range(round(seconds / FRAME_S)):
            due = time.monotonic() + FRAME_S
            self._shots.append(self.page.screenshot())
            time.sleep(max(0, due - time.monotonic()))

    def perform(self, motion: str, result: Locator, linger_s: float) -> None:
        """Film a gesture until its result shows, and a little longer."""
        expect(self.page.locator("#perform")).to_have_attribute("aria-disabled", "false")
        self.page.select_option("#motion", motion)
        self.page.click("#perform")
        deadline = time.monotonic() + PATIENCE_S
        while not result.count():
            if time.monotonic() > deadline:
                raise TimeoutError(f"The page never showed the result of {motion}.")
            self.roll(FRAME_S)
        self.roll(linger_s)

    def save(self, path: Path) -> None:
        """With one palette for all frames, so that each stores only what has changed."""
        shots = [Image.open(io.BytesIO(shot)).convert("RGB") for shot in self._shots]
        width, height = shots[0].size
        samples = shots[::10]
        strip = Image.new("RGB", (width, height * len(samples)))
        for row, shot in enumerate(samples):
            strip.paste(shot, (0, row * height))
        palette = strip.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1)
        first, *rest = (shot.quantize(palette=palette, dither=Image.Dither.NONE) for shot in shots)
        first.save(path, save_all=True, append_images=rest, duration=FRAME_S * 1000, loop=0)


def record(film: Film) -> None:
    page = film.page
    page.get_by_label("Gesture's name").fill("circle")
    page.keyboard.press("Enter")
    cards = page.get_by_role("region", name="circle", exact=True).locator(".card svg.path")
    for take in range(3):
        expect(page.locator("#cue b")).to_have_text("Go")
        film.perform("circle", cards.nth(take), 0.6)
    page.get_by_role("button", name="Stop").click()
    expect(page.locator('nav [href="#train"] small')).to_contain_text("%")
    page.screenshot(path=Path(__file__).with_name("studio.png"), animations="disabled")


def try_out(film: Film) -> None:
    page = film.page
    page.locator('nav [href="#train"]').click()
    expect(page.locator(".gesture")).to_have_count(3)
    expect(page.locator(".figures")).to_contain_text("%")
    page.get_by_role("link", name="Try it").click()
    for motion, verdict in ("circle", "circle"), ("zigzag", "zigzag"), ("square", "Refused"):
        film.perform(motion, page.locator(".verdict h2", has_text=verdict), 1.2)


def deploy(film: Film) -> None:
    page = film.page
    page.get_by_role("link", name="Put it to use").click()
    for label, does, value in (
        ("circle", "shows a colour", "blue"),
        ("zigzag", "presses keys", "right"),
    ):
        page.get_by_role("button", name="Add an action").click()
        row = page.locator(".action").last
        row.get_by_label("Gesture").select_option(label)
        row.get_by_label("Kind").select_option(label=does)
        row.get_by_label("Value").fill(value)
    page.get_by_label("Pixels' GPIO").fill("5")
    page.get_by_label("Count of pixels").fill("8")
    expect(page.locator("#source")).to_contain_text("count=8")
    film.roll(1.5)
    page.get_by_role("button", name="Deploy").click()
    expect(page.locator('nav [href="#deploy"] small')).to_have_text("Deployed")
    shown = page.locator("#shown")
    shown.scroll_into_view_if_needed()
    film.perform("circle", shown.get_by_title("0, 0, 255"), 1.0)
    film.perform("zigzag", shown.get_by_text("right"), 2.0)


def main() -> None:
    expect.set_options(timeout=PATIENCE_S * 1000)
    with TemporaryDirectory() as temporary, sync_playwright() as playwright:
        folder = Path(temporary, "my-wand")
        folder.mkdir()
        write_takes(folder / "takes.csv", make_takes(["zigzag", "flick"], 5))
        with serving(folder, port="virtual", http_port=0) as studio:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            film = Film(browser.new_page(viewport={"width": 1100, "height": 660}))
            film.page.goto(f"{studio.address}#record")
            expect(film.page.locator("#perform")).to_be_visible()
            for scene in record, try_out, deploy:
                scene(film)
            browser.close()
    film.save(Path(__file__).with_name("studio.gif"))


if __name__ == "__main__":
    main()
