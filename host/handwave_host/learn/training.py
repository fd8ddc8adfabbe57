"""From labelled takes to a table."""

from collections.abc import Collection, Sequence

from handwave.errors import HandwaveError
from handwave.table import DTW, EUCLIDEAN, MAX_K, MAX_TEMPLATES, strictness_level
from handwave_host.learn import measuring
from handwave_host.learn.advice import too_brief
from handwave_host.learn.one_shot.teaching import add_one_shots
from handwave_host.learn.outcome import Training
from handwave_host.learn.poses import add_poses
from handwave_host.learn.repeating.teaching import add_repeating
from handwave_host.learn.sorting import Sorted, sort_takes
from handwave_host.take import BACKGROUND, ONE_SHOT, POSE, REPEATING, Take
from handwave_host.text import counted

METRICS = {"dtw": DTW, "euclidean": EUCLIDEAN}


def train(
    takes: Sequence[Take],
    max_templates: int | None = None,
    k: int | None = None,
    metric: str = "dtw",
    repeating: Collection[str] = (),
    *,
    one_shot: Collection[str] = (),
    pose: Collection[str] = (),
    background: Collection[str] = (),
    strictness: str = "normal",
) -> Training:
    """Choose a table's settings, templates and limits. The same takes give the same bytes.

    By default a table has 8 templates a gesture and 512 in all, and k is the one that suits the
    takes. If `max_templates` has room for every take, all are kept. `repeating`, `one_shot` and
    `pose` name the gestures of each kind, whatever their takes say or seem to be. The labels in
    `background` are no gestures, but motion that must not fire.
    """
    material = sort_takes(takes, repeating, one_shot, pose, background)
    return learn(material, max_templates, k, metric, strictness)


def learn(
    material: Sorted,
    max_templates: int | None = None,
    k: int | None = None,
    metric: str = "dtw",
    strictness: str = "normal",
) -> Training:
    """`train`, from takes that are sorted."""
    performed = [take for take in material.takes if take.label != BACKGROUND]
    one_shots, rhythms, poses = map(material.of_kind, (ONE_SHOT, REPEATING, POSE))
    count = len(one_shots) + len(rhythms) + len(poses)
    _check(count, max_templates, k, metric)
    table = measuring.blank_table(performed)
    table.metric, table.k, table.strictness = METRICS[metric], k or 1, strictness_level(strictness)
    training = Training(table, unlabelled=material.unlabelled, advice=list(material.warnings))
    training.pieces, training.background = material.pieces, material.background

    # Each kind gets its share of the templates, and one-shot gestures what rounding leaves over.
    for_rhythms = (max_templates or 0) * len(rhythms) // count
    for_poses = (max_templates or 0) * len(poses) // count
    add_one_shots(training, one_shots, max_templates and max_templates - for_rhythms - for_poses, k)
    if rhythms:
        add_repeating(table, rhythms, material.background, for_rhythms or None)
        training.takes.update({label: len(own) for label, own in rhythms.items()})
        training.advice += too_brief(rhythms)
    if poses:
        add_poses(training, poses, for_poses or None)
    if table.labels:
        return training
    if poses:  # the advice says what is wrong with each
        raise HandwaveError(" ".join(training.advice))
    raise HandwaveError(
        f"No gesture was found in {counted(len(performed), 'labelled take')}: each is too "
        f"short or has no motion, such as {performed[0].origin or performed[0].name}. "
        "Check that the units are g, °/s and seconds. For a held posture, use --pose."
    )


def _check(gestures: int, max_templates: int | None, k: int | None, metric: str) -> None:
    if max_templates is not None and not gestures <= max_templates <= MAX_TEMPLATES:
        raise HandwaveError(
            f"--max-templates must be from {gestures}, one for each gesture, to {MAX_TEMPLATES}."
        )
    if k is not None and not 1 <= k <= MAX_K:
        raise HandwaveError(f"k must be from 1 to {MAX_K}.")
    if metric not in METRICS:
        raise HandwaveError(f"The metric must be {' or '.join(METRICS)}.")
