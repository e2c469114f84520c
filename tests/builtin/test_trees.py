import pickle
import subprocess
import sys

import attrs
import numpy as np
import pytest
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.tree import DecisionTreeRegressor

from recla_builtin.trees import Grower, Ranked, Trees
from recla_builtin.trees.compiling import compiled
from recla_core import ReclaRegressor, discretize, fit_estimator, get

LEARNERS = ["tree", "forest", "ordinal_forest", "boosting"]
every_learner = pytest.mark.parametrize("name", LEARNERS)
every_model = pytest.mark.parametrize("name", [*LEARNERS, "boosted_trees", "histogram_boosting"])


def model(name, **options):
    return get("learner" if name in LEARNERS else "regressor", name).set_params(
        random_state=0, **options
    )


def fit_predict(name, X, y, new, weights=None):
    """Predict a number. A classifier gives the median of twelve classes."""
    if not is_classifier(model(name)):
        return model(name).fit(X, y, weights).predict(new)
    labels = np.unique(discretize(y, "km", 12).assign(y), return_inverse=True)[1]
    means = np.bincount(labels, y) / np.bincount(labels)
    fitted = fit_estimator(model(name), X, labels, weights, class_values=means)
    return means[(fitted.predict_proba(new).cumsum(axis=1) < 0.499).sum(axis=1)]


def grow(X, y, weights=None, seed=0, **limits):
    data = Ranked(X)
    tree = Grower(data, 1, np.random.default_rng(seed), **limits).grow(y[:, None], weights)
    return tree, tree.leaves(data.table)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("limits", [{"max_depth": 3}, {"max_leaves": 7}])
def test_the_grower_makes_scikit_learns_tree_on_columns_of_few_values(rng, form, limits):
    X = rng.integers(-1, 3, size=(2000, 5)).astype(float)
    y, weights = X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=2000), rng.uniform(1, 3, 2000)
    _, leaves = grow(form(X), y, weights, **limits)
    peer = DecisionTreeRegressor(
        max_depth=limits.get("max_depth"), max_leaf_nodes=limits.get("max_leaves")
    ).fit(X, y, weights)
    assert len(set(zip(leaves, peer.apply(X), strict=True))) == peer.get_n_leaves()
    assert len(set(leaves)) == peer.get_n_leaves()


@pytest.mark.parametrize("seed", range(20))
def test_every_leaf_has_its_rows_however_the_table_is_stored(seed):
    rng = np.random.default_rng(seed)
    shape, min_rows = rng.integers(3, [300, 9]), int(rng.integers(1, 4))
    X = rng.normal(size=shape).round(seed % 3) * (rng.random(shape) < rng.random(shape[1]))
    stored = [X, np.asfortranarray(X), sparse.csr_array(X), sparse.coo_matrix(X)][seed % 4]
    cuts = [None, 1, 3, 8, 200][seed % 5]
    tree, leaves = grow(stored, rng.normal(size=len(X)), min_rows=min_rows, max_cuts=cuts)
    assert np.bincount(leaves, minlength=len(tree.left))[tree.left == -1].min() >= min_rows
    for row, leaf in zip(X, leaves, strict=True):
        node = 0
        while tree.left[node] != -1:
            goes_left = row[tree.feature[node]] <= tree.threshold[node]
            node = (tree.left if goes_left else tree.right)[node]
        assert node == leaf


def test_one_split_finds_a_step_exactly_among_many_values(rng):
    x = rng.permutation(50_000) / 10
    nodes = model("tree").fit(x[:, None], x > 1234.5).rules()
    assert nodes.n_rows.tolist() == [50_000, 12_346, 37_654]
    assert nodes.threshold[0] == 1234.55


@pytest.mark.parametrize(
    ("low", "high", "threshold"),
    [
        (0.1 + 0.2, 16.23, 8),
        (3, 4, 3),
        (-4, -3, -4),
        (1e-200, 2e-200, 1.5e-200),
        (1, np.nextafter(1, 2), 1),
        (-1.7e308, 1.7e308, 0),
    ],
)
def test_a_threshold_is_a_short_number_between_its_neighbours(low, high, threshold):
    tree = model("tree", shrinkage=0).fit([[low], [high]], [0, 1])
    assert tree.rules().threshold[0] == threshold
    assert tree.predict([[threshold], [np.nextafter(threshold, np.inf)]]).tolist() == [0, 1]


@every_model
def test_a_huge_code_in_most_rows_hides_no_ordinary_value(name, rng):
    x = rng.random(1000)
    coded = rng.random(1000) < 0.6
    y = np.where(coded, 5, 10 * x) + rng.normal(0, 0.3, 1000)
    new = np.linspace(0.05, 0.95, 50)
    predicted = fit_predict(name, np.where(coded, 999999999, x)[:, None], y, new[:, None])
    assert np.abs(predicted - 10 * new).mean() < 0.4


@every_model
def test_the_scales_of_features_and_weights_change_nothing(name, table, rng):
    (X, y), weights = table, rng.uniform(0.5, 2, len(table[1]))
    plain = fit_predict(name, X, y, X, weights)
    scaled = fit_predict(name, X * 1e-200, y, X * 1e-200, weights * 1e-9)
    np.testing.assert_allclose(scaled, plain, atol=1e-6)


@every_model
def test_a_flag_on_ten_rows_of_thousands_is_seen(name, rng):
    X = np.c_[rng.random((4000, 3)), np.arange(4000) < 10]
    y = 100 + 10 * X[:, 0] + rng.normal(size=4000) + 5000 * X[:, 3]
    ordinary, flagged = fit_predict(name, X, y, [[0.5, 0.5, 0.5, 0], [0.5, 0.5, 0.5, 1]])
    assert ordinary == pytest.approx(105, abs=3)
    assert flagged == pytest.approx(5105, rel=0.1)


@every_learner
def test_one_gap_in_an_idle_column_does_no_harm(name, rng):
    X = rng.random((500, 2))
    y = 10 * X[:, 0] + rng.normal(0, 0.5, 500)
    X[0, 1] = X[300:, 1] = np.nan
    fitted = ReclaRegressor(model(name), "ep", n_intervals=12, evaluator=2).fit(X[:300], y[:300])
    assert np.abs(fitted.predict(X[300:]) - y[300:]).mean() < 0.7


@every_model
def test_a_wide_sparse_table_is_learnt_as_it_is(name, rng):
    X = sparse.random_array((400, 3000), density=0.001, format="lil", rng=rng)
    X[:150, 2500] = 1
    y = 10.0 * (np.arange(400) < 150) + rng.normal(size=400)
    new = sparse.csr_array(([1.0], ([1], [2500])), shape=(2, 3000))
    assert np.diff(fit_predict(name, X.tocsr(), y, new)) > 7


@pytest.mark.parametrize("binary", [False, True])
def test_the_tree_finds_an_exclusive_or_among_200_columns(rng, binary):
    X = rng.normal(size=(4000, 200))
    y = 10.0 * ((X[:, 17] > 0) ^ (X[:, 150] > 0))
    X = (X > 0) * 1.0 if binary else X
    predicted = fit_predict("tree", X[:3000], y[:3000] + rng.normal(size=3000), X[3000:])
    assert np.abs(predicted - y[3000:]).mean() < 1


def test_max_columns_keeps_a_trend_and_a_valley_among_many(rng):
    X = rng.normal(size=(1200, 200))
    y = X[:, 170] + np.abs(X[:, 90]) * 2
    labels = np.quantile(y, [0.25, 0.5, 0.75]).searchsorted(y)
    tree = model("tree", max_columns=2, shrinkage=1).fit(X[:1000], labels[:1000])
    assert set(tree.rules().feature[tree.rules().left != -1]) == {90, 170}
    assert tree.score(X[1000:], labels[1000:]) > 0.8


def test_the_ordinal_forests_leaves_grow_with_the_table(rng):
    X, labels = rng.random((50_000, 1)), rng.integers(3, size=50_000)
    forest = model("ordinal_forest", n_estimators=1, min_samples_leaf=5).fit(X, labels)
    sizes = np.bincount(np.hstack([*forest.model_.trees.leaves(X)])[0])
    assert sizes[sizes > 0].min() == 10


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("tree", "min_samples_leaf", 0),
        ("tree", "max_depth", -1),
        ("forest", "max_features", "half"),
        ("forest", "n_estimators", 0),
        ("ordinal_forest", "max_features", 1.5),
        ("boosting", "learning_rate", 0),
        ("boosting", "max_leaf_nodes", 2.5),
        ("boosted_trees", "max_cuts", -3),
        ("boosted_trees", "effort", 0),
    ],
)
def test_a_wrong_option_is_named(name, option, value):
    with pytest.raises(ValueError, match=option):
        model(name, **{option: value}).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize(
    "damage",
    [
        {"left": [1, 0, -1]},
        {"left": [-2, -1, -1]},
        {"right": [3, -1, -1]},
        {"feature": [2, 0, 0]},
        {"feature": [-1, 0, 0]},
        {"roots": [3]},
        {"threshold": [0.5]},
    ],
)
def test_damaged_trees_are_refused_before_any_walk(damage):
    trees = Trees.join([grow(np.eye(2), np.arange(2.0))[0]], 2)
    damaged = attrs.evolve(trees, **{name: np.array(each) for name, each in damage.items()})
    with pytest.raises(ValueError, match=r"out of range|differ in length"):
        next(damaged.leaves(np.eye(2)))


def test_a_walk_never_follows_what_a_leaf_holds():
    trees = Trees(1, *np.array([[0], [-1], [10**9], [10**9]]), np.zeros(1))
    assert next(trees.leaves(np.ones((2, 1)))).tolist() == [[0, 0]]


@every_model
def test_a_fitted_model_holds_nothing_of_scikit_learns(name, table):
    fitted = model(name).fit(table[0], table[1] > np.median(table[1]))
    assert b"sklearn." not in pickle.dumps(fitted)


def test_a_loop_compiles_where_no_cache_can_be_kept():
    assert compiled(eval("lambda x: x + 1"))(1) == 2  # With no file, it has no place for a cache.


def test_numba_waits_until_a_tree_is_needed():
    script = """if True:
        import sys, numpy, recla_core
        recla_core.available("learner"), recla_core.available("regressor")
        X = numpy.arange(40.0)[:, None]
        recla_core.ReclaRegressor("scorecard", n_intervals=3).fit(X, X[:, 0]).predict(X)
        sys.exit("numba" in sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True)
