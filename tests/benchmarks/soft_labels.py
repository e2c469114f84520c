"""The error of `mlp` with soft labels over its error with hard ones, by number of intervals."""

import numpy as np
from protocol import LEVELS, arguments, crps, geometric_mean, pooled, print_table, tables

from recla_core import ReclaRegressor


def errors(X, y, labels, n_intervals):
    """Return the MAE of the points, and the CRPS."""

    def fit_predict(X, y, new):
        model = ReclaRegressor("mlp", "ep", evaluator="holdout", n_intervals=n_intervals)
        model.set_params(learner__labels=labels).fit(X, y)
        return np.c_[model.predict(new), model.predict(new, LEVELS)]

    truth, answers = pooled(X, y, fit_predict)
    return np.abs(truth - answers[:, 0]).mean(), crps(truth, answers[:, 1:])


def rows(data, counts):
    for n_intervals in counts:
        hard, *soft = (
            np.array([errors(X, y, labels, n_intervals) for _, X, y in data])
            for labels in ("hard", "two_hot", "gaussian")
        )
        yield n_intervals, *(geometric_mean(ratios) for each in soft for ratios in (each / hard).T)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--intervals", nargs="*", type=int, default=[8, 32])
    options = parser.parse_args()
    header = ["Intervals", "Two-hot MAE", "Two-hot CRPS", "Gaussian MAE", "Gaussian CRPS"]
    print_table(header, rows(list(tables(options.folder, options.tables)), options.intervals))
