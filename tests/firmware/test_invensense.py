"""The driver on the simulated sensor, in simulated time."""

import textwrap

import pytest

from handwave.errors import HandwaveError
from tests.firmware.scripts import reports

# Every sample says which it is, and shows any shift between axes.
PRELUDE = """
import io, json, micropython, struct
from sim_rig import Rig

rig = Rig(first_tick_ms=2**30 - 1500)
world, clock = rig.world, rig.clock
world.noise = 0
rig.play(io.BytesIO(b"".join(struct.pack(">6h", 111, -222, 333, -4, 5, i) for i in range(9000))))

from handwave.errors import HandwaveError
from handwave.sensors import BURST, GAP, open_sensor as start

def listen(sensor, ms):
    '''Runs of samples between gaps. Fails on a shifted sample, or a lost one without a gap.'''
    runs, last = [0], None
    end = clock.now_ms() + ms
    while clock.now_ms() < end:
        before = clock.now_ms()
        count = sensor.read()
        assert count == GAP or clock.now_ms() - before < 2, "read() waited"
        if count == GAP:
            runs.append(0)
            last = None
        for i in range(count):
            sample = struct.unpack_from(">6h", sensor.samples, 12 * i)
            assert sample[:5] == (111, -222, 333, -4, 5), sample
            assert last is None or sample[5] - last == 2, (last, sample)
            last = sample[5]
            runs[-1] += 1
        if count < BURST:
            clock.sleep_ms(50)
    return runs

def report(*values):
    print(json.dumps(values))
"""
NO_FAULTS = {"overflow": 0, "silence": 0, "bus": 0}
CLONES = [(0x68, 1024), (0x68, 512), (0x70, 512), (0x71, 512), (0x73, 512), (0x98, 512)]
CLONES += [(0x12, 1008), (0x19, 1024)]


@pytest.fixture
def drive(micropython):
    return lambda source: reports(micropython(PRELUDE + textwrap.dedent(source)))


def test_every_relative_streams_at_both_addresses_across_a_tick_wrap(drive):
    reports = drive(f"""
        for world.who_am_i, world.fifo_bytes in {CLONES}:
            for world.address in (0x68, 0x69):
                world.supply_dip = 1
                sensor = start()
                report(listen(sensor, 2000), sensor.faults, sensor.warning)
    """)
    for [run], faults, warning in reports:
        assert (96 <= run <= 100, faults, warning) == (True, NO_FAULTS, None)
    assert len(reports) == 2 * len(CLONES)


def test_rate_ranges_and_filters_reach_the_registers(drive):
    assert drive("""
        for world.who_am_i in (0x68, 0x70):
            start()
            report(*rig.blocks["registers"][0x19:0x1E])
    """) == [[19, 4, 0x18, 0x18, 0], [19, 4, 0x18, 0x18, 4]]


def test_an_unknown_id_is_tried_out(drive):
    [[warning, runs], [refusal]] = drive("""
        world.who_am_i, world.fifo_bytes = 0x72, 512
        sensor = start()
        report(sensor.warning, listen(sensor, 1000))
        world.clock_permille = 2000
        try:
            start()
        except HandwaveError as error:
            report(str(error))
    """)
    assert "0x72" in warning
    assert runs[0] > 45
    assert "0x72" in refusal
    assert "does not measure" in refusal


@pytest.mark.parametrize("flag", [-1, 0, 1])
def test_a_short_stall_loses_nothing_and_a_long_one_is_a_gap(drive, flag):
    reports = drive(f"""
        world.overflow_flag = {flag}
        for world.who_am_i, world.fifo_bytes in {CLONES}:
            sensor = start()
            clock.sleep_ms(500)
            short = listen(sensor, 500)
            clock.sleep_ms(2000)
            report(short, listen(sensor, 500), sensor.faults)
    """)
    assert len(reports) == len(CLONES)
    for [short], [before, after], faults in reports:
        assert (short > 45, before, after > 20) == (True, 0, True)
        assert faults == NO_FAULTS | {"overflow": 1}


def test_a_stall_between_count_and_read_is_a_gap(drive):
    [[runs]] = drive("""
        sensor = start()
        world.stall_ms = 2000
        report(listen(sensor, 3000))
    """)
    assert len(runs) == 2
    assert runs[1] > 40


def test_half_written_samples_are_no_fault_but_a_lost_byte_is(drive):
    [[torn], [shifted]] = drive("""
        sensor = start()
        world.torn_every = 2
        report(listen(sensor, 2000))
        world.torn_every, world.stolen_bytes = 0, 1
        report(listen(sensor, 2000))
    """)
    assert len(torn) == 1
    assert torn[0] > 90
    assert shifted[0] == 0
    assert shifted[1] > 50


@pytest.mark.parametrize("chip_id", [0x68, 0x70, 0x12])
def test_a_sensor_that_resets_is_set_up_again(drive, chip_id):
    [[runs, same, faults, problem]] = drive(f"""
        world.who_am_i = {chip_id}
        sensor = start()
        settings = bytes(rig.blocks["registers"][:0x3A])
        world.supply_dip = 1
        runs = listen(sensor, 2000)
        report(runs, settings == rig.blocks["registers"][:0x3A], sensor.faults, sensor.problem)
    """)
    assert runs[1] > 50
    assert (same, faults, problem) == (True, NO_FAULTS | {"silence": 1}, None)


def test_a_held_bus_is_clocked_free(drive):
    *freed, [message] = drive("""
        for world.sda_held in range(1, 10):
            report(listen(start(), 200)[0] > 0)
        sensor = start()
        world.sda_held = 9
        report(listen(sensor, 1000)[1] > 0)
        world.sda_held = -1
        try:
            start()
        except HandwaveError as error:
            report(str(error))
    """)
    assert freed == [[True]] * 10
    assert "Power-cycle the sensor" in message


def test_a_low_clock_line_is_named(drive):
    with pytest.raises(HandwaveError, match="SCL is held low on scl=22"):
        drive("rig.blocks['grounded'][22] = 1; start()")


@pytest.mark.parametrize("errno", [19, 116, 263])
def test_any_transfer_may_fail(drive, errno):
    reports = drive(f"""
        world.fail_errno = {errno}
        for transfer in range(1, 30):
            world.fail_at = world.transfers + transfer
            sensor = start()
            report(listen(sensor, 1200)[-1] > 10, world.transfers > world.fail_at, sensor.problem)
    """)
    assert reports == [[True, True, None]] * 29


@pytest.mark.parametrize("errno", [19, 116, 263])
def test_an_unplugged_sensor_is_named_and_waited_for(drive, errno):
    [[while_out], [runs, problem, faults], [at_start]] = drive(f"""
        sensor = start()
        world.unplugged = {errno}
        listen(sensor, 5000)
        report(sensor.problem)
        world.unplugged = 0
        report(listen(sensor, 2000), sensor.problem, sensor.faults)
        world.unplugged = {errno}
        try:
            start()
        except HandwaveError as error:
            report(str(error))
    """)
    assert while_out == at_start
    assert "0x68 or 0x69 on scl=22, sda=21" in at_start
    assert runs[0] > 50
    assert (problem, faults) == (None, NO_FAULTS | {"bus": 1})


def test_reading_and_overflowing_allocate_nothing(drive):
    [[total, overflows]] = drive("""
        def run(sensor):
            total = 0
            micropython.heap_lock()
            for step in range(400):
                clock.sleep_ms(3000 if step == 200 else 50)
                total += sensor.read()
            micropython.heap_unlock()
            report(total, sensor.faults["overflow"])
        world.noise = 1
        run(start())
    """)
    assert (total > 990, overflows) == (True, 1)


@pytest.mark.parametrize(
    ("chip", "pin"),
    [("ESP32", 1), ("ESP32-S2FN4R2", 19), ("ESP32S3", 20), ("ESP32-C3", 18), ("ESP32C6", 13)],
)
def test_the_pins_of_the_link_are_refused(micropython, chip, pin):
    with pytest.raises(HandwaveError, match=f"GPIO {pin} of .* carries the link"):
        micropython(f"""
            from sim_rig import Rig
            Rig(chip={chip!r})
            from handwave.sensors.bus import Bus
            Bus()
            Bus(scl=4, sda={pin})
        """)


def test_a_stranger_is_left_alone_while_the_sensor_is_away(drive):
    assert drive("""
        world.address = 0x69
        sensor = start()
        world.address, world.who_am_i = 0x68, 0  # such as a clock chip
        rig.blocks["registers"][0x19] = 77
        listen(sensor, 2000)
        report(rig.blocks["registers"][0x19], sensor.problem[:9])
    """) == [[77, "No sensor"]]
