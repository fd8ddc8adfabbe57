"""`handwave program`: what it writes, what it refuses, and what its programs do."""

import ast
import itertools
import json
import shlex
import stat
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from handwave import HandwaveError
from handwave.outputs.keys import report_of
from handwave_host import Gadget, load_table, program_source, save_table
from handwave_host.cli import main
from handwave_host.programs.names import parse_broker, parse_color, parse_keys
from handwave_host.sim.gestures import Ongoing

AWKWARD = 'a="b", \'ręka\'\n波 \\ \u2028\x85"""+__import__(\'os\')#'
PICKED_UP = [Ongoing("fidgeting", 1), 0.8, "circle", 5.0]
HOME = "--mqtt", "127.0.0.1", "--wifi", "home"


@pytest.fixture
def program(tmp_path, monkeypatch, every_kind):
    """`program(*options)` runs the command, and returns its result."""
    monkeypatch.chdir(tmp_path)
    for use in "WIFI", "MQTT":
        monkeypatch.delenv(f"HANDWAVE_{use}_PASSWORD", raising=False)

    def program(*options, table=every_kind, **given):
        words = ["program", str(table), "-o", "main.py", *options]
        return CliRunner().invoke(main, words, catch_exceptions=False, **given)

    return program


@pytest.fixture
def written(program):
    def written(*options, **given):
        result = program(*options, **given)
        assert result.exit_code == 0, result.output
        return Path("main.py").read_text("utf-8")

    return written


def pressed(rig):
    return [bytes.fromhex(report) for _, _, report in rig("shown('report')")[::2]]


def test_the_manuals_program_is_what_it_writes(written, three_gestures):
    manual = (Path(__file__).parents[2] / "docs/outputs.md").read_text("utf-8")
    assert written("--key", "flick=right", "--key", "circle=left", table=three_gestures) in manual


def test_each_kind_of_gesture_acts_once(written, run, rig):
    source = written(
        *("--toggle", "shake=2", "--off", "face_down=2", "--on", "circle=2"),
        *("--key", "shake=Ctrl + Z", "--key", "flick=a", "--key", "flick=Enter"),
    )
    lines = run(source, [Ongoing("shake", 6), "face_down", "flick", "circle"])
    assert [line for line in lines if "LED" in line] == ["LED 1", "LED 0", "LED 1"]
    assert pressed(rig) == [report_of(keys)[1] for keys in ("ctrl+z", "a", "enter")]
    labels = [line.rstrip("0123456789") for line in lines if "LED" not in line]
    assert labels == ["shake", "shake stopped after ", "face_down", "flick", "circle"]


def test_a_volume_and_a_colour_last_as_long_as_a_repeating_gesture(written, run, rig):
    options = "--key", "shake=volume_up", "--pixels", "5:3", "--color", "shake=red"
    run(written(*options, "--color", "circle=#000080"), [Ongoing("shake", 6), "circle"])
    assert 3 <= pressed(rig).count(report_of("volume_up")[1]) == len(pressed(rig))
    _, *reds, dark, blue = [strip for _, strip in rig("shown('pixels')")]
    assert reds == [[[255, 0, 0]] * 3] * len(pressed(rig))
    assert (dark, blue) == ([[0, 0, 0]] * 3, [[0, 0, 128]] * 3)


def test_strength_can_set_the_brightness(written, run, rig):
    source = written("--pixels", "5:1", "--color", "circle=red", "--dim-by-strength")
    _, strength = run(source + "    print(gesture.strength)\n", ["circle"])[-2:]
    assert rig("shown('pixels')")[-1] == [5, [[255 * (int(strength) // 2) // 100, 0, 0]]]


def test_a_button_marks_the_gestures(written, run):
    assert run(written("--button", "4"), ["circle"]) == []


@pytest.mark.parametrize("output", ["keyboard", "home"])
def test_on_a_battery_the_radio_rests_and_the_first_gesture_after_arrives(
    written, run, rig, broker, until, output
):
    home = f"--mqtt 127.0.0.1:{broker.port} --mqtt-user {broker.USER} --wifi home"
    options = "--key circle=right" if output == "keyboard" else home
    source = written("--sleep", *options.split(), input=f"\n{broker.PASSWORD}\n")
    rig("""
        import sim_machine
        states = []
        note = lambda chip: states.append((chip, world.bluetooth_on or world.wifi_on))
        _ = clock.every(500, lambda: note("awake"))  # it does not ring in a sleep
        sim_machine.before_sleep.append(lambda: note("asleep"))
    """)
    assert run(source, [PICKED_UP], rest_s=260) == ["circle"]
    states = [state for state in rig("states") if state != ["awake", 0]]
    assert [state for state, _ in itertools.groupby(states)] == [["awake", 1], ["asleep", 0]] * 2
    if output == "keyboard":
        assert pressed(rig) == [report_of("right")[1]]
    else:
        until(lambda: broker.events() == ["circle"])


@pytest.mark.parametrize("lit", [False, True])
def test_deep_sleep_comes_with_a_keyboard_but_not_with_a_lit_lamp(written, run, rig, lit):
    source = written("--wake", "4", "--key", "circle=a", "--on" if lit else "--off", "circle=2")
    rig("world.int_pin = 4")
    rig("def skip_the_first_rest(): world.motion_began_ms -= 145_000")
    rig("_ = clock.call_later(1, skip_the_first_rest)")
    rig("import machine; deep = []; machine.deepsleep = lambda: (deep.append(1), sys.exit())")
    run(source, [PICKED_UP], rest_s=300)
    assert pressed(rig) == [report_of("a")[1]]
    assert bool(rig("deep")) != lit


def test_a_frozen_broker_costs_no_gesture(written, run, rig, broker):
    source = written("--mqtt", f"127.0.0.1:{broker.port}", "--wifi", "home", input="\n")
    rig("import handwave.outputs.connection as c; c.sleep_ms = lambda ms: clock.sleep_ms(20)")
    rig("world.fifo_bytes = 512")  # it fills in less time than the broker holds the program
    broker.freeze()
    played = ["circle", "flick", "zigzag"] * 2
    assert run(source, [*played, [3.0]]) == played


def test_an_output_cannot_take_the_sensors_pin(written, run):
    with pytest.raises(RuntimeError, match=r"HandwaveError: .*21"):
        run(written("--toggle", "circle=21"), ["circle"])


def test_users_text_stays_text_from_the_command_to_the_broker(written, run, rig, broker, until):
    table = load_table("gestures.hwt")
    table.labels[table.labels.index("flick")] = AWKWARD
    table.profiles[AWKWARD] = table.profiles.pop("flick")
    save_table("gestures.hwt", table)
    network, password = "\"); é\n'\\", "🔑 \"'\\\n"
    source = written(
        *("--toggle", f"{AWKWARD}=2", "--mqtt", f"127.0.0.1:{broker.port}"),
        *("--mqtt-user", broker.USER, "--wifi", network),
        table="gestures.hwt",
        env={"HANDWAVE_WIFI_PASSWORD": password, "HANDWAVE_MQTT_PASSWORD": broker.PASSWORD},
    )
    assert "🔑" not in source
    assert run(source, ["flick"]) == [AWKWARD, "LED 1"]
    assert rig("shown('wifi')") == [[network, password]]
    assert until(broker.events) == [AWKWARD]


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.text(min_size=1, max_size=8).filter(lambda text: text.strip().lower() != "background"))
def test_any_label_is_a_literal(every_kind, label):
    table = load_table(every_kind)
    table.labels[0] = label
    gadget = Gadget(keys=[(label, "a")], mqtt="broker", wifi=label)
    tree = ast.parse(program_source(table, gadget))
    literals = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    assert literals.count(label) >= 3


def test_passwords_are_asked_for_unseen_and_kept_private(program):
    result = program(*HOME, "--mqtt-user", "me", input="open sesame\nswordfish\n")
    assert "Wi-Fi network home" in result.output
    assert "open sesame" not in result.output + Path("main.py").read_text()
    assert json.loads(Path("passwords.json").read_text()) == {
        "wifi": "open sesame",
        "mqtt": "swordfish",
    }
    assert stat.S_IMODE(Path("passwords.json").stat().st_mode) == 0o600
    again = program(*HOME, "--mqtt-user", "me", input="\n\n")
    assert "Enter keeps" in again.stderr
    assert json.loads(Path("passwords.json").read_text())["wifi"] == "open sesame"
    program(*HOME, env={"HANDWAVE_WIFI_PASSWORD": ""})  # an open network
    assert json.loads(Path("passwords.json").read_text()) == {"wifi": "", "mqtt": "swordfish"}


def test_with_nobody_to_ask_it_names_the_variable(program):
    result = program(*HOME, input="")
    assert "HANDWAVE_WIFI_PASSWORD" in result.stderr
    assert not list(Path().iterdir())


def test_a_password_too_short_for_wifi_is_refused(program):
    assert "at least 8" in program(*HOME, input="1234567\n").stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize("text", ["hunter2", '{"bank": "1234"}', "[]"])
def test_another_file_of_passwords_is_left_alone(program, text):
    Path("passwords.json").write_text(text)
    assert "Move it" in program(*HOME, input="open sesame\n").stderr
    assert Path("passwords.json").read_text() == text


def test_the_command_that_it_suggests_can_be_pasted(program):
    suggested = program("-o", "my wand.py").stdout.rpartition(": ")[2]
    assert shlex.split(suggested)[-2:] == ["--program", "my wand.py"]


def test_an_edited_program_is_kept(program, written):
    Path("main.py").write_text("mine")
    assert "main.py.old" in program().stdout
    written()
    assert {path.name: path.read_text() for path in Path().glob("*.old*")} == {
        "main.py.old": "mine"
    }


def test_copies_of_unedited_programs_do_not_pile_up(written):
    Path("main.py").write_text(edited := written() + "print('mine')\n", "utf-8")
    *_, previous, _ = [written("--on", f"flick={pin}") for pin in (2, 4, 5, 12)]
    assert {path.name: path.read_text("utf-8") for path in Path().glob("*.old*")} == {
        "main.py.old": edited,
        "main.py.old2": previous,
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--key flik=right", "no gesture 'flik'. Its gestures are 'circle'"),
        ("--key flick=rihgt", "no key 'rihgt'. The keys are a to z"),
        ("--key flick=", "as in circle=ctrl+z"),
        ("--key flick=ctrl+", "no key ''"),
        ("--key flick", "as in circle=ctrl+z"),
        ("--key flick=ctrl+mute", "media key"),
        ("--key flick=right --chip esp32-s2", "no Bluetooth, so it cannot press keys. These can"),
        ("--chip esp8266", "The chips are ESP32, "),
        ("--toggle flick=D2", "as in circle=2"),
        ("--toggle flick=-1", "does not exist. Choose from 0, 2, 4"),
        ("--toggle flick=99", "does not exist"),
        ("--toggle flick=6 --chip ESP32", "flash"),
        ("--wake 10 --chip c3", "cannot wake it. Choose from 0, 1, 2, 3, 4, 5."),
        ("--toggle flick=2 --off flick=2", "twice"),
        ("--toggle flick=4 --button 4", "Give each its own"),
        ("--color flick=red", "Add --pixels"),
        ("--pixels 5:8", "Add --color"),
        ("--pixels 5 --color flick=red", "as in 5:12"),
        ("--pixels 5:0 --color flick=red", "from 1 to 1000"),
        ("--pixels 5:8 --color flick=300,0,0", "The colours are red"),
        ("--mqtt broker", "Add --wifi"),
        ("--wifi home", "Add --mqtt"),
        ("--mqtt-user me", "Add --mqtt"),
        ("--mqtt broker:99999 --wifi home", "no address"),
        ("--mqtt broker:0 --wifi home", "no address"),
        ("--mqtt broker:8123 --wifi home", "web page"),
        ("--mqtt broker:8883 --wifi home", "TLS"),
        ("--mqtt http://broker --wifi home", "no address"),
        ("--mqtt broker --wifi " + "é" * 17, "1 to 32 bytes"),
        ("--mqtt broker --wifi \udcff", "not UTF-8"),
        ("-o gestures.hwt", "such as main.py"),
        ("-o missing/main.py", "Cannot write"),
    ],
)
def test_what_cannot_work_is_refused_and_writes_nothing(program, options, message):
    result = program(*options.split())
    assert result.exit_code
    assert message in result.stderr
    assert not list(Path().iterdir())


def test_an_input_only_pin_can_wake_and_waking_implies_sleep(written):
    assert "sleep=True, wake=34)" in written("--wake", "34", "--chip", "ESP32")


def test_names_are_taken_as_people_type_them(written):
    assert parse_keys("Cmd + Page Up") == parse_keys("win+PageUp") == "gui+page_up"
    assert (parse_keys("Volume-Up"), parse_keys("ctrl+-")) == ("volume_up", "ctrl+minus")
    assert (parse_keys("ctrl++"), parse_keys("+")) == ("ctrl+plus", "plus")
    for red in "Red", "#FF0000", "ff0000", "255, 0, 0":
        assert parse_color(red) == (255, 0, 0)
    assert parse_broker("mqtt://pi.local:1884/") == ("pi.local", 1884)
    assert 'press("ctrl+equals")' in written("--key", "flick=ctrl+=")
    assert written("--key", "Flick =a") == written("--key", "flick=a")


@pytest.mark.parametrize("parse", [parse_keys, parse_color, parse_broker])
@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("actrl+#0f9,:. -_()²\n", max_size=12))
def test_no_text_breaks_a_parser(parse, text):
    try:
        assert parse(text)
    except HandwaveError as error:
        assert str(error).endswith(".")  # noqa: PT017
