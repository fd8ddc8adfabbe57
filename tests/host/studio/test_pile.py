from collections import Counter
from dataclasses import replace

from handwave_host.recordings import read_takes, write_takes
from handwave_host.sim.gestures import make_stream

NAMES = {"c": "circle", "z": "zigzag"}


def answer(page, label=None):
    question = page.get("question?insist")["question"]
    page.post("answer", motion=question["motion"], label=label or NAMES[question["name"][0]])
    return question


def test_answers_outlive_the_studio_and_are_saved_beside_the_pile(folder, takes, open_page):
    write_takes(folder / "pile.csv", [replace(take, label="") for take in takes])
    before = (folder / "pile.csv").read_bytes()
    page = open_page()
    answer(page)
    mistaken = answer(page, "oops")

    page = open_page()
    assert page.get("question")["asked"] == 2
    page.post("unanswer")
    assert answer(page) == mistaken
    view = page.get("question")
    assert (view["asked"], view["inferred"], view["deferred"]) == (2, 6, 0)

    page.post("save-labels")
    assert {name: take["label"] for name, take in page.takes().items()} == {
        take.name: take.label for take in takes
    }
    assert (folder / "pile.csv").read_bytes() == before
    assert not page.get("state")["versions"]["answers"]
    assert page.get("question")["unsaved"] == 0

    answer(page)
    page.post("save-labels")
    sources = Counter(take.label_source for take in read_takes(folder) if take.label)
    assert sources == {"asked": 3, "inferred": 5}


def test_a_stream_is_asked_about_gesture_by_gesture_and_only_once(folder, open_page):
    write_takes(folder / "long.csv", [make_stream([1.0, *["circle", 1.5] * 4]).take])
    page = open_page()
    assert page.get("question")["pile"] == 4
    asked = [answer(page, "circle") for _ in range(4)]
    page.post("save-labels")
    assert page.get("question") == {"pile": 0}
    assert page.takes()["stream-0"]["cut"]
    assert "labelled elsewhere" in page.refusal("answer", motion=asked[0]["motion"], label="x")
