"""Putting the firmware, a table and a program on boards."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from handwave.errors import HandwaveError
from handwave.table import Table, hwt
from handwave_host.board.connection import Connection, ConnectionLost, connect
from handwave_host.board.install import PASSWORDS_FILE, install
from handwave_host.board.install import Deployment as Deployment
from handwave_host.board.mistakes import doubts_about
from handwave_host.board.onboard.hw_paths import PROGRAM, TABLE
from handwave_host.board.passwords import passwords_for
from handwave_host.board.program import read_program, watch_start
from handwave_host.board.prompts import Say, unheard
from handwave_host.board.repl import NoPrompt
from handwave_host.board.sensor_choice import SensorChoice
from handwave_host.board.transfer import download
from handwave_host.files import PathLike
from handwave_host.tables import load_table


def deploy(
    table: Table | PathLike,
    ports: Sequence[str] = (),
    *,
    scl: int | None = None,
    sda: int | None = None,
    sensor: PathLike | None = None,
    program: PathLike | None = None,
    say: Say = unheard,
) -> list[Deployment]:
    """Install firmware and `table` on each of `ports` (default: the only board), and start them.

    Only what changed is sent. It is verified and loaded on the board before it replaces anything,
    and a power cut leaves the old firmware and table or the new. Pins or a `sensor` that are given
    are remembered on the board. A table that has changed on the board is kept there under the name
    `set_aside`.

    `program` becomes main.py, with the passwords' file beside it if it uses that. If it fails in
    its first seconds, that is an error. Without it, only a board with no program gets the starter.

    Bad files, or no board at all, raise HandwaveError. One board's failure is in its result.
    """
    table = table if isinstance(table, Table) else load_table(table)
    files = {TABLE: _table_bytes(table)}
    if program is not None:
        files[PROGRAM] = read_program(program)
        if passwords := passwords_for(Path(program), files[PROGRAM]):
            files[PASSWORDS_FILE] = passwords
    choice = SensorChoice.of(scl, sda, sensor)

    def attempt(port: str | None) -> Deployment:
        is_one_of_many = len(ports) > 1 and say is not unheard
        tell = (lambda text: say(f"{port}: {text}")) if is_one_of_many else say
        return _deploy_to(port, files, table.labels, choice, tell)

    ports = list(dict.fromkeys(ports))
    if len(ports) < 2:  # in this thread, where progress is shown and Ctrl-C arrives
        return [attempt(ports[0] if ports else None)]
    with ThreadPoolExecutor(len(ports)) as pool:
        return list(pool.map(attempt, ports))


def _deploy_to(
    port: str | None, files: dict[str, bytes], labels: list[str], choice: SensorChoice, say: Say
) -> Deployment:
    result = Deployment(port or "")
    try:
        with connect(port, say) as board:
            result.port = port or board.port
            install(board, files, choice, result)
            if PROGRAM in files or (result.own_program and TABLE in result.copied):
                source = files[PROGRAM] if PROGRAM in files else download(board, PROGRAM)
                result.notes += doubts_about(source, labels)
            _start(board, PROGRAM in files, result)
    except ConnectionLost as error:
        result.error = f"{error} It holds the old firmware and table or the new, whole."
    except NoPrompt as error:
        result.port, result.error = port or error.port, str(error)
    except HandwaveError as error:
        if not result.port:  # there is no board to give a result for
            raise
        result.error = str(error)
    return result


def _table_bytes(table: Table) -> bytes:
    if not table.has_gravity:
        raise HandwaveError(
            "This table was trained from recordings with gravity removed. An MPU6050 always reads "
            "gravity, so a board would miss most gestures. Record with `handwave record`, or "
            "import your app's acceleration with gravity (often called total or raw), and train "
            "again."
        )
    return bytes(hwt.to_bytes(table))


def _start(board: Connection, program_is_new: bool, out: Deployment) -> None:
    if not out.own_program:  # the rehearsal and the sensor's check did all that the starter does
        return
    start = watch_start(board)
    out.running = start.is_running
    if start.failure:
        text = f"Firmware and table are installed, but main.py fails at its start:\n{start.failure}"
        if program_is_new:
            raise HandwaveError(text)
        out.notes.append(text)
    elif not start.is_running:
        out.notes.append("main.py ran to its end. To go on, it must loop over the Recognizer.")
