import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsRegressor

from recla_core import ReclaRegressor, get

NAMES = ["cv", "repeated_cv", "holdout", "time_series", "race"]
X = np.zeros((100, 1))
BINS = np.arange(100) // 10


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("n_groups", [2, 3, 17])
def test_no_group_is_on_both_sides(name, n_groups):
    groups = np.random.default_rng(0).integers(n_groups, size=100)
    folds = list(get("evaluator", name).split(X, BINS, groups))
    assert folds
    for train, test in folds:
        assert len(train) and len(test)
        assert not set(groups[train]) & set(groups[test])


def test_cv_holds_out_each_row_once_and_each_stratum_evenly():
    tests = [test for _, test in get("evaluator", "cv").split(X, BINS)]
    assert sorted(np.concatenate(tests)) == list(range(100))
    assert [np.bincount(BINS[test]).tolist() for test in tests] == [[2] * 10] * 5


def test_cv_samples_a_large_table():
    evaluator = get("evaluator", "cv")
    evaluator.max_rows = 50
    assert {(len(a), len(b)) for a, b in evaluator.split(X, BINS)} == {(40, 10)}


def test_repeats_differ():
    assert len({tuple(test) for _, test in get("evaluator", "repeated_cv").split(X, BINS)}) == 15


def test_time_series_tests_on_later_rows():
    assert all(a.max() < b.min() for a, b in get("evaluator", "time_series").split(X, BINS))


@pytest.mark.parametrize("name", NAMES)
def test_each_works_here_and_in_scikit_learn(name, table):
    model = ReclaRegressor("lda", evaluator=name).fit(*table)
    assert model.best_trial_.score < model.baseline_score_ / 2
    evaluator = get("evaluator", name)
    scores = cross_val_score(KNeighborsRegressor(), *table, cv=evaluator)
    assert len(scores) == evaluator.get_n_splits()


def test_one_group_cannot_be_held_out(table):
    with pytest.raises(ValueError, match="one group"):
        ReclaRegressor("lda").fit(*table, groups=np.zeros(200))


def test_a_race_drops_only_what_is_clearly_worse():
    race, best = get("evaluator", "race"), np.random.default_rng(0).exponential(size=100)
    assert race.is_beaten(best + 0.01, best)  # Tiny beside the spread, but on every row.
    assert not race.is_beaten(best[::-1], best)
    assert not race.is_beaten(best, best)
