import numpy as np
import pytest
import scoringrules
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_pinball_loss
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

from recla_core import Distribution, ReclaRegressor, scorer

X, y = load_diabetes(return_X_y=True)


def quick(**options):
    return ReclaRegressor("lda", "ep", n_intervals=8, **options)


def test_scorers_follow_their_definitions_with_greater_as_better():
    model = quick().fit(X, y)
    low, high = model.predict_interval(X, 0.9).T
    pinball = [mean_pinball_loss(y, model.predict(X, q), alpha=q) for q in np.arange(1, 20) / 20]
    expected = {
        "crps": -2 * np.mean(pinball),
        "nll": model.predict_distribution(X).logpdf(y).mean(),
        "interval_score": -scoringrules.interval_score(y, low, high, 0.1).mean(),
        "coverage": np.mean((low <= y) & (y <= high)),
        "width": -np.mean(high - low),
    }
    assert {name: scorer(name)(model, X, y) for name in expected} == pytest.approx(expected)


def test_a_scorer_sees_through_a_pipeline_and_a_grid_search():
    nll = scorer("nll")
    wrapped = make_pipeline(FunctionTransformer(), quick())
    tuned = GridSearchCV(wrapped, {"reclaregressor__point": ["mean"]}, scoring=nll, cv=2).fit(X, y)
    assert nll(tuned, X, y) == pytest.approx(nll(quick().fit(X, y), X, y))


def test_a_point_has_a_crps_but_no_likelihood():
    line = LinearRegression().fit(X, y)
    assert scorer("crps")(line, X, y) == pytest.approx(-np.abs(line.predict(X) - y).mean())
    with pytest.raises(ValueError, match="needs a distribution"):
        scorer("nll")(line, X, y)
    with pytest.raises(ValueError, match="No metric is named 'brier'"):
        scorer("brier")


@pytest.mark.parametrize("metric", ["crps", "nll", "interval_score"])
def test_the_search_scores_what_an_overconfident_learner_delivers(metric):
    model = ReclaRegressor(DecisionTreeClassifier(), "ep", n_intervals=64, metric=metric)
    delivered = -cross_val_score(model, X, y, scoring=scorer(metric), cv=3).mean()
    assert model.fit(X, y).best_trial_.score == pytest.approx(delivered, rel=0.06)


def test_the_search_scores_the_chosen_decoder():
    def blind(probabilities, classes):
        return Distribution.of_classes(np.ones_like(probabilities), classes)

    seeing, unseeing = (quick(metric="crps", decoder=d).fit(X, y) for d in ("empirical", blind))
    assert unseeing.best_trial_.score == pytest.approx(seeing.baseline_score_, rel=0.02)
    assert seeing.best_trial_.score < 0.8 * seeing.baseline_score_


@pytest.mark.parametrize("evaluator", ["cv", "race"])
@pytest.mark.parametrize(
    "metric",
    [
        lambda y, distribution: -distribution.logpdf(y),
        lambda distribution, y: -distribution.logpdf(y).mean(),
    ],
)
def test_a_callable_that_names_distribution_gets_the_calibrated_one(metric, evaluator):
    ours, named = (quick(metric=m, evaluator=evaluator).fit(X, y) for m in (metric, "nll"))
    assert ours.best_trial_.score == pytest.approx(named.best_trial_.score)
    assert ours.best_trial_.fold_scores == pytest.approx(named.best_trial_.fold_scores)


@pytest.mark.parametrize("metric", ["coverage", "width"])
def test_a_metric_that_a_useless_model_can_win_is_refused_in_a_search(metric):
    with pytest.raises(ValueError, match="interval_score"):
        quick(metric=metric).fit(X, y)
