"""Recording and trying, on simulated samples fed in as the board's bursts."""

import errno
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from handwave.event import TOO_LONG
from handwave.recording.cutter import LOST
from handwave_host.board.holds import ELSEWHERE
from handwave_host.board.live import Burst
from handwave_host.learn import classify, replay, train
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.recordings import read_takes
from handwave_host.sim.gestures import Ongoing, make_stream, make_takes
from handwave_host.studio.recorder import Recorder
from handwave_host.studio.simulated_hand import SimulatedHand
from handwave_host.studio.trial import Trial
from handwave_host.tables import save_table
from handwave_host.take import Take

_BURST = 24  # bytes


def bursts(*script):
    return in_bursts(bytes(fifo_bytes(make_stream(script, seed=5).take)))


def in_bursts(data):
    return [Burst(at // 12, data[at : at + _BURST]) for at in range(0, len(data), _BURST)]


def with_gap(whole, at):
    return [*whole[:at], replace(whole[at + 5], lost=10), *whole[at + 6 :]]


def play(page, heard):
    for burst in heard:
        page.shop.live.hear(burst)
    page.shop.live.stop()
    page.shop.live.run()


def recorded(recorder, heard):
    return [take for burst in heard if not recorder.done for take in recorder.feed(burst)]


@pytest.fixture(scope="module")
def table(takes):
    return train([*takes, *make_takes([Ongoing("shake", 6)], 2)]).table


def attempts(table, heard):
    trial = Trial(table)
    return list({a.id: a for burst in heard for a in trial.feed(burst)}.values())


def test_a_gesture_that_lost_samples_is_no_take():
    recorder, heard = Recorder("circle", "one-shot"), bursts(1.5, "circle", 1.5, "circle", 1.5)
    assert len(recorded(recorder, with_gap(heard, 115))) == 1
    assert recorder.note == LOST


def test_a_repeating_take_starts_with_the_motion_and_is_no_stream():
    recorder = Recorder("shake", "repeating")
    [take] = recorded(recorder, bursts(3.0, Ongoing("shake", 10)))
    assert recorder.done
    assert 7.9 < take.duration_s <= 8
    assert take.samples[:50, :3].std(axis=0).max() > 0.2


@pytest.mark.parametrize("kind", ["one-shot", "background"])
def test_a_sensor_without_a_gyroscope_gives_takes_without_one(kind):
    heard = [replace(burst, has_gyro=False) for burst in bursts(1.5, "circle", 7.0)]
    assert [take.has_gyro for take in recorded(Recorder("x", kind), heard)] == [False]


def test_background_is_saved_piece_by_piece_and_at_the_end(open_page, folder):
    page, heard = open_page(), bursts(Ongoing("walking", 21))
    page.shop.live.record(Recorder("background", "background"))
    play(page, heard)
    saved = read_takes(folder)
    assert [take.label for take in saved] == ["background"] * 3
    assert sum(len(take.samples) for take in saved) == heard[-1].end
    assert len(page.shop.live.traces(heard[-1].end - 3)["samples"]) == 3


def test_a_take_that_is_too_short_is_not_dropped_in_silence(open_page, folder):
    page = open_page()
    page.shop.live.record(Recorder("shake", "repeating"))
    play(page, bursts(2.0, Ongoing("shake", 2)))
    assert page.takes() == {}
    assert "not kept: it needs at least 4 s" in page.get("state")["recording_note"]


def test_a_recording_that_no_page_watches_stops(open_page, monkeypatch):
    monkeypatch.setattr("handwave_host.studio.live._UNWATCHED_S", -1)
    page = open_page()
    page.shop.live.record(Recorder("circle", "one-shot"))
    monkeypatch.setattr(page.shop.live, "record", lambda _: None)  # as if the studio went on
    play(page, bursts(1.5, "circle", 1.5))
    assert page.takes() == {}
    assert "no page was open" in page.get("state")["recording_note"]


def test_a_full_disk_stops_the_recording_and_says_so(open_page, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    page = open_page()
    monkeypatch.setattr("os.fsync", full)
    page.shop.live.record(Recorder("circle", "one-shot"))
    monkeypatch.setattr(page.shop.live, "record", lambda _: None)  # as if the studio went on
    play(page, bursts(1.5, "circle", 1.5))
    state = page.get("state")
    assert (state["recording"], state["undo"], page.takes()) == (None, None, {})
    assert "was not saved" in state["problems"][0]
    assert "Free some space" in state["problems"][0]


def test_a_motion_that_was_kept_can_be_undone_and_kept_again(open_page, folder, table):
    save_table(folder / "gestures.hwt", table)
    page = open_page()
    page.shop.table.refresh()
    play(page, bursts(1.5, "square", 2.5))
    [attempt] = page.get("attempts")["attempts"]
    page.post("keep", id=attempt["id"], label="circle")
    assert "a take already" in page.refusal("keep", id=attempt["id"], label="circle")
    assert page.turn() == "Recorded circle-1"
    assert page.get("attempts")["attempts"][0]["kept"] is None
    page.post("keep", id=attempt["id"], label="square")
    assert page.labels() == {"square-1": "square"}


def test_a_trial_answers_as_replay_does_with_each_gestures_distance(table):
    script = 1.5, "circle", 1.5, "square", 1.5, Ongoing("shake", 5), 3.0
    circle, square, shake = found = attempts(table, bursts(*script))
    events = [event for _, event in replay(table, [make_stream(script, seed=5).take])]
    assert [vars(a.event) for a in found] == [vars(events[at]) for at in (0, 1, -1)]
    assert [a.event.label for a in found] == ["circle", None, "shake"]
    assert circle.distances["zigzag"] > circle.distances["circle"] == circle.event.distance
    assert 0 < shake.distances["shake"] < shake.event.limit
    assert shake.take.duration_s > 5

    taught = train([replace(square.take, label="square")]).table
    assert [a.event.label for a in attempts(taught, bursts(1.5, "square", 1.5))] == ["square"]


def test_a_slow_untaught_motion_gets_a_verdict_of_its_own(table):
    quick, star = make_stream([1.5, "circle", 1.5], seed=5).take, make_takes(["star"], 1)[0]
    rest = star.samples[:5].mean(axis=0)
    slow = replace(star, times_s=star.times_s * 3, samples=rest + (star.samples - rest) / 8)
    still = Take("still", np.arange(150) / 50, np.tile(slow.samples[-1], (150, 1)))
    first = replace(still, samples=np.tile(slow.samples[0], (150, 1)))
    data = bytes(b"".join(map(fifo_bytes, (quick, first, slow, still))))
    found = attempts(table, in_bursts(data))
    assert found[0].event.label == "circle"
    assert found[-1].take.duration_s > 2
    assert not (found[-1].event and found[-1].event.label)


def test_a_refused_tap_is_not_covered_by_another_verdict(table):
    [tap] = attempts(table, bursts(1.5, "tap", 4.0))
    assert tap.event.label is None


def test_gestures_without_a_pause_each_get_a_verdict_and_their_own_samples(table):
    script = ["circle", "zigzag", "zigzag", "circle"]
    found = attempts(table, bursts(1.5, *script, 3.0))
    assert [attempt.event.label for attempt in found] == script
    assert [min(attempt.distances, key=attempt.distances.get) for attempt in found] == script
    assert [event.nearest for event in classify(table, [a.take for a in found])] == script


def test_a_pose_is_recorded_but_not_the_rest_between_and_is_then_tried(open_page, folder, takes):
    page, recorder = open_page(), Recorder("down", "pose", "pose")
    heard = bursts(1.5, *["face_down", 1.0, "flat", 1.0] * 2)
    assert len(recorded(probe := Recorder("down", "pose"), heard)) == 2
    assert probe.note == ELSEWHERE
    page.shop.live.record(recorder)
    play(page, heard)
    assert [(take.label, take.kind) for take in read_takes(folder)] == [("down", "pose")] * 2

    trial = Trial(table := train([*takes, *read_takes(folder)]).table)
    limit, heard = table.limit(table.labels.index("down")), bursts(1.5, "face_down", 3.0)
    assert [a for burst in heard[:25] for a in trial.feed(burst)] == []
    assert trial.pose_distances["down"] > limit
    *_, last = (attempt for burst in heard[25:] for attempt in trial.feed(burst))
    assert (last.event.label, last.event.pose) == ("down", True)
    assert trial.pose_distances["down"] < limit


def test_the_way_back_from_a_pose_is_not_cued_as_a_hold():
    recorder, cues = Recorder("down", "pose"), []
    for burst in bursts(1.5, *["face_down", 1.0, "flat", 1.0] * 2):
        list(recorder.feed(burst))
        cues.append((recorder.takes, recorder.view()["phase"]))
    assert [takes for (takes, phase), _ in groupby(cues) if phase == "moving"] == [0, 1]


def test_an_unknown_rhythm_is_refused_once_and_can_be_kept_whole(table):
    [missed] = attempts(table, bursts(1.5, Ongoing("wave", 7), 3.0))
    assert (missed.event.reason, missed.take.duration_s > 7) == (TOO_LONG, True)
    assert missed.distances["shake"] > table.limits[table.labels.index("shake")]
    taught = train([replace(missed.take, label="wave")]).table
    assert len(taught.repeating) > 0


def test_the_simulated_hand_starts_and_ends_without_a_jolt():
    class Board:
        def play(self, takes, rest_s):
            for rest in takes[0].samples[:10], takes[0].samples[-10:]:
                assert rest[:, :3].mean(axis=0) == pytest.approx([0, 0, 1], abs=0.04)
            played.extend(takes)
            return 0

    played, hand = [], SimulatedHand()
    for _ in range(5):
        hand.perform(Board(), "circle")
    assert len(played) == 5
