import numpy as np
import pytest
from scipy import sparse
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from recla_core import discretize, get

NAMES = ["tree", "forest", "knn", "lda", "linear", "logistic", "naive_bayes"]


def learner(name, **options):
    model = get("learner", name)
    quick = {"random_state": 0, "n_estimators": 5}
    return model.set_params(
        **{k: v for k, v in quick.items() if k in model.get_params()}, **options
    )


@pytest.fixture
def problem(table):
    X, y = table
    X = X * [1, 1000, 0.001, 1] + [0, 0, 5, 100]
    return X[:150], discretize(y[:150], "ep", 12).assign(y[:150]), X[150:]


@pytest.mark.parametrize(
    ("name", "options", "peer"),
    [
        ("knn", {}, make_pipeline(StandardScaler(), KNeighborsClassifier())),
        ("knn", {"scaling": "minmax"}, make_pipeline(MinMaxScaler(), KNeighborsClassifier())),
        ("knn", {"scaling": "none"}, KNeighborsClassifier()),
        ("lda", {}, make_pipeline(StandardScaler(), LinearDiscriminantAnalysis(solver="lsqr"))),
        ("naive_bayes", {}, make_pipeline(StandardScaler(), GaussianNB())),
        ("logistic", {}, make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))),
    ],
)
def test_it_agrees_with_scikit_learn(problem, name, options, peer):
    X, labels, new = problem
    ours = learner(name, **options).fit(X, labels).predict_proba(new)
    np.testing.assert_allclose(ours, peer.fit(X, labels).predict_proba(new), atol=1e-8)


@pytest.mark.parametrize("collinear", [False, True])
def test_linear_is_least_squares_on_indicators(problem, collinear):
    X, labels, new = problem
    if collinear:
        X, new = (np.c_[each, each[:, 0] - each[:, 3], np.ones(len(each))] for each in (X, new))
    peer = make_pipeline(StandardScaler(), LinearRegression()).fit(X, np.eye(12)[labels])
    scores = peer.predict(new).clip(min=0)
    ours = learner("linear").fit(X, labels).predict_proba(new)
    np.testing.assert_allclose(ours, scores / scores.sum(axis=1, keepdims=True), atol=1e-9)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_prepare_gives_what_fit_gives(problem, name, weighted):
    X, labels, new = problem
    weights = np.arange(150) % 3 + 1.0 if weighted else None
    model = learner(name)
    if name == "tree":
        # New rows between two training values can fall either side of a rounded threshold.
        answers = [each.probabilities() for each in model.prepare(X, X, weights)(labels)]
        settings, new = model.settings(), X
    else:
        answers, settings = [model.prepare(X, new, weights)(labels)], [{}]
    for answer, setting in zip(answers, settings, strict=True):
        fitted = learner(name, **setting).fit(X, labels, weights)
        np.testing.assert_allclose(answer, fitted.predict_proba(new), atol=1e-12)


@pytest.mark.parametrize("name", NAMES)
def test_the_units_of_a_column_do_not_matter(problem, name):
    X, labels, _ = problem
    rescaled = X * [1e-12, 1, 1, 1] + [0, 1e11, 0, 0]
    plain = learner(name).fit(X, labels).predict(X)
    assert np.mean(learner(name).fit(rescaled, labels).predict(rescaled) == plain) > 0.98


def test_shrinkage_counts_each_step_by_its_parents_rows():
    # The root is [3/4, 1/4] with 4 rows; with strength 4, half of the step to a leaf counts.
    tree = learner("tree", shrinkage=4).fit([[0], [0], [0], [1]], [0, 0, 0, 1])
    np.testing.assert_allclose(tree.predict_proba([[0], [1]]), [[7 / 8, 1 / 8], [3 / 8, 5 / 8]])


def test_the_tree_prefers_a_split_that_respects_the_order():
    # Either column halves the classes, which is all that Gini sees.
    labels = np.arange(40) % 4
    X = np.c_[labels % 2, labels // 2]
    assert learner("tree", max_depth=1).fit(X, labels).rules().feature[0] == 1


def test_lda_uses_a_column_that_separates_perfectly():
    labels = np.arange(30) % 3
    X = np.c_[labels, np.random.default_rng(0).normal(size=30)]
    assert (learner("lda").fit(X, labels).predict(X) == labels).all()


@pytest.mark.parametrize("name", ["tree", "forest", "knn", "logistic"])
def test_sparse_input_gives_the_dense_answer(problem, name):
    X, labels, _ = problem
    X = (X - X.mean(axis=0)) * (np.arange(600).reshape(150, 4) % 3 > 0)
    dense = learner(name).fit(X, labels).predict(X)
    X = sparse.csr_array(X)
    assert np.mean(learner(name).fit(X, labels).predict(X) == dense) > 0.9


@pytest.mark.parametrize("name", NAMES)
def test_scikit_learns_checks(name):
    results = check_estimator(learner(name), on_fail=None, on_skip=None)
    failed = {each["check_name"] for each in results if each["status"] == "failed"}
    counts_rows = name in ("tree", "forest", "knn", "logistic")
    assert not {each for each in failed if not (counts_rows and "weight_equivalence" in each)}


def test_naive_bayes_tosses_a_coin_for_a_column_of_two_values():
    # A quarter of all rows are 1, so each class gains four average rows: 5 of 12, and 1 of 12.
    X, labels = np.c_[np.arange(16) < 4], np.arange(16) // 8
    answers = learner("naive_bayes").fit(X, labels).predict_proba([[1], [0]])
    np.testing.assert_allclose(answers, [[5 / 6, 1 / 6], [7 / 18, 11 / 18]])


def test_logistic_reports_scikit_learns_coefficients_whatever_the_scale_of_weights(table):
    X, y = StandardScaler().fit_transform(table[0]), table[1] > 10
    ours, peer = learner("logistic").fit(X, y, np.full(200, 1e6)), LogisticRegression().fit(X, y)
    np.testing.assert_allclose(ours.coef_, peer.coef_, atol=1e-8)
    np.testing.assert_allclose(ours.intercept_, peer.intercept_, atol=1e-8)
