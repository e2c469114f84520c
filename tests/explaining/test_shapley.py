from itertools import permutations

import numpy as np
import pytest
from scipy import sparse

from recla_core.explaining.shapley import orders, shapley_values


def by_definition(function, row, typical):
    credits, every_order = np.zeros(len(row)), list(permutations(range(len(row))))
    for order in every_order:
        mixed = typical.copy()
        for column in order:
            before = function(mixed[None])[0]
            mixed[column] = row[column]
            credits[column] += function(mixed[None])[0] - before
    return credits / len(every_order)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array, sparse.csr_matrix])
@pytest.mark.parametrize("used", [[1, 1, 1, 1, 1], [0, 0, 0, 0, 0], [0, 1, 0, 1, 0]])
def test_one_pair_of_walks_is_exact_where_columns_interact_in_pairs(kind, used):
    def function(X):
        X = X.toarray() if sparse.issparse(X) else X
        return X[:, 0] * X[:, 1] + np.sin(X[:, 1] + X[:, 4]) + X[:, 3] ** 2

    generator = np.random.default_rng(0)
    rows = generator.normal(size=(12, 5)) * (generator.random((12, 5)) < 0.6)
    typical, used = np.array([0.5, 0, 0, -1, 0]), np.array(used, dtype=bool)
    rows[3] = typical
    found = shapley_values(function, kind(rows), kind(typical[None]), used, orders(used, 1))
    expected = [by_definition(function, row, typical) for row in rows]
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_effects_that_cancel_are_both_found():
    used = np.array([True, True, False])
    found = shapley_values(
        lambda X: X[:, 0] - X[:, 1], np.ones((1, 3)), np.zeros((1, 3)), used, orders(used, 1)
    )
    assert found.tolist() == [[1, -1, 0]]


def test_a_thousand_idle_columns_cost_only_a_few_predictions():
    asked = []

    def function(X):
        asked.append(len(X))
        return X[:, 7] + X[:, 900]

    rows, used = np.random.default_rng(0).normal(size=(10, 1000)), np.arange(1000) == 7
    found = shapley_values(function, rows, np.zeros((1, 1000)), used, orders(used, 1))
    np.testing.assert_allclose(found[:, [7, 900]], rows[:, [7, 900]])
    assert sum(asked) < 10 * 25
