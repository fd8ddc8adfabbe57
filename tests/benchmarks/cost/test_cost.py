"""Counts of instructions are exact, so the budgets can be tests."""

import json
import os

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks import unix_port
from benchmarks.cost import __main__ as command
from benchmarks.cost import native, peer
from benchmarks.cost.accuracy import points_lost
from benchmarks.cost.workload import TEMPLATES, searches, unbroken
from emulator.rig import ARCHITECTURES, Rig
from handwave.pipeline import Pipeline
from handwave.stream import RATE_HZ, SAMPLE_BYTES
from handwave.table import MAX_SAMPLES
from handwave_host.learn.distance import pack
from handwave_host.recordings import write_takes
from handwave_host.sim.gestures import GESTURES, make_takes

MOST_IN_A_SECOND = 8_000_000  # a twentieth of a 160 MHz chip

needs_the_tools = pytest.mark.skipif(
    not (all(map(peer.has_compiler, ARCHITECTURES)) and unix_port.can_count())
    and not os.environ.get("CI"),
    reason="needs the cross compilers and valgrind",
)


@pytest.fixture(scope="module")
def work():
    return searches(make_takes(list(GESTURES)[:6], 16, rate_hz=50))


def test_copies_fill_the_classic_table_and_no_query_is_a_template(work):
    assert len(work.classic.one_shot) == TEMPLATES
    assert "72 takes and 288 blurred copies" in work.note
    assert len(work.takes) == 24
    assert len({take.label for take in work.takes[:6]}) == 6


def test_the_unbroken_stream_is_for_all_gestures_and_has_no_rest():
    takes = make_takes(list(GESTURES)[:8], 4, rate_hz=50)
    table, samples = unbroken(takes, 20)
    assert len(table.labels) == 8
    assert len(samples) == 20 * RATE_HZ * SAMPLE_BYTES
    halves = np.frombuffer(samples, ">i2").reshape(-1, RATE_HZ // 2, 6)
    assert halves.std(1).max(1).min() > 50


@needs_the_tools
def test_the_simulated_takes_keep_every_budget(monkeypatch):
    monkeypatch.setattr(native, "QUERIES", 18)
    monkeypatch.setattr(command, "MOVING_S", 12)
    monkeypatch.setattr(command, "REST_S", 3)
    monkeypatch.setattr(native, "PEER_QUERIES", 1)
    figures = command.measure(command.simulated_takes())
    for counts in map(figures.get, ARCHITECTURES):
        assert counts["peer_360"] >= 4 * counts["search_360"]
        assert counts["peer_360"] >= 2 * counts["euclidean_360"]
        assert counts["peer_default"] >= 2.5 * counts["search_default"]
        assert counts["search_default"] < counts["gesture"] <= 85_000
        assert 0 < counts["sample"] <= 850
        assert counts["second_rest"] <= 35_000
        assert counts["second_rest"] < counts["second_moving"] <= 1_500_000
        assert counts["second_moving"] < counts["second_worst"] <= 5_000_000
    assert figures["interpreter_rest"] < figures["interpreter_moving"] <= 1_900_000
    worst = max(figures[arch]["second_worst"] for arch in ARCHITECTURES)
    assert worst + figures["interpreter_worst"] <= MOST_IN_A_SECOND
    assert max(figures["points_lost"].values()) <= 0.3


@needs_the_tools
def test_recordings_of_two_gestures_are_counted(tmp_path, monkeypatch):
    for name, few in ("MOVING_S", 2), ("REST_S", 1):
        monkeypatch.setattr(command, name, few)
    monkeypatch.setattr(unix_port, "can_count", lambda: False)
    write_takes(tmp_path / "two.csv", make_takes(["circle", "flick"], 2))
    result = CliRunner().invoke(command.main, [str(tmp_path / "two.csv")], catch_exceptions=False)
    figures = json.loads(result.stdout.splitlines()[-1])
    assert figures["data"] == str(tmp_path / "two.csv")
    assert figures["interpreter_moving"] is None
    for counts in map(figures.get, ARCHITECTURES):
        assert counts["peer_360"] > 20 * counts["peer_default"] > 0


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_noise_takes_a_bounded_time(arch, work):
    noise = np.random.default_rng(0).integers(-32768, 32768, (MAX_SAMPLES, 6)).astype(">i2")
    with Rig(arch).swapped() as rig:
        count = native.gesture(rig, Pipeline(work.classic), bytearray(noise.tobytes()))
    assert 120_000 < count <= 500_000
    assert max(native.seconds(work.classic, bytearray(noise[:250].tobytes()), arch)) < (
        MOST_IN_A_SECOND
    )


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_a_query_beyond_its_ceiling_ends_after_the_sketches(arch, work):
    table = work.default
    with Rig(arch).swapped() as rig:
        search = native.Search(table.one_shot, table.metric, table.k)
        rig.reset()
        assert not search.find(pack(32 - work.queries[0].clip(1)), 400)
    assert set(rig.instructions) == {"search.sketch", "search.rank"}
    assert rig.instructions.total() < 2000 + 100 * len(table.one_shot)


def test_a_search_that_gives_up_at_once_loses_accuracy(work, monkeypatch):
    assert points_lost(work, work.default) == 0
    monkeypatch.setattr("handwave.kernels.search.FIRST_ROWS", 0)
    assert points_lost(work, work.default) > 50


def test_calls_and_native_code_are_left_out_of_a_profile():
    profile = "summary: 99\nob=/bin/micropython\nfn=f\n0 5\ncalls=1 0\n0 70\n+1 2\nob=???\n0 70\n"
    assert unix_port.outside_kernels(profile) == 7


def test_too_few_takes_are_an_error_with_its_cure(tmp_path):
    write_takes(tmp_path / "one.csv", make_takes(["circle"], 1))
    result = CliRunner().invoke(command.main, [str(tmp_path / "one.csv")])
    assert result.exit_code == 1
    assert "Give two or more takes" in result.stderr
