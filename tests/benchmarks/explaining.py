"""Time `explain` on 1,000 new rows, and compare its contributions with the known effects.

The target is the sum of four columns' effects and noise; all other columns are idle. A
contribution's error is its mean distance from the true effect, each taken from its own mean, as a
share of the four effects' mean size. It holds the model's own error too.
"""

import time

import numpy as np
from protocol import print_table
from scipy import sparse

from recla_core import ReclaEnsemble, ReclaRegressor

HEADER = [
    *("Model", "Table", "Explain 1,000 rows, s", "Importances, s"),
    *("Contributions' error", "Largest idle importance"),
]


def table(n_columns, is_sparse, n_rows=5000):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(n_rows, 4))
    effects = np.c_[3 * X[:, 0], X[:, 1], 2 * np.abs(X[:, 2]), 4 * (X[:, 3] > 0.3)]
    shape = (n_rows, n_columns - 4)
    if is_sparse:
        X = sparse.hstack([X, sparse.random_array(shape, density=0.002, rng=0)], format="csr")
    else:
        X = np.c_[X, generator.normal(size=shape)]
    return X, effects.sum(axis=1) + generator.normal(scale=0.5, size=n_rows), effects


def timed(function):
    start = time.process_time()
    return function(), f"{time.process_time() - start:.2f}"


def measure(name, model, n_columns, is_sparse=False):
    X, y, effects = table(n_columns, is_sparse)
    model.fit(X[1000:], y[1000:]).predict(X[:1])
    explanation, seconds = timed(lambda: model.explain(X[:1000]))
    importances, more_seconds = timed(lambda: model.feature_importances_)
    found, true = (
        each[:1000, :4] - each[:1000, :4].mean(0) for each in (explanation.contributions, effects)
    )
    error = np.abs(found - true).mean() / np.abs(true).mean()
    shape = f"{n_columns:,} columns" + ", sparse" * is_sparse
    return name, shape, seconds, more_seconds, f"{error:.0%}", f"{importances[4:].max():.1%}"


if __name__ == "__main__":
    cases = [
        ("Default", ReclaRegressor(), 20),
        ("Default", ReclaRegressor(), 1000),
        ("Default", ReclaRegressor(), 10_000, True),
        ("`tree`", ReclaRegressor("tree"), 20),
        ("Fast ensemble", ReclaEnsemble("fast"), 20),
    ]
    print_table(HEADER, (measure(*case) for case in cases))
