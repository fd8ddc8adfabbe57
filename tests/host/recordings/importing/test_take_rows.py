"""Files in which a row is a whole take."""

import pytest

from handwave.errors import HandwaveError
from handwave_host.recordings.importing import OptionNeeded, import_recordings
from tests.host.recordings.importing.motion import (
    ACCEL_ROW,
    FORMATS,
    MOTION,
    RATE,
    SI,
    WHOLE_ROW,
    WITH_AXES,
    assert_imports_as_the_motion,
    in_a_row,
    numbered,
    saved,
)

ROWS = {
    "by axis": (numbered("{}_{}", "ax ay az", True) + "\n" + in_a_row(MOTION.T[:3]), RATE, 3),
    "number first": (numbered("{1}_{0}", "x y z") + "\n" + ACCEL_ROW, RATE, 3),
    "with units": (numbered("{}{} (m/s2)", "x y z") + "\n" + in_a_row(SI[:, :3]), RATE, 3),
    "six axes": (WHOLE_ROW + ",\n", RATE | {"axes": 6}, 6),
    "axis after axis": (in_a_row(MOTION.T[:3], " "), WITH_AXES, 3),
    "padded": (ACCEL_ROW + ",0,0,0" * 9, WITH_AXES, 3),
    "counted header": (",".join(map(str, range(123))) + "\n" + ACCEL_ROW, WITH_AXES, 3),
    "decimal commas": (in_a_row(MOTION[:, :3], ";").replace(".", ","), WITH_AXES, 3),
}


@pytest.mark.parametrize(("text", "options", "axes"), ROWS.values(), ids=ROWS)
def test_a_row_gives_the_motion(tmp_path, text, options, axes):
    assert_imports_as_the_motion(tmp_path, text, options, axes)


def test_rows_without_names_ask_for_the_axes_and_name_a_broken_row(tmp_path):
    with pytest.raises(OptionNeeded, match="--axes"):
        import_recordings(FORMATS / "take_a_row/circle.csv", **RATE)
    for row in ACCEL_ROW + ",0.1,0.2", ACCEL_ROW.replace("0.5500", "x"), ACCEL_ROW[:50]:
        with pytest.raises(HandwaveError, match=r"a\.csv, line 2"):
            import_recordings(saved(tmp_path, "a.csv", f"{ACCEL_ROW}\n{row}\n"), **WITH_AXES)
