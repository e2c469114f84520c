import numpy as np
import pytest
from scipy.special import expit
from sklearn.neighbors import KNeighborsRegressor

from recla_core import ThresholdClassifier, load, save
from recla_core.threshold import ThresholdCurve
from recla_core.threshold.calibration import ScoreCalibration


def rare_class(n_rows, seed=0):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(n_rows, 3))
    chances = expit(2 * X[:, 0] + X[:, 1] - 4)
    return X, generator.random(n_rows) < chances, chances


@pytest.mark.parametrize("threshold", [0.5, "f1"])
def test_probabilities_match_the_true_chances_where_scores_do_not(threshold):
    model = ThresholdClassifier(threshold=threshold).fit(*rare_class(6000)[:2])
    X, _, chances = rare_class(2000, seed=1)
    assert np.abs(model.predict_proba(X)[:, 1] - chances).mean() < 0.012
    assert np.abs(model.predict_score(X) - chances).mean() > 0.05


def test_a_shape_that_no_logistic_curve_has_is_followed():
    generator = np.random.default_rng(0)
    scores = generator.random(20_000)
    chances = np.interp(scores, [0, 0.2, 0.8, 1], [0.02, 0.4, 0.45, 0.98])
    curve = ThresholdCurve.from_scores(generator.random(20_000) < chances, scores)
    assert np.abs(ScoreCalibration.of(curve, 0.5, 20_000)(scores) - chances).mean() < 0.02


def test_a_model_that_memorises_noise_gives_the_base_rate():
    generator = np.random.default_rng(0)
    X, y = generator.normal(size=(1000, 2)), generator.random(1000) < 0.3
    chances = ThresholdClassifier(KNeighborsRegressor(1)).fit(X, y).predict_proba(X)[:, 1]
    assert chances == pytest.approx(0.3, abs=0.07)


def test_probabilities_rank_as_scores_do_and_are_never_certain():
    X, y = np.arange(20.0)[:, None], np.arange(20) >= 10
    chances = ThresholdClassifier().fit(X, y).predict_proba(X)[:, 1]
    assert (np.diff(chances) > 0).all()
    assert 0.001 < chances[0] < chances[9] < 0.5 < chances[10] < chances[-1] < 0.999


def test_the_columns_follow_the_classes_whichever_is_positive():
    X, y, _ = rare_class(500)
    model = ThresholdClassifier(pos_label="ill").fit(X, np.where(y, "ill", "well"))
    expected = ThresholdClassifier().fit(X, y).predict_proba(X)[:, ::-1]
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-6)


def test_weights_set_the_rate_but_their_scale_changes_nothing():
    X, y, _ = rare_class(1000)
    weights = np.where(y, 5.0, 1.0)
    plain, tiny = (
        ThresholdClassifier().fit(X, y, w).predict_proba(X) for w in (weights, weights / 1e6)
    )
    np.testing.assert_allclose(tiny, plain, atol=1e-3)
    rate = np.average(y, weights=weights)
    assert np.average(plain[:, 1], weights=weights) == pytest.approx(rate, abs=0.02)


def test_pooling_keeps_a_model_small_and_its_counts_exact():
    _, y, scores = rare_class(20_000)
    pooled = ScoreCalibration.of(ThresholdCurve.from_scores(y, scores), 0.3, 20_000).curve
    at = pooled.position(0.3)
    assert len(pooled.scores) < 520
    assert pooled.true_positives[at] == (y & (scores > 0.3)).sum()
    assert pooled.false_positives[at] == (~y & (scores > 0.3)).sum()


def test_a_saved_model_gives_the_same_probabilities(tmp_path):
    X, y, _ = rare_class(300)
    model = ThresholdClassifier().fit(X, y)
    expected = model.predict_proba(X)
    save(model, tmp_path / "m")
    np.testing.assert_array_equal(load(tmp_path / "m").predict_proba(X), expected)


def test_a_fit_with_nothing_to_hold_out_predicts_but_gives_no_probabilities():
    X, y = [[1], [2], [8], [9]], [0, 0, 1, 1]
    with pytest.warns(UserWarning, match="no probabilities.*one group"):
        model = ThresholdClassifier().fit(X, y, groups=[7] * 4)
    assert model.predict(X).tolist() == y
    with pytest.raises(ValueError, match="no held-out scores"):
        model.predict_proba(X)
