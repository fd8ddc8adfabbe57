"""What the deployed firmware and table cost on a board, by its own clock."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from handwave.errors import HandwaveError
from handwave.sensors import RATE_HZ
from handwave_host.board.connection import connect
from handwave_host.board.monitor import require_deployment
from handwave_host.board.onboard.hw_paths import TABLE
from handwave_host.board.prompts import Say, unheard
from handwave_host.board.sensor_choice import SensorChoice
from handwave_host.files import PathLike
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.take import Take

_ESP32S = ("xtensawin", "rv32imc")


@dataclass(frozen=True)
class Figures:
    """The times for a gesture are None if the table names none, having only repeating ones."""

    machine: str
    release: str
    is_esp32: bool
    """False on the virtual board, whose figures are those of the computer."""
    clock_mhz: int
    templates: int
    start_ms: float
    read_us: float
    """To fetch a sample from the sensor."""
    sample_us: float
    """To process one."""
    gesture_ms: float | None
    """From a gesture's last burst of samples to its label: the median."""
    slowest_gesture_ms: float | None
    load_percent: float
    """Of the processor, between gestures."""
    ram_bytes: int
    free_bytes: int


def bench(
    takes: Sequence[Take],
    port: str | None = None,
    *,
    scl: int | None = None,
    sda: int | None = None,
    sensor: PathLike | None = None,
    say: Say = unheard,
) -> Figures:
    """Time a deployed board on `takes`, so nobody has to move it, and restart it.

    Each is a gesture with rest around it, such as `handwave_host.sim.gestures.make_takes` gives.
    """
    motions = [bytes(fifo_bytes(take)) for take in takes]
    choice = SensorChoice.of(scl, sda, sensor)
    with connect(port, say) as board:
        system = board.system
        if outdated := require_deployment(board):
            raise HandwaveError(outdated)
        choice.apply(board)
        board.start_afresh()  # so that all the RAM in use is the recogniser's
        found = board.call("hw_bench.start", TABLE, scl, sda)
        bursts = []
        for motion in motions:
            bursts += board.call("hw_bench.run", data=motion)
    if not found["read_samples"]:
        raise HandwaveError(f"The sensor on {board.port} gave no samples. Run `handwave doctor`.")
    plain = [(us, count) for us, count, named in bursts if not named]
    sample_us = sum(us for us, _ in plain) / sum(count for _, count in plain)
    read_us = found["read_us"] / found["read_samples"]
    gestures_ms = [us / 1000 for us, _, named in bursts if named]
    return Figures(
        machine=system.machine,
        release=system.release,
        is_esp32=system.architecture in _ESP32S,
        clock_mhz=found["clock_hz"] // 1_000_000,
        templates=found["templates"],
        start_ms=found["start_us"] / 1000,
        read_us=round(read_us, 1),
        sample_us=round(sample_us, 1),
        gesture_ms=median(gestures_ms) if gestures_ms else None,
        slowest_gesture_ms=max(gestures_ms, default=None),
        load_percent=round((read_us + sample_us) * RATE_HZ / 10_000, 2),
        ram_bytes=found["ram_bytes"],
        free_bytes=found["free_bytes"],
    )
