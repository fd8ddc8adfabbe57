from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from handwave.errors import HandwaveError
from handwave_host.learn import classic_alec, classify, train
from handwave_host.learn.labelling import anytime
from handwave_host.learn.labelling.labeller import Labeller, TextbookLabeller
from handwave_host.learn.labelling.pool import Pool
from handwave_host.sim.gestures import Ongoing, make_stream, make_takes
from handwave_host.take import Take

GESTURES = ["circle", "zigzag", "swipe_left", "check", "twist"]
TAKES = make_takes(GESTURES, 16, rate_hz=50)
STILL = Take("still", np.arange(50) / 50, np.tile(np.float32([0, 0, 1, 0, 0, 0]), (50, 1)))


def truth(take):
    return take.name.split("-")[0]


def bare(takes):
    return [replace(take, label="") for take in takes]


def honestly(labeller, take):
    labeller.answer(take, truth(take))
    return True


def run(takes, budget, ask=honestly, kind=Labeller):
    labeller = kind(takes, budget)
    labeller.consult(ask)
    return labeller


def wrong(labeller):
    return [t.name for t in labeller.labelled() if t.label not in ("", truth(t))]


def state(labeller):
    return [(t.name, t.label, t.label_source) for t in labeller.labelled()]


def test_each_question_finds_a_gesture_and_the_rest_are_deferred_meanwhile():
    labeller = Labeller(bare(TAKES), 5)
    for found in range(1, 6):
        honestly(labeller, labeller.question())
        assert len(labeller.gestures()) == found
        assert not wrong(labeller)
        assert labeller.counts()["inferred"] >= 14 * found
    assert labeller.question() is None


def test_a_rare_gesture_is_found_among_common_ones():
    takes = make_takes(["circle"], 150, rate_hz=50) + TAKES[16:36]
    labeller = run(bare(takes), 6)
    assert set(labeller.gestures()) == {"circle", "zigzag", "swipe_left"}
    assert not wrong(labeller)
    assert labeller.counts()[""] < 17


@pytest.mark.parametrize(
    "pair", [("small_circle", "large_circle"), ("push", "push_face_down"), ("tap", "double_tap")]
)
def test_gestures_that_differ_in_one_trait_are_kept_apart(pair):
    labeller = run(bare(make_takes(pair, 15, rate_hz=50)), 4)
    assert len(wrong(labeller)) <= 1
    assert labeller.counts()["inferred"] >= 20


def test_a_pool_of_more_takes_than_blocks_is_labelled_block_by_block(monkeypatch):
    monkeypatch.setattr(anytime, "_MOST_BLOCKS", 12)
    labeller = run(bare(TAKES), 20)
    assert labeller.answered == 20
    assert not wrong(labeller)
    assert labeller.counts()[""] < 5


def test_a_take_like_no_other_is_deferred():
    labeller = Labeller(bare(TAKES + make_takes(["star"], 1)), 10)
    labeller.skip(labeller.takes[-1])
    labeller.consult(honestly)
    assert labeller.labelled()[-1].label == ""


def test_without_a_budget_the_questions_end_before_the_takes_do():
    labeller = run(bare(make_takes(GESTURES[:3], 100, rate_hz=25)), None)
    assert 3 <= labeller.answered < 40
    assert labeller.question(insist=True)
    assert not wrong(labeller)


@pytest.mark.parametrize("slip", range(5))
def test_a_wrong_answer_is_contained_and_the_table_survives(slip):
    slipped = []

    def ask(labeller, take):
        if labeller.answered != slip:
            return honestly(labeller, take)
        slipped.append(take)
        labeller.answer(take, GESTURES[GESTURES.index(truth(take)) - 1])
        return True

    labeller = run(bare(TAKES), 15, ask)
    assert wrong(labeller) == [slipped[0].name]
    fresh = make_takes(GESTURES, 2, seed=1, rate_hz=50)
    events = classify(train(labeller.labelled()).table, fresh)
    assert [event.nearest for event in events] == [take.label for take in fresh]


def test_given_labels_spread_and_stay_even_when_wrong():
    takes = [t if n < 12 or n % 16 == 0 else replace(t, label="") for n, t in enumerate(TAKES)]
    takes[0] = replace(takes[0], label="twist")
    labeller = run(takes, 0)
    assert wrong(labeller) == [takes[0].name]
    assert labeller.outvoted() == labeller.takes[:1]
    assert labeller.counts()["given"] == 16
    assert labeller.counts()["inferred"] >= 60
    with pytest.raises(HandwaveError, match="came labelled twist"):
        labeller.answer(labeller.takes[0], "circle")


def test_one_take_of_each_gesture_is_no_contradiction():
    assert Labeller(TAKES[::16]).outvoted() == []


def test_over_its_own_output_answers_stay_and_inferences_are_made_anew():
    first = run(bare(TAKES), 5).labelled()
    spoiled = [replace(t, label="stale") if t.label_source == "inferred" else t for t in first]
    assert state(run(spoiled, 0)) == [(t.name, t.label, t.label_source) for t in first]


def test_undo_restores_the_question_and_the_labels():
    labeller = run(bare(TAKES), 3)
    labeller.budget = 9
    before, take = state(labeller), labeller.question()
    labeller.answer(take, "slip")
    labeller.skip(skipped := labeller.question())
    assert labeller.question() not in (take, skipped)
    assert [labeller.undo(), labeller.undo()] == [skipped, take]
    assert (state(labeller), labeller.question()) == (before, take)


def test_any_number_of_undos_leaves_no_trace():
    labeller, results = Labeller(bare(TAKES), 8), []
    for _ in range(20):
        labeller.consult(honestly)
        results.append(state(labeller))
        while labeller.undo():
            pass
    assert results == results[:1] * 20


def test_look_alikes_are_of_the_same_gesture():
    labeller = Labeller(bare([*TAKES, STILL]))
    alike = labeller.look_alikes(labeller.takes[20], 5)
    assert [truth(take) for take in alike] == ["zigzag"] * 5
    assert labeller.takes[20] not in alike
    assert labeller.look_alikes(labeller.takes[-1]) == []


@pytest.mark.parametrize("kind", [Labeller, TextbookLabeller])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_tiny_pools_and_takes_without_motion(kind, count):
    labeller = run(bare([*TAKES[::16][:count], STILL]), 9, kind=kind)
    assert labeller.answered >= 1
    assert [take.name for take in labeller.unusable] == ["still"]
    assert state(labeller)[-1] == ("still", "", "")


def test_a_pool_without_motion_is_refused():
    with pytest.raises(HandwaveError, match="No take holds a gesture"):
        Labeller([STILL])


def test_copies_of_takes_do_not_mislead():
    labeller = run(bare(TAKES + TAKES[:1] * 30 + TAKES[16:32]), 10)
    assert set(labeller.gestures()) == set(GESTURES)
    assert not wrong(labeller)


def test_a_stream_is_cut_into_gestures():
    stream = make_stream([1.0, "circle", 1.0, "zigzag"] * 5 + [1.0], rate_hz=50)
    labeller = Labeller([stream.take], 2)
    labels = dict(zip(labeller.takes, ["circle", "zigzag"] * 5, strict=True))
    while take := labeller.question():
        labeller.answer(take, labels[take])
    assert [take.label for take in labeller.labelled()] == list(labels.values())


def test_repeating_takes_stay_whole_and_inherit_only_from_each_other():
    rhythms = make_takes([Ongoing("wave", 9), Ongoing("shake", 5)], 5, rate_hz=50)
    assert {t.label for t in run(TAKES + bare(rhythms), 0).labelled()[len(TAKES) :]} == {""}
    labeller = run(TAKES + bare(rhythms), 2)
    assert Counter(t.label for t in labeller.labelled()[len(TAKES) :]) == {"wave": 5, "shake": 5}
    assert not wrong(labeller)


def test_the_textbook_form_is_classic_alec_whether_it_runs_out_or_is_stopped():
    points = Pool(TAKES).features.reshape(len(TAKES), -1)
    expected = classic_alec(points, lambda point: TAKES[point].label, budget=12)
    undone = []

    def hesitantly(labeller, take):
        if labeller.answered == 4 and not undone:
            undone.append(labeller.undo())
            return True
        return labeller.answered < 12 and honestly(labeller, take)

    for budget, ask in (12, honestly), (None, hesitantly):
        labeller = run(bare(TAKES), budget, ask, TextbookLabeller)
        assert [take.name for take in labeller.decisions] == [TAKES[p].name for p in expected.asked]
        assert [take.label for take in labeller.labelled()] == expected.labels


@pytest.mark.parametrize("label", [" ", "x" * 256])
def test_a_label_that_no_table_holds_is_refused(label):
    labeller = Labeller(bare(TAKES[:3]))
    with pytest.raises(HandwaveError, match="1 to 255 bytes"):
        labeller.answer(labeller.question(), label)
    assert not labeller.decisions


def test_a_repeating_gestures_label_does_not_spread_among_one_shots():
    scraps, waves = bare(TAKES[:6]), bare(make_takes([Ongoing("wave", 9)], 5, rate_hz=50))
    labeller = Labeller(scraps + waves)
    labeller.answer(labeller.takes[0], "wave")
    assert labeller.counts()["inferred"] == 5
    labeller.answer(labeller.takes[-1], "Wave")
    assert [take.label for take in labeller.labelled()] == ["wave", *[""] * 5, *["wave"] * 5]


def test_a_persons_doubtful_takes_go_to_the_gesture_that_they_lack():
    """Ben's circles are half way to Ana's letter d, which he also does in her way."""
    circles, letters = (make_takes([label], 18, rate_hz=50) for label in ("circle", "letter_d"))

    def between(one, other):
        times = np.linspace(0, 1, len(one.samples)), np.linspace(0, 1, len(other.samples))
        matched = np.column_stack([np.interp(*times, axis) for axis in other.samples.T])
        return replace(one, samples=0.5 * one.samples + 0.5 * matched)

    ana, doubtful = circles[:6] + letters[:6], list(map(between, circles[6:12], letters[12:]))

    def inferred(ben):
        takes = [replace(take, user="ana") for take in ana]
        takes += bare(replace(take, user=ben) for take in doubtful + letters[6:12])
        return [take.label for take in Labeller(takes).labelled()[12:18]]

    assert inferred("ben").count("circle") >= 5 > inferred("ana").count("circle")
