"""Sleep and waking, in simulated time."""

import textwrap

import pytest

from handwave.errors import HandwaveError
from handwave_host.board.build import ONBOARD
from handwave_host.sim.gestures import make_takes
from handwave_host.sim.playlist import motion_of
from tests.firmware.scripts import LISTENING, reports

LABELS = ["circle", "zigzag", "flick"]
SENSORS = [(0x68, 32), (0x68, 2), (0x70, 0), (0x19, 0)]  # with the step of an MPU6050's threshold
PRELUDE = """
import io, json, machine, micropython, sys

import handwave
naps = [0]

def lightsleep(ms, real=machine.lightsleep):
    naps[0] += 1
    real(ms)

machine.lightsleep = lightsleep
world, clock = rig.world, rig.clock
world.scl = 5
motion = open("motion", "rb")

def lie_still():
    motion.seek(0)
    rig.play(io.BytesIO(motion.read(12) * 9))

def start(**options):
    lie_still()
    return handwave.Recognizer(sys.argv[1], scl=5, sda=21, sleep=True, **options)
"""


@pytest.fixture
def run(micropython, three_gestures, tmp_path):
    def run(source, chip="ESP32", rest_s=2):
        (tmp_path / "motion").write_bytes(motion_of(make_takes(LABELS, 1, seed=3), rest_s))
        rig = f"from sim_rig import Rig, Woken\nrig = Rig(2**30 - 20000, {chip!r})"
        script = rig + PRELUDE + LISTENING + textwrap.dedent(source)
        return reports(micropython(script, three_gestures))

    return run


@pytest.mark.parametrize(("chip_id", "step_mg"), SENSORS)
def test_it_dozes_at_rest_and_names_gestures_straight_from_that(run, chip_id, step_mg):
    [[dozing, transfers], [found, dozed], [same, faults]] = run(
        f"""
        world.who_am_i, world.threshold_mg = {chip_id}, {step_mg}
        recognizer = start()
        settings = lambda: [rig.blocks["registers"][at] for at in b"\\x19\\x1a\\x1b\\x1c\\x1d#8jkl"]
        awake = settings()
        listen(recognizer, 11)
        world.transfers = 0
        listen(recognizer, 60)
        report(rig.sensor.cycle_ms() and not rig.sensor.gyro_is_on(), world.transfers)
        rig.play(motion)
        found, dozed = [], 0
        for _ in range(3):
            while not rig.sensor.cycle_ms():
                listen(recognizer, 1)
            dozed += 1
            found.append(next(recognizer).label)
        report(found, dozed)
        report(settings() == awake, sum(recognizer.sensor.faults.values()))
        """,
        rest_s=14,
    )
    assert (dozing, transfers) == (True, 429)  # one at each glance, so no false waking
    assert (found, dozed, same, faults) == (LABELS, 3, True, 0)


def test_what_a_doze_misses_is_made_up_as_a_line_from_rest(run):
    [accel, gyro] = run("""
        import struct
        world.noise = 0
        rig.play(io.BytesIO(bytes(108)))
        sensor = handwave.Recognizer(sys.argv[1], scl=5, sda=21, sleep=True).sensor
        sensor.doze()
        rig.play(io.BytesIO(struct.pack(">6h", 600, 0, 0, 1000, 0, 0) * 9))
        while not (count := sensor.read()):
            clock.sleep_ms(sensor.wait_ms)
        for at in 0, 6:
            report(*[struct.unpack_from(">h", sensor.samples, 12 * i + at)[0] for i in range(11)])
    """)
    assert accel == [100, 200, 300, 400, 500] + [600] * 6
    assert gyro == [*range(100, 1001, 100), 1000]


def test_after_a_reset_there_is_time_to_interrupt(run):
    assert run("""
        for world.reset_cause in machine.PWRON_RESET, machine.SOFT_RESET, machine.DEEPSLEEP_RESET:
            recognizer, naps[0] = start(), 0
            listen(recognizer, 9)
            report(recognizer.woken, naps[0] > 0)
    """) == [[False, False], [False, False], [True, True]]


def test_use_and_waking_allocate_nothing(run):
    assert run("""
        def main():
            recognizer = start()
            listen(recognizer, 12)
            rig.play(motion)
            micropython.heap_lock()
            label = next(recognizer).label
            micropython.heap_unlock()
            report(label)
        main()
    """) == [["circle"]]


@pytest.mark.parametrize(
    ("chip", "chip_id", "step_mg"),
    [(chip, *sensor) for chip, sensor in zip(["ESP32", "ESP32C3", "ESP32C6", "ESP32S3"], SENSORS)],  # noqa: B905
)
def test_with_int_it_sleeps_deeply_until_it_is_moved(run, chip, chip_id, step_mg):
    [[asleep_s, cycle_ms], [awake_s]] = run(
        f"""
        world.who_am_i, world.threshold_mg, world.int_pin = {chip_id}, {step_mg}, 4

        def on_sleep():
            report(clock.now_ms() // 1000, rig.sensor.cycle_ms())
            rig.play(motion)
            world.motion_began_ms += 100_000

        try:
            listen(start(wake=4, on_sleep=on_sleep), 200)
        except Woken:
            report(clock.now_ms() // 1000)
        """,
        chip,
    )
    assert 120 <= asleep_s <= 123
    assert cycle_ms >= 200
    assert 100 < awake_s - asleep_s < 104


@pytest.mark.parametrize("wired_s", [0, 60])
def test_a_loose_int_is_named_and_the_board_goes_on(run, wired_s):
    [message, [found]] = run(f"""
        recognizer, world.int_pin = start(wake=4), 4
        listen(recognizer, {wired_s})
        world.int_pin = -1
        listen(recognizer, 130)
        rig.play(motion)
        report(listen(recognizer, 16))
    """)
    assert "INT does not reach GPIO 4" in message
    assert found == LABELS


def test_an_int_that_is_always_high_is_named_too(run):
    [message, [count]] = run("""
        rig.sensor.interrupt_level, world.int_pin = lambda: 1, 4
        listen(start(wake=4), 20)
        report(naps[0])
    """)
    assert "INT does not reach" in message
    assert count < 100


@pytest.mark.parametrize(
    ("chip", "pin", "words"),
    [("ESP32", 18, "These can: 0, 2, 4, 12"), ("ESP32C3", 6, "0, 1, 2"), ("ESP32", 21, "sensor's")],
)
def test_a_pin_that_cannot_wake_is_refused(run, chip, pin, words):
    with pytest.raises(HandwaveError, match=words):
        run(f"start(wake={pin})", chip)


def test_a_radio_keeps_the_chip_awake_until_it_rests(run):
    assert run("""
        class Radio:
            pins, deepest = (), 0
            def poll(self):
                pass
            def rest(self):
                report("rest", clock.now_ms() // 10000, naps[0])
                self.deepest = 1
            def wake(self):
                report("wake", naps[0] > 100)
                self.deepest = 0

        world.int_pin = 4
        recognizer = start(wake=4)
        recognizer.attach(Radio())
        listen(recognizer, 150)
        rig.play(motion)
        report(next(recognizer).label)
    """) == [["rest", 12, 0], ["wake", True], ["circle"]]


@pytest.mark.parametrize("fault", ["unplugged = 19", "supply_dip = 1"])
def test_a_sensor_that_is_lost_in_its_doze_is_sought_slowly(run, fault):
    [[transfers, napped], [found]] = run(f"""
        recognizer = start()
        listen(recognizer, 20)
        world.{fault}
        world.transfers = naps[0] = 0
        listen(recognizer, 60)
        report(world.transfers if world.unplugged else 0, naps[0])
        world.unplugged = 0
        listen(recognizer, 7)
        rig.play(motion)
        report(listen(recognizer, 16))
    """)
    assert (transfers < 30, napped > 200, found) == (True, True, LABELS)


def test_a_hand_that_holds_it_quietly_keeps_it_ready(run):
    assert run("""
        import struct
        recognizer, dozed = start(), 0
        swaying = [struct.pack(">6h", 0, 0, 2048, 40 if i < 150 else -40, 0, 0) for i in range(300)]
        rig.play(io.BytesIO(b"".join(swaying)), loop=True)  # ±2.4 °/s
        for _ in range(30):
            listen(recognizer, 1)
            dozed += rig.sensor.cycle_ms()
        report(dozed)
    """) == [[0]]


def test_another_sensor_stays_awake_and_says_so(run):
    [message, [count]] = run("""
        listen(start(sensor=handwave.Feed(50)), 15)
        report(naps[0])
    """)
    assert ("stays awake" in message, count) == (True, 0)


def test_the_trial_of_sleep_can_fail(run):
    [[fine], [complaint]] = run(f"""
        sys.path.append({str(ONBOARD)!r})
        from hw_selftest import try_light_sleep
        world.scl = 22
        lie_still()
        report(try_light_sleep())
        machine.lightsleep = lambda ms: None
        try:
            try_light_sleep()
        except handwave.HandwaveError as error:
            report(str(error))
    """)
    assert (fine, "at once" in complaint) == (None, True)
