import pytest

from handwave.errors import HandwaveError
from handwave_host.board.bench import bench


def test_a_deployed_board_gives_every_figure(make_board, deployed_flash):
    found = bench(make_board(flash=deployed_flash).port)
    assert not found.is_esp32
    assert 0 < found.gesture_ms <= found.slowest_gesture_ms
    assert min(found.read_us, found.sample_us, found.templates, found.free_bytes) > 0
    assert found.ram_bytes > 8192  # the segmenter's ring alone


def test_a_bare_board_is_told_to_deploy(board):
    with pytest.raises(HandwaveError, match="handwave deploy"):
        bench(board.port)
