import io
import json
import os
import threading
import time
import tty
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import count

import pytest

from handwave_host.sim.gestures import make_takes
from handwave_host.studio.app import make_app
from handwave_host.studio.trainer import Stage
from handwave_host.studio.workshop import Workshop


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class Page:
    """The API, as the page calls it."""

    until = staticmethod(until)

    def __init__(self, shop):
        self.shop, self.client = shop, make_app(shop).test_client()

    def get(self, path):
        response = self.client.get(f"/api/{path}")
        assert response.status_code == 200, response.text
        return response.json

    def post(self, path, **body):
        response = self.client.post(f"/api/{path}", json=body)
        assert response.status_code == 200, response.text
        return response.json

    def refusal(self, path, **body):
        response = self.client.post(f"/api/{path}", json=body)
        assert response.status_code == 422, response.text
        return response.json["error"]

    def takes(self):
        self.shop.library.refresh()
        return {take["name"]: take for take in self.get("takes")["takes"]}

    def ids(self, *names):
        return [self.takes()[name]["id"] for name in names]

    def labels(self):
        return {name: take["label"] for name, take in self.takes().items()}

    def turn(self, path="undo"):
        """Press Undo or Redo, and return the step's words."""
        return self.post(path, step=self.get("state")[path]["id"])["step"]["told"]

    def upload(self, files, **claims):
        parts = [(io.BytesIO(data), name) for name, data in files.items()]
        response = self.client.post(
            "/api/import", data={"files": parts, "claims": json.dumps(claims)}
        )
        assert response.status_code == 200, response.text
        return response.json

    def trained(self, stages=(Stage.COMPARING, Stage.DONE)):
        """The findings, once they are of the folder as it is now."""
        self.shop.library.refresh()
        self.shop.table.refresh()
        until(lambda: self.get("state")["training"] in stages)
        return self.get("findings")


@pytest.fixture(scope="session")
def page_for():
    """`page_for(folder)` is `open_page`, for tests that manage their own folders."""
    return lambda folder: Page(Workshop(folder))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "wand").mkdir()
    return tmp_path / "wand"


@pytest.fixture
def open_page(folder):
    """Starts a studio on `folder`. One that is not `running` has no threads, and trains nothing."""
    with ExitStack() as stack:

        def start(running=False, **options):
            shop = Workshop(folder, **options)
            if running:
                stack.enter_context(shop.running())
                until(lambda: shop.library.was_read)
            else:
                shop.open_folder()
            shop.library.refresh()
            return Page(shop)

        yield start


@pytest.fixture(scope="session")
def takes():
    """c1 to c4 are circles, and z1 to z4 zigzags."""
    made = make_takes(["circle", "zigzag"], 4)
    return [replace(take, name=take.label[0] + take.name[-1]) for take in made]


@pytest.fixture
def printer():
    """The port of a sketch that prints circles, in a unit that its lines do not show.

    Ask for it before whatever opens it, so that it is closed last.
    """
    [circle] = make_takes(["circle"], 1, rest_s=2)
    rows = (circle.samples[:, :3] * 55).round().tolist()
    master, slave = os.openpty()
    tty.setraw(slave)
    os.set_blocking(master, False)
    stop = threading.Event()

    def play():
        for n in count():
            x, y, z = rows[n % len(rows)]
            with suppress(BlockingIOError):
                os.write(master, f"time_ms:{10 * n} ax:{x} ay:{y} az:{z}\n".encode())
            if n % 5 == 0 and stop.wait(0.02):
                return

    player = threading.Thread(target=play)
    player.start()
    yield os.ttyname(slave)
    stop.set()
    player.join()
    os.close(master)
    os.close(slave)
