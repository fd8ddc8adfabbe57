from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from handwave import HandwaveError
from handwave.table import hwt
from handwave_host import Labeller, Take, evaluate, train, write_takes
from handwave_host.cli import main
from handwave_host.plausibility import FAST, HEAVY, LIGHT, SLOW, odd_takes
from handwave_host.sim.gestures import GESTURES, make_takes

TAKES = make_takes(["circle", "zigzag", "check"], 4)
EVERY_GESTURE = make_takes(list(GESTURES), 1)
SECONDS = np.arange(100) / 50
WAVE = np.sin(2 * np.pi * 2 * SECONDS)


def scaled(takes, accel=1, gyro=1, axes=6):
    scale, limit = np.repeat([accel, gyro], 3), np.repeat([16, 2000], 3)
    return [replace(t, samples=(t.samples * scale).clip(-limit, limit)[:, :axes]) for t in takes]


def made(*axes):
    return Take("made", SECONDS, np.column_stack(np.broadcast_arrays(SECONDS, *axes)[1:]))


@pytest.mark.parametrize("every", [1, 6])
@pytest.mark.parametrize("axes", [3, 6])
@pytest.mark.parametrize("gravity", [True, False])
def test_a_hands_motion_is_never_odd(every, axes, gravity):
    takes = [
        replace(
            take,
            times_s=take.times_s[::every],
            samples=(take.samples - (not gravity) * take.samples[0])[::every, :axes],
        )
        for take in EVERY_GESTURE
    ]
    assert not odd_takes(takes)


NOISE = np.random.default_rng(0).normal(0, 0.3, (3, len(SECONDS)))
SOUND = {
    "a hard swing's lasting pull": made(3 + 3 * WAVE, WAVE, 1),
    "the same, turning": made(3 + 3 * WAVE, WAVE, 1, 0, 0, 500 * WAVE),
    "a slide that does not turn": made(WAVE, WAVE**2, 1, *NOISE),
    "a push that hardly turns": made(WAVE, 0, 1, 3 * WAVE, 0, 0),
    "a twist about the vertical": made(0.1 * WAVE, 0, 1, 0, 0, 800 * WAVE),
    "held at the end of the range": made(*[(3 + 2 * WAVE).clip(0, 2)] * 3),
    "no gravity, and an offset": made(0.05 + NOISE[0] / 300, *NOISE[1:] / 300),
}
ODD = {
    "never at rest, in m/s2": (made(9 * WAVE, WAVE, 9.8), HEAVY),
    "a pull that no turning explains": (made(3 + 3 * WAVE, WAVE, 1, 0, 0, 90 * WAVE), HEAVY),
    "a shake that no turning explains": (made(8 * WAVE, WAVE, 0, 0, 0, 150 * WAVE), HEAVY),
    "counts in violent motion": (made(3 * WAVE, 0, 1, (9000 * WAVE).clip(-2e3, 2e3), 0, 0), FAST),
    "counts in gentle motion": (made(0.3 * WAVE, 0, 1, 1500 * WAVE, 0, 0), FAST),
}


@pytest.mark.parametrize(
    ("take", "oddity"), [*((t, None) for t in SOUND.values()), *ODD.values()], ids=[*SOUND, *ODD]
)
def test_the_edges(take, oddity):
    assert odd_takes([take]).get(take) == oddity


@pytest.mark.parametrize(
    ("scale", "oddity"),
    [
        ({"gyro": np.pi / 180}, SLOW),
        ({"gyro": 16.4}, FAST),
        ({"gyro": 131}, FAST),
        ({"accel": 4}, HEAVY),
        ({"accel": 4, "axes": 3}, HEAVY),
        ({"accel": 9.81}, HEAVY),
        ({"accel": 0.25}, LIGHT),
    ],
)
def test_wrong_units_are_refused_with_the_cure(scale, oddity):
    takes = [replace(take, origin="a.csv, line 2") for take in scaled(TAKES, **scale)]
    for work in train, evaluate, Labeller:
        with pytest.raises(HandwaveError, match=f"{oddity.reason}.*{oddity.option} {oddity.unit} "):
            work(takes)


def test_a_take_that_shows_nothing_goes_with_its_own_file():
    silent = SOUND["a hard swing's lasting pull"]
    wrong = [replace(t, origin="a.csv, line 2") for t in [*scaled(TAKES, 4, axes=3), silent]]
    assert list(odd_takes([*wrong, replace(silent, origin="b.csv, line 2")])) == wrong


def test_a_few_odd_takes_are_skipped_and_named(tmp_path):
    (odd,) = scaled([replace(TAKES[0], name="stray")], accel=9.81)
    assert hwt.to_bytes(train([odd, *TAKES]).table) == hwt.to_bytes(train(TAKES).table)
    assert evaluate([odd, *TAKES], quick=True).score == evaluate(TAKES, quick=True).score
    labeller = Labeller([replace(odd, label=""), *TAKES])
    assert {take.name: take.label for take in labeller.labelled()}["stray"] == ""

    data, out = str(tmp_path / "takes.csv"), str(tmp_path / "out")
    write_takes(data, [odd, *TAKES])
    for words in (["train", "-o", out], ["evaluate"], ["label", "--budget", "0", "-o", out]):
        result = CliRunner().invoke(main, [*words, data])
        assert result.exit_code == 0
        assert "too large to be in g: stray" in " ".join(result.stdout.split())
