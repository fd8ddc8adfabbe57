"""The studio's hold on one board: checked, streamed from, deployed to, and let go."""

import logging
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Any

from serial.tools.list_ports import comports

from handwave.errors import HandwaveError
from handwave.table import Table
from handwave_host.board.deploy import deploy
from handwave_host.board.doctor import doctor
from handwave_host.board.live import Burst, stream_samples
from handwave_host.board.ports import board_ports
from handwave_host.board.serial_lines import serial_sensor
from handwave_host.board.unpair import unpair
from handwave_host.files import PathLike
from handwave_host.recordings.importing import Claims, OptionNeeded
from handwave_host.sim.onboard.sim_layout import AWAKE

if TYPE_CHECKING:
    from handwave_host.sim.virtual_board import VirtualBoard
    from handwave_host.studio.virtual_outputs import VirtualOutputs

VIRTUAL = "virtual"
_RETRY_S = 1.0


class Phase(StrEnum):
    OFF = auto()
    CHECKING = auto()
    FAILED = auto()
    LIVE = auto()  # samples are coming in
    LOST = auto()  # they were, and the board is waited for
    DEPLOYING = auto()
    UNPAIRING = auto()
    DEPLOYED = auto()  # the board runs its own program, and the port is free


@dataclass(frozen=True)
class Status:
    phase: Phase = Phase.OFF
    port: str = ""
    problem: str = ""
    checks: list[dict[str, Any]] = field(default_factory=list)
    deployment: dict[str, Any] | None = None
    unpaired: str = ""
    """What came of the last request to unpair."""
    baud: int | None = None
    """Only of a device that prints its samples, and so is no board to deploy to."""
    summary: tuple[str, ...] = ()
    """What was made of its lines."""
    options: tuple[str, ...] = ()
    """Those that its lines leave open, such as `--gyro-unit`."""


class Connection:
    """One job at a time has the port, in a thread. `heard` gets its bursts, and must not block."""

    def __init__(
        self,
        heard: Callable[[Burst], None],
        named: str | None,
        scl: int | None,
        sda: int | None,
        sensor: PathLike | None = None,
    ) -> None:
        self.status = Status()
        self.virtual: VirtualBoard | None = None
        self.outputs: VirtualOutputs | None = None
        self.pins = {"scl": scl, "sda": sda}
        self._heard, self._named, self._sensor = heard, named, sensor
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._job: threading.Thread | None = None
        self._boards = ExitStack()

    @property
    def driver(self) -> PathLike | None:
        """The file of `--sensor`, unless the page names pins, or has picked the virtual board in
        the place of the board that the file was written for."""
        is_meant = self.status.port != VIRTUAL or self._named == VIRTUAL
        return self._sensor if is_meant and set(self.pins.values()) == {None} else None

    def ports(self) -> list[str]:
        """All that a page may open, besides the virtual board. Likely ESP32s come first."""
        named = [self._named] if self._named and self._named != VIRTUAL else []
        usb = sorted(port.device for port in comports() if port.vid is not None)
        return list(dict.fromkeys(named + board_ports() + usb))

    def listen(self, port: str, baud: int, claims: Claims) -> None:
        """Take the samples from the lines that any device prints."""
        self._require(port)
        with self._lock:
            self._end_job()
            self._begin(Status(Phase.CHECKING, port, baud=baud), lambda: self._listen(baud, claims))

    def connect(self, port: str, scl: int | None, sda: int | None) -> None:
        if port != VIRTUAL:
            self._require(port)
        with self._lock:
            self._end_job()
            self.pins = {"scl": scl, "sda": sda}
            self._begin(Status(Phase.CHECKING, port), self._check)

    def resume(self) -> None:
        with self._lock:
            if self.status.phase == Phase.DEPLOYED:
                self._end_job()
                self._begin(replace(self.status, phase=Phase.CHECKING), self._stream)

    def deploy(self, table: Table, program: PathLike | None, versions: dict[str, Any]) -> None:
        """`versions` go into the result, for the page to tell what has changed since."""
        with self._lock:
            self._take_board()
            status = replace(
                self.status, phase=Phase.DEPLOYING, problem="", deployment=None, unpaired=""
            )
            self._begin(status, lambda: self._deploy(table, program, versions))

    def unpair(self) -> None:
        with self._lock:
            self._take_board()
            was_running = self.status.phase == Phase.DEPLOYED
            status = replace(self.status, phase=Phase.UNPAIRING, problem="", unpaired="")
            self._begin(status, lambda: self._unpair(was_running))

    def disconnect(self) -> None:
        with self._lock:
            self._end_job()
            self.status = Status()

    def close(self) -> None:
        self.disconnect()
        self._boards.close()

    def _require(self, port: str) -> None:
        if port not in self.ports():
            raise HandwaveError(f"There is no board on {port}. Plug it in, or choose another.")

    def _take_board(self) -> None:
        if self.status.baud or self.status.phase not in (Phase.LIVE, Phase.DEPLOYED, Phase.FAILED):
            raise HandwaveError("No board with MicroPython is ready. Connect one first.")
        self._end_job()

    def _begin(self, status: Status, job: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                job()
            except HandwaveError as error:
                options = error.options if isinstance(error, OptionNeeded) else ()
                self._set(phase=Phase.FAILED, problem=str(error), options=options)
            except Exception as error:  # else the page would wait for this job for ever
                logging.getLogger(__name__).exception("The work with the board failed")
                problem = f"That failed with {error!r}. The terminal has the details."
                self._set(phase=Phase.FAILED, problem=problem)

        self.status = status
        self._stop.clear()
        self._job = threading.Thread(target=guarded, name="board", daemon=True)
        self._job.start()

    def _end_job(self) -> None:
        self._stop.set()
        if self._job:
            self._job.join()

    def _set(self, **changes: Any) -> None:
        self.status = replace(self.status, **changes)

    def _say(self, advice: str) -> None:
        """Such as that a sleeping board needs its reset button pressed."""
        self._set(problem=advice)

    def _device(self) -> str:
        if self.status.port != VIRTUAL:
            return self.status.port
        if not self.virtual:
            from handwave_host.sim.virtual_board import VirtualBoard

            self.virtual = self._boards.enter_context(VirtualBoard())
        if self.virtual.world.power != AWAKE:
            self.virtual.reset()  # as the person would be asked to
        return self.virtual.alias

    def _check(self) -> None:
        scl, sda, sensor = self.pins["scl"], self.pins["sda"], self.driver
        checks = doctor(
            self._device(), scl=scl, sda=sda, sensor=sensor, say=self._say, stop=self._stop
        )
        self._set(problem="", checks=[asdict(check) for check in checks])
        if any(check.status == "failed" for check in checks):
            self._set(phase=Phase.FAILED)
        else:
            self._stream()

    def _stream(self) -> None:
        """On the pins that `doctor` found, which the board remembers."""

        def once() -> None:
            with closing(stream_samples(self._device(), stop=self._stop, say=self._say)) as bursts:
                self._pass_on(bursts)

        self._keep_up(once)

    def _listen(self, baud: int, claims: Claims) -> None:
        def once() -> None:
            port = self.status.port
            with serial_sensor(port, claims, baud=baud, say=self._say, stop=self._stop) as sensor:
                self._set(summary=tuple(sensor.summary))
                self._pass_on(sensor.bursts())

        try:
            once()
        except HandwaveError:
            if self.status.phase != Phase.LIVE:  # it never worked, so waiting will not help
                raise
        self._keep_up(once)

    def _pass_on(self, bursts: Iterable[Burst]) -> None:
        for burst in bursts:
            self._set(phase=Phase.LIVE, problem=burst.problem or "")
            self._heard(burst)

    def _keep_up(self, stream: Callable[[], None]) -> None:
        while not self._stop.is_set():
            try:
                stream()
            except HandwaveError as error:
                self._set(phase=Phase.LOST, problem=str(error))
                self._stop.wait(_RETRY_S)

    def _deploy(self, table: Table, program: PathLike | None, versions: dict[str, Any]) -> None:
        if self.virtual and self.status.port == VIRTUAL:
            from handwave_host.studio.virtual_outputs import VirtualOutputs

            self.outputs = VirtualOutputs(self.virtual)
        [result] = deploy(table, [self._device()], program=program, say=self._say)
        self._set(problem="", deployment=asdict(result) | versions)
        self._go_on(is_running=not result.error)

    def _unpair(self, was_running: bool) -> None:
        had_one = unpair(self._device(), say=self._say)
        done = "The keyboard has forgotten its host. Remove it there too, and then pair anew."
        self._set(problem="", unpaired=done if had_one else "The keyboard had no host to forget.")
        self._go_on(was_running)

    def _go_on(self, is_running: bool) -> None:
        if is_running:
            self._set(phase=Phase.DEPLOYED)  # streaming would stop its program
        else:
            self._stream()
