import numpy as np

from handwave.table import FRAMES, WORDS
from handwave_host.learn.distance import RADIUS, warp_band
from handwave_host.learn.one_shot.variation import matched


def test_frames_are_matched_only_with_frames_and_along_the_cheapest_path():
    features, onto = np.random.default_rng(0).integers(2, size=(2, 300, WORDS, 6), dtype=np.int16)
    features[:, FRAMES] = 31
    sums, counts = matched(features, onto)
    assert (sums[:, FRAMES] == 31).all()
    # For noughts and ones, the squared differences along the path follow from the sums.
    costs = np.where(onto, counts - sums, sums)[:, :FRAMES].sum((1, 2))
    assert costs.tolist() == warp_band(features, onto)[-1, RADIUS].tolist()
