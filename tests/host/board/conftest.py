import itertools
import time

import pytest

from handwave_host.board.connection import connect
from handwave_host.board.doctor import readings
from handwave_host.board.transfer import digests
from handwave_host.tables import load_table


@pytest.fixture(autouse=True)
def brief_measurement(monkeypatch):
    monkeypatch.setattr(readings, "MEASURE_MS", 500)


@pytest.fixture
def deployed(make_board, deployed_flash):
    """A board with the firmware, the table `three_gestures` and the starter program."""
    return make_board(flash=deployed_flash)


@pytest.fixture
def no_sensor_check(monkeypatch):
    """Starting the sensor is most of the time that a deployment takes."""
    monkeypatch.setattr("handwave_host.board.install._check_sensor", lambda *_: True)


@pytest.fixture
def other_table(three_gestures):
    table = load_table(three_gestures)
    table.labels[0] = "renamed"
    return table


@pytest.fixture
def files():
    """`files(board)` gives the digest of each of its files, but for those under the names `but`."""

    def read(board, but=()):
        with connect(board.alias) as remote:
            names = set(remote.call("os.listdir")).difference(but)
            return digests(remote, *(f"/{name}" for name in names))

    return read


@pytest.fixture
def fill_flash(ask):
    """`fill_flash(board, spare)` writes a file that leaves only `spare` blocks free."""
    fill = (
        "lambda spare: (f := open('big', 'w'), "
        "[f.write(bytes(4088)) for _ in range(os.statvfs('/')[3] - spare)], f.close())[2]"
    )
    return lambda board, spare: ask(board, fill, spare)


@pytest.fixture
def stall_often(monkeypatch):
    """After `stall_often()`, the clock keeps jumping by an hour, as if the computer had stalled."""
    real, looks = time.monotonic, itertools.count()
    return lambda: monkeypatch.setattr(time, "monotonic", lambda: real() + next(looks) // 50 * 3600)
