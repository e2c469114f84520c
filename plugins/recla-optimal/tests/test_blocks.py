from itertools import combinations

import numpy as np
import pytest

from recla_core import ReclaRegressor, discretize


def test_it_cuts_where_the_density_steps_and_nowhere_else():
    draw = np.random.default_rng(0).uniform
    y = np.r_[draw(0, 10, 500), draw(10, 11, 1000), draw(11, 20, 500)]
    assert discretize(y, "bayesian_blocks").cuts == pytest.approx([10, 11], abs=0.05)
    assert len(discretize(np.arange(500), "bayesian_blocks")) == 1


@pytest.mark.parametrize("seed", range(5))
def test_it_matches_trying_every_partition(seed):
    counts = np.random.default_rng(seed).integers(1, 60, 8)
    price = 4 - np.log(73.53 * 0.05 * 8**-0.478)

    def worth(cuts):
        sizes, widths = np.add.reduceat(counts, [0, *cuts]), np.diff([0, *cuts, 8])
        return (sizes * np.log(sizes / widths) - price).sum()

    best = max((cuts for n in range(8) for cuts in combinations(range(1, 8), n)), key=worth)
    y = np.arange(8).repeat(counts) + 0.5
    assert discretize(y, "bayesian_blocks").cuts.tolist() == list(best)


def test_heavy_ties_stay_within_the_limit_of_intervals():
    counts = np.where(np.arange(900) % 2, 1, 30 + np.arange(900) // 3)
    assert 1 < len(discretize(np.arange(900), "bayesian_blocks", sample_weight=counts)) <= 256


def test_a_model_runs_it_once_with_no_search():
    X = np.random.default_rng(0).normal(size=(1000, 2))
    model = ReclaRegressor("lda", splitter="bayesian_blocks").fit(X, np.exp(X[:, 0]))
    assert len(model.trials_) == 1
    assert model.best_trial_.score < model.baseline_score_ / 2
