import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import KFold, LeaveOneOut
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from recla_core import ReclaEnsemble, ReclaRegressor
from recla_core.data.dataset import check_dataset
from recla_core.fitting.folds import make_folds

DRAW = np.random.default_rng(0)
X = DRAW.normal(size=(2300, 3))
Y = 3 * X[:, 0] + 2 * X[:, 1] + DRAW.normal(size=2300)
REPEATS = {
    "doubled": np.tile(np.arange(300), 2),
    "tripled": np.arange(300).repeat(3),
    "a quarter repeated": np.r_[np.arange(300), np.arange(75)],
    "bootstrap": DRAW.integers(300, size=300),
}


@pytest.mark.parametrize("rows", REPEATS)
@pytest.mark.parametrize(
    "model",
    [
        ReclaRegressor(splitter="ep", n_intervals=10),
        ReclaRegressor(make_pipeline(DecisionTreeClassifier()), "ep", n_intervals=10),
        ReclaEnsemble("fast"),
    ],
    ids=["tree", "pipeline", "ensemble"],
)
def test_intervals_hold_for_new_rows_when_training_rows_are_repeated(model, rows):
    low, high = model.fit(X[REPEATS[rows]], Y[REPEATS[rows]]).predict_interval(X[300:]).T
    assert 0.85 < np.mean((low <= Y[300:]) & (Y[300:] <= high)) < 0.96


@pytest.mark.parametrize("evaluator", ["cv", "holdout", KFold(3), LeaveOneOut()])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_no_row_has_its_copy_on_the_other_side_of_a_fold(evaluator, container):
    rows = np.tile(np.arange(40), 2)
    data = check_dataset(container(X[rows].clip(min=-0.5) + 0.5), Y[rows])
    for train, test in make_folds(evaluator, data, seed=0):
        assert not set(rows[train]) & set(rows[test])
        assert len(train) + len(test) == 80


def test_a_repeated_rows_text_identifier_does_not_give_its_target_away():
    frame = pd.DataFrame(X).assign(code=[f"p{row}" for row in range(len(X))])
    model, rows = ReclaRegressor(splitter="ep", n_intervals=10), REPEATS["doubled"]
    errors = model.fit(frame.iloc[rows], Y[rows]).predict(frame[300:]) - Y[300:]
    assert np.abs(errors).mean() < 1.5


@pytest.mark.parametrize(
    ("levels", "noise"), [(3, 0), (7, 0), (15, 3)], ids=["few rows", "a look-up table", "noisy"]
)
def test_rows_that_coincide_in_a_discrete_table_are_no_copies(levels, noise):
    draw = np.random.default_rng(0)
    grid = draw.integers(levels, size=(500, 2))
    assert check_dataset(grid, grid.sum(axis=1) + draw.integers(noise + 1, size=500)).copies is None
