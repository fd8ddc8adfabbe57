import time
from contextlib import ExitStack
from dataclasses import replace

import pytest

from handwave_host.sim.gestures import make_takes
from handwave_host.studio.app import make_app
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
        self.shop.folder.refresh()
        return {take["name"]: take for take in self.get("takes")["takes"]}

    def trained(self):
        self.shop.folder.refresh()
        self.shop.table.refresh()
        until(lambda: not self.get("state")["training"])
        return self.get("findings")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "wand").mkdir()
    return tmp_path / "wand"


@pytest.fixture
def open_page(folder):
    """Starts a studio on `folder`. One that is not `running` trains nothing, and never tidies up,
    as if it had been killed."""
    with ExitStack() as stack:

        def start(running=False, **options):
            shop = Workshop(folder, **options)
            if running:
                stack.enter_context(shop.running())
                until(lambda: shop.folder.was_read)
            shop.folder.refresh()
            return Page(shop)

        yield start


@pytest.fixture(scope="session")
def takes():
    """c1 to c4 are circles, and z1 to z4 zigzags."""
    made = make_takes(["circle", "zigzag"], 4)
    return [replace(take, name=take.label[0] + take.name[-1]) for take in made]
