import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import parallel_config
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.datasets import make_regression
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

from recla_builtin.regressors import GaussianProcess
from recla_core import ComponentError, ReclaEnsemble, get, load, save
from recla_core.distributions.distribution import Calibration
from recla_core.ensemble.base_models import LEVELS as BLENDED
from recla_core.ensemble.seen import SeenRows, _keys

LEVELS = np.linspace(0, 1, 21)


def fast(**options):
    return ReclaEnsemble("fast", **options)


def small(**options):
    """Every kind of part, each as small as can be."""
    members = [get("learner", "ordinal_forest").set_params(n_estimators=2)]
    centres = ["ridge", GaussianProcess(n_steps=2), DecisionTreeRegressor(max_depth=2)]
    parts = {"members": members, "centres": centres, "residual": members[0], "evaluator": 3}
    return fast(**parts | options)


def test_scikit_learns_checks():
    expected = {
        f"check_sample_weight_equivalence_on_{x}_data": "Repeated rows fall into different folds."
        for x in ("dense", "sparse")
    }
    results = check_estimator(
        small(evaluator=2, centres=["ridge"]), expected_failed_checks=expected, on_skip=None
    )
    assert len(results) > 50


@pytest.mark.parametrize("effort", ["default", "fast"])
def test_quantiles_come_close_to_the_true_ones(effort):
    generator = np.random.default_rng(0)
    X = generator.uniform(-2, 2, size=(1600, 4))
    centre, spread = 2 * np.sin(2 * X[:, 0]) + X[:, 1], 0.2 + 0.6 * (X[:, 2] > 0)
    y = generator.normal(centre, spread)
    model = ReclaEnsemble(effort).fit(X[:600], y[:600])
    true = stats.norm.ppf([[0.1], [0.5], [0.9]], centre[600:], spread[600:]).T
    assert np.abs(model.predict(X[600:], [0.1, 0.5, 0.9]) - true).mean() < 0.22
    low, high = model.predict_interval(X[600:]).T
    assert 0.86 < np.mean((low <= y[600:]) & (y[600:] <= high)) < 0.94


def test_sharp_steps_among_many_columns_are_found():
    X = np.random.default_rng(0).normal(size=(1000, 30))
    y = (X[:, :4] > 0.3) @ [1, 2, 3, 4] + X[:, 4] / 10
    assert np.abs(fast().fit(X[:600], y[:600]).predict(X[600:]) - y[600:]).mean() < 0.25


def test_the_predict_calls_agree_for_one_row_a_batch_and_a_pickle(table):
    X, y = table
    model = fast().fit(X[:100], y[:100])
    quantiles, predicted = model.predict(X, LEVELS), model.predict_distribution(X)
    assert (np.diff(quantiles) >= 0).all()
    assert (predicted.quantile(LEVELS) == quantiles).all()
    assert (model.predict(X) == quantiles[:, 10]).all()
    assert np.median(predicted.cdf(quantiles[:, 6])) == pytest.approx(0.3, abs=0.005)
    np.testing.assert_allclose(predicted.mean(), predicted.sample(2000, 0).mean(axis=1), atol=0.1)
    assert (model.predict(X[7:8], LEVELS) == quantiles[7]).all()
    assert (pickle.loads(pickle.dumps(model)).predict(X, LEVELS) == quantiles).all()


def test_scores_and_weights_tell_good_parts_from_useless_ones(table):
    members = ["lda", DummyClassifier(), make_pipeline(StandardScaler(), LogisticRegression())]
    model = fast(members=members, centres=[Ridge(), DummyRegressor(), Ridge(9)]).fit(*table)
    blend, centre = (pd.DataFrame(x).set_index("name") for x in (model.members_, model.centres_))
    assert list(blend.index) == ["lda", "DummyClassifier", "Pipeline", "residual"]
    assert list(centre.index[3:]) == ["Ridge", "DummyRegressor", "Ridge #3"]
    assert blend.weight.sum() == pytest.approx(1)
    assert blend.weight["DummyClassifier"] < 0.05
    # A normal's own CRPS is its deviation over the root of pi; 19 levels add 5%.
    assert blend.crps["DummyClassifier"] == pytest.approx(table[1].std() * 0.592, rel=0.05)
    noise = table[1] - 10 - table[0] @ [3, 1, 0, 0]
    assert centre.mae["Ridge"] == pytest.approx(np.abs(noise).mean(), rel=0.05)
    assert model.crps_ <= blend.crps.min() * 1.001


@pytest.mark.parametrize("options", [{"members": []}, {"centres": []}])
def test_members_or_centres_alone_will_do(table, options):
    X, y = table
    assert fast(**options).fit(X[:150], y[:150]).score(X[150:], y[150:]) > 0.85


def test_a_wild_row_does_not_upset_a_linear_centre(table):
    X, y = table
    X[0, 0] = 1e12
    assert small(centres=[Ridge(solver="svd")]).fit(X[:150], y[:150]).score(X[150:], y[150:]) > 0.6


class Broken(DummyRegressor):
    def predict(self, X):
        return np.full(len(X), np.nan)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"effort": "slow"}, ValueError, "No effort is named 'slow'"),
        ({"members": ["forrest"]}, LookupError, "No learner is named 'forrest'"),
        ({"members": [Ridge()]}, TypeError, "must be a classifier"),
        ({"centres": [LogisticRegression()]}, TypeError, "must be a scikit-learn regressor"),
        ({"centres": ["rigde"]}, LookupError, "No regressor is named 'rigde'"),
        ({"splitter": "kmeans"}, LookupError, "No splitter is named 'kmeans'"),
        ({"point": "mode"}, ValueError, "point must be 'median' or 'mean'"),
        ({"max_seconds": 0}, ValueError, "max_seconds must be above 0"),
        ({"members": [], "centres": []}, ValueError, "both empty"),
        ({"members": [], "centres": [Broken()]}, ComponentError, "Centre 'Broken' failed.*NaN"),
    ],
)
def test_a_bad_choice_is_named(table, options, error, message):
    with pytest.raises(error, match=message):
        ReclaEnsemble(**options).fit(*table)


def test_weight_zero_is_leaving_the_row_out(table):
    X, y = table
    weights = np.arange(200) % 3
    kept = weights > 0
    expected = small().fit(X[kept], y[kept], weights[kept]).predict(X, LEVELS)
    assert (small().fit(X, np.where(kept, y, 1e6), weights).predict(X, LEVELS) == expected).all()


def test_heavy_rows_set_the_median(table):
    X, y = table
    heavy = np.arange(200) % 3 == 0
    model = fast().fit(X, y + 6 * heavy, sample_weight=np.where(heavy, 50, 1))
    assert np.median(model.predict(X + 0.1) - y) == pytest.approx(6.4, abs=0.7)


def test_intervals_hold_for_new_groups():
    generator = np.random.default_rng(0)
    groups = np.arange(400).repeat(6)
    X = generator.normal(size=(400, 3))[groups] + generator.normal(scale=0.01, size=(2400, 3))
    y = X[:, 0] + generator.normal(size=400)[groups] + generator.normal(scale=0.1, size=2400)
    low, high = fast().fit(X[:480], y[:480], groups=groups[:480]).predict_interval(X[480:]).T
    assert np.mean((low <= y[480:]) & (y[480:] <= high)) > 0.82


def test_copies_get_their_own_target_and_leave_new_rows_their_intervals(tmp_path):
    X, y = make_regression(2200, 4, noise=20, random_state=0)
    save(fast().fit(X[:200].repeat(3, axis=0), y[:200].repeat(3)), tmp_path / "model.recla")
    model = load(tmp_path / "model.recla")
    np.testing.assert_allclose(model.predict(X[:200]), y[:200], atol=0.2)
    assert not np.isin(model.predict(X[200:]), y).any()
    low, high = model.predict_interval(X[200:]).T
    assert 0.85 < np.mean((low <= y[200:]) & (y[200:] <= high)) < 0.96


def test_rows_that_merely_coincide_are_not_recalled(table):
    X, y = table[0][:, :2].round(), table[1]
    assert np.diff(fast().fit(X, y).predict_interval(X)).min() > 1


@pytest.mark.parametrize("evaluator", ["holdout", "time_series", "repeated_cv"])
def test_every_row_is_learnt_from_whatever_the_evaluator(table, evaluator):
    X, y = table
    model = small(evaluator=evaluator, members=[], centres=[KNeighborsRegressor(1)]).fit(X, y)
    assert model.score(X, y) > 0.9
    [neighbours] = model.stack_.models
    sizes = {fit.n_samples_fit_ for fit, _ in neighbours.fits}
    assert sizes == ({160} if evaluator == "repeated_cv" else {200})


def test_the_result_is_the_same_for_any_number_of_jobs(table, capsys):
    with parallel_config("threading"):
        side_by_side = small(n_jobs=2, verbose=True).fit(*table)
    assert (side_by_side.predict(table[0]) == small().fit(*table).predict(table[0])).all()
    assert "Models" in capsys.readouterr().err


@pytest.mark.parametrize("library", [pd, pl])
def test_a_raw_table_needs_no_preparation(table, library):
    X, y = table
    columns = {
        "x": [None if i % 20 == 0 else each for i, each in enumerate(X[:, 0])],
        "sign": np.where(X[:, 1] > 0, "up", "down").tolist(),
        "id": [f"row {i}" for i in range(200)],
    }
    model = fast().fit(library.DataFrame(columns)[:150], y[:150])
    columns["sign"][-1] = "never seen"
    new = library.DataFrame({"extra": y} | dict(reversed(columns.items())))[150:]
    assert model.score(new, y[150:]) > 0.8
    with pytest.raises(ValueError, match="'sign'"):
        model.predict(new[["x", "id"]])


def test_a_sparse_table_too_wide_to_expand_keeps_its_useful_columns(monkeypatch):
    monkeypatch.setattr("recla_core.ensemble.inputs.MAX_COLUMNS", 20)
    X = sparse.random_array((200, 2000), density=0.3, rng=0, format="csr")
    y = X[:, [1500]].toarray().ravel()
    assert small().fit(X[:150], y[:150]).score(X[150:], y[150:]) > 0.95


def test_a_sparse_table_too_large_to_expand_is_refused():
    X = sparse.eye_array(110_000, 1000, format="csr")
    with pytest.raises(ValueError, match=r"110,000 rows by 1,000 columns.*learner='tree'"):
        fast().fit(X, np.arange(110_000.0) % 7, groups=np.arange(110_000))


def test_every_component_takes_a_name_and_options(table):
    model = fast(members=["lda", "mlp"], centres=["ridge"], residual="knn", splitter="ep")
    model.set_params(members__epochs=3, centres__n_rounds=1, residual__n_neighbors=40)
    stack = clone(model).fit(*table).stack_
    lda, mlp, ridge, knn = (each.fits[0][0] for each in (*stack.models, stack.residual))
    assert (mlp.epochs, ridge.n_rounds, knn.n_neighbors) == (3, 1, 40)
    assert type(lda) is type(get("learner", "lda"))
    assert np.ptp(np.diff(stack.models[0].classes.edges)) < 0.011  # Equal counts, to two rows.


def test_options_reach_the_efforts_own_components():
    model = fast().set_params(residual__n_estimators=3, centres__n_rounds=1)
    assert model.residual.n_estimators == 3
    assert len(model.centres) == len(get("effort", "fast")["centres"])
    assert get("effort", "fast")["residual"].n_estimators != 3


def test_the_mean_is_the_point_on_request():
    generator = np.random.default_rng(0)
    X = generator.normal(size=(1000, 2))
    y = X[:, 0] + generator.exponential(2, size=1000)
    model, new = fast(point="mean").fit(X, y), generator.normal(size=(300, 2))
    assert np.abs(model.predict(new) - (new[:, 0] + 2)).mean() < 0.25  # The median is 0.6 less.
    assert (model.predict(new) == model.predict_distribution(new).mean()).all()


def test_max_seconds_blends_the_models_that_finished(table, monkeypatch):
    class Slow(DummyRegressor):
        def fit(self, X, y):
            clock.time = lambda: 100.0
            return super().fit(X, y)

    clock = SimpleNamespace(time=lambda: 0.0)
    monkeypatch.setattr("recla_core.ensemble.estimator.time", clock)
    monkeypatch.setattr("recla_core.ensemble.base_models.time", clock)
    model = small(centres=["ridge", Ridge(), Slow(), Ridge()], max_seconds=10).fit(*table)
    assert [each["name"] for each in model.centres_] == ["ridge", "Ridge"]
    assert model.score(*table) > 0.85


def test_the_least_time_still_gives_a_model(table):
    assert fast(max_seconds=1e-9).fit(*table).score(*table) > 0.85


def test_a_seen_row_gets_its_target_as_often_as_copies_agree():
    quantiles, seen = stats.norm.ppf(BLENDED)[None], np.ones((1, 1))
    rows = SeenRows(_keys(seen), np.array([0.0]), agreement=0.5)
    mixed = rows.sharpen(seen, quantiles, Calibration())[0]
    expected = stats.norm.ppf([0.2, 0.5, 0.5, 0.8])
    np.testing.assert_allclose(np.interp([0.1, 0.3, 0.7, 0.9], BLENDED, mixed), expected, atol=1e-9)
    assert (rows.sharpen(seen + 1, quantiles, Calibration()) == quantiles).all()


def test_a_later_date_gets_the_latest_level():
    days = np.arange("2020-01-01", "2021-06-01", dtype="M8[D]")
    y = np.arange(len(days)) / 50 + np.random.default_rng(0).normal(scale=0.2, size=len(days))
    model = small(time=None).fit(pl.DataFrame({"day": days}), y)
    later = pl.DataFrame({"day": np.array(["2024-05-31"], dtype="M8[D]")})
    assert model.predict(later) == pytest.approx(y[-20:].mean(), abs=0.5)


def test_a_centres_own_standard_deviation_scales_the_residual():
    class Knowing(DummyRegressor):
        def predict(self, X, return_std=False):
            return super().predict(X), np.exp(X[:, 0])

    generator = np.random.default_rng(0)
    X = generator.uniform(-1, 1, size=(600, 1))
    model = fast(members=[], centres=[Knowing()], residual=DummyClassifier())
    model.fit(X, generator.normal(scale=np.exp(X[:, 0])))
    narrow, wide = np.diff(model.predict_interval([[-0.5], [0.5]])).ravel()
    assert wide / narrow == pytest.approx(np.e, rel=0.25)
