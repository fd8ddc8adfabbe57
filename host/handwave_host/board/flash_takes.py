"""Recording on a battery: the board keeps takes in its flash, to be fetched later."""

import io
import itertools
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from handwave.errors import HandwaveError
from handwave.sensors import RATE_HZ, SAMPLE_BYTES
from handwave.sensors.mounting import Mounting
from handwave_host.board import build
from handwave_host.board.connection import BoardError, Connection, connect
from handwave_host.board.imports import firmware_needed_by
from handwave_host.board.live import BoardSensor, Burst, joined
from handwave_host.board.onboard.hw_paths import STAGED_PACKAGE, TAKES
from handwave_host.board.prompts import Say, unheard
from handwave_host.board.recording import Notes, Output, Review, stream_length, warn
from handwave_host.board.sensor_choice import SensorChoice
from handwave_host.board.transfer import FLASH_S, digests, download, upload
from handwave_host.files import PathLike
from handwave_host.take import POSE, Take, new_label
from handwave_host.text import counted

SECOND_BYTES = RATE_HZ * SAMPLE_BYTES + 30
"""The flash that a second of a stream uses, with its share of the notes."""

TAKE_BYTES = 3 * SECOND_BYTES
"""The flash that a usual take uses, with the rest around its gesture."""

_RECORDER = build.ONBOARD / "hw_recorder.py"
_RESERVE = 32 * 1024  # stays free, so that main.py can be put back
_LAST_ROOM = 8 * 1024  # the longest entry may not have fitted in this


class _Entry(NamedTuple):
    """What the board's recorder has written at one time."""

    head: dict[str, Any]
    data: bytes

    def burst(self) -> Burst:
        samples = bytearray(self.data)
        Mounting(self.head["mounting"]).turn(samples, len(samples) // SAMPLE_BYTES)
        first, has_gyro = self.head.get("first", 0), self.head.get("has_gyro", True)
        return Burst(first, bytes(samples), has_gyro=has_gyro)


def record_to_flash(
    notes: Notes,
    seconds: float | None = None,
    *,
    port: str | None = None,
    scl: int | None = None,
    sda: int | None = None,
    sensor: PathLike | None = None,
    button: int | None = None,
    say: Say = unheard,
) -> int:
    """Have a board record gestures instead of running its program, until `fetch_takes`.

    With `seconds` it records a stream of that length each time it starts. Takes that are on the
    board already stay. Returns the bytes of flash that there are for more.
    """
    length = None if seconds is None else stream_length(seconds)
    if notes.kind == POSE and length is None and button is None:
        raise HandwaveError("A board cannot tell a pose from a rest by itself. Add --button PIN.")
    notes = replace(notes, label=notes.label and new_label(notes.label))
    job = {"notes": vars(notes), "length": length, "reserve": _RESERVE}
    job |= {"scl": scl, "sda": sda, "button": button}
    choice = SensorChoice.of(scl, sda, sensor)
    with connect(port, say) as board:
        next(BoardSensor(board, choice, button).bursts())  # on a battery, nobody would see it fail
        firmware = build.firmware_files(board.system.architecture)
        files = {name: firmware[name] for name in firmware_needed_by(_RECORDER)}
        files["start.py"] = _RECORDER.read_bytes()
        files["job.json"] = json.dumps(job, ensure_ascii=False).encode()
        board.call("hw_install.tidy", patience_s=FLASH_S)
        board.call("hw_recorder_setup.stop", patience_s=FLASH_S)
        try:
            upload(board, {f"{STAGED_PACKAGE}/{name}": data for name, data in files.items()})
            room = _free_bytes(board) - _RESERVE - _LAST_ROOM
            if room < _LAST_ROOM:
                raise BoardError.full_flash(board.port)
        except BoardError:
            board.call("hw_files.clear_scratch", patience_s=FLASH_S)
            raise
        board.call("hw_recorder_setup.start")
    return room


def fetch_takes(
    output: PathLike,
    *,
    port: str | None = None,
    review: Review | None = None,
    say: Say = unheard,
) -> list[Take]:
    """Add the takes in a board's flash to the file `output`, and give the board its program back.

    `review` says whether to keep a take. The board's copies are deleted once the file is written.
    A take that the file has already, from a fetch that was cut short, is not added again.
    """
    file = Output(output)
    with connect(port, say) as board:
        board.call("hw_install.tidy", patience_s=FLASH_S)
        if _free_bytes(board) < _RESERVE + _LAST_ROOM:
            say("The board's flash is full, so later motion was not recorded.")
        # Version 0.1.0 wrote a numbered file for each entry, by way of one named "part".
        paths = sorted(digests(board, TAKES).keys() - {f"{TAKES}/part"})
        found = takes_in([download(board, path) for path in paths], say)
        known = {take.id for take in file.earlier}
        kept = []
        for take in found:
            if take.id not in known:
                warn(take, say)
                if not review or review(take):
                    kept.append(take)
        kept = file.add(kept)
        board.call("hw_recorder_setup.forget_takes", patience_s=FLASH_S + len(paths))
        board.call("hw_recorder_setup.stop", patience_s=FLASH_S)
    if not found:
        raise HandwaveError(
            f"The board on {board.port} holds no takes. Record some with --to-flash, and hold "
            "still before and after each gesture."
        )
    return kept


def _free_bytes(board: Connection) -> int:
    block, free = board.call("hw_files.space", patience_s=FLASH_S)
    return int(block * free)


def takes_in(files: list[bytes], say: Say) -> list[Take]:
    """The takes in the files of a board's recorder."""
    try:
        return _takes([entry for data in files for entry in _entries(data)], say)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise HandwaveError(
            f"The recordings in {TAKES} on the board are damaged, and stay there. To give them "
            f"up, run `mpremote rm -r :{TAKES}` and fetch again."
        ) from error


def _entries(data: bytes) -> Iterator[_Entry]:
    """A head without a size, as version 0.1.0 wrote it, has the rest of its file."""
    file = io.BytesIO(data)
    while line := file.readline():
        head = json.loads(line)
        yield _Entry(head, file.read(head.get("size", -1)))


def _takes(entries: list[_Entry], say: Say) -> list[Take]:
    dropped = Counter(entry.head["dropped"] for entry in entries if "dropped" in entry.head)
    for reason, count in dropped.items():
        say(f"The board dropped {counted(count, 'gesture')}: {reason}")
    recorded = (entry for entry in entries if entry.data)
    takes = []
    # The entries of a stream belong together, and any other is a take by itself.
    for _, (first, *rest) in itertools.groupby(recorded, lambda e: e.head.get("stream", object())):
        notes = {name: first.head.get(name, "") for name in vars(Notes())}
        takes.append(replace(joined([entry.burst() for entry in (first, *rest)]), **notes))
    return takes
