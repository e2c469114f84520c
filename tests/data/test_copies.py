import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.model_selection import KFold, LeaveOneOut
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from recla_core import ReclaEnsemble, ReclaRegressor, ThresholdClassifier, compare
from recla_core.data.dataset import check_dataset
from recla_core.fitting.folds import make_folds

DRAW = np.random.default_rng(0)
X = DRAW.normal(size=(2300, 3))
Y = 3 * X[:, 0] + 2 * X[:, 1] + DRAW.normal(size=2300)
TWICE, SIX_TIMES = np.tile(np.arange(300), 2), np.arange(300).repeat(6)
REPEATS = {
    "a quarter repeated": (np.r_[np.arange(300), np.arange(75)], 0, 0),
    "bootstrap": (DRAW.integers(300, size=300), 0, 0),
    "six times": (SIX_TIMES, 0, 0),
    "some targets a little off": (TWICE, 0, 0.01 * (np.arange(600) % 8 == 0)),
    "every cell a little off": (
        SIX_TIMES,
        DRAW.normal(0, 1e-3, (1800, 3)),
        DRAW.normal(0, 1e-3, 1800),
    ),
}
MODELS = {
    "default": ReclaRegressor(splitter="ep", n_intervals=10),
    "tree": ReclaRegressor("tree", "ep", n_intervals=10),
    "knn": ReclaRegressor("knn", "ep", n_intervals=10),
    "pipeline": ReclaRegressor(make_pipeline(DecisionTreeClassifier()), "ep", n_intervals=10),
    "ensemble": ReclaEnsemble("fast", evaluator=3),
}


def coverage(model, X, y):
    low, high = model.predict_interval(X).T
    return np.mean((low <= y) & (y <= high))


@pytest.mark.parametrize("repeat", REPEATS)
@pytest.mark.parametrize("name", MODELS)
def test_scores_and_intervals_hold_for_new_rows_when_training_rows_are_repeated(name, repeat):
    rows, x_noise, y_noise = REPEATS[repeat]
    model = MODELS[name].fit(X[rows] + x_noise, Y[rows] + y_noise)
    assert 0.85 < coverage(model, X[300:], Y[300:]) < 0.96
    if name != "ensemble":
        error = np.abs(model.predict(X[300:]) - Y[300:]).mean()
        assert model.best_trial_.score == pytest.approx(error, rel=0.2)


@settings(max_examples=10)
@given(st.integers(2, 50), st.integers(1, 3), st.sampled_from(["tree", "knn", "lda"]))
def test_repeating_a_table_changes_nothing(times, n_columns, learner):
    rows, features = np.tile(np.arange(100), times), X[:, :n_columns]
    model = ReclaRegressor(learner, "ep", n_intervals=6)
    expected = model.fit(features[:100], Y[:100]).predict(features[100:200], [0.05, 0.5, 0.95])
    repeated = model.fit(features[rows], Y[rows]).predict(features[100:200], [0.05, 0.5, 0.95])
    np.testing.assert_allclose(repeated, expected)


@pytest.mark.parametrize("noise", [0, 1], ids=["a grid", "replicates"])
def test_repeating_a_table_of_discrete_columns_changes_nothing_either(noise):
    grid = np.argwhere(np.ones((12, 12))) // (1 + noise)
    y = grid.sum(axis=1) + noise * Y[:144]
    data = check_dataset(np.tile(grid, (4, 1)), np.tile(y, 4)).merged()
    assert (data.rows == grid).all() and (data.y == y).all() and data.weights is None


def test_a_threshold_is_tuned_as_on_the_table_without_its_copies():
    model = ThresholdClassifier("knn", "accuracy")
    once = model.fit(X[:300], Y[:300] > 0).curve_.accuracy.max()
    repeated = model.fit(X[SIX_TIMES], Y[SIX_TIMES] > 0).curve_.accuracy.max()
    assert repeated == pytest.approx(once, abs=0.04)


def test_compare_scores_a_repeated_table_on_rows_that_are_new():
    tree = ReclaRegressor(DecisionTreeClassifier(), "ep", n_intervals=10)
    result = compare({"t": (X[SIX_TIMES], Y[SIX_TIMES])}, {"tree": tree}, folds=2)
    assert result.errors["mean"][0] > np.sqrt(2 / np.pi)  # The noise's own mean size.


@pytest.mark.parametrize("evaluator", ["cv", "holdout", KFold(3), LeaveOneOut()])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_no_row_has_its_copy_on_the_other_side_of_a_fold(evaluator, container):
    rows = np.tile(np.arange(40), 2)
    data = check_dataset(container(X[rows].clip(min=-2) + 2), Y[rows])
    for train, test in make_folds(evaluator, data, seed=0):
        assert not set(rows[train]) & set(rows[test])
        assert len(train) + len(test) == 80


def test_copies_that_were_numbered_afterwards_are_still_copies():
    numbered = np.column_stack([np.arange(600), X[TWICE]])
    assert (check_dataset(numbered, Y[TWICE]).copies == TWICE).all()


def test_a_repeated_rows_text_identifier_does_not_give_its_target_away():
    frame = pd.DataFrame(X).assign(code=[f"p{row}" for row in range(len(X))])
    model = ReclaRegressor(splitter="ep", n_intervals=10)
    errors = model.fit(frame.iloc[TWICE], Y[TWICE]).predict(frame[300:]) - Y[300:]
    assert np.abs(errors).mean() < 1.5


@pytest.mark.parametrize(
    ("levels", "noise"), [(3, 0), (7, 0), (15, 3)], ids=["few rows", "a look-up table", "noisy"]
)
def test_rows_that_coincide_in_a_discrete_table_are_no_copies(levels, noise):
    draw = np.random.default_rng(0)
    grid = draw.integers(levels, size=(500, 2))
    assert check_dataset(grid, grid.sum(axis=1) + draw.integers(noise + 1, size=500)).copies is None


def test_a_price_list_whose_rows_recur_is_learnt():
    products = DRAW.integers(60, size=1200)
    frame, prices = pd.DataFrame({"product": [f"p{n}" for n in products]}), Y[products]
    assert (
        ReclaRegressor("tree", "ep", n_intervals=30).fit(frame, prices).score(frame, prices) > 0.9
    )


@pytest.mark.parametrize("n_rows", [50, 500, 5000])
@pytest.mark.parametrize("noise", [0, 1])
def test_ordinary_neighbours_on_a_line_are_no_copies(n_rows, noise):
    draw = np.random.default_rng(0)
    x = draw.uniform(size=n_rows)
    assert check_dataset(x[:, None], 10 * x + noise * draw.normal(size=n_rows)).copies is None
