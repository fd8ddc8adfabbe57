"""What ends a take, and what is damage, in sheets and logs alike."""

import pytest

from handwave.errors import HandwaveError
from handwave_host.recordings.importing import import_recordings
from tests.host.recordings.importing.motion import (
    FORMATS,
    MOTION,
    MS,
    RATE,
    SIX,
    TIMED,
    assert_is_the_motion,
    printed,
    saved,
)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (printed("{0},{1},{2}") + "\n-,-,-\n" + printed("{0},{1},{2}"), RATE),
        ("x,y,z\n" + printed("{0},{1},{2}") + "Take 2\n" + printed("{0},{1},{2}"), RATE),
        ("\r".join([printed(SIX).replace("\n", "\r")] * 2), RATE),
        (TIMED + TIMED, {}),
        (TIMED + printed("{ms}," + SIX), {}),
        (TIMED + printed("9{ms:03}," + SIX), {}),
        ("x,y,z,trial\n" + printed("{0},{1},{2},1") + printed("{0},{1},{2},2"), RATE),
        ("x,y,z,Gesture\n" + printed("{0},{1},{2},a") + printed("{0},{1},{2},b"), RATE),
    ],
    ids=range(8),
)
def test_what_ends_a_take(tmp_path, text, options):
    first, second = import_recordings(saved(tmp_path, "ring.csv", text), **options).takes
    assert first.name != second.name
    assert_is_the_motion(second, second.samples.shape[1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ((FORMATS / "broken/dead-sensor.csv").read_text(), "line 2: the sensor is dead"),
        ((FORMATS / "broken/lost-bytes.csv").read_text(), "line 19: has more cells"),
        ((FORMATS / "broken/lost-bytes.csv").read_text().split("\n", 1)[1], "line 18: .* unlike"),
        (printed("a/g: " + SIX) + "a/g: 1\n" + printed("a/g: " + SIX), "line 42: .* unlike"),
        (TIMED + "".join(f"{820 + ms},0,0,0,0,0,0\n" for ms in MS[:12]), "line 43: .* drops out"),
        (TIMED.replace("\n200,0.55", "\n200,550"), "line 12: 550 g is beyond"),
        (TIMED.replace("\n200,0.55", "\n200,nan"), "line 12: ax is 'nan'"),
        (TIMED.replace("\n200,", "\n20,"), "line 12: time runs backwards"),
        (TIMED.replace("\n200,", "\n20000,"), "line 13: time runs backwards"),
        (TIMED.replace(",0.0717,-45.0,20.0", ""), "line 12: the gyroscope's cells"),
        (TIMED.replace("az", "temp"), "line 1: ax, ay lack their third axis"),
        ("x,y,z,x,y,z\n" + printed(SIX), "line 1: x, y, z stand twice"),
        (printed("{0:,.0f}\t{1:,.0f}\t{2:,.0f}", MOTION * 8192), "line 1: .* thousands"),
        ("roll,pitch,yaw\n" + printed("{0},{1},{2}"), "line 2: no names such as ax"),
        (printed("{0},{1},{2},25,{3},{4},{5}"), "line 1: .* these 7 numbers"),
    ],
    ids=range(15),
)
def test_broken_files_are_named_with_their_line(tmp_path, text, message):
    with pytest.raises(HandwaveError, match=f"bad.csv, {message}"):
        import_recordings(saved(tmp_path, "bad.csv", text), **RATE)
