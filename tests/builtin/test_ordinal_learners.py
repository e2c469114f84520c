import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from recla_builtin.learners import OneModelPerCut, ThresholdAsFeature, mlp
from recla_core import ReclaRegressor, discretize, get

LEARNERS = {
    "ordinal_forest": get("learner", "ordinal_forest").set_params(n_estimators=10),
    "boosting": get("learner", "boosting").set_params(n_estimators=15),
    "mlp": get("learner", "mlp").set_params(epochs=20, hidden_layer_sizes=(16,)),
    "per_cut": OneModelPerCut(LogisticRegression(), max_cuts=12),
    "as_feature": ThresholdAsFeature(LogisticRegression(C=100)),
}
every_learner = pytest.mark.parametrize("name", LEARNERS)


def learner(name):
    return LEARNERS[name].__sklearn_clone__().set_params(random_state=0)


@every_learner
def test_scikit_learns_checks(name):
    expected = {
        f"check_sample_weight_equivalence_on_{x}_data": "The draws depend on the number of rows."
        for x in ("dense", "sparse")
    }
    if name == "as_feature":
        expected["check_classifiers_train"] = "Its three classes have no order along one line."
    assert len(check_estimator(learner(name), expected_failed_checks=expected, on_skip=None)) > 40


@every_learner
def test_it_learns_the_order_from_classes_of_two_or_three_rows(name, table):
    X, y = table
    model = ReclaRegressor(learner(name), "ep", n_intervals=60).fit(X[:150], y[:150])
    assert model.score(X[150:], y[150:]) > 0.8


@every_learner
def test_weights_decide_between_rows_that_disagree(name):
    X, labels = np.zeros((200, 1)), np.arange(200) % 2
    model = learner(name).fit(X, labels, sample_weight=1 + 3 * labels)
    assert model.predict_proba([[0]])[0, 1] == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("name", ["ordinal_forest", "mlp", "boosting"])
def test_the_units_of_a_column_do_not_matter(name, table):
    X, labels = table[0], discretize(table[1], "ep", 8).assign(table[1])
    other = X * [1e-12, 1e12, 1, 1] + [0, 0, 1e6, 0]
    plain, scaled = (learner(name).fit(A, labels).predict_proba(A) for A in (X, other))
    assert np.abs(plain - scaled).mean() < 0.01


def test_one_model_per_cut_is_frank_and_halls_method(table):
    X, labels = table[0], discretize(table[1], "ep", 3).assign(table[1])
    low, high = (LogisticRegression().fit(X, labels > cut).predict_proba(X)[:, 1] for cut in (0, 1))
    ours = OneModelPerCut(LogisticRegression()).fit(X, labels).predict_proba(X)
    np.testing.assert_allclose(ours, np.c_[1 - low, low - high, high], atol=1e-6)


@pytest.mark.parametrize("wrapper", [OneModelPerCut, ThresholdAsFeature])
def test_a_wrapper_resamples_for_a_classifier_without_weights(wrapper):
    X, labels = np.random.default_rng(0).normal(size=(400, 1)), np.arange(400) % 2
    model = wrapper(KNeighborsClassifier(100), random_state=0).fit(X, labels, 1 + 3 * labels)
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(0.8, abs=0.06)


@pytest.mark.parametrize("wrapper", [OneModelPerCut, ThresholdAsFeature])
def test_a_wrapper_asks_for_probabilities(wrapper):
    with pytest.raises(TypeError, match="needs a classifier with predict_proba"):
        wrapper(LinearSVC()).fit([[0], [1]], [0, 1])


def test_the_forest_sees_a_change_of_spread_in_dense_and_sparse_rows():
    generator = np.random.default_rng(0)
    X = generator.integers(2, size=(1000, 2)).astype(float)
    y = generator.normal(size=1000) * (1 + 9 * X[:, 0])
    labels = np.digitize(y, [-3, 3])
    for form in (np.asarray, sparse.csr_array):
        middle = learner("ordinal_forest").fit(form(X), labels).predict_proba(form(np.eye(2)))[:, 1]
        np.testing.assert_allclose(middle, [0.24, 1], atol=0.06)


def test_the_network_does_not_memorise_noise():
    generator = np.random.default_rng(0)
    X, labels = generator.normal(size=(600, 10)), generator.integers(8, size=600)
    model = get("learner", "mlp").set_params(random_state=0).fit(X[:300], labels[:300])
    assert model.predict_proba(X[300:])[:, :4].sum(axis=1).std() < 0.1


def test_the_networks_gradient_matches_finite_differences():
    generator = np.random.default_rng(0)
    X, labels = generator.normal(size=(30, 2)), np.arange(30) % 4
    model = learner("mlp").fit(X, labels)
    below = labels[:, None] <= np.arange(3)

    def loss():
        answers = model._forward(model.layers_, X)[0]
        return -np.log(np.where(below, answers, 1 - answers)).sum()

    gradients = [np.zeros_like(layer) for layer in model.layers_]
    answers, trace = model._forward(model.layers_, X)
    mlp._backward(model.layers_, gradients, trace, answers - below)
    for layer, gradient in zip(model.layers_, gradients, strict=True):
        before = loss()
        layer[0, 0] += 1e-6
        assert (loss() - before) / 1e-6 == pytest.approx(gradient[0, 0], abs=1e-3)
