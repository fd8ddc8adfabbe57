"""The whole pipeline at extreme inputs, where a 32-bit board could differ from the host."""

import ast
import copy
import importlib
import json
import sys
from array import array

import numpy as np
import pytest

import handwave.kernels.mounting
from emulator.mpy import viper_functions
from emulator.rig import ARCHITECTURES, Rig
from handwave.kernels.stream import CLOCK_MASK
from handwave.pipeline import Pipeline
from handwave.sensors.mounting import Mounting
from handwave.stream import SAMPLE_BYTES
from handwave.table import EUCLIDEAN, MAX_K, MAX_SAMPLES, hwt
from handwave.table.hwt import SETTINGS
from handwave_host.board.build import SOURCE
from handwave_host.learn import train
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.learn.search import HostSearch
from handwave_host.sim.gestures import Ongoing, make_stream, make_takes

LOW, HIGH = -32768, 32767
BURST = 25 * SAMPLE_BYTES


@pytest.fixture(scope="module")
def tables():
    """A trained table that refuses nothing, and that with its settings at their ends."""
    takes = make_takes(["circle", "flick", Ongoing("shake", 4), Ongoing("squat", 6)], 2)
    usual = train(takes, repeating=["shake", "squat"]).table
    usual.limits = array("H", [0xFFFF] * len(usual.labels))
    usual.longest_samples = MAX_SAMPLES
    highest, lowest = copy.copy(usual), copy.copy(usual)
    for name, low, high in SETTINGS:
        if name.endswith(("_q12", "_q4")):
            setattr(highest, name, high)
            setattr(lowest, name, low)
        elif name.endswith("_gain"):
            setattr(highest, name, high)
            setattr(lowest, name, high)
    highest.roll_axis, lowest.roll_axis = 1, 3
    highest.k, highest.metric, lowest.has_gyro = MAX_K, EUCLIDEAN, 0
    for table, log, up in (highest, 0xFFFF, 127), (lowest, 0xFFFF, -128):
        table.profiles = copy.deepcopy(usual.profiles)
        for profile in table.profiles.values():
            profile.faint_log_q4 = profile.size_log_q4 = log
            profile.up_x_q6 = profile.up_y_q6 = profile.up_z_q6 = up
    return usual, highest, lowest


@pytest.fixture(scope="module")
def samples():
    """Motions at full scale, from the shortest to the longest, between rests at full scale."""
    random = np.random.default_rng(0)
    longest = np.arange(MAX_SAMPLES - 30)[:, None].repeat(6, 1)
    motions = [
        np.where(longest & 4, LOW, HIGH),  # the largest motion that a sample can have
        np.where(longest[:150] % 64 < 32, LOW, HIGH) * [1, 1, 1, 0, 0, 0],
        random.choice([LOW, HIGH], (100, 6)),
        np.where(longest[:60] == 30, HIGH, LOW),  # one spike, far from the mean
        np.full((1, 6), HIGH),
        np.full((60, 6), HIGH),
        np.where(longest[:60] < 4, HIGH, [HIGH, LOW, LOW, 0, 0, 0]),
    ]
    parts = []
    for motion, held in zip(motions, [0, HIGH, 0, LOW, -1183, HIGH, LOW], strict=True):
        rest = np.tile([held] * 3 + [0] * 3, (35, 1))
        parts += [rest, motion, rest]
    usual = make_stream([1.0, "circle", 1.0, Ongoing("shake", 3), 1.5]).take
    return bytearray(np.vstack(parts).astype(">i2").tobytes()) + fifo_bytes(usual)


def buffers(thing):
    """Every buffer and number that a pipeline holds, but for the search's own workings."""
    if hasattr(thing, "top"):
        return list(thing.top)
    if isinstance(thing, array | bytearray | memoryview):
        return bytes(thing)
    if isinstance(thing, list):
        return [*map(buffers, thing)]
    if hasattr(thing, "__dict__") and not hasattr(thing, "labels"):
        return {name: buffers(value) for name, value in vars(thing).items()}
    return thing


def course(pipeline, samples):
    """The pipeline's state after each burst and event, across a wrap of its clock."""
    pipeline.stream.clock = CLOCK_MASK - 700
    for at in range(0, len(samples), BURST):
        burst = samples[at : at + BURST]
        pipeline.feed(burst, len(burst) // SAMPLE_BYTES)
        while pipeline.next_event():
            yield buffers(pipeline)
        yield buffers(pipeline)


def turned(samples):
    some = samples[30 * SAMPLE_BYTES : 50 * SAMPLE_BYTES]
    Mounting("-y-x-z").turn(some, 20)
    handwave.kernels.mounting.drop_temperature(some, 17)
    return some


@pytest.fixture(scope="module")
def on_the_host(tables, samples):
    return [[*course(Pipeline(table, HostSearch), samples)] for table in tables]


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_every_kernel_gives_the_hosts_answers(arch, tables, samples, on_the_host):
    ran, turned_on_the_host = set(), turned(samples)
    for table, expected, high in zip(tables, on_the_host, (True, False, True), strict=True):
        with Rig(arch, high).swapped() as rig:
            assert turned(samples) == turned_on_the_host
            for state, wanted in zip(course(Pipeline(table), samples), expected, strict=True):
                assert state == wanted
        ran |= set(rig.instructions)
    assert ran == set(rig.kernels)


class Watched(ast.NodeTransformer):
    """Passes all arithmetic and all that is read from a buffer, outside kernels, to `_watch`."""

    def __init__(self, module):
        self.kernels = viper_functions(module)

    def visit_FunctionDef(self, node):
        if node not in self.kernels:
            node.body = [*map(self.visit, node.body)]
        return node

    def visit_AnnAssign(self, node):
        return node

    def visit_AugAssign(self, node):
        operation = ast.unparse(ast.BinOp(node.target, node.op, node.value))
        return self.visit(ast.parse(f"{ast.unparse(node.target)} = {operation}").body[0])

    def visit_BinOp(self, node):
        return ast.Call(ast.Name("_watch"), [self.generic_visit(node)], [])

    def visit_Subscript(self, node):
        return self.visit_BinOp(node) if isinstance(node.ctx, ast.Load) else node


def test_python_between_the_kernels_needs_only_small_integers(
    tables, samples, on_the_host, tmp_path, monkeypatch
):
    for path in SOURCE.rglob("*.py"):
        module = ast.parse(path.read_bytes())
        watched = tmp_path / "watched" / path.relative_to(SOURCE)
        watched.parent.mkdir(exist_ok=True, parents=True)
        source = ast.unparse(Watched(module).visit(module))
        watched.write_text(source.replace("from handwave", "from watched"), encoding="utf-8")
    sizes = {0}

    def watch(value):
        if isinstance(value, int):
            assert -(2**30) <= value < 2**30
            sizes.add(value.bit_length())
        return value

    monkeypatch.setattr("builtins._watch", watch, raising=False)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    watched_pipeline = importlib.import_module("watched.pipeline").Pipeline
    for table, expected in zip(tables, on_the_host, strict=True):
        assert [*course(watched_pipeline(table, HostSearch), samples)] == expected
    assert max(sizes) == 30
    assert {"watched.oneshot.features", "watched.repeating.tracker"} <= set(sys.modules)


def test_nothing_is_allocated_from_sample_to_label(micropython, tables, samples, tmp_path):
    (tmp_path / "samples").write_bytes(samples)
    for number, table in enumerate(tables):
        (tmp_path / f"{number}.hwt").write_bytes(hwt.to_bytes(table))
    printed = micropython("""
        import micropython
        from handwave.pipeline import Pipeline
        from handwave.table import hwt

        def run(pipeline, samples):
            distances, count = [0] * 200, 0
            micropython.heap_lock()
            pipeline.feed(samples, len(samples) // 12)
            while event := pipeline.next_event() or pipeline.finish():
                distances[count] = event.distance
                count += 1
            pipeline.gap()
            micropython.heap_unlock()
            print(distances[:count])

        for number in range(3):
            run(Pipeline(hwt.load(f"{number}.hwt")), bytearray(open("samples", "rb").read()))
    """)
    for table, line in zip(tables, printed.splitlines(), strict=True):
        pipeline, distances = Pipeline(table, HostSearch), []
        pipeline.feed(samples, len(samples) // SAMPLE_BYTES)
        while event := pipeline.next_event() or pipeline.finish():
            distances.append(event.distance)
        assert json.loads(line) == distances
        assert len(distances) >= 5
