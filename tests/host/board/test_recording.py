import errno
import os
import signal
import subprocess
import sys
import threading
from contextlib import closing, nullcontext
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from handwave.errors import HandwaveError
from handwave_host.board import recording
from handwave_host.board.connection import ConnectionLost
from handwave_host.board.live import Burst, TakeCutter, stream_samples
from handwave_host.board.recording import Notes, record, record_stream
from handwave_host.cli import main
from handwave_host.learn import classify, train
from handwave_host.recordings import read_takes, write_takes
from handwave_host.sim.gestures import make_takes
from handwave_host.tables import load_table
from handwave_host.take import COUNTS

FLICK = make_takes(["flick"], 1, seed=3, rest_s=0.1)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "takes.csv"


def test_a_stream_counts_lost_samples_and_stops_from_another_thread(board, hear, put):
    put(board, "/main.py", "print('mine')")
    stop, written = threading.Event(), board.world.flash_operations
    with closing(stream_samples(board.port, stop=stop)) as bursts:
        first = next(burst for burst in bursts if burst.data)
        assert np.linalg.norm(first.samples[0, :3]) == pytest.approx(1, abs=0.1)
        board.world.fail_at = board.world.transfers + 3
        assert next(burst.lost for burst in bursts if burst.lost) >= 10  # the sensor's restart
        threading.Timer(0.05, stop.set).start()
        assert not any(burst.lost for burst in bursts)
    assert board.world.flash_operations == written
    hear(board, "mine")


def test_takes_are_reviewed_added_and_outlive_the_cable(board, out, three_gestures):
    write_takes(out, [replace(FLICK[0], name="flick-1")])
    shown = []

    def say(text):
        if text.endswith("go."):
            board.play(FLICK, rest_s=0.4)

    def review(take):
        shown.append(take)
        if len(shown) == 2:
            board.unplug()
        return len(shown) == 2

    with pytest.raises(ConnectionLost):
        record(out, Notes("flick", "ana", "mon"), 3, port=board.port, review=review, say=say)
    _, take = read_takes(out)
    assert (take.name, take.label, take.user, take.session) == ("flick-2", "flick", "ana", "mon")
    assert np.array_equal(take.samples, shown[1].samples)
    assert classify(load_table(three_gestures), [take])[0].label == "flick"


def test_the_command_keeps_any_label_as_text(board, out):
    arguments = ["record", "=a, b", "-o", str(out), "--seconds", "0.1", "--port", board.port]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
    assert [take.label for take in read_takes(out)] == ["=a, b"]


def test_a_button_marks_a_take_without_any_motion(board, out, monkeypatch):
    feed, held = TakeCutter.feed, []

    def press_for_twenty_samples(cutter, burst):
        held.extend(burst.times_s if burst.pressed else ())
        board.world.grounded[4] = len(held) < 20 and (cutter.ready or cutter.moving)
        return feed(cutter, burst)

    monkeypatch.setattr(TakeCutter, "feed", press_for_twenty_samples)
    [take] = record(out, Notes(), 1, port=board.port, button=4)
    assert take.duration_s == pytest.approx(len(held) / 50 + 0.3, abs=0.05)


def test_a_stream_has_its_length_and_shows_its_gaps(board, out):
    said = []

    def say(text):
        said.append(text)
        board.world.fail_at = board.world.fail_at or board.world.transfers + 4

    take = record_stream(out, Notes(), 1, port=board.port, say=say)
    assert take.times_s[-1] == pytest.approx(0.98)
    assert any(text.startswith(f"Lost {50 - len(take.times_s)} samples") for text in said)


def test_a_stream_is_saved_as_far_as_it_came(board, out, until):
    def unplug_when_saved():
        until(out.exists)
        board.unplug()

    threading.Thread(target=unplug_when_saved).start()
    with pytest.raises(ConnectionLost):
        record_stream(out, Notes(), 600, port=board.port)
    assert read_takes(out)[0].duration_s > 0.9


@pytest.mark.parametrize(("how", "rows"), [(signal.SIGKILL, 90), (signal.SIGHUP, 40)])
def test_a_stream_outlives_the_end_of_its_command(board, out, until, how, rows):
    command = [sys.executable, "-m", "handwave_host", "record", "--seconds", "600", "-o", out]
    command = ["env", "--default-signal=HUP", *command]  # under nohup, it would go on recording
    with subprocess.Popen([*command, "--port", board.port], stderr=subprocess.DEVNULL) as process:
        try:
            until(lambda: out.exists() and out.read_bytes().count(b"\n") > rows)
        finally:
            process.send_signal(how)
    [take] = read_takes(out)
    assert len(take.times_s) >= rows
    assert bool(board.hard_resets) == (how == signal.SIGHUP)


class Playback:
    """A source that gives these samples, in g and °/s, as fast as they are taken."""

    def __init__(self, samples, has_gyro=True):
        data = np.round(samples * COUNTS).clip(-32768, 32767).astype(">i2")
        self._bursts = (
            Burst(at, data[at : at + 5].tobytes(), has_gyro=has_gyro)
            for at in range(0, len(data), 5)
        )

    def bursts(self):
        return self._bursts


def tilted(*stops):
    """Samples of a device that turns to each (degrees, seconds) in half a second, and stays."""
    angles = [stops[0][0]]
    for degrees, seconds in stops:
        angles += [*np.linspace(angles[-1], degrees, 25), *[degrees] * round(50 * seconds)]
    radians = np.radians(angles)
    return np.column_stack([np.sin(radians), 0 * radians, np.cos(radians), *[0 * radians] * 3])


def test_a_pose_is_taken_once_for_each_time_that_it_is_taken_up(out):
    motion = tilted((0, 5), (90, 7), (0, 0.5), (80, 3))
    notes, source = Notes("Up", kind="pose"), nullcontext(Playback(motion))
    record(out, notes, 2, source=source)
    takes = read_takes(out)
    assert [(take.label, take.kind) for take in takes] == [("Up", "pose")] * 2
    assert [take.samples[25:, 2].mean() for take in takes] == pytest.approx([0, 0.174], abs=0.01)
    assert all(np.array_equal(take.times_s, np.arange(100) / 50) for take in takes)
    assert [event.label for event in classify(train(takes).table, takes)] == ["Up", "Up"]


def test_a_repeating_gesture_is_taken_for_a_fixed_time_through_its_rests(out):
    [flick] = make_takes(["flick"], 1, seed=3, rest_s=0.5, rate_hz=50)
    rest = np.tile(flick.samples[0], (100, 1))
    nudge = rest.copy()
    nudge[:3, 0] += 0.15
    one_set = [flick.samples] * (1 + int(8 / flick.duration_s))
    source, said = Playback(np.vstack([rest, nudge, *one_set, rest, *one_set, rest])), []
    notes = Notes("a", kind="repeating")
    for take in record(out, notes, 2, source=nullcontext(source), say=said.append):
        assert np.array_equal(take.times_s, np.arange(400) / 50)
        assert np.ptp(take.samples[:50, 3:]) > 100
    first_words = " ".join(text.split()[0] for text in said)
    assert first_words == "Hold Take That Stop, Saved Take Stop, Saved"
    assert "too faint" in said[2]


def test_a_source_without_a_gyroscope_leaves_those_columns_out(out):
    source = nullcontext(Playback(tilted((0, 4)), has_gyro=False))
    take = record_stream(out, Notes(), 2.5, source=source)
    [stored] = read_takes(out)
    assert stored.samples.shape == (125, 3)
    assert (stored.name, stored.id) == (take.name, take.id)


def test_a_failed_write_ends_a_stream_and_keeps_what_came_before(out, monkeypatch):
    source = Playback(tilted((0, 30)))
    sync = os.fsync

    def fill_up(file):
        if out.exists() and out.read_bytes().count(b"\n") > 160:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(file)

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(HandwaveError, match="No space left"):
        record_stream(out, Notes(), 20.5, source=nullcontext(source))
    assert np.array_equal(read_takes(out)[0].times_s[:150], np.arange(150) / 50)


def test_clipping_is_told_of(out):
    [take] = make_takes(["flick"], 1, seed=3, rest_s=1.5, rate_hz=50)
    said, violent = [], Playback(take.samples * [1, 1, 1, 1, 12, 1])
    record(out, Notes(), 1, source=nullcontext(violent), say=said.append)
    assert any(text.startswith("Clipped") for text in said)


def test_nobody_waits_for_ever(out):
    with pytest.raises(HandwaveError, match="No gesture came in 60 s"):
        record(out, Notes(), source=nullcontext(Playback(tilted((0, 61)))))
    assert not out.exists()


def test_a_sensor_that_stays_away_ends_the_recording(board, out, monkeypatch):
    monkeypatch.setattr(recording, "_SENSOR_S", 0.1)

    def pull_the_wire(text):
        board.world.unplugged = 19

    with pytest.raises(HandwaveError, match="Check the wiring"):
        record_stream(out, Notes(), 600, port=board.port, say=pull_the_wire)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("a", "-o takes.csv"),
        ("a -o t.csv --takes 2 --seconds 3", "does not go with"),
        ("a -o t.csv --to-flash", "does not go with"),
        ("a -o t.csv --seconds nan", "Give a length"),
        ("a -o t.csv --pose --repeating", "does not go with"),
        ("-o t.csv --pose", "Name the gesture"),
        ("a --pose --to-flash", "--button"),
        ("a -o t.csv --sensor missing.py", "Cannot read missing.py"),
        ("a -o t.csv --sensor notes.csv --scl 4", "its own pins"),
        ("a -o missing/t.csv", "Cannot write"),
        ("a -o notes.csv", "notes.csv"),
    ],
)
def test_mistakes_show_before_the_board_is_touched(arguments, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.csv").write_text("my,notes\n1,2\n")
    result = CliRunner().invoke(main, ["record", *arguments.split(), "--port", "none"])
    assert result.exit_code
    assert words in result.stderr
    assert (tmp_path / "notes.csv").read_text() == "my,notes\n1,2\n"
