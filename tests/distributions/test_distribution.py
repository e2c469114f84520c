import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.tree import DecisionTreeClassifier

from recla_core import ReclaRegressor
from recla_core.distributions.marginal import Marginal

LEVELS = np.linspace(0, 1, 41)
seeds = st.integers(0, 10_000)
learners = st.sampled_from(["tree", "knn", "lda", "linear", "naive_bayes"])


def problem(seed, n_rows=120):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(n_rows, 3))
    y = X[:, 0] + generator.normal(size=n_rows) / 2
    return X, [y, np.exp(y), np.round(2 * y), y.clip(min=0)][seed % 4]


def fitted(learner, X, y):
    return ReclaRegressor(learner, "ep", n_intervals=[3, 9]).fit(X, y)


def within_range(X_new, X):
    """Rows outside it are widened, past the training targets but never past zero."""
    return X_new.clip(X.min(axis=0), X.max(axis=0))


def coverage(model, X, y, level=0.9):
    low, high = model.predict_interval(X, level).T
    return np.mean((low <= y) & (y <= high))


@settings(max_examples=30)
@given(seeds, learners)
def test_quantiles_never_cross_and_agree_with_the_cdf(seed, learner):
    X, y = problem(seed)
    model = fitted(learner, X[:90], y[:90])
    predicted, quantiles = model.predict_distribution(X[90:]), model.predict(X[90:], LEVELS)
    assert (np.diff(quantiles) >= 0).all()
    assert (predicted.quantile(LEVELS) == quantiles).all()
    assert (predicted.cdf(quantiles) >= LEVELS - 1e-6).all()
    assert (predicted.cdf(np.nextafter(quantiles, -np.inf)) <= LEVELS + 1e-6).all()
    assert (model.predict_interval(X[90:], 0.5) == quantiles[:, [10, 30]]).all()


@settings(max_examples=20)
@given(seeds, learners, st.sampled_from([1e-9, 3, 1e12]), st.sampled_from([0, -40]))
def test_shifting_and_scaling_the_target_does_the_same_to_the_answer(seed, learner, scale, shift):
    X, y = problem(seed)
    X[90:] = within_range(X[90:], X[:90])

    def answers(y):
        model = fitted(learner, X[:90], y[:90])
        predicted = model.predict_distribution(X[90:])
        return np.c_[model.predict(X[90:]), predicted.mean(), predicted.quantile(LEVELS)]

    np.testing.assert_allclose(answers((y + shift) * scale) / scale - shift, answers(y), atol=1e-6)


@settings(max_examples=15)
@given(seeds, learners)
def test_the_mean_and_the_samples_follow_the_cdf(seed, learner):
    X, y = problem(seed)
    X[:5] = within_range(X[:5], X[5:])
    predicted, values = fitted(learner, X[5:], y[5:]).predict_distribution(X[:5]), np.unique(y)
    cdf = predicted.cdf([values])
    assert predicted.mean() == pytest.approx(np.diff(cdf, prepend=0) @ values, abs=1e-7)
    draws = predicted.sample(4000, random_state=0)
    assert np.abs((draws[:, :, None] <= values).mean(axis=1) - cdf).max() < 0.04


def test_probability_is_mass_on_a_classs_own_values():
    # Half the rows lie in a class 1 wide, and half in a class 900 wide.
    y = np.r_[np.linspace(0, 1, 200), np.linspace(100, 1000, 200)]
    model = ReclaRegressor(DummyClassifier(), "ep", n_intervals=2).fit(np.zeros((400, 1)), y)
    cdf = model.predict_distribution([[0]]).cdf([[0.5, 1, 99, 550]])
    assert cdf[0] == pytest.approx([0.25, 0.5, 0.5, 0.75], abs=0.02)


@pytest.mark.parametrize("learner", ["tree", "lda"])
def test_two_modes_are_both_there(learner):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(800, 1))
    y = X[:, 0] / 2 + generator.choice([-5, 5], 800) + generator.normal(size=800) / 2
    model = ReclaRegressor(learner, search="ini", metric="crps").fit(X, y)
    low, middle, high = np.diff(model.predict_distribution(X).cdf([[-8, -2, 2, 8]])).mean(axis=0)
    assert low > 0.4 and high > 0.4 and middle < 0.01


@pytest.mark.parametrize(
    "learner",
    ["tree", "knn", "naive_bayes", DecisionTreeClassifier(), RidgeClassifier()],
    ids=["tree", "knn", "naive_bayes", "zero probabilities", "no probabilities"],
)
def test_intervals_cover_new_rows_and_are_narrower_than_the_targets_own(learner):
    X, y = problem(0, 5000)
    model = ReclaRegressor(learner, "ep", n_intervals=[4, 10]).fit(X[:1000], y[:1000])
    for level in (0.5, 0.9):
        assert coverage(model, X[1000:], y[1000:], level) == pytest.approx(level, abs=0.04)
    width = np.diff(model.predict_interval(X[1000:])).mean()
    assert width < 0.8 * np.diff(np.quantile(y, [0.05, 0.95]))[0]


@pytest.mark.parametrize("learner", ["tree", "knn"])
def test_intervals_hold_for_new_groups(learner):
    generator = np.random.default_rng(0)
    groups = np.arange(1060).repeat(10)
    X = generator.normal(size=(1060, 3))[groups] + generator.normal(size=(10_600, 3)) / 100
    y = X[:, 0] + generator.normal(size=1060)[groups] + generator.normal(size=10_600) / 10
    model = ReclaRegressor(learner, search="ini")
    known, new = slice(1500), slice(1500, None)
    assert coverage(model.fit(X[known], y[known]), X[new], y[new]) < 0.6
    model.fit(X[known], y[known], groups=groups[known])
    assert 0.85 < coverage(model, X[new], y[new]) < 0.97


def test_rows_beyond_one_chunk_get_the_same_answers(table):
    model, X = fitted("lda", *table), np.tile(table[0], (50, 1))
    predicted = model.predict_distribution(X)
    assert len(predicted) == 10_000
    assert (predicted.quantile([0.1, 0.9])[-200:] == model.predict(table[0], [0.1, 0.9])).all()
    assert predicted[-200:].mean() == pytest.approx(predicted.mean()[:200])


def test_bad_levels_are_refused(table):
    model = fitted("lda", *table)
    with pytest.raises(ValueError, match="from 0 to 1"):
        model.predict(table[0], [10, 90])
    with pytest.raises(ValueError, match=r"such as 0.9"):
        model.predict_interval(table[0], 90)
    with pytest.raises(ValueError, match="one for each of the 200 rows"):
        model.predict_distribution(table[0]).cdf([1, 2, 3])


@pytest.mark.parametrize("digits", [4, 15])
def test_a_share_is_located_in_a_long_target_as_by_binary_search(digits):
    draw = np.random.default_rng(0)
    marginal, _ = Marginal.of(draw.normal(size=60_000).round(digits), None)
    shares = np.r_[draw.random(5000), marginal.edges[::7], -0.1, 0, 1, 1.1].reshape(1, -1)
    assert len(marginal.values) > 20_001
    assert np.array_equal(marginal.locate(shares), marginal.edges[1:-1].searchsorted(shares))


@pytest.mark.parametrize("learner", ["scorecard", "lda"])
@pytest.mark.parametrize("one_in", [300, 20])
def test_a_far_group_that_a_column_explains_keeps_its_own_mean_and_range(learner, one_in):
    generator = np.random.default_rng(0)
    x, is_far = generator.random(3000), np.arange(3000) % one_in == 0
    X, expected = np.c_[x, is_far], 50 + 10 * x + 3000 * is_far
    model = ReclaRegressor(learner).fit(X, expected + generator.normal(size=3000))
    means = model.predict_distribution(X).mean()
    for rows in (is_far, ~is_far):
        assert means[rows].sum() == pytest.approx(expected[rows].sum(), rel=0.02)
    assert np.diff(model.predict_interval(X)).max() < 20
