"""What `deploy --program` finds in a program and its passwords before it copies them."""

import json
from pathlib import Path

import pytest

from handwave import HandwaveError
from handwave.chips import chip_of
from handwave_host import Gadget, load_table, program_source
from handwave_host.board.mistakes import doubts_about, require_chip_for
from handwave_host.board.passwords import passwords_for

HOME = b"from handwave.outputs.home_assistant import HomeAssistant"


@pytest.fixture
def source(every_kind):
    return lambda **options: program_source(load_table(every_kind), Gadget(**options)).encode()


@pytest.mark.parametrize(
    "options",
    [
        {"toggles": [("circle", 6)]},
        {"pixels": (6, 8), "colors": [("circle", "red")]},
        {"keys": [("circle", "a")], "unpair_button": 6},
    ],
)
def test_a_pin_that_the_chip_cannot_give_is_refused_with_the_choices(source, options):
    require_chip_for(source(**options), chip_of("ESP32C3"))
    with pytest.raises(HandwaveError, match=r"Line 6 .* flash memory. Choose from 0, 2, 4"):
        require_chip_for(source(**options), chip_of("ESP32"))


@pytest.mark.parametrize(
    "text",
    ["from handwave.outputs.switch import Switch\nif c3: Switch(6)", "Switch(6)", "print 6"],
)
def test_only_a_sure_failure_is_refused(text):
    require_chip_for(text.encode(), chip_of("ESP32"))


def test_a_mistyped_key_or_label_is_named_with_its_line(source):
    right = source(keys=[("circle", "left"), ("flick", "right")])
    assert doubts_about(right, ["circle", "flick"]) == []
    label, key = doubts_about(right.replace(b'"right"', b'"rigth"'), ["Circle", "flick"])
    assert (
        label
        == "Line 9 of the program: The table has no gesture 'circle'. It has 'Circle', 'flick'."
    )
    assert key.startswith("Line 12 of the program: There is no key 'rigth'")


def test_a_program_may_await_a_gesture_that_it_teaches():
    awaits = b"gesture.label in ('new', None)\n"
    assert len(doubts_about(awaits, ["old"])) == 1
    assert doubts_about(awaits + b"recognizer.teach('new')", ["old"]) == []


@pytest.fixture
def copied(tmp_path):
    def copied(data, source=HOME):
        Path(tmp_path, "passwords.json").write_bytes(data)
        return passwords_for(tmp_path / "main.py", source)

    return copied


def test_passwords_stay_off_a_board_that_has_no_use_for_them(source, copied):
    assert copied(b'{"wifi": "secret"}', source(toggles=[("circle", 2)])) is None
    assert copied(b'{"wifi": "secret"}', source(mqtt="broker", wifi="home"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_passwords_arrive_as_plain_utf8(copied, encoding):
    assert copied(json.dumps({"wifi": "é🔑"}).encode(encoding)) == '{"wifi": "é🔑"}'.encode()


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (b'{\n"wifi": "secret",}', "line 2, column 1[78]"),
        (b'{"wifi": "secret\xe9"}', "UTF-8"),
        (b'{"wifi": "secret\\ud800"}', "UTF-8"),
        (b'"secret"', "a name"),
        (b'{"wifi": null}', "without quotes"),
    ],
)
def test_broken_passwords_are_refused_with_the_cause_and_unquoted(copied, data, fault):
    with pytest.raises(HandwaveError, match=fault) as refusal:
        copied(data)
    assert "secret" not in str(refusal.value)
