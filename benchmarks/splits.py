"""Ways to split labelled takes into those that teach and those that test."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from handwave_host.take import Take, by_label

Split = tuple[list[Take], list[Take]]

MOST_TRAINING, MOST_TESTS = 1000, 300  # takes
ROUNDS = 8


def few_takes(takes: list[Take], each: int) -> Iterator[Split]:
    """Up to `each` takes a gesture by one person, and that person's others.

    Where a session holds every gesture, the few come from it and the others from other sessions.
    """
    users = sorted({take.user for take in takes})
    for number in range(ROUNDS):
        lap, person = divmod(number, len(users))
        own = shuffled([take for take in takes if take.user == users[person]], number)
        sessions = list(grouped(own, "session").values())
        whole = [some for some in sessions if len(by_label(some)) == len(by_label(own))]
        if whole and len(sessions) > 1:
            session = whole[lap % len(whole)]
            training, used = first_of_each(session, each), set(session)
        else:
            spare = {some[-1] for some in by_label(own).values() if len(some) > 1}
            training = first_of_each([take for take in own if take not in spare], each)
            used = set(training)
        if tests := [take for take in own if take not in used]:
            yield training, tests[:MOST_TESTS]


def held_out(takes: list[Take], key: Literal["user", "session"]) -> Iterator[Split]:
    """Each user's or session's takes in turn, and all the others to train on."""
    mixed = shuffled(takes, 0)
    for name, group in list(grouped(mixed, key).items())[:ROUNDS]:
        training = [take for take in mixed if getattr(take, key) != name][:MOST_TRAINING]
        known = by_label(training)
        if tests := [take for take in group if take.label in known]:
            yield training, tests[:MOST_TESTS]


def grouped(takes: list[Take], key: Literal["user", "session"]) -> dict[str, list[Take]]:
    names = sorted({getattr(take, key) for take in takes})
    return {name: [take for take in takes if getattr(take, key) == name] for name in names}


def first_of_each(takes: list[Take], each: int) -> list[Take]:
    return [take for some in by_label(takes).values() for take in some[:each]]


def taught_only(training: list[Take], share: float, seed: int) -> list[Take]:
    """The takes of a random `share` of the gestures."""
    labels = np.random.default_rng(seed).permutation(list(by_label(training)))
    taught = set(labels[: int(np.ceil(share * len(labels)))])
    return [take for take in training if take.label in taught]


def shuffled(takes: list[Take], seed: int) -> list[Take]:
    return [takes[place] for place in np.random.default_rng(seed).permutation(len(takes))]
