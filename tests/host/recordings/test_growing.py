from dataclasses import replace

import numpy as np
import pytest

from handwave_host.recordings import append_takes, read_takes, write_takes
from handwave_host.recordings.growing import GrowingTake
from handwave_host.take import Take

SAMPLES = np.random.default_rng(0).normal(size=(30, 6)).round(4)
WHOLE = Take("a-1", np.arange(30) / 50, SAMPLES, label='=a "b"; c, 円', user="ana")
PIECES = [
    replace(WHOLE, times_s=WHOLE.times_s[at : at + 10], samples=WHOLE.samples[at : at + 10])
    for at in (0, 10, 20)
]
OTHER = Take("other", WHOLE.times_s, SAMPLES[::-1], label="b", kind="pose")


def stored(path):
    return next(take for take in read_takes(path) if take.label == WHOLE.label)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "My takes\r\naz_g;note;Time_s;ax_g;ay_g\r\n1,0;x;0,00;0,1;0,2\r\n1,0;;0,02;0,1;0,3",
        "take\ttime_s\tax_g\tay_g\taz_g\na-1\t0\t0\t0\t1\n",
    ],
)
def test_the_file_is_whole_after_every_piece(tmp_path, text):
    (path := tmp_path / "takes.csv").write_bytes(text.encode())
    growing = GrowingTake(path)
    for count, piece in enumerate(PIECES, 1):
        growing.add(piece)
        assert np.array_equal(stored(path).samples, WHOLE.samples[: 10 * count])
    assert (stored(path).name, stored(path).id) == (growing.whole().name, WHOLE.id)
    assert len(read_takes(path)) == 1 + bool(text)
    assert path.read_bytes().endswith(b"\r\n") == ("\r" in text)


@pytest.mark.parametrize(
    "meddle",
    [
        lambda path: append_takes(path, [OTHER]),  # which also adds a column
        lambda path: write_takes(path, [OTHER]),
        lambda path: write_takes(path, PIECES[:1]),  # an editor saves what it opened earlier
        lambda path: path.write_bytes(path.read_bytes().rstrip()),
        lambda path: path.unlink(),
        lambda path: path.write_text(path.read_text("utf-8"), "utf-16"),
        lambda path: write_takes(path, [replace(OTHER, name=WHOLE.name)]),
    ],
)
def test_a_change_from_outside_costs_no_sample(tmp_path, meddle):
    growing = GrowingTake(path := tmp_path / "takes.csv")
    growing.add(PIECES[0])
    growing.add(PIECES[1])
    meddle(path)
    growing.add(PIECES[2])
    assert stored(path).id == WHOLE.id
