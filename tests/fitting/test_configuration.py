"""scikit-learn's global settings, which reach workers and change what a Pipeline accepts."""

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from recla_core import ReclaEnsemble, ReclaRegressor, ThresholdClassifier, load, save


def estimators(learner, **options):
    return {
        "regressor": ReclaRegressor(learner, "ep", n_intervals=4, **options),
        "default": ReclaRegressor(splitter="ep", n_intervals=4, **options),
        "ensemble": ReclaEnsemble("fast", evaluator=2, **options),
        "threshold": ThresholdClassifier(learner, "f1", **options),
    }


@pytest.fixture(params=["regressor", "default", "ensemble", "threshold"])
def name(request):
    return request.param


@pytest.fixture
def data(table, name):
    X, y = pd.DataFrame(table[0], columns=list("abcd")), table[1]
    return X.mask(X > 2.5).fillna({"a": 0, "b": 0}), y > 10 if name == "threshold" else y


def test_pandas_output_reaches_the_workers(name, data):
    by_name = make_column_transformer(("passthrough", ["a", "b"]))
    learner = make_pipeline(StandardScaler(), by_name, GaussianNB())
    with config_context(transform_output="pandas"), parallel_config("threading"):
        assert estimators(learner, n_jobs=2)[name].fit(*data).score(*data) > 0.7


def test_weights_are_routed_to_and_through_a_model_which_can_then_be_saved(name, data, tmp_path):
    (X, y), weights = data, 1 + np.arange(200) % 3
    X, learner = X.fillna(0), make_pipeline(StandardScaler(), GaussianNB())
    expected = estimators(learner)[name].fit(X, y, sample_weight=weights).predict(X)
    with config_context(enable_metadata_routing=True):
        model = estimators(learner)[name].set_fit_request(sample_weight=True)
        save(make_pipeline(model).fit(X, y, sample_weight=weights), tmp_path / "model.recla")
        loaded = load(tmp_path / "model.recla")
        assert (loaded.predict(X) == expected).all()
        assert (loaded.fit(X, y, sample_weight=weights).predict(X) == expected).all()
