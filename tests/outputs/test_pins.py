"""Switches and NeoPixels."""

import pytest

IMPORTS = "from handwave.outputs.switch import Switch; from handwave.outputs.pixels import Pixels"


@pytest.mark.parametrize(("inverted", "levels"), [(False, [0, 1, 0, 1]), (True, [1, 0, 1, 0])])
def test_a_switch_starts_off_and_forbids_deep_sleep_while_on(rig, inverted, levels):
    rig(f"{IMPORTS}; switch = Switch(2, inverted={inverted})")
    state = "rig.blocks['outputs'][2], switch.deepest"
    seen = [rig(state)]
    for method in "toggle", "off", "on":
        rig(f"switch.{method}(); switch.rest()")
        seen.append(rig(state))
    assert seen == [list(pair) for pair in zip(levels, [2, 1, 2, 1], strict=True)]


def test_pixels_start_dark_show_a_colour_and_rest_dark(rig):
    rig(f"{IMPORTS}; pixels = Pixels(5, 2)")
    rig("for percent in 100, 50, 300, -5: pixels.show((255, 64, 0), percent)")
    rig("pixels.show((1, 2, 3)); pixels.rest()")
    colors = [0, 0, 0], [255, 64, 0], [127, 31, 0], [255, 64, 0], [0, 0, 0], [1, 2, 3], [0, 0, 0]
    assert rig("shown('pixels')") == [[5, [color] * 2] for color in colors]


@pytest.mark.parametrize(("option", "milliamps"), [("", 350), (", most_ma=2000", 2000)])
def test_a_long_strip_is_dimmed_to_what_the_supply_gives(rig, option, milliamps):
    rig(f"{IMPORTS}; Pixels(5, 60{option}).show((255, 255, 255))")
    _, colors = rig("shown('pixels')")[-1]
    assert 0.95 * milliamps <= sum(map(sum, colors)) * 20 / 255 <= milliamps


@pytest.mark.parametrize(
    ("made", "reason"),
    [
        ("Switch(6)", "flash"),
        ("Pixels(1, 8)", "link"),
        ("Switch(99)", "does not exist"),
        ("Switch('2')", "GPIO number"),
        ("Pixels(2, 0)", "count of pixels"),
    ],
)
def test_a_pin_that_cannot_serve_is_refused(rig, made, reason):
    with pytest.raises(RuntimeError, match=f"HandwaveError: .*{reason}"):
        rig(f"{IMPORTS}; {made}")
