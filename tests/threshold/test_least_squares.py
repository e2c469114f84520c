import numpy as np
import pytest

from recla_core import LeastSquares


@pytest.mark.parametrize("shape", [(40, 6), (12, 13), (12, 300)])
def test_the_answer_is_the_one_of_least_norm(shape):
    draw = np.random.default_rng(0)
    X = draw.normal(size=shape) * draw.lognormal(size=shape[1])
    X[:, 1], X[:, 2], X[3] = 2 * X[:, 0], 7, X[4]
    y, weights = draw.normal(size=len(X)), draw.uniform(0.5, 2, len(X))
    centred, roots = X - np.average(X, 0, weights), np.sqrt(weights)
    expected = np.linalg.lstsq(centred * roots[:, None], y * roots, rcond=1e-10)[0]
    coef, intercept = LeastSquares(X, weights).solve(y)
    assert coef == pytest.approx(expected, abs=1e-8)
    assert intercept == pytest.approx(np.average(y - X @ expected, weights=weights))
