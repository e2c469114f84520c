"""Densities, CRPS, moments and mixtures, for every kind of distribution."""

import numpy as np
import pytest
import scoringrules
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.integrate import cumulative_trapezoid

from recla_core import Distribution, ReclaEnsemble, ReclaRegressor

DECODERS = ["empirical", "uniform", "kernel"]
KINDS = [*DECODERS, "quantiles", "mixture", "joined"]
MIDDLES = (np.arange(4000) + 0.5) / 4000
seeds = st.integers(0, 10_000)
quick = settings(max_examples=4, derandomize=True)


def sample(seed, shape=lambda y: y, n_rows=404):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(n_rows, 2))
    return X, shape(X[:, 0] / 2 + generator.normal(size=n_rows) / 2)


def predicted(kind, X, y):
    """Distributions for the first four rows, learnt from the rest."""
    if kind == "quantiles":
        levels = np.arange(1, 20) / 20
        return Distribution.from_quantiles(predicted("kernel", X, y).quantile(levels), levels)
    if kind == "mixture":
        return Distribution.mix([predicted(each, X, y) for each in DECODERS], [1, 2, 3])
    if kind == "joined":
        return Distribution.concatenate([predicted(each, X, y)[:2] for each in DECODERS[:2]])
    model = ReclaRegressor("lda", "ep", n_intervals=12, decoder=kind).fit(X[4:], y[4:])
    return model.predict_distribution(X[:4])


def assert_density_follows_cdf(distribution, tolerance):
    grid = np.sinh(np.linspace(-5, 5, 20_001))
    integral = cumulative_trapezoid(np.exp(distribution.logpdf([grid])), grid, initial=0)
    assert integral[:, -1] == pytest.approx(1, abs=0.003)
    assert np.abs(integral - distribution.cdf([grid])).max() < tolerance


@pytest.mark.parametrize("kind", KINDS)
@quick
@given(seeds, st.sampled_from([np.positive, np.exp]))
def test_a_density_integrates_to_one_and_agrees_with_the_cdf(kind, seed, shape):
    assert_density_follows_cdf(
        predicted(kind, *sample(seed, shape)), 0.01 if kind == "kernel" else 0.04
    )


@pytest.mark.parametrize("kind", KINDS)
@quick
@given(seeds, st.sampled_from([np.positive, np.exp, np.round, lambda y: y.clip(min=0)]))
def test_crps_and_moments_agree_with_those_of_many_quantiles(kind, seed, shape):
    X, y = sample(seed, shape)
    distribution, truth = predicted(kind, X, y), y[:4] + np.array([0, 0, 0.1, 20])
    members = distribution.quantile(MIDDLES)
    expected = scoringrules.crps_ensemble(truth, members, estimator="qd")
    assert distribution.crps(truth) == pytest.approx(expected, rel=0.002, abs=2e-4)
    assert distribution.mean() == pytest.approx(members.mean(axis=1), abs=0.002)
    assert distribution.std() == pytest.approx(members.std(axis=1), abs=0.01)


def test_a_histogram_has_the_textbook_density_spread_and_crps():
    even = Distribution.from_histogram([[1, 3]] * 3, [2, 3, 6])
    y = np.array([2.5, 5, 9])
    assert even.crps(y) == pytest.approx(scoringrules.crps_uniform(y, 2.0, 6.0))
    assert even.std() == pytest.approx(4 / np.sqrt(12))
    assert even.logpdf(y)[:2] == pytest.approx(np.log(1 / 4), abs=1e-3)


def test_a_density_from_quantiles_scores_almost_as_well_as_the_true_one():
    levels = np.linspace(0.005, 0.995, 100)
    for truth in (stats.norm(), stats.lognorm(1), stats.t(3)):
        y = truth.ppf(MIDDLES)
        ours = Distribution.from_quantiles([truth.ppf(levels)], levels).logpdf([y])
        assert ours.mean() > truth.logpdf(y).mean() - 0.03


def test_the_ensembles_density_integrates_to_one_and_agrees_with_its_cdf():
    X, y = sample(0, np.exp, 200)
    model = ReclaEnsemble(effort="fast", evaluator=2).fit(X[4:], y[4:])
    assert_density_follows_cdf(model.predict_distribution(X[:4]), 0.04)


@pytest.mark.parametrize("kind", [*DECODERS, "mixture"])
def test_a_target_of_few_values_gets_a_mass(kind):
    X, y = sample(0, lambda y: np.round(2 * y))
    distribution, values = predicted(kind, X, y), np.unique(y[4:])
    expected = np.diff(distribution.cdf([values]), prepend=0)
    assert distribution.is_discrete and expected.sum(axis=1) == pytest.approx(1)
    assert np.exp(distribution.logpdf([values])) == pytest.approx(expected, abs=2e-4)
    assert np.isin(distribution.sample(50, random_state=0), values).all()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [np.positive, np.round, np.zeros_like])
def test_no_value_gets_minus_infinity(kind, shape):
    distribution = predicted(kind, *sample(0, shape))
    assert np.isfinite(distribution.logpdf([[-1e300, -50, 0, 0.5, 7, 1e9]])).all()


def test_a_repeated_value_gets_no_spike():
    distribution = predicted("empirical", *sample(0, lambda y: y.clip(min=-0.3)))
    assert distribution.cdf(-0.3).max() > 0.3
    on, beside = distribution.logpdf([[-0.3, -0.29]]).T
    assert (on < beside + 0.15).all() and on.max() < 2.5


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("unit", [2.0**-600, 2.0**60])
def test_the_targets_unit_changes_scores_by_that_unit_alone(kind, unit):
    X, y = sample(1)
    plain, scaled = predicted(kind, X, y), predicted(kind, X, y * unit)
    assert scaled.std() / unit == pytest.approx(plain.std())
    assert scaled.crps(y[:4] * unit) / unit == pytest.approx(plain.crps(y[:4]))
    assert scaled.logpdf(y[:4] * unit) + np.log(unit) == pytest.approx(plain.logpdf(y[:4]))


@quick
@given(seeds)
def test_a_mixtures_cdf_is_the_weighted_mean_of_its_parts(seed):
    parts = [predicted(kind, *sample(seed + i)) for i, kind in enumerate(KINDS[:4])]
    weights = np.random.default_rng(seed).dirichlet(np.ones(4))
    mixture, grid = Distribution.mix(parts, 7 * weights), np.linspace(-4, 4, 81)
    expected = np.tensordot(weights, [part.cdf([grid]) for part in parts], 1)
    assert mixture.cdf([grid]) == pytest.approx(expected, abs=1e-12)
    levels = np.linspace(0.01, 1, 12)
    quantiles = mixture.quantile(levels)
    assert (mixture.cdf(quantiles) >= levels - 1e-9).all()
    assert (mixture.cdf(np.nextafter(quantiles, -np.inf)) <= levels + 1e-9).all()


def test_rows_from_different_models_keep_their_own_answers():
    parts = [
        predicted(kind, *sample(i, lambda y, i=i: y + 100 * i)) for i, kind in enumerate(KINDS)
    ]
    parts.append(predicted("empirical", *sample(9)))
    order = np.random.default_rng(0).permutation(4 * len(parts))
    joined = Distribution.concatenate(parts)[order]
    for ask in (Distribution.std, lambda d: d.quantile([0.1, 0.9]), lambda d: d.logpdf(0)):
        assert ask(joined) == pytest.approx(np.concatenate([ask(part) for part in parts])[order])
    assert joined[3].mean() == pytest.approx(joined.mean()[3])


def test_quantiles_come_back_with_tails_that_stop_at_the_bounds():
    levels = [0.1, 0.5, 0.9]
    distribution = Distribution.from_quantiles([[1, 2, 4], [5, 6, 7]], levels, bounds=(0, np.inf))
    assert distribution.quantile(levels).tolist() == [[1, 2, 4], [5, 6, 7]]
    least, most = distribution.quantile([0, 1]).T
    assert least[0] == 0 and (most > [6, 9]).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda d: Distribution.mix([d, d[:1]]), "same rows"),
        (lambda d: Distribution.mix([d, d], [1, -1]), "weights"),
        (lambda d: Distribution.concatenate([]), "one or more"),
        (lambda d: Distribution.from_histogram([[-2, 3]], [0, 1, 2]), "softmax"),
        (lambda d: Distribution.from_histogram([[1]], [0, 1, 2]), r"\(n_rows, 2\)"),
        (lambda d: Distribution.from_quantiles([[2, 1]], [0.1, 0.9]), "increasing"),
        (lambda d: d.logpdf([1, 2, 3]), "one for each of the 2 rows"),
        (lambda d: d.crps([1, np.nan]), "NaN"),
    ],
)
def test_bad_input_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make(Distribution.from_histogram([[1], [1]], [0, 1]))
