"""The usual methods. Each is given takes to learn from, and names the takes to be tested."""

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from handwave_host.learn.measuring import blank_table
from handwave_host.take import Take

Frames = NDArray[np.float32]  # (takes, FRAMES, axes)

FRAMES = 32
_HARMONICS = slice(1, 9)  # of the spectrum that the forest gets


def euclidean(training: list[Take], tests: list[Take]) -> list[str]:
    known, queries = frames(training, tests)
    return [training[np.square(known - query).sum((1, 2)).argmin()].label for query in queries]


def dtw(training: list[Take], tests: list[Take]) -> list[str]:
    known, queries = frames(training, tests)
    return [training[nearest].label for nearest in warp(queries, known).argmin(1)]


def forest(training: list[Take], tests: list[Take]) -> list[str]:
    def described(x: Frames) -> Frames:
        spectrum = np.abs(np.fft.rfft(x, axis=1))[:, _HARMONICS].reshape(len(x), -1)
        return np.hstack([x.reshape(len(x), -1), x.mean(1), x.std(1), x.min(1), x.max(1), spectrum])

    known, queries = map(described, frames(training, tests))
    model = RandomForestClassifier(random_state=0).fit(known, [take.label for take in training])
    return list(model.predict(queries))


def frames(training: list[Take], tests: list[Take]) -> tuple[Frames, Frames]:
    """Evenly spaced frames, with each sensor scaled to unit variance over the training takes."""
    takes = training + tests
    axes = 6 if blank_table(takes).has_gyro else 3
    x = np.empty((len(takes), FRAMES, axes), np.float32)
    for take, rows in zip(takes, x, strict=True):
        times_s = np.linspace(take.times_s[0], take.times_s[-1], FRAMES)
        rows.T[:] = [np.interp(times_s, take.times_s, axis) for axis in take.samples.T[:axes]]
    spreads = np.sqrt(x[: len(training)].var((0, 1)).reshape(-1, 3).mean(1))
    x /= np.repeat(spreads, 3) + 1e-9
    return x[: len(training)], x[len(training) :]


def warp(queries: Frames, known: Frames) -> Frames:
    """DTW from each query to each known take: squared differences, and no band."""
    columns = known.transpose(1, 0, 2)
    squares = np.square(columns).sum(2)[:, None]
    before = np.full((len(columns) + 1, len(queries), len(known)), np.inf, np.float32)
    before[0] = 0
    for frame in queries.transpose(1, 0, 2):
        costs = squares + np.square(frame).sum(1)[:, None] - 2 * frame @ columns.transpose(0, 2, 1)
        reach = np.minimum(before[:-1], before[1:])
        before[0] = np.inf
        for column, cost in enumerate(costs):
            before[column + 1] = cost + np.minimum(reach[column], before[column])
    return np.asarray(before[-1])
