import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

import handwave_host as hw
from handwave.table import hwt
from handwave_host import GestureClassifier
from handwave_host.sim.gestures import Ongoing, make_takes


@pytest.fixture(scope="module")
def X(takes):
    return [np.array(take.samples) for take in takes]


@pytest.fixture(scope="module")
def y(takes):
    return [take.label for take in takes]


class OnRows(GestureClassifier):
    """scikit-learn's checks feed rows of numbers. This makes a take of each row."""

    def _takes(self, X):
        rows = np.asarray(X, float)
        if rows.ndim != 2 or not rows.size:
            return super()._takes(X)
        phase = np.linspace(0, 1, 40)[:, None]
        waves = np.sin(np.pi * phase * (np.arange(rows.shape[1]) % 5 + 1)) * np.sin(np.pi * phase)
        weights = rows / (1 + abs(rows)) + 0.1
        arrays = np.stack([weights @ np.roll(waves, n, 1).T for n in range(3)], 2)
        return super()._takes(arrays.clip(-1, 1) + np.array([0, 0, 1]))


@pytest.mark.filterwarnings("ignore:No gesture", "ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "check",
    [
        "estimator_cloneable",
        "estimator_repr",
        "valid_tag_types",
        "mixin_order",
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "do_not_raise_errors_in_init_or_set_params",
        "get_params_invariance",
        "set_params",
        "estimators_unfitted",
        "estimators_fit_returns_self",
        "estimators_overwrite_params",
        "dont_overwrite_parameters",
        "dict_unchanged",
        "fit_score_takes_y",
        "fit_idempotent",
        "fit_check_is_fitted",
        "estimators_pickle",
        "pipeline_consistency",
        "readonly_memmap_input",
        "methods_sample_order_invariance",
        "methods_subset_invariance",
        "classifiers_regression_target",
        "supervised_y_no_nan",
        "supervised_y_2d",
        "requires_y_none",
        "estimators_nan_inf",
        "estimators_dtypes",
        "classifiers_one_label",
        "classifiers_classes",
        "classifier_data_not_an_array",
        "fit2d_1sample",
    ],
)
def test_scikit_learns_own_checks(check):
    getattr(estimator_checks, f"check_{check}")("GestureClassifier", OnRows(rate_hz=50))


def test_it_works_in_scikit_learns_tools(X, y, takes):
    model, people = GestureClassifier(rate_hz=50), [take.user for take in takes]
    assert is_classifier(model)
    assert cross_val_score(model, X, y, groups=people, cv=GroupKFold(3)).tolist() == [1, 1, 1]
    assert cross_val_predict(GestureClassifier(), takes, y, cv=2).tolist() == y
    in_g = FunctionTransformer(lambda X: [x[:, :3] / 1000 for x in X])
    grid = {"gestureclassifier__max_templates": np.array([3, 6])}
    search = GridSearchCV(make_pipeline(in_g, model), grid, cv=2, error_score="raise")
    in_mg = [1000 * x for x in X]
    assert search.fit(in_mg, y).score(in_mg, y) == 1
    assert not search.best_estimator_[-1].table_.has_gyro


def test_its_table_is_trains_and_survives_pickle(X, y, training):
    model = pickle.loads(pickle.dumps(GestureClassifier(rate_hz=50).fit(X, y)))
    assert hwt.to_bytes(model.table_) == hwt.to_bytes(training.table)
    assert model.predict(X).tolist() == y
    assert all(x.flags.writeable for x in X)
    with pytest.raises(NotFittedError):
        clone(model).predict(X)


@pytest.mark.parametrize(
    "classes",
    [np.array([10, 2, 0], np.int8), np.array([1.0, -1.0, 0.0]), np.array(["é", " b", "c"], object)],
)
def test_labels_keep_their_type(X, y, classes):
    labels = classes[np.unique(y, return_inverse=True)[1]]
    series = pd.Series(labels, index=range(50, 50 + len(y)), dtype=labels.dtype)
    predicted = GestureClassifier(50).fit(pd.Series(X), series).predict(X)
    assert (predicted.dtype, predicted.tolist()) == (labels.dtype, labels.tolist())


def test_one_array_may_hold_all_the_takes(X, y):
    longest = max(map(len, X))
    block = np.stack([np.pad(x, ((0, longest - len(x)), (0, 0)), "edge") for x in X])
    assert GestureClassifier(50).fit(block, y).predict(block).tolist() == y


def test_a_take_without_motion_gets_the_class_without_motion_or_a_warning(X, y):
    still = [np.tile([0, 0.01 * n, 1, 0, 0, 0], (80, 1)) for n in range(3)]
    with pytest.warns(UserWarning, match="No gesture was learned for idle"):
        model = GestureClassifier(50).fit(X + still, y + ["idle"] * 3)
    assert model.predict(still[:1]).tolist() == ["idle"]
    with pytest.warns(UserWarning, match=r"such as X\[1\]"):
        GestureClassifier(50).fit(X, y).predict([X[0], still[0]])


def test_kinds_are_named_by_ys_own_values(X, y):
    more = make_takes([Ongoing("shake", 5), Ongoing("fidgeting", 5)], 2, rate_hz=50)
    numbers = [*np.unique(y, return_inverse=True)[1], 7, 7, 9, 9]
    model = GestureClassifier(50, repeating=[7], background=9)
    model.fit(X + [take.samples for take in more], numbers)
    kinds = {g["label"]: g["kind"] for g in hw.inspect_table(model)["gestures"]}
    assert (kinds["7"], "9" in kinds) == ("repeating", False)
    assert model.predict([more[0].samples, np.ones((80, 6)) / 2]).tolist() == [7, 9]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y: (X[0], y), r"cannot be an array of shape \(\d+, 6\)"),
        (lambda X, y: ([x.T for x in X], y), "transpose"),
        (lambda X, y: ([x[:, :4] for x in X], y), r"Array 0 has the shape \(\d+, 4\)"),
        (lambda X, y: ([*X[:-1], X[-1] * np.nan], y), "Array 17 has NaN"),
        (lambda X, y: ([x.astype(str) for x in X], y), "rows of numbers"),
        (lambda X, y: ([x * 9.81 for x in X], y), "too large to be in g"),
        (lambda X, y: ([], []), "no takes"),
        (lambda X, y: (X, y[1:]), "18 takes, and y has 17"),
        (lambda X, y: (X, "circle"), "flat list"),
        (lambda X, y: (X, [None, *y[1:]]), r"y\[0\] is None"),
        (lambda X, y: (X, [1, *y[1:]]), "cannot be sorted"),
        (lambda X, y: (X, ["Circle", *y[1:]]), "are one label"),
    ],
)
def test_bad_input_is_both_our_error_and_a_value_error(X, y, spoil, message):
    with pytest.raises(ValueError, match=message) as raised:
        GestureClassifier(50).fit(*spoil(X, y))
    assert isinstance(raised.value, hw.HandwaveError)


def test_neither_the_rate_nor_a_gyroscope_is_guessed(X, y):
    with pytest.raises(hw.HandwaveError, match="rate_hz=100"):
        GestureClassifier().fit(X, y)
    with pytest.raises(hw.HandwaveError, match="all 6 columns"):
        GestureClassifier(50).fit(X, y).predict([X[0][:, :3]])


def test_neither_scikit_learn_nor_pandas_is_needed():
    code = """
import sys
sys.modules.update(sklearn=None, pandas=None)
from handwave_host import *
from handwave_host.sim.gestures import make_takes
takes = make_takes(["circle", "flick"], 2)
print(*GestureClassifier().fit(takes, [1, 1, 2, 2]).predict(takes))
print(len(takes_from_frame(to_frame(takes, "polars"))))
to_frame(takes)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "1 1 2 2\n4\n"
    assert "HandwaveError: pandas is not installed" in done.stderr


def test_other_units_are_refused_after_fitting_too(X, y):
    with pytest.raises(ValueError, match="too large to be in g"):
        GestureClassifier(50).fit(X, y).predict([9.81 * x for x in X])


def test_a_takes_frame_is_read_by_the_names_of_its_columns(X, y, takes):
    frames = [hw.to_frame(take).iloc[:, ::-1] for take in takes]
    assert GestureClassifier(50).fit(X, y).predict(frames).tolist() == y
