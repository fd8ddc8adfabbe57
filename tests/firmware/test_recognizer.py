"""Sensor to label on MicroPython, in simulated time."""

import json
import textwrap

import pytest

from handwave.errors import HandwaveError
from handwave.table import hwt
from handwave_host.learn import train
from handwave_host.sim.gestures import Ongoing, make_takes
from handwave_host.sim.playlist import motion_of

LABELS = ["circle", "zigzag", "flick"]
PRELUDE = """
import json, micropython, sys
from sim_rig import Rig

rig = Rig(first_tick_ms=2**30 - 4000)
world, clock = rig.world, rig.clock
TABLE = sys.argv[1]
import handwave

def play():
    rig.play(open("motion", "rb"))

def labels(recognizer, ms):
    found, end = [], clock.now_ms() + ms
    while clock.now_ms() < end:
        while event := recognizer.poll():
            found.append(event.label)
        clock.sleep_ms(50)
    return found

def report(value):
    print(json.dumps(value))
"""


@pytest.fixture
def run(micropython, three_gestures, tmp_path):
    def run(source, played=LABELS):
        (tmp_path / "motion").write_bytes(motion_of(make_takes(played, 1, seed=3)))
        output = micropython(PRELUDE + textwrap.dedent(source), three_gestures)
        return [json.loads(line) for line in output.splitlines()]

    return run


def test_for_names_each_gesture_with_the_heap_locked(run):
    assert run("""
        def main():
            found, count = [None] * 3, 0
            recognizer = handwave.Recognizer(TABLE, scl=22, sda=21)
            play()
            micropython.heap_lock()
            for gesture in recognizer:
                found[count] = gesture.label
                count += 1
                if count == 3:
                    break
            micropython.heap_unlock()
            report(found)
        main()
    """) == [LABELS]


def test_it_polls_seldom_at_rest_yet_reports_within_50_ms(run):
    [eager, patient, polls] = run("""
        def times(next_event):
            clock.sleep_ms(-clock.now_ms() % 1000)
            began = clock.now_ms()
            recognizer = handwave.Recognizer(TABLE)
            play()
            report([next_event(recognizer) and clock.now_ms() - began for _ in range(3)])
            return recognizer

        def at_once(recognizer):
            while not recognizer.poll():
                clock.sleep_ms(1)
            return True

        world.noise = 0
        times(at_once)
        recognizer = times(next)
        clock.sleep_ms(500)  # the event comes before the hand is at rest
        polls, end = 0, clock.now_ms() + 1000
        while clock.now_ms() < end:
            polls += not recognizer.poll()
            recognizer.wait()
        report(polls)
    """)
    assert all(0 <= late - soon <= 50 for soon, late in zip(eager, patient, strict=True))
    assert polls <= 6


def test_async_for_lets_other_tasks_run(run):
    [[found, turns]] = run("""
        simulated = sys.modules.pop("time")  # asyncio needs the real one
        import asyncio
        sys.modules["time"] = simulated
        sleep_ms = asyncio.sleep_ms
        asyncio.sleep_ms = lambda ms: sleep_ms(0)

        async def tick(turns):
            while True:  # simulated time passes only while this task gets its turn
                turns.append(clock.sleep_ms(25))
                await sleep_ms(0)

        async def main():
            found, turns = [], []
            recognizer = handwave.Recognizer(TABLE)
            play()
            asyncio.create_task(tick(turns))
            async for gesture in recognizer:
                found.append(gesture.label)
                if len(found) == 3:
                    return report([found, len(turns)])

        asyncio.run(main())
    """)
    assert found == LABELS
    assert turns > 200


def test_refusals_come_only_on_request(run):
    source = """
        for refusals in (False, True):
            recognizer = handwave.Recognizer(TABLE, refusals=refusals)
            play()
            report(labels(recognizer, 15000))
    """
    quiet, told = run(source, played=["star", "flick"])
    assert quiet == ["flick"]
    assert set(told[:-1]) == {None}
    assert told[-1] == "flick"


def test_a_shared_bus_is_used_as_it_is(run):
    assert run("""
        from machine import I2C, Pin
        world.scl, world.sda, world.address = 4, 5, 0x69
        recognizer = handwave.Recognizer(TABLE, i2c=I2C(1, scl=Pin(4), sda=Pin(5)))
        play()
        report(labels(recognizer, 20000))
    """) == [LABELS]


def test_remembered_pins_serve_unless_others_are_given(run):
    assert run("""
        from handwave.sensors import settings
        from handwave.sensors.bus import choose_pins
        settings.PATH = "settings.json"
        report(choose_pins())
        with open(settings.PATH, "w") as file:
            json.dump({"scl": 4, "sda": 5}, file)
        report([choose_pins(), choose_pins(sda=13)])
        open(settings.PATH, "w").close()
        report(choose_pins())
    """) == [[22, 21], [[4, 5], [4, 13]], [22, 21]]


@pytest.mark.parametrize("fault", ["supply_dip = 1", "stolen_bytes = 2", "sda_held = 3"])
def test_a_fault_drops_only_the_gesture_that_it_damages(run, fault):
    [[found, faults]] = run(f"""
        recognizer = handwave.Recognizer(TABLE)
        play()
        found = labels(recognizer, 2000)
        world.{fault}
        report([found + labels(recognizer, 18000), sum(recognizer.sensor.faults.values())])
    """)
    assert (found, faults) == (LABELS[1:], 1)


def test_the_remembered_mounting_turns_the_samples(run, tmp_path):
    [as_it_is, turned] = run("""
        import io, struct

        upright, motion = open("motion", "rb").read(), io.BytesIO()
        for at in range(0, len(upright), 6):
            x, y, z = struct.unpack_from(">3h", upright, at)
            motion.write(struct.pack(">3h", -y, x, z))
        for axes in "+x+y+z", "+y-x+z":
            __import__("handwave.sensors.settings")
            sys.modules["handwave.sensors.settings"].load = lambda: {"mounting": axes}
            recognizer = handwave.Recognizer(TABLE)
            rig.play(motion)
            report(labels(recognizer, 16000))
    """)
    assert turned == LABELS != as_it_is


MARKED = """
    def wave(recognizer, levels, mark):
        play()
        found, began = [], clock.now_ms()
        for at_ms in range(0, 16000, 20):
            clock.sleep_ms(began + at_ms - clock.now_ms())
            if at_ms in levels:
                mark(levels[at_ms])
            if event := recognizer.poll():
                found.append([event.label, at_ms])
        report(found)
"""


def test_only_marked_motion_is_named_and_a_bounce_is_no_release(run):
    assert (
        run(f"""{MARKED}
    def press(level):
        rig.blocks["grounded"][0] = level

    levels = {{1500: 1, 1520: 0, 1540: 1, 2200: 0, 2300: 1, 3000: 0}}
    marked = handwave.Recognizer(TABLE, marked=True, refusals=True)
    wave(marked, levels, marked.mark)
    wave(handwave.Recognizer(TABLE, button=0, refusals=True), levels, press)
    """)
        == [[["circle", 3200]]] * 2
    )


def test_a_mark_with_a_gap_in_it_or_too_long_for_the_ring_is_dropped(run):
    assert run(f"""{MARKED}
    recognizer = handwave.Recognizer(TABLE, marked=True, refusals=True)

    def mark(level):
        if level == "fault":
            world.stolen_bytes = 1
        else:
            recognizer.mark(level)

    wave(recognizer, {{1000: 1, 1200: "fault", 3000: 0}}, mark)
    wave(recognizer, {{0: 1, 12000: 0}}, mark)
    wave(recognizer, {{1500: 1, 3000: 0}}, mark)
    """) == [[], [], [["circle", 3200]]]


def test_repeating_events_wait_no_longer_than_others(micropython, tmp_path):
    table = train(make_takes([Ongoing("squat", 10)], 3), repeating=["squat"]).table
    (tmp_path / "table").write_bytes(hwt.to_bytes(table))
    (tmp_path / "motion").write_bytes(motion_of(make_takes([Ongoing("squat", 8)], 1, seed=3), 6))
    output = micropython(
        PRELUDE
        + textwrap.dedent("""
        world.noise = 0
        for eager in True, False:
            recognizer, times = handwave.Recognizer(TABLE), []
            play()
            began = clock.now_ms()
            while clock.now_ms() - began < 15000:
                while recognizer.poll():
                    times.append(clock.now_ms() - began)
                clock.sleep_ms(5 if eager else recognizer.wait_ms())
            report(times)
        """),
        "table",
    )
    eager, patient = map(json.loads, output.splitlines())
    assert len(eager) > 3
    assert all(-5 <= late - soon <= 50 for soon, late in zip(eager, patient, strict=True))


SLOW = """
    def slowly(away_s, **options):
        recognizer, found = handwave.Recognizer(TABLE, **options), []
        play()
        end = clock.now_ms() + 60000
        while clock.now_ms() < end:
            if event := recognizer.poll():
                clock.sleep(away_s)
                found.append(event.label)  # it must not have changed meanwhile
            recognizer.wait()
        return found
"""


def test_a_slow_program_loses_no_gesture(run):
    [two, five, untimed] = run(
        f"""{SLOW}
    world.who_am_i, world.fifo_bytes = 0x70, 512
    report(slowly(2))
    report(slowly(5, timer=0))
    report(slowly(5, timer=None))
    """,
        played=LABELS * 2,
    )
    assert two == five == LABELS * 2
    assert len(untimed) < 5


def test_the_timer_allocates_nothing_and_follows_the_button(run):
    assert run("""
        def main():
            recognizer = handwave.Recognizer(TABLE, button=0)
            grounded = rig.blocks["grounded"]
            play()
            micropython.heap_lock()
            recognizer.poll()
            for grounded[0] in 0, 1, 0:
                clock.sleep_ms(1500)
            label = recognizer.poll().label
            micropython.heap_unlock()
            report(label)
        main()
    """) == ["circle"]


def test_the_default_timer_is_the_last_and_only_on_our_own_bus(run):
    assert run("""
        from machine import I2C, Pin, Timer
        bus = I2C(1, scl=Pin(22), sda=Pin(21))
        for options in {}, {"i2c": bus}, {"sensor": handwave.Feed(50)}, {"i2c": bus, "timer": 0}:
            recognizer = handwave.Recognizer(TABLE, **options)
            recognizer.poll()
            report([number for number, alarm in Timer._alarms.items() if alarm.due_ms])
            recognizer.close()
    """) == [[3], [], [], [0]]
    with pytest.raises(HandwaveError, match="timer as a number below 4"):
        run("handwave.Recognizer(TABLE, timer=4)")


def test_the_timer_stops_with_the_program(run):
    assert run("""
        import time
        def interrupt(*_):
            raise KeyboardInterrupt
        def is_read():
            before = world.transfers
            clock.sleep_ms(1000)
            report(world.transfers > before)

        recognizer = handwave.Recognizer(TABLE)
        recognizer.poll()
        is_read()
        clock.sleep_ms(10000)  # the program has ended, or was interrupted in its own code
        is_read()

        time.sleep_ms = interrupt  # in the recogniser's code
        try:
            next(recognizer)
        except KeyboardInterrupt:
            is_read()

        recognizer.poll()
        read, recognizer.sensor.read = recognizer.sensor.read, interrupt  # in the callback
        clock.sleep_ms(1000)
        recognizer.sensor.read = read
        is_read()
        try:
            recognizer.poll()
        except KeyboardInterrupt:
            report("raised")
    """) == [True, False, False, False, "raised"]


def test_outputs_get_their_turn_after_the_events_and_no_pin_twice(run):
    [turns, [label, late_ms], clash] = run("""
        class Output:
            pins, turns, last_ms = (2,), 0, 0
            def poll(self):
                self.turns += 1
                clock.sleep_ms(30)
                self.last_ms = clock.now_ms()

        recognizer = handwave.Recognizer(TABLE)
        output = recognizer.attach(Output())
        read = recognizer.sensor.read
        def timed_read():
            global read_ms
            read_ms = clock.now_ms()
            return read()
        recognizer.sensor.read = timed_read
        play()
        label = next(recognizer).label
        report(output.turns)
        report([label, clock.now_ms() - read_ms])
        output.pins = (21,)
        try:
            recognizer.attach(output)
        except handwave.HandwaveError as error:
            report(str(error))
    """)
    assert (turns > 10, label, late_ms) == (True, "circle", 0)
    assert clash == "GPIO 21 is the sensor's. Use another for the output."


def test_strictness_overrides_the_tables(run):
    [low, stored, high] = run("""
        for name in "low", None, "high":
            report(handwave.Recognizer(TABLE, strictness=name).table.limit(0))
    """)
    assert low > stored > high
    with pytest.raises(HandwaveError, match="normal"):
        run("handwave.Recognizer(TABLE, strictness='severe')")


def test_a_name_that_the_package_lacks_is_no_import_error(run):
    assert run("report([hasattr(handwave, name) for name in ('x', 'Feed')])") == [[False, True]]


def test_only_what_is_used_stays_loaded(run):
    [loaded] = run("""
        handwave.Recognizer(TABLE)
        report([name.split(".")[-1] for name in sys.modules])
    """)
    spared = "asyncio feed marks mounting lesson tracker rhythm poses power low_power"
    assert "invensense" in loaded
    assert not set(spared.split()) & set(loaded)


def test_ctrl_c_works_while_the_sensor_is_away(make_board, deployed_flash, hear, until, mpremote):
    board = make_board(make_takes(["flick"], 1, seed=3), flash=deployed_flash)
    hear(board, "flick")
    board.world.unplugged, board.world.transfers = 116, 0
    until(lambda: board.world.transfers >= 3)  # the recovery has begun
    assert mpremote(board, "resume", "exec", "print(6 * 7)").strip() == "42"


@pytest.mark.parametrize(("gpio", "words"), [(21, "the sensor's"), (1, "link"), (35, "pull-up")])
def test_a_pin_that_cannot_serve_a_button_is_refused(run, gpio, words):
    with pytest.raises(HandwaveError, match=f"GPIO {gpio} .*{words}.* for the button"):
        run(f"handwave.Recognizer(TABLE, button={gpio})")


@pytest.mark.parametrize(
    "option", ["sensor=object()", "sensor=handwave.Feed", "sensor='imu.py'", "i2c=0", "i2c=1"]
)
def test_what_is_no_feed_or_no_bus_is_refused(run, option):
    with pytest.raises(HandwaveError, match=f"Give {option.split('=')[0]} as a"):
        run(f"handwave.Recognizer(TABLE, {option})")
