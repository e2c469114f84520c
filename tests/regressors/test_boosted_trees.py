import numpy as np

from recla_builtin.regressors import BoostedTrees


def test_boosted_trees_reproduce_a_table_of_interactions():
    X = np.random.default_rng(0).integers(3, size=(300, 3))
    y = (X[:, 0] == X[:, 1]) * 5.0 + X[:, 2]
    np.testing.assert_allclose(BoostedTrees(random_state=0).fit(X, y).predict(X), y, atol=0.01)
