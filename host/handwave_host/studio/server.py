"""Serves the studio on the loopback interface."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from waitress import wasyncore
from waitress.server import create_server

from handwave.errors import HandwaveError
from handwave_host.board.sensor_choice import SensorChoice
from handwave_host.files import MAX_BYTES, PathLike
from handwave_host.recordings.importing import Claims
from handwave_host.studio.app import make_app
from handwave_host.studio.workshop import Workshop

HOST = "127.0.0.1"
USUAL_PORT = 8642  # the same each time, so that an open page finds a restarted studio


@dataclass(frozen=True)
class Studio:
    address: str
    workshop: Workshop


@contextmanager
def serving(
    folder: PathLike = ".",
    port: str | None = None,
    http_port: int | None = None,
    *,
    scl: int | None = None,
    sda: int | None = None,
    sensor: PathLike | None = None,
    baud: int | None = None,
) -> Iterator[Studio]:
    """Serve the studio for `folder`, which is made if need be, while the `with` block lasts.

    It connects to the board on `port` at once, if one is given. With `baud`, that is any device
    that prints its samples. Without `http_port`, it listens on the usual port or else a free one.
    On leaving, the board's own program is restarted.
    """
    SensorChoice.of(scl, sda, sensor)  # a bad file shows now, and not only on the page
    Path(folder).mkdir(parents=True, exist_ok=True)
    with (
        _listen(http_port) as listener,
        Workshop(Path(folder), port, scl, sda, sensor).running() as shop,
    ):
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        channels: dict[int, Any] = {}
        server: Any = create_server(
            make_app(shop), channels, sockets=[listener], threads=8, max_request_body_size=MAX_BYTES
        )
        thread = threading.Thread(target=server.run, name="http", daemon=True)
        thread.start()
        try:
            if port and baud:
                shop.connection.listen(port, baud, Claims())
            elif port:
                shop.connection.connect(port, scl, sda)
            yield Studio("http://{}:{}/".format(*listener.getsockname()), shop)
        finally:
            _stop(server, channels, thread)


def _stop(server: Any, channels: dict[int, Any], thread: threading.Thread) -> None:
    """The loop ends when it has no channels. They are closed only then, as one of them is the
    trigger, and the loop may act on it before this thread has finished pulling it."""
    taken: dict[int, Any] = {}

    def take_channels() -> None:
        taken.update(channels)
        channels.clear()

    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(take_channels)
    thread.join()
    wasyncore.close_all(taken)


def _listen(http_port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, USUAL_PORT if http_port is None else http_port))
    except OSError as error:
        if http_port is None:
            return _listen(0)
        raise HandwaveError(
            f"Cannot listen on port {http_port}: it is in use or reserved. "
            "Choose another with --http-port."
        ) from error
