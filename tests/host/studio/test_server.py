import socket
import threading
from urllib.parse import urlsplit

import pytest
from waitress.trigger import trigger

from handwave_host.studio import serving


def test_it_stops_cleanly_if_its_loop_wakes_before_it_is_woken(tmp_path, monkeypatch):
    pull = trigger._physical_pull

    def pull_late(self):
        pull(self)  # as the end of a request does
        for thread in threading.enumerate():
            if thread.name == "http":
                thread.join()
        pull(self)

    with serving(tmp_path, http_port=0) as studio:
        monkeypatch.setattr(trigger, "_physical_pull", pull_late)
    address = urlsplit(studio.address)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((address.hostname, address.port))
