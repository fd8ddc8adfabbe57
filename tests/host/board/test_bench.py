import pytest

from handwave.errors import HandwaveError
from handwave_host.board.bench import bench
from handwave_host.sim.gestures import make_takes

TAKES = make_takes(["flick", "circle"], 1, rest_s=0.7)


def test_a_deployed_board_gives_every_figure(deployed):
    found = bench(TAKES, deployed.port)
    assert not found.is_esp32
    assert 0 < found.gesture_ms <= found.slowest_gesture_ms
    assert min(found.read_us, found.sample_us, found.templates, found.free_bytes) > 0
    assert found.ram_bytes > 8192  # the stream's ring alone


def test_a_bare_board_is_told_to_deploy(board):
    with pytest.raises(HandwaveError, match="handwave deploy"):
        bench(TAKES, board.port)
