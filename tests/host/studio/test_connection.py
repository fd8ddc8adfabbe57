from contextlib import closing

from handwave_host.studio import connection
from handwave_host.studio.connection import Connection


def phase(page, wanted):
    return page.until(lambda: (b := page.get("state")["board"])["phase"] == wanted and b)


def test_an_unplugged_board_is_waited_for(board, open_page):
    page = open_page(running=True, port=board.alias)
    page.post("connect", port=board.alias)
    assert {check["status"] for check in phase(page, "live")["checks"]} == {"ok"}
    page.post("record", label="circle", kind="one-shot")
    board.unplug()
    assert phase(page, "lost")["problem"]
    board.plug_in()
    phase(page, "live")
    page.until(lambda: page.get("state")["recording"]["phase"] == "ready")


def test_a_port_that_does_not_open_fails_with_the_doctors_words(open_page, tmp_path):
    port = str(tmp_path / "port")
    page = open_page(running=True, port=port)
    page.post("connect", port=port)
    assert "There is no port" in phase(page, "failed")["checks"][0]["text"]


def test_a_driver_from_the_command_line_is_checked_and_streams(board, tmp_path, until):
    source = "from random import random\ndef read(): return 1 + random() / 99, 0, 0"
    (tmp_path / "mine.py").write_text(source)
    heard = []
    with closing(Connection(heard.append, board.port, None, None, tmp_path / "mine.py")) as studio:
        studio.connect(board.port, None, None)
        until(lambda: any(burst.data for burst in heard))
        assert "driver" in [check["name"] for check in studio.status.checks]
    assert not heard[-1].has_gyro


def test_an_unforeseen_error_ends_the_wait_for_the_board(open_page, monkeypatch):
    monkeypatch.setattr(connection, "doctor", lambda *_, **__: 1 / 0)
    page = open_page(running=True, port="mine")
    page.post("connect", port="mine")
    assert "ZeroDivisionError" in phase(page, "failed")["problem"]
