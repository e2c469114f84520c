import datetime as dt
import pickle
from zipfile import ZipFile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from recla_core import ReclaEnsemble, ReclaRegressor, ThresholdClassifier, load, save
from recla_core.data.dataset import check_dataset
from recla_core.explaining.explainer import Explainer
from recla_core.explaining.reference import Reference

MODELS = {
    "default": ReclaRegressor(splitter="ep", n_intervals=24),
    "tree": ReclaRegressor("tree", "ep", n_intervals=24),
    "lda": ReclaRegressor("lda", "ep", n_intervals=24),
    "ensemble": ReclaEnsemble("fast", ["lda"], ["ridge"], evaluator=2),
}


def houses(n_rows, seed=0):
    """Return a table, its prices, and the true effects of its first three columns."""
    generator = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "area": generator.uniform(40, 160, n_rows).round(),
            "town": generator.choice(["hill", "harbour", "plain"], n_rows, p=[0.25, 0.25, 0.5]),
            "age": generator.uniform(0, 100, n_rows).round(),
            "idle": generator.normal(size=n_rows),
        }
    )
    effects = np.c_[
        X.area - 100, X.town.map({"hill": -30, "harbour": 50, "plain": 0}), 30 - 0.6 * X.age
    ]
    return X, 300 + effects.sum(axis=1) + generator.normal(scale=4, size=n_rows), effects


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return MODELS[request.param].fit(*houses(1500)[:2])


def test_contributions_match_the_known_effects_and_add_up(model):
    X, _, effects = houses(100, seed=1)
    explanation = model.explain(X)
    assert explanation.columns == ["area", "town", "age", "idle"]
    assert explanation.base == pytest.approx(300, abs=10)
    assert np.abs(explanation.contributions[:, :3] - effects).mean(axis=0).max() < 6
    totals = explanation.base + explanation.contributions.sum(axis=1)
    np.testing.assert_allclose(totals, model.predict(X), rtol=1e-12)


def test_importances_follow_the_mean_effects_and_an_idle_column_has_next_to_none(model):
    np.testing.assert_allclose(
        model.feature_importances_, np.array([30, 20, 15, 0]) / 65, atol=0.05
    )
    assert model.feature_importances_[3] < 0.03
    assert model.feature_importances_.sum() == pytest.approx(1)


def test_a_row_gets_the_same_explanation_in_any_batch_and_from_any_copy(model):
    X = houses(20, seed=1)[0]
    together = model.explain(X).contributions
    alone = pickle.loads(pickle.dumps(model)).explain(pl.from_pandas(X.iloc[[7], ::-1]))
    np.testing.assert_allclose(alone.contributions, together[[7]], atol=1e-9)


def test_a_threshold_model_explains_its_score_by_its_slopes(table):
    X, y = table[0], table[1] > 10
    explanation = ThresholdClassifier().fit(X, y).explain(X)
    typical = np.quantile(X, 0.5, axis=0, method="lower")
    expected = LinearRegression().fit(X, y).coef_ * (X - typical)
    np.testing.assert_allclose(explanation.contributions, expected, atol=1e-9)
    assert explanation.rules is None


@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas])
def test_a_pipeline_is_explained_in_the_raw_tables_columns(library, tmp_path):
    X, y, effects = houses(600)
    X = X.assign(
        town=X.town.astype("category"), area=X.area.astype(int), idle=X.idle.where(X.age > 9)
    )
    X = library(
        X.assign(sold=pd.Timestamp("2020-01-01"), wait=pd.Timedelta("1h"), note=["a", None] * 300)
    )
    columns = make_column_transformer(
        (OneHotEncoder(sparse_output=False), ["town"]), (SimpleImputer(), ["area", "age", "idle"])
    )
    pipeline = make_pipeline(columns, DecisionTreeClassifier(min_samples_leaf=3))
    model = ReclaRegressor(pipeline, "ep", n_intervals=12).fit(X, y)
    explanation = model.explain(X[:80])
    np.testing.assert_allclose(explanation.predictions, model.predict(X[:80]))
    assert np.corrcoef(explanation.contributions[:, 1], effects[:80, 1])[0, 1] > 0.9
    assert model.feature_importances_[4:].tolist() == [0, 0, 0]
    save(model, tmp_path / "m")
    assert load(tmp_path / "m").feature_importances_.tolist() == model.feature_importances_.tolist()


def test_a_wide_sparse_table_is_explained_as_its_dense_form_is():
    X = sparse.random_array((400, 2000), density=0.003, rng=0, format="lil")
    X[::2, 1234] = 1
    y = 10 * X[:, [1234]].toarray().ravel() + np.arange(400) % 3
    model = ReclaRegressor("tree", "ep", n_intervals=2).fit(X.tocsr(), y)
    assert model.feature_importances_[1234] > 0.95
    dense = model.explain(X[:20].toarray()).contributions
    np.testing.assert_array_equal(model.explain(X[:20].tocsr()).contributions, dense)


def test_a_rare_cause_with_a_large_effect_is_not_missed():
    x, flag = np.random.default_rng(0).random(4000), np.arange(4000) % 400 == 77
    data = check_dataset(np.c_[x, flag], 10 * x + 5000 * flag)
    explainer = Explainer(lambda rows: rows @ [10, 5000], data.schema, Reference.draw(data))
    assert explainer.mean_effects == pytest.approx([10 / 4, 5000 / 400], rel=0.15)


def test_weights_decide_what_is_typical():
    X = np.arange(100.0)[:, None]
    model = ThresholdClassifier().fit(X, X[:, 0] > 50, np.where(X[:, 0] == 90, 500, 1))
    assert model.explain([[10]]).reasons()[0].typical == "90"


def test_reasons_are_in_the_tables_own_words():
    days = np.arange(200)
    X = pl.DataFrame(
        {
            "sold": [dt.date(2020, 1, 1) + dt.timedelta(int(day)) for day in days],
            "town\x1b": np.where(days % 3, "plain", "hill"),
            "area": np.where(days % 7, 12_000.0 + days % 5, np.nan),
        }
    )
    model = ThresholdClassifier().fit(X, days + 50 * (days % 3 == 0) > 120)
    explanation = model.explain(X[:1])
    assert {reason[:3] for reason in explanation.reasons()} == {
        ("sold", "2020-01-01", "2020-04-09"),
        ("town\x1b", "hill", "plain"),
        ("area", "missing", "12,002"),
    }
    assert r"sold is 2020-01-01 (-0." in repr(explanation)
    assert r"town\x1b is hill (+0." in repr(explanation)


def test_fitting_again_forgets_the_old_importances(table):
    X, model = table[0], ThresholdClassifier()
    assert not hasattr(model, "feature_importances_")
    for column in (0, 2):
        assert model.fit(X, X[:, column] > 0).feature_importances_.argmax() == column


def test_a_constant_model_has_no_important_column():
    model = ReclaRegressor().fit([[n] for n in range(8)], [3] * 8)
    assert model.feature_importances_.tolist() == [0]
    assert repr(model.explain([[1]])).endswith("Row 0 gets 3: nothing sets it apart.")


def test_a_model_from_before_explanations_says_to_fit_again(table):
    model = ThresholdClassifier().fit(table[0], table[1] > 10)
    del model.reference_
    with pytest.raises(NotFittedError, match="Fit it again"):
        model.explain(table[0])


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.csr_array])
def test_a_file_explains_the_same_and_holds_no_training_row(form, table, tmp_path):
    X, y = table
    model = ReclaRegressor("lda", n_intervals=4).fit(form(X), y)
    save(model, path := tmp_path / "model.recla")
    loaded = load(path)
    assert (loaded.mean_effects_ == model.mean_effects_).all()
    new = form(X[:5])
    assert (loaded.explain(new).contributions == model.explain(new).contributions).all()
    with ZipFile(path) as archive:
        stored = b"".join(map(archive.read, archive.namelist()))
    assert sum(cell.tobytes() in stored for cell in X.ravel()) < X.size / 10
