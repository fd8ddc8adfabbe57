"""The virtual board's timers, pins and sleep."""

import subprocess
import sys
import textwrap

import pytest
import serial

from handwave.errors import HandwaveError
from handwave_host.sim.onboard.sim_layout import DEEP_SLEEP


@pytest.fixture
def run(micropython):
    start = "from sim_rig import Rig\nrig = Rig(chip={!r})\nimport machine, time\n"
    return lambda source, chip="ESP32": micropython(start.format(chip) + textwrap.dedent(source))


def type_in(port, *lines):
    port.write("".join(line + "\r" for line in lines).encode())


def test_timers_ring_during_a_sleep_but_not_a_light_sleep(run):
    output = run("""
        rung = []
        note = lambda timer: rung.append(time.ticks_ms())
        machine.Timer(0, period=300, callback=note)
        machine.Timer(1).init(mode=machine.Timer.ONE_SHOT, freq=10, callback=note)
        time.sleep(0.7)
        machine.lightsleep(1000)
        time.sleep_ms(250)
        machine.Timer(0).deinit()
        time.sleep(1)
        print(rung)
    """)
    assert output == "[100, 300, 600, 1900]\n"


def test_an_error_in_a_callback_is_only_printed(run):
    output = run("machine.Timer(0, period=9, callback=lambda _: 1 // 0); time.sleep(.01); print(7)")
    assert output.endswith("divide by zero\n7\n")


@pytest.mark.parametrize("number", [-1, 2])
def test_a_c3_has_two_timers(run, number):
    with pytest.raises(HandwaveError, match="invalid Timer"):
        run(f"machine.Timer(1); machine.Timer({number})", "ESP32C3")


def test_an_interrupt_sees_only_its_edge(run):
    output = run("""
        pin = machine.Pin(0, machine.Pin.IN, machine.Pin.PULL_UP)
        pin.irq(lambda pin: print(pin()), machine.Pin.IRQ_FALLING)
        for rig.blocks["grounded"][0] in 1, 0, 1, 0:
            time.sleep_ms(20)
        pin.irq(None)
        rig.blocks["grounded"][0] = 1
        time.sleep_ms(20)
    """)
    assert output.split() == ["0", "0"]


def test_a_sleeping_board_is_deaf_until_its_pin_restarts_it(board, until):
    with serial.Serial(board.port, timeout=30) as port:
        type_in(port, "import esp32; from machine import *", "lamp = Pin(2, Pin.OUT, value=1)")
        type_in(port, "esp32.wake_on_ext0(Pin(0, Pin.IN, Pin.PULL_UP), 0); deepsleep()")
        until(lambda: board.world.power == DEEP_SLEEP)
        assert board.pins() == {2: 1}
        port.write(b"\x03")
        board.world.grounded[0] = 1
        assert b"KeyboardInterrupt" not in port.read_until(b"rst:")
        port.read_until(b">>> ")
        type_in(port, "from machine import *", "print([reset_cause() == DEEPSLEEP_RESET])")
        assert port.read_until(b"[True]").endswith(b"[True]")
    assert board.pins() == {}


def test_the_command_presses_buttons_as_typed():
    command = [sys.executable, "-m", "handwave_host", "board"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            with serial.Serial(process.stdout.readline().strip(), timeout=30) as port:
                type_in(port, "from machine import *", "pin = Pin(0, Pin.IN, Pin.PULL_UP)")
                type_in(port, "exec('while pin(): idle()'); print(6 * 7)")
                print("press 99\nPress 0 600", file=process.stdin, flush=True)
                assert port.read_until(b"42").endswith(b"42")
        finally:
            process.terminate()
        assert "99 is not in the range" in process.stderr.read()
    assert process.returncode == 0
