"""The rules for regressors."""

import numpy as np

from recla_core.arrays import Floats
from recla_core.fitting.learning import fit_estimator
from recla_core.hooks.contracts import Regressor
from recla_core.testing import inputs
from recla_core.testing.runner import (
    Case,
    Check,
    expect,
    expect_close,
    shared_checks,
    show,
    unpickled,
)


def regressor_checks(regressor: Regressor) -> list[Check]:
    """List the rules. Each case has features and a continuous target."""
    y = np.random.default_rng(0).permutation(inputs.ordinary(90))
    X = inputs.features(y)
    usual: list[Case] = [{"X": X, "y": y}]
    weighted = [usual[0] | {"sample_weight": inputs.weights(len(y))}]
    ties, constant, scales = inputs.awkward_features(X, y)
    constant.append({"X": X, "y": np.full_like(y, 7)})
    scales += [{"X": X, "y": y * factor} for factor in inputs.FACTORS]
    return [
        Check("ordinary", "It gives each row a finite number.", _answer, usual),
        Check("ties", "It takes equal rows with different targets.", _answer, ties),
        Check("constant", "It takes constant columns, and a constant target.", _answer, constant),
        Check("few_rows", "It takes six rows.", _answer, [{"X": X[:6], "y": y[:6]}]),
        Check("signs", "It takes a negative target.", _answer, [{"X": X, "y": y - np.median(y)}]),
        Check("scales", "It takes tiny and huge features and targets.", _answer, scales),
        Check("weights", "It takes weights, or resampled rows.", _answer, weighted),
        Check("one_row", "A row gets the same answer alone as in a batch.", _one_row, usual),
        Check("fitted_copy", "A fitted model survives pickling.", _pickles_fitted, usual),
        *shared_checks(_answer, weighted),
    ]


def _predict(model: Regressor, X: Floats) -> Floats:
    answer = np.asarray(model.predict(X), dtype=float)
    expect(answer.shape == (len(X),), f"It gave the shape {answer.shape} for {len(X)} rows.")
    expect(np.isfinite(answer).all(), f"It gave {show(answer)}.")
    return answer


def _answer(
    regressor: Regressor, X: Floats, y: Floats, sample_weight: Floats | None = None
) -> Floats:
    return _predict(fit_estimator(regressor, X, y, sample_weight), X)


def _one_row(regressor: Regressor, X: Floats, y: Floats) -> None:
    model = fit_estimator(regressor, X.copy(), y)
    alone = np.concatenate([_predict(model, X[[row]]) for row in range(8)])
    expect_close(_predict(model, X)[:8], alone, "on its own", y.std())


def _pickles_fitted(regressor: Regressor, X: Floats, y: Floats) -> None:
    model = fit_estimator(regressor, X.copy(), y)
    first, second = (_predict(each, X.copy()) for each in (model, unpickled(model)))
    expect_close(first, second, "after pickling", y.std())
