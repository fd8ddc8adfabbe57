"""One-shot gestures through the whole pipeline, on simulated motion."""

import random
import statistics
from dataclasses import replace

import pytest

from handwave.kernels.stream import LAG, NO_TURN
from handwave.pipeline import Pipeline
from handwave.stream import SAMPLE_BYTES, Stream
from handwave_host import replay, train
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.learn.search import HostSearch
from handwave_host.sim.gestures import Ongoing, make_stream, make_takes
from handwave_host.sim.motion import Conditions
from tests.firmware.scripts import fed, labels_with_a_gap

GESTURES = ["circle", "zigzag", "check", "flick", "triangle"]


@pytest.fixture(scope="module", params=[True, False], ids=["gyroscope", "accelerometer"])
def table(request):
    return train(make_takes(GESTURES, 5, conditions=Conditions(gyro=request.param))).table


def stream(script, **conditions):
    return make_stream(script, seed=1, conditions=Conditions(**conditions))


def spaced(rest_s, rounds=2):
    return [2.0, *(part for label in GESTURES * rounds for part in (label, rest_s))]


def labels(table, take):
    return [event.label for _, event in replay(table, [take])]


def burst_by_burst(table, take, sizes):
    """Each event's fields."""
    pipeline, samples, found, at = Pipeline(table, HostSearch), fifo_bytes(take), [], 0
    while burst := samples[at : (at := at + next(sizes) * SAMPLE_BYTES)]:
        found += map(vars, fed(pipeline, burst))
    return found


@pytest.mark.parametrize(
    ("rest_s", "conditions"),
    [
        (0.5, {}),
        (1.5, {"gyro_offset_dps": 20, "gyro_drift_dps": 10}),
        (1.5, {"tremor_dps": 4}),
        (1.5, {"speed": 0.8}),
    ],
    ids=["half a second apart", "drifting offset", "tremor", "slower than taught"],
)
def test_one_gesture_gives_one_event(table, rest_s, conditions):
    assert labels(table, stream(spaced(rest_s), **conditions).take) == GESTURES * 2


def test_slow_gestures_can_be_taught():
    table = train(make_takes(GESTURES, 3, conditions=Conditions(speed=0.4))).table
    assert labels(table, stream(spaced(1.0, 1), speed=0.4).take) == GESTURES


@pytest.mark.parametrize("gap_s", [0.0, 0.1, 0.2])
def test_gestures_need_no_pause_between_them(table, gap_s):
    made = stream([*spaced(gap_s), 1.0])
    found = [event for _, event in replay(table, [made.take])]
    for event in found:
        middle_s = (event.start_ms + event.duration_ms / 2) / 1000
        assert [event.label] == [s.label for s in made.truth if s.start_s < middle_s < s.end_s]
    assert len(found) >= (10 if gap_s or table.has_gyro else 7)


def test_the_event_follows_the_gesture_closely(table):
    made = stream(spaced(1.0))
    pipeline, samples, came_s = Pipeline(table, HostSearch), fifo_bytes(made.take), {}
    for at in range(0, len(samples), SAMPLE_BYTES):
        for event in fed(pipeline, samples[at : at + SAMPLE_BYTES]):
            came_s[event] = pipeline.stream.clock / table.rate_hz
    waits_s = []
    for (event, at_s), span in zip(came_s.items(), made.truth, strict=True):
        assert span.start_s - 0.4 <= event.start_ms / 1000 <= span.start_s + 0.15
        assert event.at_ms / 1000 == pytest.approx(at_s - 0.02)
        waits_s.append(at_s - span.end_s)
    assert min(waits_s) > -0.1  # it may come while the hand is still slowing down
    assert 0 < statistics.median(waits_s) <= 0.2
    assert max(waits_s) < 0.36


def test_bursts_of_any_size_give_the_same_events(table):
    take, rng = stream(spaced(0.6)).take, random.Random(0)
    whole = burst_by_burst(table, take, iter(lambda: 10_000, 0))
    assert len(whole) == 10
    assert burst_by_burst(table, take, iter(lambda: rng.randint(1, 40), 0)) == whole


def test_motion_that_never_stops_fires_nothing_and_does_not_deafen(table):
    made = stream([1.0, Ongoing("restless", 60), 1.0, "circle", 1.0, "flick", 1.0])
    assert [label for label in labels(table, made.take) if label] == ["circle", "flick"]


@pytest.mark.parametrize("kind", ["walking", "fidgeting"])
def test_everyday_motion_is_refused_unseen(table, kind):
    assert not any(labels(table, stream([Ongoing(kind, 60)]).take))


def test_rest_gives_no_event_at_all(table):
    assert labels(table, stream([30.0], gyro_offset_dps=20, gyro_drift_dps=20).take) == []


def test_the_gyroscopes_offset_is_followed_as_it_drifts():
    take = stream([20.0, "circle", 10.0], gyro_offset_dps=20, gyro_drift_dps=15).take
    samples, ring = fifo_bytes(take), Stream(has_gyro=1)
    ring.take(samples, 0, len(samples) // SAMPLE_BYTES)
    found_dps = [(word - NO_TURN) / LAG / 16.4 for word in ring.gyro_zero]
    first, last = take.samples[:100, 3:].mean(0), take.samples[-100:, 3:].mean(0)
    assert abs(last - first).min() > 2
    assert found_dps == pytest.approx(last, abs=1)


def test_a_gesture_open_at_the_end_of_a_recording_is_closed(table):
    assert labels(table, stream([1.0, "zigzag"]).take) == ["zigzag"]


def test_a_gap_drops_the_gesture_that_it_falls_in(table):
    made = stream([1.0, "circle", 1.0, "zigzag", 1.0])
    assert labels_with_a_gap(table, made.take, made.truth[0].start_s + 0.1) == ["zigzag"]


def test_each_take_starts_from_a_fresh_state(table):
    wild, calm = stream([Ongoing("restless", 20)]).take, stream(spaced(1.0, 1)).take
    after = [vars(e) for take, e in replay(table, [wild, calm]) if take is calm]
    assert after == [vars(e) for _, e in replay(table, [replace(calm)])]
