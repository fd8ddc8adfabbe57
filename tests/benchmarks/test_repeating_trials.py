from dataclasses import replace
from pathlib import Path

from benchmarks import everyday, repeating
from handwave.kernels.rhythm import POSTURE_FREE
from handwave_host import write_takes
from handwave_host.learn.repeating.windows import windows_of
from handwave_host.sim.gestures import Ongoing, make_takes


def test_the_trials_judge_counts_by_the_sheet(tables, monkeypatch):
    monkeypatch.setattr(repeating, "PACES", [1])
    takes = make_takes([Ongoing("wave", 4, 2), Ongoing("shake", 4)], 4, rate_hz=50)
    write_takes("sets.csv", [replace(take, user=f"u{n % 4 // 3}") for n, take in enumerate(takes)])
    write_takes("walk.csv", make_takes([Ongoing("walking", 5)], 1))
    waves = [take for take in takes if take.label == "wave"]
    counts = "".join(f"{take.name},{n}\n" for take, n in zip(waves, (8, 8, 8, 20), strict=True))
    Path("sets-counts.csv").write_text("take,count\n" + counts)
    printed = tables(repeating, "sets.csv", "--everyday", "walk.csv").values()
    own, strangers, quiet = (rows["sets.csv"] for rows in printed)
    assert own == {"named": 100, "misnamed": 0, "counted": 100}
    assert strangers == {"named": 100, "misnamed": 0, "counted": 75}
    assert quiet == {"untaught sets that fire, %": 0, "false an hour": 0}


def test_the_fitted_kinds_lie_nearer_to_their_motion_than_to_another():
    walk, shake = make_takes([Ongoing("walking", 8), Ongoing("shake", 8)], 1)
    kinds = everyday.fit([walk], kinds=1)

    def furthest_and_nearest(take):
        apart = [
            sum((a - b) ** 2 for a, b in zip(window.features[:POSTURE_FREE], kinds, strict=True))
            for end, window in windows_of(take, 0, 25)
            if 150 < end < 350
        ]
        return max(apart), min(apart)

    assert furthest_and_nearest(walk)[0] < furthest_and_nearest(shake)[1]
